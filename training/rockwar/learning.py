"""Fits the network to the positions of recent games."""

from typing import NamedTuple

import autograd.numpy as anp
import numpy as np
from autograd import grad
from autograd.tracer import getval

from robotwars_agents.games.rockwar.expert.features import BITS, WHOLE
from robotwars_agents.games.rockwar.expert.network import (
    LAYERS,
    REGIONS,
    WEIGHT_SCALE,
    Array,
    Weights,
    outputs,
    unpack,
)
from robotwars_agents.games.rockwar.position import geometry
from robotwars_agents.games.rockwar.settings import Settings
from training.network import Adam
from training.rockwar.games import Examples, Stored

_CELL_UNITS = 48
_SUMMARY_UNITS = 96
_BATCH = 128
_USES = 3  # how many times a position is learned from, on average
_LEAD_WEIGHT = 0.002
_DECAY = 0.02
_RULES = Settings()


class _Pace(NamedTuple):
    """How quickly it learns, and forgets."""

    rate: float
    most_kept: int  # positions
    # Play uses a running average of the weights, which is steadier than the latest ones.
    share_of_the_average: float


_QUICK = _Pace(1.5e-3, 400_000, 0.003)
_CAREFUL = _Pace(6e-4, 1_200_000, 0.0005)
_CAREFUL_FROM = 4_000_000  # positions


class Learner:
    """The weights, and the positions to learn from. A checkpoint holds it whole."""

    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        self._weights = _new_weights(self._random)
        self._average = {name: each.copy() for name, each in self._weights.items()}
        self._optimiser = Adam(list(self._weights.values()))
        self._recent: Examples | None = None
        self.positions = 0

    def stored(self) -> Stored:
        """The weights to play with, as they are stored."""
        return {
            name: np.rint(each * WEIGHT_SCALE).astype(np.int16)
            for name, each in self._average.items()
        }

    def learn(self, new: Examples) -> None:
        """Adds these positions to the recent ones, and learns from a sample of all of those."""
        self.positions += len(new.chances)
        pace = _QUICK if self.positions < _CAREFUL_FROM else _CAREFUL
        # Early targets go stale quickly, so fewer are kept at first.
        kept = min(pace.most_kept, len(new.chances) + self.positions // 4)
        parts = zip(self._recent, new, strict=True) if self._recent else zip(new)
        self._recent = Examples(*(np.concatenate(part)[-kept:] for part in parts))
        rate = pace.rate / (1 + self.positions / 2e6) ** 0.75
        for _ in range(_USES * len(new.chances) // _BATCH):
            rows = self._random.integers(len(self._recent.chances), size=_BATCH)
            slopes = grad(_loss)(self._weights, Examples(*(each[rows] for each in self._recent)))
            self._optimiser.descend([slopes[name] for name in self._weights], rate)
            for name, weights in self._weights.items():
                weights *= 1 - rate * _DECAY
                self._average[name] += pace.share_of_the_average * (weights - self._average[name])


def _loss(weights: Weights, batch: Examples) -> float:
    board = geometry(_RULES.width, _RULES.height, _RULES.obelisk_size)
    said = outputs(weights, *unpack(batch.encoded), board, _rectify)
    log_odds = said[:, 0]
    surprise = anp.logaddexp(np.float32(0), log_odds) - batch.chances * log_odds
    lead_error = np.float32(4) * said[:, 1] - batch.leads
    return anp.sum(surprise + np.float32(_LEAD_WEIGHT) * lead_error * lead_error)


def _rectify(signal: Array) -> Array:
    return signal * (getval(signal) > 0).astype(np.float32)


def _new_weights(random: np.random.Generator) -> dict[str, Array]:
    def matrix(rows: int, columns: int, gain: float) -> Array:
        return random.normal(0, gain / rows**0.5, (rows, columns)).astype(np.float32)

    weights = {
        "cell facts": matrix(BITS, _CELL_UNITS, 2),
        "whole facts": matrix(WHOLE * BITS, _SUMMARY_UNITS, 1),
        "outputs": matrix(_SUMMARY_UNITS, 2, 0.1),
    }
    for layer in range(LAYERS + 1):
        weights[f"regions {layer}"] = matrix(REGIONS * _CELL_UNITS, _SUMMARY_UNITS, 0.4)
        weights[f"summary {layer}"] = matrix(_SUMMARY_UNITS, _SUMMARY_UNITS, 0.4)
    for layer in range(LAYERS):
        weights[f"cell {layer}"] = matrix(_CELL_UNITS, _CELL_UNITS, 0.7)
        weights[f"neighbours {layer}"] = matrix(_CELL_UNITS, _CELL_UNITS, 0.25)
        weights[f"to cells {layer}"] = matrix(_SUMMARY_UNITS, _CELL_UNITS, 0.2)
    return weights
