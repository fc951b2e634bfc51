"""Differences between entrants who played the same seeds against the same opponents."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from robotwars_agents.experiment.intervals import Interval

_FALSE_SEPARATIONS = 0.03  # in a whole table; under 5%, with room for the test being approximate
# Without this, a few rounds that happen to agree would give an interval of no width.
_IMAGINED_SQUARES = 0.5


class PairedScores:
    """Keeps only sums, from which the spread of any weighted difference follows."""

    def __init__(self, entrants: int) -> None:
        self._rounds = 0
        self._sums, self._products = np.zeros(entrants), np.zeros((entrants, entrants))

    def add(self, scores: Sequence[float]) -> None:
        """Takes every entrant's score in one round."""
        self._rounds += 1
        self._sums += scores
        self._products += np.outer(scores, scores)

    def rank_ranges(self) -> list[tuple[int, int]]:
        """Each entrant's best and worst rank, by McNemar's test with Bonferroni's correction.

        If two are equal, each round's difference is as likely negative as positive, so their sum
        is small beside the root of their summed squares.
        """
        count, own = len(self._sums), self._products.diagonal()
        pairs = max(1, count * (count - 1) // 2)
        bound = NormalDist().inv_cdf(1 - _FALSE_SEPARATIONS / 2 / pairs)
        squares = (own[:, None] + own - 2 * self._products).clip(1e-9)
        beats = self._sums[:, None] - self._sums > bound * np.sqrt(squares)
        return [(1 + int(beats[:, i].sum()), count - int(beats[i].sum())) for i in range(count)]

    def contrast(self, weights: NDArray[np.float64]) -> tuple[float, Interval]:
        """The mean of a weighted sum of scores, such as one level's less another's, at 95%."""
        from scipy.special import stdtrit  # It takes a second to import.

        mean = float(weights @ self._sums) / self._rounds
        if self._rounds < 2:
            return mean, (-1, 1)
        squares = float(weights @ self._products @ weights) - self._rounds * mean**2
        squares += _IMAGINED_SQUARES * float(weights @ weights)
        half = stdtrit(self._rounds - 1, 0.975) * sqrt(squares / (self._rounds - 1) / self._rounds)
        return mean, (max(-1, float(mean - half)), min(1, float(mean + half)))
