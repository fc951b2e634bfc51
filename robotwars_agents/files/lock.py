"""One process at a time in an output folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from robotwars_agents.errors import InputError, option


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Locks a folder, making it if need be. The system releases the lock if this process dies."""
    lock = FileLock(folder / ".lock", thread_local=False)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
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
