"""The commands that play. Each calls the harness, with a display for its progress."""

import asyncio
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from langsmith import tracing_context

from robotwars_agents.cli.displays import (
    Display,
    EvaluationDisplay,
    ImprovementDisplay,
    MatchDisplay,
)
from robotwars_agents.cli.flag_groups import BACKEND, DISPLAY
from robotwars_agents.cli.flags import Flags, options_from
from robotwars_agents.cli.output import say, warn
from robotwars_agents.errors import InputError, Interrupted, option
from robotwars_agents.experiment.harness import Harness
from robotwars_agents.experiment.planning.options import with_bots
from robotwars_agents.files.paths import new_run_folder
from robotwars_agents.improvement import run as improvement
from robotwars_agents.match.control import RunControl
from robotwars_agents.match.record import EVALUATION_FILE, IMPROVEMENT_FILE, has_lines
from robotwars_agents.models.stop_signal import StopSignal
from robotwars_agents.waits import WAITS

__all__ = ["EvaluationDisplay", "MatchDisplay", "improve", "resume", "run"]

Start = Callable[[Harness, Any, RunControl], Awaitable[Any]]  # The second argument is the options.
T = TypeVar("T")


def resume(folder: Path, flags: Flags) -> int:
    """Resumes a folder, with the display for what it holds."""
    code, flags = with_bots(flags["warriors"], {"bots": flags["bots"]}), {**flags, "out": folder}
    is_many, is_improvement = (has_lines(folder / n) for n in (EVALUATION_FILE, IMPROVEMENT_FILE))
    for group, fits, use in (
        (DISPLAY, not (is_many or is_improvement), "a single match"),
        (BACKEND, is_many, "an evaluation or a comparison"),
    ):
        for name in group:
            if flags[name] is not None and not fits:
                raise InputError(f"{option(name)} is only for {use}")
    if is_improvement:
        return run(
            ImprovementDisplay, flags, lambda h, _, run: improvement.resume(h, folder, code, run)
        )
    display = EvaluationDisplay if is_many else MatchDisplay
    return run(display, flags, lambda h, _, run: h.resume(folder, code, run))


def improve(warrior: str, flags: Flags) -> int:
    """Begins an improvement."""
    start = partial(improvement.improve, dry_run=bool(flags["dry_run"]))
    return run(ImprovementDisplay, flags, lambda h, *more: start(h, warrior, *more))


def run(kind: type[Display], flags: Flags, start: Start) -> int:
    """Starts a run on a new harness, shows it, and gives the exit code."""
    out = flags["out"] or new_run_folder()

    async def work() -> Any:
        # With --json, what an agent prints must not get into the result.
        with redirect_stdout(sys.stderr if flags.get("json") else sys.stdout):
            async with harness:
                return await start(harness, options, display.control)

    with options_from({**flags, "out": out}) as options:
        harness = Harness(options, "command", warn)
        with kind(harness, options) as display:
            result = asyncio.run(until_interrupted(work(), display.control.stop, harness))
            return display.finish(result)


async def until_interrupted(work: Awaitable[T], stop: StopSignal, harness: Harness) -> T:
    """The first Ctrl-C gives the replies under way a few seconds. A second one gives them up."""
    loop, reason = asyncio.get_running_loop(), Interrupted("interrupted")

    def interrupt() -> None:
        stop.set(reason, abandon=bool(stop.reason))
        seconds = WAITS.after_ctrl_c
        loop.call_later(seconds, lambda: stop.set(reason, abandon=True))
        if not stop.is_abandoned and harness.pool.limiter.waits():
            say(f"Waiting up to {seconds} s for replies under way; Ctrl-C again gives up.")

    signals = (signal.SIGINT, signal.SIGTERM)
    before = [signal.signal(s, lambda *_: loop.call_soon_threadsafe(interrupt)) for s in signals]
    try:
        # A LANGSMITH_TRACING meant for another program must not send the match to LangSmith.
        with tracing_context(enabled=False):
            return await work
    finally:
        for number, handler in zip(signals, before, strict=True):
            signal.signal(number, handler)
