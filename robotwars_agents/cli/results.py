"""Prints a match's result, for a person or as JSON."""

import json
import sys
from dataclasses import asdict

from rich.console import Console

from robotwars_agents.files.text import printable
from robotwars_agents.games.protocol import Outcome
from robotwars_agents.match.result import Result
from robotwars_agents.views.standings import standings


def show_result(result: Result, outcome: Outcome | None, as_json: bool) -> None:
    if as_json:
        print(json.dumps(asdict(result)), flush=True)
    elif outcome or result.turns:
        summary = outcome.summary if outcome else f"Stopped after turn {result.turns}, unscored."
        print(f"\n{printable(summary)}\n", flush=True)
        # A pipe has no width to fit, and gets no colour.
        plain = Console(width=1000, force_terminal=False, color_system=None)
        (Console() if sys.stdout.isatty() else plain).print(standings(result))
