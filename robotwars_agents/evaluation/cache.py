"""Finished matches that folders and processes share, so that each is paid for once."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from robotwars_agents.errors import BadRecord, InputError, Stop, Warn, option
from robotwars_agents.evaluation.performance import MatchSummary, summarise_match
from robotwars_agents.evaluation.schedule import ScheduledMatch
from robotwars_agents.match.lines import Setup
from robotwars_agents.match.record import FileRecord, Record
from robotwars_agents.models.stop_signal import StopSignal

_SECONDS_BETWEEN_TRIES = 0.2


class MatchCache:
    """A folder with one record for each match's key. It can be deleted at any time between runs."""

    def __init__(self, folder: Path, warn: Warn) -> None:
        self._folder, self._warn = folder, warn
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            problem = f"cannot be written ({error.strerror})"
            raise InputError(f"{option('cache', str(folder))}: {problem}") from None

    def can_share(self, scheduled: ScheduledMatch) -> bool:
        """Two Python objects can have one fingerprint, so their matches are never shared."""
        players = (seat.entrant.player for seat in scheduled.seats.values())
        return not any(player.is_object for player in players)

    @asynccontextmanager
    async def claim(self, scheduled: ScheduledMatch, stop: StopSignal) -> AsyncIterator[None]:
        """Waits while another process plays this match, and then keeps others from playing it."""
        lock = FileLock(self._folder / scheduled.key / ".lock", thread_local=False)
        async with stop.waiting():
            while not self._try_to_take(lock):  # noqa: ASYNC110
                await asyncio.sleep(_SECONDS_BETWEEN_TRIES)
        try:
            yield
        finally:
            lock.release()

    def fetch(self, scheduled: ScheduledMatch, setup: Setup, record: Record) -> MatchSummary | None:
        """Copies the match into an empty record, under the names that `setup` gives its players."""
        if not (shared := FileRecord(self._folder / scheduled.key)).exists():
            return None
        try:
            stored, *lines = shared
            if not (isinstance(stored, Setup) and _is_reusable(summarise_match(scheduled, shared))):
                return None
        except (BadRecord, InputError) as error:
            self._warn(f"a cached match is played again, since {error}")
            return None
        record.fill(
            [stored.model_copy(update={"players": setup.players, "is_reused": True}), *lines]
        )
        return summarise_match(scheduled, record)

    def store(self, match: MatchSummary, record: Record) -> None:
        try:
            if _is_reusable(match):
                FileRecord(self._folder / match.scheduled.key).fill(record)
        except Stop as stop:
            self._warn(f"a match is not cached: {stop}")

    def _try_to_take(self, lock: FileLock) -> bool:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return False
        except OSError:  # A cache that is only for reading needs no lock.
            pass
        return True


def _is_reusable(match: MatchSummary) -> bool:
    """A forfeit depends on the limits of its run, which are no part of a key."""
    return match.finished and not (match.forfeited_under or match.has_changed_code)
