"""Takes an experiment's rounds in order, decides which count, and gives the summary."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from statistics import fmean

from robotwars_agents.errors import TRACEBACK, FinalStop
from robotwars_agents.experiment.schedule import Schedule
from robotwars_agents.experiment.scoring.caveats import (
    caveats,
    has_luck_in_doubt,
    knows_too_much,
    lost_difference,
    told_apart_by_settings,
    too_lucky,
)
from robotwars_agents.experiment.scoring.comparison import Comparison, comparison_of, has_verdict
from robotwars_agents.experiment.scoring.leaderboard import Evaluation, evaluation_of
from robotwars_agents.experiment.scoring.references import reference_scores
from robotwars_agents.experiment.scoring.rows import (
    Row,
    by_entrant,
    by_match,
    is_finished,
    note_results,
    scores_of,
)
from robotwars_agents.experiment.scoring.summary import (
    Summary,
    balance_of,
    provenance_of,
    reused_of,
    total_bill,
)
from robotwars_agents.experiment.spec import Experiment, schedule_digest
from robotwars_agents.experiment.statistics.intervals import LuckWeight
from robotwars_agents.experiment.statistics.sequential import new_test
from robotwars_agents.review.findings import Findings, findings_of
from robotwars_agents.review.kept_trials import KeptTrials
from robotwars_agents.review.review import Review

UNFINISHED = "some matches are still to be played"


class Scoring:
    """Scores rounds up to the first that is not whole, and only counts the cost of the rest.

    Short matches finish first, so scoring whichever happen to be done would bias every score.
    """

    def __init__(self, experiment: Experiment, out: Path | None) -> None:
        self.experiment = experiment
        self.out = out
        self.schedule = Schedule(experiment)
        self.game = experiment.load_game()
        self.test = new_test(experiment) if experiment.stops_at_verdict else None
        self.scored: list[Row] = []
        self.unscored: list[Row] = []
        self.fault: FinalStop | None = None  # why nothing more can be scored
        self.review_failure: str | None = None
        self.finished = 0  # matches, whether or not they are scored
        self.last_round_begun = 0
        self._rounds_added = 0
        self._rounds_scored = 0
        self._weights: dict[str, LuckWeight] = defaultdict(LuckWeight)
        self._told_apart = told_apart_by_settings(experiment)

    @property
    def rows(self) -> list[Row]:
        """The rows of every match that has been begun."""
        return self.scored + self.unscored

    @cached_property
    def trials(self) -> KeptTrials:
        return KeptTrials(self.game, self.out)

    @property
    def has_verdict(self) -> bool:
        experiment = self.experiment
        if not (self.test and has_verdict(self.test, experiment)):
            return False
        # A cheat could otherwise win a comparison before there were enough matches to show it.
        return not (experiment.waits_out_luck and has_luck_in_doubt(experiment, self.scored))

    @property
    def complete(self) -> bool:
        return self.has_verdict or self._rounds_scored == self.schedule.round_count

    @property
    def can_go_on(self) -> bool:
        return not (self.complete or self.fault)

    def add(self, matches: list[list[Row]]) -> None:
        """Takes the rows of each match in the next round. One that is not begun has none."""
        rows = list(chain(*matches))
        finished = sum(is_finished(match) for match in matches)
        note_results(self.schedule, rows)
        if self.can_go_on:
            lost = lost_difference(self._told_apart, rows)
            if lost:
                self.fault = FinalStop(lost)
        is_next = self._rounds_added == self._rounds_scored and self.can_go_on
        self._rounds_added += 1
        self.finished += finished
        if rows:
            self.last_round_begun = self._rounds_added
        if not (is_next and finished == len(matches)):
            self.unscored += rows
            return
        rows = list(map(self._with_luck, rows))
        self.scored += rows
        self._rounds_scored += 1
        if self.test:
            a, b = scores_of(rows)
            self.test.add(b - a)

    def _with_luck(self, row: Row) -> Row:
        if row.measured_luck is None or not self.experiment.value_function:
            return row
        return replace(row, luck=self._weights[row.name].weigh(row.measured_luck, row.score or 0))

    def own_notes(self) -> list[str]:
        """The summary's notes, except those that say where the replies came from."""
        notes = [*caveats(self.experiment, self.scored, self.rows), *self.experiment.notes]
        notes += self.experiment.edit_notes()
        if self.review_failure:
            notes.append(review_failed(self.review_failure))
        return notes

    def summary(self, reason: str = UNFINISHED) -> Evaluation | Comparison:
        """The result so far. `reason` says why it stopped, if it is not complete."""
        experiment = self.experiment
        scored = self.scored
        every = self.rows
        bill = total_bill(row for row in every if not row.match.is_reused)
        provenance = provenance_of(experiment, every)
        lucky = list(too_lucky(experiment, scored))
        references = reference_scores(experiment, scored)
        common = Summary(
            status="finished" if self.complete else "stopped",
            game=experiment.game,
            seed=experiment.seed,
            out=str(self.out) if self.out else None,
            matches=self._rounds_scored * self.schedule.round_size,
            unscored=len(list(by_match(self.unscored))),
            calls=bill.calls,
            dates=sorted({row.match.date for row in self.scored}),
            releases=sorted({row.match.release for row in self.scored}),
            cost_usd=bill.cost_usd if bill.calls or self.complete else None,
            notes=[*self.own_notes(), *provenance.notes()],
            reason=None if self.complete else str(self.fault or reason),
            balance=balance_of(scored, self.game),
            failed_gates=list(map(knows_too_much, lucky)) if experiment.has_gate else [],
            too_lucky=lucky,
            references=references,
            suite=experiment.suite,
            settings=experiment.settings,
            schedule=schedule_digest(experiment),
            conditions=experiment.conditions,
            unanswered=provenance.unanswered,
            reused=reused_of(every),
            findings=[
                self._findings(name, rows, references.get("expert"))
                for name, rows in by_entrant(experiment, scored).items()
            ],
        )
        if self.test:
            return comparison_of(common, experiment, scored, self.game, self.test)
        return evaluation_of(common, experiment, scored, self.game)

    def _findings(self, name: str, rows: list[Row], experts_score: float | None) -> Findings:
        reviews = reviews_in(rows)
        luck = fmean([row.luck for row in rows]) if rows else 0.0
        trials = self.trials.of(name, reviews)
        return findings_of(name, self.game, reviews, trials, luck, experts_score)


def reviews_in(rows: list[Row]) -> list[Review]:
    """The reviews that one entrant's rows hold."""
    return [row.review for row in rows if row.review]


def review_failed(reason: str) -> str:
    """The note for a review that could not be finished."""
    return f"The scores stand, but the review failed: {reason.partition(TRACEBACK)[0]}."
