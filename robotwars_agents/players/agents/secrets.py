"""Finds the keys that an agent's modules hold in variables, so that no record gets them."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import is_dataclass
from types import MappingProxyType, ModuleType, SimpleNamespace

from pydantic import BaseModel, SecretStr

from robotwars_agents.models.config.keys import is_secret_name

_DEEPEST_SETTING = 4  # how many levels down a key is looked for
# Anything with more members than these is taken for data, and is not searched.
_LARGEST_MAPPING = 10_000
_LONGEST_LIST = 50


def keys_in_modules(modules: Sequence[ModuleType]) -> list[str]:
    """The keys in these modules' variables, or inside their lists, dicts, classes and objects."""
    own = {module.__name__ for module in modules}
    return [key for each in modules for key in _keys_in("", vars(each), own, _DEEPEST_SETTING)]


def _keys_in(name: str, value: object, own_modules: Container[str], depth: int) -> Iterator[str]:
    if isinstance(value, SecretStr):
        yield value.get_secret_value()
    elif isinstance(value, str) and len(value.split()) == 1:
        # A variable called `ACTION_KEY` may hold an ordinary word, which must stay in replies.
        has_a_digit = any(map(str.isdigit, value))
        if (has_a_digit and is_secret_name(name)) or value.startswith("sk-"):
            yield value
    elif depth:
        for key, member in _members(name, value, own_modules):
            if not key.startswith("__"):
                yield from _keys_in(key, member, own_modules, depth - 1)


def _members(name: str, value: object, own_modules: Container[str]) -> list[tuple[str, object]]:
    """What a value holds, by name. A list's members go by the list's name."""
    if isinstance(value, list | tuple | set):
        return [(name, member) for member in list(value)] if len(value) <= _LONGEST_LIST else []
    kind = value if isinstance(value, type) else type(value)
    is_settings = is_dataclass(value) or isinstance(value, BaseModel | SimpleNamespace)
    if not isinstance(value, dict) and (is_settings or kind.__module__ in own_modules):
        value = getattr(value, "__dict__", None)
    if isinstance(value, dict | MappingProxyType) and len(value) <= _LARGEST_MAPPING:
        return [(str(key), member) for key, member in list(value.items())]
    return []
