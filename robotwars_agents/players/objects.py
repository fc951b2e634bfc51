"""The Python objects that a caller can enter, and how each is known again in a record."""

import inspect
import sys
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
    """For code with no file of its own: a function's source, or a chat model's settings."""
    return fingerprint(repr(_facts(given)).encode())


def _facts(given: Any) -> object:
    if not is_runnable(given):
        if isinstance(given, partial):
            return _facts(given.func), _plain(given.args), _plain(given.keywords)
        with suppress(OSError, TypeError):  # It has no source if typed at a prompt, or built in.
            return inspect.getsource(given if inspect.isroutine(given) else type(given))
        code = getattr(given, "__code__", None)
        return (code.co_code, _plain(code.co_consts)) if code else name_of(given)
    own = vars(given)
    keys = "func", "afunc", "bound", "runnable", "first", "last"
    parts = [own[key] for key in keys if own.get(key) is not None] + own.get("middle", [])
    settings = getattr(given, "_identifying_params", None), own.get("kwargs")
    return name_of(given), [_facts(part) for part in parts], _plain(settings)


def _plain(value: object) -> object:
    """Leaves out objects, whose repr can hold an address that changes from run to run."""
    if isinstance(value, dict):
        return sorted((str(key), repr(_plain(each))) for key, each in value.items())
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return value if isinstance(value, str | int | float) else None


def check_model(model: object, option_name: str) -> None:
    """Raises InputError unless this is a model's name or a runnable."""
    if not (is_runnable(model) or (isinstance(model, str) and model.strip())):
        raise InputError(f"{option(option_name)} should be PROVIDER/MODEL, not {model!r:.60}")
