"""The folder from which the user's relative paths count, whatever an agent does with `chdir`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock

_kept: list[Path] = []  # the user's folder, once for each `OwnFolder.entered` block that is open
_lock = Lock()


def working_folder() -> Path:
    """The process's working folder, or the one that it had before an agent began to play."""
    return _kept_folder() or Path.cwd()


def anchored(path: Path) -> Path:
    """A path that is safe to open while an agent plays."""
    kept = _kept_folder()
    return kept / path if kept else path


def _kept_folder() -> Path | None:
    # This takes one step, since another thread may empty the list between a test and an index.
    return next(iter(_kept), None)


class OwnFolder:
    """The working folder that an agent has chosen for itself, if it has."""

    def __init__(self) -> None:
        self._chosen: Path | None = None

    @contextmanager
    def entered(self) -> Iterator[None]:
        """A block in which the agent runs. The process goes back once the last such block ends."""
        with _lock:
            ours = working_folder()
            _kept.append(ours)
            if self._chosen:
                with suppress(OSError):  # The agent may have deleted its folder.
                    os.chdir(self._chosen)
        try:
            yield
        finally:
            with _lock:
                with suppress(OSError):
                    self._chosen = None if Path.cwd() == ours else Path.cwd()
                if len(_kept) == 1:
                    with suppress(OSError):
                        os.chdir(ours)
                _kept.pop()
