"""Trains the expert against a league, which an exploiter of each generation joins.

The expert that ships is a blend of the generations.
"""

import gc
import json
import pickle
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import dataclass, field
from math import ceil
from pathlib import Path
from statistics import fmean
from typing import Annotated

import numpy as np
import typer

from robotwars_agents.games.robotwars.champion import policy as champion
from robotwars_agents.games.robotwars.expert.features import BANDS
from robotwars_agents.games.robotwars.expert.networks import POLICY_FILE
from training.network import Layers, new_network, store
from training.robotwars import tables
from training.robotwars.blending import blend
from training.robotwars.learning import Learner, new_critic
from training.robotwars.practice import Experience, Practice

# How many matches of each kind one process has going.
_EXPERTS_TABLES = (
    [tables.hard_suite] * 150
    + [tables.hard_duel] * 24
    + [tables.hard_league] * 20
    + [tables.any_table] * 30
    + [tables.default_duel] * 12
    + [tables.default_sniper] * 10
    + [tables.default_crowd] * 8
)
EXPLOITERS_MATCHES = 240
_TURNS = 32  # that each match is played on for, between two updates
_FIRST_LAYER = 192
_CRITIC_ONLY = 15  # rounds at the start, since a new critic's judgements would spoil the policy
# Each falls geometrically, from the first value to the second.
_RATE = 8e-4, 1e-4
_ENTROPY = 0.03, 0.012
_TURNS_TO_BLEND = 3  # that each generation plays to be blended, for each round of its training

_SHIPPED = Path(str(POLICY_FILE))

_practice: Practice


@dataclass
class Progress:
    """What a checkpoint holds."""

    policy: Layers
    critic: Layers
    league: list[Layers]
    generations: list[Layers] = field(default_factory=list)  # the policy at the end of each


def champions_policy(seed: int) -> Layers:
    """A network over the expert's features that plays as the champion does."""
    stored = json.loads(champion.WEIGHTS_FILE.read_text(encoding="utf-8"))["layers"]
    first, second, last = (np.array(layer, np.float32) / champion.SCALE for layer in stored)
    inputs, units = len(first) - 1, first.shape[1]
    sizes = [champion.input_starts(BANDS)[-1], _FIRST_LAYER, second.shape[1], last.shape[1]]
    layers = new_network(sizes, np.random.default_rng(seed))
    layers[0][:, :units] = 0
    layers[0][:inputs, :units] = first[:-1]
    layers[0][-1, :units] = first[-1]
    layers[1][:] = 0
    layers[1][:units] = second[:-1]
    layers[1][-1] = second[-1]
    return [layers[0], layers[1], last]


def improve(
    learner: Learner,
    league: list[Layers],
    draws: Sequence[tables.Draw],
    rounds: int,
    progress: Callable[[int], float],
    seed: int,
) -> dict[str, float]:
    """Two processes practise while this one learns from their last batch.

    `progress` says how far a round is through all training, from 0 to 1. Below 0, only the critic
    learns. It gives the mean scores in the second half of the rounds.
    """
    scores: dict[str, list[float]] = defaultdict(list)
    with ExitStack() as stack:
        workers = [
            stack.enter_context(ProcessPoolExecutor(1, initializer=_start, initargs=(draws, each)))
            for each in (2 * seed, 2 * seed + 1)
        ]

        def practise() -> list[Future[tuple[Experience, dict[str, list[float]]]]]:
            return [worker.submit(_play, deepcopy(learner.policy), league) for worker in workers]

        pending = practise()
        for number in range(rounds):
            batches, results = zip(*(each.result() for each in pending), strict=True)
            pending = practise() if number < rounds - 1 else []
            done = progress(number)
            rate = _between(_RATE, done)
            batch = Experience(*map(np.concatenate, zip(*batches, strict=True)))
            learner.learn(batch, rate if done >= 0 else 0, _between(_ENTROPY, done), 2 * rate)
            for result in results if number >= rounds // 2 else ():
                for name, finished in result.items():
                    scores[name] += finished
    return {name: round(fmean(finished), 3) for name, finished in scores.items()}


def _start(draws: Sequence[tables.Draw], seed: int) -> None:
    global _practice
    gc.set_threshold(100_000)
    _practice = Practice(draws, seed)


def _play(policy: Layers, league: list[Layers]) -> tuple[Experience, dict[str, list[float]]]:
    return _practice.play(policy, league, _TURNS)


def _between(ends: tuple[float, float], done: float) -> float:
    return float(ends[0] * (ends[1] / ends[0]) ** max(0, done))


def _train_learner(state: Progress, rounds: int, generations: int, seed: int) -> dict[str, float]:
    def progress(number: int) -> float:
        if not state.generations and number < min(_CRITIC_ONLY, rounds - 1):
            return -1
        return (len(state.generations) + number / rounds) / generations

    learner = Learner(state.policy, state.critic, seed)
    return improve(learner, state.league, _EXPERTS_TABLES, rounds, progress, seed)


def _train_exploiter(state: Progress, rounds: int, seed: int) -> tuple[Layers, float]:
    """Each starts from the champion's weights, so that it has none of the last one's habits."""
    learner = Learner(champions_policy(seed), deepcopy(state.critic), seed)
    draws = [tables.hard_duel] * EXPLOITERS_MATCHES
    scores = improve(learner, [state.policy], draws, rounds, lambda _: 0, seed)
    return learner.policy, scores[tables.hard_duel.__name__]


def train_policy(
    generations: Annotated[int, typer.Option(min=1)] = 20,
    rounds: Annotated[int, typer.Option(min=1, help="Updates of the learner in each.")] = 90,
    seed: Annotated[int, typer.Option(min=0)] = 1,
    checkpoint: Path = Path("runs/robotwars-training.pickle"),
    out: Annotated[Path, typer.Option(help="Where to write the weights.")] = _SHIPPED,
) -> None:
    """Trains RobotWars' expert from the champion's weights, or goes on from the checkpoint."""
    if checkpoint.exists():
        state: Progress = pickle.loads(checkpoint.read_bytes())
    else:
        start = champions_policy(seed)
        state = Progress(start, new_critic(np.random.default_rng(seed)), [deepcopy(start)])
    began = time.monotonic()
    while len(state.generations) < generations:
        own_seed = 1000 * seed + 2 * len(state.generations)
        scores = _train_learner(state, rounds, generations, own_seed)
        exploiter, scores["its exploiter"] = _train_exploiter(state, ceil(rounds / 2), own_seed + 1)
        state.generations.append(deepcopy(state.policy))
        state.league.append(exploiter)
        checkpoint.parent.mkdir(parents=True, exist_ok=True)
        checkpoint.write_bytes(pickle.dumps(state))
        seconds = time.monotonic() - began
        print(f"{len(state.generations)} after {seconds:.0f} s: {scores}", flush=True)
    strong = state.generations[generations // 3 :]  # The first third had yet to learn the range.
    expert = blend(strong, state.league, _EXPERTS_TABLES, _TURNS_TO_BLEND * rounds, seed)
    store(expert, champion.SCALE, out)
