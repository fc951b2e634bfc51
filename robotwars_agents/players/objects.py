"""The Python objects that a caller can enter, and how each is known again in a record."""

import inspect
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from robotwars_agents.errors import InputError, option
from robotwars_agents.files.fingerprint import fingerprint


def is_runnable(given: object) -> bool:
    """Whether this is a LangChain runnable."""
    # LangChain is slow to import, and if it is not imported yet there can be no runnable.
    runnables = sys.modules.get("langchain_core.runnables.base")
    return runnables is not None and isinstance(given, runnables.Runnable)


def name_of(given: Any) -> str:
    """The name by which a runnable or a function is entered."""
    if is_runnable(given):
        return str(given.get_name())
    if isinstance(given, partial):
        return name_of(given.func)
    return str(getattr(given, "__name__", type(given).__name__)).strip("<>")


def object_fingerprint(given: object) -> str:
    """The fingerprint of code with no file of its own.

    It covers the source of its functions, and the settings of its chat models.
    """
    parts = [_facts(given), *_node_facts(given)]
    return fingerprint(*(repr(part).encode() for part in parts))


def settings_fingerprint(given: object) -> str:
    """The fingerprint of a runnable whose file is known, or "" for anything but a runnable.

    A graph's nodes are left out, since the fingerprint of the file covers them.
    """
    return fingerprint(repr(_facts(given)).encode()) if is_runnable(given) else ""


def _node_facts(graph: Any) -> Iterator[object]:
    """The source of a graph's nodes, and the runnables and messages that those refer to."""
    nodes = vars(graph).get("nodes") if is_runnable(graph) else None
    if not isinstance(nodes, dict):
        return
    from langchain_core.messages import BaseMessage  # A graph has imported it already.

    for node in nodes.values():
        work = getattr(node, "bound", None)
        yield _facts(work)
        yield from _node_facts(work)
        function = getattr(work, "func", None) or getattr(work, "afunc", None)
        for value in _referred_to(function):
            if is_runnable(value):
                yield _facts(value)
            elif isinstance(value, BaseMessage):
                yield _plain(value.content)


def _referred_to(function: Any) -> list[Any]:
    """The values of the variables outside a function that it uses."""
    with suppress(TypeError, ValueError):  # It is no Python function, or a variable is unset.
        found = inspect.getclosurevars(function)
        return [value for _, value in sorted({**found.globals, **found.nonlocals}.items())]
    return []


def _facts(given: Any) -> object:
    """What goes into an object's fingerprint, as values whose repr is the same in every run."""
    if is_runnable(given):
        return _runnable_facts(given)
    if isinstance(given, partial):
        return _facts(given.func), _plain(given.args), _plain(given.keywords)
    with suppress(OSError, TypeError):  # It has no source if typed at a prompt, or built in.
        return inspect.getsource(given if inspect.isroutine(given) else type(given))
    if code := getattr(given, "__code__", None):
        return code.co_code, _plain(code.co_consts)
    return name_of(given)


def _runnable_facts(runnable: Any) -> object:
    """A runnable's name, the facts of what it wraps or chains, and its settings."""
    own = vars(runnable)
    keys = "func", "afunc", "bound", "runnable", "first", "last"
    parts = [own[key] for key in keys if own.get(key) is not None] + own.get("middle", [])
    settings = getattr(runnable, "_identifying_params", None), own.get("kwargs")
    return name_of(runnable), [_facts(part) for part in parts], _plain(settings)


def _plain(value: object) -> object:
    """A value with None in place of each object, whose repr could hold a memory address."""
    if isinstance(value, dict):
        return sorted((str(key), repr(_plain(each))) for key, each in value.items())
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return value if isinstance(value, str | int | float) else None


def check_model(model: object, option_name: str) -> None:
    """Raises InputError unless this is a model's name or a runnable."""
    if not (is_runnable(model) or (isinstance(model, str) and model.strip())):
        raise InputError(f"{option(option_name)} should be PROVIDER/MODEL, not {model!r:.60}")
