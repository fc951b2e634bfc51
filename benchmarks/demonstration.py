"""Plays the shipped roster on the embedded model, as `make run` does, and reports how it went.

Usage: python benchmarks/demonstration.py [SEED...]
"""

import json
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

VERBS = ("STAY", "MOVE", "ATTACK", "DEFEND", "INVALID")


def play(seed: str, out: Path, counts: dict[str, Counter[str]]) -> None:
    command = [sys.executable, "-m", "robotwars_agents", "run", "--max-turns", "60", "--json"]
    started = time.monotonic()
    done = subprocess.run(
        [*command, "--seed", seed, "--out", out], capture_output=True, text=True, check=True
    )
    seconds, result = time.monotonic() - started, json.loads(done.stdout)
    print(f"seed {seed}: {seconds:.0f} s, {result['turns']} turns, winner {result['winner']}")
    for line in map(json.loads, (out / "match.jsonl").read_text().splitlines()):
        for player, decision in line.get("decisions", {}).items():
            counts[player][(decision["action"] or "INVALID").split()[0]] += 1
        for event in line.get("events", []):
            if event["type"] == "claimed":
                counts[event["robot"]]["claims"] += 1


def main() -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder:
        for seed in sys.argv[1:] or "12345":
            play(seed, Path(folder, seed), counts)
    print(f"\n{'':12} decisions", *(f"{verb:>7}" for verb in VERBS), " claims")
    for player, count in counts.items():
        total = sum(count[verb] for verb in VERBS)
        shares = (f"{count[verb] / total:7.1%}" for verb in VERBS)
        print(f"{player:12} {total:9}", *shares, f"{count['claims']:7}")


if __name__ == "__main__":
    main()
