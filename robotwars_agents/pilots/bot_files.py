"""Python bot files: finding them, and talking to the process in which each one runs."""

import inspect
import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from hashlib import sha256
from modulefinder import ModuleFinder
from pathlib import Path
from typing import Any

import psutil

from robotwars_agents.errors import InputError, Stop, option
from robotwars_agents.files.text import unreadable
from robotwars_agents.games.protocol import AnyGame, Json
from robotwars_agents.pilots.entrant import Entrant

MAX_BOT_BYTES = 1_000_000

_LEAST_TIME_TO_LOAD = 10  # A short deadline is meant for decisions, not for starting Python.
_POLL_SECONDS = 0.05
_HOST = Path(__file__).with_name("bot_process.py")


@dataclass(frozen=True)
class BotFile:
    """A bot's code, read once so that an edit changes no match of an evaluation under way."""

    path: Path
    code: bytes
    fingerprint: str
    has_helpers: bool


@dataclass(frozen=True)
class BotResponse:
    """What came of one request to a bot's process."""

    said: str | None = None
    raised: str | None = None
    late: bool = False
    printed: str = ""


def bot_paths(place: Path) -> list[Path]:
    """The bot files in a folder, or the one file that was named."""
    try:
        if not place.is_dir():
            return [place]
        found = [p for p in sorted(place.iterdir()) if _is_python(p) and p.name[0] not in "_."]
    except OSError as error:
        raise unreadable(place, error) from None
    if not found:
        raise InputError(f"{place}: holds no bots; add a .py file whose name starts with no _")
    return found


def read_bot(path: Path) -> BotFile:
    """Reads a bot file. The fingerprint also covers what it imports from its own folder."""
    try:
        if not _is_python(path):
            problem = "is not a .py file" if path.exists() else "there is no such file or folder"
            raise InputError(f"{path}: {problem}; check the path")
        if path.stat().st_size > MAX_BOT_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_BOT_BYTES:,} bytes")
        code, helpers = path.read_bytes(), _helpers(path)
        digest = sha256(b"\0".join([code, *(helper.read_bytes() for helper in helpers)]))
    except OSError as error:
        raise unreadable(path, error) from None
    return BotFile(path.absolute(), code, digest.hexdigest()[:12], bool(helpers))


def attach_bot_files(players: Iterable[Entrant], places: Iterable[Path]) -> None:
    """Gives recorded players their code again. A record alone never causes a file to be run."""
    files = [read_bot(path) for place in places for path in bot_paths(place)]
    for player in players:
        if player.kind == "file":
            wanted = Path(player.source).name, player.fingerprint
            same = [file for file in files if (file.path.name, file.fingerprint) == wanted]
            same.sort(key=lambda file: file.path != Path(player.source).absolute())
            if files and not same:
                raise InputError(
                    f"{option('bots')}: holds no {player.source} as it was when play began; "
                    "change it back, or start again"
                )
            player.given = next(iter(same), None)


def failure_to_load(file: BotFile, game: AnyGame, timeout: float) -> str | None:
    """Loads a bot once, and says why that failed if it did."""
    with closing(BotProcess(file, game)) as process:
        return process.load(0, timeout)


class BotProcess:
    """The process that runs one bot. Its methods block until `close` is called from any thread."""

    def __init__(self, file: BotFile, game: AnyGame) -> None:
        self._file, self._view = file, type(game).view
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-B", "-P", _HOST],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"PYTHONHASHSEED": "0"},  # Or the order of a set would vary.
                start_new_session=True,  # Ctrl-C is for the match to handle.
            )
        except OSError as error:
            raise Stop(f"cannot start a process for {file.path} ({error.strerror})") from None

    @property
    def is_running(self) -> bool:
        return self._process.returncode is None

    def load(self, seed: int, timeout: float) -> str | None:
        """Runs the bot's file, and says why that failed if it did."""
        seconds = max(timeout, _LEAST_TIME_TO_LOAD)
        view = {"view_file": inspect.getfile(self._view), "view": self._view.__name__}
        code = self._file.code.decode("latin-1")  # Python itself reads the encoding.
        answer = self._exchange({"code": code, "seed": seed, **view}, seconds)
        return f"it did not load in {seconds:g} s" if answer.late else answer.raised

    def decide(self, observation: Json, seed: int, timeout: float) -> BotResponse:
        return self._exchange({"observation": observation, "seed": seed}, timeout)

    def close(self) -> None:
        self._kill()
        self._process.wait()
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):
                pipe.close()

    def _kill(self) -> None:
        if self.is_running and hasattr(os, "killpg"):  # Its children hold our pipe open too.
            with suppress(OSError):
                os.killpg(self._process.pid, 9)
        self._process.kill()

    def _exchange(self, request: dict[str, Any], seconds: float) -> BotResponse:
        ours, theirs, late = self._process.stdin, self._process.stdout, threading.Event()
        assert ours and theirs

        def watch() -> None:
            if _outlasts(self._process.pid, seconds, answered):
                late.set()
                self._kill()

        answered = threading.Event()
        threading.Thread(target=watch, daemon=True).start()
        try:
            ours.write(json.dumps(request | {"path": str(self._file.path)}).encode() + b"\n")
            ours.flush()
            said = BotResponse(**json.loads(theirs.readline(MAX_BOT_BYTES)))
            if not late.is_set():
                return said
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
    with suppress(psutil.Error):  # The process has ended.
        process = psutil.Process(pid)
        cpu = sum(process.cpu_times()[:2])
        while seconds > 0 and not answered.wait(_POLL_SECONDS):
            before, cpu = cpu, sum(process.cpu_times()[:2])
            is_runnable = psutil.LINUX and process.status() == psutil.STATUS_RUNNING
            seconds -= cpu - before if is_runnable else _POLL_SECONDS
    return seconds <= 0 and not answered.is_set()


class _Finder(ModuleFinder):
    def import_module(self, partname: str, fqname: str, parent: Any) -> Any:
        try:
            return super().import_module(partname, fqname, parent)
        except AttributeError:  # ModuleFinder raises this for a folder with no __init__.py.
            package: Any = self.add_module(fqname)
            places = parent.__path__ if parent else self.path
            package.__path__ = [str(Path(place, partname)) for place in places]
            return package


def _helpers(path: Path) -> list[Path]:
    """The files that a bot imports from its folder, found without running it."""
    finder = _Finder([str(path.parent)], excludes=list(sys.stdlib_module_names))
    with suppress(SyntaxError, ValueError, ImportError, RecursionError):  # Loading reports these.
        finder.run_script(str(path))
    files = (getattr(module, "__file__", None) for module in finder.modules.values())
    return sorted({Path(file) for file in files if file} - {path})


def _is_python(path: Path) -> bool:
    return path.suffix.lower() == ".py" and path.is_file()
