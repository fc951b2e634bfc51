"""Runs `improve` many times on `hard`, with stand-ins for the player and the coach.

Usage: python -m benchmarks.improving mend [--runs 10]
       python -m benchmarks.improving reword --runs 100 --no-loopback
"""

import os
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median
from typing import Literal

import typer

from robotwars_agents import improve
from tests.support import coaching
from tests.support.provider import Provider

_LEAST_CALLS = 3366  # the smallest cap that `hard` allows


def main(
    coach: Literal["mend", "reword"], runs: int = 10, loopback: bool = True, first_seed: int = 1
) -> None:
    text, rewrite = coaching.FLAWED if coach == "mend" else coaching.PLAN, getattr(coaching, coach)
    model = "openai/stand-in" if loopback else coaching.stand_in(rewrite)
    provider, verdicts, calls, written, mended = Provider(), Counter(), [], 0, 0
    provider.script = coaching.script(rewrite)
    os.environ.update(OPENAI_API_BASE=f"{provider.url}/v1", OPENAI_API_KEY="stand-in")
    for seed in range(first_seed, first_seed + runs):
        with tempfile.TemporaryDirectory() as folder:
            (warrior := Path(folder, "w.md")).write_text(text)
            options = {"model": model, "seed": seed, "max_calls": _LEAST_CALLS}
            result = improve(warrior, out=Path(folder, "out"), **options)
            written += bool(result.warrior)
            mended += (
                bool(result.warrior) and Path(result.warrior).read_text().strip() == coaching.PLAN
            )
        verdicts[result.verdict or "no finalist"] += 1
        calls.append(result.calls)
        print(f"seed {seed}: {result.status}, {result.verdict}, {result.calls} calls", flush=True)
    print(f"Verdicts: {dict(verdicts)}. Median calls: {median(calls):.0f}.")
    print(f"Of {runs} runs, {written} wrote a warrior, and {mended} mended all three flaws.")


if __name__ == "__main__":
    typer.run(main)
