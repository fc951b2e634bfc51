"""Puts the right kind of pilot in each seat."""

from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.match.arena import Arena
from robotwars_agents.match.lines import Setup
from robotwars_agents.pilots.asking import AskPerson, FunctionPilot, HumanPilot
from robotwars_agents.pilots.bot import BotPilot
from robotwars_agents.pilots.entrant import Entrant
from robotwars_agents.pilots.file import FilePilot
from robotwars_agents.pilots.model import ModelPilot
from robotwars_agents.pilots.protocol import Pilot


def seat_pilots(setup: Setup, game: AnyGame, arena: Arena, ask: AskPerson) -> dict[str, Pilot]:
    def pilot(player: Entrant) -> Pilot:
        match player.kind:
            case "bot":
                return BotPilot(player, game, setup.seed)
            case "file":
                return FilePilot(player, game, setup.seed, arena.client, arena.halt, arena.warn)
            case "function":
                return FunctionPilot(player, game, arena.client, arena.halt)
            case "human":
                return HumanPilot(player, game, ask, arena.halt)
        return ModelPilot(player, game, arena.client, setup.id, setup.seed, setup.reask, arena.warn)

    return {player.id: pilot(player) for player in setup.players}
