"""Adds up judged moves: where an entrant loses score, and where it is predictable."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from heapq import nlargest
from itertools import groupby
from math import sqrt

from robotwars_agents.files.text import counted
from robotwars_agents.games.experts.expert import ANY_SITUATION, Expert, Kind
from robotwars_agents.review.judgement import COSTLY, Move
from robotwars_agents.review.review import MOST_EXAMPLES, Example, JudgedMove, Review

_CLEAR_OF_NOISE = 3  # standard deviations
_LEAST_COST_OF_A_MOVE = 0.015  # Less may be an error in the values, which no sample averages out.
_LEAST_COST = 0.005  # in an average match
_LEAST_ERROR = 0.03  # Where every move costs something beside the best, less is no error.
_PROOFS = {
    "missed_win": " That is certain: it wins by force.",
    "needless_loss": " That is certain: the move that was played loses by force.",
}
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
    is_certain: bool = field(default=False, kw_only=True)  # whether it is a proved blunder


@dataclass(frozen=True)
class LosingMove(CostlyMove):
    """The move that lost a match. `line` is how the expert would go on from it, for everyone."""

    chances: tuple[float, float]  # before it and after it
    line: list[tuple[str, str]]  # each player's name and action. The loser's name is empty.


def leaks_of(reviews: Sequence[Review], expert: Expert) -> list[Leak]:
    """Costliest first. A move's cost is what it loses beside the expert's own choice or mix."""
    groups: dict[tuple[str, str], list[JudgedMove]] = defaultdict(list)
    for review in reviews:
        for move in review.moves if expert.has_tested_gains else _errors_in(review):
            kind = move.kind.name if move.situation == ANY_SITUATION else ""
            groups[move.situation, kind].append(move)
    leaks = [
        leak
        for moves in groups.values()
        if _is_clear_of_noise(moves)
        for leak in _leaks_in(moves, len(reviews), expert)
    ]
    return sorted(leaks, key=lambda leak: -leak.cost)


def _errors_in(review: Review) -> list[JudgedMove]:
    """A weak rival hands chances back, to be lost again. But a match can be lost only once."""
    errors = [move for move in review.moves if move.cost >= _LEAST_ERROR]
    total = max(1, sum(move.cost for move in errors))
    return [replace(m, cost=m.cost / total, variance=m.variance / total**2) for m in errors]


def _is_clear_of_noise(moves: list[JudgedMove]) -> bool:
    """The expert's own moves may cost something or gain something, and sum to 0 on average."""
    variance = sum(move.variance for move in moves)
    return len(moves) > 1 and sum(move.cost for move in moves) > _CLEAR_OF_NOISE * sqrt(variance)


def _leaks_in(moves: list[JudgedMove], matches: int, expert: Expert) -> Iterator[Leak]:
    """Shares what one situation loses, net of what it gains, among the actions that lose there."""
    by_kind: dict[Kind, list[JudgedMove]] = defaultdict(list)
    for move in moves:
        by_kind[move.kind].append(move)
    losses = {kind: max(0, sum(move.cost for move in own)) for kind, own in by_kind.items()}
    net_share = sum(move.cost for move in moves) / sum(losses.values())
    for kind, own in by_kind.items():
        cost = losses[kind] * net_share / matches
        if cost < _LEAST_COST or len(own) < 2 or losses[kind] < _LEAST_COST_OF_A_MOVE * len(own):
            continue
        votes: dict[Kind, float] = defaultdict(float)
        for move in (each for each in own if each.cost > 0):
            votes[move.better] += move.cost
        better = _advice(kind, max(votes, key=votes.__getitem__))
        situation = own[0].situation
        what = f"It {kind.does}" if situation == ANY_SITUATION else f"{situation}, it {kind.does}"
        gain = f"{cost:.2f}" if cost >= 0.01 else f"{cost:.3f}"
        worth = f"That gives away {gain} a match. {better} was most often better."
        if expert.has_tested_gains:
            worth = f"{better} would gain {gain} a match."
        sentence = f"{what} ({counted(len(own), 'time')}). {worth}"
        examples = [move.example for move in nlargest(MOST_EXAMPLES, own, lambda each: each.cost)]
        yield Leak(what, better, round(cost, 4), len(own), examples, kind.name, sentence)


def _advice(played: Kind, better: Kind) -> str:
    return better.another if better == played else better.advice


def costliest_moves(reviews: Sequence[Review], expert: Expert) -> list[CostlyMove]:
    """The few single decisions that gave most away."""
    costly = (move for review in reviews for move in review.moves if move.cost >= COSTLY)
    found = []
    for move in nlargest(_COSTLIEST_SHOWN, costly, lambda each: each.cost):
        better = _better_move(move, expert)
        sentence = (
            f"On turn {move.example.turn}, {move.example.action or 'an invalid reply'} cost "
            f"{move.cost:.2f}. {_instead(move, expert)}"
        )
        cost, is_certain = round(move.cost, 4), move.blunder is not None
        found.append(CostlyMove(cost, better, [move.example], sentence, is_certain=is_certain))
    return found


def losing_moves(reviews: Sequence[Review], expert: Expert) -> list[LosingMove]:
    """One for each lost match that a single move lost, the costliest first."""
    found = []
    for point in (review.turning_point for review in reviews if review.turning_point):
        move, better = point.move, _better_move(point.move, expert)
        before, after = move.before, move.before - move.cost
        did = f"played {move.example.action}" if move.example.action else "gave an invalid reply"
        sentence = (
            f"On turn {move.example.turn}, it {did}, and its chances fell from {before:.0%} to "
            f"{after:.0%}. {_instead(move, expert)}{_punishment(point.line)}"
        )
        found.append(
            LosingMove(
                cost=round(move.cost, 4),
                better=better,
                examples=[move.example],
                sentence=sentence,
                chances=(round(before, 4), round(after, 4)),
                line=[(player, action) for player, action in point.line],
                is_certain=move.blunder is not None,
            )
        )
    return sorted(found, key=lambda each: -each.cost)


def _better_move(move: JudgedMove, expert: Expert) -> str:
    return move.better.advice if expert.values_kinds else move.better_action


def _instead(move: JudgedMove, expert: Expert) -> str:
    if expert.values_kinds:
        return f"{move.better.advice} was better."
    return f"The better move was {move.better_action}.{_PROOFS.get(move.blunder or '', '')}"


def _punishment(line: Sequence[Move]) -> str:
    turns = [
        f"{player or 'it'} plays {', then '.join(move.action for move in moves)}"
        for player, moves in groupby(line, key=lambda move: move.player)
    ]
    return f" The expert's line: {'; '.join(turns)}." if turns else ""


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
