"""The short answer to a sweep: the best, the best for the money, and each factor's effect."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from robotwars_agents.experiment.scorecard import Scorecard
from robotwars_agents.experiment.statistics import Interval, Scores, contrast


@dataclass(frozen=True)
class Effect:
    """The mean score at one level of a factor, less that at its first level."""

    factor: str
    level: str
    against: str
    difference: float
    interval: Interval


@dataclass(frozen=True)
class Sweep:
    """`best_value` is the cheapest that scores within `margin` of the best, if that is known."""

    best: str
    best_value: str | None
    margin: float
    effects: list[Effect]


def sweep_of(cards: Sequence[Scorecard], by_round: Scores | None, margin: float) -> Sweep | None:
    """`cards` are in the experiment's order. Without a grid there is no sweep."""
    warriors = [card for card in cards if card.model and card.matches]
    if sum(bool(card.factors) for card in warriors) < 2:
        return None
    best = max(warriors, key=lambda card: (card.score or 0, -(card.cost_per_match or 0)))
    close = [card for card in warriors if (card.score or 0) >= (best.score or 0) - margin]
    cheapest = min(close, key=lambda card: (card.cost_per_match or 0, -(card.score or 0)))
    costs = [card.cost_per_match for card in warriors]
    return Sweep(
        best=best.id,
        best_value=cheapest.id if any(costs) and None not in costs else None,
        margin=margin,
        effects=list(_effects(cards, by_round)) if by_round is not None else [],
    )


def _effects(cards: Sequence[Scorecard], by_round: Scores) -> Iterator[Effect]:
    for factor in dict.fromkeys(factor for card in cards for factor in card.factors):
        first, *others = dict.fromkeys(c.factors[factor] for c in cards if factor in c.factors)
        for level in others:
            if (weights := _weights(cards, factor, level, first)).any():
                yield Effect(factor, level, first, *contrast(by_round, weights))


def _weights(cards: Sequence[Scorecard], factor: str, level: str, first: str) -> np.ndarray:
    """Compares only entrants that differ in nothing else, as one added later may have no twin."""
    weights = np.zeros(len(cards))
    index = {frozenset(card.factors.items()): i for i, card in enumerate(cards)}
    for i, card in enumerate(cards):
        twin = index.get(frozenset((card.factors | {factor: first}).items()))
        if card.factors.get(factor) == level and twin is not None:
            weights[[i, twin]] = 1, -1
    return weights / max(1, weights.clip(0).sum())
