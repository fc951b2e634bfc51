"""Gives a decision's callback handler to every LangChain call that the agent makes for it.

A config alone is not enough: a call that names its own callbacks replaces those in it, and a call
in a thread pool is given no config.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial, wraps
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.tracers.context import register_configure_hook

_handler = ContextVar[BaseCallbackHandler | None]("robotwars_decision", default=None)
_submit: Callable[..., Future[Any]] = ThreadPoolExecutor.submit


@contextmanager
def following(handler: BaseCallbackHandler) -> Iterator[None]:
    """The handler sees each call that starts here, and in any pool that is given work here."""
    token = _handler.set(handler)
    try:
        yield
    finally:
        _handler.reset(token)


@wraps(_submit)
def _submit_followed(
    pool: ThreadPoolExecutor, work: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Future[Any]:
    """Outside an agent's decision, it changes nothing."""
    if handler := _handler.get():
        work = following(handler)(partial(work))  # The decorator then copies nothing from `work`.
    return _submit(pool, work, *args, **kwargs)


register_configure_hook(_handler, inheritable=True)
ThreadPoolExecutor.submit = _submit_followed  # type: ignore[method-assign, assignment]
