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

_SCALARS = (str, int, float)


def game_fingerprint(game: type, template: str | None) -> str:
    """A digest of a game's file, its imports from its own folder or package, and its template."""
    return fingerprint(repr([_facts(game), template]).encode())


def file_of(game: type) -> Path | None:
    """The file that defines a class. One that was typed into a notebook has none."""
    file = getattr(sys.modules.get(game.__module__), "__file__", None)
    return Path(file).absolute() if file and is_python(Path(file)) else None


def import_root(game: type) -> Path | None:
    """The folder from which the class's module can be imported."""
    file = file_of(game)
    if file is None:
        return None
    depth = game.__module__.count(".")
    if file.stem == "__init__":
        depth += 1
    return file.parents[depth]


@cache  # The class stays as it was imported, even if its file is edited later.
def _facts(game: type) -> object:
    """All that identifies a game's class: its scalar values, and its source or its bytecode."""
    own_classes = [each for each in game.__mro__ if each not in Game.__mro__]
    members = [
        (name, value)
        for each in own_classes
        for name, value in vars(each).items()
        if not name.startswith("__")
    ]
    functions = [value for _, value in members if isinstance(value, FunctionType)]
    # One file can make several games, which then differ only in these values.
    values: list[object] = [game.__name__]
    values += [(name, value) for name, value in members if isinstance(value, _SCALARS)]
    for function in functions:
        values += _closure_scalars(function)
    file = file_of(game)
    if file is None:
        return values, [_function_facts(function, set()) for function in functions]
    files = filter(is_python, [file, *imported_files(file, game.__module__, import_root(game))])
    # The files are decoded, so that line endings and a byte order mark make no difference.
    return values, sorted(decode_source(each.read_bytes()).rstrip() for each in files)


def _closure_scalars(function: FunctionType) -> list[object]:
    with suppress(ValueError):  # A variable that is not yet assigned has no value.
        cells = (cell.cell_contents for cell in function.__closure__ or ())
        return [value for value in cells if isinstance(value, _SCALARS)]
    return []


def _function_facts(function: FunctionType, seen: set[FunctionType]) -> object:
    """A function's bytecode, with the constants and the functions of its module that it uses."""
    seen.add(function)
    codes = _code_objects(function.__code__)
    names = [name for code in codes for name in code.co_names]
    used: list[object] = []
    for name in names:
        value = function.__globals__.get(name)
        if isinstance(value, _SCALARS):
            used.append(value)
        elif inspect.isfunction(value) and value.__module__ == function.__module__:
            if value in seen:
                used.append(True)  # This stands for a function that is already covered.
            else:
                used.append(_function_facts(value, seen))
    return used, [_code_facts(code) for code in codes]


def _code_objects(code: CodeType) -> list[CodeType]:
    """A code object, and all that are nested in it."""
    found = [code]
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            found += _code_objects(constant)
    return found


def _code_facts(code: CodeType) -> object:
    return code.co_code, code.co_names, [_stable_constant(each) for each in code.co_consts]


def _stable_constant(value: Any) -> object:
    """A constant without what varies between processes: a set's order, or an object's address."""
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    return None if isinstance(value, CodeType) else value
