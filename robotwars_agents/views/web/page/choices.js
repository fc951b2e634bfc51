// A person's turn. Each click narrows the legal choices, until one is left.

class Chooser {
  constructor(board, send) {
    Object.assign(this, { board, send, question: null, node: html("section", { class: "card chooser", hidden: true }) });
  }

  ask(question) {
    if (question?.number === this.question?.number) return;
    this.question = question;
    this.node.hidden = !question;
    this.picked = [];
    if (question) this.draw();
    else this.board.offer([], [], null);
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
    for (;;) {
      const { done, next } = this.options(this.picked);
      if (done && !next.length && !done[2]) return this.answer(done[0]);
      // A pick with no alternative is made automatically, unless it would send the reply.
      if (done || next.length > 1 || !this.options([...this.picked, next[0]]).next.length) break;
      this.picked.push(next[0]);
    }
    return this.draw();
  }

  answer(reply) {
    this.send(this.question.number, reply);
    this.board.offer([], [], null);
    for (const control of this.node.querySelectorAll("button, input")) control.disabled = true;
  }

  points([reply, , most]) {
    const label = html("span", {}, `${reply} ${most}`);
    const slider = html("input", { type: "range", min: 1, max: most, value: most, "aria-label": "Points", oninput: () => show(label, `${reply} ${slider.value}`) });
    return [slider, html("button", { class: "primary", onclick: () => this.answer(`${reply} ${slider.value}`) }, label)];
  }

  draw() {
    const { question, picked } = this;
    const { done, next, ask } = this.options(picked);
    const cells = next.filter(Array.isArray);
    const { columns, rows } = this.board.header;
    const words = picked.map((pick) => (Array.isArray(pick) ? `${columns[pick[0]]},${rows[pick[1]]}` : pick));
    this.board.offer(cells, picked.filter(Array.isArray), (cell) => this.pick(cell));
    show(this.node,
      html("h2", {}, [`Your move, ${question.player}`, ...words].join(" › ")),
      question.problem && html("p", { class: "verdict bad" }, question.problem),
      html("p", {}, ask, cells.length > 0 && html("small", {}, " Click a marked square.")),
      html("div", { class: "row" },
        next.filter((pick) => !Array.isArray(pick)).map((pick) => html("button", { class: "primary", onclick: () => this.pick(pick) }, pick)),
        done && (done[2] ? this.points(done) : html("button", { class: "primary", onclick: () => this.answer(done[0]) }, done[0])),
        picked.length > 0 && html("button", { onclick: () => { this.picked = []; this.draw(); } }, "Start again")));
  }
}
