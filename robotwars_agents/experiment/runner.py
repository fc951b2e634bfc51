"""Plays an experiment's schedule, many matches at once, reusing those that are stored."""

import asyncio
from collections import deque
from typing import NamedTuple

from anyio import CapacityLimiter

from robotwars_agents.errors import Stop
from robotwars_agents.experiment.backends.local import Backend
from robotwars_agents.experiment.reviewing import ReviewQueue
from robotwars_agents.experiment.schedule import ScheduledMatch
from robotwars_agents.experiment.scoring.rounds import Scoring
from robotwars_agents.experiment.scoring.rows import Row, by_match, is_finished
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.experiment.storing.cache import MatchCache
from robotwars_agents.experiment.storing.store import MatchStore
from robotwars_agents.match.control import RunControl
from robotwars_agents.match.record import Record
from robotwars_agents.models.client import ModelClient
from robotwars_agents.players.prompted import models_of

_POLL_SECONDS = 0.1


class EvaluationOpened(NamedTuple):
    """An evaluation's folder is ready. `workers` is 0 if it is played in this process."""

    stored: Scoring  # of what the folder already held
    workers: int


class MatchesFinished(NamedTuple):
    """How many matches have finished. It is first reported once the models are loaded."""

    finished: int
    total: int


class _Played(NamedTuple):
    scheduled: ScheduledMatch
    rows: list[Row]
    record: Record


async def play_schedule(
    stored: Scoring,
    to_play: Experiment,
    backend: Backend,
    client: ModelClient,
    control: RunControl,
    reviews: ReviewQueue,
    cache: MatchCache | None = None,
    most_rounds: int | None = None,
) -> Scoring:
    """Plays what `stored` lacks, until the schedule ends, there is a verdict or the run stops.

    `to_play` has only the entrants that must play. Rounds past `most_rounds` are only read.
    """
    runner = _Runner(stored, to_play, backend, client, control, reviews, cache, most_rounds)
    return await runner.run()


class _Runner:
    """One pass through a schedule. Rounds are played side by side, and scored in order."""

    def __init__(
        self,
        stored: Scoring,
        to_play: Experiment,
        backend: Backend,
        client: ModelClient,
        control: RunControl,
        reviews: ReviewQueue,
        cache: MatchCache | None,
        most_rounds: int | None,
    ) -> None:
        self._stored = stored
        self._to_play = to_play
        self._backend = backend
        self._client = client
        self._stop = client.stop
        self._control = control
        self._reviews = reviews
        self._cache = cache
        self._most_rounds = most_rounds
        self._scoring = Scoring(stored.experiment, stored.out)
        self._schedule = self._scoring.schedule
        self._store = MatchStore(stored.out)
        self._stored_rows = {match.key: rows for match, rows in by_match(stored.rows)}
        self._finished = stored.finished
        self._total = self._schedule.total
        self._slots = CapacityLimiter(1)  # one for each match that may be played at once
        self._under_way: deque[asyncio.Future[list[_Played]]] = deque()  # rounds, oldest first
        self._capped_models: set[str] = set()
        if stored.experiment.limits.is_capped:
            self._capped_models = set(models_of(to_play.players))
        self._calls_a_round = _calls_in_a_long_round(to_play, stored) if self._capped_models else 1

    async def run(self) -> Scoring:
        self._report_progress()
        try:
            for number in range(1, self._schedule.round_count + 1):
                await self._score_rounds_needed_for(number)
                if not self._may_play(number) and number > self._stored.last_round_begun:
                    break
                at_once = self._backend.matches_at_once(self._to_play)
                self._slots.total_tokens = at_once
                matches = [self._play(scheduled) for scheduled in self._schedule.round(number)]
                self._under_way.append(asyncio.gather(*matches))
                await self._wait_for_room(at_once)
            while self._under_way:
                await self._score_next_round()
        finally:  # If this is cancelled, the matches must not play on.
            for unfinished in self._under_way:
                unfinished.cancel()
            await asyncio.gather(*self._under_way, return_exceptions=True)
        return self._scoring

    def _may_play(self, number: int) -> bool:
        """Whether this round's matches may be played. If not, they are only read."""
        if self._stop.reason:
            return False
        return self._most_rounds is None or number <= self._most_rounds

    async def _score_rounds_needed_for(self, number: int) -> None:
        """Scores the earlier rounds whose results decide this round's opponents on a ladder."""
        while self._under_way:
            oldest = number - len(self._under_way)
            if oldest > self._schedule.rounds_needed_for(number):
                break
            await self._score_next_round()

    async def _wait_for_room(self, at_once: int) -> None:
        """Scores rounds as they end, until another may begin."""
        # Under a cap there may be more room before any round ends, once a reply has shown its cost.
        timeout = _POLL_SECONDS if self._capped_models else None
        while self._under_way and len(self._under_way) >= self._most_under_way(at_once):
            done, _ = await asyncio.wait([self._under_way[0]], timeout=timeout)
            if done:
                await self._score_next_round()

    def _most_under_way(self, at_once: int) -> int:
        """How many rounds may be under way now."""
        scored = self._scoring.finished // self._schedule.round_size
        ahead = self._schedule.rounds_ahead(at_once, scored, self._scoring.test)
        if not self._capped_models:
            return ahead
        # Under a cap, many rounds at once could use it up with none finished.
        limiter = self._client.pool.limiter
        affordable_calls = min(limiter.affordable_calls(model) for model in self._capped_models)
        affordable_rounds = affordable_calls / self._calls_a_round
        return int(min(ahead, max(1 + scored, affordable_rounds)))

    async def _score_next_round(self) -> None:
        scoring = self._scoring
        matches = await self._under_way.popleft()
        rows_before = len(scoring.scored)
        scoring.add([match.rows for match in matches])
        if len(scoring.scored) > rows_before:
            for match in matches:
                self._reviews.add(match.scheduled, match.rows, match.record)
        if scoring.has_verdict:
            self._stop.set(Stop("the comparison had its verdict"))
        elif scoring.fault:
            self._stop.set(scoring.fault)

    async def _play(self, scheduled: ScheduledMatch) -> _Played:
        rows = self._stored_rows.get(scheduled.key, [])
        record = self._store.record(scheduled)
        async with self._slots, self._backend.open_matches:
            if not self._may_play(scheduled.round) or is_finished(rows):
                return _Played(scheduled, rows, record)
            rows = await self._fetch_or_play(scheduled, record)
        if is_finished(rows):
            self._finished += 1
            self._report_progress()
        if not rows:  # The match was cut short, but part of it may have been recorded.
            rows = self._store.read(scheduled)
        return _Played(scheduled, rows, record)

    async def _fetch_or_play(self, scheduled: ScheduledMatch, record: Record) -> list[Row]:
        cache = self._cache
        try:
            setup = scheduled.set_up(self._stored.experiment, self._stored.game)
            if not (cache and cache.can_share(scheduled)):
                return await self._backend.play(scheduled, setup, record, self._client)
            async with cache.claim(scheduled, self._stop):
                if rows := cache.fetch(scheduled, setup, record):
                    return rows
                rows = await self._backend.play(scheduled, setup, record, self._client)
                if rows:
                    cache.store(scheduled, rows, record)
                return rows
        except Stop as reason:
            self._stop.set(reason)
            return []

    def _report_progress(self) -> None:
        self._control.on_progress(MatchesFinished(self._finished, self._total))


def _calls_in_a_long_round(to_play: Experiment, stored: Scoring) -> float:
    """How many model calls a round takes in long matches, with any reasks that the user set."""
    schedule = stored.schedule
    keys = {entrant.key for entrant in to_play.entrants}
    players = []
    for match in next(schedule.rounds()):
        table = [seat.entrant for seat in match.seats.values()]
        if any(each.key in keys for each in table):
            players += [each.player for each in table]
    warriors = len(models_of(players))
    decisions = min(schedule.decisions_each(stored.game), stored.game.decisions_to_budget_for())
    replies = 1 + (to_play.reask or 0)
    return max(1, warriors * decisions * replies)
