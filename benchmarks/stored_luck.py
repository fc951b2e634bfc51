"""Measures the luck-free score of one entrant's evaluation that was stored without luck.

Usage: python -m benchmarks.stored_luck FOLDER
"""

from pathlib import Path

import numpy as np
import typer

from robotwars_agents.experiment.statistics.intervals import (
    LuckWeight,
    luck_free_interval,
    score_interval,
)
from robotwars_agents.match.record import FileRecord
from robotwars_agents.match.replay import Replay
from robotwars_agents.review.luck import PlayedAgainstBots, total_luck


def main(folder: Path) -> None:
    weight, raw, luck_free = LuckWeight(), [], []
    for match in sorted(folder.glob("matches/*")):
        replay = Replay(FileRecord(match))
        luck = total_luck(replay.game, PlayedAgainstBots.of(replay.setup, replay.record))
        replay.to_end()
        raw.append(score := replay.result().players[replay.setup.scored[0]].score)
        luck_free.append(score - weight.weigh(luck, score))
    intervals = score_interval(sum(raw), len(raw)), luck_free_interval(np.array(luck_free))
    for name, scores, (low, high) in zip(
        ("Raw", "Luck-free"), (raw, luck_free), intervals, strict=True
    ):
        print(f"{name}: {np.mean(scores):.2f} ({low:.2f} to {high:.2f}) in {len(scores)} matches")


if __name__ == "__main__":
    typer.run(main)
