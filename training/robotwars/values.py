"""Fits the expert's two value networks by TD(lambda).

The one for moves is corrected toward the expert's own play after each move, and so values a move
as if the expert went on from it. The one for outlooks values a position as that player went on.
"""

import gc
import time
from multiprocessing.pool import Pool
from pathlib import Path
from typing import Annotated

import autograd.numpy as anp
import numpy as np
import typer
from autograd import grad
from numpy.typing import NDArray

from robotwars_agents.games.robotwars.champion.policy import input_starts
from robotwars_agents.games.robotwars.champion.situation import Tactic
from robotwars_agents.games.robotwars.expert import networks
from robotwars_agents.games.robotwars.expert.kinds import KINDS
from training.network import Adam, Array, Layers, new_network, one_hot, output, store
from training.robotwars.examples import Decisions, play_many

_SHIPPED = Path(str(networks.MOVES_FILE)).parent
_FIRST_SEED = 10**12  # above every seed of an evaluation
_HIDDEN = [160, 48]
_BATCH = 2048
_RATE = 2e-3, 5e-5  # It falls geometrically.
_MATCHES_A_TASK = 1000
# How much a target leans on what followed, in a short and in a long match.
_FIRST_TRACES, _LATER_TRACES = (0.95, 1), (0.7, 0.93)
_FIRST_EPOCHS = 2  # At first the network knows nothing, so the targets lean on the final scores.


class _Fit:
    """One network. With `for_moves` it has an output for each kind of action."""

    def __init__(self, data: Decisions, for_moves: bool, seed: int) -> None:
        self._for_moves, self._random = for_moves, np.random.default_rng(seed)
        if for_moves:
            self._bands, self._data = networks.KNOWN_BANDS, data
            self._taken = data.kind.astype(int)
        else:
            self._bands = networks.OUTLOOK_BANDS
            self._data = Decisions(*(column[data.has_shipped_rivals] for column in data))
            self._taken = np.zeros(len(self._data.kind), int)
        sizes = [input_starts(self._bands)[-1], *_HIDDEN, len(KINDS) if for_moves else 1]
        self.layers = new_network(sizes, self._random)
        self.layers[0] *= 0.5

    def fit(self, epochs: int) -> Layers:
        optimiser, count = Adam(self.layers), len(self._taken)
        rates = iter(np.geomspace(*_RATE, epochs * (count // _BATCH)))
        for epoch in range(epochs):
            short, long = _FIRST_TRACES if epoch < _FIRST_EPOCHS else _LATER_TRACES
            wanted = self._targets(np.where(self._data.is_long, long, short), corrects=epoch > 0)
            order = self._random.permutation(count)
            for start in range(0, count - _BATCH + 1, _BATCH):
                rows = order[start : start + _BATCH]
                slopes = grad(self._loss)(self.layers, rows, wanted[rows])
                optimiser.descend(slopes, float(next(rates)))
        return self.layers

    def _inputs(self, rows: NDArray[np.int64] | slice) -> Array:
        return one_hot(self._data.features[rows, : len(self._bands)], self._bands)

    def _loss(self, layers: Layers, rows: NDArray[np.int64], wanted: Array) -> float:
        taken = np.eye(layers[-1].shape[1], dtype=np.float32)[self._taken[rows]]
        logits = anp.sum(output(layers, self._inputs(rows)) * taken, axis=1)
        return anp.sum(anp.logaddexp(0, logits) - wanted * logits) / len(rows)

    def _targets(self, traces: Array, corrects: bool) -> Array:
        """For each decision, the share of the open score to learn."""
        data, rows = self._data, np.arange(len(self._taken))
        chunks = (slice(start, start + _BATCH) for start in rows[::_BATCH])
        logits = np.concatenate([output(self.layers, self._inputs(chunk)) for chunk in chunks])
        values = 1 - data.at_stake[:, None] * (1 - np.tanh(logits / 2)) / 2  # exp may overflow.
        before = taken = values[rows, self._taken]
        if self._for_moves:
            before = (values[:, : len(Tactic)] * data.odds).sum(axis=1)
        if self._for_moves and corrects:
            # What followed another player's move counts as often as the expert would make it.
            odds = np.pad(data.odds, ((0, 0), (0, len(KINDS) - len(Tactic))))[rows, self._taken]
            traces = traces * np.where(data.is_experts, 1, odds)
        returns = data.score.copy()
        for to_go in range(1, data.to_go.max() + 1):
            after = np.flatnonzero(data.to_go == to_go) + 1
            returns[after - 1] = before[after] + traces[after] * (returns[after] - taken[after])
        return 1 - (1 - returns) / data.at_stake


def fit(data: Decisions, for_moves: bool, seed: int, epochs: int) -> Layers:
    """The network for moves, or else the one for outlooks."""
    return _Fit(data, for_moves, seed).fit(epochs)


def train_values(
    matches: Annotated[int, typer.Option(min=400, help="Matches to learn from.")] = 240_000,
    epochs: Annotated[int, typer.Option(min=1, help="Passes over them.")] = 10,
    seed: Annotated[int, typer.Option(min=0)] = 1,
    out: Annotated[Path, typer.Option(help="The folder to write the weights in.")] = _SHIPPED,
) -> None:
    """Trains the values for the RobotWars expert that is in the package."""
    began, seeds = time.monotonic(), range(seed * _FIRST_SEED, seed * _FIRST_SEED + matches)
    tasks = [seeds[at : at + _MATCHES_A_TASK] for at in range(0, matches, _MATCHES_A_TASK)]
    with Pool(2, initializer=gc.set_threshold, initargs=[100_000]) as pool:
        data = Decisions(*map(np.concatenate, zip(*pool.map(play_many, tasks, 1), strict=True)))
        print(f"{len(data.kind):,} decisions after {time.monotonic() - began:.0f} s", flush=True)
        moves, outlook = pool.starmap(fit, [(data, each, seed, epochs) for each in (True, False)])
    store(moves, networks.VALUE_SCALE, out / networks.MOVES_FILE.name)
    store(outlook, networks.VALUE_SCALE, out / networks.OUTLOOK_FILE.name)
    print(f"Wrote the values in {out} after {time.monotonic() - began:.0f} s.")
