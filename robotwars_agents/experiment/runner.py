"""Plays experiments' schedules, many matches at once, reusing those that are stored."""

import asyncio
from collections import deque
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar

from anyio import CapacityLimiter

from robotwars_agents.errors import Stop
from robotwars_agents.experiment.backends.local import Backend
from robotwars_agents.experiment.estimating.usual_match import rivals_in, usual_match
from robotwars_agents.experiment.opened import OpenExperiment
from robotwars_agents.experiment.schedule import ScheduledMatch
from robotwars_agents.experiment.scoring.rounds import Scoring
from robotwars_agents.experiment.scoring.rows import Row, by_match, is_finished
from robotwars_agents.experiment.shares import Share, Shares
from robotwars_agents.experiment.storing.cache import MatchCache
from robotwars_agents.experiment.storing.store import MatchStore
from robotwars_agents.match.control import RunControl
from robotwars_agents.match.record import Record
from robotwars_agents.models.client import ModelClient
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.models.threads import in_own_thread
from robotwars_agents.players.prompted import models_of

T = TypeVar("T")

_POLL_SECONDS = 0.1


class EvaluationOpened(NamedTuple):
    """A run's folder is ready. `workers` is 0 if it is played in this process."""

    stored: Sequence[Scoring]  # of what the folder already held, for each suite
    workers: int


class MatchesFinished(NamedTuple):
    """How many matches have finished. It is first reported once the models are loaded."""

    finished: int
    total: int


class _Played(NamedTuple):
    scheduled: ScheduledMatch
    rows: list[Row]
    record: Record


async def play_schedules(
    opened: Sequence[OpenExperiment],
    backend: Backend,
    client: ModelClient,
    control: RunControl,
    cache: MatchCache | None,
) -> None:
    """Plays what these experiments lack, side by side, and gives each its new `scoring`.

    It goes on until their schedules end, there is a verdict or the run stops.
    """
    make_share = partial(_share_of, pool=client.pool, is_alone=len(opened) == 1)
    shares = await in_own_thread(lambda: list(map(make_share, opened)))
    finished = sum(each.scoring.finished for each in opened)
    total = sum(each.scoring.schedule.total for each in opened)
    run = _Run(
        backend,
        client,
        control,
        cache,
        Shares([share for share in shares if share], client.pool),
        MatchesFinished(finished, total),
    )
    control.on_progress(run.progress)
    runners = [_Runner(each, share, run) for each, share in zip(opened, shares, strict=True)]
    tasks = [asyncio.ensure_future(runner.run()) for runner in runners]
    try:
        scorings = await asyncio.gather(*tasks)
    finally:
        await _cancel(tasks)
    for each, scoring in zip(opened, scorings, strict=True):
        each.scoring = scoring


def _share_of(opened: OpenExperiment, pool: ModelPool, *, is_alone: bool) -> Share | None:
    """An experiment's share of the caps, or None if no cap can hold it back."""
    to_play = opened.unplayed.experiment
    if not (to_play and pool.limits.is_capped and models_of(to_play.players)):
        return None
    usual_decisions = None
    if not is_alone:  # Measuring this takes a moment, and it matters only to dividing the caps.
        game = opened.scoring.game
        usual_decisions = usual_match(game, rivals_in(to_play, game)).decisions
    return Share(opened.scoring, to_play, pool, opened.most_rounds, usual_decisions)


async def _cancel(futures: Collection["asyncio.Future[T]"]) -> None:
    """Ends any of these that is still running, so that no match plays on after its run."""
    for future in futures:
        future.cancel()
    await asyncio.gather(*futures, return_exceptions=True)


@dataclass
class _Run:
    """What the schedules of one run have in common."""

    backend: Backend
    client: ModelClient
    control: RunControl
    cache: MatchCache | None
    shares: Shares
    progress: MatchesFinished

    def count_match(self) -> None:
        self.progress = MatchesFinished(self.progress.finished + 1, self.progress.total)
        self.control.on_progress(self.progress)


class _Runner:
    """One pass through a schedule. Rounds are played side by side, and scored in order."""

    def __init__(self, opened: OpenExperiment, share: Share | None, run: _Run) -> None:
        stored = opened.scoring
        self._stored = stored
        # It has only the entrants that must play, unless a cache has all their matches.
        self._to_play = opened.unplayed.experiment or stored.experiment
        self._reviews = opened.reviews
        self._most_rounds = opened.most_rounds
        self._share = share
        self._run = run
        self._backend = run.backend
        self._client = run.client
        self._stop = run.client.stop
        self._scoring = Scoring(stored.experiment, stored.out)
        self._schedule = self._scoring.schedule
        self._store = MatchStore(stored.out)
        self._stored_rows = {match.key: rows for match, rows in by_match(stored.rows)}
        self._slots = CapacityLimiter(1)  # one for each match that may be played at once
        self._under_way: deque[asyncio.Future[list[_Played]]] = deque()  # rounds, oldest first

    async def run(self) -> Scoring:
        try:
            for number in range(1, self._schedule.round_count + 1):
                await self._score_rounds_needed_for(number)
                if not self._may_play(number) and number > self._stored.last_round_begun:
                    break
                one_round = self._schedule.round(number)
                await self._take_share(number, one_round)
                at_once = self._backend.matches_at_once(self._to_play)
                self._slots.total_tokens = at_once
                self._under_way.append(asyncio.gather(*map(self._play, one_round)))
                await self._wait_for_room(at_once)
            while self._under_way:
                await self._score_next_round()
        finally:
            await _cancel(self._under_way)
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

    async def _take_share(self, number: int, one_round: list[ScheduledMatch]) -> None:
        """Waits until the caps have room for this round, and scores earlier ones meanwhile."""
        share = self._share
        if not share:
            return
        is_stored = all(is_finished(self._stored_rows.get(each.key, [])) for each in one_round)
        while self._may_play(number) and not is_stored and not self._run.shares.may_begin(share):
            # Any reply may make room, by showing what a call costs, so this looks again and again.
            if not self._under_way:
                await asyncio.sleep(_POLL_SECONDS)
                continue
            done, _ = await asyncio.wait([self._under_way[0]], timeout=_POLL_SECONDS)
            if done:
                await self._score_next_round()
        share.begin_round()

    async def _wait_for_room(self, at_once: int) -> None:
        """Scores rounds as they end, until another may begin."""
        while self._under_way and len(self._under_way) >= self._most_under_way(at_once):
            await self._score_next_round()

    def _most_under_way(self, at_once: int) -> int:
        """How many rounds may be under way now."""
        scored = self._scoring.finished // self._schedule.round_size
        return self._schedule.rounds_ahead(at_once, scored, self._scoring.test)

    async def _score_next_round(self) -> None:
        scoring = self._scoring
        matches = await self._under_way.popleft()
        rows_before = len(scoring.scored)
        rows = [match.rows for match in matches]
        scoring.add(rows)
        if self._share:
            self._share.end_round(rows)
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
            self._run.count_match()
        if not rows:  # The match was cut short, but part of it may have been recorded.
            rows = self._store.read(scheduled)
        return _Played(scheduled, rows, record)

    async def _fetch_or_play(self, scheduled: ScheduledMatch, record: Record) -> list[Row]:
        cache = self._run.cache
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
