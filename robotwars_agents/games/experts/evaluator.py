"""Steps and values positions for one search, and counts them against its budget."""

from collections.abc import Mapping, Sequence

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.experts.simulator import Scores, Simulator, State

_LONGEST_PLAYOUT = 200  # A playout that has not ended after this many steps counts as a draw.


class Evaluator:
    """Steps and scores positions for one search, and counts them.

    Scores are for the players that the search has met so far, in the order of their seats, so
    older scores may be shorter. They always cover whoever acted on the way to their position.
    """

    def __init__(self, simulator: Simulator, chance: Chance, player: str) -> None:
        self.simulator = simulator
        self.positions = 0
        self._players = [player]  # The one who searches has seat 0.
        self._chance = chance
        self._draws = 0

    def seat(self, player: str) -> int:
        if player not in self._players:
            self._players.append(player)
        return self._players.index(player)

    def draw(self) -> int:
        """The search's next random number."""
        self._draws += 1
        return self._chance.draw(self._draws)

    def step(self, state: State, actions: Mapping[str, str]) -> State:
        self.positions += 1
        return self.simulator.step(state, actions)

    def final_scores(self, state: State) -> Scores | None:
        """The scores if the match is over."""
        return self.simulator.final_scores(state, self._players)

    def estimates(self, states: Sequence[State]) -> list[Scores]:
        """Scores for unfinished states: the game's own estimates, or else a random playout each."""
        if self.simulator.has_estimate:
            return self.simulator.estimates(states, self._players)
        return [self._playout(state) for state in states]

    def _playout(self, state: State) -> Scores:
        simulator = self.simulator
        for _ in range(_LONGEST_PLAYOUT):
            actions = {}
            for player in simulator.to_act(state):
                legal = simulator.legal_actions(simulator.observe(state, player))
                actions[player] = legal[self.draw() % len(legal)]
            state = self.step(state, actions)
            if scores := self.final_scores(state):
                return scores
        return (0.5,) * len(self._players)
