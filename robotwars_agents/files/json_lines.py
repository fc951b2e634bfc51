"""Append-only JSON Lines files that survive a crash or a full disk in mid-line."""

import json
import mmap
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from robotwars_agents.files.working_folder import anchored

_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)


def as_json(value: object) -> bytes:
    """A value as compact JSON, in ASCII."""
    return _ENCODER.encode(value).encode()


def whole_lines(path: Path, offset: int = 0) -> Iterator[bytes]:
    """The lines of a file from this offset, without any half-written last one."""
    with anchored(path).open("rb") as file:
        file.seek(offset)
        # Stop at a half-written line, or its second half could later be read as a whole line.
        yield from takewhile(lambda line: line.endswith(b"\n"), file)


class Appender:
    """Appends lines to a file, after cutting off any half-written last one."""

    def __init__(self, path: Path) -> None:
        # Unbuffered, so that killing this process cannot lose a line that was written.
        self._file = anchored(path).open("a+b", buffering=0)
        self._size = 0
        if self._file.seek(0, os.SEEK_END) > 0:  # An empty file cannot be mapped.
            with mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                self._size = content.rfind(b"\n") + 1
            self._file.truncate(self._size)
        self._failure: OSError | None = None

    def append(self, text: bytes) -> None:
        """Adds the text and a line end. If that fails, the file is left as it was."""
        if self._failure:  # After one failure, a later line would leave a gap in the file.
            raise self._failure
        line = text + b"\n"
        try:
            rest = memoryview(line)
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError as error:
            self._failure = error
            with suppress(OSError):
                self._file.truncate(self._size)
            raise
        self._size += len(line)

    def close(self) -> None:
        self._file.close()
