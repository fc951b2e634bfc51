"""Runs an expert's slow work in other processes, one a core, so that it holds up no call in flight.

Run as a module, this is one of those processes.
"""

import os
import pickle
import sys
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache, lru_cache
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from robotwars_agents.errors import GameError, InputError, Stop
from robotwars_agents.games import GAMES
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.experts.expert import Analysis
from robotwars_agents.games.own.source import GameSource
from robotwars_agents.games.protocol import AnyGame, Json
from robotwars_agents.games.registry import add_game
from robotwars_agents.models.threads import DaemonExecutor
from robotwars_agents.players.child_process import ChildProcess

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

# Each process has one core, so NumPy is not to start threads of its own.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}

T = TypeVar("T")


def decision_of(game: AnyGame, bot: str, observation: Json, chance: Chance) -> Future[str]:
    """What one of the expert's bots replies. The future raises Stop if that cannot be had."""
    return on_another_core(_decide, game, bot, observation, chance)


def analysis_of(game: AnyGame, observation: Json, action: str | None) -> Future[Analysis]:
    """The expert's analysis of one decision. The future raises Stop if that cannot be had."""
    return on_another_core(_analyse, game, observation, action)


def on_another_core(task: Callable[..., T], game: AnyGame, *arguments: object) -> Future[T]:
    """Runs `task(game, *arguments)` in another process. The task must be a top-level function."""
    return _processes_of(os.getpid()).submit(game, task, arguments)


class _Processes:
    """A pool of processes. It grows only when all are busy, so a lone match needs only one."""

    def __init__(self) -> None:
        self._threads = DaemonExecutor(CORES)
        self._idle: SimpleQueue[ChildProcess] = SimpleQueue()

    def submit(self, game: AnyGame, task: object, arguments: tuple[object, ...]) -> Future[Any]:
        return self._threads.submit(self._ask, game, task, arguments)

    def _ask(self, game: AnyGame, task: object, arguments: tuple[object, ...]) -> Any:
        try:
            source = game.source.packed if game.source else game.name
        except InputError as error:
            raise GameError(str(error)) from None
        settings = game.settings.model_dump_json()
        child = None
        try:
            child = self._idle_or_new()
            child.write(pickle.dumps((source, settings, game.version, task, arguments)))
            problem, result = pickle.load(child.output)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            why = _why_it_ended(child) if child else error
            raise Stop(f"the expert's process failed: {why}") from None
        self._idle.put(child)
        if problem:
            raise GameError(problem)
        return result

    def _idle_or_new(self) -> ChildProcess:
        try:
            return self._idle.get_nowait()
        except Empty:
            return ChildProcess([sys.executable, "-P", "-m", __name__], _ONE_THREAD)


@cache
def _processes_of(pid: int) -> _Processes:
    """The pool of the process with this id. A fork inherits no threads, so it needs its own."""
    return _Processes()


def _why_it_ended(child: ChildProcess) -> str:
    """Closes a failed process, and gives its last line of error output or else its exit code."""
    child.close()
    last_line = child.errors.decode(errors="replace").strip().rpartition("\n")[2]
    return last_line or f"it ended with the code {child.wait()}"


@lru_cache(maxsize=8)
def _game(source: str | bytes, settings: str, version: int) -> AnyGame:
    kind = GAMES[source] if isinstance(source, str) else add_game(GameSource.unpack(source))
    game = kind(kind.Settings.model_validate_json(settings))
    game.version = version
    if not game.expert:
        raise GameError(game.why_no_expert)
    return game


def _decide(game: AnyGame, bot: str, observation: Json, chance: Chance) -> str:
    reply, _ = game.builtin_bots[bot].decide(observation, None, chance)
    return reply


def _analyse(game: AnyGame, observation: Json, action: str | None) -> Analysis:
    assert game.expert
    return game.expert.analyst().analyse(observation, action)


def _serve() -> None:
    """Answers each pickled request with a problem or a result, until standard input closes."""
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # A user's game may print.
    requests = os.fdopen(sys.stdin.fileno(), "rb")
    while requests.peek():
        source, settings, version, task, arguments = pickle.load(requests)
        reply: tuple[str | None, object]
        try:
            reply = None, task(_game(source, settings, version), *arguments)
        except (InputError, GameError) as error:
            reply = str(error), None
        replies.write(pickle.dumps(reply))
        replies.flush()


if __name__ == "__main__":
    _serve()
    os._exit(0)  # A user's game may have left a thread running, as a chess engine does.
