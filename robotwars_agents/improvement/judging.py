"""Which drafts the search keeps, and which it builds on. Neither follows one lucky match."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import fmean, stdev

from robotwars_agents.analysis.findings import Findings
from robotwars_agents.evaluation.scorecard import Scorecard

_ERRORS_TO_FALL_BEHIND = 2


@dataclass(frozen=True)
class Trial:
    """One personality's results on some matches."""

    scores: list[float]
    card: Scorecard
    findings: Findings

    def mistake_rates(self) -> dict[str, float]:
        return {each.kind: each.count / self.card.decisions for each in self.findings.mistakes}


def broken_promise(card: Scorecard) -> str | None:
    """How this scorecard breaks the warrior's `expect`, if it does."""
    broken = (promise for promise in card.faithfulness if promise.kept is False)
    return next((f"it breaks expect: {p.figure} is {p.actual:.2f}" for p in broken), None)


def judge(parent: Trial, draft: Trial) -> tuple[bool, str]:
    """Whether to keep a draft, and why, from the same batch of seeds as its parent's."""
    if broken := broken_promise(draft.card):
        return False, broken
    gain, error = _gain(parent.scores, draft.scores)
    if gain > error:
        return True, "it scored more"
    # One flaw can hide another, so that mending it wins nothing yet.
    rates = draft.mistake_rates()
    mended = [
        kind for kind, rate in parent.mistake_rates().items() if rates.get(kind, 0) <= rate / 2
    ]
    if mended and gain >= -error:
        return True, f"it made fewer mistakes ({', '.join(mended)})"
    return False, "it scored less" if gain < 0 else "it gained no more than chance would give"


def leader(selections: Sequence[Sequence[float]]) -> int:
    """The latest personality that is not clearly behind the best on the selection matches.

    Each has already beaten its parent once, which says more than a small lead here does.
    """
    best = max(selections, key=fmean)
    gains = (_gain(best, scores) for scores in selections)
    return max(
        i for i, (gain, error) in enumerate(gains) if gain >= -_ERRORS_TO_FALL_BEHIND * error
    )


def _gain(before: Sequence[float], after: Sequence[float]) -> tuple[float, float]:
    """The mean difference on the same seeds, and its standard error."""
    differences = [new - old for old, new in zip(before, after, strict=True)]
    return fmean(differences), stdev(differences) / sqrt(len(differences))
