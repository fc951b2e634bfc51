// An evaluation or a comparison: the answer first, then the evidence, then every match.

import { changesInPlay, comparisonCards, isComparison, widestPairs } from "./comparison.js";
import { html } from "./dom.js";
import { findingsCard } from "./findings.js";
import { dollars, matchCount, plural, whole } from "./format.js";
import { progressNotice, reportHeadline } from "./headline.js";
import { looksOf } from "./looks.js";
import { masthead } from "./masthead.js";
import { MatchList } from "./matchlist.js";
import { costCard, scoresCard } from "./plots.js";
import { puzzleCards } from "./puzzles.js";
import { balanceCard, effectsCard, faithfulnessCard, matchupsCard, rivalsOf, styleCard } from "./scorecards.js";

const RIVALS_IN_HALF_A_PAGE = 4;

const scorecardsOf = (report) => (isComparison(report) ? [report.a, report.b] : report.leaderboard);
const arePuzzles = ([entrant]) => Object.keys(entrant.skills).length > 0;

export const entrantLooks = ({ report }) => looksOf(report ? scorecardsOf(report).map((each) => each.id) : []);

// Each one's scorecard, with its look.
function entrantsOf(shown) {
  const looks = entrantLooks(shown);
  return scorecardsOf(shown.report).map((each) => ({ ...each, ...looks.get(each.id) }));
}

export function reportPage(shown, problem) {
  const [{ report, title, settings, scheduled }, entrants] = [shown, entrantsOf(shown)];
  const spend = report.calls > 0 && `${plural(report.calls, "call")}, cost ${dollars(report.cost_usd)}`;
  const progress = `${whole(report.matches)} of ${isComparison(report) ? "at most " : ""}${matchCount(scheduled)} scored.`;
  return [
    masthead(`${title} ${isComparison(report) ? "comparison" : "evaluation"}`, [`${matchCount(report.matches)} scored`, spend, settings, `seed ${report.seed}`]),
    progressNotice(shown, report.reason, progress, problem),
    html("main", { class: "report" }, reportHeadline(shown, entrants, arePuzzles(entrants)), reportSections(shown)),
  ];
}

export function reportSections(shown) {
  const [{ report, matches }, entrants] = [shown, entrantsOf(shown)];
  const list = new MatchList(matches, entrants, matches[0]?.puzzle ? "Puzzle" : isComparison(report) ? "Pair" : "Round");
  return [
    report.matches > 0 && [
      isComparison(report) && comparisonCards(shown),
      report.sweep?.effects.length > 0 && effectsCard(report.sweep.effects),
      arePuzzles(entrants) ? puzzleCards(entrants) : evidence(shown, entrants, list),
    ],
    list.node,
  ];
}

function evidence({ report, figures }, entrants, list) {
  const matchups = matchupsCard(entrants, (entrant, rival) => list.showMatchup(entrant, rival));
  return [
    scoresCard(entrants, Object.entries(report.references)),
    isComparison(report) && [widestPairs(report), changesInPlay(report)],
    findingsCard(entrants, report.findings, report.sweep ? 0 : 2),
    html("div", { class: rivalsOf(entrants).length > RIVALS_IN_HALF_A_PAGE ? "report" : "pair" }, matchups, costCard(entrants)),
    styleCard(entrants, figures),
    html("div", { class: "pair" }, faithfulnessCard(entrants, figures), balanceCard(report)),
  ];
}
