"""The system's limit on open files and sockets, which is only 256 by default on macOS."""

import sys
from contextlib import suppress

_ENOUGH = 10_240  # the most that macOS grants


def open_file_limit() -> int:
    """How many files and sockets this process may hold open."""
    if sys.platform == "win32":
        return 8192  # the C runtime's fixed limit
    import resource

    soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return _ENOUGH if soft == resource.RLIM_INFINITY else soft


def raise_open_file_limit() -> None:
    """Raises it as far as the system allows. It changes the process, so only the command does."""
    if sys.platform != "win32" and open_file_limit() < _ENOUGH:
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        most = _ENOUGH if hard == resource.RLIM_INFINITY else min(hard, _ENOUGH)
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
