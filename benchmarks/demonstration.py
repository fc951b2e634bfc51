"""Plays the shipped roster on an embedded model, as `make run` does, and reports how it went.

Usage: python -m benchmarks.demonstration [SEED...] [--model local/smollm2-1.7b]
"""

import json
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Annotated

import typer

from robotwars_agents.match.record import FileRecord
from robotwars_agents.match.replay import Replay
from robotwars_agents.models.embedded.weights import DEFAULT_MODEL

BOARD = "--size", "4x4", "--life", "5", "--max-turns", "60"  # as in the Makefile
SHARES = "stay", "move", "attack", "defend", "invalid", "wall", "self_hit"


def play(seed: int, model: str, out: Path, counts: dict[str, Counter[str]]) -> None:
    command = [sys.executable, "-m", "robotwars_agents", "run", *BOARD, "--json"]
    command += ["--model", model, "--seed", str(seed), "--out", str(out)]
    started = time.monotonic()
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    seconds, result = time.monotonic() - started, json.loads(done.stdout)
    calls = sum(player["decisions"] for player in result["players"].values())
    ending = f"{result['ending']}, winner {result['winner']}"
    print(f"seed {seed}: {seconds:.0f} s, {calls} calls, {result['turns']} turns, {ending}")
    replay = Replay(FileRecord(out))
    for step in replay:
        for player, decision in step.line.decisions.items():
            facts = replay.game.count(step.observations[player], decision, step.line.events)
            counts[player].update(facts, decisions=1, invalid=bool(decision.invalid))


def main(
    seeds: Annotated[list[int] | None, typer.Argument()] = None, model: str = DEFAULT_MODEL
) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds or range(1, 6):
            play(seed, model, Path(folder, str(seed)), counts)
    print(f"\n{'':12} decisions", *(f"{name:>8}" for name in SHARES))
    for player, count in counts.items():
        shares = (f"{count[name] / count['decisions']:8.1%}" for name in SHARES)
        print(f"{player:12} {count['decisions']:9}", *shares)


if __name__ == "__main__":
    typer.run(main)
