// The board of any game, drawn from a frame. Each movement also leaves a mark that shows when paused.

const CELL = 30;
const centre = ([column, row]) => [(column + 0.5) * CELL, (row + 0.5) * CELL];
const placed = (cell, attributes, ...children) =>
  svg("g", { transform: `translate(${centre(cell)})`, ...attributes }, children);
const sameCell = (a, b) => Boolean(a && b) && a[0] === b[0] && a[1] === b[1];
const square = (attributes) => svg("rect", { x: -14, y: -14, width: 28, height: 28, rx: 3, ...attributes });

class Board {
  constructor(header) {
    this.header = header;
    const { columns, rows } = header;
    const [width, height] = [columns.length * CELL, rows.length * CELL];
    const longest = Math.max(columns.length, rows.length);
    const lettering = longest * (innerWidth < 600 ? 1 : 0.72);
    const every = Math.ceil(longest / 20);
    const axis = (labels, place) => labels.map((label, index) =>
      label % every === 0 && svg("text", { class: "axis", "font-size": lettering, ...place((index + 0.5) * CELL) }, label));
    this.layers = Object.fromEntries(["ground", "trails", "pieces", "effects", "targets"].map((name) => [name, svg("g", { class: name })]));
    const margin = lettering * 2;
    this.node = svg("svg", { class: "board", role: "group", "aria-label": "The board", viewBox: `${-margin} ${-margin / 2} ${width + 1.5 * margin} ${height + 1.5 * margin}` },
      svg("defs", {}, svg("pattern", { id: "cells", width: CELL, height: CELL, patternUnits: "userSpaceOnUse" }, square({ class: "cell", x: 1, y: 1 }))),
      svg("rect", { width, height, fill: "url(#cells)" }),
      this.regions(),
      axis(columns, (x) => ({ x, y: height + margin / 2 })),
      axis(rows, (y) => ({ x: -margin / 2, y })),
      Object.values(this.layers));
  }

  regions() {
    const names = [...new Set(this.header.regions.map(([, , name]) => name))];
    return this.header.regions.map(([column, row, name]) =>
      placed([column, row], { class: "region", style: { "--tint": `var(--region-${names.indexOf(name) % 4})` } },
        square({}), svg("text", { y: 11.6 }, name)));
  }

  draw(board, effects, milliseconds) {
    const { players } = this.header;
    const isStill = !milliseconds || matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.animate = (node, keyframes, from = 0, to = 1) => {
      const timing = { delay: from * milliseconds, duration: (to - from) * milliseconds, fill: "backwards", easing: "ease-out" };
      if (!isStill) node.animate(keyframes, timing);
      return node;
    };
    if (board.territory !== this.territory) {
      this.territory = board.territory;
      show(this.layers.ground, board.territory.map(([column, row, owner]) =>
        placed([column, row], { class: "owned", style: tint(owner) }, square({}),
          svg("text", { x: -10, y: -9.5 }, players[owner].symbol.toLowerCase()))));
    }
    const moves = effects.filter(([kind]) => kind === "move");
    show(this.layers.trails, moves.map(([, player, at, to]) => this.animate(this.line("trail", player, at, to, 0), { opacity: [0, 1] }, 0, 0.4)));
    show(this.layers.pieces, board.pieces.map((piece) => this.piece(piece, moves)));
    const busy = effects.map(([, , at, to]) => to ?? at);
    show(this.layers.effects,
      board.marks.filter((mark) => !busy.some((cell) => sameCell(cell, mark))).map(([column, row, mark]) =>
        placed([column, row], {}, svg("text", { class: "mark", x: 10, y: -9 }, mark))),
      effects.map((effect) => this.effect(effect, board)),
      this.labels(effects));
  }

  piece([column, row, player, label], moves) {
    const { symbol, name } = this.header.players[player];
    const face = svg("g", {}, svg("title", {}, `${name} ${label}`),
      label
        ? [svg("g", { transform: "translate(0 -1) scale(.95)" }, token(player, label, label.length > 1 ? 7.4 : 11)), svg("text", { class: "owner", x: -10.6, y: -10.4 }, symbol)]
        : token(player, symbol));
    const move = moves.find(([, mover, , to]) => mover === player && sameCell(to, [column, row]));
    if (move) {
      const [x, y] = [(move[2][0] - column) * CELL, (move[2][1] - row) * CELL];
      this.animate(face, { transform: [`translate(${x}px, ${y}px)`, "none"] }, 0, 0.4);
    }
    return placed([column, row], { class: "piece" }, face);
  }

  // From the edge of one cell's token to the edge of the other's.
  line(kind, player, from, to, gap) {
    const [[x1, y1], [x2, y2]] = [centre(from), centre(to)];
    const length = Math.hypot(x2 - x1, y2 - y1) || 1;
    const [dx, dy] = [((x2 - x1) / length) * gap, ((y2 - y1) / length) * gap];
    const [aside, down] = [-dy / 6, dx / 6]; // so that two shooting at each other both show
    return svg("line", { class: kind, style: tint(player), x1: x1 + dx + aside, y1: y1 + dy + down, x2: x2 - dx + aside, y2: y2 - dy + down });
  }

  effect([kind, player, at, to, text], board) {
    const appear = (cell, from, ...shapes) => placed(cell, { class: `effect ${kind}`, style: tint(player) },
      this.animate(svg("g", {}, shapes), { transform: ["scale(2)", "none"], opacity: [0, 1] }, from, from + 0.3));
    const path = (d) => svg("path", { d });
    if (kind === "shot") {
      const beam = this.line(text ? "beam hit" : "beam", player, at, to, 11.5);
      beam.style.transformOrigin = centre(at).map((part) => `${part}px`).join(" ");
      return [this.animate(beam, { transform: ["scale(0)", "none"] }, 0.3, 0.55),
        appear(to, 0.5, svg("circle", { r: text ? 12.5 : 4.5 }), path(text ? "M0-15v4M0 15v-4M-15 0h4M15 0h-4" : "M0-8v5M0 8v-5M-8 0h5M8 0h-5"))];
    }
    if (kind === "fight") return appear(at, 0.35, path("M0-16 4-11 11-12 11-5 16 0 11 5 11 12 4 11 0 16-4 11-11 12-11 5-16 0-11-5-11-12-4-11Z"));
    if (kind === "guard") return appear(at, 0.1, svg("circle", { r: 13.5 }));
    if (kind === "gain") return appear(at, 0.3, square({}));
    if (kind === "slip") return appear(at, 0.1, svg("text", { class: "mark", x: 11, y: -9 }, "?"));
    if (kind !== "death") return null;
    const isTaken = board.pieces.some((piece) => sameCell(piece, at));
    const remains = svg("g", { transform: isTaken ? "translate(10 9) scale(.4)" : null },
      svg("g", { class: "ghost" }, token(player, this.header.players[player].symbol)), path("M-8-8 8 8M8-8-8 8"));
    return appear(at, 0.65, remains);
  }

  labels(effects) {
    const byCell = Map.groupBy(effects.filter((effect) => effect[4]), ([, , at, to]) => String(to ?? at));
    const size = clamp(this.header.columns.length, 6, 14);
    return [...byCell.values()].map((some) => {
      const cell = some[0][3] ?? some[0][2];
      const text = some.map((effect) => effect[4].replace("-", "−")).join(" ");
      const label = svg("text", { class: "damage", y: cell[1] > 0 ? -19 : 21, "font-size": size }, text);
      return placed(cell, {}, this.animate(label, { opacity: [0, 1], transform: ["translateY(8px)", "none"] }, 0.55, 0.9));
    });
  }

  offer(cells, picked, onPick) {
    const { columns, rows } = this.header;
    show(this.layers.targets,
      picked.map((cell) => placed(cell, { class: "picked" }, square({}))),
      cells.map((cell) => placed(cell, {
        class: "target", role: "button", tabindex: 0, "aria-label": `${columns[cell[0]]},${rows[cell[1]]}`,
        onclick: () => onPick(cell),
        onkeydown: (event) => event.key === "Enter" && onPick(cell),
      }, square({}))));
  }
}
