"""What there is to show for a folder, whose run may be deleted or replaced while it is served."""

import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from robotwars_agents.errors import InputError
from robotwars_agents.files.json_lines import whole_lines
from robotwars_agents.files.stamps import stamp_of
from robotwars_agents.match.record import RUN_FILES
from robotwars_agents.report.web.frames import Object
from robotwars_agents.report.web.site import Site
from robotwars_agents.review.kept import OnReview, unwatched


class FolderSite(Site):
    """Stands for whichever run the folder holds. `open_run` makes the site of one."""

    def __init__(
        self, folder: Path, open_run: Callable[[Path, OnReview], Site], on_review: OnReview
    ) -> None:
        self._folder = folder
        self._open_run = open_run
        self._lock = threading.Lock()
        self._first_lines = _first_lines(folder)
        self._size = _size(folder)
        self._site: Site | None = self._open(on_review)

    def current(self) -> Site | None:
        with self._lock:
            first_lines = _first_lines(self._folder)
            size = _size(self._folder)
            # A run's file only grows, so one that is shorter or begins otherwise is another's.
            if first_lines != self._first_lines or size < self._size:
                self._site = None
            self._first_lines = first_lines
            self._size = size
            if first_lines and not self._site:
                self._site = self._open(unwatched)
            return self._site

    def initial_data(self) -> Object:
        return self._required().initial_data()

    def for_a_file(self, tell: Callable[[str], None]) -> tuple[Object, dict[str, str]]:
        return self._required().for_a_file(tell)

    def _open(self, on_review: OnReview) -> Site:
        site = self._open_run(self._folder, on_review)
        site.id = secrets.token_hex(4)
        return site

    def _required(self) -> Site:
        site = self.current()
        if not site:
            raise InputError(f"{self._folder}: no longer holds a run")
        return site


def _first_lines(folder: Path) -> list[bytes]:
    """The first line of each file in the folder that records a run."""
    lines = []
    for name in RUN_FILES:
        with suppress(OSError, StopIteration):
            lines.append(next(whole_lines(folder / name)))
    return lines


def _size(folder: Path) -> int:
    stamps = (stamp_of(folder / name) for name in RUN_FILES)
    return sum(size for size, _ in filter(None, stamps))
