"""The digest by which a change to a user's code is noticed, and the files that it covers."""

import site
from contextlib import suppress
from hashlib import sha256
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Any

from robotwars_agents.files.python_files import NEVER_LOCAL

_UNREADABLE = SyntaxError, ValueError, ImportError, RecursionError  # Running it reports these.


def fingerprint(*parts: bytes) -> str:
    """A short digest. Records hold these, so the recipe must not change."""
    return sha256(b"\0".join(parts)).hexdigest()[:12]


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
            finder.excludes = [*NEVER_LOCAL, *neighbours - {module.partition(".")[0]}]
            finder.import_hook(module)
        else:
            finder.run_script(str(file))
    found = (getattr(each, "__file__", None) for each in finder.modules.values())
    return sorted({Path(each) for each in found if each} - {file})


class _Finder(ModuleFinder):
    def import_module(self, partname: str, fqname: str, parent: Any) -> Any:
        try:
            return super().import_module(partname, fqname, parent)
        except AttributeError:  # ModuleFinder raises this for a folder with no __init__.py.
            package: Any = self.add_module(fqname)
            places = parent.__path__ if parent else self.path
            package.__path__ = [str(Path(place, partname)) for place in places]
            return package
