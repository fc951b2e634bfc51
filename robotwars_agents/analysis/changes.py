"""What changed from one entrant's findings to another's, over the same pairs of matches."""

from dataclasses import dataclass
from typing import Literal

from robotwars_agents.analysis.findings import Findings


@dataclass(frozen=True)
class Change:
    """How often A and B made one mistake, or lost in one way."""

    of: Literal["mistake", "loss"]
    what: str
    a: int
    b: int
    sentence: str


def changes(a: Findings, b: Findings) -> list[Change]:
    """Every count that differs: mistakes and then losses, each with the largest change first."""
    mistakes = [{each.what: each.count for each in side.mistakes} for side in (a, b)]
    losses = [{each.how: each.count for each in side.patterns} for side in (a, b)]
    return _changed("mistake", *mistakes) + _changed("loss", *losses)


def _changed(of: Literal["mistake", "loss"], a: dict[str, int], b: dict[str, int]) -> list[Change]:
    found, noun = [], "mistakes" if of == "mistake" else "losses"
    for what in a | b:
        if (before := a.get(what, 0)) != (after := b.get(what, 0)):
            way = "Fewer" if after < before else "More"
            sentence = f"{way} {noun}, from {before:,} to {after:,}: {what}."
            found.append(Change(of, what, before, after, sentence))
    return sorted(found, key=lambda change: -abs(change.b - change.a))
