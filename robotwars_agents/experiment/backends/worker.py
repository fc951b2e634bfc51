"""What runs on a Dask worker. Its matches share the worker's own event loop."""

import asyncio
import pickle
import threading
from collections.abc import Coroutine
from concurrent.futures import wait
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from distributed import Reschedule, get_worker, secede

from robotwars_agents.errors import USES_FLAGS, InputError, Stop, log
from robotwars_agents.experiment.backends.links import Channel, HarnessLink
from robotwars_agents.experiment.backends.local import Backend
from robotwars_agents.experiment.schedule import ScheduledMatch
from robotwars_agents.experiment.scoring.rows import Row
from robotwars_agents.files.paths import known_aliases
from robotwars_agents.games import GAMES
from robotwars_agents.games.own.source import GameSource
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.games.registry import add_game
from robotwars_agents.match.lines import Setup
from robotwars_agents.match.setup import release
from robotwars_agents.models.client import ModelClient
from robotwars_agents.models.config.models_file import ModelsFile
from robotwars_agents.models.exchange import raised
from robotwars_agents.models.limits import Limits
from robotwars_agents.models.pool import ModelPool, reduce_garbage_collection
from robotwars_agents.players.entrant import Entrant, code_among
from robotwars_agents.players.prompted import models_of
from robotwars_agents.players.roster import prepare_all
from robotwars_agents.players.texts import prompts
from robotwars_agents.tracing.export import TraceExporter
from robotwars_agents.tracing.spans import Tracing, host_tracing

_sessions: dict[bytes, "_Session"] = {}  # by pickled WorkerConfig
_setting_up = threading.Lock()


@dataclass(frozen=True)
class WorkerConfig:
    """What a worker needs to know of one harness."""

    id: str
    limits: Limits
    models_file: ModelsFile
    wording: list[list[str]]
    is_local: bool
    is_command: bool  # If so, the worker traces as the command does, and its errors name flags.


def all_wording() -> list[list[str]]:
    """Every game's prompt templates, which must be the same on each worker."""
    return [prompts.wording(game, talks=True) for game in GAMES.values()]


def run_task(version: str, config: bytes, work: bytes) -> Any:
    """The Dask task. It loads the players of an experiment, or those of a match and plays it."""
    worker = get_worker()
    try:
        if version != release():  # Checked first, as another release may not unpickle the rest.
            raise InputError(f"has robotwars-agents {release()}, not {version}; install that")
        what, scheduled, game, aliases = pickle.loads(work)
        known_aliases.update(aliases)
        with _setting_up:
            if game:
                _add_game(game)
            session = _sessions.get(config) or _Session(pickle.loads(config))
            _sessions[config] = session
            session.prepare(what.load_game(), what.players)
            channel = Channel.of(worker)
        if scheduled:
            return _run_on_event_loop(session.play(channel, scheduled, what), channel)
        if session.config.is_local:
            reduce_garbage_collection()
        return None
    except Reschedule:
        raise
    except (InputError, Stop) as error:
        raise type(error)(f"on the worker at {worker.address}: {error}") from None
    except Exception as error:
        log.exception("a task failed")
        raise Stop(f"the worker at {worker.address} failed: {raised(error)}") from None


def _run_on_event_loop(match: Coroutine[Any, Any, list[Row]], channel: Channel) -> list[Row]:
    """Plays a match on the worker's event loop. Raises Reschedule if the harness is cut off."""
    worker = channel.worker
    key = worker.get_current_task()
    secede()  # A match mostly waits, so it must not hold one of the worker's threads.
    loop = worker.loop.asyncio_loop  # type: ignore[attr-defined]
    playing = asyncio.run_coroutine_threadsafe(match, loop)
    while not wait([playing], timeout=1).done:
        # Dask cannot interrupt a task. It only marks one whose client has gone.
        if worker.state.tasks[key].state == "cancelled" or channel.listener.done():
            playing.cancel()
            raise Reschedule
    return playing.result()


@lru_cache(maxsize=16)
def _add_game(packed: bytes) -> None:
    add_game(GameSource.unpack(packed))


async def end_session(config: bytes) -> list[str]:
    """Sends the last spans to any collector, and gives the warnings that belong to no match."""
    if session := _sessions.pop(config, None):
        await asyncio.to_thread(session.held.close)
    if not _sessions:
        await Channel.close_all()
    return list(session.warnings) if session else []


class _Session:
    """The models and the tracing that one harness's matches share on this worker."""

    def __init__(self, config: WorkerConfig) -> None:
        if config.wording != all_wording():
            raise InputError("has different prompt templates; install the same package on it")
        self.config = config
        self.held = ExitStack()
        self.warnings: set[str] = set()
        self._checked: set[str] = set()
        tracing: Tracing = host_tracing
        if config.is_command:
            tracing = self.held.enter_context(closing(TraceExporter(self.warnings.add))).tracer
        pool = ModelPool(config.limits, config.models_file, self.warnings.add)
        self._backend = Backend(pool, tracing, is_worker=True)

    def prepare(self, game: AnyGame, players: list[Entrant]) -> None:
        USES_FLAGS.set(self.config.is_command)
        for player in code_among(players):
            # If this were found in play, a missing library would count as invalid replies.
            if player.given and player.origin not in self._checked:
                player.check_loads(game, self._backend.pool)
                self._checked.add(player.origin)
        prepare_all(players, self._backend.pool)
        self._backend.pool.load(models_of(players))

    async def play(self, channel: Channel, scheduled: ScheduledMatch, setup: Setup) -> list[Row]:
        async with HarnessLink(channel, setup.id) as link:
            client = ModelClient(self._backend.pool, link.stop, link.permit, link.warn)
            if link.stop.reason:
                return []
            return await self._backend.play(scheduled, setup, link, client)
