"""An experiment's matches, as they are known before they are played."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import ceil
from typing import Self, TypeVar

from robotwars_agents.experiment.spec import (
    MAX_MATCHES,
    SEEDS_IN_A_RANGE,
    Experiment,
    KeyedEntrant,
    digest,
)
from robotwars_agents.experiment.statistics.ladder import (
    TOP,
    Climb,
    Result,
    rounds_in_a_stage,
    rounds_known_at,
)
from robotwars_agents.experiment.statistics.sequential import SequentialTest, new_test
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.experts.ladder import ladder_of
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.match.lines import Setup
from robotwars_agents.match.migration.folders import grammar_as_keyed
from robotwars_agents.match.puzzle import Puzzle
from robotwars_agents.match.record import MATCHES_FOLDER
from robotwars_agents.match.setup import new_setup
from robotwars_agents.players.script import ScriptEntrant

T = TypeVar("T")

_WASTE_FOR_EACH_PAIR = 0.24  # This keeps the pairs begun past a verdict under a fifth of all.


@dataclass(frozen=True)
class Seat:
    """One place in a match. An opponent's is not `scored`."""

    entrant: KeyedEntrant
    scored: bool

    @property
    def name(self) -> str:
        return self.entrant.player.id


@dataclass(frozen=True)
class ScheduledMatch:
    """Who plays whom on which seed. Its key names its folder, and changes with any of that."""

    key: str
    round: int
    seed: int
    seats: dict[str, Seat]  # by neutral name, since a real one gives a strategy away
    puzzle: Puzzle | None = None
    superseded: str | None = None  # where its record is, if a newer run has set it aside
    value_function: str | None = None  # what measures its entrant's luck, if anything does
    rung: int | None = None  # on a ladder

    @classmethod
    def of(
        cls,
        experiment: Experiment,
        index: int,
        seed: int,
        seats: list[Seat],
        rung: int | None = None,
    ) -> Self:
        seating = [(seat.entrant.key, seat.scored) for seat in seats]
        key = digest([_rules_for_key(experiment), index, seed, seating])
        named = dict(zip(neutral_names(len(seats)), seats, strict=True))
        rivals = [seat.entrant for seat in seats if not seat.scored]
        return cls(
            key,
            index + 1,
            seed,
            named,
            superseded=experiment.superseded.get(key),
            value_function=experiment.luck_measure_against(rivals),
            rung=rung,
        )

    @classmethod
    def of_puzzle(
        cls, experiment: Experiment, index: int, puzzle: Puzzle, entrant: KeyedEntrant
    ) -> Self:
        """The match in which an entrant is asked one puzzle.

        Its key does not depend on its round, so adding a puzzle asks only the new one.
        """
        seats = {
            name: Seat(KeyedEntrant(player=ScriptEntrant(id=name), key=""), scored=False)
            for name in puzzle.players
        }
        seats[puzzle.solver] = Seat(entrant, scored=True)
        key = digest([_rules_for_key(experiment), puzzle.model_dump(), entrant.key])
        return cls(key, index + 1, puzzle.seed, seats, puzzle, experiment.superseded.get(key))

    @property
    def folder(self) -> str:
        return self.superseded or f"{MATCHES_FOLDER}/{self.key}"

    def set_up(self, experiment: Experiment, game: AnyGame) -> Setup:
        players = [
            seat.entrant.player.model_copy(update={"id": neutral, "entrant": seat.name})
            for neutral, seat in self.seats.items()
        ]
        setup = new_setup(experiment, game, players, self.seed)
        setup.scored = [neutral for neutral, seat in self.seats.items() if seat.scored]
        setup.round = self.round
        setup.puzzle = self.puzzle
        setup.value_function = self.value_function
        return setup


class Schedule:
    """Rounds, each of which gives every entrant as many matches.

    A longer schedule always begins with the shorter one. On a ladder the opponents follow from
    earlier results, which must be given to `note`.
    """

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._puzzles = experiment.puzzles
        if self._puzzles and experiment.stops_at_verdict:
            # Shuffled, since the test needs every pair to be alike in distribution.
            by_name = {puzzle.name: puzzle for puzzle in self._puzzles}
            order = Chance(experiment.seed, "order").shuffled(list(by_name))
            self._puzzles = [by_name[name] for name in order]
        self._climb = Climb(ladder_of(experiment.load_game())) if experiment.is_ladder else None

    def note(self, entrant: str, number: int, result: Result) -> None:
        """Takes the result of a finished match on a ladder."""
        if self._climb:
            self._climb.add(entrant, number, result)

    def rounds_needed_for(self, number: int) -> int:
        """How many rounds must be noted before this one is known."""
        return rounds_known_at(number) if self._climb else 0

    def possible_matches(self, number: int) -> list[ScheduledMatch]:
        """Each match that this round may have, whatever the earlier results."""
        if not self._climb:
            return self.round(number)
        return [
            self._on_rung(number, entrant, rung)
            for entrant in self._experiment.entrants
            for rung in range(1, TOP + 1)
        ]

    def rounds(self) -> Iterator[list[ScheduledMatch]]:
        return map(self.round, range(1, self.round_count + 1))

    def round(self, number: int) -> list[ScheduledMatch]:
        experiment = self._experiment
        index = number - 1
        if self._puzzles:
            return [
                ScheduledMatch.of_puzzle(experiment, index, self._puzzles[index], entrant)
                for entrant in experiment.entrants
            ]
        if self._climb:
            return [
                self._on_rung(number, each, self._rung(self._climb, number, each))
                for each in experiment.entrants
            ]
        seed = self._seed(index)
        if experiment.opponents:
            tables = self._against_opponents(index, seed)
            return [ScheduledMatch.of(experiment, index, seed, seats) for seats in tables]
        return [
            ScheduledMatch.of(experiment, index, self._table_seed(seed, seats), seats)
            for seats in self._against_each_other(index, seed)
        ]

    @cached_property
    def round_size(self) -> int:
        if self._experiment.is_tournament:
            return len(self._against_each_other(0, 0))
        return len(self._experiment.entrants)

    @property
    def round_count(self) -> int:
        experiment = self._experiment
        if experiment.is_tournament:
            seats_a_round = self.round_size * experiment.seats
            return ceil(experiment.matches * len(experiment.entrants) / seats_a_round)
        if self._puzzles:
            return min(experiment.matches, len(self._puzzles))
        return experiment.matches

    @property
    def total(self) -> int:
        """The number of matches, if the experiment is played to its end."""
        return self.round_count * self.round_size

    def matches_each(self, rounds: int) -> int:
        """How many matches an entrant plays in this many rounds."""
        experiment = self._experiment
        if experiment.is_tournament:
            return rounds * self.round_size * experiment.seats // len(experiment.entrants)
        return rounds

    def decisions_each(self, game: AnyGame) -> int:
        """How often one entrant can be asked in a match."""
        return 1 if self._puzzles else game.most_decisions()

    def rounds_ahead(self, at_once: int, scored: int, test: SequentialTest | None = None) -> int:
        """How many rounds may be under way, so that one long match leaves no worker idle.

        A comparison gets the rounds that it needs whatever they show, and a few that may be wasted.
        """
        stage = MAX_MATCHES  # Only a ladder has stages, which cannot overlap.
        if self._climb:
            stage = rounds_in_a_stage(min(scored, self.round_count // 2))
        if not self._experiment.stops_at_verdict:
            return min(stage, 1 + ceil(4 * at_once / self.round_size))
        most = min(stage, ceil(at_once / self.round_size))
        if test is None:
            test = new_test(self._experiment)
        needed = test.least_to_go(most)
        return min(most, needed + int(_WASTE_FOR_EACH_PAIR * (scored + needed)))

    def _seed(self, index: int) -> int:
        drawn = Chance(self._experiment.seed, "round").draw(index)
        return self._experiment.first_seed + drawn % SEEDS_IN_A_RANGE

    def _rung(self, climb: Climb, number: int, entrant: KeyedEntrant) -> int:
        """The rung that an entrant meets in a round.

        Both sides of a comparison meet the same rung, which is drawn as any opponent is.
        """
        experiment = self._experiment
        index = number - 1
        if not experiment.stops_at_verdict:
            rungs = climb.rungs([entrant.player.id], number)
            return rungs[index // 2 % 2]  # The two rungs take turns, for two rounds each.
        both = [each.player.id for each in experiment.entrants]
        return Chance(self._seed(index), "pair").pick(climb.rungs(both, number), "opponent")

    def _on_rung(self, number: int, entrant: KeyedEntrant, rung: int) -> ScheduledMatch:
        """An entrant's match against one rung of a ladder."""
        experiment = self._experiment
        index = number - 1
        if experiment.stops_at_verdict:
            seed = self._seed(index)
            shift = Chance(seed, "pair").draw("seat")
        else:  # An evaluation plays each seed twice, from different seats.
            seed = self._seed(index // 2)
            shift = index
        rivals = [Seat(rival, scored=False) for rival in experiment.opponents[rung - 1]]
        seats = rotated([Seat(entrant, scored=True), *rivals], shift)
        return ScheduledMatch.of(experiment, index, seed, seats, rung)

    def _against_opponents(self, index: int, seed: int) -> list[list[Seat]]:
        """The seats of each match in a gauntlet's round.

        Everyone meets the opponents in turn, and moves one seat along with each lap.
        """
        line_ups = self._experiment.opponents
        shift, place = divmod(index, len(line_ups))
        opponents = line_ups[place]
        if self._experiment.stops_at_verdict:
            # Drawn instead, since the test needs every pair to be alike in distribution.
            opponents, shift = drawn_line_up(line_ups, seed)
        rivals = [Seat(rival, scored=False) for rival in opponents]
        return [
            rotated([Seat(entrant, scored=True), *rivals], shift)
            for entrant in self._experiment.entrants
        ]

    def _against_each_other(self, index: int, seed: int) -> list[list[Seat]]:
        """The seats of each match in a tournament's round."""
        # In order of key, so that neither names nor the order of the flags changes a match.
        entrants = sorted(self._experiment.entrants, key=lambda entrant: entrant.key)
        by_key = {entrant.key: Seat(entrant, scored=True) for entrant in entrants}
        everyone = list(by_key.values())
        size = self._experiment.seats
        if size in (2, len(everyone)):
            shifts = range(size) if self._repeats_deals else [index]
            tables = combinations(everyone, size)
            return [rotated(list(seats), shift) for seats in tables for shift in shifts]
        ring = [by_key[key] for key in Chance(seed, "tables").shuffled(list(by_key))]
        return [rotated(ring, start)[:size] for start in range(len(ring))]

    def _table_seed(self, seed: int, seats: list[Seat]) -> int:
        experiment = self._experiment
        if experiment.tables_share_seeds or (self._repeats_deals and experiment.seats > 2):
            return seed
        keys = [seat.entrant.key for seat in seats]
        if self._repeats_deals:
            keys.sort()
        return Chance(seed, "match").draw(*keys) % SEEDS_IN_A_RANGE

    @cached_property
    def _repeats_deals(self) -> bool:
        """Whether a tournament's entrants each play every seat of a seed.

        A payoff depends on the role or the hand that the seed deals to a seat.
        """
        return self._experiment.load_game().has_payoffs


def drawn_line_up(line_ups: list[list[T]], seed: int) -> tuple[list[T], int]:
    """The opponents that a seed gives, and by how many seats everyone is moved along."""
    chance = Chance(seed, "pair")
    return chance.pick(line_ups, "opponents"), chance.draw("seat")


def rotated(seats: list[T], by: int) -> list[T]:
    """The seats, moved along."""
    first = by % len(seats)
    return seats[first:] + seats[:first]


def _rules_for_key(experiment: Experiment) -> list[object]:
    rules: list[object] = [
        experiment.game,
        experiment.game_version,
        experiment.settings,
        experiment.reask,
    ]
    rules += grammar_as_keyed(experiment.grammar_version)
    if experiment.game_source:
        rules.append(experiment.game_source)
    return rules


def neutral_names(seats: int) -> list[str]:
    """What the players of an evaluation's match are called in the game."""
    return [f"player-{number}" for number in range(1, seats + 1)]
