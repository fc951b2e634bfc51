"""An entrant's level on a game's ladder, and the rungs that it should meet next.

Its level is the rung against which it would score a half. docs/statistics.md has the method.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import floor
from typing import NamedTuple

import numpy as np

from robotwars_agents.experiment.statistics.intervals import Interval
from robotwars_agents.games.experts.expert import Ladder
from robotwars_agents.games.experts.ladder import LEVELS

TOP = len(LEVELS)
BELOW = 0.0  # stands for any level below the first
ABOVE = TOP + 1.0  # stands for any level above the last

_CANDIDATES = np.arange(-60, 241) / 20  # from -3 to 12
_FIRST_RUNGS = 3, 6
_STAGE = 4  # rounds: both seats against each of two rungs


class Result(NamedTuple):
    """An entrant's score in one match against one rung."""

    rung: int
    score: float


class Placed(NamedTuple):
    """A level and its 95% interval, from BELOW to ABOVE."""

    level: float
    interval: Interval


def place(results: Sequence[Result], ladder: Ladder) -> Placed:
    """Estimates an entrant's level from its results.

    Each candidate level is weighed by how well it fits, at every steepness the ladder may have.
    """
    won = np.zeros(TOP)
    played = np.zeros(TOP)
    for rung, score in results:
        won[rung - 1] += score
        played[rung - 1] += 1
    leads = _CANDIDATES[:, None] - np.arange(1, TOP + 1)
    least, most = ladder.steepness
    log_odds = np.multiply.outer(np.geomspace(least, most, num=12), leads)
    fits = log_odds @ won - np.logaddexp(0, log_odds) @ played  # by steepness and candidate
    weights = np.exp(fits - fits.max()).sum(axis=0)
    weights /= weights.sum()
    levels = _CANDIDATES.clip(BELOW, ABOVE)
    low, high = levels[weights.cumsum().searchsorted([0.025, 0.975])].tolist()
    mean = float(levels @ weights)
    return Placed(round(min(high, max(low, mean)), 2), (low, high))


def rungs_near(level: float, ladder: Ladder) -> tuple[int, int]:
    """A rung below the level and one above, further apart if the steepness is in doubt."""
    least, most = ladder.steepness
    reach = 0.5 if most < 4 * least else 1.25
    lower = max(1, min(TOP, floor(level - reach + 0.5)))
    upper = max(1, min(TOP, floor(level + reach + 0.5)))
    return lower, upper


def rounds_in_a_stage(known: int) -> int:
    """The number of rounds in the stage that follows `known` rounds.

    Stages grow once the level is well known, so that a long run plays more at once.
    """
    return _STAGE * max(1, known // 16)


def rounds_known_at(number: int) -> int:
    """How many rounds decide the rung of this one. Those of one stage can be played at once."""
    known = 0
    while known + rounds_in_a_stage(known) < number:
        known += rounds_in_a_stage(known)
    return known


class Climb:
    """The results so far, from which each entrant's next rungs follow.

    A round's rungs depend only on earlier stages, so a run that is resumed takes the same path.
    """

    def __init__(self, ladder: Ladder) -> None:
        self._ladder = ladder
        self._results: dict[str, dict[int, Result]] = defaultdict(dict)  # by entrant and round
        self._rungs: dict[tuple[Result, ...], tuple[int, int]] = {(): _FIRST_RUNGS}

    def add(self, entrant: str, number: int, result: Result) -> None:
        self._results[entrant][number] = result

    def rungs(self, entrants: Iterable[str], number: int) -> tuple[int, int]:
        """The two rungs of a round's stage, from these entrants' results taken together.

        While an earlier stage is unfinished, they are only a forecast.
        """
        known = rounds_known_at(number)
        by_round = (each for entrant in entrants for each in self._results[entrant].items())
        results = tuple(sorted(result for earlier, result in by_round if earlier <= known))
        if results not in self._rungs:
            self._rungs[results] = rungs_near(place(results, self._ladder).level, self._ladder)
        return self._rungs[results]
