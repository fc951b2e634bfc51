"""The search: a player's chances after each legal action, from its observation alone.

Its budget counts positions and all its chance comes from a seed, so it repeats on any machine.
"""

from collections.abc import Sequence
from contextlib import suppress

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.experts.evaluator import Evaluator
from robotwars_agents.games.experts.expert import Value
from robotwars_agents.games.experts.sampling import Sampler
from robotwars_agents.games.experts.simulator import Observation, Simulator, World
from robotwars_agents.games.experts.tree import Node, SecretFound, Tree

VERSION = 1  # Raise it whenever a search could give another answer.

_DECIDED = 0.01  # With chances this near to 0 or 1, the search stops early.
_EARLY_STOP_DIVISOR = 8  # It first spends its budget divided by this.


def search(
    simulator: Simulator,
    observation: Observation,
    positions: int,
    chance: Chance,
    played: str | None = None,
) -> dict[str, Value]:
    """The value of each legal action, after searching about this many positions.

    Every action is tried at least once. `played` is searched nearly as far as the best.
    """
    world = simulator.world(observation, chance.draw("world"))
    is_alone = len(simulator.to_act(world.state)) == 1
    if world.is_the_only_one and is_alone:
        with suppress(SecretFound):  # The tree would let a player act on what it cannot see.
            evaluator = Evaluator(simulator, chance, world.player)
            tree = Tree(evaluator, Sampler(evaluator), world.state)
            return _search_tree(evaluator, tree, positions, played)
    evaluator = Evaluator(simulator, chance, world.player)
    return _search_by_sampling(evaluator, world, observation, positions, played, is_alone=is_alone)


def _search_by_sampling(
    evaluator: Evaluator,
    world: World,
    observation: Observation,
    positions: int,
    played: str | None,
    *,
    is_alone: bool,
) -> dict[str, Value]:
    """Values the actions by sampling. `is_alone` says that no other player acts at this step."""
    simulator = evaluator.simulator
    sampler = Sampler(evaluator)
    tally = sampler.tally(world.state, world.player)
    # Forcing an action on one of several players would teach the others to expect it.
    forced = tally.actions.index(played) if played and is_alone else None
    while evaluator.positions < positions or not all(tally.counts):
        state = world.state
        if not world.is_the_only_one:
            state = simulator.world(observation, evaluator.draw()).state
        sampler.sample(state, forced if _needs_more_visits(forced, tally.counts) else None)
    values = {action: tally.value(index) for index, action in enumerate(tally.actions)}
    if not is_alone:
        return values
    if world.is_the_only_one or simulator.is_first_step_certain:
        values |= _endings(evaluator, world, tally.actions)
    return _with_best(values, tally.counts)


def _search_tree(
    evaluator: Evaluator, tree: Tree, positions: int, played: str | None
) -> dict[str, Value]:
    root = tree.root
    forced = root.actions.index(played) if played else None
    while evaluator.positions < positions:
        is_forced_unsolved = forced is not None and not root.children[forced].is_solved
        if is_forced_unsolved and (root.is_solved or _needs_more_visits(forced, root.visits)):
            tree.deepen(forced)
        elif not root.is_solved:
            tree.deepen()
        else:
            break
        may_stop_early = evaluator.positions * _EARLY_STOP_DIVISOR > positions
        if evaluator.simulator.has_estimate and may_stop_early and _is_decided(root, forced):
            break
    values = {}
    for action, child in zip(root.actions, root.children, strict=True):
        steps = 1 + (child.steps or 0) if child.is_proved else None
        values[action] = Value(child.scores[0], is_proved=child.is_proved, steps=steps)
    return _with_best(values, root.visits)


def _is_decided(root: Node, forced: int | None) -> bool:
    """Whether the searcher is nearly sure to lose, or to win even after any forced action."""
    after_forced = root if forced is None else root.children[forced]
    return root.scores[0] < _DECIDED or after_forced.scores[0] > 1 - _DECIDED


def _needs_more_visits(index: int | None, visits: Sequence[int]) -> bool:
    """Whether the action at this index has less than half the visits of the most visited."""
    return index is not None and 2 * visits[index] < max(visits)


def _endings(evaluator: Evaluator, world: World, actions: Sequence[str]) -> dict[str, Value]:
    """The values of the actions that end the match at once."""
    endings = {}
    for action in actions:
        after = evaluator.step(world.state, {world.player: action})
        if scores := evaluator.final_scores(after):
            endings[action] = Value(scores[0], is_proved=True, steps=1)
    return endings


def _with_best(values: dict[str, Value], visits: Sequence[int]) -> dict[str, Value]:
    """Gives the best action all the odds.

    An action that was hardly searched is not believed to beat the one that was searched the most.
    """
    counted = zip(values.values(), visits, strict=True)
    unproved = [(count, value.chances) for value, count in counted if not value.is_proved]
    most_visits, ceiling = max(unproved, default=(0, 1))
    believed = {}
    for (action, value), count in zip(values.items(), visits, strict=True):
        is_doubted = not value.is_proved and 4 * count < most_visits
        chances = min(value.chances, ceiling) if is_doubted else value.chances
        believed[action] = value._replace(chances=chances, odds=0)
    searched = dict(zip(values, visits, strict=True))
    best = max(believed, key=lambda action: (preference(believed[action]), searched[action]))
    return believed | {best: believed[best]._replace(odds=1)}


def preference(value: Value) -> tuple[float, float]:
    """A sort key for values: the chances, and then a tie-break.

    Among equal chances, a proved win is best if quick, and a proved loss is best if slow.
    """
    if not value.is_proved:
        return value.chances, 0
    speed = 1 / (value.steps or 1)
    tie_break = speed if value.chances > 0.5 else -speed
    return value.chances, tie_break
