// An improvement: the answer, each draft with its changes and scores, and then the confirmation.

function draftDetails(draft, finalist) {
  const title = draft.number ? `Draft ${draft.number}` : "The original";
  const fate = draft.number === finalist ? "The finalist" : draft.is_kept ? "Kept" : "Rejected";
  const scores = [["On its batch", draft.score], ["Its parent, on that batch", draft.parent_score], ["In selection", draft.selection_score]];
  const score = draft.selection_score ?? draft.score;
  return html("details", { class: "entrant draft", open: draft.number === finalist },
    html("summary", {}, html("span", { class: "who" }, title), html("small", {}, draft.number > 0 && `${fate}: ${draft.why}. `, score !== null && `Score ${fixed(score)}.`)),
    facts(scores.filter(([, value]) => value !== null).map(([name, value]) => [name, fixed(value)])),
    draft.number > 0 && html("h3", {}, `Changes from ${draft.parent ? `draft ${draft.parent}` : "the original"}`),
    diffBlock(draft.diff));
}

function improvementPage(data, canOpen) {
  const { name, models, answer, details, calls, cost_usd: cost, seed, finalist, drafts } = data.improvement;
  const confirmation = data.report && new Report(data, canOpen);
  return html("div", { class: "page" },
    masthead(`Improving ${name}`, [models, `${plural(calls, "call")}, cost ${dollars(cost)}`, `seed ${seed}`]),
    html("main", { class: "report" },
      html("section", { class: "headline" }, html("h2", {}, answer), details.map((text) => text && html("p", {}, text))),
      card("Drafts", drafts.map((draft) => draftDetails(draft, finalist)),
        note("The search picked the drafts that did best in these few matches, so their scores are too high. Trust the confirmation.")),
      confirmation && [html("section", { class: "headline" }, html("h2", {}, "The confirmation"), html("p", {}, "A is the original, and B the finalist.")), confirmation.sections]));
}
