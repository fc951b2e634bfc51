// What has been received of a match, and the questions that the page asks of it.

export const decisionOf = (frame, player) => frame.decisions.find((made) => made.player === player);

// The players who die, lose a piece or go wrong in a frame.
export const playersInTrouble = (frame) => [...new Set([
  ...frame.effects.filter(([kind]) => kind === "death").map(([, player]) => player),
  ...frame.decisions.filter((made) => made.is_bad).map((made) => made.player),
])];
export const isIncident = (frame) => playersInTrouble(frame).length > 0;

export const isCostly = (made) => Boolean(made?.review?.better);
export const playersWithCostlyMoves = (frame) => frame.decisions.filter(isCostly).map((made) => made.player);

// The invalid replies after which the player was asked again.
export const refusedReplies = (made) => (made.replies ?? []).slice(0, -1).filter((reply) => reply.invalid);

export class Match {
  constructor(header, isLive) {
    Object.assign(this, { header, isLive, frames: [], comments: new Map(), update: {}, hasTalk: false });
  }

  get last() {
    return this.frames.length - 1;
  }

  get isUnderWay() {
    return this.isLive && this.update.state === "playing";
  }

  // What the people at this page have chosen for the step under way. It belongs to the last frame.
  chosenAt(index) {
    return index === this.last ? this.update.present.chosen : [];
  }

  // A sentence on each player that is being asked again after a failure.
  get trouble() {
    return this.isUnderWay ? this.update.present.trouble : [];
  }

  // Gives the comments that are new.
  receive(update) {
    const unpack = (board) => { board.territory = this.territory = board.territory ?? this.territory; };
    for (const frame of update.frames) {
      for (const made of frame.decisions) if (made.knew) unpack(made.knew);
      unpack(frame.board);
      this.frames.push(frame);
      this.hasTalk ||= frame.said.length > 0;
    }
    const comments = update.commentary.filter(({ step }) => !this.comments.has(step));
    for (const { step, text } of comments) this.comments.set(step, text);
    this.update = update;
    return comments;
  }

  // The player that an address names. An id comes first, since a report's links use ids.
  playerCalled(word) {
    for (const key of ["id", "name", "bare_name"]) {
      const player = this.header.players.findIndex((each) => each[key] === word);
      if (player >= 0) return player;
    }
    return null;
  }

  // What an address calls a player: its name, unless that would lead to another player.
  wordFor(player) {
    const { id, name } = this.header.players[player];
    return this.playerCalled(name) === player ? name : id;
  }

  firstDecision(player) {
    return this.find(0, 1, (frame) => decisionOf(frame, player)) ?? 0;
  }

  // The first frame after `start` that passes the test, going forwards or backwards.
  find(start, by, test) {
    for (let index = start + by; this.frames[index]; index += by) if (test(this.frames[index])) return index;
    return null;
  }

  latestDecision(player, index) {
    const found = this.find(index + 1, -1, (frame) => decisionOf(frame, player));
    if (found === null) return null;
    return {
      turn: this.frames[found].turn,
      made: decisionOf(this.frames[found], player),
      outcome: this.header.has_luck ? this.chancesAfterLuck(player, found) : undefined,
      talk: this.knownTalk(player, found),
    };
  }

  // What a player had heard since it was last asked, and then what it said at this frame.
  knownTalk(player, index) {
    if (!this.hasTalk) return [];
    const asked = this.find(index, -1, (frame) => decisionOf(frame, player)) ?? 0;
    const heard = this.frames.slice(asked, index).flatMap(({ said }) => said.filter((speech) => speech.heard_by?.includes(player)));
    return [...heard, ...this.frames[index].said.filter((speech) => speech.player === player)];
  }

  // The talk that a person's page has had since that person last decided.
  recentTalk(person) {
    const asked = this.find(this.last + 1, -1, (frame) => decisionOf(frame, person)) ?? 0;
    return this.frames.slice(asked).flatMap(({ said }) => said);
  }

  // A player's score, if it is known and is on the scale of its chances.
  finalChances(player) {
    const { measure, standings } = this.update;
    return measure.ends_at_score ? standings?.[player].score ?? undefined : undefined;
  }

  // A player's chances once it has seen what came of its decision at this frame, if they are known.
  chancesAfterLuck(player, index) {
    const next = this.find(index, 1, (frame) => decisionOf(frame, player));
    if (next === null) return this.finalChances(player);
    return decisionOf(this.frames[next], player).review?.before;
  }

  // A player's chances at each frame, up to its last decision that was judged.
  chances(player) {
    const reviews = this.frames.map((frame) => decisionOf(frame, player)?.review);
    const [first, last] = [reviews.findIndex(Boolean), reviews.findLastIndex(Boolean)];
    if (first < 0) return [];
    // Just after its move they are those of its next decision if that is at once, and else stay as it left them.
    let chance = reviews[first].before;
    const chances = reviews.slice(0, last).map((review, index) => (chance = reviews[index + 1]?.before ?? review?.after ?? chance));
    return [...chances, this.finalChances(player) ?? reviews[last].after];
  }

  // The turn on which a player went out, if it has by this frame, and what befell it then.
  death(player, index) {
    const deathIn = (frame) => frame.out.find((each) => each.player === player);
    const frame = this.frames[this.find(index + 1, -1, deathIn)];
    if (!frame) return null;
    return [`Out on turn ${frame.turn}.`, ...deathIn(frame).why].join(" ");
  }

  // A comment on an earlier turn says which. Once the announcer is silent, later turns say why.
  latestComment(index) {
    const steps = [...this.comments.keys()];
    const [step, status] = [steps.findLast((each) => each <= index), this.update.announcer_status];
    if (status && index > Math.max(0, ...steps)) return status;
    if (step === undefined) return undefined;
    const isOlder = this.frames[step].turn < this.frames[index].turn;
    return `${isOlder ? `On turn ${this.frames[step].turn}: ` : ""}${this.comments.get(step)}`;
  }
}
