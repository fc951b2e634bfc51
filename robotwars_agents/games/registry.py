"""Finds a game: a shipped one, a file, a class, or one that an installed package registers."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from importlib.metadata import entry_points
from pathlib import Path
from typing import TypeAlias

from pydantic import ValidationError

from robotwars_agents.errors import InputError, option, validation_problems
from robotwars_agents.files.python_files import loading
from robotwars_agents.games import DEFAULT_GAME, GAMES
from robotwars_agents.games.own.checked import CheckedGame, checked_class
from robotwars_agents.games.own.source import GameSource
from robotwars_agents.games.protocol import AnyGame

ENTRY_POINTS = "robotwars_agents.games"

GameSpec: TypeAlias = str | os.PathLike[str] | type[AnyGame] | None  # None is the default game.

# The users' games that this process has been given, by name and fingerprint. A record names its
# game in the same way, so it can find one here and never causes a file to be run.
_given: dict[tuple[str, str], type[AnyGame]] = {}

# The game that `reading_with` has chosen for reading records, if any.
_to_read_with: ContextVar[type[AnyGame] | None] = ContextVar("to_read_with", default=None)


class SettingError(InputError):
    """An error in one game setting. `naming_sources` adds where that setting was given."""

    def __init__(self, problem: str, key: str = "") -> None:
        super().__init__(problem)
        self.key = key


class GameNotGiven(InputError):
    """A record is of a user's game, which this process has not been given."""


@contextmanager
def naming_sources(sources: Mapping[str, str]) -> Iterator[None]:
    """Puts the flag or the file's line that gave a setting before any error about that setting."""
    try:
        yield
    except SettingError as error:
        if error.key not in sources:
            raise
        raise InputError(f"{sources[error.key]}: {error}") from None


def find_game(spec: GameSpec) -> type[AnyGame]:
    """The game that the user named.

    This may run a Python file, so never pass it a name that was read from a file.
    """
    if not (spec is None or isinstance(spec, str | os.PathLike)):
        is_playable = spec in GAMES.values() or getattr(spec, "__base__", None) is CheckedGame
        return spec if is_playable else add_game(GameSource.of(spec))
    name = os.fspath(spec or DEFAULT_GAME)
    if "/" in name or os.sep in name or name.lower().endswith(".py"):
        return add_game(GameSource.read(Path(name).expanduser()))
    return game_named(name, option("game"))


def game_named(name: str, place: str) -> type[AnyGame]:
    """The shipped or installed game of this name. `place` says where the name was given."""
    if game := GAMES.get(name) or _installed(name):
        return game
    names = ", ".join([*GAMES, *sorted(entry_points(group=ENTRY_POINTS).names)])
    raise InputError(
        f"{place}: there is no game {name!r}; choose from {names}, "
        f"or give your own as {option('game', 'FILE.py')}"
    )


def recorded_game(name: str, fingerprint: str | None) -> type[AnyGame]:
    """The game that a record names, or else the edit of it that was given last.

    Only a user's game has a fingerprint.
    """
    if not fingerprint:
        return game_named(name, "the record")
    chosen = _to_read_with.get()
    if chosen and chosen.name == name:
        return chosen
    if (name, fingerprint) not in _given:
        _installed(name)  # This adds an installed game of that name to `_given`.
    edits = [game for (known, _), game in _given.items() if known == name]
    if edits:
        return _given.get((name, fingerprint), edits[-1])
    raise GameNotGiven(
        f"this was played with the game {name}, whose Python is run only if you name it; "
        f"add {option('game', 'FILE.py')}"
    )


@contextmanager
def reading_with(spec: GameSpec) -> Iterator[None]:
    """Reads records with this edit of a game, even if the edit that they name is also known."""
    token = _to_read_with.set(find_game(spec))
    try:
        yield
    finally:
        _to_read_with.reset(token)


def add_game(source: GameSource) -> type[AnyGame]:
    """Makes a user's game known to this process."""
    key = source.game.name, source.fingerprint
    game = _given.pop(key, None)
    if not game or game.source != source:
        game = checked_class(source)
    _given[key] = game  # It was popped first, so that it is now the last one given.
    return game


def load_game(spec: GameSpec, settings: Mapping[str, object]) -> AnyGame:
    """The newest version of a game, with these settings checked."""
    game = find_game(spec)
    known = game.Settings.model_fields
    for key in settings:
        if key not in known:
            has = ", ".join(known) or "none"
            raise SettingError(f"{game.name} has no setting {key!r}; it has {has}", key)
    try:
        checked = game.Settings.model_validate(settings)
    except ValidationError as invalid:
        keys, clause = validation_problems(invalid)[0]
        if not keys:  # The settings do not fit one another.
            raise InputError(f"{game.name}: {clause}") from None
        raise SettingError(f"{keys[0]} {clause}", keys[0]) from None
    return game(checked)


def check_player_count(game: AnyGame, count: int, place: str = "") -> None:
    """Raises InputError unless the game can seat this many. `place` says who asked for that."""
    least, most = game.min_players, game.max_players
    if not least <= count <= most:
        seats = least if least == most else f"{least} to {most}"
        place = place or option("entrants")
        raise InputError(f"{place}: {game.title} is for {seats} players, not {count}")


def _installed(name: str) -> type[AnyGame] | None:
    """Loads the game that an installed package registers under this name, if one does."""
    entry = next(iter(entry_points(group=ENTRY_POINTS, name=name)), None)
    if entry is None:
        return None
    with loading(entry.value):
        source = GameSource.of(entry.load())
    if source.game.name != name:
        raise InputError(f"{entry.value}: is called {source.game.name}, but registered as {name}")
    return add_game(source)
