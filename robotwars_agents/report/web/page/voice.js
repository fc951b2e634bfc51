// Speaks the announcer's comments, once the reader has turned it on.

import { html } from "./dom.js";

export class Voice {
  constructor(currentComment) {
    this.isOn = false;
    const toggle = () => {
      this.isOn = !this.isOn;
      this.button.setAttribute("aria-pressed", String(this.isOn));
      speechSynthesis.cancel();
      this.speak(currentComment());
    };
    this.button = html("button", { hidden: true, "aria-pressed": "false", onclick: toggle }, "Voice");
  }

  // A comment that comes while another is being spoken is dropped, so that the voice never lags.
  speak(text) {
    if (!this.isOn || !text || speechSynthesis.speaking) return;
    const utterance = new SpeechSynthesisUtterance(text);
    // Some voices would send the text to a service.
    const local = speechSynthesis.getVoices().filter((voice) => voice.localService);
    utterance.voice = local.find((voice) => voice.lang.startsWith("en")) ?? local[0] ?? null;
    speechSynthesis.speak(utterance);
  }
}
