"""The Dask cluster behind `workers`. It runs in a helper process, which is this module.

In the caller's process, Dask would import the caller's main script again in every worker.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from tempfile import TemporaryDirectory, TemporaryFile

import dask
from distributed import LocalCluster, Security

from robotwars_agents.errors import Stop
from robotwars_agents.models.embedded.server import THREADS, threads
from robotwars_agents.models.threads import in_own_thread

_CONFIG: dict[str, object] = {
    "distributed.scheduler.worker-ttl": None,  # A worker on this machine is slow, never cut off.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    "distributed.nanny.pre-spawn-environ": {},  # It would hold the embedded model to one thread.
    "distributed.admin.low-level-log-length": 10,
    "distributed.admin.system-monitor.interval": "10s",
    "distributed.admin.tick.interval": "1s",
}


@asynccontextmanager
async def local_cluster(workers: int) -> AsyncIterator[tuple[str, Security]]:
    """Gives the cluster's address, and the one-off TLS key that keeps other users out of it."""
    command = [sys.executable, "-P", "-m", __name__, str(workers)]
    env = os.environ | {THREADS: str(max(1, threads() // workers))}  # Each has its own model.
    with TemporaryFile() as errors:
        # In a session of its own, so that Ctrl-C reaches only the harness.
        helper = subprocess.Popen(  # noqa: ASYNC220
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=env,
            start_new_session=True,
        )
        try:
            assert helper.stdout
            line = await in_own_thread(helper.stdout.readline)
            if not line:
                errors.seek(0)
                last_output = errors.read()[-500:].decode(errors="replace")
                raise Stop(f"the workers did not start: {last_output}")
            yield pickle.loads(bytes.fromhex(line.decode()))
        finally:
            await in_own_thread(helper.communicate)  # This closes its input, which ends it.


def _serve(workers: int) -> None:
    with TemporaryDirectory() as scratch, dask.config.set(_CONFIG, temporary_directory=scratch):
        security = Security.temporary()
        with LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=0,
            host="127.0.0.1",
            security=security,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            worker_dashboard_address=None,
        ) as cluster:
            print(pickle.dumps((cluster.scheduler_address, security)).hex(), flush=True)
            sys.stdin.read()  # It returns when the harness closes the pipe, or is killed.


if __name__ == "__main__":
    _serve(int(sys.argv[1]))
