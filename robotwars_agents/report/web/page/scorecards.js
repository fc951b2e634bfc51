// The cards that set entrants side by side: whom they beat, how they play, and what they promised.

import { card, facts, html, note } from "./dom.js";
import { endingText, fixed, matchCount, percent, signed, signedSpan, span, whole } from "./format.js";
import { inTablesThatFit, meter, meterCell, rowHead, table, who } from "./tables.js";

export function rivalsOf(entrants) {
  const met = new Set(entrants.flatMap((each) => Object.keys(each.matchups)));
  return [...new Set([...entrants.map((each) => each.id).filter((id) => met.has(id)), ...met])];
}

export function matchupsCard(entrants, onChoose) {
  const cell = (each, rival) => {
    if (!Object.hasOwn(each.matchups, rival)) return html("td", {});
    const { score, matches } = each.matchups[rival];
    const style = { "--tint": score < 0.5 ? "var(--loss)" : "var(--win)", "--depth": percent(Math.abs(score - 0.5) * 1.3) };
    const title = `${each.id} against ${rival}: ${matchCount(matches)}`;
    return html("td", {}, html("button", { style, title, "data-key": title, onclick: () => onChoose(each.id, rival) }, fixed(score)));
  };
  const heatMap = (rivals) =>
    table("heat even", ["", ...rivals], entrants.map((each) => html("tr", {}, rowHead(who(each)), rivals.map((rival) => cell(each, rival)))));
  return card("Matchups", inTablesThatFit(rivalsOf(entrants), 74, heatMap), note("Each row's score against each column. Click one for its matches."));
}

export function styleCard(entrants, figures) {
  const rows = [
    ...figures.map((figure) => ({ ...figure, of: (each) => each.figures[figure.name] })),
    { label: "Turns survived", of: (each) => each.turns_survived },
  ];
  const cell = (row, each) => {
    const [value, most] = [row.of(each), row.is_share ? 1 : Math.max(...entrants.map(row.of)) || 1];
    const text = value !== null && row.is_share ? `${fixed(100 * value, row.group === "discipline" ? 1 : 0)}%` : fixed(value, 1);
    return meterCell(each, text, value / most);
  };
  const profiles = (some) =>
    table("profile even", ["", ...some.map(who)], rows.map((row) => html("tr", {}, rowHead(row.label), some.map((each) => cell(row, each)))));
  return card("Style", inTablesThatFit(entrants, 104, profiles));
}

export function faithfulnessCard(entrants, figures) {
  const rows = entrants.flatMap((each) => each.faithfulness.map(({ figure, min, max, actual, kept }) => {
    const isShare = figures.some((other) => other.name === figure && other.is_share);
    const amount = (value) => (value !== null && isShare ? `${Number(fixed(100 * value, 1))}%` : fixed(value));
    const bounds = [min !== null && `≥\u00a0${amount(min)}`, max !== null && `≤\u00a0${amount(max)}`].filter(Boolean);
    return html("tr", {}, rowHead(who(each)), html("td", {}, `${figure} ${bounds.join(", ")}`), html("td", { class: "tight" }, amount(actual)),
      html("td", { class: kept === false ? "tight bad" : "tight" }, kept === null ? "no data" : kept ? "✓ kept" : "✗ broken"));
  }));
  return card("Faithfulness", rows.length ? table("", ["Entrant", "Promised", "Did", ""], rows) : note("No entrant promises a style with expect."));
}

export function balanceCard({ balance: { turns, decisions, endings, seats }, matches }) {
  const scores = Object.entries(seats).map(([name, seat]) => [`Seat ${name} scores`, `${fixed(seat.score)} (${span(seat.interval, "–")})`]);
  return card("The game",
    facts([["Turns a match", fixed(turns, 1)], ["Decisions a match", fixed(decisions, 1)], ...scores]),
    table("profile even", ["Ending", "Matches"], Object.entries(endings).map(([ending, count]) =>
      html("tr", { style: { "--tint": "var(--accent)" } }, rowHead(endingText(ending)), html("td", {}, meter(whole(count), count / matches))))));
}

export function effectsCard(effects) {
  const row = ({ factor, level, against, difference, interval }) => html("tr", { class: interval[0] > 0 || interval[1] < 0 ? "won" : "" },
    rowHead(factor), html("td", {}, level), html("td", {}, against),
    html("td", { class: "tight" }, signed(difference), html("small", {}, ` ${signedSpan(interval)}`)));
  return card("What each factor does", table("effects", ["Factor", "Level", "Against", "Effect"], effects.map(row)),
    note("The change in score when only that factor changes, with its 95% interval."));
}
