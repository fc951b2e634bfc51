"""The interval to expect from some matches, before any is played.

The real estimators are run on made-up scores that vary as a strong entrant's do.
"""

from itertools import chain, cycle, islice
from math import sqrt

import numpy as np

from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.experiment.statistics.intervals import (
    Interval,
    luck_free_interval,
    score_interval,
)
from robotwars_agents.experiment.statistics.ladder import Result, place
from robotwars_agents.experiment.statistics.sequential import new_test
from robotwars_agents.games.experts.ladder import ladder_of

# Standard deviations. docs/measurements.md compares the intervals that they give with real ones.
_LUCK_FREE_SCORE = 0.23
_LUCK_FREE_DIFFERENCE = 0.3
_RAW_DIFFERENCE = 0.5
# The rungs and scores of an entrant at level 4.5. Once it has met the first two rungs, it wins
# three matches in four against the rung below it, and one in four against the rung above.
_FIRST_STAGE = [(3, 1), (3, 1), (6, 0), (6, 0)]
_LATER_STAGES = [(4, 1), (4, 0), (5, 0), (5, 1), (4, 1), (4, 1), (5, 0), (5, 0)]
_MOST_MADE_UP = 1000  # Past this, the width is taken to shrink with the root of the matches.


def expected_half_width(experiment: Experiment, matches: int) -> float | None:
    """Half the likely 95% interval after this many matches each, or None if there are none.

    It is of a score, of a level on a ladder, or of the difference in a comparison.
    """
    if not matches:
        return None
    made_up = min(matches, _MOST_MADE_UP)
    low, high = _interval(experiment, made_up)
    return round((high - low) / 2 * sqrt(made_up / matches), 3)


def _interval(experiment: Experiment, matches: int) -> Interval:
    signs = np.resize([1, -1], matches)
    if experiment.stops_at_verdict:
        test = new_test(experiment)
        spread = _LUCK_FREE_DIFFERENCE if experiment.measures_luck else _RAW_DIFFERENCE
        for sign in signs:
            test.add(spread * float(sign))
        return test.interval
    if experiment.is_ladder:
        played = islice(chain(_FIRST_STAGE, cycle(_LATER_STAGES)), matches)
        results = [Result(rung, score) for rung, score in played]
        return place(results, ladder_of(experiment.load_game())).interval
    if experiment.measures_luck:
        return luck_free_interval(0.5 + _LUCK_FREE_SCORE * signs)
    return score_interval(matches / 2, matches)
