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
from contextlib import redirect_stderr, redirect_stdout
from contextvars import Context
from dataclasses import asdict, dataclass
from io import StringIO
from itertools import count
from multiprocessing import forkserver
from pathlib import Path
from types import ModuleType
from unittest.mock import patch

from robotwars_agents.cli import entry, output
from robotwars_agents.waits import WAITS

COMMAND = Path(sys.executable).with_name("rwars-agents")
PATIENCE = 900  # A guard against hangs, not a measure of speed.

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["tests.support.preload"])


def start_fork_server():
    """It warms up while the tests are being collected."""
    with patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parents[2])):
        forkserver.ensure_running()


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
    """A forked process, whose standard streams are files unless it is given a terminal."""

    def __init__(self, command, work, logs, stdin=b"", file_size_limit=None, terminal=None):
        self._logs = logs
        logs.mkdir(parents=True)
        (logs / "in").write_bytes(stdin)
        (logs / "out").touch(), (logs / "err").touch()
        arguments = work, command.env, command.cwd, logs, file_size_limit, WAITS, terminal
        self._process = FORKS.Process(target=_main, args=arguments)
        self._process.start()
        self.pid = self._process.pid

    def signal(self, number):
        os.kill(self._process.pid, number)

    def has_said(self, words):
        return words in self.said()

    def said(self):
        return (self._logs / "err").read_text()

    def printed(self):
        return (self._logs / "out").read_text()

    def wait(self):
        self._process.join(PATIENCE)
        if self._process.is_alive():
            self._process.kill()
            raise TimeoutError((self._logs / "err").read_text())
        out, err, contacted = ((self._logs / n).read_text() for n in ("out", "err", "contacted"))
        return Done(self._process.exitcode, out, err, set(contacted.split()))


def take_over(env, cwd):
    """Gives a forked process the test's environment and folder."""
    kept = {name: value for name, value in os.environ.items() if name.startswith("LITELLM_")}
    os.environ.clear()
    os.environ.update(kept | env)
    os.chdir(cwd)


def set_waits(waits):
    for name, value in asdict(waits).items():
        setattr(WAITS, name, value)


def _main(work, env, cwd, logs, file_size_limit, waits, terminal):
    take_over(env, cwd)
    set_waits(waits)
    for descriptor, name in enumerate(["in", "out", "err"]):
        os.dup2(os.open(terminal or logs / name, os.O_RDWR | os.O_NOCTTY), descriptor)
    sys.stdin = open(0)  # noqa: SIM115
    sys.stdout, sys.stderr = open(1, "w"), open(2, "w", buffering=1)  # noqa: SIM115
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
    if isinstance(work, str):
        exec(work, vars(sys.modules.setdefault("example", ModuleType("example"))))
    else:
        sys.argv = ["rwars-agents", *work]
        entry.main()


class Command:
    def __init__(self, cwd, logs):
        self.cwd, self._logs, self._numbers = cwd, logs, count()
        self.env = dict(os.environ)

    def start(self, *arguments, **options):
        return Running(self, list(map(str, arguments)), self._next_logs(), **options)

    def __call__(self, *arguments, **options):
        return self.start(*arguments, **options).wait()

    def python(self, code):
        return Running(self, code, self._next_logs()).wait()

    def refusal(self, *arguments):
        """The one line that bad input gets. It needs no process of its own."""
        out, err = StringIO(), StringIO()
        output.warn.cache_clear()
        with redirect_stdout(out), redirect_stderr(err), patch.dict(os.environ, self.env, True):
            code = Context().run(entry.run, list(map(str, arguments)))
        return Done(code, out.getvalue(), err.getvalue(), set()).refusal()

    def _next_logs(self):
        return self._logs / str(next(self._numbers))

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
