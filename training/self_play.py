"""The training loop: two processes practise while a third learns from their last batch."""

import gc
import json
import time
from multiprocessing.pool import AsyncResult, Pool
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from robotwars_agents.games.robotwars.champion.policy import SCALE, WEIGHTS_FILE
from training.learning import Learner
from training.network import Layers, as_whole_numbers
from training.practice import Experience, practise

# Each falls geometrically, from the first value in the first round to the second in the last.
_RATE = 1.5e-3, 1e-4
_ENTROPY = 0.08, 0.012
# How much of the stored policy is kept each round. An average is steadier than the last round.
_KEPT = 0.95
_SHIPPED = Path(str(WEIGHTS_FILE))


def train(
    rounds: Annotated[int, typer.Option(min=1, help="Rounds of practice and learning.")] = 1400,
    matches: Annotated[int, typer.Option(min=1, help="Matches for each process a round.")] = 300,
    seed: Annotated[int, typer.Option(min=0)] = 1,
    out: Annotated[Path, typer.Option(help="Where to write the weights.")] = _SHIPPED,
) -> None:
    """Trains the champion by self-play."""
    learner, began = Learner(seed), time.monotonic()
    average = [layer.copy() for layer in learner.policy]
    schedule = zip(np.geomspace(*_RATE, rounds), np.geomspace(*_ENTROPY, rounds), strict=True)
    # Practice makes millions of objects with no cycles, which the collector need not look at.
    with Pool(2, initializer=gc.set_threshold, initargs=[100_000]) as pool:

        def begin(number: int) -> AsyncResult[list[Experience]]:
            policy = [layer.copy() for layer in learner.policy]
            seeds = np.random.SeedSequence([seed, number]).generate_state(2).tolist()
            return pool.starmap_async(practise, [(policy, matches, each) for each in seeds])

        coming = begin(0)
        for number, (rate, entropy) in enumerate(schedule, 1):
            batch = Experience(*map(np.concatenate, zip(*coming.get(), strict=True)))
            coming = begin(number)
            learner.learn(batch, float(rate), float(entropy))
            for kept, layer in zip(average, learner.policy, strict=True):
                kept += (1 - _KEPT) * (layer - kept)
            if number % 50 == 0:
                print(f"Round {number} of {rounds}, {time.monotonic() - began:.0f} s", flush=True)
    _store(average, out)
    print(f"Wrote {out} after {time.monotonic() - began:.0f} s.")


def _store(policy: Layers, path: Path) -> None:
    text = json.dumps({"layers": as_whole_numbers(policy, SCALE)}, separators=(",", ":"))
    path.write_text(text.replace("],", "],\n") + "\n", encoding="utf-8")
