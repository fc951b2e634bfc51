"""Workers on a dask.distributed cluster.

Each is called directly, not sent tasks. A task would hold a thread slot while it waits for a
model, and the scheduler could move it to a worker that has no share of the budget.
"""

import asyncio
import pickle
from collections.abc import Mapping
from concurrent.futures import CancelledError
from functools import partial
from typing import Any

from robotwars_agents.errors import InputError
from robotwars_agents.evaluation.crews import shift
from robotwars_agents.evaluation.crews.protocol import FORESEEN, Worker, WorkerLost

_SECONDS_TO_CONNECT = 15


class Cluster:
    shares_disk = False
    patience = 20.0
    all_lost = "no worker answers; check them and their scheduler"

    def __init__(self, address: str) -> None:
        if not address.strip():  # Dask would start a cluster of its own.
            raise InputError("--cluster is empty; give the scheduler's address")
        self._address = address.strip()
        self._client: Any = None

    def start(self, most: int) -> Mapping[str, Worker]:
        try:
            from distributed import Client
            from distributed.comm.addressing import get_address_host_port
        except ModuleNotFoundError:
            raise InputError("--cluster needs: pip install 'robotwars-agents[cluster]'") from None
        place = f"--cluster {self._address}"
        try:
            get_address_host_port(self._address)  # A client that fails on this cannot be closed.
        except ValueError:
            raise InputError(f"{place}: should be like tcp://HOST:8786") from None
        try:
            self._client = Client(self._address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"{place}: no scheduler answers ({error}); check the address"
            ) from None
        try:
            self._client.wait_for_workers(1, _SECONDS_TO_CONNECT)
        except TimeoutError:
            raise InputError(f"{place}: has no workers; start some with `dask worker`") from None
        addresses = sorted(self._client.nthreads())[:most]
        return {f"the worker at {address}": partial(self._call, address) for address in addresses}

    def close(self) -> None:
        if self._client:
            self._client.close()

    def _call(self, worker: str, *request: Any) -> Any:
        try:
            # As bytes, or dask would look inside the arguments and the answer for its own types.
            answer = self._client.run(_on_worker, pickle.dumps(request), workers=[worker])[worker]
        except ModuleNotFoundError as error:
            raise InputError(f"{error}; install robotwars-agents there") from None
        except (OSError, KeyError, CancelledError):
            raise WorkerLost from None
        if isinstance(value := pickle.loads(answer), Exception):
            raise value
        return value


async def _on_worker(request: bytes) -> bytes:
    try:
        return pickle.dumps(await asyncio.wrap_future(shift.call(*pickle.loads(request))))
    except FORESEEN as error:  # Raised, dask would log it as a crash.
        return pickle.dumps(error)
