"""The network that tells the mover's chances from a position.

Every rule is about a cell's neighbours or an obelisk's block. So in each layer a cell hears from
its neighbours and from a summary of the position, and the summary hears from each block and from
the whole board. All cells share their weights, which lets one network play on any board.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from robotwars_agents.games.rockwar.expert.features import BITS, WHOLE, encode
from robotwars_agents.games.rockwar.position import Geometry, Position

Array = NDArray[np.float32]
Weights = Mapping[str, Array]

WEIGHTS_FILE = files(__package__) / "weights.npz"
LAYERS = 3
REGIONS = 5  # the four blocks, and the whole board

# Weights are whole 512ths and signals are whole 64ths. Their sums are then exact in any order,
# so that a seed gives the same match on every machine.
WEIGHT_SCALE = 512
_SIGNAL_SCALE = 64
_BATCH = 32  # More positions at once would not fit in the processor's cache.


class Network:
    """The value network. Its stored weights are whole numbers, WEIGHT_SCALE times too large."""

    def __init__(self, stored: Mapping[str, NDArray[np.int16]]) -> None:
        self._weights = {name: (stored[name] / WEIGHT_SCALE).astype(np.float32) for name in stored}

    def log_odds(self, positions: Sequence[Position]) -> list[float]:
        """The logarithm of the odds that the mover wins, for each position."""
        log_odds: list[float] = []
        for start in range(0, len(positions), _BATCH):
            batch = positions[start : start + _BATCH]
            encoded = np.array([encode(each) for each in batch], np.uint64)
            cell_facts, whole_facts = unpack(encoded, _SIGNAL_SCALE)
            signals = outputs(
                self._weights, cell_facts, whole_facts, batch[0].map, _rectify_and_round
            )
            log_odds += (signals[:, 0] / _SIGNAL_SCALE).tolist()
        return log_odds


@cache
def trained() -> Network:
    """The network that ships with the package."""
    with WEIGHTS_FILE.open("rb") as file:
        return Network(np.load(file))


def unpack(encoded: NDArray[np.uint64], scale: int = 1) -> tuple[Array, Array]:
    """Turns encoded positions into two inputs: a row for each cell, and one for each position."""

    def bits(numbers: NDArray[np.uint64], width: int) -> Array:
        as_bytes = np.ascontiguousarray(numbers, "<u8").view(np.uint8)
        facts = np.unpackbits(as_bytes, bitorder="little") * np.uint8(scale)
        return facts.astype(np.float32).reshape(-1, width)

    return bits(encoded[:, :-WHOLE].T, BITS), bits(encoded[:, -WHOLE:], WHOLE * BITS)


def outputs(
    weights: Weights,
    cell_facts: Array,
    whole_facts: Array,
    geometry: Geometry,
    rectify: Callable[[Any], Array],
) -> Array:
    """The network's outputs: a row for each position, whose first number is the log-odds.

    Training differentiates this same function, with a `rectify` that does not round.
    """
    neighbours, regions = _links(geometry)
    count = len(whole_facts)  # of positions
    size = len(neighbours)  # of the board, in cells

    def summarise(summary: Array, cells: Array, layer: int) -> Array:
        sums = rectify(regions @ cells.reshape(size, -1))
        by_position = sums.reshape(REGIONS, count, -1).swapaxes(0, 1).reshape(count, -1)
        signal = by_position @ weights[f"regions {layer}"]
        signal += summary @ weights[f"summary {layer}"]
        return summary + rectify(signal)

    summary = rectify(whole_facts @ weights["whole facts"])
    cells = rectify(cell_facts @ weights["cell facts"])
    for layer in range(LAYERS):
        summary = summarise(summary, cells, layer)
        around = (neighbours @ cells.reshape(size, -1)).reshape(size * count, -1)
        signal = cells @ weights[f"cell {layer}"]
        signal += around @ weights[f"neighbours {layer}"]
        signal = signal.reshape(size, count, -1)
        signal += summary @ weights[f"to cells {layer}"]
        cells += rectify(signal).reshape(size * count, -1)
    return summarise(summary, cells, LAYERS) @ weights["outputs"]


def _rectify_and_round(signal: Array) -> Array:
    np.maximum(signal, 0, out=signal)
    return np.rint(signal, out=signal)


@cache
def _links(geometry: Geometry) -> tuple[Array, Array]:
    """Two matrices, which add up each cell's neighbours and each region's cells."""
    cells = list(geometry.cells)
    neighbours = [[near in geometry.neighbours[cell] for near in cells] for cell in cells]
    regions = [
        [1 / 2 if cell in block else 0 for cell in cells] for block in geometry.blocks.values()
    ]
    regions.append([1 / 8] * len(cells))
    return np.array(neighbours, np.float32), np.array(regions, np.float32)
