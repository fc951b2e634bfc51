"""Which drafts the search keeps, and which it builds on. Neither follows one lucky match."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import fmean, stdev

from robotwars_agents.analysis.findings import Findings
from robotwars_agents.evaluation.scorecard import Scorecard
from robotwars_agents.games.style import INVALID

_ERRORS_TO_FALL_BEHIND = 2
_MOST_NEW_INVALID = 0.5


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
    for promise in card.faithfulness:
        if promise.kept is False and promise.actual is not None:
            is_low = promise.min is not None and promise.actual < promise.min
            bound = f"under {promise.min:g}" if is_low else f"over {promise.max:g}"
            return f"it breaks expect: {promise.figure} is {promise.actual:.2f}, {bound}"
    return None


def judge(parent: Trial, draft: Trial) -> tuple[bool, str]:
    """Whether to keep a draft, and why, from the same batch of seeds as its parent's."""
    if broken := broken_promise(draft.card):
        return False, broken
    gain, error = _gain(parent.scores, draft.scores)
    if gain > error:
        return True, "it scored more"
    if (mended := _mended(parent, draft)) and gain >= -error:
        return True, f"it made fewer mistakes ({', '.join(mended)})"
    return False, "it scored less" if gain < 0 else "it gained no more than chance would give"


def _mended(parent: Trial, draft: Trial) -> list[str]:
    """The kinds of mistake that the draft halved, unless it only traded them for others."""
    before, after = parent.mistake_rates(), draft.mistake_rates()
    # A robot that no longer shoots itself on turn 2 may live to walk into a wall on turn 4.
    lives_longer = draft.card.decisions > parent.card.decisions
    errs_more = sum(after.values()) > sum(before.values()) and not lives_longer
    if errs_more or after.get(INVALID.name, 0) > before.get(INVALID.name, 0) + _MOST_NEW_INVALID:
        return []
    return [kind for kind, rate in before.items() if after.get(kind, 0) <= rate / 2]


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
