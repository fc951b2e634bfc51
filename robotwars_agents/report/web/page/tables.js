// The tables of a report.

import { html } from "./dom.js";
import { percent } from "./format.js";
import { badge, tint } from "./looks.js";

const WIDEST_CARD = 1166;

export const table = (kind, headings, rows) =>
  html("table", { class: kind }, html("thead", {}, html("tr", {}, headings.map((heading) => html("th", { scope: "col" }, heading)))), html("tbody", {}, rows));
export const rowHead = (...children) => html("th", { scope: "row" }, children);
export const who = (entrant) => html("span", { class: "who" }, badge(entrant), html("span", {}, entrant.id));
export const meter = (text, share) =>
  html("span", { class: "meter" }, html("span", {}, text), html("span", { class: "gauge" }, html("i", { style: { width: percent(share) } })));
export const meterCell = (entrant, text, share, more) => html("td", { style: tint(entrant) }, meter(text, share), more);

// Columns that do not fit side by side go on in another table, so that none is hidden.
// `least` is a column's width in pixels, and `draw` makes the table for some of them.
export function inTablesThatFit(columns, least, draw) {
  const isNarrow = innerWidth <= 700;
  const room = Math.min(WIDEST_CARD, innerWidth - (isNarrow ? 46 : 90)) - (isNarrow ? 104 : 190);
  const count = Math.ceil(columns.length / Math.max(1, Math.floor(room / least)));
  const each = Math.ceil(columns.length / count);
  return Array.from({ length: Math.ceil(columns.length / each) }, (_, index) => draw(columns.slice(index * each, (index + 1) * each)));
}
