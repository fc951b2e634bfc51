"""A tournament's ratings, and the circles of players in which each beats the next."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from math import comb

import numpy as np
from numpy.typing import NDArray

from robotwars_agents.experiment.scoring.scorecard import Matchup
from robotwars_agents.experiment.statistics.intervals import Interval, score_interval

Wins = NDArray[np.float64]  # [winner, loser]; a draw is half a win each

# Everyone is credited with one draw, shared among its rivals, or an unbeaten player has no rating.
# More would pull the best and the worst toward the middle, and out of their intervals.
_PRIOR_WINS = 0.5
_MOST_AGAINST_ONE = 0.25  # of those prior wins, against any one rival
_ELO = 400 / np.log(10)  # rating points for each unit of log odds
_DEVIATIONS = 1.96  # on each side of a 95% interval
_MOST_THREES = 10  # how many certain cycles of three are listed


@dataclass(frozen=True)
class Rating:
    """A rating, and its 95% interval."""

    value: float
    interval: Interval


def rate(wins: Wins, seats: int = 2, per_seed: float = 1) -> list[Rating]:
    """Fits Bradley-Terry ratings to all the matches at once, so that their order cannot matter.

    They are on Elo's scale: the mean is 1000, and 400 points more is odds of ten to one.
    The intervals come from the fit's Fisher information. `per_seed` matches count as one.
    """
    import choix  # It takes seconds to import, and only tournaments need it.

    prior = min(_MOST_AGAINST_ONE, _PRIOR_WINS / (len(wins) - 1))
    padded = wins + prior * (1 - np.eye(len(wins)))
    strengths = np.asarray(choix.ilsr_pairwise_dense(padded, max_iter=10_000, tol=1e-6))
    odds = 1 / (1 + np.exp(strengths[None, :] - strengths[:, None]))
    weights = (wins + wins.T + prior / 100) * odds * (1 - odds)  # Some pairs never meet.
    information = np.diag(weights.sum(axis=1)) - weights
    mean = 1 / len(wins)
    variances = np.linalg.inv(information + mean).diagonal() - mean  # with the mean held fixed
    # One ranking of a table gives all its duels, which vary this much more than separate ones.
    variances = variances * (seats + 1) / 3 * per_seed
    values = np.round(1000 + _ELO * strengths, 1).tolist()
    margins = (_DEVIATIONS * _ELO * np.sqrt(variances)).tolist()
    return [
        Rating(value, (round(value - margin, 1), round(value + margin, 1)))
        for value, margin in zip(values, margins, strict=True)
    ]


@dataclass(frozen=True)
class Cycle:
    """Players of whom each beats the next, and the last beats the first."""

    players: list[str]
    certain: bool  # whether each of those wins is statistically significant


def find_cycles(matchups: Mapping[str, Mapping[str, Matchup]]) -> list[Cycle]:
    """The certain cycles of three; then, for each player on none, its shortest of any kind."""
    surely_beats = _rivals_beaten(matchups, certain=True)
    cycles = [
        Cycle(three, certain=True) for three in islice(_cycles_of_three(surely_beats), _MOST_THREES)
    ]
    _add_shortest_cycles(cycles, surely_beats, certain=True)
    _add_shortest_cycles(cycles, _rivals_beaten(matchups, certain=False), certain=False)
    return cycles


def _rivals_beaten(
    matchups: Mapping[str, Mapping[str, Matchup]], *, certain: bool
) -> dict[str, list[str]]:
    """The rivals that each player beats. With `certain`, only significant wins count."""
    return {
        player: [rival for rival in matchups if _beats(matchups, player, rival, certain)]
        for player in matchups
    }


def _add_shortest_cycles(
    cycles: list[Cycle], beats: Mapping[str, list[str]], *, certain: bool
) -> None:
    """Adds the shortest cycle of each player that is not on one yet."""
    for player in beats:
        if any(player in cycle.players for cycle in cycles):
            continue
        if players := _shortest_cycle(beats, player):
            cycles.append(Cycle(players, certain))


def _beats(
    matchups: Mapping[str, Mapping[str, Matchup]], player: str, rival: str, certain: bool
) -> bool:
    mine, theirs = matchups[player].get(rival), matchups[rival].get(player)
    if player == rival or not mine or mine.score <= max(0.5, theirs.score if theirs else 0):
        return False
    if not certain:
        return True
    # One false win can close a cycle, so the 5% is shared among all the pairs.
    level = 1 - 0.05 / comb(len(matchups), 2)
    low, _ = score_interval(mine.score * mine.matches, mine.matches, level)
    return low > 0.5


def _cycles_of_three(beats: Mapping[str, list[str]]) -> Iterator[list[str]]:
    for first in beats:
        for second in beats[first]:
            for third in beats[second]:
                if first == min(first, second, third) and first in beats[third]:
                    yield [first, second, third]


def _shortest_cycle(beats: Mapping[str, list[str]], start: str) -> list[str] | None:
    paths = deque([[start]])
    seen = {start}
    while paths:
        path = paths.popleft()
        if start in beats[path[-1]]:
            return path
        paths += [[*path, rival] for rival in beats[path[-1]] if rival not in seen]
        seen.update(beats[path[-1]])
    return None
