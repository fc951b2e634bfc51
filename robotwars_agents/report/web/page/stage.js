// The board with its caption, its legend and the controls that move through the match.

import { Board } from "./board.js";
import { html, show } from "./dom.js";
import { iconButton } from "./icons.js";
import { Legend } from "./legend.js";
import { decisionOf } from "./match.js";
import { SpeechPanel } from "./speech.js";

export class Stage {
  constructor(viewer) {
    const { match, playback } = viewer;
    Object.assign(this, { match, board: new Board(match.header), legend: new Legend(match.header.legend) });
    this.when = html("h2", {});
    this.summary = html("p", { class: "summary" });
    this.sides = [["As it knew it", false], ["Whole board", true]].map(([label, seesAll]) => html("button", { onclick: () => viewer.see(seesAll) }, label));
    this.switch = html("div", { class: "switch" }, this.sides);
    this.speech = new SpeechPanel(match.header.players);
    this.comment = html("p", { class: "announcer", hidden: true });
    this.scrubber = html("input", { type: "range", min: 0, value: 0, "aria-label": "Position in the match", oninput: () => viewer.seek(this.scrubber.valueAsNumber) });
    this.node = html("section", { class: "card stage" },
      html("div", { class: "caption" }, this.when, this.summary, this.switch),
      this.board.node, this.speech.node, this.comment, this.scrubber,
      html("div", { class: "row transport" },
        iconButton("first", "To the start", () => viewer.seek(0)),
        iconButton("back", "Step back", () => viewer.step(-1)),
        playback.button,
        iconButton("forward", "Step forward", () => viewer.step(1)),
        iconButton("last", "To the end", () => viewer.seek(Infinity)),
        playback.speed,
        html("button", { class: "jump", title: "The next death, mistake or costly move", onclick: () => viewer.jump(1) }, "Next incident")),
      this.legend.node);
  }

  receive({ frames, question, present, is_whole: isWhole }) {
    for (const frame of frames) {
      this.legend.add(frame.board, frame.effects);
      for (const made of isWhole ? frame.decisions : []) this.legend.add(made.knew, made.intent, made.review?.better?.intent);
    }
    if (question) this.legend.add(question, []);
    for (const { intent } of present.chosen) this.legend.add({ marks: [] }, intent);
    this.legend.draw();
    this.scrubber.max = this.match.last;
  }

  // A player's own view is only of the steps at which it decided. At any other, it knew nothing new.
  ownView({ index, followed }) {
    return this.match.update.is_whole ? decisionOf(this.match.frames[index], followed) : undefined;
  }

  drawBoard(place, milliseconds) {
    const { frames, last, update } = this.match;
    const [{ board, effects }, own] = [frames[place.index], this.ownView(place)];
    const chosen = this.match.chosenAt(place.index);
    if (own && !place.seesAll) this.board.draw(own.knew, own.intent, 0, own.review?.better?.intent);
    else if (chosen.length) this.board.draw(board, chosen.flatMap(({ intent }) => intent), 0);
    else if (place.index === last && update.question) this.board.draw({ ...board, marks: update.question.marks }, effects, milliseconds);
    else this.board.draw(board, effects, milliseconds);
    const isOwn = own && !place.seesAll;
    const said = isOwn ? this.match.knownTalk(place.followed, place.index) : frames[place.index].said;
    this.board.drawSpeech(said, isOwn ? own.knew : board);
    this.speech.draw(said, this.match.hasTalk);
  }

  drawCaption(place) {
    const [{ index, followed, seesAll }, { frames, last, update, comments }] = [place, this.match];
    const [isAtEnd, own] = [index === last, this.ownView(place)];
    const asked = isAtEnd && update.present.when;
    const when = asked || (index ? `Turn ${frames[index].turn}` : "The start");
    show(this.when, when, index > 0 && update.state === "finished" && html("small", {}, ` of ${frames[last].turn}`));
    this.switch.hidden = followed === null || !update.is_whole;
    show(this.summary, isAtEnd && update.summary).hidden = !this.switch.hidden;
    const isOwn = Boolean(own) && !seesAll;
    this.sides.forEach((side, at) => side.setAttribute("aria-pressed", String(at ? !isOwn : isOwn)));
    Object.assign(this.sides[0], { disabled: !own, title: own ? "" : "It made no decision at this step." });
    const comment = this.match.latestComment(index);
    show(this.comment, comment).hidden = !(comments.size || update.announcer_status);
    this.comment.dataset.silent = comment === undefined;
    this.scrubber.value = index;
  }
}
