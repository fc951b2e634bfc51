// The tables of a report.

import { hashOf } from "./address.js";
import { html } from "./dom.js";
import { percent } from "./format.js";
import { badge, tint } from "./looks.js";
import { canOpen, runQuery, runs } from "./source.js";

const WIDEST_CARD = 1166;
const NARROWEST_COLUMN = { bars: 118, heat: 74 };

// A date or a figure stays on one line, and a phone leaves an empty cell out.
export const sizeOf = (text) => (text === "-" ? "empty" : text.length <= 20 ? "short" : "long");

function headingCell(heading) {
  const cell = html("th", { scope: "col" }, heading);
  cell.dataset.size = sizeOf(cell.textContent);
  return cell;
}

export const table = (kind, headings, rows) =>
  html("table", { class: kind }, html("thead", {}, html("tr", {}, headings.map(headingCell))), html("tbody", {}, rows));
export const who = (entrant) => html("span", { class: "who" }, badge(entrant), html("span", {}, entrant.id));

function exampleLink({ match, turn, step, player, action }, text) {
  const key = match.split("/").at(-1);
  const href = hashOf({ match: key, step: step || null, warrior: player ?? null });
  return canOpen(key) && html("a", { href, title: action, "data-key": href }, text ?? `${key.slice(0, 4)}, turn ${turn}`);
}

export const exampleLinks = (examples, texts = []) =>
  html("span", { class: "examples" }, examples.map((example, index) => exampleLink(example, texts[index])));

// Columns that do not fit side by side go on in another table, so that none is hidden.
// `least` is a column's width in pixels, and `draw` makes the table for some of them.
function inTablesThatFit(columns, least, draw) {
  const isNarrow = innerWidth <= 700;
  const room = Math.min(WIDEST_CARD, innerWidth - (isNarrow ? 46 : 90)) - (isNarrow ? 104 : 190);
  const count = Math.ceil(columns.length / Math.max(1, Math.floor(room / least)));
  const each = Math.ceil(columns.length / count);
  return Array.from({ length: Math.ceil(columns.length / each) }, (_, index) => draw(columns.slice(index * each, (index + 1) * each)));
}

function heatButton({ text, share, hint, matchup }, list) {
  const style = { "--tint": share < 0.5 ? "var(--loss)" : "var(--win)", "--depth": percent(Math.abs(share - 0.5) * 1.3) };
  return html("button", { style, title: hint, "data-key": hint, onclick: () => list.showMatchup(...matchup) }, text);
}

function cellContent(cell, { lookOf, list }) {
  if (cell.run && canOpen(cell.run)) return html("a", { href: runQuery([...runs, cell.run]), "data-key": cell.run }, cell.text);
  if (cell.examples) return [cell.text, exampleLinks(cell.examples)];
  if (cell.matchup) return heatButton(cell, list);
  if (cell.share === undefined) return cell.entrant ? who(lookOf(cell.entrant)) : cell.text;
  return html("span", { class: "meter", style: tint(lookOf(cell.entrant)) },
    html("span", {}, cell.text), html("span", { class: "gauge" }, html("i", { style: { width: percent(cell.share) } })));
}

// A Table block. If it has `across`, its columns of numbers may go on in further tables.
export function blockTables({ headings, rows, text_columns: texts, look, across }, page) {
  const indices = headings.map((_, index) => index);
  const draw = (numbers) => {
    const columns = [...indices.slice(0, texts), ...numbers];
    const wide = (text, index) => look === "wide" && { "data-label": headings[index].text, "data-size": sizeOf(text) };
    const cell = (each, index) =>
      html(index ? "td" : "th", { scope: !index && "row", class: each.emphasis, ...wide(each.text, index) }, cellContent(each, page));
    const row = (cells) => html("tr", {}, cells.length === 1
      ? html("th", { class: "group", colspan: columns.length }, cells[0].text)
      : columns.map((index) => cell(cells[index], index)));
    return table({ plain: "plain", wide: "wide", bars: "profile even", heat: "heat even" }[look], columns.map((index) => cellContent(headings[index], page)), rows.map(row));
  };
  return across ? inTablesThatFit(indices.slice(texts), NARROWEST_COLUMN[look], draw) : draw(indices.slice(texts));
}
