// A match: the frame being shown, the player being followed, and the controls that change them.

const SPEEDS = [0.5, 1, 2, 4, 8, 16];
const TURN_MILLISECONDS = 900;
const STATES = { playing: "Unfinished", stopped: "Stopped", finished: "Finished" };

class Viewer {
  constructor(update, { match = null, send = null } = {}) {
    Object.assign(this, { header: update.header, match, frames: [], calls: new Map(), index: 0, chosen: null, seesAll: false, speed: 1, isPlaying: false, isSpeaking: false, isLive: false });
    const seek = (index) => { this.pause(); this.go(index); };
    this.seek = seek;
    this.board = new Board(this.header);
    this.chart = new LifeChart(this.header, seek);
    this.chooser = new Chooser(this.board, (number, reply) => { send(number, reply); this.follow(); });
    this.parts = {
      state: html("span", { class: "state" }),
      voice: html("button", { hidden: true, "aria-pressed": "false", onclick: () => this.toggleVoice() }, "Voice"),
      caption: html("div", { class: "caption" }),
      call: html("p", { class: "announcer", hidden: true }),
      play: html("button", { class: "round primary", onclick: () => this.toggle() }),
      scrubber: html("input", { type: "range", min: 0, value: 0, "aria-label": "Position in the match", oninput: (event) => seek(event.target.valueAsNumber) }),
      speed: html("select", { "aria-label": "Speed", onchange: (event) => { this.speed = Number(event.target.value); event.target.blur(); } },
        SPEEDS.map((speed) => html("option", { value: speed, selected: speed === 1 }, `${speed}×`))),
      players: html("ul", { class: "players" }),
      hint: note(),
      summons: html("button", { class: "primary", hidden: true, onclick: () => { this.go(Infinity); this.follow(); } }, "It is your move: go to the present"),
      heading: html("h2", {}),
      details: html("div", {}),
      system: html("div", {}),
      report: html("section", { class: "card", hidden: true }),
      log: html("div", {}),
    };
    this.node = this.layout();
    this.receive(update);
  }

  layout() {
    const { parts, header } = this;
    parts.inspector = html("section", { class: "card inspector", hidden: true }, parts.heading, parts.details, parts.system);
    const key = (name, meaning) => html("span", {}, html("kbd", {}, name), meaning);
    // A button that kept the focus after a click would take Space for itself.
    return html("div", { class: "page", onclick: (event) => event.detail && event.target.closest("button")?.blur() },
      masthead(header.title, [plural(header.players.length, "player"), header.seed !== null && `seed ${header.seed}`],
        this.match && html("a", { href: "#" }, "Back to the report"), parts.state, parts.voice),
      html("main", { class: "viewer" },
        html("div", { class: "column pinned" },
          html("section", { class: "card stage" }, parts.caption, this.board.node, parts.call, parts.scrubber,
            html("div", { class: "row transport" },
              iconButton("first", "To the start", () => this.seek(0)),
              iconButton("back", "Step back", () => this.step(-1)),
              parts.play,
              iconButton("forward", "Step forward", () => this.step(1)),
              iconButton("last", "To the end", () => this.seek(Infinity)),
              parts.speed,
              html("button", { class: "jump", title: "The next death or mistake", onclick: () => this.jump(1) }, "Next incident")))),
        html("div", { class: "column" },
          parts.summons, this.chooser.node, parts.report,
          html("section", { class: "card roster" }, parts.players, parts.hint), parts.inspector,
          html("section", { class: "card history" }, html("h2", {}, `${header.unit} over time`), this.chart.node),
          html("section", { class: "card" }, html("h2", {}, "Play-by-play"), parts.log))),
      html("footer", { class: "keys" }, key("Space", "play"), key("← →", "step"), key("N", "next death or mistake"),
        key("1–9", "follow a player"), key("Esc", "whole board"), key("+ −", "speed")));
  }

  receive(update) {
    const unpack = (board) => { board.territory = this.territory = board.territory ?? this.territory; };
    for (const frame of update.frames) {
      for (const made of frame.decisions) if (made.knew) unpack(made.knew);
      unpack(frame.board);
      this.frames.push(frame);
    }
    const news = update.commentary.filter((call) => !this.calls.has(call.step));
    for (const call of news) this.calls.set(call.step, call.text);
    if (this.update && news.at(-1)?.step <= this.index) this.speak(news.at(-1).text);
    const isChanged = update.frames.length || news.length || update.state !== this.update.state || update.question?.number !== this.update.question?.number;
    this.update = update;
    this.parts.scrubber.max = this.frames.length - 1;
    this.parts.voice.hidden = !(this.calls.size && window.speechSynthesis);
    if (update.frames.length) this.chart.draw(this.frames);
    if (isChanged) this.drawPanels();
    this.drawQuestion();
    if (this.isPlaying && !this.timer) this.tick();
  }

  drawQuestion() {
    const question = this.index === this.frames.length - 1 ? this.update.question : null;
    if (question && question.number !== this.chooser.question?.number) {
      show(this.parts.report, html("h2", {}, "What you know"), html("pre", { tabindex: 0 }, question.report), folded("The rules", question.rules));
      this.parts.report.hidden = false;
    }
    this.chooser.ask(question ?? null);
    this.parts.summons.hidden = !this.update.question || Boolean(question) || this.isPlaying;
  }

  // Opens at the place that the address names. A match under way opens at its latest frame.
  open(isLive) {
    this.isLive = isLive;
    const place = address.read();
    const [step, turn] = [place.get("step"), place.get("turn")];
    const chosen = this.header.players.findIndex((player) => player.id === place.get("warrior"));
    this.choose(chosen < 0 ? null : chosen, false);
    const isUnderWay = isLive && this.update.state === "playing";
    if (step !== null || turn !== null) this.go(Number(step ?? this.frames.findLastIndex((frame) => frame.turn <= Number(turn))) || 0);
    else this.go(isUnderWay ? Infinity : 0);
    if (isUnderWay && (!this.update.is_whole || this.index === this.frames.length - 1)) this.follow();
    else this.pause();
  }

  go(index, milliseconds = 0) {
    this.index = clamp(Math.round(index), 0, this.frames.length - 1);
    const frame = this.frames[this.index];
    const latest = this.latest(this.chosen);
    if (latest?.made.knew && this.update.is_whole && !this.seesAll) {
      const own = this.frames[latest.index].effects.filter(([kind, player]) => player === this.chosen && ["move", "shot", "guard"].includes(kind));
      // Counter-fire is not drawn here, since it would reveal where the attacker is.
      const guard = own.filter(([kind]) => kind === "guard").slice(0, 1);
      this.board.draw(latest.made.knew, guard.length ? guard : own, 0);
    } else this.board.draw(frame.board, frame.effects, milliseconds);
    this.parts.scrubber.value = this.index;
    this.chart.mark(this.index);
    this.drawPanels();
    this.drawQuestion();
    if (milliseconds && this.calls.has(this.index)) this.speak(this.calls.get(this.index));
    const sharesTurn = this.frames[this.index + 1]?.turn === frame.turn;
    const isFollowing = this.isPlaying && this.isLive && this.update.state === "playing";
    address.write({
      match: this.match, turn: isFollowing ? null : frame.turn, step: sharesTurn && !isFollowing ? this.index : null,
      warrior: this.header.players[this.chosen]?.id ?? null,
    });
  }

  latest(player) {
    for (let index = this.index; player !== null && index > 0; index--) {
      const made = this.frames[index].decisions.find((each) => each.player === player);
      if (made) return { index, made };
    }
    return null;
  }

  drawPanels() {
    const { parts, update, frames, index } = this;
    const [player, latest] = [this.header.players[this.chosen], this.latest(this.chosen)];
    const isAtEnd = index === frames.length - 1;
    const isUnderWay = this.isLive && update.state === "playing";
    show(parts.state, isUnderWay ? "Live" : STATES[update.state]).dataset.live = isUnderWay;
    const side = (label, seesAll) => html("button", { "aria-pressed": String(this.seesAll === seesAll), onclick: () => { this.seesAll = seesAll; this.go(index); } }, label);
    const isWaiting = !update.is_whole && !update.question && isUnderWay && isAtEnd;
    show(parts.caption,
      html("h2", {}, (isAtEnd && update.question?.when) || (index ? `Turn ${frames[index].turn}` : "The start"), html("small", {}, ` of ${frames.at(-1).turn}`.repeat(index > 0 && !isUnderWay))),
      latest?.made.knew && update.is_whole
        ? html("div", { class: "switch" }, side("As it knew it", false), side("Whole board", true))
        : html("p", { class: "summary" }, isWaiting ? (frames[index].board.pieces.length || !index ? "Waiting for the others" : frames[index].told[0]) : isAtEnd && update.summary));
    const said = [...this.calls.keys()].findLast((step) => step <= index);
    parts.call.hidden = !this.calls.size;
    parts.call.dataset.silent = said === undefined;
    show(parts.call, this.calls.get(said));
    this.drawPlayers(isAtEnd);
    parts.inspector.hidden = !player;
    const hint = player ? isAtEnd && update.summary : update.is_whole && "Choose a player to see what it saw and said.";
    show(parts.hint, hint).hidden = !hint;
    if (player) {
      show(parts.heading, badge(this.chosen, player.symbol), `${player.name}${latest ? `, turn ${frames[latest.index].turn}` : ""}`);
      show(parts.details, decisionDetails(player, latest?.made));
    }
    show(parts.log, playByPlay(frames, this.header.players, this.calls, index, this.seek));
  }

  // The buttons stay and only their insides change, or a click during play would be lost.
  drawPlayers(isAtEnd) {
    const { header, parts } = this;
    if (!parts.players.children.length) {
      show(parts.players, header.players.map((_, index) =>
        html("li", {}, html("button", { style: tint(index), onclick: () => this.choose(this.chosen === index ? null : index) }))));
    }
    header.players.forEach((player, index) => {
      const [value, about] = this.frames[this.index].panel[index] ?? [undefined, ""];
      const made = value === null ? null : this.latest(index)?.made;
      const rank = isAtEnd && this.update.standings?.[index].rank;
      const button = parts.players.children[index].firstChild;
      button.setAttribute("aria-pressed", String(index === this.chosen));
      button.className = value === null ? "out" : "";
      show(button, badge(index, player.symbol),
        html("span", { class: "name" }, html("strong", {}, player.name), player.is_yours && " (you)",
          html("small", {}, [player.id !== player.name && player.id, player.model].filter(Boolean).join(" · "))),
        html("span", { class: made?.is_bad ? "action bad" : "action" }, rank ? `Rank ${rank}` : made?.action),
        html("span", { class: "gauge" }, html("i", { style: { width: `${clamp((100 * (value ?? 0)) / header.full, 0, 100)}%` } })),
        html("span", { class: "value" }, html("strong", {}, value === undefined ? "unseen" : String(value ?? "")),
          [typeof value === "number" && ` ${header.unit}`, about].filter(Boolean).join(" · ")));
    });
  }

  choose(player, redraw = true) {
    if (player !== null && !this.header.players[player]) return;
    [this.chosen, this.seesAll] = [player, false];
    const chosen = this.header.players[player];
    show(this.parts.system, folded("System prompt: the rules and its personality", chosen?.system));
    if (!redraw) return;
    const first = this.frames.findIndex((frame) => frame.decisions.some((made) => made.player === player));
    this.go(Math.max(this.index, first));
  }

  // While following a player, a step is to its next decision.
  step(by) {
    this.pause();
    const isStop = (frame) => this.chosen === null || frame.decisions.some((made) => made.player === this.chosen);
    this.go(this.find(by, isStop) ?? this.index + by, by > 0 ? 500 : 0);
  }

  jump(by) {
    this.pause();
    const found = this.find(by, isIncident);
    if (found !== null) this.go(found, 700);
  }

  find(by, test) {
    for (let index = this.index + by; this.frames[index]; index += by) if (test(this.frames[index])) return index;
    return null;
  }

  toggle() {
    if (this.isPlaying) return this.pause();
    if (this.index === this.frames.length - 1 && this.update.state !== "playing") this.go(0);
    return this.play();
  }

  play() {
    this.setPlaying(true);
    this.tick();
  }

  // Plays, and keeps up with a match that is under way however fast that goes.
  follow() {
    this.setPlaying(true);
    this.keepsUp = true;
    this.tick();
  }

  pause() {
    this.setPlaying(false);
  }

  setPlaying(isPlaying) {
    clearTimeout(this.timer);
    [this.timer, this.isPlaying, this.keepsUp] = [null, isPlaying, false];
    show(this.parts.play, icon(isPlaying ? "pause" : "play")).setAttribute("aria-label", isPlaying ? "Pause" : "Play");
  }

  tick() {
    this.timer = null;
    const { frames, index } = this;
    const behind = frames.length - 1 - index;
    if (!behind) {
      if (!(this.isLive && this.update.state === "playing")) this.pause();
      return;
    }
    const isOneOfMany = frames[index + 2]?.turn === frames[index + 1].turn || frames[index].turn === frames[index + 1].turn;
    const hurry = this.keepsUp ? Math.max(1, behind ** 2 / 2) : 1;
    const milliseconds = TURN_MILLISECONDS / (isOneOfMany ? 2 : 1) / this.speed / hurry;
    this.go(index + 1, milliseconds * 0.9);
    this.timer = setTimeout(() => this.tick(), milliseconds);
  }

  toggleVoice() {
    this.isSpeaking = !this.isSpeaking;
    this.parts.voice.setAttribute("aria-pressed", String(this.isSpeaking));
    speechSynthesis.cancel();
    this.speak(this.parts.call.textContent);
  }

  // A comment that comes while another is being spoken is dropped, so that the voice never lags.
  speak(text) {
    if (!this.isSpeaking || !text || speechSynthesis.speaking) return;
    const utterance = new SpeechSynthesisUtterance(text);
    // Some voices would send the text to a service.
    const local = speechSynthesis.getVoices().filter((voice) => voice.localService);
    utterance.voice = local.find((voice) => voice.lang.startsWith("en")) ?? local[0] ?? null;
    speechSynthesis.speak(utterance);
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("select, .chooser")) return;
    if (event.key === " " && event.target.matches("button:focus-visible, summary")) return;
    const faster = (by) => () => {
      this.speed = this.parts.speed.value = SPEEDS[clamp(SPEEDS.indexOf(this.speed) + by, 0, SPEEDS.length - 1)];
    };
    const act = /^[1-9]$/.test(event.key) ? () => this.choose(Number(event.key) - 1) : {
      " ": () => this.toggle(), ArrowRight: () => this.step(1), ArrowLeft: () => this.step(-1),
      Home: () => this.seek(0), End: () => this.seek(Infinity), Escape: () => this.choose(null),
      n: () => this.jump(1), N: () => this.jump(event.shiftKey ? -1 : 1), "+": faster(1), "=": faster(1), "-": faster(-1),
    }[event.key];
    if (!act) return;
    event.preventDefault();
    act();
  }
}
