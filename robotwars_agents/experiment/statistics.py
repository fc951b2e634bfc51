"""Intervals and ranks for a fixed number of matches. `sequence.py` has the test that may stop."""

from math import sqrt
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Interval = tuple[float, float]
Scores = NDArray[np.float64]

_FALSE_SEPARATIONS = 0.03  # in a whole table; under 5%, with room for the test being approximate
# Without this, a few rounds that happen to agree would give an interval of no width.
_IMAGINED_SQUARES = 0.5


def score_interval(total: float, matches: float, level: float = 0.95) -> Interval:
    """Clopper and Pearson's interval, with draws as fractions of a win.

    Wins and losses are the most variable scores there can be, so it errs on the wide side for any
    others. Unlike a normal interval, it keeps its coverage for few matches and for a clean sweep.
    """
    from scipy.special import betaincinv  # It takes a second to import.

    tail, lost = (1 - level) / 2, matches - total
    low = betaincinv(total, lost + 1, tail) if total > 0 else 0
    high = betaincinv(total + 1, lost, 1 - tail) if lost > 0 else 1
    return float(low), float(high)


def rank_range(mine: Interval, others: list[Interval]) -> tuple[int, int]:
    """The best and worst rank that these intervals leave open."""
    surely_above = sum(other[0] > mine[1] for other in others)
    maybe_above = sum(other[1] >= mine[0] for other in others)
    return 1 + surely_above, 1 + maybe_above


def paired_difference(differences: Scores, imagined_squares: float = 0) -> tuple[float, float]:
    """The mean of two or more differences, each on one seed, and its standard error."""
    mean, count = float(differences.mean()), len(differences)
    squares = float(((differences - mean) ** 2).sum()) + imagined_squares
    return mean, sqrt(squares / (count - 1) / count)


def contrast(scores: Scores, weights: Scores) -> tuple[float, Interval]:
    """The mean of a weighted sum of scores, such as one level's less another's, at 95%.

    `scores` has a row for each round, and a column for each entrant.
    """
    from scipy.special import stdtrit  # It takes a second to import.

    differences = scores @ weights
    if len(differences) < 2:
        return float(differences[0]), (-1, 1)
    mean, error = paired_difference(differences, _IMAGINED_SQUARES * float(weights @ weights))
    half = float(stdtrit(len(differences) - 1, 0.975)) * error
    return mean, (max(-1, mean - half), min(1, mean + half))


def paired_rank_ranges(scores: Scores) -> list[tuple[int, int]]:
    """Each entrant's best and worst rank, by McNemar's test with Bonferroni's correction.

    If two are equal, each round's difference is as likely negative as positive, so their sum is
    small beside the root of their summed squares.
    """
    sums, products, count = scores.sum(axis=0), scores.T @ scores, scores.shape[1]
    own, pairs = products.diagonal(), max(1, count * (count - 1) // 2)
    bound = NormalDist().inv_cdf(1 - _FALSE_SEPARATIONS / 2 / pairs)
    squares = (own[:, None] + own - 2 * products).clip(1e-9)
    beats = sums[:, None] - sums > bound * np.sqrt(squares)
    return [(1 + int(beats[:, i].sum()), count - int(beats[i].sum())) for i in range(count)]
