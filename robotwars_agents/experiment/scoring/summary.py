"""What evaluations and comparisons have in common."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any, Literal

from robotwars_agents.experiment.scoring.rows import Row, by_match
from robotwars_agents.experiment.scoring.scorecard import mean_score_interval
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.experiment.statistics.intervals import Interval
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.match.account import FREE, Bill
from robotwars_agents.match.provenance import Provenance
from robotwars_agents.review.findings import Findings


@dataclass(frozen=True)
class SeatRecord:
    """How the player in one seat did, whoever that was."""

    score: float
    interval: Interval
    wins: int


@dataclass(frozen=True)
class Balance:
    """The length and the endings of the scored matches, and how each seat did."""

    turns: float | None  # This and `decisions` are means for one match.
    decisions: float | None
    endings: dict[str, int]
    seats: dict[str, SeatRecord]  # Empty if the order of the seats does not matter in this game.
    most_players: int = 0  # in any one match


@dataclass(frozen=True)
class Reused:
    """The matches that came from a cache, and what they took when they were played."""

    matches: int = 0
    calls: int = 0
    cost_usd: float | None = 0


@dataclass(frozen=True)
class Summary:
    """The result of many matches: how far the schedule got, and what it cost."""

    status: Literal["finished", "stopped"]
    game: str
    seed: int
    out: str | None
    matches: int  # scored
    unscored: int  # begun, but after the last whole round or after the verdict
    calls: int
    cost_usd: float | None  # of every match, scored or not
    notes: list[str]
    reason: str | None  # why it stopped
    balance: Balance  # of the scored matches
    failed_gates: list[str]
    # What some known bots score against the same opponents, where that has been measured.
    references: dict[str, float] = field(default_factory=dict, kw_only=True)
    suite: str = field(default="", kw_only=True)  # its name, if it has one
    settings: dict[str, Any] = field(default_factory=dict, kw_only=True)
    schedule: str = field(default="", kw_only=True)  # A baseline's must be the same.
    conditions: dict[str, int | None] = field(default_factory=dict, kw_only=True)  # in `schedule`
    dates: list[str] = field(default_factory=list, kw_only=True)  # of the scored matches, in UTC
    releases: list[str] = field(default_factory=list, kw_only=True)  # that played them
    unanswered: int = field(default=0, kw_only=True)  # those of `calls` that brought no reply
    reused: Reused = field(default=Reused(), kw_only=True)  # not in `calls` or `cost_usd`
    too_lucky: list[str] = field(default_factory=list, kw_only=True)  # entrants that may cheat
    findings: list[Findings] = field(default_factory=list, kw_only=True)  # as `explain` gives them


def balance_of(rows: Sequence[Row], game: AnyGame) -> Balance:
    """What the scored matches say about the game itself."""
    matches = list(by_match(rows))
    if not matches:
        return Balance(None, None, {}, {})
    seats = {}
    for index, seat in enumerate(game.seats):
        in_seat = [its_rows[index] for _, its_rows in matches]
        score = fmean(row.score or 0 for row in in_seat)
        wins = sum(row.won for row in in_seat)
        seats[seat] = SeatRecord(score, mean_score_interval(in_seat), wins)
    return Balance(
        turns=fmean(match.turns for match, _ in matches),
        decisions=sum(row.decisions for row in rows) / len(matches),
        endings=dict(Counter(str(match.ending) for match, _ in matches).most_common()),
        seats=seats,
        most_players=max(len(its_rows) for _, its_rows in matches),
    )


def total_bill(rows: Iterable[Row]) -> Bill:
    """The bills of these rows, added up. If one player's cost is unknown, so is the total's."""
    total = FREE
    for row in rows:
        if row.bill.calls or row.count("replies"):
            total += replace(row.bill, lacks_a_price=row.bill.cost_usd is None)
    return total


def reused_of(rows: Sequence[Row]) -> Reused:
    """How many of these rows' matches came from a cache, and their calls and cost when played."""
    reused = [row for row in rows if row.match.is_reused]
    if not reused:
        return Reused()
    bill = total_bill(reused)
    return Reused(len(list(by_match(reused))), bill.calls, bill.cost_usd)


def provenance_of(experiment: Experiment, rows: Sequence[Row]) -> Provenance:
    """Where the replies of all these matches came from."""
    whole = Provenance()
    for player in experiment.players:
        whole.add_player(player)
    for match, its_rows in by_match(rows):
        if match.provenance:
            names = {row.seat: row.name for row in its_rows}
            whole.add(match.provenance, names, is_paid_here=not match.is_reused)
    return whole
