"""A caller's `act(view)` function, as an entrant and as a player."""

import asyncio
import inspect
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

import psutil

from robotwars_agents.errors import Stop, log, option
from robotwars_agents.games.protocol import Json
from robotwars_agents.games.talk import Inbox
from robotwars_agents.models.exchange import raised
from robotwars_agents.models.threads import in_own_thread
from robotwars_agents.players.entrant import CodeEntrant, Entrant, EntrantContext, Requested
from robotwars_agents.players.objects import name_of, object_fingerprint
from robotwars_agents.players.player import Answer, AskedOnce, MatchContext, Player, free_answer

_SHORTEST_WAIT = 0.05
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


@dataclass
class FunctionPlayer(AskedOnce):
    """Calls the function in a thread. An exception is the caller's bug, so it stops the match."""

    entrant: FunctionEntrant
    match: MatchContext
    _thread: int | None = None

    async def ask(self, step: int, observation: Json, heard: Inbox | None) -> Answer:
        from langgraph.errors import GraphBubbleUp

        name, pool = self.entrant.name, self.match.client.pool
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
                    late = (
                        f"no reply in {pool.limits.reply_timeout():g} s; raise {option('timeout')}"
                    )
                    raise Stop(f"{name}: {late}") from None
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
        limits, started = self.match.client.pool.limits, time.monotonic()
        timeout = limits.reply_timeout()
        used, latest = 0.0, started + timeout * (limits.concurrency + 1)
        before = started, cpu_before, 0.0
        while used < timeout and before[0] < latest:
            await asyncio.sleep(max(timeout - used, _SHORTEST_WAIT))
            now = time.monotonic(), time.process_time(), self._own_cpu()
            elapsed, everyone, own = (max(a - b, 0) for a, b in zip(now, before, strict=True))
            used += max(own, elapsed - (everyone - own) / _SMALLEST_SHARE)
            before = now
        deadline.reschedule(0)

    def _own_cpu(self) -> float:
        with suppress(psutil.Error):
            for thread in psutil.Process().threads():
                if thread.id == self._thread:
                    return float(thread.user_time + thread.system_time)
        return 0
