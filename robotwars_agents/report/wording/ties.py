"""Words which entrants the matches cannot tell apart."""

from collections.abc import Callable, Sequence
from math import comb

from robotwars_agents.experiment.scoring.leaderboard import Placing
from robotwars_agents.files.text import listed

_MOST_SPELLED_OUT = 6  # With more entrants than this, only the leader's close rivals are named.
_MOST_NAMED = 5


def is_apart(one: Placing, other: Placing) -> bool:
    """Whether one evaluation has shown either of two entrants to be above the other."""
    return other.id in one.surely_above or one.id in other.surely_above


def ties_among(cards: Sequence[Placing]) -> list[str]:
    """The sentence on the ties in one evaluation's leaderboard, if it has two entrants or more."""
    return ties_in_words([card.id for card in cards], lambda i, j: is_apart(cards[i], cards[j]))


def ties_in_words(names: Sequence[str], are_apart: Callable[[int, int], bool]) -> list[str]:
    """The sentence on the ties among entrants, best first. `are_apart` takes two indexes."""
    count = len(names)
    if count < 2:
        return []
    close = [
        [names[lower] for lower in range(place + 1, count) if not are_apart(place, lower)]
        for place in range(count)
    ]
    ties = sum(map(len, close))
    pairs = comb(count, 2)
    if not ties:
        who = "the two entrants" if count == 2 else "all the entrants"
        return [f"These matches tell {who} apart."]
    if ties == pairs and count > 2:
        return [f"These matches cannot tell any two of the {count} entrants apart."]
    if count <= _MOST_SPELLED_OUT:
        by_name = zip(names, close, strict=True)
        clauses = [f"{name} from {_any_of(rivals)}" for name, rivals in by_name if rivals]
        return [f"These matches cannot tell {'; nor '.join(clauses)}."]
    leader = f"{names[0]} is surely above all the others"
    if close[0]:
        leader = f"These matches cannot tell {names[0]} from {_any_of(close[0])}"
    return [f"{leader}. In all, {ties:,} of the {pairs:,} pairs cannot be told apart."]


def _any_of(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMED + 1:
        names = [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} others"]
    return listed(names, "or")
