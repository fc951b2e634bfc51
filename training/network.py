"""The networks that are trained, and the optimiser that adjusts them."""

from itertools import pairwise
from pathlib import Path

import autograd.numpy as anp
import numpy as np
from numpy.typing import NDArray

from robotwars_agents.games.robotwars.champion.policy import Bands, input_starts

Array = NDArray[np.float32]
Layers = list[Array]  # The last row of each is its bias.


def new_network(sizes: list[int], random: np.random.Generator) -> Layers:
    """Random layers. The last is near zero, so that a new policy tries everything equally."""
    layers = [random.normal(0, (2 / m) ** 0.5, (m + 1, n)) for m, n in pairwise(sizes)]
    layers[-1] *= 0.01
    return [layer.astype(np.float32) for layer in layers]


def output(layers: Layers, signal: Array) -> Array:
    """The network's output for a batch of inputs."""
    for layer in layers[:-1]:
        signal = anp.dot(signal, layer[:-1]) + layer[-1]
        signal = signal * (signal > 0)
    return anp.dot(signal, layers[-1][:-1]) + layers[-1][-1]


def one_hot(features: NDArray[np.int8], bands: Bands) -> Array:
    """The inputs for a batch of situations' features."""
    *starts, total = input_starts(bands)
    inputs = np.zeros((len(features), total), np.float32)
    np.put_along_axis(inputs, features + np.array(starts), 1, axis=1)
    return inputs


def log_odds(policy: Layers, inputs: Array, open_tactics: NDArray[np.bool_]) -> Array:
    """The logarithm of each tactic's chance, for a batch of situations."""
    logits = output(policy, inputs) - np.float32(50) * ~open_tactics
    return logits - anp.log(anp.sum(anp.exp(logits), axis=1, keepdims=True))


class Adam:
    """Adam (Kingma and Ba, 2014). It changes the layers in place."""

    def __init__(self, layers: Layers) -> None:
        self._layers, self._steps = layers, 0
        self._moments = [(np.zeros_like(layer), np.zeros_like(layer)) for layer in layers]

    def descend(self, gradients: Layers, rate: float) -> None:
        self._steps += 1
        rate *= (1 - 0.999**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        for layer, slope, (mean, square) in zip(
            self._layers, gradients, self._moments, strict=True
        ):
            mean += 0.1 * (slope - mean)
            square += 0.001 * (slope * slope - square)
            layer -= rate * mean / (np.sqrt(square) + 1e-7)


def store(layers: Layers, scale: int, path: Path) -> None:
    """Writes the weights as whole numbers, `scale` times too large."""
    np.savez_compressed(path, *(np.rint(layer * scale).astype(np.int16) for layer in layers))
