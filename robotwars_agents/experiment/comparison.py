"""The result of `ab`: a verdict on B minus A."""

from dataclasses import dataclass, field, replace

from robotwars_agents.experiment.baseline import AgainstBaseline, unmet
from robotwars_agents.experiment.intervals import Interval
from robotwars_agents.experiment.performance import MatchSummary
from robotwars_agents.experiment.report import Summary
from robotwars_agents.experiment.scorecard import Scorecard, ScorecardBuilder
from robotwars_agents.experiment.sequence import ConfidenceSequence, Verdict
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.review.findings import Change, changes

_PAIRS_SHOWN = 5


@dataclass(frozen=True)
class Pair:
    """A's and B's results on one seed against the same opponents."""

    pair: int
    seed: int
    opponents: list[str]
    scores: tuple[float, float]
    turns_survived: tuple[int, int]
    folders: tuple[str | None, str | None]

    def gap(self) -> tuple[float, int]:
        turns = self.turns_survived
        return abs(self.scores[1] - self.scores[0]), abs(turns[1] - turns[0])


@dataclass(frozen=True)
class Comparison(Summary):
    """The result of `compare`: the verdict, B's score minus A's, and both scorecards."""

    verdict: Verdict
    difference: float
    interval: Interval
    pairs: int
    margin: float
    pairs_to_go: int | None
    differences: list[str]
    a: Scorecard
    b: Scorecard
    widest_pairs: list[Pair]
    changes: list[Change] = field(default_factory=list, kw_only=True)


class ComparisonScorer:
    """Builds a Comparison, and says when it has its verdict."""

    def __init__(self, design: Experiment, game: AnyGame) -> None:
        self._design = design
        self._cards = [ScorecardBuilder(entrant.player, game.style) for entrant in design.entrants]
        self._sequence = ConfidenceSequence(design.margin)
        self._widest: list[Pair] = []

    @property
    def is_decided(self) -> bool:
        low, high = self._sequence.interval
        if self._design.require == "not-worse" and low < -self._design.margin < high:
            return False  # B may be worse, and yet within the margin.
        return self._sequence.verdict != "inconclusive"

    def surely_needed(self, most: int) -> int:
        """How many more pairs are needed whatever they show, counting no further than `most`."""
        return self._sequence.least_to_go(most)

    def add(self, matches: list[MatchSummary]) -> None:
        for card, match in zip(self._cards, matches, strict=True):
            card.add(match)
        a, b = (next(player for player in match.players if player.scored) for match in matches)
        pair = Pair(
            pair=matches[0].scheduled.round,
            seed=matches[0].scheduled.seed,
            opponents=[player.name for player in matches[0].players if not player.scored],
            scores=(a.standing.score or 0, b.standing.score or 0),
            turns_survived=(a.turns_survived, b.turns_survived),
            folders=(matches[0].folder, matches[1].folder),
        )
        self._sequence.add(pair.scores[1] - pair.scores[0])
        if pair.scores[0] != pair.scores[1]:
            self._widest = sorted([*self._widest, pair], key=Pair.gap, reverse=True)[:_PAIRS_SHOWN]

    def report(self, common: Summary) -> Comparison:
        sequence, design = self._sequence, self._design
        failures = ["B is worse than A"] * (design.fail_if_worse and sequence.verdict == "a")
        if design.require and common.status == "finished":
            test = AgainstBaseline(
                "B", sequence.verdict, sequence.mean, sequence.interval, sequence.pairs
            )
            failures += filter(None, [unmet(test, "A", design.require, design.margin)])
        is_out_of_puzzles = 0 < len(design.puzzles) <= sequence.pairs
        return Comparison(
            **vars(replace(common, failed_gates=failures)),
            verdict=sequence.verdict,
            difference=sequence.mean,
            interval=sequence.interval,
            pairs=sequence.pairs,
            margin=design.margin,
            pairs_to_go=None if self.is_decided or is_out_of_puzzles else sequence.pairs_to_go(),
            differences=design.differences,
            a=self._cards[0].build(),
            b=self._cards[1].build(),
            widest_pairs=self._widest,
            changes=changes(*common.findings),
        )


def intervals_by_pair(scores: list[float], margin: float) -> list[list[float]]:
    """The difference and its interval after each pair, from A's and B's scores in turn."""
    sequence, rows = ConfidenceSequence(margin), []
    for a, b in zip(scores[::2], scores[1::2], strict=True):
        sequence.add(b - a)
        rows.append([round(value, 4) for value in (sequence.mean, *sequence.interval)])
    return rows
