"""What differs between two entrants' findings."""

from dataclasses import dataclass
from typing import Literal

from robotwars_agents.review.findings import Findings

_LEAST_CHANGE = 0.01


@dataclass(frozen=True)
class Change:
    """What a leak cost A and B, or how often they made one mistake or lost in one way."""

    of: Literal["leak", "mistake", "loss"]
    what: str
    a: float
    b: float
    sentence: str


def changes(a: Findings, b: Findings) -> list[Change]:
    """All that differs: leaks, mistakes and then losses, each with the largest change first."""
    mistakes_a = {each.what: each.count for each in a.mistakes}
    mistakes_b = {each.what: each.count for each in b.mistakes}
    losses_a = {each.how: each.count for each in a.patterns}
    losses_b = {each.how: each.count for each in b.patterns}
    return [
        *_changed_leaks(a, b),
        *_changed_counts("mistake", mistakes_a, mistakes_b),
        *_changed_counts("loss", losses_a, losses_b),
    ]


def _changed_leaks(a: Findings, b: Findings) -> list[Change]:
    """The leaks whose costs differ.

    Leaks overlap, and each side has its own, so they do not add up to the gap in score.
    """
    before = {leak.what: leak.cost for leak in a.leaks}
    after = {leak.what: leak.cost for leak in b.leaks}
    found = []
    for what in before | after:
        old, new = before.get(what, 0), after.get(what, 0)
        if abs(old - new) < _LEAST_CHANGE:
            continue
        if old and new:
            whose = f"A leak in both, which costs A {old:.2f} a match and B {new:.2f}"
        elif old:
            whose = f"A leak found only in A, which costs it {old:.2f} a match"
        else:
            whose = f"A leak found only in B, which costs it {new:.2f} a match"
        found.append(Change("leak", what, old, new, f"{whose}: {what[0].lower()}{what[1:]}."))
    return sorted(found, key=lambda change: -abs(change.b - change.a))


def _changed_counts(
    of: Literal["mistake", "loss"], a: dict[str, int], b: dict[str, int]
) -> list[Change]:
    noun = "mistakes" if of == "mistake" else "losses"
    found = []
    for what in a | b:
        before, after = a.get(what, 0), b.get(what, 0)
        if before != after:
            way = "Fewer" if after < before else "More"
            sentence = f"{way} {noun}, from {before:,} to {after:,}: {what}."
            found.append(Change(of, what, before, after, sentence))
    return sorted(found, key=lambda change: -abs(change.b - change.a))
