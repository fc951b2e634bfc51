"""Closes the connections that LiteLLM opened for an event loop, when that loop shuts down.

LiteLLM's own clean-up closes those of every loop, and so would cut off another match's calls, or
the host program's.
"""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress

from robotwars_agents.models.quiet_litellm import litellm

_closers: dict[asyncio.AbstractEventLoop, AsyncGenerator[None, None]] = {}


async def close_with_this_loop() -> None:
    """Arranges that for the running loop, once."""
    if (loop := asyncio.get_running_loop()) not in _closers:
        _closers[loop] = _close_at_shutdown(loop)
        await anext(_closers[loop])


async def _close_at_shutdown(loop: asyncio.AbstractEventLoop) -> AsyncGenerator[None, None]:
    """A loop has no shutdown hook, but it closes open generators, which runs this `finally`."""
    try:
        yield
    finally:
        del _closers[loop]
        cache = litellm.in_memory_llm_clients_cache
        ending = cache.update_cache_key_with_event_loop("")
        for key in [key for key in list(cache.cache_dict) if key.endswith(ending)]:
            with suppress(Exception):  # Not all that is cached there is an asynchronous client.
                await cache.cache_dict.pop(key).close()
