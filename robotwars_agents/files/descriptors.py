"""File descriptors: the system's limit on them, and a pipe that ties a child's life to ours."""

import os
import signal
import sys
from contextlib import suppress

_ENOUGH_FILES = 10_240  # the most that macOS grants, where the default is only 256


def open_file_limit() -> int:
    """How many files and sockets this process may hold open."""
    if sys.platform == "win32":
        return 8192  # the C runtime's fixed limit
    import resource

    soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return _ENOUGH_FILES if soft == resource.RLIM_INFINITY else soft


def raise_open_file_limit() -> None:
    """Raises the limit on open files, as far as the system allows or until it is enough.

    This changes the whole process, so only the command line calls it.
    """
    if sys.platform != "win32" and open_file_limit() < _ENOUGH_FILES:
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = _ENOUGH_FILES if hard == resource.RLIM_INFINITY else min(hard, _ENOUGH_FILES)
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))


def kill_when_closed(pipe: int, group: int) -> None:
    """Has Linux kill a process group once our end of the pipe closes, even if we are killed."""
    if sys.platform == "linux":
        import fcntl

        fcntl.fcntl(pipe, fcntl.F_SETOWN, -group)
        fcntl.fcntl(pipe, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)
