"""Runs `improve` many times on `hard`, with stand-ins for the player and the coach.

Usage: python -m benchmarks.improving mend [--runs 10]
       python -m benchmarks.improving reword --runs 100 --no-loopback
       python -m benchmarks.improving aim|stay|behind|opening --no-loopback --max-calls 12000
"""

import os
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median

import typer

from robotwars_agents import improve
from tests.support import coaching, habits
from tests.support.provider import Provider

_LEAST_CALLS = 3366  # the smallest cap that `hard` allows
# Each case has a personality, what it should become, its player and its coach.
CASES = {
    "mend": (coaching.FLAWED, coaching.PLAN, coaching.obey, coaching.mend),
    "reword": (coaching.PLAN, None, coaching.obey, coaching.reword),
} | {h: (habits.personality(h), habits.PLAN, habits.obey, habits.mend) for h in habits.HABITS}


def main(
    case: str,
    runs: int = 10,
    loopback: bool = True,
    first_seed: int = 1,
    max_calls: int = _LEAST_CALLS,
) -> None:
    text, sound, player, coach = CASES[case]
    model = "openai/stand-in" if loopback else coaching.stand_in(coach, player)
    provider, verdicts, calls, written = Provider(), Counter(), [], []
    provider.script = coaching.script(coach, player)
    os.environ.update(OPENAI_API_BASE=f"{provider.url}/v1", OPENAI_API_KEY="stand-in")
    for seed in range(first_seed, first_seed + runs):
        with tempfile.TemporaryDirectory() as folder:
            (warrior := Path(folder, "w.md")).write_text(text)
            options = {"model": model, "seed": seed, "max_calls": max_calls}
            result = improve(warrior, out=Path(folder, "out"), **options)
            written += [Path(result.warrior).read_text().strip()] if result.warrior else []
        verdicts[result.verdict or "no finalist"] += 1
        calls.append(result.calls)
        print(f"seed {seed}: {result.status}, {result.verdict}, {result.calls} calls", flush=True)
    print(f"Verdicts: {dict(verdicts)}. Median calls: {median(calls):.0f}.")
    print(f"Of {runs} runs, {len(written)} wrote a warrior, {written.count(sound)} with no flaw.")


if __name__ == "__main__":
    typer.run(main)
