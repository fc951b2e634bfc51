"""A real Dask scheduler and workers on loopback, forked so that none imports LiteLLM again."""

import os
import socket
import sys
from contextlib import ExitStack

import dask
from dask.__main__ import main
from distributed import Client

from tests.support.command import FORKS, take_over


def _dask(arguments, env, folder):
    take_over(env, folder)
    os.dup2(os.open("log", os.O_WRONLY | os.O_CREAT), 2)
    dask.config.refresh()

    sys.argv = ["dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
    sys.argv += "--dashboard-address", "127.0.0.1:0"
    main()


class Cluster(ExitStack):
    """Each worker has a folder and a key of its own, and one thread."""

    def __init__(self, folder, env):
        super().__init__()
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.folder, self.address, self.env, self.workers = (
            folder,
            f"tcp://127.0.0.1:{port}",
            env,
            {},
        )
        self.scheduler = self._start("scheduler", "scheduler", "--port", str(port))

    def add(self, *names, **env):
        for name in names:
            arguments = "worker", self.address, "--no-nanny", "--nthreads", "1", "--name", name
            self.workers[name] = self._start(name, *arguments, **env)
        with self.client() as client:
            client.wait_for_workers(sum(each.is_alive() for each in self.workers.values()), 120)
        return self

    def client(self):
        return Client(self.address, timeout=120, set_as_default=False)

    def _start(self, name, *arguments, **env):
        (folder := self.folder / name).mkdir()
        own = {"OPENAI_API_KEY": f"key-of-{name}", "TMPDIR": str(folder)}
        process = FORKS.Process(target=_dask, args=(arguments, self.env | own | env, folder))
        process.start()
        self.callback(process.join), self.callback(process.kill)
        return process


def worker_of(call):
    return call.headers["authorization"].removeprefix("Bearer key-of-")
