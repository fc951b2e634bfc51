// The cards that only a comparison has.

import { diffBlock } from "./diff.js";
import { card, html, note } from "./dom.js";
import { sentenceList } from "./findings.js";
import { fixed, whole } from "./format.js";
import { watchLink } from "./matchlist.js";
import { narrowingPlot } from "./plots.js";
import { rowHead, table } from "./tables.js";

const CHANGES_OF_A_KIND = 5;

export const isComparison = (report) => "verdict" in report;

export function comparisonCards({ report, narrowing, diff }) {
  const explained = `The line is B minus A, and the band its 95% interval. Within the grey ±${report.margin}, they count as equivalent.`;
  return html("div", { class: "pair" },
    card("The interval, pair by pair", narrowingPlot(narrowing, report.margin), note(explained)),
    card("From A to B", differences(report, diff)));
}

function differences(report, diff) {
  const settings = report.differences.filter((line) => !/^(personality|rules):\n/.test(line));
  return [
    settings.map((line) => html("p", { class: "verdict" }, line.replace(" -> ", " → "))),
    diff.length
      ? [diffBlock(diff), note(html("del", {}, "Only in A"), " ", html("ins", {}, "Only in B"))]
      : note(settings.length ? "No prompt differs." : "Nothing differs."),
  ];
}

export function widestPairs({ widest_pairs: pairs }) {
  const row = ({ pair, opponents, scores, folders }) => html("tr", {}, rowHead(whole(pair)), html("td", {}, opponents.join(", ")),
    scores.map((score, side) => html("td", {}, `${fixed(score)} `, watchLink(folders[side].split("/").at(-1), `Open ${"AB"[side]}'s`))));
  return pairs.length > 0 && card("The pairs that differed most", table("widest", ["Pair", "Against", "A scored", "B scored"], pairs.map(row)));
}

export function changesInPlay({ changes }) {
  const largest = ["mistake", "loss"].flatMap((kind) => changes.filter((change) => change.of === kind).slice(0, CHANGES_OF_A_KIND));
  return largest.length > 0 && card("What changed in play", sentenceList(largest),
    note("These are the largest changes in counts over the same pairs, and a small change may be chance."));
}
