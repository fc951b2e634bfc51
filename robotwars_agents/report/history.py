"""When a folder was last played in and all that it has cost, as its records have them."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from robotwars_agents.errors import BadRecord, InputError
from robotwars_agents.files.json_lines import whole_lines
from robotwars_agents.match.lines import Setup
from robotwars_agents.match.record import (
    MATCHES_FOLDER,
    RECORD_FILE,
    SUPERSEDED_FOLDER,
    FileRecord,
)
from robotwars_agents.match.result import Tally
from robotwars_agents.match.spending import parts_begun, spent_in


def last_played(folder: Path) -> datetime | None:
    """When the folder's latest match began, in local time. None if no record says.

    A file's own time would not do, since copying the file changes it.
    """
    return max(filter(None, map(_began, _matches_in(folder))), default=None)


def whole_cost(folder: Path, calls: int, cost: float | None) -> float | None:
    """All that a folder has spent, or None if a call had no price.

    `calls` and `cost` are those of its result, which leaves out what was replaced or is newer.
    """
    if calls and cost is None:
        return None
    spent = spent_in(folder)
    if spent.calls > calls and any(map(_lacks_a_price, _matches_in(folder))):
        return None
    return spent.cost


def _matches_in(folder: Path) -> Iterator[Path]:
    """The folder of every match in a run, whether or not it counts in a score."""
    if (folder / RECORD_FILE).is_file():
        yield folder
    for parent in MATCHES_FOLDER, SUPERSEDED_FOLDER:
        with suppress(OSError):
            yield from (folder / parent).iterdir()
    for part in parts_begun(folder):
        yield from _matches_in(part)


def _began(match: Path) -> datetime | None:
    # Checking the whole set-up would be slow for a long list, and its own reader reports damage.
    with suppress(OSError, ValueError, LookupError, TypeError, OverflowError, RecursionError):
        setup = json.loads(next(whole_lines(match / RECORD_FILE), b""))
        return datetime.fromisoformat(setup["created"]).astimezone()
    return None


def _lacks_a_price(match: Path) -> bool:
    """Whether a match that was paid for in this folder made a call whose cost is not known."""
    try:
        setup, *lines = FileRecord(match).without_steps()
    except (BadRecord, InputError, ValueError):
        return False
    if not isinstance(setup, Setup) or setup.is_reused:
        return False
    tally = Tally(setup)
    for line in lines:
        tally.add(line)
    bills = [tally.bill(player.id) for player in setup.players]
    return any(bill.calls and bill.cost_usd is None for bill in bills)
