"""Blends several policies into one network, which plays like one of them drawn for each match.

Any one generation of the learner settles into a fixed opening, and an exploiter soon finds the
answer to it. The generations' openings differ, so their blend is far harder to exploit. This is
the average policy of neural fictitious self-play (Heinrich and Silver, 2016).
"""

from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import NamedTuple

import autograd.numpy as anp
import numpy as np
from autograd import grad
from numpy.typing import NDArray

from robotwars_agents.games.robotwars.expert.features import BANDS
from training.network import Adam, Array, Layers, log_odds, one_hot
from training.robotwars.practice import Practice
from training.robotwars.tables import Draw

_BATCH = 1024
_EPOCHS = 5
_RATE = 1e-3  # It falls evenly to 0.


class _Choices(NamedTuple):
    """Situations that a policy met, and its chance of each tactic in them."""

    features: NDArray[np.int8]
    open_tactics: NDArray[np.bool_]
    chances: Array


def blend(
    policies: Sequence[Layers], league: list[Layers], draws: Sequence[Draw], turns: int, seed: int
) -> Layers:
    """Each policy plays some turns at these tables, and the blend learns to choose as they do."""
    seeds = range(seed, seed + len(policies))
    with ProcessPoolExecutor(2) as pool:
        each = pool.map(partial(_choices_of, league, draws, turns), policies, seeds)
        choices = _Choices(*map(np.concatenate, zip(*each, strict=True)))

    def loss(layers: Layers, rows: NDArray[np.intp]) -> float:
        inputs = one_hot(choices.features[rows], BANDS)
        logs = log_odds(layers, inputs, choices.open_tactics[rows])
        return -anp.sum(choices.chances[rows] * logs) / len(rows)

    blended = [np.mean(layers, axis=0) for layers in zip(*policies, strict=True)]
    optimiser, random = Adam(blended), np.random.default_rng(seed)
    count = len(choices.features)
    batches = [
        rows
        for _ in range(_EPOCHS)
        for rows in np.array_split(random.permutation(count), max(1, count // _BATCH))
    ]
    for number, rows in enumerate(batches):
        optimiser.descend(grad(loss)(blended, rows), _RATE * (1 - number / len(batches)))
    return blended


def _choices_of(
    league: list[Layers], draws: Sequence[Draw], turns: int, policy: Layers, seed: int
) -> _Choices:
    played, _ = Practice(draws, seed).play(policy, league, turns)
    features = played.features[:, : len(BANDS)]
    chances = np.exp(log_odds(policy, one_hot(features, BANDS), played.open_tactics))
    return _Choices(features, played.open_tactics, chances)
