// The board of any game, drawn from a frame. Each movement also leaves a mark that shows when paused.

import { html, show, svg } from "./dom.js";
import { clamp } from "./format.js";
import { tint, token } from "./looks.js";
import { arrow, EFFECT_SHAPES, kindOf, square } from "./shapes.js";
import { bubbles } from "./speech.js";

const CELL = 30;
const LONGEST_WORD = 3;
const EFFECT_DELAYS = { shot: 0.5, hit: 0.5, hurt: 0.5, fight: 0.35, guard: 0.1, gain: 0.3, changed: 0, slip: 0.1, death: 0.65 };

const centre = ([column, row]) => [(column + 0.5) * CELL, (row + 0.5) * CELL];
const placed = (cell, attributes, ...children) => svg("g", { transform: `translate(${centre(cell)})`, ...attributes }, children);
const sameCell = (a, b) => Boolean(a && b) && a[0] === b[0] && a[1] === b[1];

export class Board {
  constructor(header) {
    this.header = header;
    this.layers = Object.fromEntries(["ground", "trails", "pieces", "effects", "better", "bubbles", "targets"].map((name) => [name, svg("g", { class: name })]));
    this.grid = svg("svg", { class: "board", role: "group", "aria-label": "The board" });
    this.text = html("pre", { class: "position", tabindex: 0, "aria-label": "The position" });
    this.node = html("div", { class: "field" }, this.grid, this.text);
    if (header.rows.length) this.drawGrid([header.columns.length, header.rows.length]);
  }

  // A user's game may draw a board of another size at each step.
  drawGrid(size) {
    this.size = size;
    const [width, height] = size.map((cells) => cells * CELL);
    const longest = Math.max(...size);
    const lettering = longest * (innerWidth < 600 ? 1 : 0.72);
    const every = Math.ceil(longest / 20);
    const axis = (labels, place) => labels.map((label, index) =>
      label && label % every === 0 && svg("text", { class: "axis", "font-size": lettering, ...place((index + 0.5) * CELL) }, label));
    const margin = lettering * 2;
    this.grid.setAttribute("viewBox", `${-margin} ${-margin / 2} ${width + 1.5 * margin} ${height + 1.5 * margin}`);
    show(this.grid,
      svg("defs", {}, svg("pattern", { id: "cells", width: CELL, height: CELL, patternUnits: "userSpaceOnUse" }, square({ class: "cell", x: 1, y: 1 }))),
      svg("rect", { width, height, fill: "url(#cells)" }),
      this.regions(),
      axis(this.header.columns, (x) => ({ x, y: height + margin / 2 })),
      axis(this.header.rows, (y) => ({ x: -margin / 2, y })),
      Object.values(this.layers));
  }

  regions() {
    const names = [...new Set(this.header.regions.map(([, , name]) => name))];
    return this.header.regions.map(([column, row, name]) =>
      placed([column, row], { class: "region", style: { "--tint": `var(--region-${names.indexOf(name) % 4})` } },
        square({}), svg("text", { y: 11.6 }, name)));
  }

  // `better` has the effects of a move that the player should have made.
  draw(board, effects, milliseconds, better) {
    const isText = !board.size[1];
    // Text lies over the grid, which keeps its room so that nothing below it moves.
    this.node.dataset.shows = isText ? "text" : "grid";
    show(this.text, board.text).hidden = !isText;
    if (isText) return;
    if (!sameCell(board.size, this.size)) this.drawGrid(board.size);
    this.milliseconds = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : milliseconds;
    if (board.territory !== this.territory) this.drawTerritory(board.territory);
    const moves = effects.filter(([kind]) => kind === "move");
    show(this.layers.trails, moves.map(([, player, at, to]) => this.animate(this.line("trail", player, at, to, 0), { opacity: [0, 1] }, 0, 0.4)));
    show(this.layers.pieces,
      board.pieces.map((piece) => this.piece(piece, moves)),
      board.words.map(([column, row, word]) => placed([column, row], {}, svg("text", { class: "word" }, [...word].slice(0, LONGEST_WORD).join("")))));
    // A shot or a death has its own shape, which the terminal's mark for it would only repeat.
    const marks = board.marks.filter(([, , mark]) => Object.hasOwn(this.header.legend, mark));
    show(this.layers.effects,
      marks.map(([column, row, mark]) => placed([column, row], {}, svg("text", { class: "mark", x: 10, y: -9 }, mark))),
      effects.map((effect) => this.effect(effect, board)),
      this.labels(effects));
    // Resting has no effect to draw, so it frames the player's own square.
    const aim = better && (better[0]?.[3] ?? better[0]?.[2] ?? board.pieces[0]);
    show(this.layers.better, better?.map((effect) => this.effect(effect, board)), aim && placed(aim, { class: "aim" }, square({})));
  }

  // A speaker who has several pieces speaks from the first, and one who has none has no bubble.
  drawSpeech(said, board) {
    const spot = (player) => {
      const piece = board.pieces.find(([, , owner]) => owner === player);
      return piece && centre(piece);
    };
    const pieces = [...board.pieces, ...board.words].map(centre);
    show(this.layers.bubbles, board.size[1] > 0 && bubbles(said, this.header.players, spot, pieces, board.size[0] * CELL));
  }

  drawTerritory(territory) {
    this.territory = territory;
    show(this.layers.ground, territory.map(([column, row, index]) => {
      const owner = this.header.players[index];
      return placed([column, row], { class: "owned", style: tint(owner) }, square({}), svg("text", { x: -10, y: -9.5 }, owner.symbol.toLowerCase()));
    }));
  }

  // `from` and `to` are shares of the frame's time.
  animate(node, keyframes, from, to) {
    const timing = { delay: from * this.milliseconds, duration: (to - from) * this.milliseconds, fill: "backwards", easing: "ease-out" };
    if (this.milliseconds) node.animate(keyframes, timing);
    return node;
  }

  piece([column, row, index, label], moves) {
    const player = this.header.players[index];
    const face = svg("g", {}, svg("title", {}, `${player.name} ${label}`),
      label
        ? [svg("g", { transform: "translate(0 -1) scale(.95)" }, token(player, label, label.length > 1 ? 7.4 : 11)), svg("text", { class: "owner", x: -10.6, y: -10.4 }, player.symbol)]
        : token(player));
    const move = moves.find(([, mover, , to]) => mover === index && sameCell(to, [column, row]));
    if (move) {
      const [x, y] = [(move[2][0] - column) * CELL, (move[2][1] - row) * CELL];
      this.animate(face, { transform: [`translate(${x}px, ${y}px)`, "none"] }, 0, 0.4);
    }
    return placed([column, row], { class: "piece" }, face);
  }

  // From the edge of one cell's token to the edge of the other's.
  line(kind, index, from, to, gap) {
    const [[x1, y1], [x2, y2]] = [centre(from), centre(to)];
    const length = Math.hypot(x2 - x1, y2 - y1) || 1;
    const [dx, dy] = [((x2 - x1) / length) * gap, ((y2 - y1) / length) * gap];
    const [aside, down] = [-dy / 6, dx / 6]; // so that two shooting at each other both show
    return svg("line", { class: kind, style: tint(this.header.players[index]), x1: x1 + dx + aside, y1: y1 + dy + down, x2: x2 - dx + aside, y2: y2 - dy + down });
  }

  effect(effect, board) {
    const [[, index, at, to], kind] = [effect, kindOf(effect)];
    const player = this.header.players[index];
    const around = (cell, shape) => placed(cell, { class: `effect ${kind}`, style: tint(player) }, shape);
    if (kind === "move") return null; // Its trail lies under the pieces.
    if (kind === "step") {
      const [across, down] = [(to[0] - at[0]) * CELL, (to[1] - at[1]) * CELL];
      return around(at, svg("g", { transform: `rotate(${(Math.atan2(down, across) * 180) / Math.PI})` }, arrow(12, Math.hypot(across, down) - 3)));
    }
    let shape = EFFECT_SHAPES[kind]();
    if (kind === "death") {
      const isTaken = board.pieces.some((piece) => sameCell(piece, at));
      shape = svg("g", { transform: isTaken ? "translate(10 9) scale(.4)" : null }, svg("g", { class: "ghost" }, token(player)), shape);
    }
    const delay = EFFECT_DELAYS[kind];
    const mark = around(to ?? at, this.animate(svg("g", {}, shape), { transform: ["scale(2)", "none"], opacity: [0, 1] }, delay, delay + 0.3));
    if (!to) return mark;
    const beam = this.line(kind === "hit" ? "beam hit" : "beam", index, at, to, 11.5);
    beam.style.transformOrigin = centre(at).map((part) => `${part}px`).join(" ");
    return [this.animate(beam, { transform: ["scale(0)", "none"] }, 0.3, 0.55), mark];
  }

  labels(effects) {
    const byCell = Map.groupBy(effects.filter((effect) => effect[4]), ([, , at, to]) => String(to ?? at));
    const size = clamp(this.size[0], 6, 14);
    return [...byCell.values()].map((some) => {
      const cell = some[0][3] ?? some[0][2];
      const text = some.map((effect) => effect[4].replace("-", "−")).join(" ");
      const label = svg("text", { class: "damage", y: cell[1] > 0 ? -19 : 21, "font-size": size }, text);
      return placed(cell, {}, this.animate(label, { opacity: [0, 1], transform: ["translateY(8px)", "none"] }, 0.55, 0.9));
    });
  }

  nameOf([column, row]) {
    return `${this.header.columns[column]},${this.header.rows[row]}`;
  }

  // `handlers` gives the attributes that make a cell's target act. Tab stops at only one of them.
  offer(cells, picked, handlers) {
    const target = (cell, index) =>
      placed(cell, { class: "target", role: "button", tabindex: index ? -1 : 0, "aria-label": this.nameOf(cell), ...handlers(cell) }, square({}));
    this.targets = cells.map((cell, index) => ({ cell, node: target(cell, index) }));
    show(this.layers.targets, picked.map((cell) => placed(cell, { class: "picked" }, square({}))), this.targets.map(({ node }) => node));
  }

  // Adds areas of the board that each play an action at one click. The keyboard has the buttons for those.
  offerAreas(areas, handlers) {
    const tile = ([column, row]) => svg("rect", { x: column * CELL, y: row * CELL, width: CELL, height: CELL });
    const area = ([action, cells]) => svg("g", { class: "area", role: "button", "aria-label": `Play ${action}`, ...handlers(action) }, cells.map(tile));
    this.layers.targets.append(...areas.map(area));
  }

  // Moves the focus from one target to the nearest in a direction, preferring a straight line.
  focusTarget([column, row], [across, down]) {
    const ahead = ({ cell }) => (cell[0] - column) * across + (cell[1] - row) * down;
    const aside = ({ cell }) => Math.abs((cell[0] - column) * down + (cell[1] - row) * across);
    const distance = (target) => ahead(target) + 3 * aside(target);
    const [nearest] = this.targets.filter((target) => ahead(target) > 0).sort((a, b) => distance(a) - distance(b));
    nearest?.node.focus();
  }
}
