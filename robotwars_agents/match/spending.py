"""A folder's caps, and its account of all that has been spent. A cap stays with its folder."""

import json
import secrets
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from robotwars_agents.errors import BadRecord, CapReached, InputError
from robotwars_agents.files.atomic import replace_whole
from robotwars_agents.files.json_lines import whole_lines
from robotwars_agents.files.stamps import FileStamp, stamp_of
from robotwars_agents.files.working_folder import anchored
from robotwars_agents.match.commentary import spent_on_commentary
from robotwars_agents.match.lines import Setup
from robotwars_agents.match.migration.folders import with_default_cap
from robotwars_agents.match.record import (
    EVALUATION_FILE,
    IMPROVEMENT_FILE,
    LEAGUE_FILE,
    MATCHES_FOLDER,
    RECORD_FILE,
    RUN_FILES,
    STAGE_FOLDERS,
    SUITES_FOLDER,
    SUPERSEDED_FOLDER,
    FileRecord,
)
from robotwars_agents.match.result import Tally
from robotwars_agents.models.exchange import Usage
from robotwars_agents.models.limits import CAPS, Limits, Spend

ACCOUNT_FILE = ".account.json"


class _Entry(NamedTuple):
    """What a finished match has spent. It holds while its record has this stamp."""

    stamp: FileStamp
    spent: Spend


_ENTRIES = TypeAdapter(dict[str, _Entry])  # by the match's path within the experiment's folder


def whole_run(folder: Path) -> Path:
    """The folder of the larger run that this one is part of, or else this one."""
    folder = anchored(folder).resolve()
    is_in_matches = folder.parent.name in (MATCHES_FOLDER, SUPERSEDED_FOLDER)
    if is_in_matches and (folder.parent.parent / EVALUATION_FILE).is_file():
        folder = folder.parent.parent
    if league := league_around(folder):
        return league
    for stage in folder, folder.parent:
        if stage.name in STAGE_FOLDERS and (stage.parent / IMPROVEMENT_FILE).is_file():
            return stage.parent
    return folder


def league_around(folder: Path) -> Path | None:
    """The folder of the league that this one is a suite of, if it is."""
    suites = anchored(folder).resolve().parent
    if suites.name == SUITES_FOLDER and (suites.parent / LEAGUE_FILE).is_file():
        return suites.parent
    return None


def stored_caps(folder: Path) -> dict[str, Any]:
    """The caps that the folder's whole run last had, under their names in `Limits`."""
    limits = {}
    for line in _run_file_lines(whole_run(folder)):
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
    """What counts against a folder's caps.

    That is all that was spent, except that a cap given for added entrants counts only from then.
    """
    root = whole_run(folder)
    return spent_in(root) - sum(map(_uncounted_in, [root, *_suites_begun(root)]), Spend())


def _uncounted_in(folder: Path) -> Spend:
    """What an evaluation had spent before its caps began to count."""
    uncounted = Spend()
    for line in _lines_of(folder / EVALUATION_FILE):
        uncounted = Spend(**line.get("uncounted", {}))
    return uncounted


def cap_in_the_way(folder: Path) -> CapReached | None:
    """The stop that a plain `resume` of this folder would meet at once."""
    limits = with_caps_of(folder, Limits())
    return limits.cap_reached(capped_spending(folder)) if limits.is_capped else None


def spent_in(folder: Path) -> Spend:
    """Every call that was made for a folder, even for a match that no longer counts in a score."""
    folder = anchored(folder)
    entries = _read_account(folder)
    spent = Spend()
    matches = [folder, *folder.glob(f"{MATCHES_FOLDER}/*"), *folder.glob(f"{SUPERSEDED_FOLDER}/*")]
    for match in matches:
        entry = entries.get(f"{match.parent.name}/{match.name}")
        if entry and entry.stamp == stamp_of(match / RECORD_FILE):
            spent += entry.spent
        else:
            spent += _spent_in_record(match)
        spent += spent_on_commentary(match)
    if (folder / IMPROVEMENT_FILE).is_file():
        spent += _spent_on_coach(folder)
    for part in parts_begun(folder):
        spent += spent_in(part)
    return spent


def update_account(folder: Path, finished: Mapping[str, Spend]) -> None:
    """Notes what an experiment's finished matches have spent, so that none is read for it again."""
    entries = _read_account(folder)
    updated = dict(entries)
    for match, spent in finished.items():
        updated[match] = _Entry(stamp_of(folder / match / RECORD_FILE), spent)
    if updated != entries:
        with suppress(OSError):  # The same figures can still be read from the records.
            replace_whole({folder / ACCOUNT_FILE: [_ENTRIES.dump_json(updated)]})


def parts_begun(folder: Path) -> list[Path]:
    """The evaluations inside a run: an improvement's stages, or a league's suites."""
    if (folder / IMPROVEMENT_FILE).is_file():
        return list(stages_begun(folder))
    return _suites_begun(folder)


def stages_begun(folder: Path) -> Iterator[Path]:
    """The subfolders of an improvement that hold an evaluation."""
    for stage in STAGE_FOLDERS:
        for pattern in stage, f"{stage}/*":
            yield from sorted(file.parent for file in folder.glob(f"{pattern}/{EVALUATION_FILE}"))


def _suites_begun(folder: Path) -> list[Path]:
    """The folders of a league's suites, with any that has since left its table."""
    if not (folder / LEAGUE_FILE).is_file():
        return []
    return sorted(file.parent for file in folder.glob(f"{SUITES_FOLDER}/*/{EVALUATION_FILE}"))


def _read_account(folder: Path) -> dict[str, _Entry]:
    try:
        return _ENTRIES.validate_json(anchored(folder / ACCOUNT_FILE).read_bytes())
    except (OSError, ValueError):
        return {}


def _spent_in_record(folder: Path) -> Spend:
    tally = None
    with suppress(BadRecord, InputError):  # The calls before any damage still count.
        for line in FileRecord(folder).without_steps():
            if isinstance(line, Setup):
                if line.is_reused:  # It was paid for in another folder.
                    break
                tally = Tally(line)
            elif tally:
                tally.add(line)
    return tally.spent if tally else Spend()


def _spent_on_coach(folder: Path) -> Spend:
    spent = Spend()
    for line in _lines_of(folder / IMPROVEMENT_FILE):
        usage = line if line.get("type") == "proposal" else line.get("usage")
        if usage:
            with suppress(ValidationError):  # The file's own reader reports the damage.
                spent += Usage.model_validate(usage).spend
    return spent


def _run_file_lines(folder: Path) -> Iterator[dict[str, Any]]:
    return (line for name in RUN_FILES for line in _lines_of(folder / name))


def _lines_of(path: Path) -> Iterator[dict[str, Any]]:
    """A file's JSON objects. Damage ends them quietly, since the file's own reader reports it."""
    with suppress(OSError, ValueError, RecursionError):
        yield from (line for line in map(json.loads, whole_lines(path)) if isinstance(line, dict))


def run_id(folder: Path | None) -> str:
    """The id of a folder's run. All its parts share it, so that no spending is counted twice."""
    return str(whole_run(folder)) if folder else secrets.token_hex()
