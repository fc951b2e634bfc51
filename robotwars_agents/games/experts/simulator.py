"""A game as the search plays it."""

from collections.abc import Hashable, Mapping, Sequence
from random import Random
from typing import Any, NamedTuple

from robotwars_agents.games.grammar.legal import every_action
from robotwars_agents.games.protocol import AnyGame, share_outranked

State = Any
Observation = Any
Scores = tuple[float, ...]  # one for each of some players


class World(NamedTuple):
    """A state that fits what a player knows."""

    state: State
    player: str  # what that player is called in it
    is_the_only_one: bool  # whether nothing is hidden, and no chance is to come


class Simulator:
    """Plays a game for the search, by its public methods. A subclass may be quicker."""

    # Whether nothing that is hidden can affect whether the first step ends the match, or how.
    is_first_step_certain = False

    def __init__(self, game: AnyGame, *, has_estimate: bool = True) -> None:
        self.game = game
        self.has_estimate = has_estimate

    def world(self, observation: Observation, seed: int) -> World:
        """Imagines a state that fits the observation.

        The search starts only from these, so it never sees the real state.
        """
        random = Random(seed)
        unused = random.getstate()
        state = self.imagine(observation, random)
        player = self.observer(state, observation)
        return World(state, player, is_the_only_one=random.getstate() == unused)

    def knows_all(self, observation: Observation) -> bool:
        """Whether only one state fits what a player observes during the search."""
        return self.world(observation, 0).is_the_only_one

    def imagine(self, observation: Observation, random: Random) -> State:
        return self.game.imagine(observation, random)

    def observer(self, state: State, observation: Observation) -> str:
        """Who has this observation in an imagined state."""
        return self.to_act(state)[0]

    def to_act(self, state: State) -> Sequence[str]:
        return self.game.to_act(state)

    def observe(self, state: State, player: str) -> Observation:
        return self.game.observe(state, player)

    def legal_actions(self, observation: Observation) -> Sequence[str]:
        return list(every_action(self.game.legal_actions(observation)))

    def step(self, state: State, actions: Mapping[str, str]) -> State:
        return self.game.step(state, actions)

    def ranks(self, state: State) -> dict[str, int] | None:
        return self.game.ranks(state)

    def final_scores(self, state: State, players: Sequence[str]) -> Scores | None:
        """The scores of these players, if the match is over."""
        if (ranks := self.ranks(state)) is None:
            return None
        return tuple(share_outranked(player, ranks) for player in players)

    def estimates(self, states: Sequence[State], players: Sequence[str]) -> list[Scores]:
        """The chances of these players in each of these states, none of which is over."""
        return [tuple(self.game.estimate(state, each) for each in players) for state in states]

    def key(self, state_or_observation: Any) -> Hashable:
        """A key for a state or an observation. Equal keys mean equal values, not the reverse."""
        return repr(state_or_observation)
