"""Measures what advice would gain, by playing a copy of the entrant with it and without.

docs/statistics.md has the method.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import Any

from pydantic import BaseModel

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.experts.advice import Advice, Adviser, Facts, View
from robotwars_agents.games.protocol import AnyGame, Bot, Decision
from robotwars_agents.games.stepper import Stepper, bot_chance
from robotwars_agents.review.habits import predictable_choices
from robotwars_agents.review.review import Review
from robotwars_agents.waits import WAITS

LEAST_GAIN = 0.015
AS_GOOD = 0.02  # A near fix does as well as another if it gains at most this much less.

_EXPERTS_SHARE = 0.08  # of the steps, to find what the expert would score
# Advice is screened in two rounds. Each begins with so many pieces, and has a share of the steps.
_FIRST_ROUND_PIECES = 20
_FIRST_ROUND_SHARE = 0.24
_SECOND_ROUND_PIECES = 10
_SECOND_ROUND_SHARE = 0.2
_FINALISTS = 6
_FIXES_FOR_A_HABIT = 2
_USUAL_GAIN = 0.04  # An estimate whose error is as large as this is believed only by half.
_LEAST_MATCHES = 60
# An estimate is precise once its error is below either of these.
_SMALL_ERROR = 0.007
_SMALL_SHARE = 0.06  # of the mean
_IMAGINED_SQUARES = 0.25  # Without this, matches that happen to agree would give no error.

# `(view, memory, chance) -> (action, memory)`
_Player = Callable[[View, Any, Chance], tuple[str, Any]]


class Gain(BaseModel):
    """What one piece of advice gained in an average match, with the standard error."""

    mean: float
    error: float
    is_final: bool  # whether it comes from fresh matches, and not from those that chose it


class Trials(BaseModel):
    """The results for one entrant."""

    experts_score: float  # against the same opponents
    gains: dict[str, Gain]  # by the advice's words


def steps_for(reviews: Sequence[Review], most: int) -> int:
    """How many steps an entrant's trials may take."""
    return min(most, WAITS.trial_steps_for_a_decision * len(decisions_in(reviews)))


def decisions_in(reviews: Sequence[Review]) -> list[Facts]:
    """The facts of every decision that the entrant made."""
    return [move.facts for review in reviews for move in review.moves]


def try_advice(
    game: AnyGame,
    reviews: Sequence[Review],
    steps: int,
    on_steps: Callable[[int], None] = lambda steps: None,
) -> Trials:
    """Plays an entrant's trials, in about this many steps.

    The same reviews and steps always give the same result. `on_steps` may raise to end the work.
    """
    assert game.expert and game.expert.adviser
    adviser = game.expert.adviser
    matches = _Matches(game, adviser, reviews, on_steps)
    experts = _Mean()
    while matches.steps < _EXPERTS_SHARE * steps:
        experts.add(matches.experts_score())

    left = _first_to_try(adviser.advice_for(decisions_in(reviews)), reviews)
    screened = {advice: _Mean() for advice in left}
    matches.screen(left, screened, _FIRST_ROUND_SHARE * steps)
    left = _most_promising(left, screened, _SECOND_ROUND_PIECES)
    matches.screen(left, screened, _SECOND_ROUND_SHARE * steps)

    left = _best_fixes(_most_promising(left, screened, len(left)))[:_FINALISTS]
    final = {advice: _Mean() for advice in left}
    while left and matches.steps < steps:
        matches.play(left, final)
        left = [advice for advice in left if not final[advice].is_settled]
    gains = {
        advice.words: Gain(mean=each.mean, error=each.error, is_final=advice in final)
        for advice, each in (screened | final).items()
    }
    return Trials(experts_score=experts.mean, gains=gains)


@dataclass
class _Mean:
    """A running mean, with its standard error."""

    count: int = 0
    total: float = 0
    squares: float = 0

    def add(self, value: float) -> None:
        self.count += 1
        self.total += value
        self.squares += value**2

    @property
    def mean(self) -> float:
        return self.total / max(1, self.count)

    @property
    def error(self) -> float:
        squares = self.squares - self.total * self.mean + _IMAGINED_SQUARES
        return sqrt(squares) / max(1, self.count - 1)

    @property
    def believed(self) -> float:
        """The mean, shrunk as far as it is in doubt."""
        return self.mean * _USUAL_GAIN**2 / (_USUAL_GAIN**2 + self.error**2)

    @property
    def is_settled(self) -> bool:
        is_precise = self.error < max(_SMALL_ERROR, _SMALL_SHARE * self.mean)
        is_worthless = self.mean + self.error < LEAST_GAIN
        return self.count >= _LEAST_MATCHES and (is_precise or is_worthless)


def _first_to_try(advice: list[Advice], reviews: Sequence[Review]) -> list[Advice]:
    """The advice to screen: the most promising, their near fixes, and some for each habit."""
    first = advice[:_FIRST_ROUND_PIECES]
    for habit in dict.fromkeys(each.habit for each in first):
        first += [each for each in advice if each.habit == habit and each.is_near][:1]
    for choice in predictable_choices(reviews):
        first += [each for each in advice if each.habit == choice.key][:_FIXES_FOR_A_HABIT]
    return list(dict.fromkeys(first))


def _most_promising(advice: list[Advice], means: dict[Advice, _Mean], most: int) -> list[Advice]:
    """The advice that gained, best first. A near fix is ranked with the best fix of its fault."""
    gainful = [each for each in advice if means[each].mean > 0]
    best: dict[tuple[str, str], float] = defaultdict(float)
    for each in gainful:
        best[each.habit] = max(best[each.habit], means[each].believed)

    def rank(each: Advice) -> tuple[float, float]:
        own = means[each].believed
        may_be_as_good = own + AS_GOOD + means[each].error >= best[each.habit]
        if each.is_near and may_be_as_good:
            return best[each.habit], own
        return own, own

    return sorted(gainful, key=rank, reverse=True)[:most]


def _best_fixes(ranked: list[Advice]) -> list[Advice]:
    """For each fault, only its best near fix and its best other one."""
    best: dict[object, Advice] = {}
    for advice in ranked:
        best.setdefault((advice.habit, advice.is_near), advice)
    return list(best.values())


class _Matches:
    """Plays against the entrant's line-ups in turn, each time on a new seed."""

    def __init__(
        self,
        game: AnyGame,
        adviser: Adviser,
        reviews: Sequence[Review],
        on_steps: Callable[[int], None],
    ) -> None:
        self._game = game
        self._adviser = adviser
        self._on_steps = on_steps
        self._entrant = self._player(reviews[0].bot, decisions_in(reviews))
        self._line_ups = _line_ups(game, adviser, reviews)
        self._begun = 0
        self.steps = 0

    def experts_score(self) -> float:
        match, seat = self._start()
        match.bots = {**match.bots, seat: self._game.builtin_bots["expert"]}
        while (result := self._score(match, seat)) is None:
            match.step({})
            self.steps += 1
        self._on_steps(self.steps)
        return result

    def screen(self, advice: list[Advice], means: dict[Advice, _Mean], steps: float) -> None:
        """Plays matches with this advice until they have taken this many more steps."""
        until = self.steps + steps
        while advice and self.steps < until:
            self.play(advice, means)

    def play(self, advice: list[Advice], means: dict[Advice, _Mean]) -> None:
        """Plays one match as the entrant would, and adds what each piece of advice gains in it.

        A piece changes nothing until it first applies, so only the rest is played again.
        """
        match, seat = self._start()
        advised: dict[Advice, float] = {}
        view = None
        memory = None
        while (result := self._score(match, seat)) is None:
            view = self._adviser.view(match.observe(seat), view)
            chance = bot_chance(match.seed, seat, match.steps)
            action, memory = self._entrant(view, memory, chance)
            facts = self._adviser.facts(view, action)
            for each in advice:
                if each not in advised and each.covers(facts):
                    twin = match.fork(match.position, match.seed)
                    self._step(twin, seat, each.follow(view, action, chance))
                    advised[each] = self._play_on(twin, seat, each, view, memory)
            self._step(match, seat, action)
        for each in advice:
            means[each].add(advised.get(each, result) - result)
        self._on_steps(self.steps)

    def _play_on(self, match: Stepper, seat: str, advice: Advice, view: View, memory: Any) -> float:
        while (result := self._score(match, seat)) is None:
            view = self._adviser.view(match.observe(seat), view)
            chance = bot_chance(match.seed, seat, match.steps)
            action, memory = self._entrant(view, memory, chance)
            if advice.covers(self._adviser.facts(view, action)):
                action = advice.follow(view, action, chance)
            self._step(match, seat, action)
        return result

    def _start(self) -> tuple[Stepper, str]:
        rivals = self._line_ups[self._begun % len(self._line_ups)]
        chance = Chance("trial", self._begun)
        self._begun += 1
        names = [f"player-{number}" for number in range(1 + len(rivals))]
        seat, *others = chance.shuffled(names, "seats")
        bots = dict(zip(others, rivals, strict=True))
        return Stepper.start(self._game, names, bots, chance.draw("seed")), seat

    def _step(self, match: Stepper, seat: str, action: str) -> None:
        match.step({seat: Decision(action) if action else Decision(invalid="empty")})
        self.steps += 1

    def _score(self, match: Stepper, seat: str) -> float | None:
        outcome = match.outcome or self._game.decided(match.position, [seat])
        return outcome.score(seat) if outcome else None

    def _player(self, bot: str | None, decisions: Sequence[Facts]) -> _Player:
        """The entrant's stand-in: the built-in bot that it is, or else a copy of how it decided."""
        if bot:
            decide = self._game.builtin_bots[bot].decide
            return lambda view, memory, chance: decide(view.seen, memory, chance)
        copy = self._adviser.copy_of(decisions)
        return lambda view, memory, chance: (copy(view, chance), None)


def _line_ups(game: AnyGame, adviser: Adviser, reviews: Sequence[Review]) -> list[list[Bot[Any]]]:
    """Each match's rivals. One that is no built-in bot is copied from all its matches here."""
    decisions: dict[str, list[Facts]] = defaultdict(list)
    for review in reviews:
        for rival in review.rivals:
            decisions[rival.name] += rival.decisions
    copies = {name: _as_a_bot(adviser, own) for name, own in decisions.items() if own}
    return [
        [
            game.builtin_bots[rival.bot] if rival.bot else copies.get(rival.name, _SILENT)
            for rival in review.rivals
        ]
        for review in reviews
    ]


_SILENT: Bot[Any] = Bot(lambda seen, memory, chance: ("", None))  # a rival that never replied


def _as_a_bot(adviser: Adviser, decisions: Sequence[Facts]) -> Bot[Any]:
    copy = adviser.copy_of(decisions)

    def decide(seen: Any, before: View | None, chance: Chance) -> tuple[str, View]:
        view = adviser.view(seen, before)
        return copy(view, chance), view

    return Bot(decide)
