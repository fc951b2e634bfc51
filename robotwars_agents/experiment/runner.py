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

_SECONDS_BETWEEN_LOOKS = 0.1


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
    experiment, out, stop = stored.experiment, stored.out, client.stop
    scoring, slots = Scoring(experiment, out), CapacityLimiter(1)
    schedule = scoring.schedule
    store = MatchStore(out)
    stored_matches = {match.key: rows for match, rows in by_match(stored.rows)}
    finished, total = stored.finished, schedule.total
    models = set(models_of(to_play.players)) if experiment.limits.is_capped else set()
    calls_a_round = _calls_in_a_long_round(to_play, stored) if models else 1
    patience = _SECONDS_BETWEEN_LOOKS if models else None
    under_way = deque[asyncio.Future[list[_Played]]]()

    def is_past_the_last(number: int) -> bool:
        return most_rounds is not None and number > most_rounds

    async def fetch_or_play(scheduled: ScheduledMatch, record: Record) -> list[Row]:
        try:
            setup = scheduled.set_up(experiment, stored.game)
            if not (cache and cache.can_share(scheduled)):
                return await backend.play(scheduled, setup, record, client)
            async with cache.claim(scheduled, stop):
                if rows := cache.fetch(scheduled, setup, record):
                    return rows
                if rows := await backend.play(scheduled, setup, record, client):
                    cache.store(scheduled, rows, record)
                return rows
        except Stop as reason:
            stop.set(reason)
            return []

    async def play(scheduled: ScheduledMatch) -> _Played:
        nonlocal finished
        rows, record = stored_matches.get(scheduled.key, []), store.record(scheduled)
        async with slots, backend.open_matches:
            if stop.reason or is_past_the_last(scheduled.round) or is_finished(rows):
                return _Played(scheduled, rows, record)
            rows = await fetch_or_play(scheduled, record)
        if is_finished(rows):
            control.on_progress(MatchesFinished(finished := finished + 1, total))
        return _Played(scheduled, rows or store.read(scheduled), record)

    async def score_next_round() -> None:
        matches, scored = await under_way.popleft(), len(scoring.scored)
        scoring.add([match.rows for match in matches])
        if len(scoring.scored) > scored:
            for match in matches:
                reviews.add(*match)
        if scoring.has_verdict:
            stop.set(Stop("the comparison had its verdict"))
        elif scoring.fault:
            stop.set(scoring.fault)

    def room(at_once: int) -> int:
        scored = scoring.finished // schedule.round_size
        ahead = schedule.rounds_ahead(at_once, scored, scoring.test)
        if not models:
            return ahead
        # Under a cap, many rounds at once could use it up with none finished.
        affordable = min(map(client.pool.limiter.affordable_calls, models)) / calls_a_round
        return int(min(ahead, max(1 + scored, affordable)))

    control.on_progress(MatchesFinished(finished, total))
    try:
        for number in range(1, schedule.round_count + 1):
            # On a ladder, its opponents follow from the results of earlier rounds.
            while under_way and number - len(under_way) <= schedule.rounds_needed_for(number):
                await score_next_round()
            if (stop.reason or is_past_the_last(number)) and number > stored.last_round_begun:
                break
            slots.total_tokens = at_once = backend.matches_at_once(to_play)
            under_way.append(asyncio.gather(*map(play, schedule.round(number))))
            while under_way and len(under_way) >= room(at_once):
                # There may be more room before any round ends, once a reply has shown its cost.
                if (await asyncio.wait([under_way[0]], timeout=patience))[0]:
                    await score_next_round()
        while under_way:
            await score_next_round()
    finally:  # If this is cancelled, the matches must not play on.
        for unfinished in under_way:
            unfinished.cancel()
        await asyncio.gather(*under_way, return_exceptions=True)
    return scoring


def _calls_in_a_long_round(to_play: Experiment, stored: Scoring) -> float:
    schedule, keys = stored.schedule, {entrant.key for entrant in to_play.entrants}
    tables = ([seat.entrant for seat in match.seats.values()] for match in next(schedule.rounds()))
    players = (each for table in tables if any(e.key in keys for e in table) for each in table)
    warriors = len(models_of(each.player for each in players))
    asks = min(schedule.decisions_each(stored.game), stored.game.decisions_to_budget_for())
    return max(1, warriors * asks * (1 + (to_play.reask or 0)))
