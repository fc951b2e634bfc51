"""Runs a GGUF model behind llama.cpp's server, on loopback, for as long as it is needed."""

import os
import secrets
from dataclasses import replace
from pathlib import Path
from typing import Any

from robotwars_agents.errors import Stop
from robotwars_agents.models.exchange import Request
from robotwars_agents.models.routes import Route

CONTEXT_TOKENS = 4096
_MAX_SLOTS = 8


class EmbeddedServer:
    def __init__(self, weights: Path, warriors: int) -> None:
        # Spinning threads are five times slower on a busy machine. Read when the library loads.
        os.environ.setdefault("OMP_WAIT_POLICY", "passive")
        import xllamacpp

        self._key = secrets.token_hex(16)
        self._slots = min(warriors, _MAX_SLOTS)
        self._seats: dict[str, int] = {}
        params = xllamacpp.CommonParams()
        params.model.path = str(weights)
        params.hostnames = ["127.0.0.1"]
        params.api_keys = [self._key]
        params.n_parallel = self._slots
        params.n_ctx = CONTEXT_TOKENS * self._slots
        params.cache_ram_mib = 0
        params.flash_attn_type = 0  # Slower on a processor at these lengths.
        params.enable_reasoning = 0
        params.ui = False
        params.verbosity = -1
        try:
            self._server = xllamacpp.Server(params)
        except RuntimeError:
            raise Stop(
                f"llama.cpp cannot load {weights}; delete the file if it is damaged"
            ) from None

    def reroute(self, route: Route) -> Route:
        address = f"{self._server.listening_address}/v1"
        target = {"model": "openai/embedded", "api_base": address, "api_key": self._key}
        return replace(route, params=route.params.model_copy(update=target))

    def options(self, request: Request) -> dict[str, Any]:
        """What only this server takes."""
        # A slot of its own keeps each warrior's system prompt in the cache.
        slot = self._seats.setdefault(request.warrior, len(self._seats) % self._slots)
        grammar = f'root ::= " " action\n{request.grammar}'
        return {"extra_body": {"id_slot": slot, "seed": request.seed % 2**31, "grammar": grammar}}

    def close(self) -> None:
        del self._server  # The library's only way to stop it.
