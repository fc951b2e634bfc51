"""Runs `rwars-agents` in a process of its own.

Importing LiteLLM takes seconds, so most runs are forked from a server that already has. They
note every address that they contact, and are kept to loopback.
"""

import inspect
import json
import multiprocessing
import os
import resource
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, redirect_stderr, redirect_stdout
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
# Guards against hangs, not measures of speed.
PATIENCE = 900  # for a whole command, which may have minutes of work to do
SOON = 60  # for what takes a moment if all is well, and might otherwise never happen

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

    def until(self, condition, or_else=None):
        """Like `until`, but it fails at once if the command ends first."""

        def is_met():
            has_ended = not self._process.is_alive()
            if condition():
                return True
            assert not has_ended, f"the command ended, and {or_else or _unmet(condition)}"
            return False

        try:
            until(is_met, or_else or _unmet(condition))
        except AssertionError as failure:
            failure.add_note(f"The command said:\n{self.said()}")
            raise

    def until_said(self, words):
        self.until(lambda: self.has_said(words), f"it did not say {words!r}")

    def wait(self, or_else=None):
        """Give `or_else` if the fault that is tested for would keep it running. It has `SOON`."""
        seconds = SOON if or_else else PATIENCE
        self._process.join(seconds)
        if self._process.is_alive():
            self._process.kill()
            problem = or_else or "the command did not end"
            raise AssertionError(f"after {seconds} s, {problem}. It said:\n{self.said()}")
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

    def __call__(self, *arguments, or_else=None, **options):
        return self.start(*arguments, **options).wait(or_else)

    def python(self, code, or_else=None):
        return Running(self, code, self._next_logs()).wait(or_else)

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


def until(condition, or_else=None):
    """For the test's own thread. A script or a player waits through `holding`."""
    deadline = time.monotonic() + SOON
    while not condition():
        assert time.monotonic() < deadline, f"after {SOON} s, {or_else or _unmet(condition)}"
        time.sleep(0.002)


def _unmet(condition):
    written = inspect.getsource(condition) if inspect.isfunction(condition) else repr(condition)
    return f"this wait was in vain: {' '.join(written.split())}"


@contextmanager
def holding(or_else):
    """Gives `hold`, which keeps a script or a player waiting for a condition or the block's end.

    A failure in its thread would only be tried again. So a hold that lasts for `SOON` lets all go,
    and the block fails as it ends.
    """
    let_go, ran_out = threading.Event(), threading.Event()

    def hold(condition=lambda: False):
        deadline = time.monotonic() + SOON
        while not (condition() or let_go.wait(0.002)):
            if time.monotonic() > deadline:
                ran_out.set(), let_go.set()
        return True

    try:
        yield hold
    finally:
        let_go.set()
        assert not ran_out.is_set(), f"after {SOON} s, {or_else}"
