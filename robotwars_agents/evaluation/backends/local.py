"""Plays matches in this process. A Dask worker plays each of its own in the same way."""

from robotwars_agents.errors import InputError, Stop
from robotwars_agents.evaluation.design import Design
from robotwars_agents.evaluation.performance import MatchSummary, Summariser
from robotwars_agents.evaluation.schedule import ScheduledMatch
from robotwars_agents.match.control import RunControl
from robotwars_agents.match.lines import Setup
from robotwars_agents.match.match import RecordedMatch
from robotwars_agents.match.players import add_players, models_of
from robotwars_agents.match.record import Record
from robotwars_agents.models.client import ModelClient
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.models.threads import in_own_thread
from robotwars_agents.tracing.spans import Tracing


class Backend:
    """The backend for one process, and the base class of the one for many."""

    workers = 0
    most_at_once = 64  # Each match holds three files open.

    def __init__(self, pool: ModelPool, tracing: Tracing) -> None:
        self.pool, self._tracing = pool, tracing

    async def check(self, design: Design) -> None:
        """Raises InputError if one of its players could not play."""
        await in_own_thread(lambda: add_players(self.pool, design.players))

    def matches_at_once(self, design: Design) -> int:
        players, concurrency = design.players, self.pool.limits.concurrency
        # Twice the calls that can be in flight, so that the last matches still fill the limit.
        wanted = 2 * self.pool.capacity(models_of(players))
        if any(player.kind in ("function", "file") for player in players):
            wanted = max(wanted, concurrency * 2 // design.seats)  # A bot file holds a process.
        return max(1, min(wanted, self.most_at_once))

    async def play(
        self, scheduled: ScheduledMatch, setup: Setup, record: Record, client: ModelClient
    ) -> MatchSummary | None:
        """Begins a match or resumes it. None means that the caller must read what was recorded."""
        summariser, resume = Summariser(scheduled, setup), record.exists()
        control = RunControl(on_step=summariser.add, stop=client.stop)
        try:
            async with RecordedMatch.open(setup, record, client, control, resume=resume) as match:
                result = await match.play(self._tracing)
        except (Stop, InputError) as error:  # The folder cannot be written, as on a full disk.
            client.stop.set(Stop(str(error)))
            return None
        return summariser.summary(result, match.outcome, match.tally)

    async def close(self) -> None:
        """Ends whatever the backend started."""
