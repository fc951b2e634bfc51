"""The rewards of a `Match`. Each kind is worked out only once it is read, since that is slow."""

from collections import deque
from collections.abc import Mapping
from functools import cached_property

from robotwars_agents.games.experts.expert import Analyst, Expert, LuckModel
from robotwars_agents.games.protocol import Decision, Json
from robotwars_agents.games.stepper import Stepper
from robotwars_agents.integrations.seating import Table
from robotwars_agents.review.luck import Worlds


class Rewards:
    """One player's rewards. This plain kind gives the score at the end, and nothing before it."""

    def add(self, observation: Json, decision: Decision | None) -> None:
        """Takes each call of `step` or `answer`. With None, the player decided nothing."""

    def latest(self, score: float | None) -> float:
        """What the last such call earned. There is a score once the match is over."""
        return score or 0.0


def rewards_for(seat: str, start: Stepper, table: Table) -> Rewards:
    """The most detailed kind of rewards that the game's expert allows."""
    expert = table.game.expert
    if not (expert and expert.can_judge(len(table.ids))):
        return Rewards()
    if expert.luck and len(table.own) == 1:
        return _LuckFree(expert.luck, start.fork(start.position, start.seed), seat, table.bots)
    return _Judged(expert)


class _Judged(Rewards):
    """A decision earns the player's chances after it, less those after the previous decision."""

    def __init__(self, expert: Expert) -> None:
        self._analyst: Analyst = expert.analyst()
        self._unvalued: deque[tuple[Json, Decision | None]] = deque()
        self._chances = 0.0
        self._earlier = 0.0  # the chances before the last call

    def add(self, observation: Json, decision: Decision | None) -> None:
        self._unvalued.append((observation, decision))

    def latest(self, score: float | None) -> float:
        while self._unvalued:
            observation, decision = self._unvalued.popleft()
            self._earlier = self._chances
            if decision:
                analysis = self._analyst.analyse(observation, decision.action)
                self._chances = analysis.played.value.chances
        return (self._chances if score is None else score) - self._earlier


class _LuckFree(Rewards):
    """A decision earns the change that it made to the expected score, before luck."""

    def __init__(
        self, model: LuckModel, start: Stepper, seat: str, bots: Mapping[str, str]
    ) -> None:
        self._model = model
        self._start = start
        self._seat = seat
        self._bots = bots
        self._unvalued: deque[Decision | None] = deque()
        self._outlook = 0.0
        self._latest = 0.0

    def add(self, observation: Json, decision: Decision | None) -> None:
        self._unvalued.append(decision)

    def latest(self, score: float | None) -> float:
        while self._unvalued:
            self._latest = 0.0
            if decision := self._unvalued.popleft():
                outlook = self._worlds.step(decision)
                self._latest = outlook.expected - self._outlook
                self._outlook = outlook.real
        return self._latest

    @cached_property
    def _worlds(self) -> Worlds:
        return Worlds(self._model, self._start, self._seat, self._bots)
