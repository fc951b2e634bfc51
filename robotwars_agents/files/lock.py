"""One process at a time in an output folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from robotwars_agents.errors import InputError, option
from robotwars_agents.files.working_folder import anchored, working_folder

LOCK_FILE = ".lock"
_SECONDS_TO_WAIT = 0.3  # `is_locked` in another process holds the lock for an instant.


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Locks a folder, making it if need be. The system releases the lock if this process dies."""
    lock = FileLock(working_folder() / folder / LOCK_FILE, thread_local=False)
    try:
        anchored(folder).mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=_SECONDS_TO_WAIT)
    except Timeout:
        raise InputError(
            f"{folder}: another process is playing there; wait for it to end"
        ) from None
    except OSError as error:
        raise InputError(
            f"{folder}: cannot be written ({error.strerror}); choose another {option('out')}"
        ) from None
    try:
        yield
    finally:
        lock.release()


def is_locked(folder: Path) -> bool:
    """Whether a process is playing in the folder now."""
    path = anchored(folder) / LOCK_FILE
    if not path.is_file() or path.is_symlink():  # Taking the lock would make the file.
        return False
    try:
        # Another viewer may hold the lock for an instant, so this waits a moment.
        with FileLock(path, thread_local=False).acquire(timeout=0.02, poll_interval=0.005):
            return False
    except Timeout:
        return True
    except OSError:  # We cannot write to the folder.
        return False
