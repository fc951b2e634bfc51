"""Tests each entrant against its namesake in a baseline, and says whether a requirement is met."""

from dataclasses import dataclass
from statistics import fmean
from typing import Self

from robotwars_agents.experiment.scoring.rows import Row
from robotwars_agents.experiment.spec import Baseline, Experiment
from robotwars_agents.experiment.statistics.intervals import Interval
from robotwars_agents.experiment.statistics.sequential import (
    BettingTest,
    MixtureTest,
    SequentialTest,
    Verdict,
)
from robotwars_agents.files.text import counted
from robotwars_agents.games.chance import Chance
from robotwars_agents.options import Requirement


@dataclass(frozen=True)
class AgainstBaseline:
    """An entrant as B, and its namesake in the baseline as A."""

    id: str
    verdict: Verdict
    difference: float
    raw_difference: float
    interval: Interval
    pairs: int

    @classmethod
    def of(cls, name: str, test: SequentialTest, luck: float) -> Self:
        return cls(name, test.verdict, test.mean, test.mean + luck, test.interval, test.pairs)


def against_baseline(
    experiment: Experiment, own_rows: dict[str, list[Row]]
) -> list[AgainstBaseline]:
    """Tests each entrant as B against its stored scores as A, just as a comparison would."""
    baseline = experiment.baseline
    if not baseline:
        return []
    return [
        _against_namesake(experiment, baseline, name, own_rows.get(name, []))
        for name in baseline.scores
    ]


def _against_namesake(
    experiment: Experiment, baseline: Baseline, name: str, own_rows: list[Row]
) -> AgainstBaseline:
    stored = baseline.scores[name]
    stored_luck = baseline.luck.get(name, {})
    rows = [row for row in own_rows if row.match.round in stored]
    # Two runs of the very same matches must not be parted by luck that only one has measured,
    # or that two releases have measured in their own ways.
    is_a_repeat = all(row.score == stored[row.match.round] for row in rows)
    lucks = [0.0] * len(rows)
    if stored_luck and not is_a_repeat:
        lucks = [row.luck - stored_luck[row.match.round] for row in rows]
    differences = [
        (row.score or 0) - stored[row.match.round] - luck
        for row, luck in zip(rows, lucks, strict=True)
    ]
    # The test needs pairs in no particular order, and a gauntlet takes opponents in turn.
    indices = [str(index) for index in range(len(rows))]
    order = Chance(experiment.seed, "baseline").shuffled(indices)
    test = MixtureTest(experiment.margin) if stored_luck else BettingTest(experiment.margin)
    for index in order:
        test.add(differences[int(index)])
    return AgainstBaseline.of(name, test, fmean(lucks) if lucks else 0.0)


def unmet(
    test: AgainstBaseline, rival: str, require: Requirement | None, margin: float
) -> str | None:
    """Why a result fails its requirement, or None if it passes.

    With no requirement, a result fails only if it is shown to be worse.
    """
    low, high = test.interval
    evidence = f"{test.difference:+.3f} after {counted(test.pairs, 'pair')}"
    evidence += f", 95% interval {low:+.3f} to {high:+.3f}"
    if require == "not-worse" and low >= -margin:
        return None
    if test.verdict == "a":
        return f"{test.id} is worse than {rival} ({evidence})"
    if require == "not-worse":
        return f"{test.id} is not shown to be within {margin:g} of {rival} ({evidence})"
    if require == "better" and test.verdict != "b":
        return f"{test.id} is not shown to be better than {rival} ({evidence})"
    return None
