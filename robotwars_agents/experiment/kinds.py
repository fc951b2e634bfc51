"""The kinds of evaluation. Each says who plays whom, and what scores the matches."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property
from itertools import combinations
from math import ceil
from typing import Literal

from robotwars_agents.errors import BadRecord
from robotwars_agents.experiment.comparison import ComparisonScorer
from robotwars_agents.experiment.leaderboard import LeaderboardScorer
from robotwars_agents.experiment.schedule import ScheduledMatch, Seat
from robotwars_agents.experiment.spec import SEEDS_IN_A_RANGE, Experiment, KeyedEntrant
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.match.puzzle import Puzzle

_WASTE_FOR_EACH_PAIR = 0.24  # This keeps the pairs begun past a verdict under a fifth of all.


Scorer = LeaderboardScorer | ComparisonScorer  # Each takes whole rounds, in scheduled order.


class Kind(ABC):
    """A design's schedule and scoring. A longer schedule always begins with the shorter one."""

    name: str
    needs: Literal["opponents", "seats", "puzzles"]  # the key of a suite that only this kind reads
    noun = "an evaluation"  # Kinds with the same noun may share a folder.
    least_entrants = 1
    stops_early = False

    def __init__(self, design: Experiment) -> None:
        self.design = design

    @abstractmethod
    def rounds(self) -> Iterator[list[ScheduledMatch]]:
        """Each round gives every entrant as many matches."""

    @cached_property
    def round_size(self) -> int:
        return len(next(self.rounds()))

    @property
    def round_count(self) -> int:
        return self.design.matches

    @property
    def shares_seeds(self) -> bool:
        """Whether a round's matches are all played on its seed, and so are not independent."""
        return True

    def rounds_ahead(self, at_once: int, scored: int, scorer: Scorer | None = None) -> int:
        """How many rounds may be under way, so that one long match leaves no worker idle."""
        return 1 + ceil(4 * at_once / self.round_size)

    def decisions_each(self, game: AnyGame) -> int:
        """How often one entrant can be asked in a match."""
        return game.most_decisions()

    def scorer(self, game: AnyGame) -> Scorer:
        return LeaderboardScorer(self.design, game, rated=False)


class _WholeMatches(Kind):
    """Matches that are played from the start. Each round has its own seed."""

    def rounds(self) -> Iterator[list[ScheduledMatch]]:
        for index in range(self.round_count):
            drawn = Chance(self.design.seed, "round").draw(index)
            seed = self.design.first_seed + drawn % SEEDS_IN_A_RANGE
            yield [
                ScheduledMatch.of(self.design, index, self._match_seed(seed, seats), seats)
                for seats in self._seatings(index, seed)
            ]

    @cached_property
    def round_size(self) -> int:
        return len(self._seatings(0, 0))

    def _match_seed(self, seed: int, seats: list[Seat]) -> int:
        if self.shares_seeds:
            return seed
        return Chance(seed, "match").draw(*(seat.entrant.key for seat in seats)) % SEEDS_IN_A_RANGE

    @abstractmethod
    def _seatings(self, index: int, seed: int) -> list[list[Seat]]: ...


class _UntilVerdict(Kind):
    """A comparison of two entrants, which stops once it has a verdict."""

    noun, stops_early = "a comparison", True

    def rounds_ahead(self, at_once: int, scored: int, scorer: Scorer | None = None) -> int:
        """Those that are needed whatever they show, and a few more that may be wasted."""
        most = ceil(at_once / self.round_size)
        needed = (scorer or self.scorer(self.design.load_game())).surely_needed(most)
        return min(most, needed + int(_WASTE_FOR_EACH_PAIR * (scored + needed)))

    def scorer(self, game: AnyGame) -> Scorer:
        return ComparisonScorer(self.design, game)


class Gauntlet(_WholeMatches):
    """Every entrant meets the opponents in turn, and moves one seat along with each lap."""

    name, needs = "gauntlet", "opponents"

    def _seatings(self, index: int, seed: int) -> list[list[Seat]]:
        opponents, shift = self._opponents(index, seed)
        rivals = [Seat(rival, scored=False) for rival in opponents]
        return [_rotated([Seat(each, True), *rivals], shift) for each in self.design.entrants]

    def _opponents(self, index: int, seed: int) -> tuple[list[KeyedEntrant], int]:
        lap, place = divmod(index, len(self.design.opponents))
        return self.design.opponents[place], lap


class ABTest(_UntilVerdict, Gauntlet):
    """Two entrants meet the same opponents on the same seeds, until there is a verdict."""

    name = "ab"

    def _opponents(self, index: int, seed: int) -> tuple[list[KeyedEntrant], int]:
        # Drawn rather than taken in turn: the test needs every pair to be alike in distribution.
        chance = Chance(seed, "pair")
        return chance.pick(self.design.opponents, "opponents"), chance.draw("seat")


class Tournament(_WholeMatches):
    """The entrants meet each other, and get ratings."""

    name, needs, least_entrants = "tournament", "seats", 2

    @property
    def shares_seeds(self) -> bool:
        return self.design.tables_share_seeds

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


class Puzzles(Kind):
    """Every entrant is asked each puzzle once, in the suite's order."""

    name, needs = "puzzles", "puzzles"

    def rounds(self) -> Iterator[list[ScheduledMatch]]:
        design = self.design
        for index, puzzle in enumerate(self._puzzles()[: design.matches]):
            yield [ScheduledMatch.of_puzzle(design, index, puzzle, e) for e in design.entrants]

    def decisions_each(self, game: AnyGame) -> int:
        return 1

    def _puzzles(self) -> list[Puzzle]:
        return self.design.puzzles


class PuzzleABTest(_UntilVerdict, Puzzles):
    """Two entrants are asked the same puzzles, until there is a verdict."""

    name = "ab-puzzles"

    def _puzzles(self) -> list[Puzzle]:
        # Shuffled, since the test needs every pair to be alike in distribution.
        by_name = {puzzle.name: puzzle for puzzle in self.design.puzzles}
        return [by_name[name] for name in Chance(self.design.seed, "order").shuffled(list(by_name))]


SUITE_FORMATS: dict[str, type[Kind]] = {kind.name: kind for kind in (Gauntlet, Tournament, Puzzles)}
COMPARISONS: dict[str, type[Kind]] = {Gauntlet.name: ABTest, Puzzles.name: PuzzleABTest}
_KINDS = SUITE_FORMATS | {kind.name: kind for kind in COMPARISONS.values()}


def kind_of(design: Experiment) -> Kind:
    """The schedule and scoring that a design names."""
    if not (kind := _KINDS.get(design.kind)) or not getattr(design, kind.needs):
        raise BadRecord("evaluation.jsonl: is damaged: its kind or its opponents are missing")
    return kind(design)


def _rotated(seats: list[Seat], by: int) -> list[Seat]:
    return seats[by % len(seats) :] + seats[: by % len(seats)]
