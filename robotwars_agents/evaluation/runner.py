"""Plays a design's schedule, many matches at once, reusing every record that is already there."""

import asyncio
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from anyio import CapacityLimiter

from robotwars_agents.errors import Stop
from robotwars_agents.evaluation.backends.local import Backend
from robotwars_agents.evaluation.cache import MatchCache
from robotwars_agents.evaluation.performance import MatchSummary
from robotwars_agents.evaluation.schedule import ScheduledMatch
from robotwars_agents.evaluation.scoring import OnMatch, Scoring, stored_match
from robotwars_agents.match.control import RunControl
from robotwars_agents.models.client import ModelClient


class EvaluationOpened(NamedTuple):
    """An evaluation's folder is ready. `workers` is 0 if it is played in this process."""

    stored: Scoring  # of what the folder already held
    workers: int


class MatchesFinished(NamedTuple):
    """How many matches have finished. It is first reported once the models are loaded."""

    finished: int
    total: int


async def play_schedule(
    stored: Scoring,
    backend: Backend,
    client: ModelClient,
    on_match: Sequence[OnMatch],
    control: RunControl,
    cache: MatchCache | None = None,
    most_rounds: int | None = None,
) -> Scoring:
    """Plays what `stored` lacks, until the schedule ends, there is a verdict or the run stops."""
    design, out, kind, stop = stored.design, stored.out, stored.kind, client.stop
    scoring, slots = Scoring(design, out, *on_match), CapacityLimiter(1)
    finished, total = stored.finished, kind.round_count * kind.round_size
    is_capped = design.limits.max_cost is not None or design.limits.max_calls is not None
    under_way = deque[asyncio.Future[list[MatchSummary | None]]]()

    async def fetch_or_play(scheduled: ScheduledMatch) -> MatchSummary | None:
        try:
            setup, record = scheduled.set_up(design, stored.game), scheduled.record(out)
            if not (cache and cache.can_share(scheduled)):
                return await backend.play(scheduled, setup, record, client)
            async with cache.claim(scheduled, stop):
                if not record.exists() and (match := cache.fetch(scheduled, setup, record)):
                    return match
                if match := await backend.play(scheduled, setup, record, client):
                    cache.store(match, record)
                return match
        except Stop as reason:
            stop.set(reason)
            return None

    async def play(scheduled: ScheduledMatch) -> MatchSummary | None:
        nonlocal finished
        async with slots:
            match = stored_match(out, scheduled)
            if stop.reason or (match and match.finished):
                return match
            match = await fetch_or_play(scheduled)
        if match and match.finished:
            control.on_progress(MatchesFinished(finished := finished + 1, total))
        return match or stored_match(out, scheduled)

    async def score_next_round() -> None:
        scoring.add(await under_way.popleft())
        if scoring.scorer.is_decided:
            stop.set(Stop("the comparison had its verdict"))
        elif scoring.fault:
            stop.set(Stop(scoring.fault, remedy=None))

    def room(at_once: int) -> int:
        scored = scoring.finished // kind.round_size
        ahead = kind.rounds_ahead(at_once, scored, scoring.scorer)
        # Under a cap it starts slowly, or many matches could use it up and none finish.
        return min(ahead, 1 + scored) if is_capped else ahead

    control.on_progress(MatchesFinished(finished, total))
    try:
        for number, one_round in enumerate(kind.rounds(), 1):
            is_past_pilot = most_rounds is not None and number > most_rounds
            if (stop.reason or is_past_pilot) and number > stored.last_round_begun:
                break
            slots.total_tokens = at_once = backend.matches_at_once(design)
            under_way.append(asyncio.gather(*map(play, one_round)))
            while under_way and len(under_way) >= room(at_once):
                await score_next_round()
        while under_way:
            await score_next_round()
    finally:  # If this is cancelled, the matches must not play on.
        for unfinished in under_way:
            unfinished.cancel()
        await asyncio.gather(*under_way, return_exceptions=True)
    return scoring
