// A match's page. It keeps the reader's place: the frame, the player followed, and whose view.

import { address } from "./address.js";
import { html, show, showAgain } from "./dom.js";
import { clamp, plural } from "./format.js";
import { Inspector } from "./inspector.js";
import { keyHints } from "./keys.js";
import { playByPlay } from "./log.js";
import { masthead, notice, stopNotice } from "./masthead.js";
import { decisionOf, Match, playersInTrouble, playersWithCostlyMoves } from "./match.js";
import { Playback } from "./playback.js";
import { Roster } from "./roster.js";
import { sendAnswer } from "./source.js";
import { Stage } from "./stage.js";
import { chancesChart, lifeChart } from "./timeline.js";
import { Turn } from "./turn.js";
import { Voice } from "./voice.js";

const STATES = { playing: "Unfinished", stopped: "Stopped", finished: "Finished" };
const NOT_CONNECTED = {
  playing: "Not connected: the command that served this page does not answer. The page keeps trying.",
  stopped: "This is how the match stood when its command ended. The page follows a resume only on the same --browser port.",
};

export class Viewer {
  // A report's match has a `key`, and the address of that report as `back`.
  constructor(update, { key = null, back = null, isLive = false }) {
    const match = new Match(update.header, isLive);
    match.receive(update);
    Object.assign(this, { match, key, index: 0, followed: null, seesAll: false });
    this.playback = new Playback(this);
    this.stage = new Stage(this);
    this.board = this.stage.board;
    this.roster = new Roster(match, (player) => this.follow(player === this.followed ? null : player));
    this.inspector = new Inspector(match);
    const seek = (index) => this.seek(index);
    this.chances = chancesChart(match, seek, () => this.jumpToCostlyMove(1));
    this.life = match.header.unit ? lifeChart(match, seek) : null;
    this.charts = [this.chances, this.life].filter(Boolean);
    this.voice = new Voice(() => match.latestComment(this.index));
    this.turn = update.is_whole ? null : new Turn(this.board, (...answer) => this.send(...answer), () => this.goToThePresent());
    [this.state, this.notice, this.log] = [html("span", { class: "state" }), html("div", {}), html("div", { class: "log" })];
    this.wrongName = html("div", {});
    this.node = this.layout(back);
    this.drawUpdate();
  }

  layout(back) {
    const { header } = this.match;
    // A button that kept the focus after a click would take Space for itself.
    return html("div", { class: "page", onclick: (event) => event.detail && event.target.closest("button")?.blur() },
      masthead(header.title, [plural(header.players.length, "player"), header.seed !== null && `seed ${header.seed}`],
        back && html("a", { href: back }, "Back to the report"), this.state, this.voice.button),
      this.notice, this.wrongName,
      html("main", { class: "viewer" },
        html("div", { class: "column pinned" }, this.stage.node),
        html("div", { class: "column" },
          this.turn?.chooser.node, this.chances.node, this.roster.node, this.turn?.prompt, this.inspector.node, this.life?.node,
          html("section", { class: "card" }, html("h2", {}, "Play-by-play"), this.log))),
      keyHints());
  }

  receive(update) {
    const { match } = this;
    const [before, wasLive] = [match.update, match.isLive];
    const comments = match.receive(update);
    match.isLive = true;
    if (comments.at(-1)?.step <= this.index) this.voice.speak(comments.at(-1).text);
    const hasNewQuestion = update.question?.number !== before.question?.number;
    const hasChanged = (key) => JSON.stringify(update[key]) !== JSON.stringify(before[key]);
    const hasNews = update.frames.length > 0 || comments.length > 0 || hasNewQuestion || ["state", "announcer_status", "present"].some(hasChanged);
    if (wasLive && !hasNews) return;
    this.drawUpdate();
    const hasNewMarks = (hasNewQuestion && update.question) || update.present.chosen.length > 0;
    if (hasNewMarks && this.index === match.last) this.stage.drawBoard(this, 0);
    this.drawPanels();
    if (before.state === "stopped" && update.state !== "stopped") this.playback.play({ keepsUp: true });
    this.playback.wake();
  }

  // What was received can still be watched. `problem` is what the server said, if it answered.
  disconnect(problem) {
    if (!this.match.isLive) return;
    this.match.isLive = false;
    this.drawState(problem ?? NOT_CONNECTED[this.match.update.state]);
    this.drawPanels();
  }

  send(number, reply) {
    this.playback.play({ keepsUp: true });
    return sendAnswer(number, reply);
  }

  // Opens at the place that the address names. A match under way opens at its latest frame.
  open() {
    const { match } = this;
    const place = address.read();
    const warrior = place.get("warrior");
    this.followed = match.playerCalled(warrior);
    this.seesAll = place.get("board") === "whole";
    const names = match.header.players.map((player) => player.name).join(", ");
    show(this.wrongName, Boolean(warrior) && this.followed === null && notice(`No player in this match is called ${warrior}. The players are ${names}.`));
    this.go(this.frameAt(place));
    if (match.isUnderWay && (this.turn || this.index === match.last)) this.playback.play({ keepsUp: true });
    else this.playback.pause();
    this.revealDecision();
  }

  frameAt(place) {
    const { match } = this;
    const step = Number(place.get("step")) || 0;
    if (place.has("turn")) {
      const turn = Number(place.get("turn")) || 0;
      // A step from another turn was left behind by a reader who edited the turn.
      return place.has("step") && match.frames[step]?.turn === turn ? step : this.frameOf(turn);
    }
    if (place.has("step")) return step;
    return match.isUnderWay ? Infinity : match.firstDecision(this.followed);
  }

  // Scrolls to the followed player's decision, once the page is laid out. A person's own move comes first.
  revealDecision() {
    if (!this.turn) requestAnimationFrame(() => this.inspector.reveal());
  }

  // A turn of several steps opens at the followed player's first decision, or else at its end.
  frameOf(turn) {
    const { frames } = this.match;
    const own = frames.findIndex((frame) => frame.turn === turn && decisionOf(frame, this.followed));
    return own < 0 ? frames.findLastIndex((frame) => frame.turn <= turn) : own;
  }

  go(index, milliseconds = 0) {
    const { frames, last, comments, isUnderWay } = this.match;
    this.index = clamp(Math.round(index), 0, last);
    this.stage.drawBoard(this, milliseconds);
    this.drawPanels();
    if (milliseconds) this.voice.speak(comments.get(this.index));
    const { turn } = frames[this.index];
    const isKeepingUp = this.playback.isPlaying && isUnderWay;
    address.writeSoon({
      match: this.key,
      turn: isKeepingUp ? null : turn,
      step: this.frameOf(turn) !== this.index && !isKeepingUp ? this.index : null,
      warrior: this.followed === null ? null : this.match.wordFor(this.followed),
      board: this.followed !== null && this.seesAll ? "whole" : null,
    });
  }

  seek(index) {
    this.playback.pause();
    this.go(index);
  }

  goToThePresent() {
    this.playback.play({ keepsUp: true });
    this.go(Infinity);
  }

  follow(player) {
    if (player !== null && !this.match.header.players[player]) return;
    [this.followed, this.seesAll] = [player, false];
    show(this.wrongName);
    this.go(Math.max(this.index, this.match.firstDecision(player)));
    this.revealDecision();
  }

  see(seesAll) {
    this.seesAll = seesAll;
    this.go(this.index);
  }

  // While following a player, a step is to its next decision.
  step(by) {
    this.playback.pause();
    const next = this.match.find(this.index, by, (frame) => this.followed === null || decisionOf(frame, this.followed));
    this.go(next ?? this.index + by, by > 0 ? 500 : 0);
  }

  // To the next incident. A reader who follows a player follows each one that it befell, in turn.
  jump(by) {
    this.playback.pause();
    const next = this.nextPlace(by, playersInTrouble);
    if (!next) return;
    if (this.followed !== null) this.followed = next.player;
    this.go(next.index, 700);
  }

  // The better move is shown only in a player's own view, so this always follows the player.
  jumpToCostlyMove(by) {
    this.playback.pause();
    const next = this.nextPlace(by, playersWithCostlyMoves);
    if (!next) return;
    this.followed = next.player;
    this.seesAll = false;
    this.go(next.index);
    this.revealDecision();
  }

  // The next frame and player, forwards or backwards, among those that `playersIn` gives for a frame.
  nextPlace(by, playersIn) {
    const { frames } = this.match;
    const inOrder = (index) => (by > 0 ? playersIn(frames[index]) : playersIn(frames[index]).toReversed());
    const here = this.followed === null ? [] : inOrder(this.index);
    const player = here[here.indexOf(this.followed) + 1];
    if (player !== undefined) return { index: this.index, player };
    const index = this.match.find(this.index, by, (frame) => playersIn(frame).length > 0);
    return index === null ? null : { index, player: inOrder(index)[0] };
  }

  drawUpdate() {
    const { update, comments } = this.match;
    this.stage.receive(update);
    this.voice.button.hidden = !(comments.size && globalThis.speechSynthesis);
    for (const chart of this.charts) chart.draw();
    this.drawState();
  }

  drawState(problem) {
    const { update, isUnderWay } = this.match;
    show(this.state, isUnderWay ? "Live" : STATES[update.state]).dataset.live = isUnderWay;
    const trouble = this.turn ? [] : this.match.trouble; // A person is told of it beside their move.
    show(this.notice, problem && notice(problem), trouble.length > 0 && notice(...trouble), update.state === "stopped" && stopNotice(update.resume));
  }

  drawPanels() {
    const { match, index, followed } = this;
    const isAtEnd = index === match.last;
    this.stage.drawCaption(this);
    this.roster.draw(index, followed);
    const ending = [followed !== null && match.death(followed, index), isAtEnd && match.update.summary].filter(Boolean).join(" ");
    const isSecret = match.header.hides_secrets && !match.header.players[followed]?.is_yours;
    this.inspector.draw(match.header.players[followed], match.latestDecision(followed, index), ending, isSecret);
    this.turn?.draw(match, isAtEnd, this.playback.isPlaying);
    for (const chart of this.charts) chart.mark(index);
    showAgain(this.log, playByPlay(match, index, (step) => this.seek(step)));
    if (index !== this.loggedIndex) this.log.scrollTop = 0; // The turn that is shown is at the top.
    this.loggedIndex = index;
  }
}
