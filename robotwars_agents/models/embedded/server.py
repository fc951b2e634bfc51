"""Runs a GGUF model behind llama.cpp's server, on loopback, for every match that needs it."""

import asyncio
import atexit
import os
import secrets
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import psutil

from robotwars_agents.errors import InputError, Stop, option
from robotwars_agents.models.exchange import Request

THREADS = "RWARS_THREADS"
CONTEXT_TOKENS = 4096
_MAX_SLOTS = 8

# A server stops when the last reference to it goes, which is the library's only way to stop it.
_running: "WeakValueDictionary[str, EmbeddedServer]" = WeakValueDictionary()
_latest: list["EmbeddedServer"] = []  # Kept for the next match, with its cached prompts.
_starting = threading.Lock()
_answering = threading.Lock()
atexit.register(_latest.clear)


def check_installed() -> None:
    """Raises InputError where llama.cpp was left out, since it has no wheel for this system."""
    if not find_spec("xllamacpp"):
        raise InputError(
            "the embedded model needs xllamacpp, which is not installed here; choose another with "
            f"{option('model')}, such as ollama/llama3.2, or run `pip install xllamacpp`, "
            "which needs a C++ compiler"
        )


def threads() -> int:
    """RWARS_THREADS, or else one for each physical core that this process may use."""
    chosen = os.environ.get(THREADS, "")
    if chosen.isdecimal() and int(chosen) > 0:
        return int(chosen)
    from dask.system import cpu_count  # It knows of affinity and of a container's quota.

    return int(min(cpu_count(), psutil.cpu_count(logical=False) or cpu_count()))


def serve(identity: str, weights: Path, warriors: int) -> "EmbeddedServer":
    """A server for this model with a slot for each warrior, reusing one if it can."""
    slots = min(warriors, _MAX_SLOTS)
    with _starting:
        server = _running.get(identity)
        if server is None or server.slots < slots:
            # Dropping these references lets an unused server stop before the new one starts.
            del server
            _latest.clear()
            server = _running[identity] = EmbeddedServer(weights, slots, threads())
        _latest[:] = [server]
        return server


@asynccontextmanager
async def exclusive_use() -> AsyncIterator[None]:
    """Waits until no embedded model is answering on another event loop."""
    while not _answering.acquire(blocking=False):  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    try:
        yield
    finally:
        _answering.release()


class EmbeddedServer:
    """One llama.cpp server, which answers only to a random key."""

    def __init__(self, weights: Path, slots: int, cores: int) -> None:
        # Spinning threads are five times slower on a busy machine. The library reads this variable
        # when it loads.
        os.environ.setdefault("OMP_WAIT_POLICY", "passive")
        import xllamacpp

        self._key = secrets.token_hex(16)
        self.slots = slots
        params = xllamacpp.CommonParams()
        params.model.path = str(weights)
        params.hostnames = ["127.0.0.1"]
        params.api_keys = [self._key]
        params.n_parallel = slots
        params.cpuparams.n_threads = cores
        params.cpuparams_batch.n_threads = cores
        params.n_ctx = CONTEXT_TOKENS * slots
        params.cache_ram_mib = 0
        params.flash_attn_type = 0  # Flash attention is slower on a CPU for prompts this short.
        params.enable_reasoning = 0
        params.ui = False
        params.verbosity = -1
        try:
            self._server = xllamacpp.Server(params)
        except RuntimeError:
            raise Stop(
                f"llama.cpp cannot load {weights}; delete the file if it is damaged"
            ) from None

    @property
    def target(self) -> dict[str, str]:
        """The arguments with which LiteLLM reaches this server."""
        address = f"{self._server.listening_address}/v1"
        return {"model": "openai/embedded", "api_base": address, "api_key": self._key}

    def options(self, request: Request, number: int) -> dict[str, Any]:
        """What only llama.cpp takes in a request's body. `number` tells warriors apart."""
        # A slot of its own keeps each warrior's system prompt in the cache.
        slot = number % self.slots
        return {"id_slot": slot, "seed": request.seed % 2**31, "grammar": request.grammar}
