"""On Ctrl-C, LangGraph waits for its threads. Running it in another thread lets us stop them."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import ContextVar, copy_context
from typing import Any, TypeVar

from anyio.from_thread import BlockingPortal

T = TypeVar("T")

_BATCH_INTERRUPTED: ContextVar[Future[None]] = ContextVar("batch_interrupted")


def interruptible(chunks: Generator[Any, None, None], portal: BlockingPortal) -> Iterator[Any]:
    """Yields a graph's chunks. Ctrl-C cancels the players, who wait on this portal's loop."""

    def stop(*_: object) -> None:
        with suppress(RuntimeError):  # That match of the batch was already over.
            portal.call(portal.stop, True)

    if batch_interrupted := _BATCH_INTERRUPTED.get(None):
        batch_interrupted.add_done_callback(stop)
    context, end = copy_context(), object()
    with ThreadPoolExecutor(1) as thread:
        try:
            while (
                chunk := thread.submit(lambda: context.run(next, chunks, end)).result()
            ) is not end:
                yield chunk
        except KeyboardInterrupt:
            stop()
            raise
        finally:
            thread.submit(context.run, chunks.close)


def interruptible_batch(play_all: Callable[[], T]) -> T:
    """Runs a batch in another thread. Ctrl-C stops every match in it."""
    context, interrupted = copy_context(), Future[None]()
    context.run(_BATCH_INTERRUPTED.set, interrupted)
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(context.run, play_all).result()
        except KeyboardInterrupt:
            interrupted.set_result(None)
            raise
