"""Rock War as the search plays it: on the engine's own positions, valued by the network."""

from collections.abc import Hashable, Mapping, Sequence
from math import exp

from robotwars_agents.games.experts.simulator import Scores, Simulator, World
from robotwars_agents.games.rockwar import engine
from robotwars_agents.games.rockwar.expert.network import trained
from robotwars_agents.games.rockwar.observation import Observation, position_in
from robotwars_agents.games.rockwar.position import Position
from robotwars_agents.games.rockwar.state import SIDES

_SUREST = 9.0  # in log-odds. Only a proof gives 0 or 1.


class RockWarSimulator(Simulator):
    """A simulator whose players are named by their sides, and observe the position itself."""

    def world(self, observation: Observation, seed: int) -> World:
        position = position_in(observation, self.game.settings)
        return World(position, position.chooser, is_the_only_one=True)

    def knows_all(self, observation: Position) -> bool:
        return True

    def to_act(self, state: Position) -> Sequence[str]:
        return [state.chooser]

    def observe(self, state: Position, player: str) -> Position:
        return state

    def legal_actions(self, observation: Position) -> Sequence[str]:
        return engine.legal(observation)

    def step(self, state: Position, actions: Mapping[str, str]) -> Position:
        [choice] = actions.values()
        after = state.fork()
        engine.advance(after, choice)
        return after

    def ranks(self, state: Position) -> dict[str, int] | None:
        if not state.state["ending"]:
            return None
        return {side: 1 if state.state["winner"] in (None, side) else 2 for side in SIDES}

    def estimates(self, states: Sequence[Position], players: Sequence[str]) -> list[Scores]:
        estimates: list[Scores] = []
        for position, for_mover in zip(states, trained().log_odds(states), strict=True):
            log_odds = for_mover if position.mover == players[0] else -for_mover
            capped = max(-_SUREST, min(_SUREST, log_odds))
            # Rounded, since machines differ in the last digits of an exponential.
            chances = round(1 / (1 + exp(-capped)), 7)
            estimates.append((chances, 1 - chances))
        return estimates

    def key(self, state_or_observation: Position) -> Hashable:
        state = state_or_observation.state
        turn = state["turn"], state["phase"], state["current"], state["contingents"]
        means = state["sideboards"], state["pools"], state["cast"]
        return repr(
            (sorted(state["board"].items()), turn, means, state["strikes"], state["unanswered"])
        )
