// The play-by-play: the newest first, and nothing that is still to come.

import { html, note } from "./dom.js";
import { refusedReplies } from "./match.js";
import { remarks, speaker } from "./speech.js";

const LINES_SHOWN = 60;

// The game itself tells of an invalid reply that stood.
const faults = (made, { name }) => [
  ...(made.mistake && !made.why ? [`Mistake: ${name} ${made.mistake}.`] : []),
  ...(made.review?.better && !made.why && !made.mistake ? [`Costly move: ${name} plays ${made.action}, where ${made.review.better.action} was better.`] : []),
  ...refusedReplies(made).map((reply) => `${name} gives an invalid reply (${reply.invalid}), and is asked again.`).toReversed(),
];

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
