"""What evaluations and comparisons have in common."""

from dataclasses import dataclass
from typing import Literal, Protocol

from robotwars_agents.evaluation.balance import Balance
from robotwars_agents.evaluation.performance import MatchSummary


@dataclass(frozen=True)
class Report:
    """The result of many matches: how far the schedule got, and what it cost."""

    status: Literal["finished", "stopped"]
    game: str
    seed: int
    out: str | None
    matches: int  # scored
    unscored: int  # begun but stopped, or after one that was, or past the verdict
    calls: int
    cost_usd: float | None  # of every match, scored or not
    notes: list[str]
    reason: str | None  # why it stopped
    balance: Balance  # of the scored matches
    failed_gates: list[str]


class Scorer(Protocol):
    """Builds one kind of report from whole rounds, which it is given in scheduled order."""

    @property
    def is_decided(self) -> bool:
        """Whether more rounds would be wasted."""

    def add(self, matches: list[MatchSummary]) -> None: ...

    def report(self, common: Report) -> Report: ...
