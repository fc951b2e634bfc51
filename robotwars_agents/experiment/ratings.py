"""Bradley-Terry ratings, fitted to all the matches at once so that their order cannot matter."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from robotwars_agents.experiment.statistics import Interval

Wins = NDArray[np.float64]  # [winner, loser]; a draw is half a win each

# Everyone is credited with half a draw against everyone, or an unbeaten player has no rating.
_PRIOR_WINS = 0.25
_ELO = 400 / np.log(10)
_DEVIATIONS = 1.96


@dataclass(frozen=True)
class Rating:
    """A rating, and its 95% interval."""

    value: float
    interval: Interval


def rate(wins: Wins, seats: int = 2, per_seed: float = 1) -> list[Rating]:
    """Fits ratings on Elo's scale: the mean is 1000, and 400 points more is odds of ten to one.

    The intervals come from the fit's Fisher information. `per_seed` matches count as one.
    """
    import choix  # It takes seconds to import, and only tournaments need it.

    padded = wins + _PRIOR_WINS * (1 - np.eye(len(wins)))
    strengths = np.asarray(choix.ilsr_pairwise_dense(padded, max_iter=10_000, tol=1e-6))
    odds = 1 / (1 + np.exp(strengths[None, :] - strengths[:, None]))
    weights = (wins + wins.T + _PRIOR_WINS / 100) * odds * (1 - odds)  # Some pairs never meet.
    information, mean = np.diag(weights.sum(axis=1)) - weights, 1 / len(wins)
    variances = np.linalg.inv(information + mean).diagonal() - mean  # with the mean held fixed
    # One ranking of a table gives all its duels, which vary this much more than separate ones.
    variances = variances * (seats + 1) / 3 * per_seed
    values = np.round(1000 + _ELO * strengths, 1).tolist()
    margins = (_DEVIATIONS * _ELO * np.sqrt(variances)).tolist()
    return [
        Rating(value, (round(value - margin, 1), round(value + margin, 1)))
        for value, margin in zip(values, margins, strict=True)
    ]
