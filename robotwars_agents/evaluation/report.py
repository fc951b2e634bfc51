"""What evaluations and comparisons have in common."""

from dataclasses import dataclass, field
from typing import Literal

from robotwars_agents.analysis.findings import Findings
from robotwars_agents.evaluation.balance import Balance


@dataclass(frozen=True)
class Report:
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
    findings: list[Findings] = field(default_factory=list, kw_only=True)  # as `explain` gives them
