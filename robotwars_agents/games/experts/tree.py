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
# the highest of many estimates is usually too high.
# In a game with no estimate only the mean is used, since one playout says too little.
_WEIGHT_OF_THE_MEAN = 0.3
_EXPLORATION = 0.3  # the weight of the bonus for a child that has seldom been visited
_EXPLORATION_WITH_PLAYOUTS = 0.8


class SecretFound(Exception):
    """A player in the tree does not know the whole state, as after a rival's hidden move."""


class Node:
    """A position, and what is known of it."""

    __slots__ = (
        "actions",
        "children",
        "is_proved",
        "is_solved",
        "scores",
        "seat",
        "state",
        "steps",
        "visits",
    )

    def __init__(self, state: State, scores: Scores, *, is_over: bool = False) -> None:
        self.state = state
        self.scores = scores
        self.seat = 0  # the seat of the player who acts
        self.actions: Sequence[str] = ()
        self.children: list[Node] = []
        # The visits to each child. Where several players act at once, it holds a single count.
        self.visits: list[int] = []
        self.is_solved = is_over  # whether there is nothing more to search
        # The steps to the end, once it is solved.
        self.steps = 0 if is_over else None
        # A solved node may not be proved: with three players, one of them may have equal choices
        # that are not equal for the others.
        self.is_proved = is_over


class Tree:
    """A search tree, in which positions that are reached in several ways share a node.

    Creating or deepening it may raise SecretFound.
    """

    def __init__(self, evaluator: Evaluator, sampler: Sampler, state: State) -> None:
        self._evaluator = evaluator
        self._sampler = sampler
        self._simulator = evaluator.simulator
        self._expanded: dict[Hashable, Node] = {}
        self.root = Node(state, ())
        self._expand(self.root)

    def deepen(self, first: int | None = None) -> None:
        """Searches one position more, under the root's child `first` or else the most promising."""
        path: list[Node] = []
        node = self.root
        index = first if first is not None else self._choose(node)
        while index is not None:
            path.append(node)
            node.visits[index] += 1
            node.children[index] = self._shared(node.children[index], len(path))
            node = node.children[index]
            index = self._choose(node) if not node.is_solved else None
        if node.children or node.is_solved:  # Another path has already searched this node.
            self._evaluator.positions += 1  # It counts too, or the search might never end.
            self._back_up(node)
        else:
            self._expand(node)
        for parent in reversed(path):
            self._back_up(parent)

    def _shared(self, node: Node, depth: int) -> Node:
        """The node that all paths to this position share.

        The depth is part of the key, so that a position that repeats makes no cycle.
        """
        if node.visits:
            return node
        return self._expanded.setdefault((depth, self._simulator.key(node.state)), node)

    def _choose(self, node: Node) -> int | None:
        """The most promising child that is not solved."""
        if not node.children:
            return None
        seat = node.seat
        exploration = _EXPLORATION if self._simulator.has_estimate else _EXPLORATION_WITH_PLAYOUTS
        # The bonus is largest where the score is most in doubt, and never quite zero. It grows
        # slowly with the visits, so that every child is looked at again in the end.
        deviation = sqrt(node.scores[seat] * (1 - node.scores[seat]) + 0.001)
        bonus = exploration * deviation * sqrt(sqrt(1 + sum(node.visits)))
        best = None
        highest = -1.0
        for index, child in enumerate(node.children):
            if not child.is_solved:
                priority = child.scores[seat] + bonus / sqrt(1 + node.visits[index])
                if priority > highest:
                    best = index
                    highest = priority
        return best

    def _expand(self, node: Node) -> None:
        """Gives a node its children and their scores, or a sample if several players act."""
        evaluator = self._evaluator
        simulator = self._simulator
        player, *others = simulator.to_act(node.state)
        if others:
            self._add_sample(node)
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

    def _add_sample(self, node: Node) -> None:
        """Samples a position in which several players act, and updates its mean scores."""
        count = 1 + sum(node.visits)
        scores = zip(node.scores, self._sampler.sample(node.state), strict=False)
        node.scores = tuple(mean + (new - mean) / count for mean, new in scores)
        node.visits = [count]

    def _back_up(self, node: Node) -> None:
        """Updates a node's scores from those of its children, and solves it if they allow."""
        if not node.children:
            return
        seat = node.seat
        solved = [child for child in node.children if child.is_solved]
        best_solved = max(solved, key=lambda child: child.scores[seat], default=None)
        if best_solved and (best_solved.scores[seat] == 1 or len(solved) == len(node.children)):
            _solve(node, [each for each in solved if each.scores[seat] == best_solved.scores[seat]])
            return
        node.scores = self._blend(node)
        if best_solved and best_solved.scores[seat] > node.scores[seat]:
            node.scores = best_solved.scores

    def _blend(self, node: Node) -> Scores:
        """A blend of the best unsolved child's scores and the mean of the unsolved, by visits."""
        seat = node.seat
        has_estimate = self._simulator.has_estimate
        best = None
        searched = []
        total = 0
        for child, visits in zip(node.children, node.visits, strict=True):
            if not child.is_solved:
                if best is None or child.scores[seat] > best[seat]:
                    best = child.scores
                weight = visits if has_estimate else visits + 1
                if weight:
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
    """Marks a node as solved, given its best children, which are equal for the player who acts.

    A winner takes the quickest of them, and anyone else takes the slowest.
    """
    pick = min if best[0].scores[node.seat] == 1 else max
    chosen = pick(best, key=lambda child: child.steps or 0)
    node.scores = chosen.scores
    node.is_solved = True
    node.steps = 1 + (chosen.steps or 0)
    node.is_proved = all(child.is_proved and _agree(child.scores, chosen.scores) for child in best)


def _agree(one: Scores, other: Scores) -> bool:
    return all(a == b for a, b in zip(one, other, strict=False))
