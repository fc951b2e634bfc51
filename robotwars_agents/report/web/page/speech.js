// What players say: in full below the board, and in short beside each speaker's piece.

import { html, show, svg } from "./dom.js";
import { clamp } from "./format.js";
import { badge, tint } from "./looks.js";

const BUBBLE_LENGTHS = [22, 14, 8, 1]; // in letters. A crowded bubble takes a shorter one.
const PIECE_WIDTH = 26;
const BUBBLES_ACROSS = 2.1; // So a bubble is as easy to read on a board of any size.

// Who said it to whom. A person who is playing is not told who else heard it.
export function speaker({ player, to, heard_by: heardBy }, players) {
  const { name } = players[player];
  if (to !== null) return `${name} to ${to} alone`;
  const isForAll = !heardBy?.length || heardBy.length === players.filter((each) => each.hears).length - 1;
  return isForAll ? name : `${name} to ${heardBy.map((index) => players[index].name).join(", ")}`;
}

export function remarks({ is_cut: isCut, is_undelivered: isUndelivered, heard_by: heardBy }) {
  const unheard = isUndelivered ? "not delivered" : heardBy?.length === 0 && "heard by nobody";
  const all = [isCut && "cut at its limit", unheard].filter(Boolean);
  return all.length ? ` (${all.join(", ")})` : "";
}

export const spokenLine = (speech, players) =>
  html("li", { class: speech.to === null ? "bubble" : "bubble private", style: tint(players[speech.player]) },
    badge(players[speech.player]),
    html("p", {}, html("strong", {}, speaker(speech, players)), " ", html("q", {}, speech.text), html("small", {}, remarks(speech))));

export class SpeechPanel {
  constructor(players) {
    this.players = players;
    this.node = html("ol", { class: "speech", tabindex: 0, "aria-label": "What is said", hidden: true });
  }

  // Once anyone has spoken it keeps its room, so that the controls below it stay where they are.
  draw(said, hasTalk) {
    this.node.hidden = !hasTalk;
    if (said === this.said) return; // The reader's place in it is kept.
    this.said = said;
    show(this.node, said.map((speech) => spokenLine(speech, this.players))).scrollTop = 0;
  }
}

function shortened(text, most) {
  const letters = [...text];
  return letters.length <= most ? text : `${letters.slice(0, most - 1).join("").trim()}…`;
}

const overlap = (a, b) => a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height && b.top < a.top + a.height;

// The places that a bubble can take, the best first. `side` is -1 above its piece, and 1 below.
function* bubblePlaces(words, [x, y], size, boardWidth) {
  const height = 1.7 * size;
  for (const most of BUBBLE_LENGTHS) {
    const text = shortened(words, most);
    const width = size * (0.56 * [...text].length + 1);
    for (const side of [-1, 1]) {
      const edge = y + 17 * side;
      const top = side < 0 ? edge - height : edge;
      if (top < 0) continue;
      for (const left of [x - width / 2, x - size, x + size - width]) {
        yield { text, side, edge, top, left: clamp(left, 0, boardWidth - width), width, height };
      }
    }
  }
}

// The start of what each speaker said, beside its piece. `spot` gives a player's place, if it has one.
// A bubble covers none of `pieces` and no other bubble. If there is no such place, it is left out.
export function bubbles(said, players, spot, pieces, boardWidth) {
  const size = boardWidth / BUBBLES_ACROSS / (0.56 * BUBBLE_LENGTHS[0] + 1);
  const taken = pieces.map(([x, y]) => ({ left: x - PIECE_WIDTH / 2, top: y - PIECE_WIDTH / 2, width: PIECE_WIDTH, height: PIECE_WIDTH }));
  const isFree = (place) => !taken.some((other) => overlap(place, other));
  return [...Map.groupBy(said, ({ player }) => player)].map(([player, [first]]) => {
    const at = spot(player);
    const place = at && [...bubblePlaces(first.text, at, size, boardWidth)].find(isFree);
    if (!place) return null;
    taken.push(place);
    const [x, y] = at;
    const { text, side, edge, top, left, width, height } = place;
    return svg("g", { class: first.to === null ? "bubble" : "bubble private", style: tint(players[player]) },
      svg("path", { d: `M${x} ${y + 10 * side}L${x - 3} ${edge}h6z` }),
      svg("rect", { x: left, y: top, width, height, rx: size / 2 }),
      svg("text", { x: left + width / 2, y: top + height / 2, "font-size": size }, text));
  });
}
