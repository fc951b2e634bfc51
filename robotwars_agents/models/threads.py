"""Waiting for other people's code, which may block."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import Executor, Future
from contextvars import Context, copy_context
from functools import cache, partial
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any, ParamSpec, TypeVar

from robotwars_agents.errors import CallRefused

P = ParamSpec("P")
T = TypeVar("T")

_starting = Lock()


async def in_own_thread(work: Callable[[], T]) -> T:
    """Runs blocking work in a daemon thread, so it never queues and never blocks an exit."""
    done: Future[T] = Future()
    Thread(target=copy_context().run, args=(_run_into_future, done, work), daemon=True).start()
    return await asyncio.wrap_future(done)


class DaemonExecutor(Executor):
    """Runs work in order on a few threads. Unlike ThreadPoolExecutor, it never blocks an exit."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        # A None in the queue ends one thread.
        self._waiting: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        for _ in range(threads):
            Thread(target=self._work, name="robotwars-agents", daemon=True).start()

    def submit(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        done: Future[T] = Future()
        self._waiting.put((done, partial(copy_context().run, work, *args, **kwargs)))
        return done

    def shutdown(self, wait: bool = False, *, cancel_futures: bool = False) -> None:
        """Tells the threads to end once the work is done, and returns without waiting."""
        for _ in range(self._threads):
            self._waiting.put(None)

    def _work(self) -> None:
        while task := self._waiting.get():
            done, work = task
            _run_into_future(done, work)


def _run_into_future(done: Future[T], work: Callable[[], T]) -> None:
    if not done.set_running_or_notify_cancel():
        return
    try:
        done.set_result(work())
    except Exception as error:
        # An asyncio future refuses a StopIteration, and would wait for ever.
        done.set_exception(_as_runtime_error(error) if isinstance(error, StopIteration) else error)
    except BaseException as error:
        done.set_exception(_as_runtime_error(error))


def _as_runtime_error(error: BaseException) -> RuntimeError:
    wrapped = RuntimeError(repr(error))
    wrapped.__cause__ = error
    return wrapped


async def on_background_loop(work: Coroutine[Any, Any, T]) -> T:
    """Awaits other people's asynchronous code on a loop that it may block, and that outlasts a run.

    A client that has been awaited on one loop fails on the next.
    """
    return await asyncio.wrap_future(run_on_background_loop(work))


def run_on_background_loop(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Starts work on the loop of `on_background_loop`, from any thread."""
    with _starting:
        loop = _background_loop()
    return asyncio.run_coroutine_threadsafe(without_exit(work), loop)


def is_background_loop(loop: asyncio.AbstractEventLoop) -> bool:
    """Whether this is the loop of `on_background_loop`."""
    has_started = _background_loop.cache_info().currsize > 0
    return has_started and loop is _background_loop()


async def without_exit(work: Coroutine[Any, Any, T]) -> T:
    """Awaits other people's code, and turns its `sys.exit` into an ordinary error."""
    try:
        return await work
    except SystemExit as error:  # It would end the loop.
        raise _as_runtime_error(error) from error


def _report_unless_refused(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Logs an unhandled exception, unless it is a refused call.

    A refused call may end a task that nobody awaits. The run has already said why it stopped.
    """
    if not isinstance(context.get("exception"), CallRefused):
        loop.default_exception_handler(context)


@cache
def _background_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    loop.set_exception_handler(_report_unless_refused)
    thread = Thread(target=loop.run_forever, name="robotwars-agents", daemon=True)
    # The thread serves every agent, so it must not inherit the first one's context.
    Context().run(thread.start)
    return loop
