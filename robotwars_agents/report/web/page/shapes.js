// The marks that the board and its legend both draw, each around the middle of a cell.

import { svg } from "./dom.js";

const outline = (d) => svg("path", { d });

export const square = (attributes) => svg("rect", { x: -14, y: -14, width: 28, height: 28, rx: 3, ...attributes });

export const EFFECT_SHAPES = {
  shot: () => [svg("circle", { r: 4.5 }), outline("M0-8v5M0 8v-5M-8 0h5M8 0h-5")],
  hit: () => [svg("circle", { r: 12.5 }), outline("M0-15v4M0 15v-4M-15 0h4M15 0h-4")],
  hurt: () => outline("M-14-14l4 4M14-14l-4 4M-14 14l4-4M14 14l-4-4M0-16v4M0 16v-4M-16 0h4M16 0h-4"),
  fight: () => outline("M0-16 4-11 11-12 11-5 16 0 11 5 11 12 4 11 0 16-4 11-11 12-11 5-16 0-11-5-11-12-4-11Z"),
  guard: () => svg("circle", { r: 13.5 }),
  gain: () => square({}),
  changed: () => square({}),
  slip: () => svg("text", { class: "mark", x: 11, y: -9 }, "?"),
  death: () => outline("M-8-8 8 8M8-8-8 8"),
};

export const arrow = (from, to) => outline(`M${from} 0H${to}m-5-4 5 4-5 4`);

// A shot that says what it did is drawn as a hit.
export const kindOf = ([kind, , , , text]) => (kind === "shot" && text ? "hit" : kind);
