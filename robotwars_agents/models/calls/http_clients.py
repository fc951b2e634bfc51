"""The HTTP clients that LiteLLM sends through, which last as long as their event loop."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Any

from robotwars_agents.models.calls.routes import Route
from robotwars_agents.models.quiet_litellm import litellm

# LiteLLM is moving its providers to Rust, where the wire cannot see them, but keeps a call in
# Python if it brings its own client. These are known to take one. Most others take a client of
# OpenAI's SDK, which would mean finding their addresses and credentials a second time.
_TAKE_OUR_CLIENT = {
    "anthropic",
    "bedrock",
    "gemini",
    "groq",
    "hosted_vllm",
    "ollama_chat",
    "openrouter",
}

_by_loop: dict[asyncio.AbstractEventLoop, "_LoopClients"] = {}


async def client_for(route: Route) -> Any:
    """The `client` to give LiteLLM, or None for it to make one. Either is closed with the loop."""
    loop = asyncio.get_running_loop()
    if loop not in _by_loop:
        _by_loop[loop] = _LoopClients()
        await anext(_by_loop[loop].closer)
    if route.provider not in _TAKE_OUR_CLIENT:
        return None
    ours = _by_loop[loop].ours
    verify = route.deployment.passed_on.get("ssl_verify")
    if verify not in ours:
        ours[verify] = litellm.AsyncHTTPHandler(ssl_verify=verify)
    return ours[verify]


class _LoopClients:
    """The clients that were made for one event loop."""

    def __init__(self) -> None:
        self.ours: dict[str | bool | None, Any] = {}  # by how they verify certificates
        self.closer = self._close_at_shutdown()

    async def _close_at_shutdown(self) -> AsyncGenerator[None, None]:
        """Closes the loop's clients when the loop shuts down.

        A loop has no shutdown hook, but it closes open generators, which runs this `finally`.
        """
        loop = asyncio.get_running_loop()
        try:
            yield
        finally:
            del _by_loop[loop]
            cache = litellm.in_memory_llm_clients_cache
            ending = cache.update_cache_key_with_event_loop("")
            keys = [key for key in list(cache.cache_dict) if key.endswith(ending)]
            cached = [cache.cache_dict.pop(key) for key in keys]
            for client in [*self.ours.values(), *cached]:
                with suppress(Exception):  # Not all that is cached there is an asynchronous client.
                    await client.close()
