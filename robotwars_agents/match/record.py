"""Writing and reading a match's record."""

import json
from collections import deque
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Protocol, Self, TypeVar

from pydantic import TypeAdapter, ValidationError

from robotwars_agents.errors import BadRecord, InputError, Stop, first_complaint
from robotwars_agents.files.json_lines import Appender, as_json, whole_lines
from robotwars_agents.files.lock import holding
from robotwars_agents.files.text import unreadable
from robotwars_agents.games import GAMES
from robotwars_agents.match.lines import FORMAT, Line

RECORD_FILE = "match.jsonl"
EVALUATION_FILE = "evaluation.jsonl"

T = TypeVar("T")

_LINE: TypeAdapter[Line] = TypeAdapter(Line)


class Record(Protocol):
    """Where a match's lines go, and are read back from."""

    @property
    def folder(self) -> Path | None: ...

    def held(self) -> AbstractContextManager[None]:
        """Needed for writing: keeps other processes out."""

    def write(self, line: Line) -> None: ...

    def __iter__(self) -> Iterator[Line]: ...


class MemoryRecord:
    folder = None

    def __init__(self) -> None:
        self._lines: list[Line] = []

    def held(self) -> AbstractContextManager[None]:
        return nullcontext()

    def write(self, line: Line) -> None:
        self._lines.append(line)

    def __iter__(self) -> Iterator[Line]:
        return iter(self._lines)


class FileRecord:
    def __init__(self, folder: Path) -> None:
        self.folder, self._path = folder, folder / RECORD_FILE
        self._lines: Appender | None = None

    def __str__(self) -> str:
        return str(self._path)

    def exists(self) -> bool:
        return has_lines(self._path)

    @contextmanager
    def held(self) -> Iterator[None]:
        with holding(self.folder):
            try:
                yield
            finally:
                if self._lines:
                    self._lines.close()
                self._lines = None

    def write(self, line: Line) -> None:
        try:
            self._lines = self._lines or Appender(self._path)
            self._lines.append_json(_as_json(line))
        except OSError as error:
            raise unwritable(self._path, error) from None

    def __iter__(self) -> Iterator[Line]:
        self._require()
        return read_lines(self._path, _LINE, FORMAT)

    def _require(self) -> None:
        if not self.exists():
            if not self.folder.exists():
                raise InputError(f"{self.folder}: there is no such folder; check the path")
            if self._path.is_file():
                raise InputError(f"{self._path}: holds no whole line, and so no match")
            raise InputError(
                f"{self.folder}: holds no {RECORD_FILE} or {EVALUATION_FILE}; name the folder "
                "of one run"
            )


class GrowingRecord(FileRecord):
    """For following a match: its iterator stops at the end of the file, and can be asked again."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._require()
        self._unread: deque[bytes] = deque()
        self._offset = self._number = 0

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Line:
        if not self._unread:
            self._unread += whole_lines(self._path, self._offset)
        while self._unread:
            raw = self._unread.popleft()
            self._offset, self._number = self._offset + len(raw), self._number + 1
            if not raw.isspace():
                return _read_line(self._path, self._number, raw, _LINE, FORMAT)
        raise StopIteration


def _as_json(line: Line) -> bytes:
    if line.type == "step":  # Most lines are, and they hold no text that needs more care.
        return line.__pydantic_serializer__.to_json(line, ensure_ascii=True)
    return as_json({"type": line.type} | line.model_dump())


def open_record(folder: Path | None) -> Record:
    return FileRecord(folder) if folder else MemoryRecord()


def has_lines(path: Path) -> bool:
    """A file with no whole line is what a crash at the very start leaves, and holds nothing."""
    try:
        return path.is_file() and any(whole_lines(path))
    except OSError as error:
        raise unreadable(path, error) from None


def unwritable(path: Path, error: OSError) -> Stop:
    return Stop(f"cannot write {path} ({error.strerror}); free some space")


def read_lines(path: Path, shape: TypeAdapter[T], newest_format: int) -> Iterator[T]:
    for number, raw in enumerate(whole_lines(path), 1):
        if not raw.isspace():
            yield _read_line(path, number, raw, shape, newest_format)


def _read_line(path: Path, number: int, raw: bytes, shape: TypeAdapter[T], newest_format: int) -> T:
    try:
        fields = json.loads(raw)
        if isinstance(fields, dict) and "format" in fields:
            _check_versions(path, fields, newest_format)
        return shape.validate_python(fields)
    except ValidationError as error:
        raise BadRecord(f"{path}:{number}: is damaged: {first_complaint(error)}") from None
    except (ValueError, RecursionError):
        raise BadRecord(f"{path}:{number}: is damaged: the line is not JSON") from None


def _check_versions(path: Path, setup: dict[str, object], newest_format: int) -> None:
    """Comes before validation, since nothing else about a newer format can be assumed."""
    version, name = setup.get("format"), setup.get("game")
    if isinstance(version, int) and version > newest_format:
        raise InputError(
            f"{path}: has a newer format, {version}, than this release's {newest_format}; "
            "upgrade robotwars-agents"
        )
    if not isinstance(name, str):
        return
    if name not in GAMES:
        raise InputError(f"{path}: this release has no game {name!r}; upgrade robotwars-agents")
    if (played := setup.get("game_version")) != GAMES[name].version:
        raise InputError(
            f"{path}: was played under version {played!r:.40} of the {name} rules, and this "
            f"release has version {GAMES[name].version}; open it with "
            f"release {setup.get('release')}"
        )
