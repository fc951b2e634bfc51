"""Replacing a file whole or not at all."""

import secrets
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path

from robotwars_agents.files.working_folder import anchored


def replace_whole(files: Mapping[Path, Iterable[bytes]]) -> None:
    """Writes each file's pieces. If any cannot be written, all are left as they were.

    A link is replaced and not followed, so a folder from someone else cannot redirect a write.
    """
    files = {anchored(path): pieces for path, pieces in files.items()}
    temporaries = {path: path.with_name(f".{secrets.token_hex(4)}.part") for path in files}
    try:
        for path, temporary in temporaries.items():
            with temporary.open("wb") as file:
                file.writelines(files[path])
            if path.is_file():
                shutil.copymode(path, temporary)
        for path, temporary in temporaries.items():
            temporary.replace(path)
    finally:
        for temporary in temporaries.values():
            temporary.unlink(missing_ok=True)


def write_whole(path: Path, pieces: Iterable[bytes]) -> None:
    """Writes a file that the user named, whole or not at all.

    A link is followed, and a pipe or a device is written to directly.
    """
    if path.exists() and not path.is_file():
        with path.open("wb") as file:
            file.writelines(pieces)
    else:
        replace_whole({path.resolve(): pieces})
