"""The part of the search for positions in which all is known, and one player acts at a time.

It keeps expanding the most promising position, and proves results where it reaches the end. It
hands any position in which several players act at once to the sampler.
"""

from collections.abc import Hashable, Sequence
from math import sqrt

from robotwars_agents.games.experts.evaluator import Evaluator
from robotwars_agents.games.experts.sampling import Sampler
from robotwars_agents.games.experts.simulator import Scores, State

# A position is worth a blend of its best child and the mean of those that were searched, since
# the highest of many estimates is usually too high. One playout says too little for any blend.
_WEIGHT_OF_THE_MEAN = 0.3
_CURIOSITY = 0.3
_CURIOSITY_WITH_PLAYOUTS = 0.8


class SecretFound(Exception):
    """A player in the tree does not know the whole state, as after a rival's hidden move."""


class Node:
    """A position, and what is known of it."""

    __slots__ = "actions", "children", "is_proved", "scores", "seat", "state", "steps", "visits"

    def __init__(self, state: State, scores: Scores, *, is_over: bool = False) -> None:
        self.state = state
        self.scores = scores
        self.seat = 0  # that of the player who acts
        self.actions: Sequence[str] = ()
        self.children: list[Node] = []
        self.visits: list[int] = []  # of each child. Where several act at once, one count.
        self.steps = 0 if is_over else None  # to the end, once there is nothing more to search
        # With three players, one may have equal choices that are not equal for the others.
        self.is_proved = is_over


class Tree:
    """Positions that are reached in several ways share a node. It may raise SecretFound."""

    def __init__(self, evaluator: Evaluator, sampler: Sampler, state: State) -> None:
        self._evaluator = evaluator
        self._sampler = sampler
        self._simulator = evaluator.simulator
        self._expanded: dict[Hashable, Node] = {}
        self.root = Node(state, ())
        self._grow(self.root)

    def deepen(self, first: int | None = None) -> None:
        """Searches one position more, under the root's child `first` or else the most promising."""
        path: list[Node] = []
        node, index = self.root, first if first is not None else self._choose(self.root)
        while index is not None:
            path.append(node)
            node.visits[index] += 1
            node.children[index] = self._shared(node.children[index], len(path))
            node = node.children[index]
            index = self._choose(node) if node.steps is None else None
        if node.children or node.steps is not None:  # It was searched by another way.
            self._evaluator.positions += 1
            self._back_up(node)
        else:
            self._grow(node)
        for parent in reversed(path):
            self._back_up(parent)

    def _shared(self, node: Node, depth: int) -> Node:
        """The depth is part of the key, so that a position that repeats makes no circle."""
        if node.visits:
            return node
        return self._expanded.setdefault((depth, self._simulator.key(node.state)), node)

    def _choose(self, node: Node) -> int | None:
        """The most promising child that is not solved."""
        if not node.children:
            return None
        seat = node.seat
        curiosity = _CURIOSITY if self._simulator.has_estimate else _CURIOSITY_WITH_PLAYOUTS
        doubt = sqrt(node.scores[seat] * (1 - node.scores[seat]) + 0.001)
        bonus = curiosity * doubt * sqrt(sqrt(1 + sum(node.visits)))
        best, highest = None, -1.0
        for index, child in enumerate(node.children):
            if child.steps is None:
                promise = child.scores[seat] + bonus / sqrt(1 + node.visits[index])
                if promise > highest:
                    best, highest = index, promise
        return best

    def _grow(self, node: Node) -> None:
        evaluator, simulator = self._evaluator, self._simulator
        player, *others = simulator.to_act(node.state)
        if others:
            count = 1 + sum(node.visits)
            scores = zip(node.scores, self._sampler.sample(node.state), strict=False)
            node.scores = tuple(mean + (new - mean) / count for mean, new in scores)
            node.visits = [count]
            return
        observation = simulator.observe(node.state, player)
        if not simulator.knows_all(observation):
            raise SecretFound
        node.seat = evaluator.seat(player)
        node.actions = simulator.legal_actions(observation)
        node.visits = [0] * len(node.actions)
        open_children = []
        for action in node.actions:
            state = evaluator.step(node.state, {player: action})
            final = evaluator.final_scores(state)
            node.children.append(Node(state, final or (), is_over=bool(final)))
            if not final:
                open_children.append(node.children[-1])
        estimates = evaluator.estimates([child.state for child in open_children])
        for child, estimate in zip(open_children, estimates, strict=True):
            child.scores = estimate
        self._back_up(node)

    def _back_up(self, node: Node) -> None:
        if not node.children:
            return
        seat = node.seat
        solved = [child for child in node.children if child.steps is not None]
        best_solved = max(solved, key=lambda child: child.scores[seat], default=None)
        if best_solved and (best_solved.scores[seat] == 1 or len(solved) == len(node.children)):
            _solve(node, [each for each in solved if each.scores[seat] == best_solved.scores[seat]])
            return
        node.scores = self._blend(node)
        if best_solved and best_solved.scores[seat] > node.scores[seat]:
            node.scores = best_solved.scores

    def _blend(self, node: Node) -> Scores:
        seat = node.seat
        has_estimate = self._simulator.has_estimate
        best = None
        searched = []
        total = 0
        for child, visits in zip(node.children, node.visits, strict=True):
            if child.steps is None:
                if best is None or child.scores[seat] > best[seat]:
                    best = child.scores
                if weight := visits if has_estimate else visits + 1:
                    searched.append((weight, child.scores))
                    total += weight
        assert best
        if not searched:
            return best
        share = _WEIGHT_OF_THE_MEAN if has_estimate else 1
        blend = [(1 - share) * each for each in best]
        for weight, scores in searched:
            part = share * weight / total
            blend = [so_far + part * each for so_far, each in zip(blend, scores, strict=False)]
        return tuple(blend)


def _solve(node: Node, best: list[Node]) -> None:
    """Among its equal choices, a winner takes the quickest and anyone else the slowest."""
    pick = min if best[0].scores[node.seat] == 1 else max
    chosen = pick(best, key=lambda child: child.steps or 0)
    node.scores = chosen.scores
    node.steps = 1 + (chosen.steps or 0)
    node.is_proved = all(child.is_proved and _agree(child.scores, chosen.scores) for child in best)


def _agree(one: Scores, other: Scores) -> bool:
    return all(a == b for a, b in zip(one, other, strict=False))
