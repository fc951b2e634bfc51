"""The one place where a user's game is called."""

from collections.abc import Callable
from typing import Any, TypeVar

from robotwars_agents.errors import GameError, described, traceback_of
from robotwars_agents.games.protocol import Json
from robotwars_agents.registry.returns import Breach, copied

T = TypeVar("T")


def call(
    game: str, what: str, function: Callable[..., Any], check: Callable[[Any], T], *arguments: Json
) -> T:
    """Calls it on copies of the arguments. Raises GameError if it fails, or its result does."""
    try:
        return check(function(*copied(arguments)))
    except GameError:
        raise
    except Breach as breach:
        raise GameError(f"the game {game}: {what} {breach}") from None
    except (Exception, SystemExit) as error:
        problem = f"the game {game}: {what} raised {described(error)}"
        raise GameError(problem + traceback_of(error)) from error
