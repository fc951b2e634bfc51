"""Prints a result, for a person or as JSON."""

import json
import sys
from dataclasses import asdict
from typing import Any

from rich.console import Console

from robotwars_agents.match.result import Result
from robotwars_agents.match.state import MatchState
from robotwars_agents.report.blocks import Report
from robotwars_agents.report.terminal.printing import paragraphs
from robotwars_agents.report.wording.match import match_report


def show(result: Any, report: Report, as_json: bool) -> None:
    """Prints the result as JSON, or else its report."""
    if as_json:
        print(json.dumps(asdict(result)), flush=True)
        return
    if sys.stdout.isatty():
        console = Console()
    else:  # A pipe has no width to fit, and gets no colour.
        console = Console(width=1000, force_terminal=False, color_system=None)
    for paragraph in paragraphs(report):
        console.print()
        console.print(paragraph)


def show_match(state: MatchState, result: Result, as_json: bool) -> None:
    """Prints how a match ended and its standings, unless it never began."""
    has_begun = result.turns > 0 or state.outcome is not None
    show(result, match_report(state, result) if has_begun else Report(), as_json)
