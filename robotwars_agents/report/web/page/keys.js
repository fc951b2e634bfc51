// The keyboard's commands for a match.

import { html } from "./dom.js";

const KEY_HINTS = [
  ["Space", "play"], ["← →", "step"], ["N", "next death, mistake or costly move"], ["C", "next costly move"], ["Shift", "with N or C, go back"],
  ["1–9", "follow a player"], ["Esc", "whole board"], ["+ −", "speed"],
];

export const keyHints = () =>
  html("footer", { class: "keys" }, KEY_HINTS.map(([name, meaning]) => html("span", {}, html("kbd", {}, name), meaning)));

function isForTheFocusedControl({ key, target }) {
  if (target.closest("select, .chooser input")) return true;
  if (target.matches("pre, .inspector")) return [" ", "Home", "End"].includes(key); // They scroll it.
  return key === " " && target.matches("button:focus-visible, summary, .target");
}

export function pressKey(viewer, event) {
  if (event.ctrlKey || event.metaKey || event.altKey || isForTheFocusedControl(event)) return;
  const { playback } = viewer;
  const act = /^[1-9]$/.test(event.key) ? () => viewer.follow(Number(event.key) - 1) : {
    " ": () => playback.toggle(),
    ArrowRight: () => viewer.step(1),
    ArrowLeft: () => viewer.step(-1),
    Home: () => viewer.seek(0),
    End: () => viewer.seek(Infinity),
    Escape: () => viewer.follow(null),
    n: () => viewer.jump(1),
    N: () => viewer.jump(event.shiftKey ? -1 : 1),
    c: () => viewer.jumpToCostlyMove(1),
    C: () => viewer.jumpToCostlyMove(event.shiftKey ? -1 : 1),
    "+": () => playback.changeSpeed(1),
    "=": () => playback.changeSpeed(1),
    "-": () => playback.changeSpeed(-1),
  }[event.key];
  if (!act) return;
  event.preventDefault();
  act();
}
