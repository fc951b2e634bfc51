// Each entrant's losses, mistakes and habits, with links to the turns that show them.

import { hashOf } from "./address.js";
import { card, html, note } from "./dom.js";
import { canOpen } from "./source.js";
import { who } from "./tables.js";

const keyOf = (example) => example.match.split("/").at(-1);

export function decisionLink(example, text) {
  const href = hashOf({ match: keyOf(example), step: example.step, warrior: example.player });
  return canOpen(keyOf(example)) && html("a", { href, title: example.action, "data-key": href }, text);
}

const exampleLinks = (examples) =>
  html("span", { class: "examples" }, examples.map((example) => decisionLink(example, `${keyOf(example).slice(0, 4)}, turn ${example.turn}`)));

export const sentenceList = (found) =>
  html("ul", { class: "findings" }, found.map((each) => html("li", {}, each.sentence, each.examples && exampleLinks(each.examples))));

// The first `opened` entrants' are unfolded.
export function findingsCard(entrants, findings, opened) {
  const part = (title, found) => found.length > 0 && [html("h3", {}, title), sentenceList(found)];
  return card("Why they lost", entrants.map((entrant, index) => {
    const { sentence, patterns, mistakes, habits } = findings.find(({ id }) => id === entrant.id);
    return html("details", { class: "entrant", open: index < opened, "data-key": `findings ${entrant.id}` },
      html("summary", {}, who(entrant), html("small", {}, sentence)),
      part("How it lost", patterns),
      part("Mistakes, costliest first", mistakes) || note("No mistake can be proved from what it knew."),
      part("Habits that went with losing, which need not have caused it", habits));
  }));
}
