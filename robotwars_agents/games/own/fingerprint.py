"""A digest of a user's game, by which its records and stored matches know it again."""

import inspect
import sys
from contextlib import suppress
from functools import cache
from importlib.util import decode_source
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

from robotwars_agents.files.fingerprint import fingerprint, imported_files
from robotwars_agents.files.python_files import is_python
from robotwars_agents.games.protocol import Game

_SCALARS = str, int, float


def game_fingerprint(game: type, template: str | None) -> str:
    """Covers its file, what that imports from its own folder or package, and its template."""
    return fingerprint(repr([_facts(game), template]).encode())


def file_of(game: type) -> Path | None:
    """The file that defines a class. One that was typed into a notebook has none."""
    file = getattr(sys.modules.get(game.__module__), "__file__", None)
    return Path(file).absolute() if file and is_python(Path(file)) else None


def import_root(game: type) -> Path | None:
    """The folder from which the class's module can be imported."""
    file = file_of(game)
    return file and file.parents[game.__module__.count(".") + (file.stem == "__init__")]


@cache  # The class stays as it was imported, even if its file is edited later.
def _facts(game: type) -> object:
    own = [each for each in game.__mro__ if each not in Game.__mro__]
    members = [(k, v) for each in own for k, v in vars(each).items() if not k.startswith("__")]
    # One file can make several games, which then differ only in these values.
    values: list[object] = [game.__name__, *((k, v) for k, v in members if isinstance(v, _SCALARS))]
    functions = [value for _, value in members if isinstance(value, FunctionType)]
    values += [each for function in functions for each in _closure(function)]
    if not (file := file_of(game)):
        return values, [_function_facts(function, set()) for function in functions]
    # As text, so that line endings and a byte order mark make no difference.
    files = filter(is_python, [file, *imported_files(file, game.__module__, import_root(game))])
    return values, sorted(decode_source(each.read_bytes()).rstrip() for each in files)


def _closure(function: FunctionType) -> list[object]:
    with suppress(ValueError):  # A variable that is not yet assigned has no value.
        cells = (cell.cell_contents for cell in function.__closure__ or ())
        return [value for value in cells if isinstance(value, _SCALARS)]
    return []


def _function_facts(function: FunctionType, seen: set[FunctionType]) -> object:
    """Its code, with the constants and the functions beside it that it uses."""
    seen.add(function)
    codes, used = list(_codes(function.__code__)), list[object]()
    for name in (name for code in codes for name in code.co_names):
        value = function.__globals__.get(name)
        if isinstance(value, _SCALARS):
            used.append(value)
        elif inspect.isfunction(value) and value.__module__ == function.__module__:
            used.append(value in seen or _function_facts(value, seen))
    return used, [(c.co_code, c.co_names, [_constant(k) for k in c.co_consts]) for c in codes]


def _codes(code: CodeType) -> list[CodeType]:
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return [code, *(nested for each in inner for nested in _codes(each))]


def _constant(value: Any) -> object:
    """A set's order and a code object's address vary from one process to the next."""
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    return None if isinstance(value, CodeType) else value
