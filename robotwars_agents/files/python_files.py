"""Users' Python files: reading one, and finding what it imports without running it."""

import sys
from contextlib import suppress
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Any

from robotwars_agents.errors import InputError
from robotwars_agents.files.text import unreadable

MAX_CODE_BYTES = 1_000_000

_NOT_LOCAL = [*sys.stdlib_module_names, "robotwars_agents"]
_UNREADABLE = SyntaxError, ValueError, ImportError, RecursionError  # Running it reports these.


def is_python(path: Path) -> bool:
    """Whether this is a `.py` file."""
    return path.suffix.lower() == ".py" and path.is_file()


def read_code(path: Path) -> bytes:
    """Reads a Python file, within the limit on its size."""
    try:
        if not is_python(path):
            problem = "is not a .py file" if path.exists() else "there is no such file or folder"
            raise InputError(f"{path}: {problem}; check the path")
        if path.stat().st_size > MAX_CODE_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_CODE_BYTES:,} bytes")
        return path.read_bytes()
    except OSError as error:
        raise unreadable(path, error) from None


def imports_beside(path: Path) -> list[Path]:
    """The files that a script imports from its own folder."""
    finder = _Finder([str(path.parent)], excludes=_NOT_LOCAL)
    with suppress(*_UNREADABLE):
        finder.run_script(str(path))
    return sorted(finder.files() - {path})


def imports_within(module: str, root: Path) -> list[Path]:
    """A module's file, and those that it imports from its own package, which lies in `root`."""
    others = {entry.name.partition(".")[0] for entry in root.iterdir()}
    finder = _Finder([str(root)], excludes=[*_NOT_LOCAL, *others - {module.partition(".")[0]}])
    with suppress(*_UNREADABLE):
        finder.import_hook(module)
    return sorted(finder.files())


class _Finder(ModuleFinder):
    def files(self) -> set[Path]:
        found = (getattr(module, "__file__", None) for module in self.modules.values())
        return {Path(file) for file in found if file}

    def import_module(self, partname: str, fqname: str, parent: Any) -> Any:
        try:
            return super().import_module(partname, fqname, parent)
        except AttributeError:  # ModuleFinder raises this for a folder with no __init__.py.
            package: Any = self.add_module(fqname)
            places = parent.__path__ if parent else self.path
            package.__path__ = [str(Path(place, partname)) for place in places]
            return package
