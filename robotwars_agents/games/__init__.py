"""The games, each pure: state and decisions in, state and events out."""

from collections.abc import Sequence
from typing import Any

from robotwars_agents.games.botbattle.game import BotBattle
from robotwars_agents.games.protocol import AnyGame, Bot
from robotwars_agents.games.robotwars.game import RobotWars
from robotwars_agents.games.rockwar.game import RockWar

GAMES: dict[str, type[AnyGame]] = {game.name: game for game in (RobotWars, BotBattle, RockWar)}
DEFAULT_GAME = RobotWars.name


def environment(game: AnyGame, agents: int, bots: Sequence[Bot[Any]]) -> object:
    """RobotWars as a PettingZoo environment."""
    try:
        from robotwars_agents.games.robotwars.environment import RobotWarsEnv
    except ModuleNotFoundError as missing:
        raise ImportError(
            "this needs an extra package: pip install 'robotwars-agents[pettingzoo]'"
        ) from missing
    assert isinstance(game, RobotWars)
    names = [f"robot_{number}" for number in range(agents + len(bots))]
    bots_by_name = dict(zip(names[agents:], bots, strict=True))
    return RobotWarsEnv(game, names[:agents], bots_by_name)
