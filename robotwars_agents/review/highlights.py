"""One match in a few sentences: its turning point, and who played best."""

from collections.abc import Mapping
from itertools import pairwise

from robotwars_agents.files.text import listed
from robotwars_agents.games.experts.expert import Expert
from robotwars_agents.review.costly_moves import losing_moves
from robotwars_agents.review.findings import TALK_IS_LEFT_OUT, cost_when_in_doubt
from robotwars_agents.review.review import Review

_LEAST_SWING = 0.15


def highlights_of(reviews: Mapping[str, Review], expert: Expert) -> list[str]:
    """A match's highlights, from its reviews by player's name. With no judged move it has none."""
    judged = {name: review for name, review in reviews.items() if review.moves}
    if not judged:
        return []
    lines = [_turning_point(judged, expert), _best_player(judged)]
    if any(review.talk for review in judged.values()):
        lines.append(TALK_IS_LEFT_OUT)
    return lines


def _turning_point(reviews: Mapping[str, Review], expert: Expert) -> str:
    losing = {name: move for name, own in reviews.items() for move in losing_moves([own], expert)}
    if losing:
        name = max(losing, key=lambda each: losing[each].cost)
        return f"The turning point was a move of {name}'s. {losing[name].sentence}"
    return _largest_fall(reviews)


def _largest_fall(reviews: Mapping[str, Review]) -> str:
    """The turning point of a match that no single move lost."""
    falls = []
    for name, review in reviews.items():
        chances = [*(move.before for move in review.moves), review.score or 0]
        for move, (before, after) in zip(review.moves, pairwise(chances), strict=True):
            falls.append((before - after, name, move.example.turn, before, after))
    fall, name, turn, before, after = max(falls)
    if fall < _LEAST_SWING:
        return "There was no turning point: nobody's chances fell far in any one turn."
    return (
        f"The turning point was turn {turn}, when {name}'s chances fell from {before:.0%} to "
        f"{after:.0%}. No single move was to blame."
    )


def _best_player(reviews: Mapping[str, Review]) -> str:
    costs = {name: max(0, cost_when_in_doubt(review.moves)) for name, review in reviews.items()}
    winners = [name for name, review in reviews.items() if review.result == "won"]
    best = min(costs, key=lambda name: (round(costs[name], 3), name not in winners))
    how = f"giving away {costs[best]:.1%} a move"
    if len(winners) > 1:
        return f"{best} played best, {how}. {listed(winners)} won together."
    if best in winners:
        return f"{best} played best, {how}, and won."
    if winners:
        [winner] = winners
        return f"{best} played best, {how}. The winner, {winner}, gave away {costs[winner]:.1%}."
    return f"{best} played best, {how}. Nobody won."
