// What a person who is playing has beside the board: their choices, their prompt and the rules.

import { Chooser } from "./choices.js";
import { folded, html, longText, showAgain } from "./dom.js";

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
    this.prompt.hidden ||= isOut; // It is of the turn before, when they were alive.
    if (isOut) this.chooser.rest(match.isUnderWay ? "You are out. The others play on." : "You are out.");
    else if (question && isAtEnd) this.ask(question);
    else if (question && !isPlaying) this.chooser.rest("This is an earlier turn.", this.summons);
    else this.chooser.rest(match.isUnderWay ? "Waiting for the others." : "No move can be made until the match goes on.");
  }

  ask(question) {
    if (question.number !== this.number) {
      this.number = question.number;
      showAgain(this.prompt, html("h2", {}, "What you know"), longText("prompt", question.report), folded("The rules", question.rules)).hidden = false;
    }
    this.chooser.ask(question);
  }
}
