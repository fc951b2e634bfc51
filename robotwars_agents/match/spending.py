"""A folder's caps, and all that has been spent for it. A cap stays with its folder."""

import json
import secrets
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from robotwars_agents.errors import BadRecord, CapReached, InputError
from robotwars_agents.files.json_lines import whole_lines
from robotwars_agents.files.working_folder import anchored
from robotwars_agents.match.commentary import spent_on_commentary
from robotwars_agents.match.lines import Setup
from robotwars_agents.match.migration.folders import with_default_cap
from robotwars_agents.match.record import (
    EVALUATION_FILE,
    IMPROVEMENT_FILE,
    MATCHES_FOLDER,
    RUN_FILES,
    STAGE_FOLDERS,
    SUPERSEDED_FOLDER,
    FileRecord,
)
from robotwars_agents.match.result import Tally
from robotwars_agents.models.limits import CAPS, Limits, Spend


def whole_run(folder: Path) -> Path:
    """The folder of the evaluation or improvement that this one is part of, or else this one."""
    folder = anchored(folder).resolve()
    is_in_matches = folder.parent.name in (MATCHES_FOLDER, SUPERSEDED_FOLDER)
    if is_in_matches and (folder.parent.parent / EVALUATION_FILE).is_file():
        folder = folder.parent.parent
    for stage in folder, folder.parent:
        if stage.name in STAGE_FOLDERS and (stage.parent / IMPROVEMENT_FILE).is_file():
            return stage.parent
    return folder


def stored_caps(folder: Path) -> dict[str, Any]:
    """The caps that the folder's whole run last had, under their names in `Limits`."""
    limits = {}
    for line in _own_lines(whole_run(folder)):
        with suppress(AttributeError, LookupError, TypeError):  # Most lines have no limits.
            limits = dict(line.get("design", line)["limits"].items())
    return {name: limits[name] for name in (*CAPS, "default_cap") if name in limits}


def with_caps_of(folder: Path, limits: Limits) -> Limits:
    """These limits, with the caps that the folder has."""
    caps = with_default_cap(stored_caps(folder), partial(capped_spending, folder))
    with suppress(ValidationError):  # The file's own reader reports the damage.
        return Limits.model_validate(limits.model_dump() | caps)
    return limits


def capped_spending(folder: Path) -> Spend:
    """What counts against those caps: all that was spent, less any that an addition excluded."""
    root, uncounted = whole_run(folder), Spend()
    for line in _lines_of(root / EVALUATION_FILE):
        uncounted = Spend(**line.get("uncounted", {}))
    return spent_in(root) - uncounted


def cap_in_the_way(folder: Path) -> CapReached | None:
    """The stop that a plain `resume` of this folder would meet at once."""
    limits = with_caps_of(folder, Limits())
    return limits.cap_reached(capped_spending(folder)) if limits.is_capped else None


def spent_in(folder: Path) -> Spend:
    """Every call that was made for a folder, even for a match that no longer counts in a score."""
    folder = anchored(folder)
    parts = [
        part for name in (MATCHES_FOLDER, SUPERSEDED_FOLDER) for part in folder.glob(f"{name}/*")
    ]
    spent = sum(map(_spent_on_match, [folder, *parts]), Spend())
    for line in _lines_of(folder / IMPROVEMENT_FILE):
        if bill := line if line.get("type") == "proposal" else line.get("usage"):
            cost = bill.get("cost_usd") or bill.get("assumed_usd") or 0
            spent += Spend(bill.get("calls", 1), cost)
    if (folder / IMPROVEMENT_FILE).is_file():
        spent = sum(map(spent_in, stages_begun(folder)), spent)
    return spent


def stages_begun(folder: Path) -> Iterator[Path]:
    """The subfolders of an improvement that hold an evaluation."""
    for stage in STAGE_FOLDERS:
        for pattern in stage, f"{stage}/*":
            yield from sorted(file.parent for file in folder.glob(f"{pattern}/{EVALUATION_FILE}"))


def _spent_on_match(folder: Path) -> Spend:
    tally = None
    with suppress(BadRecord, InputError):  # The calls before any damage still count.
        for line in FileRecord(folder).without_steps():
            if isinstance(line, Setup):
                if line.is_reused:  # It was paid for in another folder.
                    break
                tally = Tally(line)
            elif tally:
                tally.add(line)
    return (tally.spent if tally else Spend()) + spent_on_commentary(folder)


def _own_lines(folder: Path) -> Iterator[dict[str, Any]]:
    return (line for name in RUN_FILES for line in _lines_of(folder / name))


def _lines_of(path: Path) -> Iterator[dict[str, Any]]:
    """Damage ends the lines quietly, since the file's own reader reports it."""
    with suppress(OSError, ValueError, RecursionError):
        yield from (line for line in map(json.loads, whole_lines(path)) if isinstance(line, dict))


def run_id(folder: Path | None) -> str:
    """A folder and all its parts are one run, so that its spending is never counted twice."""
    return str(whole_run(folder)) if folder else secrets.token_hex()
