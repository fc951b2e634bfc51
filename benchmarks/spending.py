"""Checks what dry runs and pilots foretell against real runs, and times `ab` at two concurrencies.

Usage: python -m benchmarks.spending pilots | pairs | league | intervals
A loopback stand-in plays, and waits before each reply as a slow model would.
"""

import os
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path
from random import Random

import typer

from robotwars_agents import compare, evaluate
from tests.support import coaching
from tests.support.provider import OUTPUT_TOKENS, Call, Provider, Say

app = typer.Typer()
HARD = {"suite": "hard", "model": "openai/gpt-4o-mini"}


@contextmanager
def stand_in(seconds: float, tokens: int = OUTPUT_TOKENS) -> Iterator[Provider]:
    def reply(call: Call) -> Say:
        time.sleep(seconds)
        choices = call.report.partition("Your legal choices:\n")[2].split("\n\n")[0].splitlines()
        if choices:  # It is Rock War, which the stand-in plays at random.
            return Say(Random(call.body["model"] + call.report).choice(choices), tokens=tokens)
        return Say(coaching.obey(call.system + call.body["model"], call.report), tokens=tokens)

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


@app.command()
def league(cap: float = 50, seconds: float = 0.5) -> None:
    models = [f"model:openai/{name}" for name in ("gpt-5", "gpt-5-mini", "o3")]
    suites = ["hard", "ladder", "puzzles"]
    run = partial(evaluate, models, suite=suites, game="rockwar", max_cost=cap)
    with stand_in(seconds, tokens=4000):
        buys = run(dry_run=True).buys
        result = run()
    for bought, played in zip(buys, result.suites.values(), strict=True):
        print(
            f"{bought.suite}: {bought.matches} matches foretold, "
            f"{played.leaderboard[0].matches} played, for ${played.cost_usd:.2f}"
        )
    scored = sum(card.cost_usd for card in result.leaderboard)
    print(f"${result.cost_usd:.2f} in all, of which ${result.cost_usd - scored:z.2f} is not scored")


@app.command()
def intervals() -> None:
    bots = ["bot:champion", "bot:hunter", "bot:ghost", "bot:idle"]
    for suite, matches in ("hard", 16), ("hard", 32), ("hard", 160), ("standard", 35):
        run = partial(evaluate, bots, suite=suite, matches=matches)
        [bought] = run(dry_run=True).buys
        real = [
            f"{card.id} {(card.interval[1] - card.interval[0]) / 2:.2f}"
            for card in run().leaderboard
        ]
        print(f"{matches} of {suite}: {bought.half_width:.2f} foretold; {', '.join(real)}")


if __name__ == "__main__":
    app()
