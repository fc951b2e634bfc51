"""Runs a command's work on an event loop, and turns Ctrl-C into a clean stop."""

import asyncio
import signal
from collections.abc import Awaitable
from typing import TypeVar

from langsmith import tracing_context

from robotwars_agents.cli.output import Interrupted, say
from robotwars_agents.harness.harness import Harness
from robotwars_agents.models.stop_signal import StopSignal

T = TypeVar("T")

_GRACE_SECONDS = 5


async def until_interrupted(work: Awaitable[T], stop: StopSignal, harness: Harness) -> T:
    """The first Ctrl-C gives the replies under way a few seconds. A second one gives them up."""
    loop, reason = asyncio.get_running_loop(), Interrupted("interrupted")

    def interrupt() -> None:
        stop.set(reason, abandon=bool(stop.reason))
        loop.call_later(_GRACE_SECONDS, lambda: stop.set(reason, abandon=True))
        if not stop.is_abandoned and harness.pool.limiter.waits():
            say(f"Waiting up to {_GRACE_SECONDS} s for replies under way; Ctrl-C again gives up.")

    signals = (signal.SIGINT, signal.SIGTERM)
    before = [signal.signal(s, lambda *_: loop.call_soon_threadsafe(interrupt)) for s in signals]
    try:
        # A LANGSMITH_TRACING meant for another program must not send the match to LangSmith.
        with tracing_context(enabled=False):
            return await work
    finally:
        for number, handler in zip(signals, before, strict=True):
            signal.signal(number, handler)
