"""Language-model agents play RobotWars. The names below are public; all else is private."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "Comparison",
    "Estimate",
    "Evaluation",
    "Game",
    "InputError",
    "League",
    "Match",
    "Result",
    "Scorecard",
    "Warrior",
    "acompare",
    "aevaluate",
    "aimprove",
    "aplay",
    "compare",
    "evaluate",
    "explain",
    "export",
    "improve",
    "match_graph",
    "match_tool",
    "parallel_env",
    "play",
]

# The module of each name that is not imported from `api`.
_MODULES = {
    "Game": "games.protocol",
    "InputError": "errors",
    "Match": "integrations.environment",
    "Scorecard": "experiment.scoring.scorecard",
    "Warrior": "players.texts.text_warrior",
}

if TYPE_CHECKING:
    from robotwars_agents.api import (
        acompare,
        aevaluate,
        aimprove,
        aplay,
        compare,
        evaluate,
        explain,
        export,
        improve,
        match_graph,
        match_tool,
        parallel_env,
        play,
    )
    from robotwars_agents.errors import InputError
    from robotwars_agents.experiment.estimating.estimate import Estimate
    from robotwars_agents.experiment.scoring.comparison import Comparison
    from robotwars_agents.experiment.scoring.leaderboard import Evaluation
    from robotwars_agents.experiment.scoring.league import League
    from robotwars_agents.experiment.scoring.scorecard import Scorecard
    from robotwars_agents.games.protocol import Game
    from robotwars_agents.integrations.environment import Match
    from robotwars_agents.match.result import Result
    from robotwars_agents.players.texts.text_warrior import Warrior
else:

    def __getattr__(name: str) -> object:
        """Imports on first use, so that importing the package costs nothing."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = _MODULES.get(name, "api")
        return getattr(import_module(f"{__name__}.{module}"), name)

    def __dir__() -> list[str]:
        return __all__
