"""Writing and reading a match's record."""

import errno
import json
import secrets
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import ClassVar, Self, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from robotwars_agents.errors import (
    USES_FLAGS,
    BadRecord,
    InputError,
    Stop,
    command,
    first_problem,
    option,
)
from robotwars_agents.files.atomic import replace_whole
from robotwars_agents.files.json_lines import Appender, as_json, whole_lines
from robotwars_agents.files.lock import locked
from robotwars_agents.files.text import unreadable
from robotwars_agents.files.working_folder import anchored
from robotwars_agents.games import GAMES
from robotwars_agents.games.replies import GRAMMAR_VERSION
from robotwars_agents.match.lines import FORMAT, Line
from robotwars_agents.match.migration.lines import migrate
from robotwars_agents.players.texts.prompts import PROMPT_VERSION
from robotwars_agents.tracing.spans import TRACE_FILE

RECORD_FILE = "match.jsonl"
REVIEW_FILE = "review.json"
EVALUATION_FILE = "evaluation.jsonl"
IMPROVEMENT_FILE = "improvement.jsonl"
LEAGUE_FILE = "league.jsonl"
RUN_FILES = {
    RECORD_FILE: "a match",
    EVALUATION_FILE: "an evaluation",
    IMPROVEMENT_FILE: "an improvement",
    LEAGUE_FILE: "an evaluation of several suites",
}

MATCHES_FOLDER = "matches"  # of an evaluation
SUPERSEDED_FOLDER = "superseded"  # for matches that were set aside
SUITES_FOLDER = "suites"  # of a league
STAGE_FOLDERS = "search", "selection", "unseen", "confirmation"  # of an improvement

T = TypeVar("T")

_LINE: TypeAdapter[Line] = TypeAdapter(Line)


class Record:
    """A match's lines, kept in memory. Subclasses store them in a folder or send them on."""

    folder: Path | None = None
    _review: bytes | None = None

    def __init__(self, lines: Iterable[Line] = ()) -> None:
        self._lines = list(lines)

    def exists(self) -> bool:
        return bool(self._lines)

    def writing(self) -> AbstractContextManager[None]:
        """A block in which the record may be written, and by this process alone."""
        return nullcontext()

    def write(self, line: Line) -> None:
        self._lines.append(line)

    def fill(self, lines: Iterable[Line]) -> None:
        """Writes a whole match into an empty record."""
        self._lines = list(lines)

    def write_trace(self, spans: bytes) -> None:
        """Adds lines to the match's trace, if it keeps one."""

    def read_review(self) -> bytes | None:
        return self._review

    def write_review(self, review: bytes) -> None:
        """Keeps what an expert made of the match."""
        self._review = review

    def __iter__(self) -> Iterator[Line]:
        return iter(self._lines)


class FileRecord(Record):
    """The `match.jsonl`, `trace.jsonl` and `review.json` of one folder."""

    folder: Path
    # By path, the reviews for folders that cannot be written. They last as long as the process.
    _unwritten: ClassVar[dict[Path, bytes]] = {}

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / RECORD_FILE
        self._files: dict[str, Appender] = {}

    def __str__(self) -> str:
        return str(self.path)

    def exists(self) -> bool:
        return has_lines(self.path)

    @contextmanager
    def writing(self) -> Iterator[None]:
        with locked(self.folder):
            try:
                yield
            finally:
                while self._files:
                    _, file = self._files.popitem()
                    file.close()

    def write(self, line: Line) -> None:
        try:
            self._append(RECORD_FILE, encode_line(line))
        except OSError as error:
            raise unwritable(self.path, error) from None

    def fill(self, lines: Iterable[Line]) -> None:
        try:
            anchored(self.folder).mkdir(parents=True, exist_ok=True)
            replace_whole({self.path: [encode_line(line) + b"\n" for line in lines]})
        except OSError as error:
            raise unwritable(self.path, error) from None

    def write_trace(self, spans: bytes) -> None:
        self._append(TRACE_FILE, spans)

    def read_review(self) -> bytes | None:
        path = anchored(self.folder / REVIEW_FILE)
        if review := self._unwritten.get(path):
            return review
        with suppress(OSError):
            if path.is_file():
                return path.read_bytes()
        return None

    def write_review(self, review: bytes) -> None:
        path = anchored(self.folder / REVIEW_FILE)
        try:
            replace_whole({path: [review]})
        except OSError:
            self._unwritten[path] = review

    def __iter__(self) -> Iterator[Line]:
        self._require_exists()
        return read_lines(self.path, _LINE, FORMAT)

    def without_steps(self) -> Iterator[Line]:
        """Every line but the steps. That is far quicker to read than the whole record."""
        self._require_exists()
        for number, raw in enumerate(whole_lines(self.path), 1):
            if not (raw.isspace() or raw.startswith(b'{"type":"step"')):
                yield _read_line(self.path, number, raw, _LINE, FORMAT)

    def _append(self, name: str, text: bytes) -> None:
        if name not in self._files:
            self._files[name] = Appender(self.folder / name)
        self._files[name].append(text)

    def _require_exists(self) -> None:
        """Raises InputError if there is no record, and says what is there instead."""
        if self.exists():
            return
        if not self.folder.exists():
            raise InputError(f"{self.folder}: there is no such folder; check the path")
        if has_lines(self.folder / IMPROVEMENT_FILE):
            parts = f"{self.folder / 'confirmation'} or {self.folder / 'selection' / '0'}"
            raise InputError(f"{self.folder}: holds an improvement; name a part, such as {parts}")
        if self.path.is_file():
            raise InputError(f"{self.path}: holds no whole line, and so no match")
        raise InputError(
            f"{self.folder}: holds no {RECORD_FILE} or {EVALUATION_FILE}; name the folder "
            "of one run"
        )


class GrowingRecord(FileRecord):
    """Follows a record that is being written. Iterating again gives the lines added since."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._require_exists()
        self._unread: deque[bytes] = deque()
        self._offset = 0  # in bytes
        self._line_number = 0

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Line:
        if not self._unread:
            self._unread += whole_lines(self.path, self._offset)
        while self._unread:
            raw = self._unread.popleft()
            self._offset += len(raw)
            self._line_number += 1
            if not raw.isspace():
                return _read_line(self.path, self._line_number, raw, _LINE, FORMAT)
        raise StopIteration


def encode_line(line: Line) -> bytes:
    """A line as the file stores it."""
    if line.type == "step":  # The quick encoder refuses lone surrogates, which no step holds.
        return line.__pydantic_serializer__.to_json(line, ensure_ascii=True)
    return as_json({"type": line.type} | line.model_dump())


def open_record(folder: Path | None) -> Record:
    """The record in this folder, or one in memory if there is no folder."""
    return FileRecord(folder) if folder else Record()


def set_aside_record(folder: Path) -> None:
    """Moves a match's files out of the way of a new one. They were paid for, so they are kept."""
    with locked(folder):
        kept = folder / SUPERSEDED_FOLDER / secrets.token_hex(4)
        try:
            kept.mkdir(parents=True)
            for name in REVIEW_FILE, TRACE_FILE, RECORD_FILE:
                if (folder / name).exists():
                    (folder / name).rename(kept / name)
        except OSError as error:
            raise unwritable(kept, error) from None


def has_lines(path: Path) -> bool:
    """Whether a file has a whole line. A crash at the very start leaves one that has none."""
    try:
        return anchored(path).is_file() and any(map(bytes.strip, whole_lines(path)))
    except OSError as error:
        raise unreadable(path, error) from None


def refuse_overwrite(path: Path, what: str) -> None:
    """Raises InputError if this file of an output folder already holds something."""
    if has_lines(path):
        advice = "choose another folder"
        if USES_FLAGS.get():
            advice += f", or carry that one on with: {command('resume', path.parent)}"
        raise InputError(f"{option('out', str(path.parent))}: already holds {what}; {advice}")


def refuse_other_runs(folder: Path, but: str | None = None) -> None:
    """Raises InputError if the folder holds a run of any kind but the one with this file."""
    for name in RUN_FILES.keys() - {but}:
        refuse_overwrite(folder / name, RUN_FILES[name])


def unwritable(path: Path, error: OSError) -> Stop:
    """The Stop for a file that cannot be written."""
    is_out_of_files = error.errno in (errno.EMFILE, errno.ENFILE)
    fix = "raise the limit with `ulimit -n`" if is_out_of_files else "free some space"
    return Stop(f"cannot write {path} ({error.strerror}); {fix}")


def append_line(path: Path, line: BaseModel) -> None:
    """Adds one line to a JSON Lines file. Raises Stop if the file cannot be written."""
    try:
        with closing(Appender(path)) as lines:
            lines.append(as_json(line.model_dump()))
    except OSError as error:
        raise unwritable(path, error) from None


def read_lines(path: Path, shape: TypeAdapter[T], newest_format: int) -> Iterator[T]:
    """A JSON Lines file as checked objects. Raises BadRecord at a damaged line."""
    for number, raw in enumerate(whole_lines(path), 1):
        if not raw.isspace():
            yield _read_line(path, number, raw, shape, newest_format)


def _read_line(path: Path, number: int, raw: bytes, shape: TypeAdapter[T], newest_format: int) -> T:
    try:
        fields = json.loads(raw)
        if isinstance(fields, dict) and "format" in fields:
            _check_versions(path, fields, newest_format)
        if isinstance(fields, dict):
            with suppress(LookupError, TypeError, AttributeError):  # Validation names the damage.
                migrate(fields, newest_format)
        return shape.validate_python(fields)
    except ValidationError as error:
        raise BadRecord(f"{path}:{number}: is damaged: {first_problem(error)}") from None
    except (ValueError, RecursionError):
        raise BadRecord(f"{path}:{number}: is damaged: the line is not JSON") from None


def _check_versions(path: Path, header: dict[str, object], newest_format: int) -> None:
    """Refuses what a later release wrote. It precedes validation, which would call that damage."""
    if header.get("type") == "resumed":  # This line has a match's format in every file.
        newest_format = FORMAT
    newest = {"format": ("format", newest_format)}
    name = str(header.get("game"))
    game = GAMES.get(name)
    if game:
        newest["game_version"] = f"version of the {name} rules", game.version
        newest["grammar_version"] = "version of the reply grammar", GRAMMAR_VERSION
        newest["prompt_version"] = "version of the prompts", PROMPT_VERSION
    for key, (what, ours) in newest.items():
        theirs = header.get(key)
        if isinstance(theirs, int) and theirs > ours:
            raise InputError(
                f"{path}: has a newer {what}, {theirs}, than this release's {ours}; "
                "upgrade robotwars-agents"
            )
    if not game and "game" in header and not header.get("game_source"):
        raise InputError(f"{path}: this release has no game {name!r}; upgrade robotwars-agents")
