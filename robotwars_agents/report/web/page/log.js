// The play-by-play: the newest first, and nothing that is still to come.

import { html, note } from "./dom.js";
import { isCostly, refusedReplies } from "./match.js";
import { remarks, speaker } from "./speech.js";

const LINES_SHOWN = 60;

// What went wrong in one decision, the latest first. The game itself tells of an invalid reply that stood.
function faults(made, { name }) {
  const lines = [];
  if (made.mistake && !made.why) lines.push(`Mistake: ${name} ${made.mistake}.`);
  if (isCostly(made)) {
    const did = made.why ? "gives no valid action" : `plays ${made.action}`;
    lines.push(`Costly move: ${name} ${did}, where ${made.review.better.action} was better.`);
  }
  for (const reply of refusedReplies(made).toReversed()) lines.push(`${name} gives an invalid reply (${reply.invalid}), and is asked again.`);
  return lines;
}

export function playByPlay({ frames, header, comments }, index, seek) {
  const lines = [];
  for (let step = index; step > 0 && lines.length < LINES_SHOWN; step--) {
    const frame = frames[step];
    const line = (kind) => (text, nth) => html("li", { class: `${kind} ${step === index ? "now" : ""}` },
      html("button", { "data-key": `${step} ${kind} ${nth ?? 0}`, onclick: () => seek(step) }, html("span", { class: "turn" }, String(frame.turn)), html("span", {}, text)));
    if (comments.has(step)) lines.push(line("call")(comments.get(step)));
    lines.push(...frame.told.toReversed().map(line("")));
    lines.push(...frame.said.toReversed().map((speech) => [`${speaker(speech, header.players)}: `, html("q", {}, speech.text), remarks(speech)]).map(line("spoken")));
    lines.push(...frame.decisions.flatMap((made) => faults(made, header.players[made.player])).map(line("bad")));
  }
  return lines.length ? html("ol", {}, lines) : note("Nothing to report yet.");
}
