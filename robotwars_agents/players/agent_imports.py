"""Imports an agent so that it runs its own helpers, as they are on disk now.

Python keeps one module of each name for the life of a process. But a worker or a notebook outlives
an edit, and two copies of an agent have helpers of the same names.
"""

import ast
import importlib
import site
import sys
import sysconfig
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import takewhile
from pathlib import Path
from types import ModuleType
from typing import Any

from robotwars_agents.errors import InputError
from robotwars_agents.files.paths import shortened
from robotwars_agents.files.python_files import add_to_import_path, imports_beside, run_file

_LIBRARIES = (*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib"))
# By each file that was run: its helpers' names, and those that it imports only while it plays.
_helpers_of: dict[Path, tuple[set[str], set[str]]] = {}


def is_library(path: object) -> bool:
    """Whether this file or folder is among the installed ones."""
    return str(path).startswith(_LIBRARIES)


def is_users(members: dict[str, Any]) -> bool:
    """Whether a module with these members comes from a file of the user's."""
    return isinstance(file := members.get("__file__"), str) and not is_library(file)


def forget_modules(is_stale: Callable[[str, str], bool]) -> None:
    """The next import runs these afresh. `is_stale` is given a module's name and file."""
    for name, module in list(sys.modules.items()):
        members = getattr(module, "__dict__", {})
        if is_users(members) and is_stale(name, members["__file__"]):
            del sys.modules[name]
    importlib.invalidate_caches()


@cache
def run_with_own_helpers(path: Path, code: bytes, digest: str) -> ModuleType:
    """Runs an agent's file, and again whenever `digest` changes. Raises InputError."""
    with _own_helpers(path, code):
        try:
            return run_file(path, code + f"\n# {digest}\n".encode())
        except InputError as error:
            if module := _name_in_its_package(path, error.__cause__):
                raise InputError(
                    f"{shortened(path)}: imports from its own package, so enter it as "
                    f"agent:{module}:NAME, with that package installed or in the current folder"
                ) from None
            raise


def _name_in_its_package(path: Path, error: BaseException | None) -> str | None:
    """The file's name as a module, if it failed for not being imported by that name."""
    folders = takewhile(lambda folder: (folder / "__init__.py").is_file(), path.parents)
    package = [folder.name for folder in folders][::-1]
    if package and isinstance(error, ImportError) and error.name in (None, package[0]):
        return ".".join([*package, path.stem])
    return None


@contextmanager
def _own_helpers(path: Path, code: bytes) -> Iterator[None]:
    helpers = imports_beside(path) if path.exists() else []
    names = {each.relative_to(path.parent).parts[0].removesuffix(".py") for each in helpers}
    late = names & set(_imported_in_functions([code, *map(Path.read_bytes, helpers)]))
    _refuse_a_clash(path, names, late)
    current = set() if path in _helpers_of else set(map(str, helpers))  # else, it has been edited
    _helpers_of[path] = names, late
    forget_modules(lambda name, file: name.partition(".")[0] in names and file not in current)
    sys.path.insert(0, str(path.parent))
    try:
        yield
    finally:
        sys.path.remove(str(path.parent))
        add_to_import_path(path.parent)


def _refuse_a_clash(path: Path, names: set[str], late: set[str]) -> None:
    """An import that runs during play would give both agents the same helper."""
    for other, (its_names, its_late) in _helpers_of.items():
        clashing = names & its_names & (late | its_late)
        if clashing and other.parent.resolve() != path.parent.resolve():
            raise InputError(
                f"{shortened(other)} and {shortened(path)} each have a helper called "
                f"{min(clashing)}, which is imported inside a function, so both would get the same "
                "one; import it at the top of the file"
            )


def _imported_in_functions(sources: list[bytes]) -> Iterator[str]:
    for source in sources:
        with suppress(SyntaxError, ValueError, RecursionError):  # Running it reports these.
            nodes = ast.walk(ast.parse(source))
            functions = (n for n in nodes if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef))
            for node in (inner for function in functions for inner in ast.walk(function)):
                if isinstance(node, ast.Import):
                    yield from (alias.name.partition(".")[0] for alias in node.names)
                elif isinstance(node, ast.ImportFrom):
                    yield (node.module or "").partition(".")[0]
