"""The training loop: two processes play while a third learns from their last games."""

import gc
import io
import pickle
from dataclasses import dataclass
from multiprocessing.pool import Pool
from pathlib import Path
from statistics import fmean, stdev
from typing import Annotated

import numpy as np
import typer

from robotwars_agents.files.atomic import write_whole
from robotwars_agents.games.rockwar.expert.network import WEIGHTS_FILE
from training.rockwar.games import Examples, Stored, self_play, trial
from training.rockwar.learning import Learner

_PROCESSES = 2
_ROUNDS_A_STAGE = 10  # A checkpoint is written after each stage.
_STAGES_A_TEST = 8
_SURE = 1.645  # how many standard errors ahead the new weights must be
_SHIPPED = Path(str(WEIGHTS_FILE))
_CHECKPOINT = Path("runs/rockwar-training.pickle")


@dataclass
class Progress:
    """All that a checkpoint holds."""

    learner: Learner
    kept: Stored  # the latest weights to have won a test
    stages: int = 0


def train_rockwar(
    stages: Annotated[int, typer.Option(min=1, help="Stages of ten rounds.")] = 120,
    games: Annotated[int, typer.Option(min=1, help="Games for each process a round.")] = 50,
    seed: Annotated[int, typer.Option(min=0)] = 1,
    out: Annotated[Path, typer.Option(help="Where to write the weights.")] = _SHIPPED,
    checkpoint: Annotated[Path, typer.Option(help="Training goes on from it.")] = _CHECKPOINT,
) -> None:
    """Trains the network of Rock War's expert by self-play."""
    if checkpoint.exists():
        progress = pickle.loads(checkpoint.read_bytes())
        print(f"Going on from stage {progress.stages}, in {checkpoint}.")
    else:
        learner = Learner(seed)
        progress = Progress(learner, learner.stored())
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    # Play makes millions of objects with no cycles, which the collector need not look at.
    with Pool(_PROCESSES, initializer=gc.set_threshold, initargs=[100_000]) as pool:
        while progress.stages < stages:
            progress.stages += 1
            seeds = np.random.SeedSequence([seed, progress.stages])
            _play_and_learn(pool, progress.learner, games, seeds)
            if progress.stages % _STAGES_A_TEST == 0 or progress.stages == stages:
                _test(pool, progress, 3 * games, seeds)
                _store(progress.kept, out)
            write_whole(checkpoint, [pickle.dumps(progress)])


def _play_and_learn(
    pool: Pool, learner: Learner, games: int, seeds: np.random.SeedSequence
) -> None:
    last: Examples | None = None
    for _ in range(_ROUNDS_A_STAGE):
        tasks = [(learner.stored(), games, each) for each in seeds.spawn(_PROCESSES)]
        coming = pool.starmap_async(self_play, tasks)
        if last:
            learner.learn(last)
        last = Examples(*map(np.concatenate, zip(*coming.get(), strict=True)))
    learner.learn(last)


def _test(pool: Pool, progress: Progress, openings: int, seeds: np.random.SeedSequence) -> None:
    """Keeps the new weights only if they clearly beat the kept ones."""
    candidate = progress.learner.stored()
    tasks = [(candidate, progress.kept, openings, each) for each in seeds.spawn(_PROCESSES)]
    scores = [score for part in pool.starmap(trial, tasks) for score in part]
    error = stdev(scores) / len(scores) ** 0.5
    has_won = fmean(scores) - _SURE * error > 0.5
    if has_won:
        progress.kept = candidate
    print(
        f"Stage {progress.stages}, {progress.learner.positions:,} positions: the new weights score "
        f"{fmean(scores):.3f} ± {error:.3f}, and are {'kept' if has_won else 'not kept'}.",
        flush=True,
    )


def _store(weights: Stored, path: Path) -> None:
    packed = io.BytesIO()
    np.savez_compressed(packed, **weights)
    write_whole(path, [packed.getvalue()])
