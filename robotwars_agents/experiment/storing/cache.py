"""Finished matches that folders and processes share, so that each is paid for once."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from robotwars_agents.errors import BadRecord, InputError, Stop, Warn, option
from robotwars_agents.experiment.schedule import ScheduledMatch
from robotwars_agents.experiment.scoring.rows import Row, changed_prices, is_finished, replay_rows
from robotwars_agents.experiment.spec import digest
from robotwars_agents.experiment.storing.folder import supersede
from robotwars_agents.experiment.storing.store import MatchStore
from robotwars_agents.files.lock import LOCK_FILE
from robotwars_agents.files.working_folder import working_folder
from robotwars_agents.match.lines import Line, Setup
from robotwars_agents.match.migration.folders import luck_measures_like
from robotwars_agents.match.record import Record
from robotwars_agents.models.costs.prices import TokenPrices, repriced
from robotwars_agents.models.stop_signal import StopSignal
from robotwars_agents.players.entrant import Entrant, code_among
from robotwars_agents.players.prompted import unversioned_agents
from robotwars_agents.players.warrior import warriors_among

_SECONDS_BETWEEN_TRIES = 0.2


class MatchCache(MatchStore):
    """A store that tells matches apart by their servers too. It can be deleted between runs."""

    folder: Path
    _advice_on_damage = ""

    def __init__(self, folder: Path, warn: Warn) -> None:
        super().__init__(working_folder() / folder)
        self._warn = warn
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            problem = f"cannot be written ({error.strerror})"
            raise InputError(f"{option('cache', str(folder))}: {problem}") from None

    def can_share(self, scheduled: ScheduledMatch) -> bool:
        """Whether a match may be cached, which it may not if a player could change unnoticed."""
        players = _players(scheduled)
        has_function = any(
            each.is_object and not each.reads_prompts for each in code_among(players)
        )
        return not (has_function or unversioned_agents(players))

    @asynccontextmanager
    async def claim(self, scheduled: ScheduledMatch, stop: StopSignal) -> AsyncIterator[None]:
        """Waits while another process plays this match, and then keeps others from playing it."""
        lock = FileLock(self.folder / self._name_of(scheduled) / LOCK_FILE, thread_local=False)
        async with stop.waiting():
            while not self._try_to_take(lock):  # noqa: ASYNC110
                await asyncio.sleep(_SECONDS_BETWEEN_TRIES)
        try:
            yield
        finally:
            lock.release()

    def read(self, scheduled: ScheduledMatch) -> list[Row]:
        """The match's rows, if the cache holds one that may be used."""
        if not self.can_share(scheduled):
            return []
        try:
            rows = super().read(scheduled)
        except (BadRecord, InputError) as error:
            self._warn(f"a cached match is played again, since {error}")
            return []
        return rows if rows and _is_reusable(scheduled, rows) else []

    def fetch(self, scheduled: ScheduledMatch, setup: Setup, record: Record) -> list[Row]:
        """Copies the match into the record, with the names and prices of the players in `setup`."""
        if not self.read(scheduled):
            return []
        if record.folder and record.exists():  # It was begun, and what it spent must still count.
            supersede(record.folder, f"unfinished-{secrets.token_hex(4)}")
        record.fill(_as_reused(self.record(scheduled), scheduled, setup))
        return replay_rows(scheduled, record)

    def store(self, scheduled: ScheduledMatch, rows: list[Row], record: Record) -> None:
        try:
            if _is_reusable(scheduled, rows):
                self.record(scheduled).fill(record)
        except Stop as stop:
            self._warn(f"a match is not cached: {stop}")

    def _name_of(self, scheduled: ScheduledMatch) -> str:
        addresses = [warrior.address for warrior in warriors_among(_players(scheduled))]
        names = [
            digest([scheduled.key, addresses, measure])
            for measure in luck_measures_like(scheduled.value_function)
        ]
        stored = [name for name in names if (self.folder / name).exists()]
        return stored[0] if stored else names[0]

    def _try_to_take(self, lock: FileLock) -> bool:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return False
        except OSError:  # A cache that is only for reading needs no lock.
            pass
        return True


def _is_reusable(scheduled: ScheduledMatch, rows: list[Row]) -> bool:
    """Whether a match shows what its players do, and nothing that was peculiar to its run."""
    match = rows[0].match
    answered_at = match.provenance.answered_at if match.provenance else {}
    is_from_own_servers = all(
        warrior.address and answered_at.get(warrior.model, set()) <= {warrior.address}
        for warrior in warriors_among(_players(scheduled))
    )
    is_altered = any(
        row.count("cut off by the server") or {"dropped", "lost"} & set(row.adjusted.values())
        for row in rows
    )
    is_outdated = match.has_changed_code or any(row.forfeits or row.unreadable for row in rows)
    return is_finished(rows) and is_from_own_servers and not (is_altered or is_outdated)


def _players(scheduled: ScheduledMatch) -> list[Entrant]:
    return [seat.entrant.player for seat in scheduled.seats.values()]


def _as_reused(lines: Iterable[Line], scheduled: ScheduledMatch, setup: Setup) -> Iterator[Line]:
    """A cached record's lines, marked as reused, with the names and prices that apply now."""
    prices: dict[str, TokenPrices | None] = {}
    for line in lines:
        if line.type == "setup":
            prices = changed_prices(scheduled, line)
            line.players = setup.players
            line.round = setup.round
            line.is_reused = True
        elif line.type == "reply" and line.player in prices:
            line.cost_usd = repriced(line, prices[line.player])
        elif line.type == "failure" and line.usage and line.player in prices:
            line.usage.cost_usd = repriced(line.usage, prices[line.player])
        yield line
