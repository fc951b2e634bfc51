"""Tells whether a file has changed, without reading it."""

from pathlib import Path

from robotwars_agents.files.working_folder import anchored

FileStamp = tuple[int, int] | None  # its size and the time of its last change, if it is there


def stamp_of(path: Path) -> FileStamp:
    """A value that differs once the file is written to, replaced or removed."""
    try:
        stat = anchored(path).stat()
    except OSError:
        return None
    return stat.st_size, stat.st_mtime_ns
