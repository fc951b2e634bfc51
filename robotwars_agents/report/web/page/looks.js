// Each player has a colour, a shape, a dash and a letter, so that any one of them is enough.
// The first three follow from a number, its `look`. The letter is its `symbol`.

import { svg } from "./dom.js";

const COLOURS = 8;
const SHAPES = [
  "M0-10A10 10 0 1 0 0 10A10 10 0 1 0 0-10Z",
  "M-6-9H6Q9-9 9-6V6Q9 9 6 9H-6Q-9 9-9 6V-6Q-9-9-6-9Z",
  "M0-11.5 11.5 0 0 11.5-11.5 0Z",
  "M-5.5-9.5H5.5L11 0 5.5 9.5H-5.5L-11 0Z",
  "M-9.5-9H9.5V2Q9.5 8 0 11.5Q-9.5 8-9.5 2Z",
  "M0-11 11-3 7 10H-7L-11-3Z",
  "M-7-9H7L11 9H-11Z",
];
const DASHES = ["none", "7 3", "2 3", "10 3 2 3", "4 4", "12 4", "1 5"];
const SYMBOLS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

export const tint = ({ look }) => ({ "--tint": `var(--player-${look % COLOURS})` });
export const dash = ({ look }) => DASHES[look % DASHES.length];

export function token(player, text = player.symbol, size = 11) {
  return svg("g", { class: "token", style: tint(player) },
    svg("path", { d: SHAPES[player.look % SHAPES.length] }),
    svg("text", { "font-size": size }, text));
}

export const badge = (player) => svg("svg", { class: "badge", viewBox: "-12 -12 24 24", "aria-hidden": "true" }, token(player));

const freeSymbol = (name, others) =>
  [...name.toUpperCase(), ...SYMBOLS].find((letter) => SYMBOLS.includes(letter) && others.every(({ symbol }) => symbol !== letter)) ?? "@";

// A report's entrants, by name. The names are sorted so that a look stays when the ranks change.
export function looksOf(names) {
  const looks = new Map();
  names.toSorted().forEach((name, look) => looks.set(name, { look, symbol: freeSymbol(name, [...looks.values()]) }));
  return looks;
}

// In a report's match each entrant keeps its look, and an opponent gets one that is unlike them.
export function withLooks(players, looks) {
  const given = players.map(({ name }) => looks.get(name)).filter(Boolean);
  const isTaken = (look) => given.length < COLOURS && given.some((other) => other.look % COLOURS === look % COLOURS);
  let look = looks.size;
  return players.map((player) => {
    if (looks.has(player.name)) return { ...player, ...looks.get(player.name) };
    while (isTaken(look)) look++;
    given.push({ look: look++, symbol: freeSymbol(player.name, given) });
    return { ...player, ...given.at(-1) };
  });
}
