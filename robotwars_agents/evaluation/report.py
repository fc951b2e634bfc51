"""What evaluations and comparisons have in common."""

from dataclasses import dataclass
from typing import Literal, Protocol, TypedDict

from robotwars_agents.evaluation.balance import Balance
from robotwars_agents.evaluation.performance import Played


class Progress(TypedDict):
    """How far the schedule got, whatever the matches say."""

    status: Literal["finished", "stopped"]
    game: str
    seed: int
    out: str | None
    matches: int
    unscored: int
    calls: int
    cost_usd: float | None
    notes: list[str]
    reason: str | None
    balance: Balance


@dataclass(frozen=True)
class Report:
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


class Judge(Protocol):
    """Takes whole rounds, in scheduled order."""

    @property
    def satisfied(self) -> bool:
        """Whether more rounds would be wasted."""

    def add(self, matches: list[Played]) -> None: ...

    def report(self, progress: Progress) -> Report: ...
