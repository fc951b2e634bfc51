"""Language-model agents play RobotWars. The names below are public; all else is private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from robotwars_agents.api import (
        aplay,
        compare,
        evaluate,
        match_graph,
        match_tool,
        parallel_env,
        play,
    )
    from robotwars_agents.errors import InputError

__all__ = [
    "InputError",
    "aplay",
    "compare",
    "evaluate",
    "match_graph",
    "match_tool",
    "parallel_env",
    "play",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{'errors' if name == 'InputError' else 'api'}"), name)
