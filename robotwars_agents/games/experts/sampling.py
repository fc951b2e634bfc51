"""The part of the search for chance, secrets and simultaneous moves.

Each sample plays a few steps in one imagined world. What is learned is kept by what the acting
player observes, and not by state, so nobody in a sample can act on what is hidden from them or on
the dice to come. This is information-set Monte Carlo tree search (Cowling and others, 2012).
"""

from collections.abc import Hashable, Sequence
from math import sqrt

from robotwars_agents.games.experts.evaluator import Evaluator
from robotwars_agents.games.experts.expert import Value
from robotwars_agents.games.experts.simulator import Scores, State

# The most decisions in a sample. Players who see the same thing again could go round for ever.
_DEEPEST = 60
_EXPLORATION = 0.35  # the weight of the bonus for an action that has seldom been tried


class Tally:
    """What each action has scored so far, for one player with one observation."""

    def __init__(self, seat: int, actions: Sequence[str]) -> None:
        self.seat = seat
        self.actions = actions
        self.samples = 0
        self.counts = [0] * len(actions)
        self._sums = [0.0] * len(actions)
        self._squares = [0.0] * len(actions)

    def choose(self, draw: int) -> int:
        """An untried action, or else the most promising.

        The weight of exploration varies at random. Otherwise two players who choose at once
        would keep in step.
        """
        if untried := [index for index, count in enumerate(self.counts) if not count]:
            return untried[draw % len(untried)]
        jitter = 0.5 + draw % 1024 / 1024
        exploration = _EXPLORATION * jitter * sqrt(sqrt(self.samples))
        priorities = [
            total / count + exploration / sqrt(count)
            for total, count in zip(self._sums, self.counts, strict=True)
        ]
        return priorities.index(max(priorities))

    def add(self, index: int, scores: Scores) -> None:
        self.samples += 1
        self.counts[index] += 1
        self._sums[index] += scores[self.seat]
        self._squares[index] += scores[self.seat] ** 2

    def value(self, index: int) -> Value:
        """The value of an action that has been tried. Its odds are its share of the samples."""
        count = self.counts[index]
        mean = self._sums[index] / count
        sample_variance = max(0, self._squares[index] / count - mean * mean)
        return Value(mean, count / self.samples, variance=sample_variance / count)


class Sampler:
    """Keeps a tally for each observation that its samples have met."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._simulator = evaluator.simulator
        self._tallies: dict[Hashable, Tally] = {}

    def tally(self, state: State, player: str) -> Tally:
        observation = self._simulator.observe(state, player)
        key = player, self._simulator.key(observation)
        if key not in self._tallies:
            actions = self._simulator.legal_actions(observation)
            self._tallies[key] = Tally(self._evaluator.seat(player), actions)
        return self._tallies[key]

    def sample(self, state: State, first: int | None = None) -> Scores:
        """Plays on until something new is tried, and gives the scores that this led to.

        `first` is the index of an action to force at the first step, where one player acts alone.
        """
        evaluator = self._evaluator
        path: list[tuple[Tally, int]] = []
        scores = None
        while not scores:
            actions = {}
            is_new = False
            for player in self._simulator.to_act(state):
                tally = self.tally(state, player)
                forced = None if path else first  # Only the first step can be forced.
                index = tally.choose(evaluator.draw()) if forced is None else forced
                actions[player] = tally.actions[index]
                is_new = is_new or not tally.counts[index]
                path.append((tally, index))
            state = evaluator.step(state, actions)
            scores = evaluator.final_scores(state)
            if not scores and (is_new or len(path) >= _DEEPEST):
                [scores] = evaluator.estimates([state])
        for tally, index in path:
            tally.add(index, scores)
        return scores
