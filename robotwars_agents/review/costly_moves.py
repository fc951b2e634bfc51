"""Picks out single decisions: those that cost most, and those that lost a match."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import groupby

from robotwars_agents.games.experts.expert import Expert
from robotwars_agents.review.judgement import COSTLY, Move
from robotwars_agents.review.review import Example, JudgedMove, Review

_PROOFS = {
    "missed_win": " That is certain: it wins by force.",
    "needless_loss": " That is certain: the move that was played loses by force.",
}
_COSTLIEST_SHOWN = 3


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


def costliest_moves(reviews: Sequence[Review], expert: Expert) -> list[CostlyMove]:
    """The few single decisions that gave most away."""
    costly = (move for review in reviews for move in review.moves if move.cost >= COSTLY)
    found = []
    for move in nlargest(_COSTLIEST_SHOWN, costly, key=lambda each: each.cost):
        better = _better_move(move, expert)
        sentence = (
            f"On turn {move.example.turn}, {move.example.action or 'an invalid reply'} cost "
            f"{move.cost:.2f}. {_better_in_words(move, expert)}"
        )
        cost = round(move.cost, 4)
        is_certain = move.blunder is not None
        found.append(CostlyMove(cost, better, [move.example], sentence, is_certain=is_certain))
    return found


def losing_moves(reviews: Sequence[Review], expert: Expert) -> list[LosingMove]:
    """The losing move of each match that a single move lost, the costliest first."""
    found = []
    for review in reviews:
        point = review.turning_point
        if not point:
            continue
        move = point.move
        better = _better_move(move, expert)
        before = move.before
        after = move.before - move.cost
        did = f"played {move.example.action}" if move.example.action else "gave an invalid reply"
        sentence = (
            f"On turn {move.example.turn}, it {did}, and its chances fell from {before:.0%} to "
            f"{after:.0%}. {_better_in_words(move, expert)}{_line_in_words(point.line)}"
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


def _better_in_words(move: JudgedMove, expert: Expert) -> str:
    if expert.values_kinds:
        return f"{move.better.advice} was better."
    proof = _PROOFS.get(move.blunder, "") if move.blunder else ""
    return f"The better move was {move.better_action}.{proof}"


def _line_in_words(line: Sequence[Move]) -> str:
    turns = [
        f"{player or 'it'} plays {', then '.join(move.action for move in moves)}"
        for player, moves in groupby(line, key=lambda move: move.player)
    ]
    return f" The expert's line: {'; '.join(turns)}." if turns else ""
