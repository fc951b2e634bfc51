"""The games, each pure: state and decisions in, state and events out."""

from collections.abc import Mapping

from pydantic import ValidationError

from robotwars_agents.errors import InputError, complaints
from robotwars_agents.games.botbattle import BotBattle
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.games.robotwars import RobotWars
from robotwars_agents.games.rockwar import RockWar

GAMES: dict[str, type[AnyGame]] = {game.name: game for game in (RobotWars, BotBattle, RockWar)}
DEFAULT_GAME = RobotWars.name
MAX_PLAYERS = 256


def game_named(name: str | None) -> type[AnyGame]:
    name = name or DEFAULT_GAME
    if name not in GAMES:
        raise InputError(f"--game: there is no game {name!r}; choose from {', '.join(GAMES)}")
    return GAMES[name]


def environment(players: int, settings: Mapping[str, object]) -> object:
    try:
        from robotwars_agents.games.robotwars.environment import RobotWarsEnv
    except ModuleNotFoundError as missing:
        raise ImportError("this needs: pip install 'robotwars-agents[pettingzoo]'") from missing
    game = load_game(RobotWars.name, settings)
    if not (isinstance(players, int) and 2 <= players <= MAX_PLAYERS):
        raise InputError(f"players should be from 2 to {MAX_PLAYERS}, not {players!r:.40}")
    assert isinstance(game, RobotWars)
    return RobotWarsEnv(game, [f"robot_{number}" for number in range(players)])


def load_game(
    name: str | None, settings: Mapping[str, object], flags: Mapping[str, str] | None = None
) -> AnyGame:
    """`flags` says which flag gave each setting, so that an error can name it."""

    def error(key: str, problem: str) -> InputError:
        return InputError(f"{flags[key]}: {problem}" if flags and key in flags else problem)

    game = game_named(name)
    known = game.Settings.model_fields
    for key in settings:
        if key not in known:
            raise error(key, f"{game.name} has no setting {key!r}; it has {', '.join(known)}")
    try:
        return game(game.Settings.model_validate(settings))
    except ValidationError as invalid:
        keys, clause = complaints(invalid)[0]
        if not keys:  # The settings do not fit one another.
            raise InputError(f"{game.name}: {clause}") from None
        raise error(keys[0], f"{keys[0]} {clause}") from None
