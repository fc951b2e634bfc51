"""Tests each entrant against its namesake in a baseline, and says whether a requirement is met."""

from dataclasses import dataclass
from statistics import fmean
from typing import Self

from robotwars_agents.experiment.scoring.rows import Row
from robotwars_agents.experiment.spec import Experiment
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
    """The same test as a comparison's, with each entrant as B and its stored scores as A."""
    results = []
    for name, stored in experiment.baseline.scores.items() if experiment.baseline else ():
        rows = [row for row in own_rows.get(name, ()) if row.match.round in stored]
        its_luck = experiment.baseline.luck.get(name, {}) if experiment.baseline else {}
        # Two runs of the very same matches must not be parted by luck that only one has measured,
        # or that two releases have measured in their own ways.
        is_a_repeat = all(row.score == stored[row.match.round] for row in rows)
        lucks = [0.0] * len(rows)
        if its_luck and not is_a_repeat:
            lucks = [row.luck - its_luck[row.match.round] for row in rows]
        differences = [
            (row.score or 0) - stored[row.match.round] - luck
            for row, luck in zip(rows, lucks, strict=True)
        ]
        # The test needs pairs in no particular order, and a gauntlet takes opponents in turn.
        order = Chance(experiment.seed, "baseline").shuffled(list(map(str, range(len(rows)))))
        test = (MixtureTest if its_luck else BettingTest)(experiment.margin)
        for index in order:
            test.add(differences[int(index)])
        results.append(AgainstBaseline.of(name, test, fmean(lucks or [0])))
    return results


def unmet(
    test: AgainstBaseline, rival: str, require: Requirement | None, margin: float
) -> str | None:
    """Why a result fails its requirement. With none, it fails only if it is shown to be worse."""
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
