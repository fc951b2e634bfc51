// Draws a report's blocks, which `report/blocks.py` describes. No sentence of a report is made here.

import { diffBlock } from "./diff.js";
import { card, html, note } from "./dom.js";
import { looksOf } from "./looks.js";
import { masthead, notice, stopNotice } from "./masthead.js";
import { MatchList } from "./matchlist.js";
import { CHARTS } from "./plots.js";
import { blockTables, exampleLinks, who } from "./tables.js";

export const entrantLooks = ({ entrants }) => looksOf(entrants);

const listItem = ({ text, examples, link_texts: texts }) => html("li", {}, text, exampleLinks(examples, texts));

// `page` has the entrants' looks and the list of matches. A block that is `inner` is inside a card.
const BLOCKS = {
  Headline: ({ text, details }, _page, _inner, more = []) =>
    html("section", { class: "headline" }, html("h2", {}, text.replace(/\.$/, "")), [...details, ...more].map((line) => html("p", {}, line))),
  Note: ({ lines }) => lines.map((line) => note(line)),
  Items: ({ title, items }) => [title && html("h3", {}, title), html("ul", { class: "findings" }, items.map(listItem))],
  Table(block, page, inner) {
    const drawn = [blockTables(block, page), block.note && note(block.note)];
    return inner ? [html("h3", {}, block.title), drawn] : card(block.title, ...drawn);
  },
  Chart: (block, page) => card(block.title, CHARTS[block.kind](block, page.lookOf), note(block.note)),
  Diff: ({ runs, legend }) => [diffBlock(runs), legend && note(html("del", {}, legend[0]), " ", html("ins", {}, legend[1]))],
  Section({ title, blocks, summary, entrant, is_open: open }, page, inner) {
    const drawn = blocks.map((block) => BLOCKS[block.type](block, page, true));
    if (!inner) return card(title, drawn);
    const name = entrant ? who(page.lookOf(entrant)) : html("span", { class: "who" }, title);
    return html("details", { class: "entrant", open, "data-key": `fold ${title}` }, html("summary", {}, name, html("small", {}, summary)), drawn);
  },
};

// Neighbours that each need only half the width share a row.
function evidenceRows(blocks, page) {
  const rows = [];
  for (const block of blocks) {
    const last = rows.at(-1);
    if (block.is_half && last?.length === 1 && last[0].is_half) last.push(block);
    else rows.push([block]);
  }
  const draw = (block) => BLOCKS[block.type](block, page, false);
  return rows.map((row) => (row.length > 1 ? html("div", { class: "pair" }, row.map(draw)) : draw(row[0])));
}

// `problem` says why a served page has stopped following its folder, if it has.
export function reportPage(shown, problem) {
  const { report, entrants, matches, round, status, progress, resume } = shown;
  const looks = entrantLooks(shown);
  const list = entrants.length > 0 && new MatchList(matches, entrants, round);
  const page = { lookOf: (id) => ({ id, ...looks.get(id) }), list };
  const [headline, ...remarks] = [...report.answer, ...report.notes];
  return [
    masthead(report.title, report.conditions.map((line) => line.replace(/\.$/, ""))),
    problem && notice(problem),
    status === "playing" && notice([html("strong", {}, "Still playing. "), progress]),
    resume && stopNotice(resume, progress),
    html("main", { class: "report" },
      BLOCKS.Headline(headline, page, false, remarks.flatMap((block) => block.lines)),
      evidenceRows(report.evidence, page),
      list && list.node),
  ];
}
