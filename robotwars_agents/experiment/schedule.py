"""One match of an evaluation, as it is known before it is played."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from robotwars_agents.experiment.identity import digest
from robotwars_agents.experiment.spec import Experiment, KeyedEntrant
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.match.lines import Setup
from robotwars_agents.match.migration import grammar_as_keyed
from robotwars_agents.match.puzzle import Puzzle
from robotwars_agents.match.record import MATCHES_FOLDER, Record, open_record
from robotwars_agents.match.setup import new_setup
from robotwars_agents.players.script import ScriptEntrant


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

    @classmethod
    def of(cls, design: Experiment, index: int, seed: int, seats: list[Seat]) -> Self:
        key = digest([_rules(design), index, seed, [(s.entrant.key, s.scored) for s in seats]])
        named = dict(zip(neutral_names(len(seats)), seats, strict=True))
        return cls(key, index + 1, seed, named, superseded=design.superseded.get(key))

    @classmethod
    def of_puzzle(
        cls, design: Experiment, index: int, puzzle: Puzzle, entrant: KeyedEntrant
    ) -> Self:
        """Its key does not depend on its place, so adding a puzzle asks only the new one."""
        seats = {
            name: Seat(KeyedEntrant(player=ScriptEntrant(id=name), key=""), scored=False)
            for name in puzzle.players
        }
        seats[puzzle.solver] = Seat(entrant, scored=True)
        key = digest([_rules(design), puzzle.model_dump(), entrant.key])
        return cls(key, index + 1, puzzle.seed, seats, puzzle, design.superseded.get(key))

    @property
    def folder(self) -> str:
        return self.superseded or f"{MATCHES_FOLDER}/{self.key}"

    def record(self, out: Path | None) -> Record:
        return open_record(out and out / self.folder)

    def set_up(self, design: Experiment, game: AnyGame) -> Setup:
        players = [
            seat.entrant.player.model_copy(update={"id": neutral, "entrant": seat.name})
            for neutral, seat in self.seats.items()
        ]
        setup = new_setup(design, game, players, self.seed)
        setup.scored = [neutral for neutral, seat in self.seats.items() if seat.scored]
        setup.round, setup.puzzle = self.round, self.puzzle
        return setup


def _rules(design: Experiment) -> list[object]:
    rules: list[object] = [design.game, design.game_version, design.settings, design.reask]
    rules += grammar_as_keyed(design.grammar_version)
    return rules + ([design.game_source] if design.game_source else [])


def neutral_names(seats: int) -> list[str]:
    """What the players of an evaluation's match are called in the game."""
    return [f"player-{number}" for number in range(1, seats + 1)]
