"""Intervals and ranks for a fixed number of matches. `sequential.py` has tests that may stop."""

from collections.abc import Sequence
from math import log, sqrt
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Interval = tuple[float, float]
Scores = NDArray[np.float64]
Leads = NDArray[np.bool_]  # whether the entrant of each row is surely above that of each column

_FALSE_SEPARATIONS = 0.03  # in a whole table; under 5%, with room for the test being approximate
# Without this, a few rounds that happen to agree would give an interval of no width.
_IMAGINED_SQUARES = 0.5
_IMAGINED_SQUARES_OF_A_SCORE = 0.25
_FIRST_WEIGHT = 0.7  # the share of luck that is taken out before an entrant has any matches
# How firmly that share is held, as a sum of squares of luck. One match adds about this much, so an
# entrant's own matches soon outweigh it.
_WORTH_OF_FIRST_WEIGHT = 0.1
_FALSE_ACCUSATIONS = 0.001  # in a whole run
_UNUSUAL = 10  # Winnings of this many times the capital are a reason to play on.
_MOST_VARIANCE_OF_LUCK = 0.25  # A coin's toss has this variance. The bots' luck has at most 0.09.
_STAKES = np.array([0.25, 0.75, 1.5])  # A small one finds a slight edge, and a large one is quick.


def score_interval(total: float, matches: float, level: float = 0.95) -> Interval:
    """Clopper and Pearson's interval, with draws as fractions of a win.

    Wins and losses are the most variable scores there can be, so it errs on the wide side for any
    others. Unlike a normal interval, it keeps its coverage for few matches and for a clean sweep.
    """
    from scipy.special import betaincinv  # It takes a second to import.

    tail = (1 - level) / 2
    lost = matches - total
    low = betaincinv(total, lost + 1, tail) if total > 0 else 0
    high = betaincinv(total + 1, lost, 1 - tail) if lost > 0 else 1
    return float(low), float(high)


def luck_free_interval(scores: Scores) -> Interval:
    """Student's interval, for scores that are not confined to 0 to 1."""
    from scipy.special import stdtrit  # It takes a second to import.

    mean = float(scores.mean())
    half = 1.0
    if len(scores) > 1:
        _, error = paired_difference(scores, _IMAGINED_SQUARES_OF_A_SCORE)
        half = float(stdtrit(len(scores) - 1, 0.975)) * error
    low = max(0.0, mean - half)
    high = min(1.0, mean + half)
    return min(mean, low), max(mean, high)  # The mean itself may be outside 0 to 1.


class LuckWeight:
    """How much of an entrant's measured luck to take out, which is little if it plays badly.

    It is the slope of score on luck in the entrant's earlier matches. Were the match itself used,
    the estimate would be biased.
    """

    def __init__(self) -> None:
        self._matches = 0
        self._mean_luck = 0.0
        self._mean_score = 0.0
        self._squares = _WORTH_OF_FIRST_WEIGHT
        self._products = _WORTH_OF_FIRST_WEIGHT * _FIRST_WEIGHT

    def weigh(self, luck: float, score: float) -> float:
        """The luck to take out of the next match."""
        weight = min(1, max(0, self._products / self._squares))
        self._matches += 1
        from_mean = luck - self._mean_luck
        self._mean_luck += from_mean / self._matches
        self._mean_score += (score - self._mean_score) / self._matches
        self._squares += from_mean * (luck - self._mean_luck)
        self._products += from_mean * (score - self._mean_score)
        return round(weight * luck, 6)


def is_beyond_chance(lucks: Sequence[float], entrants: int) -> bool:
    """Whether one of this many entrants was luckier than any honest one should ever be."""
    return _log_winnings(lucks) > log(entrants / _FALSE_ACCUSATIONS)


def is_in_doubt(lucks: Sequence[float], entrants: int) -> bool:
    """Whether an entrant's luck is unusual, though not yet beyond chance."""
    return _log_winnings(lucks) > log(_UNUSUAL) and not is_beyond_chance(lucks, entrants)


def _log_winnings(lucks: Sequence[float]) -> float:
    """Bets on each match's luck, at odds that cannot profit from honest play.

    By Ville's inequality, such bets ever multiply their capital by N in at most one run in N.
    """
    payouts = (1 + np.outer(lucks, _STAKES)) ** 2 / (1 + _STAKES**2 * _MOST_VARIANCE_OF_LUCK)
    log_capitals = np.log(payouts.clip(1e-300)).sum(axis=0)  # one for each stake
    return float(np.logaddexp.reduce(log_capitals)) - log(len(_STAKES))


def paired_difference(differences: Scores, imagined_squares: float = 0) -> tuple[float, float]:
    """The mean of two or more differences, each on one seed, and its standard error."""
    mean = float(differences.mean())
    count = len(differences)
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


def sure_leads(scores: Scores) -> Leads:
    """Which entrants are surely above which, by McNemar's test with Bonferroni's correction.

    If two are equal, each round's difference is as likely negative as positive, so their sum is
    small beside the root of their summed squares.
    """
    count = scores.shape[1]
    pairs = max(1, count * (count - 1) // 2)
    sums = scores.sum(axis=0)
    products = scores.T @ scores
    own_squares = products.diagonal()
    bound = NormalDist().inv_cdf(1 - _FALSE_SEPARATIONS / 2 / pairs)
    squares = (own_squares[:, None] + own_squares - 2 * products).clip(1e-9)
    return np.asarray(sums[:, None] - sums > bound * np.sqrt(squares))


def rank_ranges(leads: Leads) -> list[tuple[int, int]]:
    """Each entrant's best and worst rank."""
    count = len(leads)
    return [(1 + int(leads[:, i].sum()), count - int(leads[i].sum())) for i in range(count)]
