"""From a match's entrants to their models and pilots."""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from robotwars_agents.errors import InputError, option
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.match.lines import Setup
from robotwars_agents.models.client import ModelClient
from robotwars_agents.models.deployment import served_by
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.models.params import ADDRESS_NAME, public_params
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.players.asking import AskPerson, HumanPilot
from robotwars_agents.players.bot import BotPilot
from robotwars_agents.players.entrant import Entrant, WarriorEntrant
from robotwars_agents.players.file import FilePilot
from robotwars_agents.players.function import FunctionPilot
from robotwars_agents.players.model import ModelPilot
from robotwars_agents.players.protocol import Pilot
from robotwars_agents.players.script import ScriptPilot


def add_players(pool: ModelPool, players: Iterable[Entrant]) -> None:
    """Adds their models to the pool. Raises InputError if one of them could not play."""
    for player in players:
        if player.is_object and player.given is None:
            raise InputError(
                f"{player.name} is a Python object, which no record holds; carry on from "
                "Python, with the same entrants and `out`"
            )
        if player.kind == "file" and player.given is None:
            raise InputError(
                f"{player.name} is the Python bot {player.source}, which is run only if you "
                f"name it; add {option('bots', 'PATH')}"
            )
        if player.kind == "file":
            pool.keys.add_dotenv()
        elif player.kind == "warrior" and player.is_object:
            pool.add_runnable(player.model)
        elif player.kind == "warrior":
            _check_unchanged(pool, player)
            try:
                pool.add(player.model)
            except InputError as error:
                raise InputError(f"{player.model_from or player.name}: {error}") from None


def _check_unchanged(pool: ModelPool, player: WarriorEntrant) -> None:
    """Raises InputError if the models file no longer says what it did when play began."""
    deployments = pool.models_file.deployments(player.model)
    served, params = served_by(deployments), public_params(deployments)
    changes = {player.model: (player.served or served, served)}
    if player.params is not None:
        _adopt_unstored_params(player, params)
        changes |= {
            f"{player.model} {key}": (player.params.get(key, "unset"), params.get(key, "unset"))
            for key in player.params | params
        }
    elif params:
        ignored = ", ".join(params)
        pool.warn(f"{player.model}: {ignored} is not passed on, as when this folder began")
    for what, (before, now) in changes.items():
        if before != now:
            raise InputError(
                f"{option('models')}: {what} was {before} when play began, and is now {now}; "
                "change it back, or start again"
            )


def update_routes(players: Iterable[Entrant], models_file: ModelsFile) -> None:
    """Gives recorded warriors today's address and prices. One that is not found keeps its own."""
    for player in players:
        if player.kind == "warrior" and not player.is_object:
            with suppress(InputError):
                pool = models_file.deployments(player.model)
                _adopt_unstored_params(player, public_params(pool))
                player.note_route(pool)


def _adopt_unstored_params(player: WarriorEntrant, now: dict[str, Any]) -> None:
    """Before format 3, a setting that was named like an address was taken for one, and left out."""
    if player.params is not None and not player.address:
        player.params = {k: v for k, v in now.items() if ADDRESS_NAME.search(k)} | player.params


def models_of(players: Iterable[Entrant]) -> list[str]:
    """The model of each warrior among these players."""
    return [player.model for player in players if player.kind == "warrior"]


def create_pilots(
    setup: Setup, game: AnyGame, client: ModelClient, ask: AskPerson
) -> dict[str, Pilot]:
    """The right kind of pilot for each player, by id."""

    def script(player: Entrant, asked: Pilot | None = None) -> Pilot:
        return ScriptPilot(partial(setup.scripted, player=player.id), asked)

    def pilot(player: Entrant) -> Pilot:
        match player.kind:
            case "script":
                return script(player)
            case "bot":
                return BotPilot(player, game, setup.seed)
            case "file":
                return FilePilot(player, game, setup.seed, client)
            case "function":
                return FunctionPilot(player, game, client)
            case "human":
                return HumanPilot(player, game, ask, client.stop)
        return ModelPilot(player, game, client, setup.id, setup.seed, setup.reask)

    return {p.id: script(p, pilot(p)) if setup.puzzle else pilot(p) for p in setup.players}
