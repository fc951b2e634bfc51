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

_SHORTHANDS = "width", "height", "life", "max_turns"  # the settings that have their own flags
_GIVEN_ONCE = {"model", "models", "rules"}  # They are parsed as lists, so that a repeat is seen.


@contextmanager
def options_from(flags: Flags) -> Iterator[Any]:
    """The flags that were given, as options.

    Inside the block, an error in a game's setting names the flag that set it.
    """
    settings: dict[str, object] = {}
    given_by: dict[str, str] = {}
    for flag, key, value in _settings(flags):
        if key in settings and str(settings[key]) != str(value):
            raise InputError(f"{given_by[key]} and {flag} both set {key}; keep one")
        settings[key] = value
        given_by[key] = flag
    given = {
        key: value for key, value in flags.items() if value is not None and key not in _SHORTHANDS
    }
    if game := named_game(flags):
        given["game"] = game
    if "vary" in given:
        given["vary"] = _varied(given["vary"])
    can_sweep = "vary" in flags
    single_valued = _GIVEN_ONCE - {"model"} if can_sweep else _GIVEN_ONCE
    for name in given.keys() & single_valued:
        given[name] = _last_value(name, given[name])
    with naming_sources(given_by):
        yield given | {"settings": settings}


def _last_value(name: str, values: list[Any]) -> Any:
    """The last value of a repeated flag. It warns of each earlier value that differs."""
    *earlier, last = values
    for value in earlier:
        if value != last:
            warn(f"{option(name, value)} is ignored, since {option(name, last)} follows it")
    return last


def named_game(flags: Flags) -> type[AnyGame] | None:
    """Loads the game of `--game`. If it is in a file, commands printed later name that too."""
    if not flags.get("game"):
        return None
    game = find_game(flags["game"])
    if game.source and game.source.path:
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
    """The flag, the key and the value of each game setting that was given."""
    for key in _SHORTHANDS:
        if flags.get(key) is not None:
            yield option(key), key, flags[key]
    if flags.get("size") is not None:
        size = re.fullmatch(r"\s*([0-9]+)\s*[xX\u00d7]\s*([0-9]+)\s*", flags["size"])
        if not size:
            raise InputError(f"--size should be WIDTHxHEIGHT, such as 12x8, not {flags['size']!r}")
        yield "--size", "width", size[1]
        yield "--size", "height", size[2]
    for pair in flags.get("set_") or ():
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"--set should be KEY=VALUE, such as life=50, not {pair!r}")
        yield "--set", key.strip().replace("-", "_"), _setting_value(value.strip())


def _setting_value(text: str) -> object:
    """Reads a list or an object as JSON. Other text is left for the game's settings to convert."""
    with suppress(ValueError, RecursionError):
        if text.startswith(("[", "{")):
            return json.loads(text)
    return text
