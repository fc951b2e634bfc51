"""The digests by which a user's code is known again, and the files that they cover."""

import os
import site
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from robotwars_agents.files.python_files import NEVER_LOCAL
from robotwars_agents.files.working_folder import working_folder

# These are ignored while imports are looked for, since running the file reports them.
_UNREADABLE = SyntaxError, ValueError, ImportError, RecursionError


def fingerprint(*parts: bytes) -> str:
    """A short digest. Records hold these, so the recipe must not change."""
    return sha256(b"\0".join(parts)).hexdigest()[:12]


class CodeLocation(BaseModel, frozen=True):
    """Digests of the paths to a user's code. Two copies of a file may have different helpers."""

    relative: str  # from the working folder, for each file that is inside it
    absolute: str

    @classmethod
    def of(cls, files: Iterable[Path], root: Path | None = None) -> Self:
        """The location of these files, counted from `root` or else from the working folder."""
        root = root or working_folder()
        # Links are not followed, since each virtual environment's Python leads to the same file.
        absolute = [Path(os.path.normpath(root / file)) for file in files]
        relative = [p.relative_to(root) if p.is_relative_to(root) else p for p in absolute]
        return cls(relative=_digest_of(relative), absolute=_digest_of(absolute))

    def is_same_place(self, other: "CodeLocation") -> bool:
        """Whether two locations are of the same files.

        They are if only the working folder has changed, or if the whole project has moved.
        """
        return self.absolute == other.absolute or self.relative == other.relative


def _digest_of(paths: Iterable[Path]) -> str:
    return fingerprint(*(os.fsencode(path.as_posix()) for path in paths))


def imported_files(file: Path, module: str = "", root: Path | None = None) -> list[Path]:
    """The files that a bot or a game imports from its own folder, or else from its own package.

    `root` is the folder from which the file is imported as `module`.
    """
    root = root or file.parent
    is_installed = str(root) in (*site.getsitepackages(), site.getusersitepackages())
    finder = _Finder([str(root)], excludes=list(NEVER_LOCAL))
    with suppress(*_UNREADABLE):
        if module and (is_installed or root != file.parent):
            neighbours = {entry.name.partition(".")[0] for entry in root.iterdir()}
            other_packages = neighbours - {module.partition(".")[0]}
            finder.excludes = [*NEVER_LOCAL, *other_packages]
            finder.import_hook(module)
        else:
            finder.run_script(str(file))
    found = (getattr(each, "__file__", None) for each in finder.modules.values())
    return sorted({Path(each) for each in found if each} - {file})


class _Finder(ModuleFinder):
    """A ModuleFinder that also follows imports into namespace packages."""

    def import_module(self, partname: str, fqname: str, parent: Any) -> Any:
        try:
            return super().import_module(partname, fqname, parent)
        except AttributeError:  # ModuleFinder raises this for a folder with no __init__.py.
            package: Any = self.add_module(fqname)
            places = parent.__path__ if parent else self.path
            package.__path__ = [str(Path(place, partname)) for place in places]
            return package
