// Answers to puzzles: accuracy by skill, and every wrong answer with a link to its position.

import { card, html, note } from "./dom.js";
import { decisionLink } from "./findings.js";
import { fixed, plural, span, whole } from "./format.js";
import { modelAndCost } from "./plots.js";
import { inTablesThatFit, meterCell, rowHead, table, who } from "./tables.js";

function skillsTable(entrants) {
  const accuracy = (entrant, { score, interval }) =>
    meterCell(entrant, fixed(score), score, html("small", {}, span(interval, " to ")));
  const rows = Object.entries(entrants[0].skills).map(([name, { puzzles }]) =>
    html("tr", {}, rowHead(name, html("small", {}, ` ${plural(puzzles, "puzzle")}`)), entrants.map((each) => accuracy(each, each.skills[name]))));
  const all = html("tr", {}, rowHead("All"), entrants.map((each) => accuracy(each, each)));
  return table("profile even", ["", ...entrants.map((each) => [who(each), modelAndCost(each)])], [...rows, all]);
}

function wrongAnswers(entrant) {
  const item = (wrong) => html("li", { title: `Right: ${wrong.right}` },
    decisionLink(wrong, wrong.puzzle) || wrong.puzzle, `: ${wrong.answer}. `, html("small", {}, wrong.why || `Right: ${wrong.right}.`));
  return html("details", { class: "entrant", open: entrant.wrong_answers.length < 25, "data-key": `wrong ${entrant.id}` },
    html("summary", {}, who(entrant), html("small", {}, `${whole(entrant.wrong_answers.length)} of ${whole(entrant.matches)}`)),
    html("ul", { class: "findings" }, entrant.wrong_answers.map(item)));
}

export const puzzleCards = (entrants) => [
  card("Accuracy by skill", inTablesThatFit(entrants, 104, skillsTable), note("The share of right answers, with its 95% interval.")),
  card("Wrong answers", entrants.map(wrongAnswers)),
];
