"""Imports an agent's file, and the files of its project, inside a package of their own.

Python keeps one module of each name for the life of a process. But two copies of an agent have
helpers of the same names, and a notebook or a worker outlives an edit.
"""

import builtins
import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module, invalidate_caches
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from itertools import count, takewhile
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any
from weakref import WeakValueDictionary

from robotwars_agents.files.fingerprint import fingerprint
from robotwars_agents.files.python_files import NEVER_LOCAL, add_to_import_path

_PREFIX = "_robotwars_agent_"
_MARKS_OF_A_PROJECT = "langgraph.json", "pyproject.toml", "setup.py"


class AgentPackage:
    """One fresh import of an agent's file. Keep it for as long as the agent may play."""

    def __init__(self, file: Path, code: bytes) -> None:
        self.file = file
        self.code = code  # A worker may not have the file.
        self.name = _free_name(file)
        packages = list(takewhile(_is_package, file.parents))
        parts = [folder.name for folder in reversed(packages)]
        parts += [] if file.stem == "__init__" and parts else [file.stem.replace(".", "_")]
        self.main = ".".join([self.name, *parts])
        roots = _import_roots(file, packages)
        self.builtins = vars(builtins) | {
            "__import__": partial(_import, self.name, roots),
            # Standard output may carry a result as JSON, or the MCP protocol.
            "print": _print_to_stderr,
        }
        spec = ModuleSpec(self.name, None, is_package=True)
        spec.submodule_search_locations = roots
        sys.modules[self.name] = module_from_spec(spec)
        _packages[self.name] = self
        add_to_import_path(Path(roots[0]))  # for a library that imports a helper by its name

    def run(self) -> ModuleType:
        invalidate_caches()
        return import_module(self.main)

    def modules(self) -> list[ModuleType]:
        """Those of its files that have been imported."""
        return [sys.modules[name] for name in _names_in(self.name)]


_packages = WeakValueDictionary[str, AgentPackage]()


def _free_name(file: Path) -> str:
    """A file's first name is always the same, since a checkpointer may store a class by it."""
    names = (f"{_PREFIX}{fingerprint(bytes(file))}_{number}" for number in count())
    name = next(name for name in names if name not in _packages)
    for left_over in _names_in(name):  # from an import that nothing uses any more
        del sys.modules[left_over]
    return name


def _names_in(package: str) -> list[str]:
    return [name for name in list(sys.modules) if name.partition(".")[0] == package]


def _is_package(folder: Path) -> bool:
    return folder.name.isidentifier() and (folder / "__init__.py").is_file()


def _import_roots(file: Path, packages: list[Path]) -> list[str]:
    """Where its imports are looked for: its package's folder, up to its project's, then its own."""
    above = list(file.parents)[len(packages) :]
    for number, folder in enumerate(above, 1):
        if folder == Path.cwd() or any((folder / mark).is_file() for mark in _MARKS_OF_A_PROJECT):
            return list(map(str, [*above[:number], *packages]))
    return list(map(str, [above[0], *packages]))


def _import(
    package: str,
    roots: list[str],
    name: str,
    globals: Any = None,
    locals: Any = None,
    fromlist: Sequence[str] | None = (),
    level: int = 0,
) -> ModuleType:
    """An agent's `import` statement, which finds its project's modules inside its package."""
    top = name.partition(".")[0]
    # C code, such as pickle's, passes a list, and then looks the module up by its plain name.
    if level or isinstance(fromlist, list) or not _is_local(top, roots, globals):
        return builtins.__import__(name, globals, locals, fromlist or (), level)
    module = builtins.__import__(f"{package}.{name}", globals, locals, fromlist or ())
    return module if fromlist else sys.modules[f"{package}.{top}"]


def _is_local(name: str, roots: list[str], importer: Any) -> bool:
    if name in NEVER_LOCAL or not (found := PathFinder.find_spec(name, roots)):
        return False
    if found.origin:  # A file called `openai.py` still gets the library of that name.
        is_the_importer = (importer or {}).get("__file__") == found.origin
        return bool(found.submodule_search_locations) or not is_the_importer
    installed = find_spec(name)  # As in Python, a folder with no `__init__.py` comes last.
    return not (installed and installed.origin)


def _print_to_stderr(*values: object, file: Any = None, **options: Any) -> None:
    print(*values, file=file or sys.stderr, **options)


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, package: AgentPackage) -> None:
        super().__init__(name, path)
        self._builtins = package.builtins
        self._code = package.code if name == package.main else None

    def get_code(self, fullname: str) -> CodeType:
        """It is compiled afresh, since cached bytecode can miss an edit in the same second."""
        code = self.get_data(self.path) if self._code is None else self._code
        return self.source_to_code(code, self.path)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        super().exec_module(module)


class _Finder:
    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if not (package := _packages.get(name.partition(".")[0])):
            return None
        file = str(package.file)
        if name != package.main:
            found = PathFinder.find_spec(name, path)
            if not (found and found.origin and found.origin.endswith(".py")):
                return found
            file = found.origin
        return spec_from_file_location(name, file, loader=_Loader(name, file, package))


sys.meta_path.insert(0, _Finder())
