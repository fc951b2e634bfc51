"""Keeps what was read from a run's folder, and reads it again when the folder has changed."""

import threading
import time
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Generic, TypeVar

from robotwars_agents.experiment.storing.result_files import files_behind_scores
from robotwars_agents.files.lock import is_locked
from robotwars_agents.files.stamps import stamp_of

T = TypeVar("T")

# Seconds of rest after each second of reading, which leaves the processor to a run under way.
_REST_PER_SECOND = 4


class Follower(Generic[T]):
    """Follows one folder. `read` is told whether a process is playing there."""

    def __init__(self, folder: Path, read: Callable[[bool], T]) -> None:
        self._folder = folder
        self._read = read
        self._lock = threading.Lock()
        self._value: T | None = None
        self._last_stamp = b""
        self._rests_until = 0.0
        self._was_playing = False

    def latest(self) -> T:
        with self._lock:
            is_playing = is_locked(self._folder)
            started = time.monotonic()
            is_resting = is_playing and self._was_playing and started < self._rests_until
            stamp = self._last_stamp if is_resting else self._stamp(is_playing)
            if self._value is None or stamp != self._last_stamp:
                self._value = self._read(is_playing)
                self._last_stamp = stamp
                self._was_playing = is_playing
                self._rests_until = started + (1 + _REST_PER_SECOND) * (time.monotonic() - started)
            return self._value

    def _stamp(self, is_playing: bool) -> bytes:
        """A digest that changes whenever what is read could."""
        stamp = sha256(bytes([is_playing]))
        for path in files_behind_scores(self._folder):
            stamp.update(str(stamp_of(path)).encode())
        return stamp.digest()
