"""Adds up judged moves: where an entrant loses score, and where it is predictable."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from math import sqrt

from robotwars_agents.files.text import counted
from robotwars_agents.games.values import ANY_SITUATION, ValueFunction
from robotwars_agents.review.review import MOST_EXAMPLES, Example, JudgedMove, Review

COSTLY = 0.08  # A single move that costs this much is pointed out.

_CLEAR_OF_NOISE = 3  # standard deviations
_LEAST_COST_OF_A_MOVE = 0.015  # Less may be an error in the values, which no sample averages out.
_LEAST_COST = 0.005  # in an average match
_COSTLIEST_SHOWN = 3
_LEAST_CHOICES, _LEAST_MATCHES, _LEAST_SHARE, _LEAST_EXCESS = 8, 3, 0.5, 0.35


@dataclass(frozen=True)
class Leak:
    """What an entrant does in one kind of situation, and the score that this loses in a match."""

    what: str
    better: str
    cost: float
    count: int
    examples: list[Example]
    kind: str  # of the action
    sentence: str


@dataclass(frozen=True)
class Habit:
    """A choice that an entrant keeps making where the champion varies it."""

    name: str
    what: str
    share: float
    champions_share: float
    sentence: str


@dataclass(frozen=True)
class CostlyMove:
    """One decision, and the score that it gave away."""

    cost: float
    better: str
    examples: list[Example]  # the decision itself
    sentence: str


def leaks_of(reviews: Sequence[Review], values: ValueFunction) -> list[Leak]:
    """Costliest first. A move's cost is what it loses beside the champion's mix of moves."""
    groups: dict[tuple[str, str], list[JudgedMove]] = defaultdict(list)
    for move in (move for review in reviews for move in review.moves):
        groups[move.situation, move.kind if move.situation == ANY_SITUATION else ""].append(move)
    leaks = [
        leak
        for moves in groups.values()
        if _is_clear_of_noise(moves)
        for leak in _leaks_in(moves, len(reviews), values)
    ]
    return sorted(leaks, key=lambda leak: -leak.cost)


def _is_clear_of_noise(moves: list[JudgedMove]) -> bool:
    """The champion's own moves cost something or gain something, and only sum to 0 on average."""
    variance = sum(move.variance for move in moves)
    return len(moves) > 1 and sum(move.cost for move in moves) > _CLEAR_OF_NOISE * sqrt(variance)


def _leaks_in(moves: list[JudgedMove], matches: int, values: ValueFunction) -> Iterator[Leak]:
    """Shares what one situation loses, net of what it gains, among the actions that lose there."""
    by_kind: dict[str, list[JudgedMove]] = defaultdict(list)
    for move in moves:
        by_kind[move.kind].append(move)
    losses = {kind: max(0, sum(move.cost for move in own)) for kind, own in by_kind.items()}
    net_share = sum(move.cost for move in moves) / sum(losses.values())
    for kind, own in by_kind.items():
        cost = losses[kind] * net_share / matches
        if cost < _LEAST_COST or len(own) < 2 or losses[kind] < _LEAST_COST_OF_A_MOVE * len(own):
            continue
        votes: dict[str, float] = defaultdict(float)
        for move in (each for each in own if each.cost > 0):
            votes[move.better] += move.cost
        does, better = values.kinds[kind][0], values.kinds[max(votes, key=votes.__getitem__)][1]
        situation = own[0].situation
        what = f"It {does}" if situation == ANY_SITUATION else f"{situation}, it {does}"
        gain = f"{cost:.2f}" if cost >= 0.01 else f"{cost:.3f}"
        sentence = f"{what} ({counted(len(own), 'time')}). {better} would gain {gain} a match."
        examples = [move.example for move in nlargest(MOST_EXAMPLES, own, lambda each: each.cost)]
        yield Leak(what, better, round(cost, 4), len(own), examples, kind, sentence)


def costliest_moves(reviews: Sequence[Review], values: ValueFunction) -> list[CostlyMove]:
    """The few single decisions that gave most away."""
    costly = (move for review in reviews for move in review.moves if move.cost >= COSTLY)
    found = []
    for move in nlargest(_COSTLIEST_SHOWN, costly, lambda each: each.cost):
        better, action = values.kinds[move.better][1], move.example.action or "an invalid reply"
        sentence = (
            f"On turn {move.example.turn}, {action} cost {move.cost:.2f}. {better} was better."
        )
        found.append(CostlyMove(round(move.cost, 4), better, [move.example], sentence))
    return found


def habits_of(reviews: Sequence[Review]) -> list[Habit]:
    """The most predictable first."""
    chosen: dict[str, Counter[str]] = defaultdict(Counter)
    odds: dict[tuple[str, str], float] = defaultdict(float)
    matches = Counter[tuple[str, str]]()
    for review in reviews:
        matches.update({(choice.habit, choice.chosen) for choice in review.choices})
        for choice in review.choices:
            chosen[choice.habit][choice.chosen] += 1
            odds[choice.habit, choice.chosen] += choice.odds
    habits = []
    for name, counts in chosen.items():
        [(what, count)], total = counts.most_common(1), counts.total()
        share, usual = count / total, odds[name, what] / count
        # Choices in one match go together, so the evidence is counted in matches.
        noise = sqrt(usual * (1 - usual) / matches[name, what]) if usual < 1 else 1
        is_enough = total >= _LEAST_CHOICES and matches[name, what] >= _LEAST_MATCHES
        excess = max(_LEAST_EXCESS, _CLEAR_OF_NOISE * noise)
        if is_enough and share >= _LEAST_SHARE and share - usual >= excess:
            sentence = (
                f"{name}, {what} ({count:,} of {counted(total, 'time')}). The champion would "
                f"{usual:.0%} of the time."
            )
            habits.append(Habit(name, what, round(share, 4), round(usual, 4), sentence))
    return sorted(habits, key=lambda habit: habit.champions_share - habit.share)
