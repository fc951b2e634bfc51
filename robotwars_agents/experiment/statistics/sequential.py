"""95% confidence sequences for a mean difference, which may be looked at after every pair."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from functools import lru_cache
from math import log, sqrt
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.experiment.statistics.intervals import Interval

Verdict = Literal["a", "b", "equivalent", "inconclusive"]

_CANDIDATES = np.arange(-999, 1000) / 1000
# Each gambler splits its money among these stakes, as shares of what would ruin it: bold ones
# find a large gap soon, and timid ones a small gap in the end.
_STAKES = np.array([0.1, 0.3, 0.55, 0.8, 0.95])[:, None]
_WINNING_MULTIPLE = 40  # A gambler who multiplies its money by this rules its candidate out.
_FURTHEST_FORECAST = 1_000_000  # pairs
_ERROR_RATE = 0.05
_LEAST_PAIRS = 12  # before the mixture test narrows its interval
_MIXTURE_PAIRS = 6  # The mixture's interval is at its best at about eight times as many pairs.
_IMAGINED_SQUARES = 0.25  # Without this, pairs that happen to agree would give no width.


@lru_cache(maxsize=64)  # Pairs differ by the same few amounts again and again.
def _log_gains(difference: float) -> NDArray[np.float64]:
    gap = _STAKES * (difference - _CANDIDATES)
    return np.log1p([gap / (1 + _CANDIDATES), -gap / (1 - _CANDIDATES)])


class SequentialTest(ABC):
    """The interval and the verdict for the pairs so far."""

    def __init__(self, margin: float) -> None:
        self._margin = margin
        self._total = 0.0
        self.pairs = 0

    def add(self, difference: float) -> None:
        """Takes B's score minus A's."""
        self._total += difference
        self.pairs += 1

    @property
    def mean(self) -> float:
        return self._total / self.pairs if self.pairs else 0.0

    @property
    def interval(self) -> Interval:
        return self._around_mean(self._bounds_after(0))

    @property
    def verdict(self) -> Verdict:
        return self._verdict(self.interval)

    def pairs_to_go(self) -> int | None:
        """How many more pairs a verdict would take, if they fell as those so far have."""
        if not self.pairs:
            return None
        more = 1
        while more < _FURTHEST_FORECAST:
            if self._verdict(self._around_mean(self._bounds_after(more))) != "inconclusive":
                return more
            more += 1 + more // 20
        return None

    @abstractmethod
    def least_to_go(self, most: int) -> int:
        """How soon a verdict could come, counting no further than `most`."""

    @abstractmethod
    def _bounds_after(self, more: int) -> Interval:
        """The bounds after this many more pairs like those so far."""

    def _around_mean(self, bounds: Interval) -> Interval:
        """Widens the bounds to include the mean, which can move outside bounds that only narrow."""
        return float(min(bounds[0], self.mean)), float(max(bounds[1], self.mean))

    def _verdict(self, interval: Interval) -> Verdict:
        low, high = interval
        if low > 0:
            return "b"
        if high < 0:
            return "a"
        return "equivalent" if -self._margin <= low and high <= self._margin else "inconclusive"


class BettingTest(SequentialTest):
    """The test for differences from -1 to 1. It is exact, but wide enough for that whole range.

    For each candidate mean, one gambler bets that the truth is higher and another that it is lower.
    If the candidate is the truth, neither can expect to gain, so by Ville's inequality each has at
    most a 1 in 40 chance of ever multiplying its money by 40. A candidate is ruled out if one does.
    """

    def __init__(self, margin: float) -> None:
        super().__init__(margin)
        # Its axes are the direction of the bet, the stake and the candidate mean.
        self._log_wealth = np.zeros((2, len(_STAKES), len(_CANDIDATES)))
        self._bounds = (-1.0, 1.0)

    def add(self, difference: float) -> None:
        super().add(difference)
        self._log_wealth += _log_gains(difference)
        self._bounds = self._narrowed(self._log_wealth)

    def least_to_go(self, most: int) -> int:
        def is_enough(more: int) -> bool:
            for difference in -1, 1, 0, -self._margin, self._margin:
                bounds = self._narrowed(self._log_wealth + more * _log_gains(difference))
                if self._verdict(bounds) != "inconclusive":
                    return True
            return False

        # This finds the first number from 1 that is enough, or else `most`.
        return bisect_left(range(most), x=True, lo=1, key=is_enough)

    def _bounds_after(self, more: int) -> Interval:
        if not more:
            return self._bounds
        return self._narrowed(self._log_wealth * (1 + more / self.pairs))

    def _narrowed(self, log_wealth: NDArray[np.float64]) -> Interval:
        low, high = self._bounds
        inside = slice(_CANDIDATES.searchsorted(low), _CANDIDATES.searchsorted(high, "right"))
        wealth = np.exp(log_wealth[..., inside].clip(-50, 50)).mean(axis=1)  # over the stakes
        too_low, too_high = wealth >= _WINNING_MULTIPLE
        candidates = _CANDIDATES[inside]
        return candidates[too_low].max(initial=low), candidates[too_high].min(initial=high)


class MixtureTest(SequentialTest):
    """The test for luck-free differences, which have no fixed range and a small spread.

    It is the normal-mixture sequence of Waudby-Smith and others, "Time-uniform central limit theory
    and asymptotic confidence sequences". Its spread is estimated, so it waits for a few pairs.
    """

    def __init__(self, margin: float) -> None:
        super().__init__(margin)
        self._squares = 0.0

    def add(self, difference: float) -> None:
        super().add(difference)
        self._squares += difference**2

    def least_to_go(self, most: int) -> int:
        return min(most, max(1, _LEAST_PAIRS - self.pairs))

    def _bounds_after(self, more: int) -> Interval:
        pairs = self.pairs + more
        if pairs < _LEAST_PAIRS:
            return -1, 1
        squares = (self._squares / self.pairs - self.mean**2) * pairs + _IMAGINED_SQUARES
        variance = squares / (pairs - 1)
        mixed_pairs = pairs + _MIXTURE_PAIRS
        price_of_looking = log(mixed_pairs / _MIXTURE_PAIRS / _ERROR_RATE**2)
        half = sqrt(variance * mixed_pairs * price_of_looking) / pairs
        return max(-1, self.mean - half), min(1, self.mean + half)


def new_test(experiment: Experiment) -> SequentialTest:
    """The test that suits an experiment's scores."""
    if experiment.measures_luck:
        return MixtureTest(experiment.margin)
    return BettingTest(experiment.margin)
