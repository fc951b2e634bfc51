"""The commands that play. Each calls the harness, with a display for its progress."""

import asyncio
import signal
import sys
from collections.abc import Awaitable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from robotwars_agents.cli.displays import Display, EvaluationDisplay, ImprovementDisplay
from robotwars_agents.cli.flag_groups import BACKEND, DISPLAY
from robotwars_agents.cli.flags import Flags, options_from
from robotwars_agents.cli.match_display import MatchDisplay
from robotwars_agents.cli.output import say, warn
from robotwars_agents.errors import InputError, Interrupted, option
from robotwars_agents.experiment.harness import Harness
from robotwars_agents.experiment.planning.options import with_bots
from robotwars_agents.files.paths import new_run_folder
from robotwars_agents.improvement import run as improvement
from robotwars_agents.match.control import RunControl
from robotwars_agents.match.record import EVALUATION_FILE, IMPROVEMENT_FILE, LEAGUE_FILE, has_lines
from robotwars_agents.models.stop_signal import StopSignal
from robotwars_agents.waits import WAITS

T = TypeVar("T")


def play(flags: Flags) -> int:
    """Plays one match."""
    with _new_run(MatchDisplay, flags) as run:
        work = run.harness.play(flags["warriors"], run.options, run.control, flags["dry_run"])
        return run.finish(work)


def evaluate(flags: Flags) -> int:
    """Scores entrants."""
    with _new_run(EvaluationDisplay, flags) as run:
        work = run.harness.evaluate(flags["warriors"], run.options, run.control, flags["dry_run"])
        return run.finish(work)


def compare(a: str, b: str, flags: Flags) -> int:
    """Compares two entrants."""
    with _new_run(EvaluationDisplay, flags) as run:
        work = run.harness.compare(a, b, run.options, run.control, flags["dry_run"])
        return run.finish(work)


def improve(warrior: str, flags: Flags) -> int:
    """Begins an improvement."""
    with _new_run(ImprovementDisplay, flags) as run:
        work = improvement.improve(run.harness, warrior, run.options, run.control, flags["dry_run"])
        return run.finish(work)


def resume(folder: Path, flags: Flags) -> int:
    """Resumes a folder, with the display for what it holds."""
    code_specs = with_bots(flags["warriors"], {"bots": flags["bots"]})
    flags = {**flags, "out": folder}
    is_experiment = has_lines(folder / EVALUATION_FILE) or has_lines(folder / LEAGUE_FILE)
    is_improvement = has_lines(folder / IMPROVEMENT_FILE)
    if is_experiment or is_improvement:
        _refuse_flags(DISPLAY, flags, "a single match")
    if not is_experiment:
        _refuse_flags(BACKEND, flags, "an evaluation or a comparison")
    if is_improvement:
        with _new_run(ImprovementDisplay, flags) as run:
            return run.finish(improvement.resume(run.harness, folder, code_specs, run.control))
    with _new_run(EvaluationDisplay if is_experiment else MatchDisplay, flags) as run:
        return run.finish(run.harness.resume(folder, code_specs, run.control))


def _refuse_flags(group: Iterable[str], flags: Flags, their_use: str) -> None:
    for name in group:
        if flags[name] is not None:
            raise InputError(f"{option(name)} is only for {their_use}")


@dataclass
class _Run:
    """One command's harness, options and display."""

    harness: Harness
    options: Any
    display: Display
    event_loop: asyncio.Runner

    @property
    def control(self) -> RunControl:
        return self.display.control

    def finish(self, work: Awaitable[object]) -> int:
        """Does the work, shows its result, and gives the exit code."""
        result = self.event_loop.run(
            until_interrupted(self._inside_harness(work), self.control.stop, self.harness)
        )
        return self.display.finish(result)

    async def _inside_harness(self, work: Awaitable[T]) -> T:
        # With --json, what an agent prints must not get into the result.
        with redirect_stdout(sys.stderr if self.options.get("json") else sys.stdout):
            async with self.harness:
                return await work


@contextmanager
def _new_run(display_class: type[Display], flags: Flags) -> Iterator[_Run]:
    with options_from({**flags, "out": flags["out"] or new_run_folder()}) as options:
        harness = Harness(options, "command", warn)
        # The loop outlasts the run, since an announcer may go on after the result is shown.
        with asyncio.Runner() as event_loop, display_class(harness, options) as display:
            yield _Run(harness, options, display, event_loop)


async def until_interrupted(work: Awaitable[T], stop: StopSignal, harness: Harness) -> T:
    """Awaits the work, and stops it on Ctrl-C or SIGTERM.

    The first signal gives the replies under way a few seconds. A second one gives them up.
    """
    loop = asyncio.get_running_loop()
    reason = Interrupted("interrupted")

    def abandon() -> None:
        stop.set(reason, abandon=True)

    def interrupt() -> None:
        stop.set(reason, abandon=bool(stop.reason))
        seconds = WAITS.after_ctrl_c
        loop.call_later(seconds, abandon)
        if not stop.is_abandoned and harness.pool.limiter.waits():
            say(f"Waiting up to {seconds} s for replies under way; Ctrl-C again gives up.")

    def on_signal(number: int, frame: object) -> None:
        loop.call_soon_threadsafe(interrupt)

    old_handlers = {}
    for number in (signal.SIGINT, signal.SIGTERM):
        old_handlers[number] = signal.signal(number, on_signal)
    try:
        return await work
    finally:
        for number, handler in old_handlers.items():
            signal.signal(number, handler)
