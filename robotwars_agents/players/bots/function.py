"""A caller's `act(view)` function, as an entrant and as a player."""

import asyncio
import inspect
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, NamedTuple

import psutil

from robotwars_agents.errors import Stop, log, option
from robotwars_agents.games.protocol import Json
from robotwars_agents.games.talk import Inbox
from robotwars_agents.models.exchange import raised
from robotwars_agents.models.threads import in_own_thread
from robotwars_agents.players.entrant import CodeEntrant, Entrant, EntrantContext, Requested
from robotwars_agents.players.objects import name_of, object_fingerprint
from robotwars_agents.players.player import Answer, AskedOnce, MatchContext, Player, free_answer

_SHORTEST_WAIT = 0.05  # seconds between two looks at the time that a function has used
_SMALLEST_SHARE = 0.2  # On a busy machine, a second of our CPU time can take five by the clock.


class FunctionEntrant(CodeEntrant):
    """A caller's `act(view)` function."""

    kind: Literal["function"] = "function"
    source: str  # its name

    @classmethod
    def read(cls, name: str, asked: Requested, context: EntrantContext) -> Entrant:
        act = asked.what
        return cls(id=name, given=act, source=name_of(act), fingerprint=object_fingerprint(act))

    def player(self, match: MatchContext) -> Player:
        return FunctionPlayer(self, match)

    @property
    def is_object(self) -> bool:
        return True

    @property
    def origin(self) -> str:
        return f"{self.source} ({self.fingerprint})"


class _Clocks(NamedTuple):
    """Three clocks read at one moment, in seconds."""

    wall: float
    process_cpu: float
    own_cpu: float  # of the function's thread


@dataclass
class FunctionPlayer(AskedOnce):
    """Calls the function in a thread. An exception is the caller's bug, so it stops the match."""

    entrant: FunctionEntrant
    match: MatchContext
    _thread: int | None = None

    async def ask(self, step: int, observation: Json, heard: Inbox | None) -> Answer:
        from langgraph.errors import GraphBubbleUp

        name = self.entrant.name
        pool = self.match.client.pool
        async with self.match.client.stop.waiting(), pool.limiter.slots:
            started = time.monotonic()
            try:
                async with asyncio.timeout(None) as deadline:
                    timer = asyncio.create_task(self._expire(deadline, time.process_time()))
                    try:
                        said = await self._act(type(self.match.game).view(observation))
                    finally:
                        timer.cancel()
            except GraphBubbleUp:  # Its own interrupt(), which is for the host to answer.
                raise
            except Exception as error:
                if not deadline.expired():
                    log.error("%s raised an exception", name, exc_info=error)
                    raise Stop(f"{name}: {pool.keys.redact(raised(error))}") from None
                if pool.limits.on_timeout == "stop":
                    seconds = pool.limits.reply_timeout()
                    raise Stop(
                        f"{name}: no reply in {seconds:g} s; raise {option('timeout')}"
                    ) from None
                return free_answer("", started, "late")
        text = getattr(said, "text", said)  # It may return a chat model's message.
        return free_answer(pool.keys.redact(text) if isinstance(text, str) else "", started)

    async def _act(self, view: object) -> object:
        def call() -> object:
            self._thread = threading.get_native_id()
            return self.entrant.given(view)

        said = await in_own_thread(call)
        return await said if inspect.isawaitable(said) else said

    async def _expire(self, deadline: asyncio.Timeout, cpu_before: float) -> None:
        """Ends the wait after the timeout, not counting the time in which other threads ran.

        Python runs one thread at a time, and our own load must not make a function late. The wait
        is still bounded, by the time that every thread would need to use up its own timeout.
        """
        limits = self.match.client.pool.limits
        before = _Clocks(wall=time.monotonic(), process_cpu=cpu_before, own_cpu=0.0)
        timeout = limits.reply_timeout()
        latest = before.wall + timeout * (limits.concurrency + 1)
        used = 0.0
        while used < timeout and before.wall < latest:
            await asyncio.sleep(max(timeout - used, _SHORTEST_WAIT))
            now = _Clocks(time.monotonic(), time.process_time(), self._own_cpu())
            elapsed = max(now.wall - before.wall, 0)
            own_cpu = max(now.own_cpu - before.own_cpu, 0)
            others_cpu = max(now.process_cpu - before.process_cpu, 0) - own_cpu
            used += max(own_cpu, elapsed - others_cpu / _SMALLEST_SHARE)
            before = now
        deadline.reschedule(0)

    def _own_cpu(self) -> float:
        with suppress(psutil.Error):
            for thread in psutil.Process().threads():
                if thread.id == self._thread:
                    return float(thread.user_time + thread.system_time)
        return 0
