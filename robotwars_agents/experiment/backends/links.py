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
    """Opens a Dask queue, and waits until it is ready.

    Awaiting the Queue itself would open it a second time, and one `close` would not end it.
    """
    queue = Queue(name, client)
    await queue._started
    return queue


class TaskLink:
    """The harness's end. It stores what the task records, and gets it permits from the limiter."""

    def __init__(
        self, record: Record, client: ModelClient, send: Callable[[tuple[Attempt, Message]], None]
    ) -> None:
        self._record = record
        self._client = client
        self._outbox = send
        self.stop = client.stop
        # These three messages are passed straight on.
        self._on_write = record.write
        self._on_warn = client.warn
        self._on_stop = self.stop.set
        self._attempt: Attempt | None = None
        self._permit_tasks: dict[int, asyncio.Task[None]] = {}
        self._permits: dict[int, Permit] = {}

    async def wait_for(self, task: Awaitable[Any]) -> Any:
        """The task's result, or None if the run has stopped and there is no use in waiting."""
        result = asyncio.ensure_future(task)
        self.stop.listeners.add(self._send_stop)
        try:
            while not result.done():
                is_last_wait = self._should_give_up()
                await asyncio.wait([result], timeout=1)
                if is_last_wait:
                    break
            if not result.done():
                return None
            rows = result.result()
            # If no attempt is being listened to, the record lacks what the task played.
            return rows if self._attempt else None
        finally:
            self.stop.listeners.remove(self._send_stop)
            self._listen_to(None)
            result.cancel()

    def receive(self, messages: list[tuple[Attempt, Message]]) -> None:
        """Handles the task's messages. If Dask has rerun it, only the newest attempt's count."""
        for attempt, (name, *arguments) in messages:
            try:
                if name == "start":
                    self._listen_to(attempt)
                if attempt == self._attempt:
                    getattr(self, f"_on_{name}")(*arguments)
            except Stop as stop:  # The disk is full, so nothing more of this match can count.
                self.stop.set(stop)
                self._listen_to(None)

    def _should_give_up(self) -> bool:
        """Whether the run is abandoned, or has stopped with no attempt under way."""
        if self.stop.is_abandoned:
            return True
        return bool(self.stop.reason) and not self._attempt

    def _on_start(self, number: int) -> None:
        if self.stop.reason:
            self._send_stop()
        lines = list(self._record) if self._record.exists() else []
        self._send("answer", number, lines)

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

        self._permit_tasks[number] = asyncio.create_task(hold())

    def _on_another(self, number: int, permit: int, so_far: Spend) -> None:
        refusal = None
        try:
            if permit in self._permits:  # It is gone if the agent has run past its deadline.
                self._permits[permit].count_another(so_far)
        except Stop as stop:
            refusal = stop
        self._send("answer", number, refusal)

    def _on_release(self, number: int, used: Permit | None) -> None:
        """Gives a permit back. `used` is the task's copy of it, or None if the task was lost."""
        if permit := self._permits.pop(number, None):
            if used:
                vars(permit).update(vars(used))
            elif not permit.spent.calls:
                # With no word of how the call ended, it may have been billed, and so it is counted.
                permit.spent = Spend(1, permit.likely_cost or 0)
        self._permit_tasks.pop(number).cancel()

    def _listen_to(self, attempt: Attempt | None) -> None:
        self._attempt = attempt
        for number in list(self._permit_tasks):
            self._on_release(number, None)

    def _send_stop(self) -> None:
        self._send("stop", self.stop.reason, self.stop.is_abandoned)

    def _send(self, *message: object) -> None:
        if self._attempt:
            self._outbox((self._attempt, message))


class Channel:
    """One worker's connection to the harnesses, which all its links share."""

    def __init__(self, worker: Worker) -> None:
        self.worker = worker
        self.name = f"{TOPIC}-{secrets.token_hex(8)}"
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
            _, channel = _channels.popitem()
            if channel._queue and not channel.listener.done():
                await channel._queue.put(b"")  # The listener then closes the queue, and ends.
                await asyncio.wrap_future(channel.listener)

    def send(self, match_id: str, attempt: Attempt, message: Message) -> None:
        if not self._unsent:
            asyncio.get_running_loop().call_later(_BATCH_SECONDS, self.flush)
        self._unsent[match_id].append((attempt, message))

    def flush(self) -> None:
        if self._unsent:
            batches = [(match_id, pickle.dumps(each)) for match_id, each in self._unsent.items()]
            self.worker.log_event(TOPIC, batches)
            self._unsent.clear()

    async def _listen(self, client: Client) -> None:
        queue = await open_queue(self.name, client)
        self._queue = queue
        while messages := await queue.get():
            for attempt, (name, *arguments) in pickle.loads(messages):
                if link := self.links.get(attempt):
                    getattr(link, f"_on_{name}")(*arguments)
        queue.close()


class HarnessLink(Record):
    """The task's end. It is the match's record, and stands in for the harness's limiter."""

    def __init__(self, channel: Channel, match_id: str) -> None:
        self._channel = channel
        self._match_id = match_id
        self.stop = StopSignal()
        self._attempt = (channel.name, secrets.token_hex(8))
        self._numbers = count()  # Each request has a number, which its answer repeats.
        self._awaited: dict[int, asyncio.Future[Any]] = {}
        channel.links[self._attempt] = self
        self.stop.listeners.add(lambda: self._send("stop", self.stop.reason))

    async def __aenter__(self) -> Self:
        recorded_lines = await self._ask("start", next(self._numbers))
        super().__init__(recorded_lines)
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
        number = next(self._numbers)
        permit = Permit()  # This one is released if the wait for the real one is cancelled.
        try:
            permit = await self._ask("acquire", number, call)
            permit.count_another = partial(self._count_another, asyncio.get_running_loop(), number)
            yield permit
        finally:
            self._send("release", number, permit)

    def _count_another(self, loop: asyncio.AbstractEventLoop, permit: int, so_far: Spend) -> None:
        """Asks the harness to count one more of an agent's calls. Raises Stop if it refuses.

        This blocks, which is safe since a worker never runs an agent on its own event loop.
        """

        async def ask() -> Any:
            return await self._ask("another", next(self._numbers), permit, so_far)

        if refusal := asyncio.run_coroutine_threadsafe(ask(), loop).result():
            raise refusal

    def _on_answer(self, number: int, value: object) -> None:
        answer = self._awaited.pop(number)
        if not answer.cancelled():
            answer.set_result(value)

    def _on_stop(self, reason: Stop, abandon: bool) -> None:
        self.stop.set(reason, abandon=abandon)

    def _ask(self, name: str, number: int, *arguments: object) -> asyncio.Future[Any]:
        self._awaited[number] = asyncio.Future()
        self._send(name, number, *arguments)
        return self._awaited[number]

    def _send(self, *message: object) -> None:
        self._channel.send(self._match_id, self._attempt, message)
