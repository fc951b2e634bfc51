"""The champion's policy: a small neural network from a situation to the odds of each tactic."""

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from robotwars_agents.games.robotwars.champion.situation import BANDS, Situation

WEIGHTS_FILE = files(__package__) / "weights.json"
# The weights are stored as whole numbers, this many times too large. Sums of whole numbers are
# exact, so a seed gives the same match on every machine.
SCALE = 256
# The network has an input for each band of each feature. These are where the features begin.
*STARTS, INPUTS = np.cumsum([0, *(len(bands) + 1 for bands in BANDS.values())]).tolist()
_RAREST = 0.03  # as a share of the likeliest tactic; rarer ones are left over from exploring


class Policy:
    """A network's layers, each a matrix whose last row is the bias."""

    def __init__(self, layers: Sequence[Sequence[Sequence[int]]]) -> None:
        self._first, *self._later = (np.array(layer, dtype=np.float64) for layer in layers)
        self._starts = np.array(STARTS)

    def odds(self, situation: Situation) -> NDArray[np.float64]:
        """The chance of each tactic, in the order of `Tactic`."""
        signal = self._first[self._starts + situation.features].sum(axis=0) + self._first[-1]
        for layer in self._later:
            signal = np.maximum(signal, 0) @ layer[:-1] // SCALE + layer[-1]
        logits = np.where(situation.open_tactics, signal / SCALE, -np.inf)
        odds: NDArray[np.float64] = np.exp(logits - logits.max())
        odds[odds < _RAREST] = 0
        return odds / float(odds.sum())


@cache
def trained() -> Policy:
    """The policy that ships with the package."""
    return Policy(json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))["layers"])
