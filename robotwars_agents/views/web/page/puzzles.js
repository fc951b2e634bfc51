// Answers to puzzles: accuracy by skill, and every wrong answer with a link to its position.

function puzzleCards(cards, who, canOpen) {
  const accuracy = ({ score, interval }, index) => html("td", { style: tint(index) },
    html("span", { class: "meter" }, html("span", {}, fixed(score)), html("span", { class: "gauge" }, html("i", { style: { width: percent(score) } }))),
    html("small", {}, interval.map((bound) => fixed(bound)).join(" to ")));
  const rows = Object.entries(cards[0].skills).map(([name, { puzzles }]) =>
    html("tr", {}, rowHead(name, html("small", {}, ` ${plural(puzzles, "puzzle")}`)), cards.map((each, index) => accuracy(each.skills[name], index))));
  const skills = table("profile even", ["", ...cards.map((each, index) => [who(index), modelAndCost(each)])], [...rows, html("tr", {}, rowHead("All"), cards.map(accuracy))]);
  skills.style.setProperty("--entrants", cards.length);
  const failure = (wrong) => html("li", { title: `Right: ${wrong.right}` }, decisionLink(wrong, wrong.puzzle, canOpen) || wrong.puzzle, `: ${wrong.answer}. `, html("small", {}, wrong.why || `Right: ${wrong.right}.`));
  return [
    card("Accuracy by skill", skills, note("The share of right answers, with its 95% interval.")),
    card("Wrong answers", cards.map((each, index) => html("details", { class: "entrant", open: each.wrong_answers.length < 25 },
      html("summary", {}, who(index), html("small", {}, `${whole(each.wrong_answers.length)} of ${whole(each.matches)}`)),
      html("ul", { class: "findings" }, each.wrong_answers.map(failure))))),
  ];
}
