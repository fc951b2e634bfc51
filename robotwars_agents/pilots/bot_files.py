"""Python bot files: finding them, and telling when one has changed."""

import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Any

from robotwars_agents.errors import InputError, option
from robotwars_agents.files.text import unreadable
from robotwars_agents.pilots.entrant import Entrant

MAX_BOT_BYTES = 1_000_000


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
        """Those of a record's imports that now differ."""
        return [name for name, then in imports.items() if _digest(self.path.parent / name) != then]


def _digest(path: Path) -> str:
    with suppress(OSError, ValueError):
        if path.is_file():
            return sha256(path.read_bytes()).hexdigest()[:12]
    return ""


def bot_paths(place: Path) -> list[Path]:
    """The bot files in a folder, or the one file that was named."""
    try:
        if not place.is_dir():
            return [place]
        found = [p for p in sorted(place.iterdir()) if _is_python(p) and p.name[0] not in "_."]
    except OSError as error:
        raise unreadable(place, error) from None
    if not found:
        raise InputError(f"{place}: holds no bots; add a .py file whose name starts with no _")
    return found


def read_bot(path: Path) -> BotFile:
    """Reads a bot file. The fingerprint also covers what it imports from its own folder."""
    try:
        if not _is_python(path):
            problem = "is not a .py file" if path.exists() else "there is no such file or folder"
            raise InputError(f"{path}: {problem}; check the path")
        if path.stat().st_size > MAX_BOT_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_BOT_BYTES:,} bytes")
        code, helpers = path.read_bytes(), _helpers(path)
        digest = sha256(b"\0".join([code, *(helper.read_bytes() for helper in helpers)]))
    except OSError as error:
        raise unreadable(path, error) from None
    return BotFile(path.absolute(), code, digest.hexdigest()[:12], bool(helpers))


def attach_bot_files(players: Iterable[Entrant], places: Iterable[Path]) -> None:
    """Gives recorded players their code again. A record alone never causes a file to be run."""
    files = [read_bot(path) for place in places for path in bot_paths(place)]
    for player in players:
        if player.kind == "file":
            wanted = Path(player.source).name, player.fingerprint
            same = [file for file in files if (file.path.name, file.fingerprint) == wanted]
            same.sort(key=lambda file: file.path != Path(player.source).absolute())
            if files and not same:
                raise InputError(
                    f"{option('bots')}: holds no {player.source} as it was when play began; "
                    "change it back, or start again"
                )
            player.given = next(iter(same), None)


class _Finder(ModuleFinder):
    def import_module(self, partname: str, fqname: str, parent: Any) -> Any:
        try:
            return super().import_module(partname, fqname, parent)
        except AttributeError:  # ModuleFinder raises this for a folder with no __init__.py.
            package: Any = self.add_module(fqname)
            places = parent.__path__ if parent else self.path
            package.__path__ = [str(Path(place, partname)) for place in places]
            return package


def _helpers(path: Path) -> list[Path]:
    """The files that a bot imports from its folder, found without running it."""
    finder = _Finder([str(path.parent)], excludes=list(sys.stdlib_module_names))
    with suppress(SyntaxError, ValueError, ImportError, RecursionError):  # Loading reports these.
        finder.run_script(str(path))
    files = (getattr(module, "__file__", None) for module in finder.modules.values())
    return sorted({Path(file) for file in files if file} - {path})


def _is_python(path: Path) -> bool:
    return path.suffix.lower() == ".py" and path.is_file()
