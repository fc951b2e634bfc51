"""A copy of a robot's play, made from its recorded decisions.

A decision tree sorts the decisions by their situations. In a new situation, the copy draws one of
the decisions in the same branch, and does the same kind of thing.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, pstdev

import numpy as np
from numpy.typing import NDArray

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.robotwars.actions import Attack, Defend, action_of
from robotwars_agents.games.robotwars.board import DIRECTIONS, on_board
from robotwars_agents.games.robotwars.champion.situation import Situation, Tactic
from robotwars_agents.games.robotwars.expert.facts import (
    Facts,
    View,
    favourites,
    heading,
    with_points,
)
from robotwars_agents.games.robotwars.expert.features import BANDS
from robotwars_agents.games.robotwars.expert.kinds import TACTIC_KINDS
from robotwars_agents.games.robotwars.expert.networks import policy
from robotwars_agents.games.robotwars.tactics import open_directions

_DRAWS = 4  # decisions drawn from one branch, before the copy tries its parent
# A split must gain this much log-likelihood, and one more for each further way of playing in it.
_LEAST_GAIN = 2
_ODDS = 0.02, 0.1, 0.25, 0.5, 0.75  # the edges of the bands for the expert's odds
_MOST_BANDS = 1 + max(map(len, BANDS.values()))
_TACTICS = dict(zip(TACTIC_KINDS, Tactic, strict=True))
_AS_RECORDED = "as recorded"  # a favourite square or direction, whatever the situation

Numbers = NDArray[np.int64]


@dataclass
class _Branch:
    rows: list[int]  # the decisions in it
    feature: int = 0
    highest_on_the_left: int = 0
    sides: "tuple[_Branch, _Branch] | None" = None


class RobotCopy:
    """A copy of a robot. Calling it gives an action, or "" to imitate an invalid reply."""

    def __init__(self, decisions: Sequence[Facts]) -> None:
        self._decisions = decisions
        liked = set(favourites(decisions).values())
        self._ways = [
            _AS_RECORDED if heading(each.action) in liked else each.aim for each in decisions
        ]
        self._points = [_points_short_of_life(each) for each in decisions]
        self._has_fixed_points = _are_points_fixed(decisions)
        labels = [
            f"{way} {each.action[:1]} {bool(points)}"
            for way, each, points in zip(self._ways, decisions, self._points, strict=True)
        ]
        features = np.array(
            [_inputs(each.features[: len(BANDS)], each.open_tactics) for each in decisions]
        )
        _, classes = np.unique(labels, return_inverse=True)
        self._root = _grow(features, classes, np.arange(len(decisions)))

    def __call__(self, view: View, chance: Chance) -> str:
        situation = view.situation
        inputs = _inputs(bytes(situation.features), bytes(situation.open_tactics))
        for branch in reversed(self._path_to_leaf(inputs)):
            for draw in range(_DRAWS):
                row = chance.pick(branch.rows, "like", draw)
                action = _in_the_same_way(self._ways[row], self._decisions[row], situation, chance)
                if action is not None:
                    return self._with_recorded_points(action, row, situation.seen["life"])
        return "STAY"

    def _path_to_leaf(self, inputs: list[int]) -> list[_Branch]:
        branch = self._root
        path = [branch]
        while branch.sides:
            left, right = branch.sides
            branch = left if inputs[branch.feature] <= branch.highest_on_the_left else right
            path.append(branch)
        return path

    def _with_recorded_points(self, action: str, row: int, life: int) -> str:
        """The action, committing points as the recorded decision in this row did."""
        if not isinstance(action_of(action), Attack | Defend):
            return action
        points = self._points[row] or life
        if self._points[row] and not self._has_fixed_points:
            points = round(points * life / self._decisions[row].life)
        return with_points(action, max(1, min(life, points)))


def _inputs(features: bytes, open_tactics: bytes) -> list[int]:
    """The tree's inputs: the features, and the bands of the expert's odds.

    The odds sum a situation up, which helps where the robot has seldom been.
    """
    odds = policy().odds_for(features, open_tactics)
    steps = sum(odds[Tactic.STEP_HOME : Tactic.SHOOT_SIGHTING])
    shots = sum(odds[Tactic.SHOOT_SIGHTING :])
    return [*features, *(bisect_right(_ODDS, each) for each in (*odds, steps, shots))]


def _in_the_same_way(way: str, then: Facts, now: Situation, chance: Chance) -> str | None:
    """An action like the recorded one, or None if there is none in this situation."""
    seen = now.seen
    tactic = _TACTICS.get(way)
    if tactic is not None:
        return now.action(tactic, chance) if now.open_tactics[tactic] else None
    targets: list[str] = []
    match way:
        case "fatal":
            return then.action if seen["life"] == 1 else None
        case "blocked":
            closed = sorted(DIRECTIONS.keys() - set(open_directions(seen)))
            return f"MOVE {chance.pick(closed, 'direction')}" if closed else None
        case "shoot again":
            targets = [square for square in now.known["misses"][-1:] if square != seen["at"]]
        case "shoot own ground":
            own = (square for square, owner in seen["owned"].items() if owner == seen["name"])
            targets = [square for square in own if square != seen["at"]]
        case "self harm" if on_board(heading(then.action) or "", seen["width"], seen["height"]):
            targets = [seen["at"]]
        case _:
            # Only a robot that has been seen to shoot itself is taken to do so.
            is_own_square = heading(then.action) == seen["at"]
            return None if is_own_square and then.aim != "self harm" else then.action
    return f"ATTACK {chance.pick(targets, 'aim')} 1" if targets else None


def _points_short_of_life(decision: Facts) -> int:
    """The points of a shot or defence that did not commit all its life, or else 0."""
    action = action_of(decision.action)
    if isinstance(action, Attack | Defend) and action.points < decision.life:
        return action.points
    return 0


def _are_points_fixed(decisions: Sequence[Facts]) -> bool:
    """Whether the robot holds back to a number of points, rather than to a share of its life."""
    partial = [each for each in decisions if _points_short_of_life(each)]
    if not partial:
        return False
    points = [_points_short_of_life(each) for each in partial]
    shares = [_points_short_of_life(each) / each.life for each in partial]
    return pstdev(points) / fmean(points) <= pstdev(shares) / fmean(shares)


def _grow(features: Numbers, classes: Numbers, rows: Numbers) -> _Branch:
    """Splits the rows where that best tells their classes apart, for as long as that pays."""
    present, row_classes = np.unique(classes[rows], return_inverse=True)
    # counts[feature, band, class] is how many of the rows have that band and that class.
    counts = np.zeros((features.shape[1], _MOST_BANDS, len(present)))
    np.add.at(counts, (np.arange(features.shape[1]), features[rows], row_classes[:, None]), 1)
    left = counts.cumsum(axis=1)
    whole = left[0, -1]
    gains = _log_likelihood(left) + _log_likelihood(whole - left) - _log_likelihood(whole)
    # Rounded, so that every machine picks the same of two equal splits.
    feature, highest = np.unravel_index(gains.round(6).argmax(), gains.shape)
    if gains[feature, highest] < _LEAST_GAIN + len(present) - 1:
        return _Branch(rows.tolist())
    is_left = features[rows, feature] <= highest
    left_branch = _grow(features, classes, rows[is_left])
    right_branch = _grow(features, classes, rows[~is_left])
    return _Branch(rows.tolist(), int(feature), int(highest), (left_branch, right_branch))


def _log_likelihood(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    shares = counts / counts.sum(axis=-1, keepdims=True).clip(1)
    return np.asarray((counts * np.log(shares.clip(1e-12))).sum(axis=-1))
