"""`run`, `eval`, `ab` and `resume`: each calls the harness, with a display for its progress."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable
from datetime import datetime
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
from robotwars_agents.cli.output import warn
from robotwars_agents.cli.signals import until_interrupted
from robotwars_agents.errors import InputError, option
from robotwars_agents.harness.harness import Harness
from robotwars_agents.match.control import RunControl
from robotwars_agents.match.record import EVALUATION_FILE, has_lines

__all__ = ["ComparisonDisplay", "EvaluationDisplay", "MatchDisplay", "resume", "run"]

Start = Callable[[Harness, Any, RunControl], Awaitable[Any]]  # The second argument is the options.


def resume(folder: Path, flags: Flags) -> int:
    """Resumes a folder, with the display for what it holds."""
    is_many, bots = has_lines(folder / EVALUATION_FILE), flags["bots"] or []
    for name in DISPLAY if is_many else BACKEND:
        if flags[name] is not None:
            use = "a single match" if is_many else "an evaluation or a comparison"
            raise InputError(f"{option(name)} is only for {use}")
    display = EvaluationDisplay if is_many else MatchDisplay
    return run(display, {**flags, "out": folder}, lambda h, _, run: h.resume(folder, bots, run))


def run(kind: type[Display], flags: Flags, start: Start) -> int:
    """Starts a run on a new harness, shows it, and gives the exit code."""
    out = flags["out"] or Path("runs", f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}")

    async def work() -> Any:
        async with harness:
            return await start(harness, options, display.control)

    with options_from({**flags, "out": out}) as options:
        harness = Harness(options, "command", warn)
        with kind(harness, options) as display:
            result = asyncio.run(until_interrupted(work(), display.control.stop, harness))
            return display.finish(result)
