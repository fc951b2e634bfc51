"""The games, each pure: state and decisions in, state and events out."""

from collections.abc import Mapping

from pydantic import ValidationError

from robotwars_agents.errors import InputError, complaints
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.games.robotwars import RobotWars

GAMES: dict[str, type[AnyGame]] = {RobotWars.name: RobotWars}


def load_game(name: str, settings: Mapping[str, object]) -> AnyGame:
    if name not in GAMES:
        raise InputError(f"--game: there is no game {name!r}; choose from {', '.join(GAMES)}")
    game = GAMES[name]
    known = game.Settings.model_fields
    for key in settings:
        if key not in known:
            raise InputError(f"--set: {name} has no setting {key!r}; it has {', '.join(known)}")
    try:
        return game(game.Settings.model_validate(settings))
    except ValidationError as error:
        problems = [f"--{keys[0].replace('_', '-')} {why}" for keys, why in complaints(error)]
        raise InputError(*problems) from None
