"""The result of `eval` on several suites."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, cast

from robotwars_agents.experiment.scoring.comparison import Comparison
from robotwars_agents.experiment.scoring.leaderboard import Evaluation, Placing
from robotwars_agents.experiment.spec import Plan
from robotwars_agents.files.text import listed


@dataclass(frozen=True)
class PlacingInSuite(Placing):
    """An entrant's scorecard and place on one of a league's suites."""

    suite: str = field(kw_only=True)


@dataclass(frozen=True)
class League:
    """The result of `evaluate` on a list of suites: each suite's own result, and their totals."""

    status: Literal["finished", "stopped"]
    out: str | None
    matches: int  # scored
    calls: int
    unanswered: int
    cost_usd: float | None
    reason: str | None  # why it stopped
    failed_gates: list[str]
    leaderboard: list[PlacingInSuite]  # suite by suite, and best first in each
    suites: dict[str, Evaluation]


def result_of_plan(
    plan: Plan, summaries: Sequence[Evaluation | Comparison]
) -> League | Evaluation | Comparison:
    """The result of a whole run, from that of each of its experiments."""
    if plan.is_league:
        return league_of(cast(Sequence[Evaluation], summaries), plan.out)
    return summaries[0]


def league_of(evaluations: Sequence[Evaluation], out: Path | None) -> League:
    """Adds up the results of a league's suites."""
    reasons = [each.reason for each in evaluations if each.reason]
    return League(
        status="stopped" if reasons else "finished",
        out=str(out) if out else None,
        matches=sum(each.matches for each in evaluations),
        calls=sum(each.calls for each in evaluations),
        unanswered=sum(each.unanswered for each in evaluations),
        cost_usd=_total_cost(evaluations),
        reason=reasons[0] if reasons else None,
        failed_gates=[
            f"on {each.suite}, {gate}" for each in evaluations for gate in each.failed_gates
        ],
        leaderboard=[
            PlacingInSuite(**vars(placing), suite=each.suite)
            for each in evaluations
            for placing in each.leaderboard
        ],
        suites={each.suite: each for each in evaluations},
    )


def _total_cost(evaluations: Sequence[Evaluation]) -> float | None:
    """The cost of all the suites. One that has made no call adds nothing."""
    costs = [each.cost_usd for each in evaluations if each.calls or each.cost_usd is not None]
    known = [cost for cost in costs if cost is not None]
    if not costs or len(known) < len(costs):
        return None
    return round(sum(known), 12)


def merged_notes(notes: Mapping[str, Sequence[str]]) -> list[str]:
    """Several runs' notes, by name, as one list. Each is said once, with whose it is."""
    owners: dict[str, list[str]] = {}
    for name, own in notes.items():
        for note in dict.fromkeys(own):
            owners.setdefault(note, []).append(name)
    return [
        note if len(names) == len(notes) else f"{listed(names)}: {note}"
        for note, names in owners.items()
    ]
