"""Who plays whom on which seed. A longer schedule always begins with the shorter one."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from math import ceil

from robotwars_agents.evaluation.contestants import digest
from robotwars_agents.evaluation.design import Contestant, Design
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.match.lines import Setup
from robotwars_agents.match.setup import new_setup

MATCHES_FOLDER = "matches"


@dataclass(frozen=True)
class Seat:
    contestant: Contestant
    scored: bool

    @property
    def name(self) -> str:
        return self.contestant.player.id


@dataclass(frozen=True)
class Fixture:
    key: str  # names its folder
    round: int
    seed: int
    seats: dict[str, Seat]  # by neutral name, since a real one gives a strategy away

    def set_up(self, design: Design, game: AnyGame) -> Setup:
        players = [
            seat.contestant.player.model_copy(update={"id": neutral, "entrant": seat.name})
            for neutral, seat in self.seats.items()
        ]
        setup = new_setup(game, players, self.seed, design.reask, design.limits, design.models_file)
        setup.scored = [neutral for neutral, seat in self.seats.items() if seat.scored]
        return setup


def rounds(design: Design) -> Iterator[list[Fixture]]:
    """Each round is played on one seed, and gives every entrant as many matches."""
    for index in range(round_count(design)):
        seed = Chance(design.seed, "round").draw(index) % 1_000_000_000
        tables = _tournament if design.kind == "tournament" else _gauntlet
        yield [_fixture(design, index, seed, seats) for seats in tables(design, index, seed)]


def round_count(design: Design) -> int:
    if design.kind != "tournament":
        return design.matches
    return ceil(design.matches * len(design.entrants) / (_round_size(design) * design.seats))


def match_count(design: Design) -> int:
    return round_count(design) * _round_size(design)


def neutral_names(seats: int) -> list[str]:
    return [f"player-{number}" for number in range(1, seats + 1)]


def _round_size(design: Design) -> int:
    return len(_tournament(design, 0, 0) if design.kind == "tournament" else design.entrants)


def _gauntlet(design: Design, index: int, seed: int) -> list[list[Seat]]:
    lap, place = divmod(index, len(design.opponents))
    line_up = design.opponents[place]
    if design.kind == "ab":
        # Drawn rather than taken in turn: the test needs every pair to be alike in distribution.
        chance = Chance(seed, "pair")
        line_up, lap = chance.pick(design.opponents, "opponents"), chance.draw("seat")
    rivals = [Seat(rival, scored=False) for rival in line_up]
    return [_rotated([Seat(entrant, scored=True), *rivals], lap) for entrant in design.entrants]


def _tournament(design: Design, index: int, seed: int) -> list[list[Seat]]:
    # In order of key, so that neither names nor the order of the flags changes a match.
    by_key = {e.key: Seat(e, scored=True) for e in sorted(design.entrants, key=lambda e: e.key)}
    everyone, size = list(by_key.values()), design.seats
    if size in (2, len(everyone)):
        return [_rotated(list(table), index) for table in combinations(everyone, size)]
    ring = [by_key[key] for key in Chance(seed, "tables").shuffled(list(by_key))]
    return [_rotated(ring, start)[:size] for start in range(len(ring))]


def _rotated(seats: list[Seat], by: int) -> list[Seat]:
    return seats[by % len(seats) :] + seats[: by % len(seats)]


def _fixture(design: Design, index: int, seed: int, seats: list[Seat]) -> Fixture:
    rules = [design.game, design.game_version, design.settings, design.reask]
    key = digest([rules, index, seed, [(seat.contestant.key, seat.scored) for seat in seats]])
    named = dict(zip(neutral_names(len(seats)), seats, strict=True))
    return Fixture(key, index + 1, seed, named)
