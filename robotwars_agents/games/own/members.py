"""The optional members of a user's game.

A game written before a member existed may use that member's name for something else. So each
member is tried before it is used, and the user is told of any that does not work as expected.
"""

import inspect
from collections.abc import Callable

from robotwars_agents.errors import TRACEBACK, GameError
from robotwars_agents.games.protocol import AnyGame, Game
from robotwars_agents.games.talk import MAX_TALK

_PARAMETERS = {
    "move_values": ("observation",),
    "imagine": ("observation", "random"),
    "estimate": ("state", "player"),
    "scores": ("state",),
    "audience": ("state", "player"),
    "action_for_click": ("observation", "column", "row"),
}


def has_member(game: type[AnyGame], name: str) -> bool:
    """Whether a user's class has anything of its own by this name."""
    return getattr(game, name) is not getattr(Game, name)


def defines(own: AnyGame, name: str) -> bool:
    """Whether the game has this method. Raises GameError if it takes other arguments."""
    if not has_member(type(own), name):
        return False
    check_parameters(own, name)
    return True


def check_parameters(own: AnyGame, name: str) -> None:
    """Raises GameError unless the method takes the arguments that it will be given."""
    parameters = _PARAMETERS[name]
    try:
        inspect.signature(getattr(own, name)).bind(*parameters)
    except (TypeError, ValueError):
        raise GameError(
            f"the game {own.name}: {name} should take (self, {', '.join(parameters)})"
        ) from None


def checked_talk(game: type[AnyGame]) -> int:
    """The game's `talk`. Raises GameError unless it is a whole number from 0 to MAX_TALK."""
    if not (type(game.talk) is int and 0 <= game.talk <= MAX_TALK):
        raise GameError(
            f"the game {game.name}: talk should be a number of characters up to {MAX_TALK:,}"
        )
    return game.talk


def check_has_secrets(game: type[AnyGame]) -> None:
    """Raises GameError unless the game's `has_secrets` is True or False."""
    if not isinstance(game.has_secrets, bool):
        raise GameError(f"the game {game.name}: has_secrets should be True or False")


def problem_with(trial: Callable[[], object], consequence: str) -> str | None:
    """What to tell the user, if this trial of a member raises GameError."""
    try:
        trial()
    except GameError as breach:
        problem = str(breach).partition(TRACEBACK)[0]
        return f"{problem}. So {consequence}. If you meant something else, rename it"
    return None
