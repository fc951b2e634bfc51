// A figure for each player over time. It is also a way to find a moment and go to it.

import { html, show, svg } from "./dom.js";
import { dash, tint, token } from "./looks.js";
import { decisionOf, isCostly, isIncident } from "./match.js";
import { ticks } from "./plots.js";

const MOST_POINTS = 600;
const TOKEN_ROOM = 15; // in pixels, from the middle of a token to that of anything else
const TOKEN_SHIFTS = [1, 2, 3, 4, -1, -2, -3, -4, -5, -6, -7, -8]; // from the end of its line, in that unit

// Each kind of chart gives a player's values, one a frame, for as long as it has any.
export const lifeChart = (match, seek) => new Timeline(match, seek, {
  name: "life",
  title: () => `${match.header.unit} over time`,
  valuesOf(player) {
    const values = match.frames.map((frame) => frame.panel[player]?.[0]);
    return values[0] === undefined ? [] : values.includes(null) ? [...values.slice(0, values.indexOf(null)), 0] : values;
  },
});

export const chancesChart = (match, seek, toCostlyMove) => new Timeline(match, seek, {
  name: "chances",
  title: () => `${match.update.measure.name} over time`,
  meaning: () => match.update.measure.meaning,
  markButton: html("button", { onclick: toCostlyMove }, "Next costly move"),
  least: 100,
  unit: "%",
  valuesOf: (player) => match.chances(player).map((chance) => 100 * chance),
  isMarked: (frame, player) => isCostly(decisionOf(frame, player)),
});

class Timeline {
  constructor(match, seek, kind) {
    Object.assign(this, { match, kind });
    const point = (event) => {
      const x = event.clientX - this.chart.getBoundingClientRect().left;
      seek(Math.round(((x - this.left) / (this.right - this.left)) * match.last));
    };
    // A finger that passes over the chart is scrolling, so only its tap counts.
    const drag = (event) => event.buttons && event.pointerType !== "touch" && point(event);
    this.chart = svg("svg", { class: `chart timeline ${kind.name}`, role: "img", onpointerdown: drag, onpointermove: drag, onclick: point });
    this.heading = html("h2", {});
    this.meaning = html("small", {});
    const title = html("div", { class: "title" }, this.heading, this.meaning);
    this.node = html("section", { class: "card history", hidden: true }, html("header", {}, title, kind.markButton), this.chart);
    new ResizeObserver(() => this.draw()).observe(this.chart);
  }

  x(index) {
    return this.left + ((this.right - this.left) * index) / Math.max(1, this.match.last);
  }

  // Where each line's token goes: near the line's end, and clear of the marks and the other tokens.
  tokenPlaces(ends, marks) {
    const taken = [...marks];
    const isOnChart = ([x]) => x >= this.left && x <= this.right + TOKEN_ROOM;
    const isFree = ([x, y]) => taken.every(([otherX, otherY]) => Math.hypot(x - otherX, y - otherY) >= TOKEN_ROOM - 1);
    return ends.map(([x, y]) => {
      const places = TOKEN_SHIFTS.map((shift) => [x + shift * TOKEN_ROOM, y]).filter(isOnChart);
      const place = places.find(isFree) ?? [x + TOKEN_ROOM, y];
      taken.push(place);
      return place;
    });
  }

  draw() {
    const [{ frames, last, header }, { title, meaning, markButton, valuesOf, isMarked, least = 1, unit = "" }] = [this.match, this.kind];
    show(this.heading, title());
    show(this.meaning, meaning?.());
    this.chart.setAttribute("aria-label", title());
    const series = header.players.map((_, player) => valuesOf(player));
    this.node.hidden = !series.some((values) => values.length);
    const { width, height } = this.chart.getBoundingClientRect();
    if (!width) return;
    const top = series.flat().reduce((most, value) => Math.max(most, value), least);
    [this.left, this.right] = [12 + 7 * `${top}${unit}`.length, width - 24];
    const y = (value) => height - 30 - ((height - 42) * value) / top;
    const stride = Math.ceil(frames.length / MOST_POINTS);
    const ends = [];
    const marks = [];
    const lines = header.players.map((player, index) => {
      const values = series[index];
      if (!values.length) return null;
      const [at, end] = [(step) => [this.x(step), y(values[step])], values.length - 1];
      const points = [];
      for (let step = 0; step < end; step += stride) points.push(at(step));
      for (let step = 0; step <= end; step++) if (isMarked?.(frames[step], index)) marks.push(at(step));
      ends.push([...at(end), player]);
      return svg("polyline", { points: [...points, at(end)].join(" "), style: tint(player), "stroke-dasharray": dash(player) });
    });
    if (markButton) markButton.hidden = !marks.length;
    const places = this.tokenPlaces(ends, marks);
    const incidents = new Set(frames.flatMap((frame, step) => (isIncident(frame) ? Math.round(this.x(step)) : [])));
    this.cursor = svg("line", { class: "cursor", y1: 4, y2: height - 18 });
    show(this.chart,
      ticks(0, top, 3).filter(Number.isInteger).map((value) => [
        svg("line", { class: "rule", x1: this.left, x2: this.right, y1: y(value), y2: y(value) }),
        svg("text", { class: "tick end", x: this.left - 6, y: y(value) }, `${value}${unit}`)]),
      ticks(0, frames[last].turn, width / 90).filter(Number.isInteger).map((turn) =>
        svg("text", { class: "tick", x: this.x(turn && frames.findLastIndex((frame) => frame.turn <= turn)), y: height - 7 }, String(turn))),
      [...incidents].map((x) => svg("path", { class: "incident", d: `M${x} ${height - 22}l3 5h-6z` })),
      this.cursor, lines,
      ends.map(([, , player], nth) => svg("g", { transform: `translate(${places[nth]}) scale(.72)` }, token(player, player.symbol, 13))),
      marks.map(([cx, cy]) => svg("circle", { class: "costly", r: 4.5, cx, cy })));
    this.mark(this.index ?? 0);
  }

  mark(index) {
    this.index = index;
    this.cursor?.setAttribute("transform", `translate(${this.x(index)})`);
  }
}
