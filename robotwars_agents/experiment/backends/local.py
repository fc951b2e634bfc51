"""Plays matches in this process. A Dask worker plays each of its own in the same way."""

from anyio import CapacityLimiter

from robotwars_agents.errors import InputError, Stop
from robotwars_agents.experiment.schedule import ScheduledMatch
from robotwars_agents.experiment.scoring.rows import Row, RowCounter
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.files.descriptors import open_file_limit
from robotwars_agents.match.control import RunControl
from robotwars_agents.match.lines import Setup
from robotwars_agents.match.record import Record
from robotwars_agents.match.recorded import RecordedMatch
from robotwars_agents.models.client import ModelClient
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.models.threads import in_own_thread
from robotwars_agents.players.entrant import code_among
from robotwars_agents.players.expert_processes import CORES
from robotwars_agents.players.prompted import models_of
from robotwars_agents.players.roster import prepare_all
from robotwars_agents.review.luck import LuckMeter
from robotwars_agents.tracing.spans import Tracing

_FILES_OF_A_MATCH = 4  # its record, its trace, its lock and the cache's lock
_FILES_TO_SPARE = 64


class Backend:
    """The backend for one process, and the base class of the one for many."""

    workers = 0
    most_at_once = 64

    def __init__(self, pool: ModelPool, tracing: Tracing, *, is_worker: bool = False) -> None:
        self.pool = pool
        self._tracing = tracing
        self._luck = LuckMeter(may_use_other_cores=not is_worker)
        self.open_matches = CapacityLimiter(1)  # shared by every run, as the open files are

    async def check(self, experiment: Experiment) -> None:
        """Raises InputError if one of the experiment's players could not play."""
        await in_own_thread(lambda: prepare_all(experiment.players, self.pool))

    def matches_at_once(self, experiment: Experiment) -> int:
        players = experiment.players
        concurrency = self.pool.limits.concurrency
        if concurrency == 1:  # An agent with one history for all its matches relies on this.
            return self._within_open_files(experiment, 1)
        # Twice the calls that can be in flight, so that the last matches still fill the limit.
        wanted = 2 * self.pool.capacity(models_of(players))
        if any(not player.reads_prompts for player in code_among(players)):
            wanted = max(wanted, concurrency * 2 // experiment.seats)  # A bot file holds a process.
        elif not wanted and experiment.measures_luck:
            # Bots play on while other cores measure their luck. A comparison plays one pair.
            wanted = 2 if experiment.stops_at_verdict else 4 * CORES
        return self._within_open_files(experiment, min(wanted, self.most_at_once))

    def _within_open_files(self, experiment: Experiment, wanted: int) -> int:
        """As many of these matches as the system's limit on open files has room for."""
        files_a_match = _FILES_OF_A_MATCH + _files_of_players(experiment)
        room = max(1, (open_file_limit() - _FILES_TO_SPARE) // files_a_match)
        self.open_matches.total_tokens = room
        return max(1, min(wanted, room))

    async def play(
        self, scheduled: ScheduledMatch, setup: Setup, record: Record, client: ModelClient
    ) -> list[Row]:
        """Begins a match or resumes it. With no rows, the caller must read what was recorded."""
        counter = RowCounter(scheduled, setup)
        resume = record.exists()
        control = RunControl(on_step=counter.add, stop=client.stop)
        try:
            async with RecordedMatch.open(setup, record, client, control, resume=resume) as match:
                await match.play(self._tracing, self._luck.measure)
        except (Stop, InputError) as error:  # The folder cannot be written, as on a full disk.
            client.stop.set(Stop(str(error)))
            return []
        if match.state.finished:
            counter.keep_judgements(record)
        return counter.rows(match.state)

    async def close(self) -> None:
        """Ends whatever the backend started."""


def _files_of_players(experiment: Experiment) -> int:
    """The most files that the players of any one match hold open."""
    of_entrant = max(each.player.open_files for each in experiment.entrants)
    if not experiment.opponents:
        return of_entrant * experiment.seats
    of_rivals = max(
        sum(rival.player.open_files for rival in line_up) for line_up in experiment.opponents
    )
    return of_entrant + of_rivals
