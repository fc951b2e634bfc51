"""Writing and reading a match's record."""

import json
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import TypeAdapter, ValidationError

from robotwars_agents.errors import BadRecord, InputError, Stop, first_complaint
from robotwars_agents.files.json_lines import Appender, whole_lines
from robotwars_agents.files.text import unreadable
from robotwars_agents.games import GAMES
from robotwars_agents.match.lines import FORMAT, Line, Setup

RECORD_FILE = "match.jsonl"

_LINE: TypeAdapter[Line] = TypeAdapter(Line)


class RecordWriter:
    """Holds the folder against other processes until it is closed."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / RECORD_FILE
        self._lines: Appender | None = None
        self._lock = FileLock(folder / ".lock", thread_local=False)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._lock.acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"{folder}: another process is playing there; wait for it, or choose another --out"
            ) from None
        except OSError as error:
            raise InputError(
                f"{folder}: cannot be written ({error.strerror}); choose another --out"
            ) from None

    def write(self, line: Line) -> None:
        fields = {"type": line.type} | line.model_dump()
        try:
            self._lines = self._lines or Appender(self._path)
            self._lines.append(fields)
        except OSError as error:
            raise Stop(f"cannot write {self._path} ({error.strerror}); free some space") from None

    def close(self) -> None:
        if self._lines:
            self._lines.close()
        self._lock.release()


def has_record(folder: Path) -> bool:
    """A file with no whole line is what a crash at the very start leaves, and holds nothing."""
    path = folder / RECORD_FILE
    try:
        return path.is_file() and any(whole_lines(path))
    except OSError as error:
        raise unreadable(path, error) from None


def read_record(folder: Path) -> tuple[Setup, Iterator[Line]]:
    if not has_record(folder):
        raise InputError(f"{folder}: holds no {RECORD_FILE}; name the folder of a match")
    lines = _lines(folder / RECORD_FILE)
    setup = next(lines, None)
    if not isinstance(setup, Setup):
        raise BadRecord(f"{folder / RECORD_FILE}:1: is damaged: the set-up is missing")
    return setup, lines


def _lines(path: Path) -> Iterator[Line]:
    for number, raw in enumerate(whole_lines(path), 1):
        if raw.isspace():
            continue
        try:
            fields = json.loads(raw)
            if number == 1 and isinstance(fields, dict):
                _check_versions(path, fields)
            yield _LINE.validate_python(fields)
        except ValidationError as error:
            raise BadRecord(f"{path}:{number}: is damaged: {first_complaint(error)}") from None
        except (json.JSONDecodeError, UnicodeDecodeError, RecursionError):
            raise BadRecord(f"{path}:{number}: is damaged: the line is not JSON") from None


def _check_versions(path: Path, setup: dict[str, object]) -> None:
    """Comes before validation, since nothing else about a newer format can be assumed."""
    version, name = setup.get("format"), setup.get("game")
    if isinstance(version, int) and version > FORMAT:
        raise InputError(
            f"{path}: has a newer format, {version}, than this release's {FORMAT}; "
            "upgrade robotwars-agents"
        )
    if not isinstance(name, str):
        return
    if name not in GAMES:
        raise InputError(f"{path}: this release has no game {name!r}; upgrade robotwars-agents")
    if (played := setup.get("game_version")) != GAMES[name].version:
        raise InputError(
            f"{path}: was played under version {played} of the {name} rules, and this release "
            f"has version {GAMES[name].version}; open it with release {setup.get('release')}"
        )
