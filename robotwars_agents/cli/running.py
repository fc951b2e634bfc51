"""The commands that play. Each calls the harness, with a display for its progress."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

from robotwars_agents.cli.displays import (
    ComparisonDisplay,
    Display,
    EvaluationDisplay,
    MatchDisplay,
)
from robotwars_agents.cli.flag_groups import BACKEND, DISPLAY
from robotwars_agents.cli.flags import Flags, options_from
from robotwars_agents.cli.improving import ImprovementDisplay
from robotwars_agents.cli.output import warn
from robotwars_agents.cli.signals import until_interrupted
from robotwars_agents.errors import InputError, option
from robotwars_agents.files.folders import new_run_folder
from robotwars_agents.harness.harness import Harness
from robotwars_agents.improvement import run as improvement
from robotwars_agents.match.control import RunControl
from robotwars_agents.match.record import EVALUATION_FILE, IMPROVEMENT_FILE, has_lines

__all__ = ["ComparisonDisplay", "EvaluationDisplay", "MatchDisplay", "improve", "resume", "run"]

Start = Callable[[Harness, Any, RunControl], Awaitable[Any]]  # The second argument is the options.


def resume(folder: Path, flags: Flags) -> int:
    """Resumes a folder, with the display for what it holds."""
    bots, flags = flags["bots"] or [], {**flags, "out": folder}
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
            ImprovementDisplay, flags, lambda h, _, run: improvement.resume(h, folder, bots, run)
        )
    display = EvaluationDisplay if is_many else MatchDisplay
    return run(display, flags, lambda h, _, run: h.resume(folder, bots, run))


def improve(warrior: str, flags: Flags) -> int:
    """Begins an improvement."""
    start = partial(improvement.improve, dry_run=bool(flags["dry_run"]))
    return run(ImprovementDisplay, flags, lambda h, *more: start(h, warrior, *more))


def run(kind: type[Display], flags: Flags, start: Start) -> int:
    """Starts a run on a new harness, shows it, and gives the exit code."""
    out = flags["out"] or new_run_folder()

    async def work() -> Any:
        async with harness:
            return await start(harness, options, display.control)

    with options_from({**flags, "out": out}) as options:
        harness = Harness(options, "command", warn)
        with kind(harness, options) as display:
            result = asyncio.run(until_interrupted(work(), display.control.stop, harness))
            return display.finish(result)
