// One decision in full: what the player was sent, what it said, and what that came to.

import { diffBlock } from "./diff.js";
import { facts, folded, html, longText, note, show, showAgain } from "./dom.js";
import { dollars, fixed, plural, seconds, signed, whole } from "./format.js";
import { badge } from "./looks.js";
import { isCostly, refusedReplies } from "./match.js";
import { spokenLine } from "./speech.js";

const block = (title, text) => text && html("div", { class: "block" }, html("h3", {}, title), longText(title, text));

// How its chances changed over one decision, split into the move's part and luck's.
function reviewFacts({ before, after }, outcome, measure) {
  const shown = (chance) => `${whole(100 * chance)}%`;
  const known = outcome !== undefined;
  return facts([
    [measure.name, `${shown(before)} → ${shown(known ? outcome : after)}`],
    ["From the move", signed(after - before)],
    ...(known ? [["From luck", signed(outcome - after)]] : []),
  ]);
}

function costlyRemark({ before, after, better }) {
  const cost = fixed(before - after);
  // A proved blunder is costly even where the chances were already next to nothing.
  const sentences = [Number(cost) > 0 ? `A costly move: it gave away ${cost}.` : "A costly move."];
  sentences.push(better.advice ? `${better.advice} was better: ${better.action}.` : `${better.action} was better.`);
  if (better.is_certain) sentences.push("That is certain.");
  return sentences.join(" ");
}

function decisionDetails(player, { made, outcome, talk }, { header, hasTalk, update }) {
  const replies = made.replies ?? [];
  const total = (key) => (replies.some((reply) => reply[key] === null) ? null : replies.reduce((sum, reply) => sum + reply[key], 0));
  const spent = player.system ? [["Tokens in", whole(total("input_tokens"))], ["Tokens out", whole(total("output_tokens"))], ["Cost", dollars(total("cost_usd"))]] : [];
  const refused = refusedReplies(made).length;
  const remarks = [
    made.why ?? (made.mistake && `A mistake: it ${made.mistake}.`),
    isCostly(made) && costlyRemark(made.review),
    refused > 0 && `This came after ${plural(refused, "invalid reply", "invalid replies")}.`,
  ];
  const noPrompt = made.is_scripted ? "The puzzle made this move for it." : "It reads no prompt, and decides from the board that it knew.";
  return [
    html("p", { class: made.is_bad ? "verdict bad" : "verdict" }, html("strong", {}, made.action), remarks.map((text) => text && html("span", {}, text))),
    made.review && reviewFacts(made.review, outcome, update.measure),
    made.review && hasTalk && note("The review does not know what was said, so its costs leave that out."),
    talk.length > 0 && html("div", { class: "block" }, html("h3", {}, "What it heard, and what it said"), html("ol", { class: "said" }, talk.map((speech) => spokenLine(speech, header.players)))),
    replies.length ? facts([...spent, ["Latency", seconds(total("seconds"))]]) : note(made.knew ? noPrompt : "Its thinking is shown once the match is over."),
    block(made.kept_notes ? "Its notes, unchanged" : "Its notes after this decision", made.notes),
    made.notes_diff && html("div", { class: "block" }, html("h3", {}, "How its notes changed"), diffBlock(made.notes_diff)),
    block("Attempts that failed", made.failures?.join("\n")),
    (made.failed_steps ?? []).map((step, index) => innerStep(step, index, "Failed attempt's step")),
    replies.map((reply, attempt) => replyDetails(reply, replies.length > 1 ? `, attempt ${attempt + 1}` : "")),
    block("Its reply was begun for it", player.lead_in),
  ];
}

// A model call or a tool call that an agent made on the way to its reply.
function innerStep(step, index, label) {
  const spent = step.kind === "model" ? [`${whole(step.input_tokens)} tokens in`, `${whole(step.output_tokens)} out`, dollars(step.cost_usd)] : [];
  const title = `${label} ${index + 1}: ${step.kind} ${step.name} (${[...spent, seconds(step.seconds)].join(", ")})`;
  const parts = [[step.kind === "model" ? "Also sent" : "Arguments", step.input], ["Reasoning", step.reasoning], [step.kind === "model" ? "Said" : "Result", step.output], ["Called", step.tool_calls], ["Error", step.error]];
  return block(title, parts.filter(([, text]) => text).map(([name, text]) => `${name}: ${text}`).join("\n\n") || " ");
}

const replyDetails = (reply, nth) => [
  (reply.inner ?? []).map((step, index) => innerStep(step, index, "Step")),
  block(`Reasoning${nth}`, reply.reasoning),
  block(`Raw reply${nth}${reply.finish === "stop" ? "" : ` (${reply.finish})`}`, reply.text || " "),
  nth && reply.invalid && html("p", { class: "bad refused" }, `Invalid (${reply.invalid}): ${reply.why}.`),
  block(`Prompt${nth}`, reply.report),
];

export class Inspector {
  constructor(match) {
    this.match = match;
    [this.heading, this.ending, this.details] = [html("h2", {}), html("p", { class: "ending" }), html("div", {})];
    this.node = html("section", { class: "card inspector", tabindex: 0, hidden: true }, this.heading, this.ending, this.details);
  }

  // Scrolls no further than it takes to show the action and its chances.
  reveal() {
    if (this.node.hidden) return;
    const last = this.details.querySelector(".verdict + .facts") ?? this.details.firstElementChild;
    last.scrollIntoView({ block: "nearest" });
  }

  // `isSecret` says that a person is playing, from whom this player's decisions are kept.
  draw(player, latest, ending, isSecret) {
    this.node.hidden = !player;
    show(this.ending, ending).hidden = !ending;
    if (!player || (player === this.player && latest?.made === this.made && latest?.outcome === this.outcome)) return; // The reader's place in a prompt is kept.
    [this.player, this.made, this.outcome] = [player, latest?.made, latest?.outcome];
    show(this.heading, badge(player), `${player.name}${latest ? `, turn ${latest.turn}` : ""}`);
    showAgain(this.details,
      latest ? decisionDetails(player, latest, this.match) : note(isSecret ? "Its decisions are shown once the match is over." : "None of its moves has been played yet."),
      folded("System prompt: the rules and its personality", player.system));
    this.node.scrollTop = 0; // Else the next decision's reason would be out of sight.
  }
}
