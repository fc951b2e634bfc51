// Plays a match's frames one after another, and owns the play button and the choice of speed.

import { html, show } from "./dom.js";
import { clamp } from "./format.js";
import { icon } from "./icons.js";

const SPEEDS = [0.5, 1, 2, 4, 8, 16];
const TURN_MILLISECONDS = 900;

export class Playback {
  constructor(viewer) {
    Object.assign(this, { viewer, match: viewer.match, timer: null, isPlaying: false, keepsUp: false });
    this.button = html("button", { class: "round primary", onclick: () => this.toggle() });
    let wasClicked = false; // A list that kept the focus after a click would take the keys for itself.
    this.speed = html("select", {
      "aria-label": "Speed",
      onpointerdown: () => { wasClicked = true; },
      onkeydown: () => { wasClicked = false; },
      onchange: () => wasClicked && this.speed.blur(),
    }, SPEEDS.map((speed) => html("option", { value: speed, selected: speed === 1 }, `${speed}×`)));
  }

  changeSpeed(by) {
    this.speed.selectedIndex = clamp(this.speed.selectedIndex + by, 0, SPEEDS.length - 1);
  }

  toggle() {
    if (this.isPlaying) return this.pause();
    if (this.viewer.index === this.match.last && !this.match.isUnderWay) this.viewer.go(0);
    return this.play();
  }

  // With `keepsUp`, it hurries when it is behind a match that is under way.
  play({ keepsUp = false } = {}) {
    this.set(true, keepsUp);
    this.tick();
  }

  pause() {
    this.set(false, false);
  }

  // Goes on, if it was waiting at the last frame for another.
  wake() {
    if (this.isPlaying && !this.timer) this.tick();
  }

  set(isPlaying, keepsUp) {
    clearTimeout(this.timer);
    Object.assign(this, { timer: null, isPlaying, keepsUp });
    show(this.button, icon(isPlaying ? "pause" : "play")).setAttribute("aria-label", isPlaying ? "Pause" : "Play");
  }

  tick() {
    this.timer = null;
    const [{ frames, last, isUnderWay }, { index }] = [this.match, this.viewer];
    if (index === last) {
      if (!isUnderWay) this.pause();
      return;
    }
    const isOneOfMany = frames[index + 2]?.turn === frames[index + 1].turn || frames[index].turn === frames[index + 1].turn;
    const hurry = this.keepsUp ? Math.max(1, (last - index) ** 2 / 2) : 1;
    const milliseconds = TURN_MILLISECONDS / (isOneOfMany ? 2 : 1) / this.speed.value / hurry;
    this.viewer.go(index + 1, milliseconds * 0.9);
    this.timer = setTimeout(() => this.tick(), milliseconds);
  }
}
