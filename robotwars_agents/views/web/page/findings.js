// One entrant's losses, mistakes and habits, with links to the turns that show them.

function decisionLink({ match, step, player, action }, text, canOpen) {
  const key = match.split("/").at(-1);
  return canOpen(key) && html("a", { href: `#${new URLSearchParams({ match: key, step, warrior: player })}`, title: action }, text);
}

const exampleLinks = (examples, canOpen) => examples.map((example) => decisionLink(example, `${example.match.split("/").at(-1).slice(0, 4)}, turn ${example.turn}`, canOpen));

const sentenceList = (found, canOpen) =>
  html("ul", { class: "findings" }, found.map((each) => html("li", {}, each.sentence, each.examples && html("span", { class: "examples" }, exampleLinks(each.examples, canOpen)))));

function findingsOf(findings, who, canOpen, isOpen) {
  const part = (title, found) => found.length > 0 && [html("h3", {}, title), sentenceList(found, canOpen)];
  return html("details", { class: "entrant", open: isOpen },
    html("summary", {}, who, html("small", {}, findings.sentence)),
    part("How it lost", findings.patterns),
    part("Mistakes, costliest first", findings.mistakes) || note("No mistake can be proved from what it knew."),
    part("Habits that went with losing, which need not have caused it", findings.habits));
}
