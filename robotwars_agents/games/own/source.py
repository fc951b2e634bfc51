"""Where a user's game comes from, and how it reaches another process."""

import pickle
import re
import sys
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from pydantic import BaseModel

from robotwars_agents.errors import InputError, option
from robotwars_agents.files.python_files import add_to_import_path, loading, read_code, run_file
from robotwars_agents.files.text import not_utf8, read_text
from robotwars_agents.games import GAMES
from robotwars_agents.games.own.fingerprint import file_of, game_fingerprint, import_root
from robotwars_agents.games.protocol import MAX_PLAYERS, Game

_MOST_TEMPLATE_CHARS = 100_000
METHODS = ("start", "to_act", "observe", "legal_actions", "step", "ranks")  # the required ones

# A figure becomes a column of results.csv and one of a scorecard's counts, so it cannot have the
# name of another column or count.
RESERVED_FIGURES = frozenset(
    {
        "round",
        "match",
        "seed",
        "status",
        "ending",
        "turns",
        "counted",
        "player",
        "seat",
        "luck_removed",
        "characters_said",
        "reasoning_tokens",
        "role",
        "won",
        "turns_survived",
        "rank",
        "score",
        "decisions",
        "invalid",
        "model",
        "input_tokens",
        "output_tokens",
        "cost_usd",
        "forfeits",
        "varied",
        "opponent",
        "empty",
        "truncated",
        "unparsable",
        "ambiguous",
        "illegal",
        "replies",
        "seconds",
    }
)

_NAME = re.compile(r"\w([\w' -]{0,58}\w)?")
_KEY = re.compile(r"\w[\w-]{0,39}")


@dataclass(frozen=True)
class GameSource:
    """A user's class, read once so that an edit changes no run that is under way."""

    game: Any
    fingerprint: str
    template: str | None  # the text of its `prompt_template`
    path: Path | None = None  # the file that the user named, if any
    code: bytes = b""  # the contents of that file

    @classmethod
    def of(cls, game: Any) -> Self:
        """The source of a class. Raises InputError if the class is not a complete game."""
        check_declaration(game)
        template = None
        if game.prompt_template:
            file = file_of(game)
            folder = file.parent if file else Path()
            template = read_text(folder / game.prompt_template, _MOST_TEMPLATE_CHARS)
        return cls(game, game_fingerprint(game, template), template)

    @classmethod
    def read(cls, path: Path) -> Self:
        """Runs a file, and takes the one game in it."""
        code = read_code(path)
        if b"\0" in code:  # as in UTF-16, which Python cannot run
            raise not_utf8(path)
        games = _games_in(run_file(path, code))
        if len(games) != 1:
            found = " and ".join(sorted(each.__name__ for each in games)) or "none"
            raise InputError(f"{path}: should define one subclass of Game, and has {found}")
        return replace(cls.of(games.pop()), path=path, code=code)

    @cached_property
    def packed(self) -> bytes:
        """What `unpack` needs in another process, which may not have the file."""
        import cloudpickle  # Unlike pickle, it can send a class that a script defines.

        with loading(f"the game {self.game.name} cannot be sent to another process"):
            pickled = cloudpickle.dumps(self)
        path = self.path.absolute() if self.path else None
        return pickle.dumps((path, self.code, import_root(self.game), pickled))

    @staticmethod
    def unpack(packed: bytes) -> "GameSource":
        """Reverses `packed`. Raises InputError if the game's package is missing or differs."""
        path, code, root, pickled = pickle.loads(packed)
        add_to_import_path(root)
        if path:
            run_file(path, code)
        with loading("the game"):
            source: GameSource = pickle.loads(pickled)
        game = source.game
        is_imported = not path and game.__module__ != "__main__" and game.__module__ in sys.modules
        if is_imported and game_fingerprint(game, source.template) != source.fingerprint:
            raise InputError(f"has another version of {game.__module__}; install the same")
        return source


def _games_in(module: ModuleType) -> set[type]:
    """The games that a module defines, or else those that it imports, less their base classes."""
    classes = (each for each in vars(module).values() if isinstance(each, type))
    games: set[type] = {each for each in classes if issubclass(each, Game) and each is not Game}
    defined_here = {each for each in games if each.__module__ == module.__name__}
    if defined_here:
        games = defined_here
    bases = {base for each in games for base in each.__mro__[1:]}
    return games - bases


def check_declaration(game: Any) -> None:
    """Checks what a game's class declares. Raises one InputError that lists every problem."""
    if not (isinstance(game, type) and issubclass(game, Game)):
        raise InputError(
            f"{option('game')} should be a name, a .py file or a subclass of Game, not {game!r:.60}"
        )
    if problems := list(_problems(game)):
        raise InputError(f"{game.__name__}: {'; '.join(problems)}")


def _problems(game: Any) -> Iterator[str]:
    yield from _required_member_problems(game)
    yield from _optional_member_problems(game)
    yield from _function_problems("bots", game.bots, taken={"random"})
    yield from _function_problems("figures", game.figures, taken=RESERVED_FIGURES)
    yield from _function_problems("mistakes", game.mistakes, taken={"invalid"})


def _required_member_problems(game: Any) -> Iterator[str]:
    name = getattr(game, "name", None)
    rules = getattr(game, "rules", None)
    if not (isinstance(name, str) and _NAME.fullmatch(name)):
        yield "needs a name of up to 60 letters, digits, spaces, _ and -"
    elif name in GAMES:
        yield f"needs another name, since {name} is a shipped game's"
    if not (isinstance(rules, property) or _is_text(rules)):
        yield "needs its rules, as text"
    if missing := [each for each in METHODS if getattr(game, each) is getattr(Game, each)]:
        yield f"needs to define {', '.join(missing)}"


def _optional_member_problems(game: Any) -> Iterator[str]:
    least, most = game.min_players, game.max_players
    if not (type(least) is int and type(most) is int and 2 <= least <= most <= MAX_PLAYERS):
        yield f"min_players and max_players should be from 2 to {MAX_PLAYERS}, in that order"
    if not (type(game.max_steps) is int and game.max_steps > 0):
        yield "max_steps should be a whole number above 0"
    if not (isinstance(game.Settings, type) and issubclass(game.Settings, BaseModel)):
        yield "Settings should be a subclass of pydantic's BaseModel"
    elif any(field.is_required() for field in game.Settings.model_fields.values()):
        yield "each of its Settings needs a default"
    if not isinstance(game.prompt_template, str | None):
        yield "prompt_template should be the name of a file"
    if not _maps_text_to_text(game.aliases):
        yield "aliases should be a dict of actions by their other spellings, as in {'0-0': 'O-O'}"


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _maps_text_to_text(given: object) -> bool:
    if not isinstance(given, Mapping):
        return False
    return all(_is_text(key) and _is_text(value) for key, value in given.items())


def _function_problems(part: str, given: object, taken: Container[str]) -> Iterator[str]:
    if not (isinstance(given, Mapping) and all(map(callable, given.values()))):
        yield f"{part} should be a dict of functions by name"
        return
    for key in given:
        if not (isinstance(key, str) and _KEY.fullmatch(key)):
            yield f"{part} has {key!r:.50}, which should be up to 40 letters, digits, _ and -"
        elif key in taken:
            yield f"{part} has {key!r}, a name that is already in use"
