"""The games, each pure: state and decisions in, state and events out."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Literal, TypedDict

from pydantic import ValidationError

from robotwars_agents.errors import InputError, option, validation_problems
from robotwars_agents.games.botbattle.game import BotBattle
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.games.robotwars.game import RobotWars
from robotwars_agents.games.rockwar.game import RockWar

GAMES: dict[str, type[AnyGame]] = {game.name: game for game in (RobotWars, BotBattle, RockWar)}
DEFAULT_GAME = RobotWars.name
MAX_PLAYERS = 256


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


class SettingError(InputError):
    """An error in one game setting. `naming_sources` adds where that setting was given."""

    def __init__(self, problem: str, key: str = "") -> None:
        super().__init__(problem)
        self.key = key


@contextmanager
def naming_sources(sources: Mapping[str, str]) -> Iterator[None]:
    """Puts the flag or the file's line that gave a setting before any error about that setting."""
    try:
        yield
    except SettingError as error:
        if error.key not in sources:
            raise
        raise InputError(f"{sources[error.key]}: {error}") from None


def game_named(name: str | None, source: str | None = None) -> type[AnyGame]:
    """The game of this name, or the default one. `source` says where the name was given."""
    name = name or DEFAULT_GAME
    if name not in GAMES:
        source = source or option("game")
        raise InputError(f"{source}: there is no game {name!r}; choose from {', '.join(GAMES)}")
    return GAMES[name]


def environment(players: int, settings: Mapping[str, object]) -> object:
    """RobotWars as a PettingZoo environment."""
    try:
        from robotwars_agents.games.robotwars.environment import RobotWarsEnv
    except ModuleNotFoundError as missing:
        raise ImportError("this needs: pip install 'robotwars-agents[pettingzoo]'") from missing
    game = load_game(RobotWars.name, settings)
    if not (isinstance(players, int) and 2 <= players <= MAX_PLAYERS):
        raise InputError(f"players should be from 2 to {MAX_PLAYERS}, not {players!r:.40}")
    assert isinstance(game, RobotWars)
    return RobotWarsEnv(game, [f"robot_{number}" for number in range(players)])


def load_game(name: str | None, settings: Mapping[str, object]) -> AnyGame:
    """The newest version of a game, with these settings checked."""
    game = game_named(name)
    known = game.Settings.model_fields
    for key in settings:
        if key not in known:
            raise SettingError(
                f"{game.name} has no setting {key!r}; it has {', '.join(known)}", key
            )
    try:
        return game(game.Settings.model_validate(settings))
    except ValidationError as invalid:
        keys, clause = validation_problems(invalid)[0]
        if not keys:  # The settings do not fit one another.
            raise InputError(f"{game.name}: {clause}") from None
        raise SettingError(f"{keys[0]} {clause}", keys[0]) from None
