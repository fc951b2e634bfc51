"""Runs a game's detectors and its expert over one match."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from sys import intern
from typing import Any, Literal, NamedTuple, Self

from robotwars_agents.games.detectors import Loss, Play
from robotwars_agents.games.experts.advice import Facts
from robotwars_agents.games.experts.expert import Analyst, Choice, Kind
from robotwars_agents.games.protocol import SHARED_WIN, AnyGame, Outcome
from robotwars_agents.games.style import INVALID
from robotwars_agents.match.lines import Setup
from robotwars_agents.match.replay import Replay
from robotwars_agents.match.state import Step
from robotwars_agents.players.prompted import prompted_among
from robotwars_agents.review.judgement import BLUNDERS, COSTLY, Judgement, Move, losing_step
from robotwars_agents.review.kept import (
    KeptReview,
    is_judged,
    is_slow_to_judge,
    judged_players,
    kept_judgements,
)

MOST_EXAMPLES = 5
_INVALID_PHRASE = "gave an invalid reply"
_THIRDS = "Early in a match", "In the middle of a match", "Late in a match"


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
    kind: Kind
    better: Kind
    better_action: str
    before: float
    cost: float
    variance: float
    blunder: str | None
    example: Example
    facts: Facts = None  # if the expert has an adviser

    @classmethod
    def of(cls, judged: Judgement, example: Example, phase: str = "", facts: Facts = None) -> Self:
        """The move of a judgement. `phase` stands in for the situation if the game names none."""
        return cls(
            situation=intern(judged.situation or phase),  # A run keeps one for every decision.
            kind=judged.kind,
            better=judged.better_kind,
            better_action=judged.better,
            before=judged.before,
            cost=judged.cost,
            variance=judged.variance,
            blunder=judged.blunder,
            example=example,
            facts=facts,
        )


@dataclass(frozen=True, slots=True)
class TurningPoint:
    """The move that lost a match, and how the expert would go on from it for everyone."""

    move: JudgedMove
    line: list[Move]  # Its players have their real names, and the loser's is empty.


class Rival(NamedTuple):
    """Whom a player met, as trials of advice need to know it."""

    name: str
    bot: str | None  # its name as a built-in bot, if it is one
    decisions: list[Facts]  # if it is not


@dataclass(slots=True)
class Review:
    """What one player did in one match."""

    mistakes: dict[str, MistakesOfAKind] = field(
        default_factory=lambda: defaultdict(MistakesOfAKind)
    )
    moves: list[JudgedMove] = field(default_factory=list)  # if the game has an expert
    is_judged: bool = False
    is_pending: bool = False  # whether a slow expert has yet to judge it
    turning_point: TurningPoint | None = None  # in a match that it lost
    choices: list[Choice] = field(default_factory=list)
    result: Literal["won", "drawn", "lost", "unfinished"] = "unfinished"
    score: float | None = None
    payoff: float | None = None  # its score, if the game itself gave that
    ending: str = ""
    bot: str | None = None  # its name as a built-in bot, if it is one
    rivals: list[Rival] = field(default_factory=list)
    players: int = 0
    loss: tuple[Loss, Example] | None = None  # `by` is the rival's real name
    talk: Example | None = None  # the first step at which it said or heard anything


def judged_among(reviews: Iterable[Review]) -> list[Review]:
    """The reviews in which the expert judged any move."""
    return [review for review in reviews if review.is_judged and review.moves]


class Reviewer:
    """Reviews the scored players of one match. Give `add` each step, then ask for `reviews`.

    A quick expert judges each step as it comes. A slow one's judgements are those in `kept`.
    Without `asks_quick_expert`, only mistakes and losses are sought.
    """

    def __init__(
        self,
        setup: Setup,
        game: AnyGame,
        match: str = ".",
        kept: KeptReview | None = None,
        *,
        asks_quick_expert: bool = True,
    ) -> None:
        self._detectors = game.Detectors(game.settings)
        self._match = match
        self._setup = setup
        self._phrases = mistake_phrases(game)
        self._names = {player.id: player.name for player in setup.players}
        self._brief = {p.id for p in prompted_among(setup.players) if p.edition == "brief"}
        self._bots = {p.id: p.builtin.name for p in setup.players if p.builtin}
        self._reviews = {
            player: Review(bot=self._bots.get(player), players=len(setup.players))
            for player in judged_players(setup)
        }
        self._latest: dict[str, Play[Any]] = {}
        self._last_step: Step | None = None
        self._kept = kept
        self._is_slow = is_slow_to_judge(setup, game)
        self._analysts: dict[str, Analyst] = {}
        if game.expert and is_judged(setup, game) and asks_quick_expert and not self._is_slow:
            # Trials copy each rival that is no built-in bot.
            copied = self._names.keys() - self._bots.keys() if game.expert.adviser else set()
            self._analysts = {player: game.expert.analyst() for player in {*self._reviews, *copied}}
        self._facts: dict[str, list[Facts]] = defaultdict(list)  # by player
        self._judged: dict[str, dict[int, Judgement]] = defaultdict(dict)  # by player and step
        self.judgements: dict[str, Judgement] = {}  # of the latest step, by player

    @classmethod
    def of_moves(cls, replay: Replay) -> Self:
        """A reviewer for a caller that needs only each step's judgements and mistakes."""
        kept = kept_judgements(replay)
        return cls(replay.setup, replay.game, kept=kept, asks_quick_expert=kept is None)

    def to_keep(self, expert: str) -> KeptReview | None:
        """What a quick expert has said so far, if it was asked."""
        if not (self._analysts and self._last_step):
            return None
        return KeptReview(
            expert=expert,
            match=self._setup.id,
            steps=self._last_step.line.step,
            judgements=self._judged,
        )

    def add(self, step: Step) -> dict[str, str]:
        """Reviews one step, and gives its mistakes in words, by player."""
        self._last_step = step
        self.judgements = {}
        found = {}
        for player, decision in step.line.decisions.items():
            play = Play(step.observations[player], decision.action)
            self._latest[player] = play
            is_own = not (decision.forfeit or self._setup.scripted(step.line.step, player))
            if not is_own:
                continue
            self._judge(player, play, step)
            if player not in self._reviews:
                continue
            if kind := self._find_mistake(player, play, step):
                found[player] = self._phrases[kind]
        for player, loss in self._detectors.losses(step.line.events, self._latest):
            self._note_loss(player, loss, step)
        self._note_talk(step)
        return found

    def reviews(self, outcome: Outcome | None) -> dict[str, Review]:
        """Each followed player's review, by its id in the match."""
        steps = self._last_step.line.step if self._last_step else 0
        is_kept = bool(self._kept and self._kept.steps == steps)
        for player, review in self._reviews.items():
            review.is_judged = is_kept or player in self._analysts
            review.is_pending = self._is_slow and not is_kept
            if player in self._analysts:
                review.rivals = [self._rival(other) for other in self._names if other != player]
            if outcome:
                self._conclude(player, review, outcome)
        return self._reviews

    def _judge(self, player: str, play: Play[Any], step: Step) -> None:
        number = step.line.step
        if player in self._analysts:
            analysis = self._analysts[player].analyse(play.seen, play.action)
            self._facts[player].append(analysis.facts)
            if review := self._reviews.get(player):
                self._keep(player, Judgement.of(analysis), step, facts=analysis.facts)
                review.choices += (
                    Choice(intern(habit), intern(chosen), odds)
                    for habit, chosen, odds in analysis.choices
                )
        elif self._kept and number in self._kept.judgements.get(player, ()):
            third = len(_THIRDS) * (number - 1) // max(number, self._kept.steps)
            self._keep(player, self._kept.judgements[player][number], step, _THIRDS[third])

    def _keep(
        self, player: str, judged: Judgement, step: Step, phase: str = "", facts: Facts = None
    ) -> None:
        self.judgements[player] = judged
        self._judged[player][step.line.step] = judged
        move = JudgedMove.of(judged, self._example(player, step), phase, facts)
        self._reviews[player].moves.append(move)

    def _rival(self, player: str) -> Rival:
        bot = self._bots.get(player)
        return Rival(self._names[player], bot, [] if bot else self._facts[player])

    def _find_mistake(self, player: str, play: Play[Any], step: Step) -> str | None:
        review = self._reviews[player]
        detectors = self._detectors
        detectors.see(play.seen)
        kind: str | None = INVALID.name
        if play.action:
            is_brief = player in self._brief
            kind = detectors.mistake(play.seen, play.action, is_brief=is_brief)
            # The brief prompt leaves out too much for its reader to be blamed for a blunder.
            if not (kind or is_brief):
                kind = self._blunder(player)
        if kind:
            made = review.mistakes[kind]
            made.count += 1
            made.cost += detectors.cost(play, step.line.events)
            if len(made.examples) < MOST_EXAMPLES:
                made.examples.append(self._example(player, step))
        return kind

    def _blunder(self, player: str) -> str | None:
        """The player's blunder in the latest step, if it made one."""
        if player not in self.judgements:
            return None
        blunder = self.judgements[player].blunder
        # A user's game may have a mistake of the same name, and then its own test decides.
        if blunder in BLUNDERS and blunder not in self._detectors.mistakes:
            return blunder
        return None

    def _turning_point(self, player: str, review: Review) -> TurningPoint | None:
        if not (step := losing_step(self._judged[player])):
            return None
        move = next(each for each in review.moves if each.example.step == step)
        names = self._names | {player: ""}
        line = self._kept.punishments.get(player, []) if self._kept else []
        return TurningPoint(move, [Move(names.get(who, who), action) for who, action in line])

    def _conclude(self, player: str, review: Review, outcome: Outcome) -> None:
        best = min(outcome.ranks, key=outcome.ranks.__getitem__)
        review.ending = outcome.ending
        review.score = outcome.score(player)
        review.payoff = review.score if outcome.payoffs else None
        if outcome.ranks[player] == outcome.ranks[best]:
            review.result = "won" if player in outcome.winners else "drawn"
            review.loss = None
            return
        review.result = "lost"
        review.turning_point = self._turning_point(player, review)
        if not self._last_step:
            return
        if puzzle := self._setup.puzzle:
            loss = Loss(outcome.ending, f"a wrong answer on the skill {puzzle.skill}", None)
            self._note_loss(player, loss, self._last_step)
        elif not review.loss:
            how = self._detectors.endings.get(outcome.ending, outcome.ending)
            by = None if outcome.ending == SHARED_WIN else best
            self._note_loss(player, Loss(outcome.ending, how, by), self._last_step)
            # The endings of a user's game do not say how a match was lost.
            if self._setup.game_source and review.is_judged:
                _blame_the_moves(review)

    def _note_loss(self, player: str, loss: Loss, step: Step) -> None:
        if review := self._reviews.get(player):
            rival = self._names[loss.by] if loss.by else loss.by
            review.loss = loss._replace(by=rival), self._example(player, step)

    def _note_talk(self, step: Step) -> None:
        for speech in step.line.said:
            for player, review in self._reviews.items():
                if not review.talk and speech.is_known_to(player):
                    review.talk = self._example(player, step)

    def _example(self, player: str, step: Step) -> Example:
        play = self._latest.get(player)
        action = play.action if play and play.action else ""
        return Example(self._match, step.line.turn, step.line.step, player, action)


def _blame_the_moves(review: Review) -> None:
    """Describes a loss by what the expert makes of it."""
    assert review.loss
    loss, example = review.loss
    if point := review.turning_point:
        what = "a proved blunder" if point.move.blunder else "one costly move"
        how = f"{what}, {point.move.situation.lower()}"
        example = point.move.example
    elif sum(move.cost for move in review.moves) >= COSTLY:
        how = "errors, with no single one to blame"
    else:
        how = "no error that the expert can find"
    review.loss = loss._replace(how=how), example


def mistake_phrases(game: AnyGame) -> dict[str, str]:
    """Every kind of mistake in this game, in words."""
    return {**BLUNDERS, **game.Detectors.mistakes, INVALID.name: _INVALID_PHRASE}
