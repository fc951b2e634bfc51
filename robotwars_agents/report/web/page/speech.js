// What players say: in full below the board, and in short beside each speaker's piece.

import { html, show, svg } from "./dom.js";
import { clamp } from "./format.js";
import { badge, tint } from "./looks.js";

const LONGEST_IN_A_BUBBLE = 22;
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

// The start of what each speaker said, above its piece. `spot` gives a player's place, if it has one.
export function bubbles(said, players, spot, boardWidth) {
  const size = boardWidth / BUBBLES_ACROSS / (0.56 * LONGEST_IN_A_BUBBLE + 1);
  const height = 1.7 * size;
  return [...Map.groupBy(said, ({ player }) => player)].map(([player, [first]]) => {
    const at = spot(player);
    if (!at) return null;
    const letters = [...first.text];
    const isWhole = letters.length <= LONGEST_IN_A_BUBBLE;
    const text = isWhole ? first.text : `${letters.slice(0, LONGEST_IN_A_BUBBLE - 1).join("").trim()}…`;
    const width = size * (0.56 * [...text].length + 1);
    const [x, y] = at;
    const side = y - 17 - height < 0 ? 1 : -1; // On the top row there is no room above.
    const [left, edge] = [clamp(x - width / 2, 0, boardWidth - width), y + 17 * side];
    const top = side < 0 ? edge - height : edge;
    return svg("g", { class: first.to === null ? "bubble" : "bubble private", style: tint(players[player]) },
      svg("path", { d: `M${x} ${y + 10 * side}L${x - 3} ${edge}h6z` }),
      svg("rect", { x: left, y: top, width, height, rx: size / 2 }),
      svg("text", { x: left + width / 2, y: top + height / 2, "font-size": size }, text));
  });
}
