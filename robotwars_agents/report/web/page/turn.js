// What a person who is playing has beside the board: their choices, their prompt and the rules.

import { Chooser } from "./choices.js";
import { folded, html, longText, showAgain } from "./dom.js";
import { spokenLine } from "./speech.js";

const listed = (words) => new Intl.ListFormat("en-GB").format(words);

// What the people chose, and for whom the match is waiting.
function waitingText({ frames, last, header, update }) {
  const { when, chosen, awaited } = update.present;
  // Unless a person acts in the step under way, their move is in the last frame, if anywhere.
  const moves = when ? chosen : frames[last].decisions.filter((made) => header.players[made.player].is_yours);
  const waiting = `Waiting for ${awaited.length ? listed(awaited) : "the others"}.`;
  if (!moves.length) return waiting;
  return `You chose ${listed(moves.map(({ action }) => action))}. ${waiting}`;
}

// What a person knows. A prompt that holds JSON is folded away, below an outline and the talk.
function knowledge(match, { player, outline, report }) {
  if (outline === null) return longText("prompt", report);
  const talk = match.recentTalk(match.playerCalled(player));
  return [
    longText("prompt", outline),
    talk.length > 0 && html("ol", { class: "said" }, talk.map((speech) => spokenLine(speech, match.header.players))),
    folded("As a model would be told it", report),
  ];
}

export class Turn {
  constructor(board, send, goToThePresent) {
    this.chooser = new Chooser(board, send);
    this.prompt = html("section", { class: "card prompt", hidden: true });
    const onclick = (event) => {
      this.chooser.usesKeys = !event.detail;
      goToThePresent();
    };
    this.summons = html("button", { class: "primary", onclick }, "It is your move: go to the present");
  }

  draw(match, isAtEnd, isPlaying) {
    const question = match.isUnderWay && match.update.question;
    const { panel } = match.frames[match.last];
    const isOut = match.header.players.every((player, seat) => !player.is_yours || panel[seat]?.[0] === null);
    this.chooser.warn(match.trouble);
    this.prompt.hidden ||= isOut; // It is of the turn before, when they were alive.
    if (isOut) this.chooser.rest(match.isUnderWay ? "You are out. The others play on." : "You are out.");
    else if (question && isAtEnd) this.ask(match, question);
    else if (question && !isPlaying) this.chooser.rest("This is an earlier turn.", this.summons);
    else this.chooser.rest(match.isUnderWay ? waitingText(match) : "No move can be made until the match goes on.");
  }

  ask(match, question) {
    if (question.number !== this.number) {
      this.number = question.number;
      showAgain(this.prompt, html("h2", {}, "What you know"), knowledge(match, question), folded("The rules", question.rules)).hidden = false;
    }
    this.chooser.ask(question);
  }
}
