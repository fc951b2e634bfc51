// The report's charts. Each is drawn at its real width, so that its text stays readable on a phone.

import { html, show, svg } from "./dom.js";
import { decimalsOf, dollars, fixed, percent, signed, whole } from "./format.js";
import { badge, tint, token } from "./looks.js";

const TOKEN_PIXELS = 23;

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
    const marks = ticks(x.low, x.high, x.count ?? Math.max(3, width / 100)).filter(x.keep ?? (() => true));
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

function scoreRow({ entrant, rank, about, score, interval: [low, high], texts, rating }, marks, look) {
  return html("div", { class: "score", style: tint(look) },
    html("span", { class: "who" }, rank && html("span", { class: "turn rank" }, `Rank ${rank}`), badge(look),
      html("span", { class: "name" }, html("strong", {}, entrant), about && html("small", {}, about))),
    html("span", { class: "track", role: "img", "aria-label": texts.join(", from ") },
      marks.map(([mark]) => html("u", { style: { left: percent(mark) } })),
      html("i", { style: { left: percent(low), width: percent(high - low) } }), html("b", { style: { left: percent(score ?? 0) } })),
    html("span", { class: "figure" }, html("strong", {}, texts[0]), html("small", {}, ` ${texts[1]}`), rating && html("small", { class: "rating" }, rating)));
}

// Each row is an entrant's score and interval. Each mark is a score to compare with, and its label, as is each step of the scale.
function scoresChart({ data: { rows, marks, scale } }, lookOf) {
  const label = ([score, text]) => html("small", { style: { left: percent(score), translate: percent(-score) } }, text);
  const hasMiddle = scale.some(([score]) => score === 0.5);
  return html("div", { class: hasMiddle ? "scores with-middle" : "scores" },
    marks.map((mark) => html("div", { class: "score scale reference" }, html("span", {}), html("span", {}, label(mark)))),
    rows.map((row) => scoreRow(row, marks, lookOf(row.entrant))),
    html("div", { class: "score scale" }, html("span", {}), html("span", {}, scale.map(label))));
}

// A token that would hide another moves sideways, toward the middle, and a line joins it to its place.
function freeSpot(x, y, taken, middle) {
  const step = x > middle ? -TOKEN_PIXELS : TOKEN_PIXELS;
  const spot = { x, y };
  while (taken.some((other) => Math.hypot(other.x - spot.x, other.y - y) < TOKEN_PIXELS - 1)) spot.x += step;
  return spot;
}

// Each point is an entrant's cost for a match, its score and its interval.
function costChart({ title, data: { points, axis, is_dollars: isDollars } }, lookOf) {
  const most = Math.max(...points.map(({ cost }) => cost));
  const units = isDollars ? { format: (value, step) => dollars(value, Math.max(2, decimalsOf(step))) } : { format: whole, keep: Number.isInteger };
  const axes = { label: title, x: { low: -most * 0.05, high: most * 1.1, title: axis, ...units }, y: { low: 0, high: 1, format: (value) => fixed(value, 1) } };
  return plot(axes, (across, up) => {
    const spots = [];
    for (const point of points) spots.push({ ...point, at: across(point.cost), ...freeSpot(across(point.cost), up(point.score), spots, across(most / 2)) });
    return [
      spots.map(({ entrant, at, x, y, interval }) => [
        svg("line", { class: "whisker", style: tint(lookOf(entrant)), x1: at, x2: at, y1: up(interval[0]), y2: up(interval[1]) }),
        x !== at && svg("line", { class: "cursor", x1: at, x2: x, y1: y, y2: y })]),
      spots.map(({ entrant, x, y }) => svg("g", { transform: `translate(${x} ${y})` }, svg("title", {}, entrant), token(lookOf(entrant))))];
  });
}

// Each of `pairs` is the difference and its two bounds after that many.
function intervalChart({ data: { pairs, margin } }) {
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

// Each line has an entrant's rungs: the level, its score there and the number of matches.
function rungsChart({ title, data: { lines, top } }, lookOf) {
  const x = { low: 0.5, high: top + 0.5, format: whole, keep: Number.isInteger, title: "Level of the opponent", count: top };
  return plot({ label: title, x, y: { low: 0, high: 1, format: (value) => fixed(value, 1) } }, (across, up) => [
    svg("line", { class: "cursor", x1: across(x.low), x2: across(x.high), y1: up(0.5), y2: up(0.5) }),
    lines.map(({ entrant, rungs }) => [
      svg("polyline", { style: tint(lookOf(entrant)), points: rungs.map(([level, score]) => [across(level), up(score)]).join(" ") }),
      rungs.map(([level, score, matches]) => svg("g", { transform: `translate(${across(level)} ${up(score)}) scale(${Math.min(1.2, 0.5 + matches / 16)})` },
        svg("title", {}, `${entrant}: ${fixed(score)} over ${whole(matches)}`), token(lookOf(entrant))))])]);
}

export const CHARTS = { rungs: rungsChart, scores: scoresChart, cost: costChart, interval: intervalChart };
