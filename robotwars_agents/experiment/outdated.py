"""Stored matches that must be played again, although their keys have not changed."""

import re
from pathlib import Path

from robotwars_agents.experiment.performance import MatchSummary
from robotwars_agents.experiment.spec import Experiment, stored_experiments
from robotwars_agents.files.text import counted
from robotwars_agents.match.record import MATCHES_FOLDER, SUPERSEDED_FOLDER, unwritable

_DECIDE_LATENESS = {"timeout", "on_timeout", "concurrency"}
_NUMBERED = re.compile(r"(\w+)-design([0-9]+)")


class OutdatedMatches:
    """Finds those with a forfeit under other limits, or with a Python bot that has changed."""

    def __init__(self, design: Experiment) -> None:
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
        for player in match.players:
            warrior = match.scheduled.seats[player.seat].entrant.player.prompted
            if player.late_after and warrior:
                now = {self._design.limits.reply_timeout(each) for each in warrior.timeouts}
                if player.late_after not in now:
                    causes.add("a player forfeited under another timeout")
        if match.has_changed_code:
            causes.add("a Python bot loaded a file that has changed")
        if causes:
            self.keys.add(match.scheduled.key)
            self._causes |= causes

    def set_aside(self, out: Path) -> None:
        """Moves them out of the schedule's way, and notes that. They are kept, being paid for."""
        label = f"design{len(stored_experiments(out))}"
        for key in self.keys:
            supersede(out / MATCHES_FOLDER / key, label)
        self._design.notes.append(
            f"Played again: {counted(len(self.keys), 'stored match')} in which "
            f"{' or '.join(sorted(self._causes))}. {SUPERSEDED_FOLDER}/ has the old records."
        )


def supersede(match: Path, label: str) -> None:
    """Moves a match's folder to those that its evaluation no longer scores."""
    kept = match.parent.parent / SUPERSEDED_FOLDER
    try:
        kept.mkdir(exist_ok=True)
        match.rename(kept / f"{match.name}-{label}")
    except OSError as error:
        raise unwritable(kept, error) from None


def superseded_since(out: Path, design: int) -> dict[str, str]:
    """By key, the folders of the Nth design's matches that a later design has replaced."""
    names = (_NUMBERED.fullmatch(path.name) for path in out.glob(f"{SUPERSEDED_FOLDER}/*"))
    later = [name for name in names if name and int(name[2]) >= design]
    later.sort(key=lambda name: -int(name[2]))
    return {name[1]: f"{SUPERSEDED_FOLDER}/{name[0]}" for name in later}
