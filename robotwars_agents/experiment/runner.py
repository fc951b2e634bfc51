"""Plays a design's schedule, many matches at once, reusing every record that is already there."""

import asyncio
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from anyio import CapacityLimiter

from robotwars_agents.errors import FinalStop, Stop
from robotwars_agents.experiment.backends.local import Backend
from robotwars_agents.experiment.cache import MatchCache
from robotwars_agents.experiment.performance import MatchSummary
from robotwars_agents.experiment.schedule import ScheduledMatch
from robotwars_agents.experiment.scoring import OnMatch, Scoring, stored_match
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.match.control import RunControl
from robotwars_agents.models.client import ModelClient
from robotwars_agents.players.entrant import models_of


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
    to_play: Experiment,
    backend: Backend,
    client: ModelClient,
    on_match: Sequence[OnMatch],
    control: RunControl,
    cache: MatchCache | None = None,
    most_rounds: int | None = None,
) -> Scoring:
    """Plays what `stored` lacks, until the schedule ends, there is a verdict or the run stops.

    `to_play` has only the entrants that must play. Rounds past `most_rounds` are only read.
    """
    design, out, kind, stop = stored.design, stored.out, stored.kind, client.stop
    scoring, slots = Scoring(design, out, *on_match), CapacityLimiter(1)
    finished, total = stored.finished, kind.round_count * kind.round_size
    models = set(models_of(to_play.players)) if design.limits.is_capped else set()
    calls_a_round = _calls_in_a_long_round(to_play, stored) if models else 1
    under_way = deque[asyncio.Future[list[MatchSummary | None]]]()

    def is_past_the_last(number: int) -> bool:
        return most_rounds is not None and number > most_rounds

    async def fetch_or_play(scheduled: ScheduledMatch) -> MatchSummary | None:
        try:
            setup, record = scheduled.set_up(design, stored.game), scheduled.record(out)
            if not (cache and cache.can_share(scheduled)):
                return await backend.play(scheduled, setup, record, client)
            async with cache.claim(scheduled, stop):
                if match := cache.fetch(scheduled, setup, record):
                    return match
                if match := await backend.play(scheduled, setup, record, client):
                    cache.store(match, record)
                return match
        except Stop as reason:
            stop.set(reason)
            return None

    async def play(scheduled: ScheduledMatch) -> MatchSummary | None:
        nonlocal finished
        async with slots, backend.open_matches:
            match = stored_match(out, scheduled)
            if stop.reason or is_past_the_last(scheduled.round) or (match and match.finished):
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
            stop.set(FinalStop(scoring.fault))

    def room(at_once: int) -> int:
        scored = scoring.finished // kind.round_size
        ahead = kind.rounds_ahead(at_once, scored, scoring.scorer)
        if not models:
            return ahead
        # Under a cap, many rounds at once could use it up with none finished.
        affordable = min(map(client.pool.limiter.affordable_calls, models)) / calls_a_round
        return int(min(ahead, max(1 + scored, affordable)))

    control.on_progress(MatchesFinished(finished, total))
    try:
        for number, one_round in enumerate(kind.rounds(), 1):
            if (stop.reason or is_past_the_last(number)) and number > stored.last_round_begun:
                break
            slots.total_tokens = at_once = backend.matches_at_once(to_play)
            under_way.append(asyncio.gather(*map(play, one_round)))
            while under_way and len(under_way) >= room(at_once):
                # There may be more room before any round ends, once a reply has shown its cost.
                if (await asyncio.wait([under_way[0]], timeout=1 if models else None))[0]:
                    await score_next_round()
        while under_way:
            await score_next_round()
    finally:  # If this is cancelled, the matches must not play on.
        for unfinished in under_way:
            unfinished.cancel()
        await asyncio.gather(*under_way, return_exceptions=True)
    return scoring


def _calls_in_a_long_round(to_play: Experiment, stored: Scoring) -> float:
    kind, keys = stored.kind, {entrant.key for entrant in to_play.entrants}
    tables = ([seat.entrant for seat in match.seats.values()] for match in next(kind.rounds()))
    players = (each for table in tables if any(e.key in keys for e in table) for each in table)
    warriors = sum(each.player.reads_prompts for each in players)
    asks = min(kind.decisions_each(stored.game), stored.game.decisions_to_budget_for())
    return max(1, warriors * asks * (1 + to_play.reask))
