// The report's charts. Each is drawn at its real width, so that its text stays readable on a phone.

import { card, html, note, show, svg } from "./dom.js";
import { decimalsOf, dollars, fixed, percent, signed, span, whole } from "./format.js";
import { badge, tint, token } from "./looks.js";

export function ticks(low, high, count) {
  const rough = (high - low || 1) / Math.max(1, count);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].map((size) => size * power).find((size) => size >= rough);
  const values = [];
  for (let index = Math.ceil(low / step); index * step <= high + step / 1e6; index++) values.push(Number((index * step).toPrecision(10)));
  return values;
}

// An axis's `format` gets a value and the step between values. `draw` gets the two scales and gives what goes on the axes.
function plot({ label, x, y }, draw) {
  const node = svg("svg", { class: "chart", role: "img", "aria-label": label });
  new ResizeObserver(() => {
    const { width, height } = node.getBoundingClientRect();
    if (!width) return;
    const [left, right, top, bottom] = [42, width - 22, 16, height - 40];
    const across = (value) => left + ((right - left) * (value - x.low)) / (x.high - x.low);
    const up = (value) => bottom - ((bottom - top) * (value - y.low)) / (y.high - y.low);
    const marks = ticks(x.low, x.high, Math.max(3, width / 100)).filter(x.keep ?? (() => true));
    show(node,
      ticks(y.low, y.high, 5).map((value) => [
        svg("line", { class: "rule", x1: left, x2: right, y1: up(value), y2: up(value) }),
        svg("text", { class: "tick end", x: left - 8, y: up(value) }, y.format(value))]),
      marks.map((value) => svg("text", { class: "tick", x: across(value), y: bottom + 13 }, x.format(value, marks[1] - marks[0] || 1))),
      svg("text", { class: "tick", x: (left + right) / 2, y: height - 7 }, x.title),
      draw(across, up));
  }).observe(node);
  return node;
}

export const modelAndCost = ({ model, cost_per_match: cost }) =>
  model && html("small", {}, `${model}, ${cost === null ? "unknown cost" : `${dollars(cost)} a match`}`);

function scoreRow(entrant, references) {
  const { id, score, ranks, interval: [low, high], rating, rating_interval: ratings } = entrant;
  return html("div", { class: "score", style: tint(entrant) },
    html("span", { class: "who" }, ranks && html("span", { class: "turn" }, [...new Set(ranks)].join("–")), badge(entrant),
      html("span", { class: "name" }, html("strong", {}, id), modelAndCost(entrant))),
    html("span", { class: "track", role: "img", "aria-label": `${fixed(score)}, from ${span(entrant.interval, " to ")}` },
      references.map(([, mark]) => html("u", { style: { left: percent(mark) } })),
      html("i", { style: { left: percent(low), width: percent(high - low) } }), html("b", { style: { left: percent(score ?? 0) } })),
    html("span", { class: "figure" }, html("strong", {}, fixed(score)), html("small", {}, ` ${span(entrant.interval, "–")}`),
      ratings && html("small", { class: "rating" }, `Rating ${fixed(rating, 0)} (${span(ratings, " to ", 0)})`)));
}

export function scoresCard(entrants, references) {
  const label = ([bot, score]) => html("small", { style: { left: percent(score), translate: percent(-score) } }, `${bot} ${fixed(score)}`);
  return card("Scores",
    html("div", { class: "scores" },
      references.map((reference) => html("div", { class: "score scale reference" }, html("span", {}), html("span", {}, label(reference)))),
      entrants.map((entrant) => scoreRow(entrant, references)),
      html("div", { class: "score scale" }, html("span", {}), html("span", {}, ["0", "0.5", "1"].map((value) => html("small", {}, value))))),
    note("The share of opponents outranked, with its 95% interval.",
      entrants[0].rating_interval && " Ratings are on Elo's scale, with their own.",
      references.length > 0 && " A dashed line marks what that bot scores against the same opponents."));
}

export function costCard(entrants) {
  const isPriced = entrants.every((each) => each.cost_usd !== null) && entrants.some((each) => each.cost_usd);
  const cost = (each) => (isPriced ? each.cost_usd : each.input_tokens + each.output_tokens) / each.matches;
  const [title, most] = ["Score against cost", Math.max(...entrants.map(cost))];
  if (!most) return card(title, note("No entrant's model reported a cost or any tokens."));
  const units = isPriced
    ? { title: "Dollars a match", format: (value, step) => dollars(value, Math.max(2, decimalsOf(step))) }
    : { title: "Tokens a match", format: whole, keep: Number.isInteger };
  const axes = { label: title, x: { low: -most * 0.05, high: most * 1.1, ...units }, y: { low: 0, high: 1, format: (value) => fixed(value, 1) } };
  return card(title,
    plot(axes, (across, up) => [
      entrants.map((each) => svg("line", { class: "whisker", style: tint(each), x1: across(cost(each)), x2: across(cost(each)), y1: up(each.interval[0]), y2: up(each.interval[1]) })),
      entrants.map((each) => svg("g", { transform: `translate(${across(cost(each))} ${up(each.score)})` }, svg("title", {}, each.id), token(each)))]),
    note("Higher and further left is better.", !isPriced && " Tokens stand in for dollars, since the models are free or unpriced."));
}

export function narrowingPlot(pairs, margin) {
  const steps = [[0, -1, 1], ...pairs];
  const x = { low: 0, high: pairs.length, format: whole, keep: Number.isInteger, title: "Pairs played" };
  return plot({ label: "The interval for B minus A after each pair", x, y: { low: -1, high: 1, format: (value) => (value ? signed(value, 1) : "0") } }, (across, up) => {
    const edge = (part) => steps.map((step, pair) => [across(pair), up(step[part])]);
    const [left, right] = [across(0), across(pairs.length)];
    return [
      svg("rect", { class: "margin", x: left, width: right - left, y: up(margin), height: up(-margin) - up(margin) }),
      svg("polygon", { class: "band", points: [...edge(2), ...edge(1).reverse()].join(" ") }),
      svg("line", { class: "cursor", x1: left, x2: right, y1: up(0), y2: up(0) }),
      svg("polyline", { style: { "--tint": "var(--accent)" }, points: edge(0).slice(1).join(" ") }),
      svg("text", { class: "tick end", x: right - 4, y: up(0.9) }, "↑ B is better"),
      svg("text", { class: "tick end", x: right - 4, y: up(-0.9) }, "↓ A is better"),
    ];
  });
}
