"""The kinds of evaluation. Each says who plays whom, and what scores the matches."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from math import ceil

from robotwars_agents.errors import BadRecord
from robotwars_agents.evaluation.comparison import ComparisonScorer
from robotwars_agents.evaluation.design import Design, KeyedEntrant
from robotwars_agents.evaluation.leaderboard import LeaderboardScorer
from robotwars_agents.evaluation.schedule import ScheduledMatch, Seat
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import AnyGame

_MOST_PAIRS_AHEAD = 8  # Pairs begun past a verdict are paid for and never used.


Scorer = LeaderboardScorer | ComparisonScorer  # Each takes whole rounds, in scheduled order.


class Kind(ABC):
    """A design's schedule and scoring. A longer schedule always begins with the shorter one."""

    name: str
    noun = "an evaluation"  # Kinds with the same noun may share a folder.
    has_opponents = True  # Otherwise the entrants meet each other.
    stops_early = False

    def __init__(self, design: Design) -> None:
        self.design = design

    def rounds(self) -> Iterator[list[ScheduledMatch]]:
        """Each round has its own seed, and gives every entrant as many matches."""
        for index in range(self.round_count):
            seed = Chance(self.design.seed, "round").draw(index) % 1_000_000_000
            yield [
                ScheduledMatch.of(self.design, index, self._match_seed(seed, seats), seats)
                for seats in self._seatings(index, seed)
            ]

    @property
    def shares_seeds(self) -> bool:
        """Whether a round's matches are all played on its seed, and so are not independent."""
        return True

    def _match_seed(self, seed: int, seats: list[Seat]) -> int:
        if self.shares_seeds:
            return seed
        return Chance(seed, "match").draw(*(seat.entrant.key for seat in seats)) % 1_000_000_000

    @cached_property
    def round_size(self) -> int:
        return len(self._seatings(0, 0))

    @property
    def round_count(self) -> int:
        return self.design.matches

    def rounds_ahead(self, at_once: int) -> int:
        """How many rounds may be under way, so that one long match leaves no worker idle."""
        return 1 + ceil(4 * at_once / self.round_size)

    def scorer(self, game: AnyGame) -> Scorer:
        return LeaderboardScorer(self.design, game, rated=False)

    @abstractmethod
    def _seatings(self, index: int, seed: int) -> list[list[Seat]]: ...


class Gauntlet(Kind):
    """Every entrant meets the opponents in turn, and moves one seat along with each lap."""

    name = "gauntlet"

    def _seatings(self, index: int, seed: int) -> list[list[Seat]]:
        opponents, shift = self._opponents(index, seed)
        rivals = [Seat(rival, scored=False) for rival in opponents]
        return [_rotated([Seat(each, True), *rivals], shift) for each in self.design.entrants]

    def _opponents(self, index: int, seed: int) -> tuple[list[KeyedEntrant], int]:
        lap, place = divmod(index, len(self.design.opponents))
        return self.design.opponents[place], lap


class ABTest(Gauntlet):
    """Two entrants meet the same opponents on the same seeds, until there is a verdict."""

    name, noun, stops_early = "ab", "a comparison", True

    def rounds_ahead(self, at_once: int) -> int:
        return min(ceil(at_once / self.round_size), _MOST_PAIRS_AHEAD)

    def scorer(self, game: AnyGame) -> Scorer:
        return ComparisonScorer(self.design, game)

    def _opponents(self, index: int, seed: int) -> tuple[list[KeyedEntrant], int]:
        # Drawn rather than taken in turn: the test needs every pair to be alike in distribution.
        chance = Chance(seed, "pair")
        return chance.pick(self.design.opponents, "opponents"), chance.draw("seat")


class Tournament(Kind):
    """The entrants meet each other, and get ratings."""

    name, has_opponents = "tournament", False

    @property
    def shares_seeds(self) -> bool:
        return self.design.schedule_version == 1

    def scorer(self, game: AnyGame) -> Scorer:
        design = self.design
        each = self.round_size * design.seats // len(design.entrants)
        return LeaderboardScorer(
            design, game, rated=True, per_seed=each if self.shares_seeds else 1
        )

    @property
    def round_count(self) -> int:
        design = self.design
        return ceil(design.matches * len(design.entrants) / (self.round_size * design.seats))

    def _seatings(self, index: int, seed: int) -> list[list[Seat]]:
        # In order of key, so that neither names nor the order of the flags changes a match.
        by_key = {e.key: Seat(e, True) for e in sorted(self.design.entrants, key=lambda e: e.key)}
        everyone, size = list(by_key.values()), self.design.seats
        if size in (2, len(everyone)):
            return [_rotated(list(seats), index) for seats in combinations(everyone, size)]
        ring = [by_key[key] for key in Chance(seed, "tables").shuffled(list(by_key))]
        return [_rotated(ring, start)[:size] for start in range(len(ring))]


SUITE_FORMATS: dict[str, type[Kind]] = {kind.name: kind for kind in (Gauntlet, Tournament)}


def kind_of(design: Design) -> Kind:
    """The schedule and scoring that a design names."""
    kind = ABTest if design.kind == ABTest.name else SUITE_FORMATS.get(design.kind)
    if not kind or (kind.has_opponents and not design.opponents):
        raise BadRecord("evaluation.jsonl: is damaged: its kind or its opponents are missing")
    return kind(design)


def _rotated(seats: list[Seat], by: int) -> list[Seat]:
    return seats[by % len(seats) :] + seats[: by % len(seats)]
