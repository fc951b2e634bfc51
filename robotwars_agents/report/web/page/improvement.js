// An improvement: the answer, each draft with its changes and scores, and then the confirmation.

import { diffBlock } from "./diff.js";
import { card, facts, html, note } from "./dom.js";
import { dollars, fixed, plural } from "./format.js";
import { headline, progressNotice } from "./headline.js";
import { masthead } from "./masthead.js";
import { reportSections } from "./report.js";

function draftDetails(draft, finalist) {
  const title = draft.number ? `Draft ${draft.number}` : "The original";
  const fate = draft.number === finalist ? "The finalist" : draft.is_kept ? "Kept" : "Rejected";
  const scores = [["On its batch", draft.score], ["Its parent, on that batch", draft.parent_score], ["In selection", draft.selection_score]];
  // Batches differ from draft to draft, so only scores in selection can be compared between them.
  const score = draft.selection_score !== null
    ? `${fixed(draft.selection_score)} in selection.`
    : draft.score !== null && `${fixed(draft.score)} on its batch, to its parent's ${fixed(draft.parent_score)}.`;
  return html("details", { class: "entrant draft", open: draft.number === finalist, "data-key": title },
    html("summary", {}, html("span", { class: "who" }, title), html("small", {}, draft.number > 0 && `${fate}: ${draft.why}. `, score)),
    facts(scores.filter(([, value]) => value !== null).map(([name, value]) => [name, fixed(value)])),
    draft.number > 0 && html("h3", {}, `Changes from ${draft.parent ? `draft ${draft.parent}` : "the original"}`),
    diffBlock(draft.diff));
}

export function improvementPage(shown, problem) {
  const { name, models, answer, details, reason, calls, cost_usd: cost, seed, finalist, drafts } = shown.improvement;
  const progress = `${plural(Math.max(0, drafts.length - 1), "draft")} tried, and ${plural(shown.report?.pairs ?? 0, "pair")} of the confirmation scored.`;
  return [
    masthead(`Improving ${name}`, [models, `${plural(calls, "call")}, cost ${dollars(cost)}`, `seed ${seed}`]),
    progressNotice(shown, reason, progress, problem),
    html("main", { class: "report" },
      shown.status === "finished" ? headline(answer, details) : headline("No result yet", details),
      card("Drafts", drafts.map((draft) => draftDetails(draft, finalist)),
        note("The search picked the drafts that did best in these few matches, so their scores are too high. Trust the confirmation.")),
      shown.report && [headline("The confirmation", ["A is the original, and B the finalist."]), reportSections(shown)]),
  ];
}
