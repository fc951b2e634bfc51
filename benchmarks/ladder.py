"""Checks the ladder's intervals on Rock War entrants that are unlike its levels.

Each entrant plays many games against the rungs near it, which gives its true level. Evaluations
are then simulated by drawing from those games. Usage: python -m benchmarks.ladder [GAMES]
"""

import sys
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from multiprocessing import Pool
from random import Random
from statistics import fmean, median

from benchmarks.rockwar import BOTS, RULES, Duel, duel
from robotwars_agents.experiment.statistics.ladder import (
    ABOVE,
    BELOW,
    TOP,
    Climb,
    Placed,
    Result,
    place,
)
from robotwars_agents.games.experts.expert import Ladder
from robotwars_agents.games.protocol import Bot

_EVALUATIONS = 1000


def changing(first: str, then: str, turn: int) -> Bot:
    def decide(seen, memory, chance):
        return _BOTS[first if seen["turn"] < turn else then].decide(seen, memory, chance)

    return Bot(decide)


_BOTS = BOTS["ladder"]
_BOTS["level 6 after a random turn"] = changing("random", "level-6", 3)
_BOTS["level 6, then greedy"] = changing("level-6", "greedy", 12)
ENTRANTS = "greedy", "lookahead", "fire rush", "the network alone", *list(_BOTS)[-2:]


def climb(score: Callable[[int, bool], float], ladder: Ladder) -> Placed:
    """One evaluation's result. `score` plays a match against a rung, from the first seat or not."""
    path, results = Climb(ladder), []
    for index in range(ladder.matches):
        rung = path.rungs(["entrant"], index + 1)[index // 2 % 2]
        results.append(Result(rung, score(rung, index % 2 == 0)))
        path.add("entrant", index + 1, results[-1])
    return place(results, ladder)


def true_level(scores: list[float]) -> float:
    """Where its scores against the rungs cross a half."""
    for rung, (lower, upper) in enumerate(pairwise(scores), 1):
        if lower >= 0.5 > upper:
            return rung + (lower - 0.5) / (lower - upper)
    return ABOVE if scores[-1] >= 0.5 else BELOW


def measure(entrant: str, games: int) -> None:
    played: dict[int, list[Duel]] = {}
    with Pool(2) as pool:
        for rung in range(1, TOP + 1):
            # The top rungs are slow, and few games are enough to show that they are out of reach.
            is_far = rung > 6 and fmean(each.score for each in played[rung - 1]) < 0.3
            count = max(4, games // 25) if is_far else games
            played[rung] = pool.map(
                partial(duel, entrant, f"level-{rung}", "ladder"), range(count), 1
            )
    scores = [fmean(each.score for each in duels) for duels in played.values()]
    level, random, calls = true_level(scores), Random(1), []

    def score(rung: int, is_first: bool) -> float:
        drawn = random.choice(played[rung][0 if is_first else 1 :: 2])
        calls.append(drawn.decisions)
        return drawn.score

    placings = [climb(score, RULES["ladder"].expert.ladder) for _ in range(_EVALUATIONS)]
    covered = fmean(low <= level <= high for _, (low, high) in placings)
    half = median((high - low) / 2 for _, (low, high) in placings)
    error = fmean(each.level for each in placings) - level
    print(
        f"{entrant}: level {level:.1f}, mean error {error:+.2f}, ± {half:.2f}, covered in "
        f"{covered:.1%}, {sum(calls) / _EVALUATIONS:,.0f} calls. Scores by rung: "
        + " ".join(f"{each:.2f}" for each in scores),
        flush=True,
    )


if __name__ == "__main__":
    for name in ENTRANTS:
        measure(name, int(sys.argv[1]) if sys.argv[1:] else 100)
