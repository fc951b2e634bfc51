// The list of players, each with its latest action and its gauge.

import { html, note, show } from "./dom.js";
import { clamp, fixed, percent, whole } from "./format.js";
import { badge, tint } from "./looks.js";
import { refusedReplies } from "./match.js";

export class Roster {
  // The buttons stay and only their insides change, or a click during play would be lost.
  constructor(match, onChoose) {
    this.match = match;
    this.buttons = match.header.players.map((player, index) => html("button", { style: tint(player), onclick: () => onChoose(index) }));
    this.node = html("section", { class: "card roster" },
      html("ul", { class: "players" }, this.buttons.map((button) => html("li", {}, button))),
      match.update.is_whole && note("Choose a player to see what it saw and said."));
  }

  draw(index, followed) {
    const { header, frames, update, last } = this.match;
    header.players.forEach((player, seat) => {
      const [value, about] = frames[index].panel[seat] ?? [undefined, ""];
      const chosen = this.match.chosenAt(index).find((each) => each.player === seat);
      const made = chosen ?? this.match.latestDecision(seat, index)?.made;
      const refused = made ? refusedReplies(made).length : 0;
      const action = [refused > 0 && `${whole(refused)} invalid, then`, made?.action].filter(Boolean).join(" ");
      const standing = index === last && update.standings?.[seat];
      const place = standing?.rank && (update.winners.length > 1 && update.winners.includes(seat) ? "Won" : `Rank ${standing.rank}`);
      const button = this.buttons[seat];
      button.setAttribute("aria-pressed", String(seat === followed));
      button.className = value === null ? "out" : "";
      show(button, badge(player),
        html("span", { class: "name" }, html("strong", {}, player.name), player.is_yours && " (you)", " ",
          html("small", {}, [player.seat && `side ${player.seat}`, player.id !== player.name && player.id, player.model].filter(Boolean).join(" · "))),
        html("span", { class: "rank" }, place),
        place && update.is_paid && html("span", { class: "value" }, "payoff ", html("strong", {}, fixed(standing.score))),
        html("span", { class: made?.is_bad ? "action bad" : "action", title: action }, action),
        header.unit && [
          html("span", { class: "value" }, html("strong", {}, value === undefined ? "unseen" : String(value ?? "")),
            [typeof value === "number" && ` ${header.unit}`, about].filter(Boolean).join(" · ")),
          html("span", { class: "gauge" }, html("i", { style: { width: percent(clamp((value ?? 0) / header.full, 0, 1)) } })),
        ]);
    });
  }
}
