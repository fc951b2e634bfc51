"""From parsed flags to the harness's options."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from robotwars_agents.cli.output import warn
from robotwars_agents.errors import GAME_FILE, InputError, option
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.games.registry import find_game, naming_sources
from robotwars_agents.players.grid import varied_value

Flags = Mapping[str, Any]

_SHORTHANDS = "width", "height", "life", "max_turns"
_GIVEN_ONCE = {"model", "models", "rules"}  # They are parsed as lists, so that a repeat is seen.


@contextmanager
def options_from(flags: Flags) -> Iterator[Any]:
    """The flags that were given. Inside the block, an error in a game's setting names its flag."""
    settings: dict[str, object] = {}
    given_by: dict[str, str] = {}
    for flag, key, value in _settings(flags):
        if key in settings and str(settings[key]) != str(value):
            raise InputError(f"{given_by[key]} and {flag} both set {key}; keep one")
        settings[key], given_by[key] = value, flag
    given = {
        key: value for key, value in flags.items() if value is not None and key not in _SHORTHANDS
    }
    if game := named_game(flags):
        given["game"] = game
    if "vary" in given:
        given["vary"] = _varied(given["vary"])
    can_sweep = "vary" in flags
    for name in given.keys() & (_GIVEN_ONCE - {"model"} if can_sweep else _GIVEN_ONCE):
        *dropped, given[name] = given[name]
        for value in (each for each in dropped if each != given[name]):
            warn(f"{option(name, value)} is ignored, since {option(name, given[name])} follows it")
    with naming_sources(given_by):
        yield given | {"settings": settings}


def named_game(flags: Flags) -> type[AnyGame] | None:
    """The game of `--game`, which the commands that are printed later then name too."""
    if not flags.get("game"):
        return None
    if (game := find_game(flags["game"])).source and game.source.path:
        GAME_FILE.set(flags["game"])
    return game


def _varied(pairs: list[str]) -> dict[str, list[object]]:
    varied: dict[str, list[object]] = {}
    for pair in pairs:
        key, equals, values = (part.strip() for part in pair.partition("="))
        if not (key and equals and all(map(str.strip, values.split(",")))):
            raise InputError(f"--vary should be KEY=V1,V2, such as temperature=0,1, not {pair!r}")
        varied.setdefault(key, []).extend(map(varied_value, values.split(",")))
    return varied


def _settings(flags: Flags) -> Iterator[tuple[str, str, object]]:
    yield from ((option(key), key, flags[key]) for key in _SHORTHANDS if flags.get(key) is not None)
    if flags.get("size") is not None:
        size = re.fullmatch(r"\s*([0-9]+)\s*[xX\u00d7]\s*([0-9]+)\s*", flags["size"])
        if not size:
            raise InputError(f"--size should be WIDTHxHEIGHT, such as 12x8, not {flags['size']!r}")
        yield from (("--size", "width", size[1]), ("--size", "height", size[2]))
    for pair in flags.get("set_") or ():
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"--set should be KEY=VALUE, such as life=50, not {pair!r}")
        yield "--set", key.strip().replace("-", "_"), _setting(value.strip())


def _setting(text: str) -> object:
    """A list or an object is read as JSON. The game's own settings convert the rest."""
    with suppress(ValueError, RecursionError):
        if text.startswith(("[", "{")):
            return json.loads(text)
    return text
