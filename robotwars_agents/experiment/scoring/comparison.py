"""The result of `ab`: a verdict on B minus A."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from robotwars_agents.experiment.scoring.baseline import AgainstBaseline, unmet
from robotwars_agents.experiment.scoring.rows import Row, by_entrant
from robotwars_agents.experiment.scoring.scorecard import Scorecard, scorecard
from robotwars_agents.experiment.scoring.summary import Summary
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.experiment.statistics.intervals import Interval
from robotwars_agents.experiment.statistics.sequential import SequentialTest, Verdict, new_test
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.review.changes import Change, changes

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
    difference: float  # `raw_difference` less `luck`
    raw_difference: float
    luck: float
    interval: Interval
    pairs: int
    margin: float
    pairs_to_go: int | None
    differences: list[str]
    a: Scorecard
    b: Scorecard
    widest_pairs: list[Pair]
    changes: list[Change] = field(default_factory=list, kw_only=True)


def has_verdict(test: SequentialTest, experiment: Experiment) -> bool:
    """Whether a comparison may stop."""
    low, high = test.interval
    if experiment.require == "not-worse" and low < -experiment.margin < high:
        return False  # B may be worse, and yet within the margin.
    return test.verdict != "inconclusive"


def comparison_of(
    summary: Summary,
    experiment: Experiment,
    rows: Sequence[Row],
    game: AnyGame,
    test: SequentialTest,
) -> Comparison:
    """The verdict on the rows of the scored matches. `test` has been given their differences."""
    sides = list(by_entrant(experiment, rows).values())
    a, b = [
        scorecard(entrant.player, own, game)
        for entrant, own in zip(experiment.entrants, sides, strict=True)
    ]
    failures = list(summary.failed_gates)
    if experiment.fail_if_worse and test.verdict == "a":
        failures.append("B is worse than A")
    if experiment.require and summary.status == "finished":
        result = AgainstBaseline.of("B", test, b.luck - a.luck)
        if failure := unmet(result, "A", experiment.require, experiment.margin):
            failures.append(failure)
    is_out_of_puzzles = 0 < len(experiment.puzzles) <= test.pairs
    is_over = has_verdict(test, experiment) or is_out_of_puzzles
    pairs = [
        _pair(first, second, has_folders=bool(summary.out))
        for first, second in zip(*sides, strict=True)
        if first.score != second.score
    ]
    return Comparison(
        **vars(replace(summary, failed_gates=failures)),
        verdict=test.verdict,
        difference=test.mean,
        raw_difference=(b.raw_score or 0) - (a.raw_score or 0),
        luck=b.luck - a.luck,
        interval=test.interval,
        pairs=test.pairs,
        margin=experiment.margin,
        pairs_to_go=None if is_over else test.pairs_to_go(),
        differences=experiment.differences,
        a=a,
        b=b,
        widest_pairs=sorted(pairs, key=Pair.gap, reverse=True)[:_PAIRS_SHOWN],
        changes=changes(*summary.findings),
    )


def _pair(a: Row, b: Row, *, has_folders: bool) -> Pair:
    return Pair(
        pair=a.match.round,
        seed=a.match.seed,
        opponents=[name for name, _ in a.rivals],
        scores=(a.score or 0, b.score or 0),
        turns_survived=(a.turns_survived, b.turns_survived),
        folders=(a.match.folder, b.match.folder) if has_folders else (None, None),
    )


def intervals_by_pair(scores: list[float], experiment: Experiment) -> list[list[float]]:
    """The difference and its interval after each pair, from A's and B's scores in turn."""
    test = new_test(experiment)
    rows = []
    for a, b in zip(scores[::2], scores[1::2], strict=True):
        test.add(b - a)
        low, high = test.interval
        rows.append([round(value, 4) for value in (test.mean, low, high)])
    return rows
