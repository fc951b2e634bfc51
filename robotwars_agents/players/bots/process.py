"""Starts the process in which a Python bot runs, and talks to it."""

import inspect
import json
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from robotwars_agents.errors import Stop
from robotwars_agents.games.protocol import AnyGame, Json
from robotwars_agents.players.bots.code import BotFile
from robotwars_agents.players.child_process import ChildProcess

_LEAST_TIME_TO_LOAD = 10  # A short deadline is meant for decisions, not for starting Python.
_LONGEST_ANSWER = 1_000_000  # in bytes
_POLL_SECONDS = 0.05
_HOST = str(Path(__file__).with_name("bot_host.py"))


@dataclass(frozen=True)
class BotResponse:
    """What came of one request to a bot's process."""

    said: str | None = None
    raised: str | None = None
    late: bool = False
    printed: str = ""
    opened: Sequence[str] = ()  # the files of code that it loaded meanwhile


def failure_to_load(file: BotFile, game: AnyGame, timeout: float) -> str | None:
    """Loads a bot once, and says why that failed if it did."""
    with closing(BotProcess(file, game)) as process:
        return process.load(0, timeout).raised


class BotProcess:
    """The process that runs one bot.

    Its methods block, but a call to `close` from any thread makes them return.
    """

    def __init__(self, file: BotFile, game: AnyGame) -> None:
        self._file = file
        self._view = type(game).view
        try:
            # With no fixed hash seed, the order of a set would vary.
            self._process = ChildProcess(
                [sys.executable, "-B", "-P", _HOST], {"PYTHONHASHSEED": "0"}
            )
        except OSError as error:
            raise Stop(f"cannot start a process for {file.path} ({error.strerror})") from None

    @property
    def is_running(self) -> bool:
        return self._process.is_running

    def load(self, seed: int, timeout: float) -> BotResponse:
        """Runs the bot's file. If that failed, `raised` says why."""
        seconds = max(timeout, _LEAST_TIME_TO_LOAD)
        view = {"view_file": inspect.getfile(self._view), "view": self._view.__name__}
        code = self._file.code.decode("latin-1")  # Python itself reads the encoding.
        answer = self._exchange({"code": code, "seed": seed, **view}, seconds)
        return BotResponse(raised=f"it did not load in {seconds:g} s") if answer.late else answer

    def decide(self, observation: Json, seed: int, timeout: float) -> BotResponse:
        return self._exchange({"observation": observation, "seed": seed}, timeout)

    def close(self) -> None:
        self._process.close()

    def _exchange(self, request: dict[str, Any], seconds: float) -> BotResponse:
        """Sends a request and reads its answer. The process is closed if it is late or fails."""
        process = self._process
        late = threading.Event()
        answered = threading.Event()

        def watch() -> None:
            if _outlasts(process.pid, seconds, answered):
                late.set()
                process.kill()

        threading.Thread(target=watch, daemon=True).start()
        try:
            process.write(json.dumps(request | {"path": str(self._file.path)}).encode() + b"\n")
            line = process.output.readline(_LONGEST_ANSWER)
            response = BotResponse(**json.loads(line))
            if not late.is_set():
                return response
        except (OSError, ValueError, TypeError):
            pass
        finally:
            answered.set()
        self.close()
        return BotResponse(late=True) if late.is_set() else BotResponse(raised="its process ended")


def _outlasts(pid: int, seconds: float, answered: threading.Event) -> bool:
    """Whether a process takes longer than this. Its waits for a free core do not count.

    Many matches run at once, and our own load must not make a bot late. Only Linux tells a process
    that waits for a core from one that sleeps, so other systems count all the time.
    """
    threads = dict(_threads(pid))
    while seconds > 0 and not answered.wait(_POLL_SECONDS):
        cpu_before = {tid: thread.cpu for tid, thread in threads.items()}
        threads = dict(_threads(pid))
        cpu = sum(thread.cpu - cpu_before.get(tid, 0) for tid, thread in threads.items())
        is_runnable = any(thread.is_runnable for thread in threads.values())
        # A little always counts, since a child that has come and gone shows no CPU time.
        used = min(max(cpu, _POLL_SECONDS / 100), _POLL_SECONDS)
        seconds -= used if is_runnable else _POLL_SECONDS
    return seconds <= 0 and not answered.is_set()


class _Thread(NamedTuple):
    cpu: float
    is_runnable: bool


def _threads(pid: int) -> Iterator[tuple[str, _Thread]]:
    """Each thread of a process and of its descendants, by id, as Linux's /proc shows them."""
    with suppress(OSError):  # The process has ended, or this is not Linux.
        for task in Path(f"/proc/{pid}/task").iterdir():
            state, *fields = (task / "stat").read_bytes().rpartition(b")")[2].split()
            ticks = int(fields[10]) + int(fields[11])  # in user mode and in the kernel
            yield task.name, _Thread(ticks / os.sysconf("SC_CLK_TCK"), state == b"R")
            with suppress(OSError):
                for child in (task / "children").read_text().split():
                    yield from _threads(int(child))
