"""Runs `rwars-agents` in a process of its own.

Importing LiteLLM takes seconds, so most runs are forked from a server that already has. They
note every address that they contact, and are kept to loopback.
"""

import json
import multiprocessing
import os
import resource
import subprocess
import sys
import time
from dataclasses import dataclass
from itertools import count
from pathlib import Path

COMMAND = Path(sys.executable).with_name("rwars-agents")
PATIENCE = 900  # A guard against hangs, not a measure of speed.

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        "robotwars_agents.models.attempt",
        "robotwars_agents.cli.playing",
        "robotwars_agents.cli.evaluating",
        "robotwars_agents.match.graph",
        "robotwars_agents.tracing.export",
        "openai.resources",
    ]
)


@dataclass
class Done:
    code: int
    out: str
    err: str
    contacted: set

    @property
    def json(self):
        return json.loads(self.out)

    def lines(self, prefix):
        return [line for line in self.err.splitlines() if line.startswith(prefix)]

    def refusal(self):
        """The one line with which bad input is turned away."""
        assert (self.code, self.out) == (2, ""), self
        [line] = self.err.splitlines()
        assert line.startswith("error: ")
        return line

    def stop(self):
        assert self.code == 1 and "Traceback" not in self.err, self
        [line] = self.lines("stopped: ")
        return line


class Running:
    def __init__(self, arguments, env, cwd, logs, stdin, file_size_limit):
        self._logs = logs
        logs.mkdir(parents=True)
        (logs / "in").write_bytes(stdin)
        (logs / "err").touch()
        self._process = _FORKS.Process(
            target=_main, args=(arguments, env, cwd, logs, file_size_limit)
        )
        self._process.start()
        self.pid = self._process.pid

    def signal(self, number):
        os.kill(self._process.pid, number)

    def has_said(self, words):
        return words in self.said()

    def said(self):
        return (self._logs / "err").read_text()

    def wait(self):
        self._process.join(PATIENCE)
        if self._process.is_alive():
            self._process.kill()
            raise TimeoutError((self._logs / "err").read_text())
        out, err, contacted = ((self._logs / n).read_text() for n in ("out", "err", "contacted"))
        return Done(self._process.exitcode, out, err, set(contacted.split()))


def _main(arguments, env, cwd, logs, file_size_limit):
    from robotwars_agents.cli import main

    kept = {name: value for name, value in os.environ.items() if name.startswith("LITELLM_")}
    os.environ.clear()
    os.environ.update(kept | env)
    os.chdir(cwd)
    os.dup2(os.open(logs / "in", os.O_RDONLY), 0)
    sys.stdin = open(0)  # noqa: SIM115
    for descriptor, name in ((1, "out"), (2, "err")):
        os.dup2(os.open(logs / name, os.O_WRONLY | os.O_CREAT), descriptor)
    contacted = (logs / "contacted").open("w", buffering=1)

    def watch(event, args):
        if event in ("socket.connect", "socket.getaddrinfo"):
            host, port = (args[1] if event == "socket.connect" else args)[:2]
            print(f"{host}:{port}", file=contacted)
            if host != "127.0.0.1":
                raise PermissionError(f"tests stay on loopback, not {host}")

    sys.addaudithook(watch)
    if file_size_limit:
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_size_limit, file_size_limit))
    sys.argv = ["rwars-agents", *arguments]
    main()


class Command:
    def __init__(self, cwd, logs):
        self.cwd, self._logs, self._numbers = cwd, logs, count()
        self.env = dict(os.environ)

    def start(self, *arguments, stdin=b"", file_size_limit=None):
        logs = self._logs / str(next(self._numbers))
        return Running(list(map(str, arguments)), self.env, self.cwd, logs, stdin, file_size_limit)

    def __call__(self, *arguments, **options):
        return self.start(*arguments, **options).wait()

    def cold(self, *arguments):
        """The installed script, started from nothing."""
        return self.program(COMMAND, *arguments)

    def program(self, *arguments):
        done = subprocess.run(
            list(map(str, arguments)),
            env=self.env,
            cwd=self.cwd,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        return Done(done.returncode, done.stdout, done.stderr, set())


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.002)
