"""The games, each pure: state and decisions in, state and events out."""

from collections.abc import Sequence
from typing import Any, Literal, TypedDict

from robotwars_agents.games.botbattle.game import BotBattle
from robotwars_agents.games.protocol import AnyGame, Bot
from robotwars_agents.games.robotwars.game import RobotWars
from robotwars_agents.games.rockwar.game import RockWar

GAMES: dict[str, type[AnyGame]] = {game.name: game for game in (RobotWars, BotBattle, RockWar)}
DEFAULT_GAME = RobotWars.name


class GameSettings(TypedDict, total=False):
    """The settings of all the games, as Python keywords. A test keeps this list complete."""

    width: int
    height: int
    life: int
    max_turns: int
    supply: Sequence[int] | str
    level_thresholds: Sequence[int] | str
    obelisk_size: int
    setup_scouts: int
    opening: Literal["placed", "drawn"]
    action_cap: int
    first_turn_contingents: int
    first_turn_cap: int
    evolve_cost: Literal["smaller", "larger", "sum"]
    smallest_attacker: int
    scout_retreats: int
    devolve_threshold: float | str
    attacker_fate: Literal["devolves", "dies_on_ties", "always_dies", "never_dies"]
    coordinated_attacks: bool | str
    abilities: bool | str
    passive_powers: bool | str
    tiebreak: bool | str
    obelisks_to_win: int


def environment(game: AnyGame, agents: int, bots: Sequence[Bot[Any]]) -> object:
    """RobotWars as a PettingZoo environment."""
    try:
        from robotwars_agents.games.robotwars.environment import RobotWarsEnv
    except ModuleNotFoundError as missing:
        raise ImportError("this needs: pip install 'robotwars-agents[pettingzoo]'") from missing
    assert isinstance(game, RobotWars)
    names = [f"robot_{number}" for number in range(agents + len(bots))]
    return RobotWarsEnv(game, names[:agents], dict(zip(names[agents:], bots, strict=True)))
