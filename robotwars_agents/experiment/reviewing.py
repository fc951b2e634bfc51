"""The slow parts of a run's review: a slow expert's judgements, and trials of advice."""

import asyncio
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Self

from robotwars_agents.errors import Interrupted, Stop
from robotwars_agents.experiment.schedule import ScheduledMatch
from robotwars_agents.experiment.scoring.rounds import Scoring, reviews_in
from robotwars_agents.experiment.scoring.rows import Row, by_entrant, by_match, replay_rows
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.experiment.storing.store import MatchStore, score_stored
from robotwars_agents.match.control import RunControl
from robotwars_agents.match.record import Record
from robotwars_agents.models.threads import DaemonExecutor, in_own_thread
from robotwars_agents.review.kept import DecisionsReviewed, OnReview, review_record
from robotwars_agents.review.review import Review
from robotwars_agents.waits import WAITS

WHEN_ASKED = 5000  # How many of a bot's decisions are reviewed when the user asks for a review.

_POLL_SECONDS = 0.1


class ReviewQueue:
    """Reviews matches one after another in the background, until its `with` block ends.

    A bot's later matches are skipped once it has made `most_of_a_bot` decisions.
    """

    def __init__(self, most_of_a_bot: int) -> None:
        self._most_of_a_bot = most_of_a_bot
        self._thread = DaemonExecutor(1)
        self._reviews: dict[str, Future[list[Row]]] = {}  # by the match's key
        self._added: set[str] = set()  # the keys of matches, whether or not they are reviewed
        self._decisions: Counter[str] = Counter()  # by entrant, in the matches that were added
        self._done = 0  # decisions reviewed
        self._total = 0  # decisions queued for review
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed.set()
        for review in self._reviews.values():
            review.cancel()
        self._thread.shutdown()

    def add(self, scheduled: ScheduledMatch, rows: Sequence[Row], record: Record) -> None:
        """Takes a scored match. They must come in the schedule's order."""
        if scheduled.key in self._added:
            return
        self._added.add(scheduled.key)
        own = [row for row in rows if row.review and row.is_entrant]
        is_wanted = any(r.model or self._decisions[r.name] < self._most_of_a_bot for r in own)
        self._decisions.update({row.name: row.decisions for row in own})
        if is_wanted and any(row.review and row.review.is_pending for row in own):
            self._total += sum(row.decisions for row in own)
            self._reviews[scheduled.key] = self._thread.submit(self._review, scheduled, record)

    def finish(
        self, scoring: Scoring, on_review: OnReview, is_given_up: Callable[[], bool]
    ) -> None:
        """Waits for the reviews of all the scored matches, and puts them into `scoring`'s rows."""
        expert = scoring.game.expert
        if not (expert and expert.is_slow):
            return
        if scoring.out:  # With no folder, each match was added as it was played.
            schedule = chain.from_iterable(scoring.schedule.rounds())
            for (_, rows), scheduled in zip(by_match(scoring.scored), schedule, strict=False):
                self.add(scheduled, rows, MatchStore(scoring.out).record(scheduled))
        while not is_given_up() and wait(self._reviews.values(), _POLL_SECONDS).not_done:
            on_review(DecisionsReviewed(self._done, self._total))
        self._put_into_rows(scoring)

    def _put_into_rows(self, scoring: Scoring) -> None:
        reviews: dict[tuple[str, str], Review | None] = {}
        for key, review in self._reviews.items():
            try:
                reviews |= {(key, row.seat): row.review for row in review.result(timeout=0)}
            except TimeoutError:
                continue  # It was given up.
            except Stop as failure:
                scoring.review_failure = str(failure)
        scoring.scored = [
            replace(row, review=reviews.get((row.match.key, row.seat), row.review))
            for row in scoring.scored
        ]

    def _review(self, scheduled: ScheduledMatch, record: Record) -> list[Row]:
        review_record(record, self._count_decision)
        return replay_rows(scheduled, record)

    def _count_decision(self) -> None:
        if self._closed.is_set():
            raise Interrupted("interrupted")
        self._done += 1


async def finish_reviews(
    reviews: ReviewQueue, scoring: Scoring, control: RunControl, *, tries_advice: bool
) -> None:
    """Waits for a run's reviews, and then plays any trials of advice.

    A run that was stopped early does not wait, and nor does one after Ctrl-C.
    """
    stop = control.stop
    loop = asyncio.get_running_loop()

    def is_given_up() -> bool:
        if not stop.reason:
            return False
        return stop.is_abandoned or stop.reason.kind == "interrupted" or not scoring.complete

    def on_review(progress: DecisionsReviewed) -> None:
        loop.call_soon_threadsafe(control.on_progress, progress)

    def on_trial(progress: DecisionsReviewed) -> None:
        if is_given_up():
            raise Interrupted("interrupted")
        on_review(progress)

    await in_own_thread(partial(reviews.finish, scoring, on_review, is_given_up))
    if scoring.complete and tries_advice:
        with suppress(Interrupted):
            await in_own_thread(partial(play_trials, scoring, on_trial, is_asked_for=False))


def play_trials(scoring: Scoring, on_review: OnReview, *, is_asked_for: bool) -> None:
    """Tries advice for each entrant. Unless that is asked for, a fast one gets few trials."""
    rows = by_entrant(scoring.experiment, scoring.scored)
    fast = {name for name, own in rows.items() if _is_fast(own)}
    reviews = {name: reviews_in(own) for name, own in rows.items()}
    scoring.trials.play(reviews, on_review, quick_for=() if is_asked_for else fast)


def _is_fast(rows: Sequence[Row]) -> bool:
    """Whether an entrant decides so fast that full trials would be a large part of the run."""
    seconds = sum(row.count("seconds") for row in rows)
    return seconds < WAITS.fast_decision * sum(row.decisions for row in rows)


def score_and_review(
    experiment: Experiment, folder: Path, on_review: OnReview, most_of_a_bot: int = WHEN_ASKED
) -> Scoring:
    """Scores the records that a folder holds, and waits for their matches to be reviewed."""
    scoring = score_stored(experiment, folder)
    with ReviewQueue(most_of_a_bot) as queue:
        queue.finish(scoring, on_review, is_given_up=lambda: False)
    return scoring
