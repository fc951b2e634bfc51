"""The result of `eval`: every entrant's scorecard, best first."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from robotwars_agents.experiment.baseline import AgainstBaseline, BaselineTally, unmet
from robotwars_agents.experiment.cycles import Cycle, find_cycles
from robotwars_agents.experiment.intervals import Interval, rank_range
from robotwars_agents.experiment.paired import PairedScores
from robotwars_agents.experiment.performance import MatchSummary
from robotwars_agents.experiment.ratings import rate
from robotwars_agents.experiment.report import Summary
from robotwars_agents.experiment.scorecard import Scorecard, ScorecardBuilder
from robotwars_agents.experiment.spec import Experiment, Gates
from robotwars_agents.experiment.sweep import Sweep, sweep_of
from robotwars_agents.games.protocol import AnyGame


@dataclass(frozen=True)
class Placing(Scorecard):
    """An entrant's scorecard, with its place among the others."""

    ranks: tuple[int, int]  # the best and worst that the evidence allows
    rating: float | None
    rating_interval: Interval | None


@dataclass(frozen=True)
class Evaluation(Summary):
    """The result of `evaluate`: the entrants' scorecards, best first, and any cycles."""

    format: str
    leaderboard: list[Placing]
    cycles: list[Cycle]
    sweep: Sweep | None = field(default=None, kw_only=True)
    baseline: list[AgainstBaseline] = field(default_factory=list, kw_only=True)


class LeaderboardScorer:
    """Builds an Evaluation. With `rated`, it fits ratings; without, all play the same seeds.

    `per_seed` is how many of one entrant's matches share a seed.
    """

    is_decided = False  # An evaluation always plays its whole schedule.

    def __init__(
        self, design: Experiment, game: AnyGame, *, rated: bool, per_seed: int = 1
    ) -> None:
        self._design, self._is_rated, self._per_seed = design, rated, per_seed
        self._cards = {e.player.id: ScorecardBuilder(e.player, game.style) for e in design.entrants}
        self._index = {name: index for index, name in enumerate(self._cards)}
        self._wins = np.zeros((len(self._index),) * 2)
        self._baseline = BaselineTally(design)
        self._paired = None if rated else PairedScores(len(self._cards))

    def surely_needed(self, most: int) -> int:
        return most

    def add(self, matches: list[MatchSummary]) -> None:
        for match in matches:
            for player in match.players:
                if player.scored:
                    self._cards[player.name].add(match)
                    score = player.standing.score or 0
                    self._baseline.add(player.name, match.scheduled.round, score)
        if self._paired:
            self._paired.add([score for match in matches for score in match.scores])
        if self._is_rated:
            for player, rival, score in (duel for match in matches for duel in match.duels()):
                self._wins[self._index[player.name], self._index[rival.name]] += score

    def report(self, common: Summary) -> Evaluation:
        cards = [card.build(self._per_seed) for card in self._cards.values()]
        fitted = rate(self._wins, self._design.seats, self._per_seed) if self._wins.any() else []
        ratings = dict(zip(self._cards, fitted, strict=False))
        ranks = self._paired.rank_ranges() if self._paired else _ranks_by_interval(cards)
        placings = [
            Placing(
                **vars(card),
                ranks=its_ranks,
                rating=ratings[card.id].value if ratings else None,
                rating_interval=ratings[card.id].interval if ratings else None,
            )
            for card, its_ranks in zip(cards, ranks, strict=True)
        ]
        if any(placing.factors for placing in placings):  # Among equals, the cheaper comes first.
            placings.sort(key=lambda placing: placing.cost_per_match or 0)
        placings.sort(key=lambda placing: (-(placing.score or 0), -(placing.rating or 0)))
        design, against = self._design, self._baseline.results()
        failures = [failure for card in placings for failure in _failures(card, design.gates)]
        failures += filter(
            None, (unmet(t, "its baseline", design.require, design.margin) for t in against)
        )
        if design.require and design.baseline:
            failures += (
                f"{name} is in the baseline but is not entered; enter it, or make a new baseline"
                for name in design.baseline.missing
            )
        return Evaluation(
            **vars(replace(common, failed_gates=failures if common.status == "finished" else [])),
            format=self._design.kind,
            leaderboard=placings,
            cycles=find_cycles({card.id: card.matchups for card in placings}),
            sweep=sweep_of(cards, self._paired, design.margin),
            baseline=against,
        )


def _ranks_by_interval(cards: list[Scorecard]) -> list[tuple[int, int]]:
    return [rank_range(one.interval, [c.interval for c in cards if c is not one]) for one in cards]


def _failures(card: Scorecard, gates: Gates) -> Iterator[str]:
    score, invalid = card.score or 0, card.invalid_rate or 0
    if gates.min_score is not None and score < gates.min_score:
        yield f"{card.id} scores {score:.3f}, under {gates.min_score:g}"
    if gates.max_invalid_rate is not None and invalid > gates.max_invalid_rate:
        yield f"{card.id} has an invalid rate of {invalid:.3f}, over {gates.max_invalid_rate:g}"
    for promise in card.faithfulness if gates.faithful else []:
        if promise.figure not in card.figures:
            yield f"{card.id} expects {promise.figure!r}, which cannot be measured"
        elif promise.kept is False:
            yield f"{card.id} breaks its promise: {promise.figure} is {promise.actual:.3f}"
