"""Checks a pilot's ranges against the real run, and times `ab` at two concurrencies.

Usage: python -m benchmarks.spending pilots
       python -m benchmarks.spending pairs
A loopback stand-in plays on `hard`, and waits before each reply as a slow model would.
"""

import os
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path

import typer

from robotwars_agents import compare, evaluate
from tests.support import coaching
from tests.support.provider import Call, Provider

app = typer.Typer()
HARD = {"suite": "hard", "model": "openai/gpt-4o-mini"}


@contextmanager
def stand_in(seconds: float) -> Iterator[Provider]:
    def reply(call: Call) -> str:
        time.sleep(seconds)
        return coaching.obey(call.system, call.report)

    provider = Provider()
    provider.script = reply
    provider.keep_connections_open()
    os.environ.update(OPENAI_API_BASE=f"{provider.url}/v1", OPENAI_API_KEY="stand-in")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("plain.md").write_text(coaching.PLAN)
        Path("reworded.md").write_text(f"{coaching.PLAN} Be bold.")
        Path("flawed.md").write_text(f"{coaching.PLAN} {coaching.FLAWS['wall']}")
        yield provider


@app.command()
def pilots(runs: int = 10, seconds: float = 0.5) -> None:
    commands = {
        "eval": partial(evaluate, "plain.md", matches=40, **HARD),
        "ab": partial(compare, "flawed.md", "plain.md", **HARD),
    }
    with stand_in(seconds):
        for name, command in commands.items():
            covered = Counter[str]()
            for seed in range(11, runs + 11):  # Seeds 1 to 10 were used to shape the forecast.
                run = partial(command, seed=seed, out=f"{name}-{seed}")
                pilot, began = run(dry_run=True, pilot=8).pilot, time.monotonic()
                report = run()
                real = {"calls": report.calls, "cost_usd": report.cost_usd}
                real["minutes"] = (time.monotonic() - began) / 60
                for figure, value in real.items():
                    likely = getattr(pilot, figure)
                    covered[figure] += likely.low <= value <= likely.high
                    print(f"{name} {seed}: {figure} {value:.4g}, {likely}", flush=True)
            print(f"{name}: covered in {runs} runs: {dict(covered)}", flush=True)


@app.command()
def pairs(seconds: float = 2) -> None:
    with stand_in(seconds) as provider:
        for concurrency in 16, 64:
            provider.most_at_once, began = 0, time.monotonic()
            report = compare("plain.md", "reworded.md", seed=1, concurrency=concurrency, **HARD)
            wasted = 1 - (report.a.decisions + report.b.decisions) / report.calls
            print(
                f"--concurrency {concurrency}: {time.monotonic() - began:.0f} s, {report.verdict} "
                f"after {report.pairs} pairs, {report.calls} calls, {wasted:.1%} wasted, "
                f"at most {provider.most_at_once} at once",
                flush=True,
            )


if __name__ == "__main__":
    app()
