"""Checks that a user's class declares a whole game, before any of its methods is called."""

import re
from collections.abc import Container, Iterator, Mapping
from typing import Any

from pydantic import BaseModel

from robotwars_agents.errors import InputError, option
from robotwars_agents.games import GAMES
from robotwars_agents.games.protocol import MAX_PLAYERS, Game

METHODS = "start", "to_act", "observe", "legal_actions", "step", "ranks"

# A figure is a column of results.csv and one of a scorecard's counts, so it cannot share a name.
RESERVED_FIGURES = frozenset(
    (
        *("round", "match", "seed", "status", "ending", "turns", "counted", "player", "seat"),
        *("role", "won", "turns_survived", "rank", "score", "decisions", "invalid", "model"),
        *("input_tokens", "output_tokens", "cost_usd", "forfeits", "varied", "opponent"),
        *("empty", "truncated", "unparsable", "ambiguous", "illegal", "replies", "seconds"),
    )
)

_NAME = re.compile(r"\w([\w' -]{0,58}\w)?")
_KEY = re.compile(r"\w[\w-]{0,39}")


def check_declaration(game: Any) -> None:
    """Raises one InputError with every problem."""
    if not (isinstance(game, type) and issubclass(game, Game)):
        raise InputError(
            f"{option('game')} should be a name, a .py file or a subclass of Game, not {game!r:.60}"
        )
    if problems := list(_problems(game)):
        raise InputError(f"{game.__name__}: {'; '.join(problems)}")


def _problems(game: Any) -> Iterator[str]:
    name, rules = getattr(game, "name", None), getattr(game, "rules", None)
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        yield "needs a name of up to 60 letters, digits, spaces, _ and -"
    elif name in GAMES:
        yield f"needs another name, since {name} is a shipped game's"
    if not (isinstance(rules, property) or (isinstance(rules, str) and rules.strip())):
        yield "needs its rules, as text"
    if missing := [each for each in METHODS if getattr(game, each) is getattr(Game, each)]:
        yield f"needs to define {', '.join(missing)}"
    counts = game.min_players, game.max_players
    if not (all(type(n) is int for n in counts) and 2 <= counts[0] <= counts[1] <= MAX_PLAYERS):
        yield f"min_players and max_players should be from 2 to {MAX_PLAYERS}, in that order"
    if not (type(game.max_steps) is int and game.max_steps > 0):
        yield "max_steps should be a whole number above 0"
    if not (isinstance(game.Settings, type) and issubclass(game.Settings, BaseModel)):
        yield "Settings should be a subclass of pydantic's BaseModel"
    elif any(field.is_required() for field in game.Settings.model_fields.values()):
        yield "each of its Settings needs a default"
    if not isinstance(game.prompt_template, str | None):
        yield "prompt_template should be the name of a file"
    for part, taken in (
        ("bots", {"random"}),
        ("figures", RESERVED_FIGURES),
        ("mistakes", {"invalid"}),
    ):
        yield from _function_problems(part, getattr(game, part), taken)


def _function_problems(part: str, given: object, taken: Container[str]) -> Iterator[str]:
    if not (isinstance(given, Mapping) and all(map(callable, given.values()))):
        yield f"{part} should be a dict of functions by name"
        return
    for key in given:
        if not (isinstance(key, str) and _KEY.fullmatch(key)):
            yield f"{part} has {key!r:.50}, which should be up to 40 letters, digits, _ and -"
        elif key in taken:
            yield f"{part} has {key!r}, a name that is already in use"
