"""Imports an agent's file, and the modules of its project, as they are on disk now.

Python keeps one module of each name for the life of a process. But a notebook or a worker outlives
an edit, and two copies of an agent have helpers of the same names. So an agent's modules are
dropped once nothing uses them, and if their names are taken, they go into a package of their own.

Importing this file adds a finder to `sys.meta_path`, which answers only for agents' modules.
"""

import builtins
import gc
import importlib
import pkgutil
import sys
import weakref
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from itertools import count, takewhile
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from robotwars_agents.files.python_files import NEVER_LOCAL

_PROJECT_FILES = "langgraph.json", "pyproject.toml", "setup.py"  # One marks a project's top folder.


class Project:
    """The modules that are imported for one agent's file."""

    def __init__(self, file: Path, code: bytes, run: str, owner: object) -> None:
        """Prepares to import the file. Its modules are kept for as long as `owner` is alive."""
        self.file = file
        self.code = code  # A worker may not have the file.
        self.run = run  # the id of the run that it is imported for
        self.owner = weakref.ref(owner)
        self.imported: list[str] = []
        packages = list(takewhile(_is_package, file.parents))
        parts = _module_name_parts(file, packages)
        self._roots = _import_roots(file, packages)
        self._added_to_path: list[str] = []
        self._prefix = ""  # the name of its own package and a dot, if it needs one
        # Standard output may carry a result as JSON, or the MCP protocol.
        self.builtins = vars(builtins) | {"print": _print_to_stderr}

        _drop_unused(run)
        self._names = _top_level_names(self._roots, packages)
        self._names.setdefault(parts[0], str(file))
        is_taken = any(_is_taken(name, place, run) for name, place in self._names.items())
        if is_taken or ".".join(parts) in sys.modules or parts[0] in NEVER_LOCAL:
            self._make_own_package()
        else:  # The folders go on sys.path so that a child process can find the modules.
            self._added_to_path = [root for root in self._roots if root not in sys.path]
            sys.path += self._added_to_path
        self.main = self._prefix + ".".join(parts)
        _projects.append(self)

    def run_file(self) -> ModuleType:
        return importlib.import_module(self.main)

    def modules(self) -> list[ModuleType]:
        return [sys.modules[name] for name in self.imported if name in sys.modules]

    def drop(self) -> None:
        for name in self.imported:
            sys.modules.pop(name, None)
        sys.path[:] = [folder for folder in sys.path if folder not in self._added_to_path]
        _projects.remove(self)

    def holds(self, name: str) -> bool:
        """Whether a module of this name is one of the project's."""
        if self._prefix:
            return name.startswith(self._prefix)
        return name.partition(".")[0] in self._names

    def find(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        file = str(self.file)
        if name != self.main:
            found = PathFinder.find_spec(name, path or self._roots)
            if not (found and found.origin and found.origin.endswith(".py")):
                return found
            file = found.origin
        return spec_from_file_location(name, file, loader=_Loader(name, file, self))

    def _make_own_package(self) -> None:
        names = (f"_robotwars_agent_{number}" for number in count())
        spec = ModuleSpec(next(name for name in names if name not in sys.modules), None)
        spec.submodule_search_locations = self._roots
        sys.modules[spec.name] = module_from_spec(spec)
        self.imported.append(spec.name)
        self._prefix = f"{spec.name}."
        # The agent gets this in place of importlib, so that `import_module` finds its own modules.
        self._importlib = ModuleType("importlib")
        vars(self._importlib).update(
            __getattr__=importlib.__getattribute__, import_module=self._import_module
        )
        self.builtins["__import__"] = self._import

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        """Stands in for `__import__`, and redirects the project's names into its own package."""
        top = name.partition(".")[0]
        is_relative = bool(level)
        # C code, such as pickle's, passes a list, and then looks the module up by its plain name.
        is_from_c = isinstance(fromlist, list)
        is_plain = is_relative or is_from_c or top not in self._names
        # A file called `openai.py` still gets the library of that name.
        is_itself = f"{top}.py" == self.file.name and self._names.get(top) == str(self.file)
        if is_plain or (is_itself and (globals or {}).get("__name__") == self.main):
            module = builtins.__import__(name, globals, locals, fromlist or (), level)
            return self._importlib if module is importlib else module
        module = builtins.__import__(self._prefix + name, globals, locals, fromlist or ())
        return module if fromlist else sys.modules[self._prefix + top]

    def _import_module(self, name: str, package: str | None = None) -> ModuleType:
        prefix = self._prefix if name.partition(".")[0] in self._names else ""
        return importlib.import_module(prefix + name, package)


_projects: list[Project] = []


def _drop_unused(run: str) -> None:
    if any(project.run != run for project in _projects):
        gc.collect()  # An earlier run's objects refer to each other.
    for project in [each for each in _projects if each.owner() is None]:
        project.drop()
    importlib.invalidate_caches()


def _is_package(folder: Path) -> bool:
    return folder.name.isidentifier() and (folder / "__init__.py").is_file()


def _module_name_parts(file: Path, packages: list[Path]) -> list[str]:
    """The parts of a file's dotted module name. `packages` are those around it, innermost first."""
    parts = [folder.name for folder in reversed(packages)]
    if file.stem != "__init__" or not parts:
        parts.append(file.stem.replace(".", "_"))
    return parts


def _import_roots(file: Path, packages: list[Path]) -> list[str]:
    """The folders in which a file's imports are looked for, in order.

    First is the folder that holds the file or its outermost package. Then come the folders above
    that, up to the top of its project if there is one, and last the packages' own folders.
    """
    above = list(file.parents)[len(packages) :]
    for number, folder in enumerate(above, 1):
        if folder == Path.cwd() or any((folder / name).is_file() for name in _PROJECT_FILES):
            return list(map(str, [*above[:number], *packages]))
    return list(map(str, [above[0], *packages]))


def _top_level_names(roots: list[str], packages: list[Path]) -> dict[str, str]:
    """Each name that these folders provide, with where it is.

    As in Python, a library comes before a folder with no `__init__.py`, or a module in a package.
    """
    names = {module.name for module in pkgutil.iter_modules(roots)}
    names |= {folder.name for root in roots for folder in Path(root).glob("*/")}
    outside_packages = roots[: len(roots) - len(packages)]
    places = {}
    for name in filter(str.isidentifier, names - NEVER_LOCAL - {"__main__", "__init__"}):
        found_outside = PathFinder.find_spec(name, outside_packages)
        found = found_outside or PathFinder.find_spec(name, roots)
        comes_before_libraries = bool(found_outside and found_outside.origin)
        if found and (comes_before_libraries or not _is_a_library(name)):
            places[name] = _place_of(found)
    return places


def _is_a_library(name: str) -> bool:
    found = _found_already(name)
    return bool(found and found.origin and not isinstance(found.loader, _Loader))


def _is_taken(name: str, place: str, run: str) -> bool:
    """Whether a plain import of this name would give something else, or an earlier run's copy."""
    holder = next((project for project in _projects if project.holds(name)), None)
    if holder and holder.run != run:
        return True
    found = _found_already(name)
    if not found:
        return False
    # A folder with no `__init__.py` has no origin, and takes the name only if it is in use.
    if not (found.origin or holder or name in sys.modules):
        return False
    return _place_of(found) != place


def _found_already(name: str) -> ModuleSpec | None:
    with suppress(ValueError):  # A module that was made by hand has no spec.
        return find_spec(name)
    return None


def _place_of(spec: ModuleSpec) -> str:
    """A module's file, or the first folder of a package that has no file."""
    place = spec.origin or next(iter(spec.submodule_search_locations or ()), "")
    return str(Path(place).resolve())


def _print_to_stderr(*values: object, file: Any = None, **options: Any) -> None:
    print(*values, file=file or sys.stderr, **options)


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, project: Project) -> None:
        super().__init__(name, path)
        self._project = project

    def get_code(self, fullname: str) -> CodeType:
        """Compiles the module afresh, since cached bytecode can miss an edit in the same second."""
        is_main = fullname == self._project.main
        code = self._project.code if is_main else self.get_data(self.path)
        return self.source_to_code(code, self.path)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._project.builtins
        super().exec_module(module)


class _Finder:
    """The import hook that hands each of a project's modules to that project."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        in_use = [each for each in _projects if each.holds(name) and each.owner() is not None]
        if not in_use:
            return None
        # Two agents in one folder share its modules, but each brings the code of its own file.
        project = next((each for each in in_use if each.main == name), in_use[0])
        project.imported.append(name)
        return project.find(name, path)


sys.meta_path.insert(0, _Finder())
