"""What evaluations and comparisons have in common."""

from dataclasses import dataclass, field
from typing import Any, Literal

from robotwars_agents.experiment.balance import Balance
from robotwars_agents.models.limits import Spend
from robotwars_agents.review.findings import Findings


@dataclass(frozen=True)
class Reused:
    """The matches that came from a cache, and what they took when they were played."""

    matches: int = 0
    calls: int = 0
    cost_usd: float | None = 0

    def plus(self, match: Spend, is_priced: bool) -> "Reused":
        is_known = is_priced and self.cost_usd is not None
        cost = round((self.cost_usd or 0) + match.cost, 12) if is_known else None
        return Reused(self.matches + 1, self.calls + match.calls, cost)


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
    # What `random` and `champion` score against the same opponents, where that has been measured.
    references: dict[str, float] = field(default_factory=dict, kw_only=True)
    settings: dict[str, Any] = field(default_factory=dict, kw_only=True)
    schedule: str = field(default="", kw_only=True)  # A baseline's must be the same.
    unanswered: int = field(default=0, kw_only=True)  # those of `calls` that brought no reply
    reused: Reused = field(default=Reused(), kw_only=True)  # not in `calls` or `cost_usd`
    findings: list[Findings] = field(default_factory=list, kw_only=True)  # as `explain` gives them
