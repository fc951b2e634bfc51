"""The result of `ab`: a verdict on B minus A."""

from dataclasses import dataclass

from robotwars_agents.evaluation.design import Design
from robotwars_agents.evaluation.intervals import Interval
from robotwars_agents.evaluation.performance import Played
from robotwars_agents.evaluation.report import Progress, Report
from robotwars_agents.evaluation.scorecard import Scorecard, Scorer
from robotwars_agents.evaluation.sequence import ConfidenceSequence, Verdict
from robotwars_agents.games.protocol import AnyGame

_PAIRS_SHOWN = 5


@dataclass(frozen=True)
class Pair:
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
class Comparison(Report):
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


class Comparer:
    def __init__(self, design: Design, game: AnyGame) -> None:
        self._design = design
        self._scorers = [Scorer(entrant.player, game.figures) for entrant in design.entrants]
        self._sequence = ConfidenceSequence(design.margin)
        self._widest: list[Pair] = []

    @property
    def satisfied(self) -> bool:
        return self._sequence.verdict != "inconclusive"

    def add(self, matches: list[Played]) -> None:
        for scorer, match in zip(self._scorers, matches, strict=True):
            scorer.add(match)
        a, b = (next(player for player in match.players if player.scored) for match in matches)
        pair = Pair(
            pair=matches[0].fixture.round,
            seed=matches[0].fixture.seed,
            opponents=[player.name for player in matches[0].players if not player.scored],
            scores=(a.standing.score or 0, b.standing.score or 0),
            turns_survived=(a.turns_survived, b.turns_survived),
            folders=(matches[0].folder, matches[1].folder),
        )
        self._sequence.add(pair.scores[1] - pair.scores[0])
        if pair.scores[0] != pair.scores[1]:
            self._widest = sorted([*self._widest, pair], key=Pair.gap, reverse=True)[:_PAIRS_SHOWN]

    def report(self, progress: Progress) -> Comparison:
        sequence, design = self._sequence, self._design
        worse = design.fail_if_worse and sequence.verdict == "a"
        return Comparison(
            **progress,
            failed_gates=["B is worse than A"] if worse else [],
            verdict=sequence.verdict,
            difference=sequence.mean,
            interval=sequence.interval,
            pairs=sequence.pairs,
            margin=design.margin,
            pairs_to_go=None if self.satisfied else sequence.pairs_to_go(),
            differences=design.differences,
            a=self._scorers[0].card(),
            b=self._scorers[1].card(),
            widest_pairs=self._widest,
        )
