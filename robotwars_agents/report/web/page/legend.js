// What the board's marks mean. It lists only those that this match has.

import { html, show, svg } from "./dom.js";
import { arrow, EFFECT_SHAPES, kindOf, square } from "./shapes.js";

const SAMPLES = {
  ...EFFECT_SHAPES,
  owned: () => square({}),
  move: () => svg("line", { class: "trail", x1: -14, x2: 14 }),
  step: () => arrow(-13, 13),
  better: () => square({}),
  slip: () => svg("text", {}, "?"),
};

export class Legend {
  constructor(meanings) {
    Object.assign(this, { meanings, used: new Set(), node: html("ul", { class: "legend", "aria-label": "Legend" }) });
  }

  add(board, effects, better) {
    if (better) this.used.add("better");
    if (board.territory?.length) this.used.add("owned");
    for (const effect of [...effects, ...(better ?? [])]) this.used.add(kindOf(effect));
    for (const [, , mark] of board.marks) this.used.add(mark);
  }

  draw() {
    const sample = (kind) => svg("svg", { viewBox: "-17 -17 34 34", "aria-hidden": "true" },
      svg("g", { class: kind === "owned" ? kind : `sample ${kind}` }, SAMPLES[kind]?.() ?? svg("text", {}, kind)));
    const entries = Object.entries({ ...this.meanings, better: "The better move" }).filter(([kind]) => this.used.has(kind));
    show(this.node, entries.map(([kind, meaning]) => html("li", {}, sample(kind), meaning))).hidden = !entries.length;
  }
}
