"""One match as it passes from worker to worker, and the runner's copy of its record."""

import threading
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from robotwars_agents.evaluation.performance import Played
from robotwars_agents.evaluation.schedule import Fixture
from robotwars_agents.files.json_lines import Appender, whole_lines
from robotwars_agents.match.record import RECORD_FILE, unwritable
from robotwars_agents.tracing.spans import TRACE_FILE


class Errand:
    """Only its `holder` is listened to, since a worker that was given up on may yet speak."""

    def __init__(self, fixture: Fixture, folder: Path | None) -> None:
        self.fixture, self.folder = fixture, folder
        self.played: Played | None = None
        self.holder: object = None
        self.record = b""
        self._lock = threading.Lock()

    def hand_to(self, holder: object) -> None:
        with self._lock:
            self.holder = holder
            if holder and self.folder:
                self.played = None  # The folder may come to hold more.

    def read_record(self) -> bytes:
        with self._lock:
            if self.folder and (stored := self.folder / RECORD_FILE).is_file():
                self.record = b"".join(whole_lines(stored))
            return self.record

    def add_to_record(self, holder: object, offset: int, lines: bytes) -> None:
        """Reports may overlap, so only what is new is taken."""
        with self._lock:
            if holder is self.holder and (new := lines[len(self.record) - offset :]):
                self._append(RECORD_FILE, new)
                self.record += new

    def hand_back(self, holder: object, played: Played | None, trace: bytes = b"") -> None:
        with self._lock:
            if holder is self.holder and played:
                result = replace(played.result, out=str(self.folder) if self.folder else None)
                self.played = replace(played, result=result)
            if holder is self.holder and trace:
                self._append(TRACE_FILE, trace)

    def _append(self, name: str, lines: bytes) -> None:
        if not self.folder:
            return
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with closing(Appender(self.folder / name)) as file:
                file.append_json(lines.removesuffix(b"\n"))
        except OSError as error:
            raise unwritable(self.folder, error) from None
