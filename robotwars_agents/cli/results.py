"""Prints a result, for a person or as JSON."""

import json
import sys
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from rich.console import Console, RenderableType

from robotwars_agents.games.protocol import Outcome
from robotwars_agents.match.result import Result
from robotwars_agents.report.formatting import plain
from robotwars_agents.report.reports import standings


def show(result: Any, sections: Iterable[RenderableType], as_json: bool) -> None:
    """Prints the result as JSON, or else its sections."""
    if as_json:
        print(json.dumps(asdict(result)), flush=True)
        return
    # A pipe has no width to fit, and gets no colour.
    piped = Console(width=1000, force_terminal=False, color_system=None)
    console = Console() if sys.stdout.isatty() else piped
    for section in sections:
        console.print()
        console.print(section)


def show_result(result: Result, outcome: Outcome | None, as_json: bool) -> None:
    """Prints how a match ended, and its standings."""
    summary = outcome.summary if outcome else f"Stopped after turn {result.turns}, unscored."
    shown: list[RenderableType] = [plain(summary), standings(result), *map(plain, result.notes)]
    show(result, shown if result.turns or outcome else [], as_json)
