// A report's answer in words, and how far its run has got.

import { isComparison } from "./comparison.js";
import { html } from "./dom.js";
import { dollars, fixed, listed, matchCount, plural, signed, signedSpan, whole } from "./format.js";
import { notice, stopNotice } from "./masthead.js";

const MOST_NAMED = 3;

export const headline = (answer, details) =>
  html("section", { class: "headline" }, html("h2", {}, answer), details.map((text) => text && html("p", {}, text)));

// `problem` says why a served page has stopped following its folder, if it has.
export function progressNotice({ status, resume }, reason, progress, problem) {
  return [
    problem && notice(problem),
    status === "playing" && notice([html("strong", {}, "Still playing. "), progress]),
    status === "stopped" && stopNotice(reason, resume, progress),
  ];
}

export function reportHeadline({ report, status }, entrants, isOfPuzzles) {
  let [answer, ...details] = ["Nothing has been scored yet"];
  if (report.matches && isComparison(report)) [answer, ...details] = comparisonAnswer(report, status, isOfPuzzles);
  else if (report.matches) {
    [answer, ...details] = isOfPuzzles ? puzzlesAnswer(entrants) : leaderboardAnswer(entrants, report.sweep, status);
    if (status !== "finished") answer = `So far, ${answer}`;
  }
  const caution = isOfPuzzles && "Puzzles show what a player gets wrong. They do not say who wins more matches.";
  return headline(answer, [...details, caution, ...remarks(report)]);
}

function comparisonAnswer(report, status, isOfPuzzles) {
  const answers = {
    a: `${report.a.id} is better`,
    b: `${report.b.id} is better`,
    equivalent: "A and B are equivalent",
    inconclusive: report.pairs_to_go || status !== "finished" ? "No verdict yet" : "No verdict",
  };
  const unsettled = isOfPuzzles ? "These puzzles cannot settle it; add more, or widen --margin." : "No affordable number of pairs would settle it; widen --margin.";
  return [
    answers[report.verdict],
    `B minus A is ${signed(report.difference, 3)} after ${plural(report.pairs, "pair")}, with a 95% interval from ${signedSpan(report.interval, 3)}.`,
    report.pairs_to_go
      ? `If later pairs are like these, a verdict needs about ${whole(report.pairs_to_go)} more.`
      : report.verdict === "inconclusive" && unsettled,
  ];
}

const leadersOf = (entrants) => entrants.filter((each) => entrants[0].score - each.score < 1e-9);
const named = (some) => (some.length > MOST_NAMED ? `${some.length} entrants` : listed(some.map((each) => each.id)));

function puzzlesAnswer(entrants) {
  const [leaders, [{ wins, matches }]] = [leadersOf(entrants), entrants];
  return [`${named(leaders)} ${leaders.length > 1 ? "each get" : "gets"} ${whole(wins)} of ${plural(matches, "puzzle")} right`];
}

function leaderboardAnswer(entrants, sweep, status) {
  const [best] = entrants;
  if (entrants.length === 1) return [`${best.id} scores ${fixed(best.score)}`];
  const [leaders, contenders] = [leadersOf(entrants), entrants.filter((each) => each.ranks[0] === 1).length];
  const isSure = contenders === 1 && !sweep && status === "finished";
  const answer = leaders.length > 1 ? `${named(leaders)} tie at ${fixed(best.score)}` : `${best.id} ${isSure ? "is the best" : "scores highest"}`;
  const doubt = contenders > 1 && `${contenders} of the ${entrants.length} could each be first: only more matches can part them.`;
  return [answer, sweep && sweepSentence(sweep, entrants), doubt];
}

function sweepSentence({ best, best_value: bestValue, margin }, entrants) {
  const described = (id) => {
    const { score, cost_per_match: cost } = entrants.find((other) => other.id === id);
    return `scores ${fixed(score)}${cost ? ` at ${dollars(cost)} a match` : ""}`;
  };
  const forTheMoney = bestValue ? ` The best for the money, being the cheapest within ${margin} of that, is ${bestValue}, which ${described(bestValue)}.` : "";
  return `${best} ${described(best)}.${forTheMoney}`;
}

function remarks({ failed_gates: gates, cycles = [], baseline = [], reused, notes }) {
  const verdicts = { a: "worse", b: "better" };
  return [
    ...gates.map((gate) => `Gate not met: ${gate}.`),
    ...cycles.map(({ players, certain }) => `Cycle: ${[...players, players[0]].join(" beats ")}${certain ? "" : ", though that may be chance"}.`),
    ...baseline.map((test) => `${test.id} against its baseline: ${verdicts[test.verdict] ?? test.verdict}, ${signed(test.difference, 3)} (95% interval ${signedSpan(test.interval, 3)}).`),
    reused.matches > 0 && `Reused from the cache: ${matchCount(reused.matches)}, which the calls and cost above leave out.`,
    ...notes,
  ];
}
