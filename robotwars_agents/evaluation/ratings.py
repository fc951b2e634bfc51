"""Bradley-Terry ratings, fitted to all the matches at once so that their order cannot matter."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from robotwars_agents.evaluation.intervals import Interval

Wins = NDArray[np.float64]  # [winner, loser]; a draw is half a win each

_RESAMPLES = 500
_FEWEST_SEEDS = 5  # With fewer, a resampled interval would be meaningless.
# Everyone is credited with half a draw against everyone, or an unbeaten player has no rating.
_PRIOR_WINS = 0.25


@dataclass(frozen=True)
class Rating:
    """A rating, and its 95% interval if the matches allow one."""

    value: float
    interval: Interval | None


def rate(by_seed: list[Wins]) -> list[Rating]:
    """Fits ratings on Elo's scale: the mean is 1000, and 400 points more is odds of ten to one."""
    wins = np.array(by_seed)
    values = _fit(wins.sum(axis=0))
    if len(wins) < _FEWEST_SEEDS:
        return [Rating(float(value), None) for value in values]
    # Whole seeds are resampled, since matches on one seed share their luck.
    seeds, random = len(wins), np.random.default_rng(0)
    draws = (random.multinomial(seeds, np.full(seeds, 1 / seeds)) for _ in range(_RESAMPLES))
    fits = [_fit(np.tensordot(draw, wins, 1)) for draw in draws]
    lows, highs = np.quantile(fits, [0.025, 0.975], axis=0)
    # When every seed went the same way, resampling them shows nothing.
    return [
        Rating(value, (min(low, value), max(high, value)) if low < high else None)
        for value, low, high in zip(values.tolist(), lows.tolist(), highs.tolist(), strict=True)
    ]


def _fit(wins: Wins) -> NDArray[np.float64]:
    import choix  # It takes seconds to import, and only tournaments need it.

    padded = wins + _PRIOR_WINS * (1 - np.eye(len(wins)))
    strengths = choix.ilsr_pairwise_dense(padded, max_iter=10_000, tol=1e-6)
    return np.round(1000 + 400 / np.log(10) * np.asarray(strengths), 1)  # type: ignore[no-any-return]
