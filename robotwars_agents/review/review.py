"""Runs a game's detectors and its value function over one match."""

from collections import defaultdict
from dataclasses import dataclass, field
from sys import intern
from typing import Any, Literal, Self

from robotwars_agents.games.detectors import Loss, Play
from robotwars_agents.games.protocol import AnyGame, Outcome
from robotwars_agents.games.style import INVALID
from robotwars_agents.games.values import Appraiser, Choice, Judgement
from robotwars_agents.match.lines import Setup
from robotwars_agents.match.state import Step
from robotwars_agents.players.entrant import prompted_among

MOST_EXAMPLES = 5
_INVALID_PHRASE = "gave an invalid reply"


@dataclass(frozen=True, slots=True)
class Example:
    """A decision to look at. `match` is its folder, from the folder that was explained."""

    match: str
    turn: int
    step: int
    player: str
    action: str


@dataclass(slots=True)
class MistakesOfAKind:
    """One kind of mistake in one match."""

    count: int = 0
    cost: float = 0
    examples: list[Example] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class JudgedMove:
    """As much of a Judgement as findings need."""

    situation: str
    kind: str
    better: str
    cost: float
    variance: float
    example: Example

    @classmethod
    def of(cls, judged: Judgement, example: Example) -> Self:
        situation = intern(judged.situation)  # An experiment keeps one for every decision.
        return cls(situation, judged.kind, judged.best, judged.cost, judged.variance, example)


@dataclass(slots=True)
class Review:
    """What one player did in one match."""

    mistakes: dict[str, MistakesOfAKind] = field(
        default_factory=lambda: defaultdict(MistakesOfAKind)
    )
    moves: list[JudgedMove] = field(default_factory=list)  # if the game has a value function
    choices: list[Choice] = field(default_factory=list)
    result: Literal["won", "drawn", "lost", "unfinished"] = "unfinished"
    ending: str = ""
    loss: tuple[Loss, Example] | None = None  # `by` is the rival's real name


class Reviewer:
    """Give it each step of a match, then ask for `reviews`. It follows the scored players."""

    def __init__(self, setup: Setup, game: AnyGame, match: str = ".") -> None:
        self._detectors, self._match = game.Detectors(game.settings), match
        self._setup, self._phrases = setup, mistake_phrases(game)
        self._names = {player.id: player.name for player in setup.players}
        self._brief = {p.id for p in prompted_among(setup.players) if p.edition == "brief"}
        self._reviews = {player: Review() for player in setup.scored or self._names}
        self._latest: dict[str, Play[Any]] = {}
        self._last_step: Step | None = None
        values = game.value_function()
        self._appraisers: dict[str, Appraiser] = {}
        # A puzzle is no match, so what a move costs in an average one would mean nothing there.
        if values and len(setup.players) <= values.most_players and not setup.puzzle:
            self._appraisers = {player: values.appraiser() for player in self._reviews}
        self.judgements: dict[str, Judgement] = {}  # of the latest step, by player

    def add(self, step: Step) -> dict[str, str]:
        """Gives the mistakes of this step in words, by player."""
        found, self._last_step, self.judgements = {}, step, {}
        for player, decision in step.line.decisions.items():
            play = self._latest[player] = Play(step.observations[player], decision.action)
            is_own = not (decision.forfeit or self._setup.scripted(step.line.step, player))
            if is_own and player in self._reviews and (kind := self._judge(player, play, step)):
                found[player] = self._phrases[kind]
            if is_own and player in self._appraisers:
                self._appraise(player, play, step)
        for player, loss in self._detectors.losses(step.line.events, self._latest):
            self._note_loss(player, loss, step)
        return found

    def reviews(self, outcome: Outcome | None) -> dict[str, Review]:
        """Each followed player's review, by its id in the match."""
        if outcome:
            for player, review in self._reviews.items():
                self._conclude(player, review, outcome)
        return self._reviews

    def _judge(self, player: str, play: Play[Any], step: Step) -> str | None:
        review, detectors = self._reviews[player], self._detectors
        kind: str | None = INVALID.name
        if play.action:
            kind = detectors.mistake(play.seen, play.action, is_brief=player in self._brief)
        if kind:
            made = review.mistakes[kind]
            made.count += 1
            made.cost += detectors.cost(play, step.line.events)
            if len(made.examples) < MOST_EXAMPLES:
                made.examples.append(self._example(player, step))
        return kind

    def _appraise(self, player: str, play: Play[Any], step: Step) -> None:
        appraiser, review = self._appraisers[player], self._reviews[player]
        appraiser.see(play.seen)
        judged = self.judgements[player] = appraiser.judge(play.action)
        review.moves.append(JudgedMove.of(judged, self._example(player, step)))
        review.choices += (Choice(intern(a), intern(b), odds) for a, b, odds in judged.choices)

    def _conclude(self, player: str, review: Review, outcome: Outcome) -> None:
        best, review.ending = min(outcome.ranks, key=outcome.ranks.__getitem__), outcome.ending
        if outcome.ranks[player] == outcome.ranks[best]:
            review.result, review.loss = "won" if player == outcome.winner else "drawn", None
            return
        review.result = "lost"
        if not self._last_step:
            return
        if puzzle := self._setup.puzzle:
            loss = Loss(outcome.ending, f"a wrong answer on the skill {puzzle.skill}", None)
            self._note_loss(player, loss, self._last_step)
        elif not review.loss:
            how = self._detectors.endings.get(outcome.ending, outcome.ending)
            self._note_loss(player, Loss(outcome.ending, how, best), self._last_step)

    def _note_loss(self, player: str, loss: Loss, step: Step) -> None:
        if review := self._reviews.get(player):
            named = loss._replace(by=loss.by and self._names[loss.by])
            review.loss = named, self._example(player, step)

    def _example(self, player: str, step: Step) -> Example:
        action = (player in self._latest and self._latest[player].action) or ""
        return Example(self._match, step.line.turn, step.line.step, player, action)


def mistake_phrases(game: AnyGame) -> dict[str, str]:
    """Every kind of mistake in this game, in words."""
    return {**game.Detectors.mistakes, INVALID.name: _INVALID_PHRASE}
