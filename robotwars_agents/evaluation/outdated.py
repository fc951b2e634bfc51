"""Stored matches that must be played again, although their keys have not changed."""

import secrets
from pathlib import Path

from robotwars_agents.evaluation.design import Design
from robotwars_agents.evaluation.performance import MatchSummary
from robotwars_agents.evaluation.schedule import MATCHES_FOLDER
from robotwars_agents.files.text import counted
from robotwars_agents.match.record import unwritable

_SUPERSEDED = "superseded"

_DECIDE_LATENESS = {"timeout", "on_timeout", "concurrency"}


class OutdatedMatches:
    """Finds those with a forfeit under other limits, or with a Python bot that has changed."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self.keys: set[str] = set()
        self._causes: set[str] = set()

    def add(self, match: MatchSummary, is_scored: bool) -> None:
        causes = {
            f"a player forfeited under another {name}"
            for limits in match.forfeited_under
            for name in _DECIDE_LATENESS
            if getattr(limits, name) != getattr(self._design.limits, name)
        }
        if match.has_changed_code:
            causes.add("a Python bot loaded a file that has changed")
        if causes:
            self.keys.add(match.scheduled.key)
            self._causes |= causes

    def set_aside(self, out: Path) -> None:
        """Moves them out of the schedule's way, and notes that. They are kept, being paid for."""
        try:
            (out / _SUPERSEDED).mkdir(exist_ok=True)
            for key in self.keys:
                kept = out / _SUPERSEDED / f"{key}-{secrets.token_hex(4)}"
                (out / MATCHES_FOLDER / key).rename(kept)
        except OSError as error:
            raise unwritable(out / _SUPERSEDED, error) from None
        self._design.notes.append(
            f"Played again: {counted(len(self.keys), 'stored match')} in which "
            f"{' or '.join(sorted(self._causes))}. {_SUPERSEDED}/ has the old records."
        )
