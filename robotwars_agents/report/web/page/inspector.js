// One decision in full: what the player was sent, what it said, and what that came to.

import { facts, folded, html, longText, note, show, showAgain } from "./dom.js";
import { dollars, plural, seconds, whole } from "./format.js";
import { badge } from "./looks.js";
import { refusedReplies } from "./match.js";

const block = (title, text) => text && html("div", { class: "block" }, html("h3", {}, title), longText(title, text));

function decisionDetails(player, made) {
  const replies = made.replies ?? [];
  const total = (key) => (replies.some((reply) => reply[key] === null) ? null : replies.reduce((sum, reply) => sum + reply[key], 0));
  const spent = player.system ? [["Tokens in", whole(total("input_tokens"))], ["Tokens out", whole(total("output_tokens"))], ["Cost", dollars(total("cost_usd"))]] : [];
  const refused = refusedReplies(made).length;
  const remarks = [
    made.why ?? (made.mistake && `A mistake: it ${made.mistake}.`),
    refused > 0 && `This came after ${plural(refused, "invalid reply", "invalid replies")}.`,
  ];
  const noPrompt = made.is_scripted ? "The puzzle made this move for it." : "It reads no prompt, and decides from the board that it knew.";
  return [
    html("p", { class: made.is_bad ? "verdict bad" : "verdict" }, html("strong", {}, made.action), remarks.map((text) => text && html("span", {}, text))),
    replies.length ? facts([...spent, ["Latency", seconds(total("seconds"))]]) : note(made.knew ? noPrompt : "Its thinking is shown once the match is over."),
    block("Its notes after this decision", made.notes),
    block("Attempts that failed", made.failures?.join("\n")),
    replies.map((reply, attempt) => replyDetails(reply, replies.length > 1 ? `, attempt ${attempt + 1}` : "")),
    block("Its reply was begun for it", player.lead_in),
  ];
}

const replyDetails = (reply, nth) => [
  block(`Reasoning${nth}`, reply.reasoning),
  block(`Raw reply${nth}${reply.finish === "stop" ? "" : ` (${reply.finish})`}`, reply.text || " "),
  nth && reply.invalid && html("p", { class: "bad refused" }, `Invalid (${reply.invalid}): ${reply.why}.`),
  block(`Prompt${nth}`, reply.report),
];

export class Inspector {
  constructor() {
    [this.heading, this.ending, this.details] = [html("h2", {}), html("p", { class: "ending" }), html("div", {})];
    this.node = html("section", { class: "card inspector", tabindex: 0, hidden: true }, this.heading, this.ending, this.details);
  }

  draw(player, latest, ending) {
    this.node.hidden = !player;
    show(this.ending, ending).hidden = !ending;
    if (!player || (player === this.player && latest?.made === this.made)) return; // The reader's place in a prompt is kept.
    [this.player, this.made] = [player, latest?.made];
    show(this.heading, badge(player), `${player.name}${latest ? `, turn ${latest.turn}` : ""}`);
    showAgain(this.details,
      latest ? decisionDetails(player, latest.made) : note("It has not been asked yet."),
      folded("System prompt: the rules and its personality", player.system));
  }
}
