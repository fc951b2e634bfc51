"""Python bot files: finding them, and telling when one has changed."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from robotwars_agents.errors import InputError
from robotwars_agents.files.fingerprint import fingerprint, imported_files
from robotwars_agents.files.python_files import is_python, read_code
from robotwars_agents.files.text import unreadable


@dataclass(frozen=True)
class BotFile:
    """A bot's code, read once so that an edit changes no match of an evaluation under way."""

    path: Path
    code: bytes
    fingerprint: str
    has_helpers: bool

    def imports(self, paths: Iterable[str]) -> dict[str, str]:
        """Digests of the files that the bot loaded, by their paths from its folder."""
        found = {Path(path) for path in paths} - {self.path}
        return {os.path.relpath(p, self.path.parent): _digest(p) for p in sorted(found)}

    def changed(self, imports: Mapping[str, str]) -> list[str]:
        """The files among a record's imports whose digests now differ."""
        return [name for name, then in imports.items() if _digest(self.path.parent / name) != then]


def _digest(path: Path) -> str:
    with suppress(OSError, ValueError):
        if path.is_file():
            return fingerprint(path.read_bytes())
    return ""


def bot_paths(place: Path) -> list[Path]:
    """The bot files in a folder, or the one file that was named."""
    try:
        if not place.is_dir():
            return [place]
        found = [p for p in sorted(place.iterdir()) if is_python(p) and p.name[0] not in "_."]
    except OSError as error:
        raise unreadable(place, error) from None
    if not found:
        raise InputError(f"{place}: holds no bots; add a .py file whose name does not start with _")
    return found


def read_bot(path: Path) -> BotFile:
    """Reads a bot file. The fingerprint also covers what it imports from its own folder."""
    code = read_code(path)
    helpers = imported_files(path)
    try:
        digest = fingerprint(code, *(helper.read_bytes() for helper in helpers))
    except OSError as error:
        raise unreadable(path, error) from None
    return BotFile(path.absolute(), code, digest, bool(helpers))
