"""Measures how much of one player's score in a match was luck. docs/statistics.md has the method.

It keeps some hidden worlds that agree with all that the player has been told, the real one among
them. At each step, every world has the same number of children, in which the player does what it
really did and the bots and the engine draw afresh. The real child is then just one of them, so its
value minus their mean has an expectation of exactly 0, however poor the values are.
"""

import asyncio
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from statistics import fmean
from typing import NamedTuple, Self

from robotwars_agents.errors import Stop
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.experts.expert import LuckModel, Outlooks
from robotwars_agents.games.protocol import AnyGame, Decision, Json
from robotwars_agents.games.stepper import Stepper
from robotwars_agents.match.lines import Line, Setup
from robotwars_agents.match.record import Record
from robotwars_agents.players.expert_processes import CORES, on_another_core
from robotwars_agents.players.prompted import prompted_among
from robotwars_agents.waits import WAITS

# How many players' moves all the worlds of one match may take. Changing these changes every
# match's luck, so the expert then needs a new name.
THOROUGH = 2400
QUICK = 1000
_THOROUGH_ROUNDS = 32  # After these, a bot's luck is sooner averaged out by playing on.
_DIGITS = 6  # Machines differ in the last digits of an exponential.
# Each step takes this many times its even share of what is left, since most matches end early.
_SPENDING_PACE = 1.5
_MOST_WORLDS = 64
_FEWEST_WORLDS = 3
# The least and the most that one step takes of the moves that are left.
_LEAST_SHARE = 1 / 40
_MOST_SHARE = 1 / 5


class LuckMeter:
    """Measures the luck of finished matches.

    It works a step at a time, so that no reply is kept waiting. If only bots play, this is most of
    a run's work, so once that has grown it is spread over the other cores.
    """

    def __init__(self, *, may_use_other_cores: bool = False) -> None:
        self._busy = asyncio.Lock()
        self._may_use_other_cores = may_use_other_cores and CORES > 1
        self._seconds_here = 0.0

    async def measure(self, record: Record) -> float | None:
        """The luck of a finished match's entrant, or None if its expert is not today's."""
        setup, *lines = record
        assert setup.type == "setup"
        game = setup.load_game()
        if not (game.expert and game.expert.luck and game.expert.name == setup.value_function):
            return None
        played = PlayedAgainstBots.of(setup, lines)
        is_worth_a_process = self._seconds_here >= WAITS.luck_worth_a_process
        if self._may_use_other_cores and is_worth_a_process and not prompted_among(setup.players):
            with suppress(Stop):  # If that process fails, it is measured here.
                return await asyncio.wrap_future(on_another_core(total_luck, game, played))
        async with self._busy:
            started = time.monotonic()
            total = 0.0
            for luck in lucks_of(game, played):
                total += luck
                await asyncio.sleep(0)
            self._seconds_here += time.monotonic() - started
        return round(total, _DIGITS)


class PlayedAgainstBots(NamedTuple):
    """All that decides the luck of a match between one entrant and built-in bots."""

    seed: int
    players: list[str]
    entrant: str
    rivals: dict[str, str]  # the name of each one's bot
    decisions: list[Decision]  # the entrant's
    moves: int  # THOROUGH or QUICK

    @classmethod
    def of(cls, setup: Setup, lines: Iterable[Line]) -> Self:
        [entrant] = setup.scored
        others = [player for player in setup.players if player.id != entrant]
        is_thorough = prompted_among(setup.players) or (setup.round or 0) <= _THOROUGH_ROUNDS
        return cls(
            seed=setup.seed,
            players=[player.id for player in setup.players],
            entrant=entrant,
            rivals={player.id: player.builtin.name for player in others if player.builtin},
            decisions=[line.decisions[entrant] for line in lines if line.type == "step"],
            moves=THOROUGH if is_thorough else QUICK,
        )


def lucks_of(game: AnyGame, played: PlayedAgainstBots) -> Iterator[float]:
    """The luck of each step of a match."""
    assert game.expert and game.expert.luck
    bots = {name: game.builtin_bots[bot] for name, bot in played.rivals.items()}
    start = Stepper.start(game, played.players, bots, played.seed)
    worlds = Worlds(game.expert.luck, start, played.entrant, played.rivals, played.moves)
    return worlds.lucks(played.decisions)


def total_luck(game: AnyGame, played: PlayedAgainstBots) -> float:
    """The luck of a whole match."""
    total = 0.0
    for luck in lucks_of(game, played):
        total += luck
    return round(total, _DIGITS)


class Outlook(NamedTuple):
    """The score that a player can expect after one decision."""

    expected: float  # before chance and the rivals have had their say
    real: float  # and after that

    @property
    def luck(self) -> float:
        return self.real - self.expected


class Worlds:
    """The hidden worlds of one player. `start` decides for the `rivals`, whose bots are named."""

    def __init__(
        self,
        model: LuckModel,
        start: Stepper,
        player: str,
        rivals: Mapping[str, str],
        moves: int = THOROUGH,
    ) -> None:
        self._model = model
        self._player = player
        self._rivals = rivals
        self._seed = start.seed
        self._evaluator = model.outlooks()
        self._steps = 0
        self._chance = Chance(start.seed, "luck")
        self._worlds = [start]  # The real one is always the first.
        share = _SPENDING_PACE / (start.game.most_decisions() or 1)
        self._share = min(_MOST_SHARE, max(_LEAST_SHARE, share))
        self._budget = moves / (1 + len(rivals))  # the steps that all worlds may still take
        for seed in map(self._chance.draw, range(1, self._wanted)):
            other = model.other_start(start.position, player, seed)
            self._worlds.append(Stepper(start.game, other, seed, start.bots))

    @property
    def _wanted(self) -> int:
        """How many worlds the next step has. With only the real one, it has no luck."""
        wanted = min(_MOST_WORLDS, round(self._budget * self._share))
        return wanted if wanted >= _FEWEST_WORLDS else 1

    def lucks(self, decisions: Iterable[Decision]) -> Iterator[float]:
        """The luck of each of these decisions, for as long as any is measured."""
        for decision in decisions:
            if self._wanted == 1:
                return
            yield self.step(decision).luck

    def step(self, decision: Decision) -> Outlook:
        """Plays the player's next decision in every world."""
        real = self._worlds[0]
        player = self._player
        self._evaluator.follow(real.observe(player), decision.action)
        parents = self._parents()
        self._budget -= len(parents)
        children = [real.fork(real.position, self._seed)]
        for number, parent in enumerate(parents[1:]):
            seed = self._chance.draw(self._steps, number)
            children.append(parent.fork(self._model.reseeded(parent.position, seed), seed))
        for child in children:
            child.step({player: decision})
        outlooks, self._worlds = _value_children(children, player, self._evaluator, self._rivals)
        self._steps += 1
        return Outlook(fmean(outlooks), outlooks[0])

    def _parents(self) -> list[Stepper]:
        """The parent of each child of the next step.

        Every world is used equally often. If there are too many, some are dropped at random.
        """
        real, *others = self._worlds
        wanted = self._wanted
        if len(self._worlds) <= wanted:
            return self._worlds * round(wanted / len(self._worlds))
        order = sorted(range(len(others)), key=lambda n: self._chance.draw("keep", self._steps, n))
        return [real, *(others[number] for number in order[: wanted - 1])]


def _value_children(
    children: Sequence[Stepper], player: str, evaluator: Outlooks, rivals: Mapping[str, str]
) -> tuple[list[float], list[Stepper]]:
    """Each child's value, and those children that the player cannot tell from the first."""
    values: dict[int, float] = {}  # by the child's number
    observations: list[Json] = []  # Many children give the same one, which is valued only once.
    observation_of: dict[int, int] = {}  # its index, for each child in which play goes on
    for number, child in enumerate(children):
        outcome = child.outcome or child.game.decided(child.position, [player])
        if outcome:
            values[number] = outcome.score(player)
            continue
        seen = child.observe(player)
        if seen not in observations:
            observations.append(seen)
        observation_of[number] = observations.index(seen)
    outlooks = evaluator.outlooks(observations, rivals) if observations else []
    real_index = observation_of.get(0)
    alike = []
    for number, index in observation_of.items():
        values[number] = outlooks[index]
        if index == real_index:
            alike.append(children[number])
    return [values[number] for number in range(len(children))], alike
