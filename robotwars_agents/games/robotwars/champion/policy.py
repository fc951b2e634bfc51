"""A policy is a small neural network from a situation to the odds of each tactic."""

import json
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robotwars_agents.games.robotwars.champion.situation import BANDS, Situation

WEIGHTS_FILE = files(__package__) / "weights.json"
# The weights are stored as whole numbers, this many times too large. Sums of whole numbers are
# exact, so a seed gives the same match on every machine.
SCALE = 256
_RAREST = 0.03  # as a share of the likeliest tactic; rarer ones are left over from exploring

Bands = Mapping[str, Sequence[float]]
Layers = Sequence[ArrayLike]  # Each is a matrix whose last row is the bias.


def input_starts(bands: Bands) -> list[int]:
    """The index of each feature's first input, and then the total. Each band has an input."""
    return list(accumulate((len(each) + 1 for each in bands.values()), initial=0))


class Network:
    """A small neural network, whose weights are whole numbers `scale` times too large."""

    def __init__(self, layers: Layers, bands: Bands, scale: int) -> None:
        self._first, *self._later = (np.array(layer, dtype=np.float64) for layer in layers)
        self._starts = np.array(input_starts(bands)[:-1])
        self._scale = scale

    def logits(self, features: ArrayLike) -> NDArray[np.float64]:
        """The raw outputs for one situation's features, or for a list of situations' features."""
        # Each feature turns on one input, so the first layer only adds up those inputs' rows.
        active_inputs = self._starts + np.asarray(features)
        signal = self._first[active_inputs].sum(axis=-2) + self._first[-1]
        for layer in self._later:
            signal = np.maximum(signal, 0) @ layer[:-1] // self._scale + layer[-1]
        return np.asarray(signal / self._scale)

    def shares(self, features: ArrayLike) -> NDArray[np.float64]:
        """Each output as a number from 0 to 1."""
        return np.asarray(1 / (1 + np.exp(-self.logits(features))))


class Policy(Network):
    """A network that chooses tactics."""

    def __init__(self, layers: Layers, bands: Bands) -> None:
        super().__init__(layers, bands, SCALE)
        # Measuring luck asks about the same few situations again and again.
        self.odds_for = lru_cache(maxsize=8192)(self._compute_odds)

    def odds(self, situation: Situation) -> tuple[float, ...]:
        """The chance of each tactic, in the order of `Tactic`."""
        return self.odds_for(bytes(situation.features), bytes(situation.open_tactics))

    def _compute_odds(self, features: bytes, open_tactics: bytes) -> tuple[float, ...]:
        logits = np.where(list(open_tactics), self.logits(list(features)), -np.inf)
        odds = np.exp(logits - logits.max())
        odds[odds < _RAREST] = 0
        return tuple((odds / float(odds.sum())).tolist())


@cache
def trained() -> Policy:
    """The champion's policy."""
    return Policy(json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))["layers"], BANDS)
