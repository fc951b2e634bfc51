"""Waiting for other people's blocking code."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from threading import Thread
from typing import TypeVar

T = TypeVar("T")


async def in_own_thread(work: Callable[[], T]) -> T:
    """Runs blocking work in a daemon thread, so it never queues and never blocks an exit."""
    done: Future[T] = Future()

    def run() -> None:
        if not done.set_running_or_notify_cancel():
            return
        try:
            done.set_result(work())
        except Exception as error:
            # An asyncio future refuses a StopIteration, and would wait for ever.
            done.set_exception(_wrapped(error) if isinstance(error, StopIteration) else error)
        except BaseException as error:
            done.set_exception(_wrapped(error))

    Thread(target=copy_context().run, args=(run,), daemon=True).start()
    return await asyncio.wrap_future(done)


def _wrapped(error: BaseException) -> RuntimeError:
    wrapped = RuntimeError(repr(error))
    wrapped.__cause__ = error
    return wrapped
