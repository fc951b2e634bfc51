"""The result of `eval`: every entrant's scorecard, best first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress
from statistics import fmean

import numpy as np

from robotwars_agents.experiment.scoring.baseline import AgainstBaseline, against_baseline, unmet
from robotwars_agents.experiment.scoring.rows import Row, by_entrant, independent_matches, scores_of
from robotwars_agents.experiment.scoring.scorecard import Scorecard, scorecard
from robotwars_agents.experiment.scoring.summary import Summary
from robotwars_agents.experiment.scoring.tournament import Cycle, Rating, find_cycles, rate
from robotwars_agents.experiment.spec import Experiment, Gates
from robotwars_agents.experiment.statistics.intervals import (
    Interval,
    Leads,
    Scores,
    contrast,
    rank_ranges,
    sure_leads,
)
from robotwars_agents.experiment.statistics.ladder import ABOVE, BELOW
from robotwars_agents.games.protocol import AnyGame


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
    """A sweep's best entrants, and the effect of each factor.

    `best_value` is the cheapest that scores within `margin` of the best, if costs are known.
    """

    best: str
    best_value: str | None
    margin: float
    effects: list[Effect]


def sweep_of(cards: Sequence[Scorecard], by_round: Scores | None, margin: float) -> Sweep | None:
    """What a sweep shows, or None without a grid. `cards` are in the experiment's order."""
    warriors = [card for card in cards if card.model and card.matches]
    in_grid = [card for card in warriors if card.factors]
    if len(in_grid) < 2:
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
            weights = _weights(cards, factor, level, first)
            if weights.any():
                difference, interval = contrast(by_round, weights)
                yield Effect(factor, level, first, difference, interval)


def _weights(cards: Sequence[Scorecard], factor: str, level: str, first: str) -> np.ndarray:
    """Each entrant's weight in the contrast of one level of a factor with its first level.

    Only entrants that differ in nothing else count, since one added later may have no twin.
    """
    weights = np.zeros(len(cards))
    index = {frozenset(card.factors.items()): i for i, card in enumerate(cards)}
    for i, card in enumerate(cards):
        twin = index.get(frozenset((card.factors | {factor: first}).items()))
        if card.factors.get(factor) == level and twin is not None:
            weights[i] = 1
            weights[twin] = -1
    return weights / max(1, weights.clip(0).sum())


@dataclass(frozen=True)
class Placing(Scorecard):
    """An entrant's scorecard, with its place among the others."""

    ranks: tuple[int, int]  # the best and worst that the evidence allows
    rating: float | None
    rating_interval: Interval | None
    # The entrants that it is shown to be better than. It cannot be told from any other below it.
    surely_above: list[str] = field(default_factory=list, kw_only=True)


@dataclass(frozen=True)
class Evaluation(Summary):
    """The result of `evaluate`: the entrants' scorecards, best first, and any cycles."""

    format: str
    leaderboard: list[Placing]
    cycles: list[Cycle]
    sweep: Sweep | None = field(default=None, kw_only=True)
    baseline: list[AgainstBaseline] = field(default_factory=list, kw_only=True)


def evaluation_of(
    summary: Summary, experiment: Experiment, rows: Sequence[Row], game: AnyGame
) -> Evaluation:
    """The leaderboard for the rows of the scored matches."""
    own_rows = by_entrant(experiment, rows)
    cards = [scorecard(e.player, own_rows[e.player.id], game) for e in experiment.entrants]
    ratings: Sequence[Rating | None] = [None] * len(cards)
    by_round = None
    if experiment.is_tournament:
        leads = sure_leads(_by_seed(own_rows))
        # Ratings and cycles say who beats whom, and both sides can get a high payoff.
        if rows and not game.has_payoffs:
            ratings = _ratings(own_rows, experiment.seats)
    elif experiment.is_ladder:
        leads = _leads_by_level(cards)
    else:  # Everyone played the same cases, so they can be compared round by round.
        by_round = np.array([scores_of(each) for each in own_rows.values()]).T
        leads = sure_leads(by_round)
    placings = _placings(cards, leads, ratings)
    matchups = {card.id: card.matchups for card in placings}
    against = against_baseline(experiment, own_rows)
    failures = list(summary.failed_gates)
    failures += [failure for card in placings for failure in _gate_failures(card, experiment.gates)]
    failures += _baseline_failures(experiment, against)
    return Evaluation(
        **vars(replace(summary, failed_gates=failures if summary.status == "finished" else [])),
        format="ladder" if experiment.is_ladder else experiment.kind,
        leaderboard=placings,
        cycles=[] if game.has_payoffs else find_cycles(matchups),
        sweep=None if experiment.is_ladder else sweep_of(cards, by_round, experiment.margin),
        baseline=against,
    )


def _placings(
    cards: Sequence[Scorecard], leads: Leads, ratings: Sequence[Rating | None]
) -> list[Placing]:
    """Each scorecard with its ranks and its rating, best first."""
    ranks = rank_ranges(leads)
    placings = [
        Placing(
            **vars(card),
            surely_above=[other.id for other in compress(cards, its_leads)],
            ranks=its_ranks,
            rating=rating.value if rating else None,
            rating_interval=rating.interval if rating else None,
        )
        for card, its_ranks, its_leads, rating in zip(cards, ranks, leads, ratings, strict=True)
    ]
    if any(placing.factors for placing in placings):  # Among equals, the cheaper comes first.
        placings.sort(key=lambda placing: placing.cost_per_match or 0)
    placings.sort(key=lambda each: (-(each.level or 0), -(each.score or 0), -(each.rating or 0)))
    return placings


def _leads_by_level(cards: Sequence[Scorecard]) -> Leads:
    """Which entrants are surely above which on a ladder.

    They met different rungs, so one is above another only if their intervals do not overlap.
    """
    lows, highs = np.array([card.level_interval or (BELOW, ABOVE) for card in cards]).T
    return np.asarray(lows[:, None] > highs)


def _by_seed(own_rows: dict[str, list[Row]]) -> Scores:
    """For each seed of a tournament, how far each entrant scored above everyone's mean."""
    seeds: dict[tuple[int, int], int] = {}
    for row in chain(*own_rows.values()):
        seeds.setdefault((row.match.round, row.match.seed), len(seeds))
    mean = fmean(scores_of(chain(*own_rows.values())) or [0])
    leads = np.zeros((len(seeds), len(own_rows)))
    for column, rows in enumerate(own_rows.values()):
        for row in rows:
            leads[seeds[row.match.round, row.match.seed], column] += row.luck_free_score - mean
    return leads


def _ratings(own_rows: dict[str, list[Row]], seats: int) -> list[Rating]:
    index = {name: number for number, name in enumerate(own_rows)}
    wins = np.zeros((len(index), len(index)))
    for name, rows in own_rows.items():
        for row in rows:
            for rival, score in row.duels():
                wins[index[name], index[rival]] += score
    rows = next(iter(own_rows.values()))
    return rate(wins, seats, per_seed=len(rows) / independent_matches(rows))


def _baseline_failures(experiment: Experiment, against: list[AgainstBaseline]) -> Iterator[str]:
    for test in against:
        if failure := unmet(test, "its baseline", experiment.require, experiment.margin):
            yield failure
    if experiment.require and experiment.baseline:
        for name in experiment.baseline.missing:
            yield f"{name} is in the baseline but is not entered; enter it, or make a new baseline"


def _gate_failures(card: Scorecard, gates: Gates) -> Iterator[str]:
    score = card.score or 0
    invalid = card.invalid_rate or 0
    if gates.min_score is not None and score < gates.min_score:
        yield f"{card.id} scores {score:z.3f}, under {gates.min_score:g}"
    if gates.max_invalid_rate is not None and invalid > gates.max_invalid_rate:
        yield f"{card.id} has an invalid rate of {invalid:.3f}, over {gates.max_invalid_rate:g}"
    if not gates.faithful:
        return
    for promise in card.faithfulness:
        if promise.figure not in card.figures:
            yield f"{card.id} expects {promise.figure!r}, which cannot be measured"
        elif promise.kept is False:
            yield f"{card.id} breaks its promise: {promise.figure} is {promise.actual:.3f}"
