// Two texts in one, with what differs marked, and long stretches that are the same folded.

import { html } from "./dom.js";

const CONTEXT_CHARS = 120;

function shortened(text, isFirst, isLast) {
  const letters = [...text];
  if (letters.length < 400) return text;
  // It is cut between words, where there are any.
  const head = isFirst ? "" : letters.slice(0, CONTEXT_CHARS).join("").replace(/(?<=\s)\S{1,30}$/u, "");
  const tail = isLast ? "" : letters.slice(-CONTEXT_CHARS).join("").replace(/^\S{1,30}(?=\s)/u, "");
  const unfold = () => {
    rest.parentNode.focus({ preventScroll: true });
    rest.replaceWith(text.slice(head.length, text.length - tail.length));
  };
  const rest = html("button", { class: "more", onclick: unfold }, "the same…");
  return [head, rest, tail];
}

export const diffBlock = (diff) => html("pre", { class: "diff", tabindex: 0 }, diff.map(([side, text], index) =>
  (side === "same" ? shortened(text, index === 0, index === diff.length - 1) : html(side === "a" ? "del" : "ins", {}, text))));
