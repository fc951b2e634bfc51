// A person's turn. Each click narrows the legal choices, until one is left.

import { html, note, show } from "./dom.js";

const NOT_SENT = "Your move did not reach the match. Choose it again.";
const DOUBLE_CLICK_MILLISECONDS = 350; // A browser also counts slower, steady clicks as one run.
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

// A person's speech: the words, and who they are for. It goes with their next move.
class Saying {
  constructor(players) {
    this.players = players;
    this.words = html("input", { type: "text", "aria-label": "What you say", placeholder: "Say something with your move" });
    this.hearer = html("select", { "aria-label": "Who you say it to" });
    this.node = html("div", { class: "row saying" }, this.words, this.hearer);
  }

  reset({ player, talk }) {
    Object.assign(this.words, { value: "", maxLength: talk });
    const others = this.players.filter(({ id }) => id !== player);
    show(this.hearer, html("option", { value: "" }, "to all who can hear"), others.map(({ id, name }) => html("option", { value: id }, `to ${name} alone`)));
  }

  get line() {
    const [words, to] = [this.words.value.trim(), this.hearer.value];
    return words && `Say${to && ` to ${to}`}: ${words}\n`;
  }
}

export class Chooser {
  // `send` gives a promise of whether the reply arrived.
  constructor(board, send) {
    Object.assign(this, { board, send, question: null, picked: [], usesKeys: false, node: html("section", { class: "card chooser" }) });
    this.saying = new Saying(board.header.players);
    this.trouble = html("p", { class: "trouble", role: "status", hidden: true });
    // The second half of a double click would otherwise drag the slider that the first brought up.
    this.node.addEventListener("mousedown", (event) => event.detail > 1 && !event.target.matches("[type=number], [type=text]") && event.preventDefault());
  }

  ask(question) {
    if (question.number === this.question?.number) return;
    [this.question, this.problem] = [question, question.problem];
    this.saying.reset(question);
    this.restart();
  }

  // Shows why there is nothing to choose. The card keeps its height, so that the page does not jump.
  rest(why, control) {
    if (!this.question && why === this.why) return;
    [this.question, this.why] = [null, why];
    this.board.offer([], [], null);
    const { height } = this.node.getBoundingClientRect();
    if (height) this.node.style.minHeight = `${height}px`;
    show(this.node, note(why), control, this.trouble);
  }

  // Says why a rival has not replied, whether or not it is this person's move.
  warn(sentences) {
    const text = sentences.join(" ");
    if (text !== this.trouble.textContent) show(this.trouble, text).hidden = !text;
  }

  restart() {
    this.picked = [];
    this.draw();
  }

  options(picked) {
    const left = this.question.choices.filter(([, picks]) => picked.every((pick, at) => String(pick) === String(picks[at])));
    const next = left.flatMap(([, picks]) => picks.slice(picked.length, picked.length + 1));
    return {
      done: left.find(([, picks]) => picks.length === picked.length),
      ask: left.find(([, picks]) => picks.length > picked.length)?.[3][picked.length],
      next: [...new Map(next.map((pick) => [String(pick), pick])).values()],
    };
  }

  pick(pick) {
    this.picked.push(pick);
    [this.firstPick] = this.picked;
    for (;;) {
      const { done, next } = this.options(this.picked);
      if (done && !next.length && !done[2] && !done[4]) return this.answer(done[0]);
      // A pick with no alternative is made automatically, unless it would send the reply.
      if (done || next.length > 1 || !this.options([...this.picked, next[0]]).next.length) break;
      this.picked.push(next[0]);
    }
    return this.draw();
  }

  async answer(reply) {
    const { question } = this;
    this.board.offer([], [], null);
    for (const control of this.node.querySelectorAll("button, input, select")) control.disabled = true;
    if ((await this.send(question.number, this.saying.line + reply)) || question !== this.question) return;
    this.problem = NOT_SENT;
    this.restart();
  }

  // The next question can come within a double click or a held key, so only a first press acts.
  handlers(act, cell) {
    return {
      onclick: (event) => {
        if (event.detail > 1 && event.timeStamp - this.lastClick < DOUBLE_CLICK_MILLISECONDS) return;
        this.lastClick = event.timeStamp;
        this.usesKeys = false;
        act();
      },
      onkeydown: (event) => this.press(event, act, cell),
    };
  }

  press(event, act, cell) {
    const once = () => event.repeat || act();
    const command = cell && ARROWS[event.key]
      ? () => this.board.focusTarget(cell, ARROWS[event.key])
      : { Enter: once, " ": once, Escape: this.picked.length > 0 && (() => this.restart()) }[event.key];
    if (!command) return;
    event.preventDefault();
    event.stopPropagation();
    this.usesKeys = true;
    command();
  }

  button(label, act, kind = "primary") {
    return html("button", { class: kind, ...this.handlers(act) }, label);
  }

  points([reply, , most]) {
    const label = html("span", {}, `${reply} ${most}`);
    const send = () => this.answer(`${reply} ${slider.value}`);
    const both = { min: 1, max: most, value: most, onkeydown: (event) => this.press(event, send) };
    const set = ({ target }) => {
      slider.value = target.value || 1; // The slider keeps it whole and within bounds.
      if (target === slider) typed.value = slider.value;
      show(label, `${reply} ${slider.value}`);
    };
    const typed = html("input", { type: "number", "aria-label": "Amount", ...both, oninput: set, onfocus: () => typed.select() });
    const slider = html("input", { type: "range", "aria-label": "Points", ...both, oninput: set });
    return [typed, slider, this.button(label, send)];
  }

  freeText([opening]) {
    const send = () => typed.value.trim() && this.answer(`Action: ${opening}${typed.value.trim()}`);
    const onkeydown = (event) => event.key !== " " && this.press(event, send);
    const typed = html("input", { type: "text", "aria-label": "Your text", placeholder: "Your own words", onkeydown });
    return [typed, this.button("Send", send)];
  }

  lastStep(choice) {
    if (choice[4]) return this.freeText(choice);
    return choice[2] ? this.points(choice) : this.button(choice[0], () => this.answer(choice[0]));
  }

  draw() {
    const { question, picked, board } = this;
    const { done, next, ask } = this.options(picked);
    this.node.style.minHeight = "";
    const cells = next.filter(Array.isArray);
    const words = picked.map((pick) => (Array.isArray(pick) ? board.nameOf(pick) : pick));
    board.offer(cells, picked.filter(Array.isArray), (cell) => this.handlers(() => this.pick(cell), cell));
    const areas = picked.length ? [] : question.areas ?? [];
    board.offerAreas(areas, (action) => this.handlers(() => this.answer(action)));
    for (const control of this.saying.node.children) control.disabled = false;
    show(this.node,
      html("h2", {}, [`Your move, ${question.player}`, ...words].join(" › ")),
      this.problem && html("p", { class: "verdict bad", role: "alert" }, this.problem),
      question.talk > 0 && this.saying.node,
      (ask || cells.length > 0) && html("p", {}, ask, cells.length > 0 && html("small", {}, " Click a marked square.")),
      areas.length > 0 && note("Click the board, or a button."),
      html("div", { class: "row" },
        next.filter((pick) => !Array.isArray(pick)).map((pick) => this.button(pick, () => this.pick(pick))),
        done && this.lastStep(done),
        picked.length > 0 && this.button("Start again", () => this.restart(), null)),
      this.trouble);
    // The control that had the focus is gone. If the reader has since put it elsewhere, it stays there.
    if (this.usesKeys && document.activeElement === document.body) this.focus();
  }

  focus() {
    const controls = [...this.board.node.querySelectorAll(".target"), ...this.node.querySelectorAll("input:not(.saying *), button")];
    (controls.find((each) => each.textContent === this.firstPick) ?? controls[0])?.focus({ preventScroll: true });
  }
}
