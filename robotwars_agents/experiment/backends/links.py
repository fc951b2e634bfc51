"""The two ends of the link between a harness and the Dask task that plays one of its matches.

Messages go through the scheduler: to the harness as Dask events, and back on a queue for each
worker. A message is a method's name and its arguments, and `_on_NAME` at the other end takes it.
"""

import asyncio
import pickle
import secrets
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from itertools import count
from typing import Any, Self
from weakref import WeakValueDictionary

from distributed import Client, Queue, Worker, get_client

from robotwars_agents.errors import InputError, Stop
from robotwars_agents.match.lines import Line
from robotwars_agents.match.record import Record
from robotwars_agents.models.client import ModelClient
from robotwars_agents.models.costs.limiter import Call, Permit
from robotwars_agents.models.limits import Spend
from robotwars_agents.models.stop_signal import StopSignal

TOPIC = "robotwars-agents"

Message = tuple[Any, ...]
Attempt = tuple[str, str]  # one run of a task: the name of its worker's queue, and its own id

_BATCH_SECONDS = 0.002  # Longer would save messages, but would hold every permit up.
_channels: dict[Worker, "Channel"] = {}


async def open_queue(name: str, client: Client) -> Queue:
    """Awaiting a Queue itself would open it a second time, and one `close` would not end it."""
    queue = Queue(name, client)
    await queue._started
    return queue


class TaskLink:
    """The harness's end. It stores what the task records, and gets it permits from the limiter."""

    def __init__(
        self, record: Record, client: ModelClient, send: Callable[[tuple[Attempt, Message]], None]
    ) -> None:
        self._record, self._client, self._outbox, self.stop = record, client, send, client.stop
        self._on_write, self._on_warn, self._on_stop = record.write, client.warn, self.stop.set
        self._attempt: Attempt | None = None
        self._holders: dict[int, asyncio.Task[None]] = {}
        self._permits: dict[int, Permit] = {}

    async def wait_for(self, task: Awaitable[Any]) -> Any:
        """The task's result, or None if the run has stopped and there is no use in waiting."""
        result, is_last_wait = asyncio.ensure_future(task), False
        self.stop.listeners.add(self._send_stop)
        try:
            while not (result.done() or is_last_wait):
                is_last_wait = self.stop.is_abandoned or bool(
                    self.stop.reason and not self._attempt
                )
                await asyncio.wait([result], timeout=1)
            match = result.result() if result.done() else None
            return self._attempt and match
        finally:
            self.stop.listeners.remove(self._send_stop)
            self._listen_to(None)
            result.cancel()

    def receive(self, messages: list[tuple[Attempt, Message]]) -> None:
        """Once Dask has rerun the task, only its newest attempt is listened to."""
        for attempt, (name, *arguments) in messages:
            try:
                if name == "start":
                    self._listen_to(attempt)
                if attempt == self._attempt:
                    getattr(self, f"_on_{name}")(*arguments)
            except Stop as stop:  # The disk is full, so nothing more of this match can count.
                self.stop.set(stop)
                self._listen_to(None)

    def _on_start(self, number: int) -> None:
        if self.stop.reason:
            self._send_stop()
        self._send("answer", number, list(self._record) if self._record.exists() else [])

    def _on_trace(self, spans: bytes) -> None:
        try:
            self._record.write_trace(spans)
        except OSError as error:
            self._client.warn(f"trace.jsonl is incomplete: {error.strerror}")

    def _on_acquire(self, number: int, call: Call) -> None:
        async def hold() -> None:
            try:
                async with self._client.permit(call) as permit:
                    self._permits[number] = permit
                    self._send("answer", number, permit)
                    await asyncio.Future()  # `_on_release` cancels this.
            except Stop as stop:
                self.stop.set(stop)
            except InputError as error:  # The models file needs a variable that only workers have.
                self.stop.set(Stop(str(error)))

        self._holders[number] = asyncio.create_task(hold())

    def _on_another(self, number: int, permit: int, so_far: Spend) -> None:
        refusal = None
        try:
            if permit in self._permits:  # It is gone if the agent has run past its deadline.
                self._permits[permit].count_another(so_far)
        except Stop as stop:
            refusal = stop
        self._send("answer", number, refusal)

    def _on_release(self, number: int, used: Permit | None) -> None:
        """With no word of how the call ended, it may have been billed, and so it is counted."""
        if permit := self._permits.pop(number, None):
            lost = {
                "spent": permit.spent if permit.spent.calls else Spend(1, permit.likely_cost or 0)
            }
            vars(permit).update(vars(used) if used else lost)
        self._holders.pop(number).cancel()

    def _listen_to(self, attempt: Attempt | None) -> None:
        self._attempt = attempt
        for number in list(self._holders):
            self._on_release(number, None)

    def _send_stop(self) -> None:
        self._send("stop", self.stop.reason, self.stop.is_abandoned)

    def _send(self, *message: object) -> None:
        if self._attempt:
            self._outbox((self._attempt, message))


class Channel:
    """One worker's connection to the harnesses, which all its links share."""

    def __init__(self, worker: Worker) -> None:
        self.worker, self.name = worker, f"{TOPIC}-{secrets.token_hex(8)}"
        self.links: WeakValueDictionary[Attempt, HarnessLink] = WeakValueDictionary()
        self._unsent: dict[str, list[tuple[Attempt, Message]]] = defaultdict(list)
        self._queue: Queue | None = None
        loop = worker.loop.asyncio_loop  # type: ignore[attr-defined]
        self.listener = asyncio.run_coroutine_threadsafe(self._listen(get_client()), loop)

    @classmethod
    def of(cls, worker: Worker) -> "Channel":
        """The worker's channel, or a new one if its connection has broken."""
        if worker not in _channels or _channels[worker].listener.done():
            _channels[worker] = cls(worker)
        return _channels[worker]

    @staticmethod
    async def close_all() -> None:
        """Ends this process's channels. A later task opens a new one."""
        while _channels:
            channel = _channels.popitem()[1]
            if channel._queue and not channel.listener.done():
                await channel._queue.put(b"")  # The listener then closes the queue, and ends.
                await asyncio.wrap_future(channel.listener)

    def send(self, match_id: str, attempt: Attempt, message: Message) -> None:
        if not self._unsent:
            asyncio.get_running_loop().call_later(_BATCH_SECONDS, self.flush)
        self._unsent[match_id].append((attempt, message))

    def flush(self) -> None:
        if self._unsent:
            self.worker.log_event(
                TOPIC, [(key, pickle.dumps(each)) for key, each in self._unsent.items()]
            )
            self._unsent.clear()

    async def _listen(self, client: Client) -> None:
        queue = self._queue = await open_queue(self.name, client)
        while messages := await queue.get():
            for attempt, (name, *arguments) in pickle.loads(messages):
                if link := self.links.get(attempt):
                    getattr(link, f"_on_{name}")(*arguments)
        queue.close()


class HarnessLink(Record):
    """The task's end. It is the match's record, and stands in for the harness's limiter."""

    def __init__(self, channel: Channel, match_id: str) -> None:
        self._channel, self._match_id, self.stop = channel, match_id, StopSignal()
        self._attempt, self._numbers = (channel.name, secrets.token_hex(8)), count()
        self._awaited: dict[int, asyncio.Future[Any]] = {}
        channel.links[self._attempt] = self
        self.stop.listeners.add(lambda: self._send("stop", self.stop.reason))

    async def __aenter__(self) -> Self:
        super().__init__(await self._ask("start", next(self._numbers)))
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._channel.flush()  # Dask sends the task's result after these, on the same connection.

    def write(self, line: Line) -> None:
        super().write(line)
        self._send("write", line)

    def write_trace(self, spans: bytes) -> None:
        self._send("trace", spans)

    def warn(self, warning: str) -> None:
        self._send("warn", warning)

    @asynccontextmanager
    async def permit(self, call: Call) -> AsyncIterator[Permit]:
        number, permit = next(self._numbers), Permit()
        try:
            permit = await self._ask("acquire", number, call)
            permit.count_another = partial(self._count_another, asyncio.get_running_loop(), number)
            yield permit
        finally:
            self._send("release", number, permit)

    def _count_another(self, loop: asyncio.AbstractEventLoop, permit: int, so_far: Spend) -> None:
        """It blocks, which is safe since a worker never runs an agent on its own event loop."""

        async def ask() -> Any:
            return await self._ask("another", next(self._numbers), permit, so_far)

        if refusal := asyncio.run_coroutine_threadsafe(ask(), loop).result():
            raise refusal

    def _on_answer(self, number: int, value: object) -> None:
        if not (answer := self._awaited.pop(number)).cancelled():
            answer.set_result(value)

    def _on_stop(self, reason: Stop, abandon: bool) -> None:
        self.stop.set(reason, abandon=abandon)

    def _ask(self, name: str, number: int, *arguments: object) -> asyncio.Future[Any]:
        self._awaited[number] = asyncio.Future()
        self._send(name, number, *arguments)
        return self._awaited[number]

    def _send(self, *message: object) -> None:
        self._channel.send(self._match_id, self._attempt, message)
