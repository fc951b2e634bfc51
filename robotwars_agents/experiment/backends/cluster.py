"""Plays each match as a Dask task. Dask chooses its worker, and reruns it if that worker is lost.

The limiter and the folder stay in this process: a task asks here before each model call, and sends
its record here as it grows. So the limits hold however many workers come and go, and a task that
is rerun goes on from its record.
"""

import asyncio
import pickle
import secrets
import time
from collections import defaultdict
from contextlib import AsyncExitStack, suppress
from itertools import chain
from typing import Any

from distributed import Client, KilledWorker, Queue
from distributed.client import FutureCancelledError
from distributed.comm.addressing import get_address_host_port

from robotwars_agents.errors import InputError, Stop, option
from robotwars_agents.experiment.backends import links, worker
from robotwars_agents.experiment.backends.links import Attempt, Message, TaskLink
from robotwars_agents.experiment.backends.local import Backend
from robotwars_agents.experiment.backends.local_cluster import local_cluster
from robotwars_agents.experiment.schedule import ScheduledMatch
from robotwars_agents.experiment.scoring.rows import Row
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.files.paths import known_aliases
from robotwars_agents.match.lines import Setup
from robotwars_agents.match.record import Record
from robotwars_agents.match.setup import release
from robotwars_agents.models.client import ModelClient
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.players.entrant import code_among
from robotwars_agents.tracing.spans import Tracing, host_tracing

_SECONDS_TO_CONNECT = 15
_SECONDS_TO_FLUSH = 30


class DaskBackend(Backend):
    """Uses the scheduler at an address, or a local cluster of a given number of workers."""

    most_at_once = 256

    def __init__(self, pool: ModelPool, tracing: Tracing, where: str | int) -> None:
        super().__init__(pool, tracing)
        self._where = where
        self._is_local = isinstance(where, int)
        self._id = secrets.token_hex(4)
        config = worker.WorkerConfig(
            id=self._id,
            limits=pool.limits,
            models_file=pool.models_file,
            wording=worker.all_wording(),
            is_local=self._is_local,
            is_command=tracing is not host_tracing,
        )
        self._config = pickle.dumps(config)
        self._queues: dict[str, Queue] = {}
        self._client: Any = None
        self._addresses: set[str] = set()
        self._links: dict[str, TaskLink] = {}
        self._outbox: asyncio.Queue[tuple[Attempt, Message]] = asyncio.Queue()
        self._held = AsyncExitStack()
        self._connecting = asyncio.Lock()

    async def check(self, experiment: Experiment) -> None:
        """Has each worker that is there now check the players, and load their models."""
        for player in code_among(experiment.players):
            player.check_can_be_sent(is_local=self._is_local)
        async with self._connecting:
            if not self._client:
                await self._connect()
        checks = [self._run(experiment, None, on_worker=address) for address in self._addresses]
        await asyncio.gather(*checks)

    def matches_at_once(self, experiment: Experiment) -> int:
        if self.pool.limits.concurrency == 1:
            return super().matches_at_once(experiment)
        # A few for each worker, so that none waits for its next to arrive.
        wanted = max(super().matches_at_once(experiment), 4 * self.workers)
        return self._within_open_files(experiment, min(wanted, self.most_at_once))

    async def play(
        self, scheduled: ScheduledMatch, setup: Setup, record: Record, client: ModelClient
    ) -> list[Row]:
        try:
            with record.writing():
                link = TaskLink(record, client, self._outbox.put_nowait)
                self._links[setup.id] = link
                rows = await link.wait_for(self._run(setup, scheduled))
                return rows or []
        except (Stop, InputError) as error:
            client.stop.set(Stop(str(error)))
            return []
        finally:
            self._links.pop(setup.id, None)

    async def close(self) -> None:
        if self._addresses:
            with suppress(Exception):  # A worker that does not answer must not hold up the result.
                ending = self._client.run(worker.end_session, self._config, on_error="ignore")
                by_worker = await asyncio.wait_for(ending, _SECONDS_TO_FLUSH)
                for warning in chain(*by_worker.values()):
                    self.pool.warn(warning)
        for queue in self._queues.values():  # The scheduler keeps one until all have closed it.
            with suppress(Exception):
                queue.close()
        await self._held.aclose()

    async def _connect(self) -> None:
        address = self._where
        security = None
        if isinstance(address, int):
            address, security = await self._held.enter_async_context(local_cluster(address))
        place = option("cluster", address)
        try:
            get_address_host_port(address)  # A client that fails on this cannot be closed.
        except ValueError:
            raise InputError(f"{place}: should be like tcp://HOST:8786") from None
        try:
            client = await self._held.enter_async_context(
                Client(
                    address,
                    security=security,
                    asynchronous=True,
                    set_as_default=False,
                    timeout=_SECONDS_TO_CONNECT,
                )
            )
        except (OSError, ValueError) as error:
            raise InputError(f"{place}: no scheduler answers ({error}); check it") from None
        try:
            await client.wait_for_workers(1, _SECONDS_TO_CONNECT)
        except TimeoutError:
            raise InputError(f"{place}: has no workers; start some with `dask worker`") from None
        client.subscribe_topic(links.TOPIC, self._receive)
        self._addresses = set(await client.nthreads())
        self._client = client
        self.workers = len(self._addresses)
        for background in self._send_messages(), self._count_workers():
            self._held.callback(asyncio.create_task(background).cancel)

    async def _run(
        self,
        what: Experiment | Setup,
        scheduled: ScheduledMatch | None,
        on_worker: str | None = None,
    ) -> Any:
        """Runs one task, which plays the `scheduled` match, or with none checks the players."""
        kind = "match" if scheduled else "check"
        # Dask's dashboard groups tasks by the first part of the key.
        key = (f"robotwars-{kind}-{self._id}", secrets.token_hex(8))
        source = what.load_game().source
        game = source.packed if source else None
        # The work is sent as bytes, or Dask would look inside it for its own types.
        work = pickle.dumps((what, scheduled, game, known_aliases))
        placement = {"workers": (on_worker,), "allow_other_workers": True} if on_worker else {}
        future = self._client.submit(
            worker.run_task, release(), self._config, work, key=key, **placement
        )
        try:
            return await future
        except FutureCancelledError:
            self._addresses.clear()
            raise Stop("the connection to Dask's scheduler was lost") from None
        except KilledWorker:
            raise Stop("each worker that took one of the matches died; see their logs") from None
        except (ModuleNotFoundError, RuntimeError) as error:  # Dask could not unpickle the task.
            raise InputError(f"{error}; install this release on the whole cluster") from None
        finally:
            future.release()

    def _receive(self, event: tuple[float, list[tuple[str, bytes]]]) -> None:
        """Hands a worker's messages to the links of their matches.

        Every client hears the whole topic, so a message may be for another client's match.
        """
        _, batches = event
        for match_id, messages in batches:
            if link := self._links.get(match_id):
                link.receive(pickle.loads(messages))

    async def _send_messages(self) -> None:
        queues = self._queues
        while True:
            waiting = [await self._outbox.get()]
            while not self._outbox.empty():
                waiting.append(self._outbox.get_nowait())
            by_queue = defaultdict(list)
            for attempt, message in waiting:
                queue_name, _ = attempt
                by_queue[queue_name].append((attempt, message))
            for name, messages in by_queue.items():
                if name not in queues:
                    queues[name] = await links.open_queue(name, self._client)
                await queues[name].put(pickle.dumps(messages))

    async def _count_workers(self) -> None:
        last_seen = time.monotonic()
        while True:
            await asyncio.sleep(1)
            present = set(await self._client.nthreads())
            for address in self._addresses - present:
                self.pool.warn(f"the worker at {address} was lost")
            self._addresses = present
            self.workers = len(present)
            if present:
                last_seen = time.monotonic()
            if time.monotonic() - last_seen > self.pool.limits.retry_for + 1:
                for link in self._links.values():
                    link.stop.set(Stop("every worker was lost, and no other joined"), abandon=True)
