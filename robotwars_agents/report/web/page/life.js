// Life over time. It is also a way to find a moment and go to it.

import { show, svg } from "./dom.js";
import { dash, tint, token } from "./looks.js";
import { isIncident } from "./match.js";
import { ticks } from "./plots.js";

const MOST_POINTS = 600;

export class LifeChart {
  constructor(header, seek) {
    this.header = header;
    this.frames = [];
    const point = (event) => {
      if (!event.buttons) return;
      const x = event.clientX - this.node.getBoundingClientRect().left;
      seek(Math.round(((x - this.left) / (this.right - this.left)) * (this.frames.length - 1)));
    };
    this.node = svg("svg", { class: "chart life", role: "img", "aria-label": `Each player's ${header.unit} over time`, onpointerdown: point, onpointermove: point });
    new ResizeObserver(() => this.draw(this.frames)).observe(this.node);
  }

  x(index) {
    return this.left + ((this.right - this.left) * index) / Math.max(1, this.frames.length - 1);
  }

  draw(frames) {
    this.frames = frames;
    const { width, height } = this.node.getBoundingClientRect();
    if (!width || !frames.length) return;
    const last = frames.length - 1;
    const top = frames.reduce((most, frame) => Math.max(most, ...frame.panel.map((gauge) => gauge?.[0] ?? 0)), 1);
    [this.left, this.right] = [12 + 7 * String(top).length, width - 16];
    const y = (value) => height - 30 - ((height - 42) * value) / top;
    const stride = Math.ceil(frames.length / MOST_POINTS);
    const ends = [];
    const lines = this.header.players.map((player, index) => {
      const out = frames.findIndex((frame) => frame.panel[index]?.[0] === null);
      const end = out < 0 ? last : out;
      const at = (step) => [this.x(step), y(frames[step].panel[index][0] ?? 0)];
      if (!frames[0].panel[index]) return null;
      const points = [];
      for (let step = 0; step < end; step += stride) points.push(at(step));
      const tag = at(end);
      const isCovered = () => ends.some(([x, other]) => Math.abs(x - tag[0]) < 13 && Math.abs(other - tag[1]) < 13);
      for (let nudges = 0; nudges < 3 && isCovered(); nudges++) tag[0] -= 15;
      ends.push([...tag, player]);
      return svg("polyline", { points: [...points, at(end)].join(" "), style: tint(player), "stroke-dasharray": dash(player) });
    });
    const incidents = new Set(frames.flatMap((frame, step) => (isIncident(frame) ? Math.round(this.x(step)) : [])));
    this.cursor = svg("line", { class: "cursor", y1: 4, y2: height - 18 });
    show(this.node,
      ticks(0, top, 3).filter(Number.isInteger).map((value) => [
        svg("line", { class: "rule", x1: this.left, x2: this.right, y1: y(value), y2: y(value) }),
        svg("text", { class: "tick end", x: this.left - 6, y: y(value) }, String(value))]),
      ticks(0, frames[last].turn, width / 90).filter(Number.isInteger).map((turn) =>
        svg("text", { class: "tick", x: this.x(turn && frames.findLastIndex((frame) => frame.turn <= turn)), y: height - 7 }, String(turn))),
      [...incidents].map((x) => svg("path", { class: "incident", d: `M${x} ${height - 22}l3 5h-6z` })),
      this.cursor, lines,
      ends.map(([x, level, player]) => svg("g", { transform: `translate(${x} ${level}) scale(.72)` }, token(player, player.symbol, 13))));
    this.mark(this.index ?? 0);
  }

  mark(index) {
    this.index = index;
    this.cursor?.setAttribute("transform", `translate(${this.x(index)})`);
  }
}
