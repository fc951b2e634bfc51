"""RobotWars' expert. Its networks are imported on first use, so that a match need not wait."""

from typing import TYPE_CHECKING

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.experts.advice import Adviser
from robotwars_agents.games.experts.expert import Expert, LuckModel
from robotwars_agents.games.robotwars.board import all_squares
from robotwars_agents.games.robotwars.champion.situation import Tactic
from robotwars_agents.games.robotwars.expert.features import situation_of
from robotwars_agents.games.robotwars.expert.history import History, remember
from robotwars_agents.games.robotwars.expert.limits import MOST_PLAYERS
from robotwars_agents.games.robotwars.observation import Observation
from robotwars_agents.games.robotwars.state import Settings, State

if TYPE_CHECKING:
    from robotwars_agents.games.robotwars.expert.analyst import RobotAnalyst

_TACTICS = tuple(Tactic)


def expert(seen: Observation, history: History | None, chance: Chance) -> tuple[str, History]:
    """Draws a tactic with the odds that its training gave it."""
    from robotwars_agents.games.robotwars.expert.networks import policy

    history = remember(seen, history, chance)
    situation = situation_of(seen, history)
    tactic = chance.weighted(_TACTICS, policy().odds(situation), "tactic")
    return situation.action(tactic, chance), history


class RobotWarsExpert(Expert):
    """A policy and two value networks, which `make robotwars-expert` trains."""

    name = "robotwars-2"
    title = "a trained network"
    most_players = MOST_PLAYERS
    values_kinds = True

    def __init__(self, settings: Settings) -> None:
        self.bots = {"expert": expert}
        self.luck = RobotWarsLuck(settings)

    def analyst(self) -> "RobotAnalyst":
        return _new_analyst()

    @property
    def adviser(self) -> Adviser:
        from robotwars_agents.games.robotwars.expert.adviser import RobotAdviser

        return RobotAdviser()


class RobotWarsLuck(LuckModel):
    """Makes the other worlds that measure luck. They differ in rivals' starts and in dice."""

    def __init__(self, settings: Settings) -> None:
        self._squares = all_squares(settings.width, settings.height)

    def outlooks(self) -> "RobotAnalyst":
        return _new_analyst()

    def other_start(self, start: State, player: str, seed: int) -> State:
        robots = dict(start["robots"])
        chance = Chance(seed, "other start")
        free = [square for square in self._squares if square != robots[player]["at"]]
        for rival in sorted(robots.keys() - {player}):
            square = chance.pick(free, rival)
            free.remove(square)
            robots[rival] = {**robots[rival], "at": square}
        return {**start, "robots": robots, "seed": seed}

    def reseeded(self, position: State, seed: int) -> State:
        return {**position, "seed": seed}


def _new_analyst() -> "RobotAnalyst":
    from robotwars_agents.games.robotwars.expert.analyst import RobotAnalyst

    return RobotAnalyst()
