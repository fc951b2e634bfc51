"""Works out which decision a model call belongs to, whichever thread makes it.

A context variable says so. Python does not hand that on to another thread, so `Thread.start` and
`ThreadPoolExecutor.submit` are wrapped. Outside an agent, the wrappers change nothing.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial, wraps
from threading import Lock, Thread
from typing import Any

from robotwars_agents.errors import CallRefused
from robotwars_agents.models.agent_calls.calls import AgentCalls


@dataclass(frozen=True)
class _Origin:
    """The agent whose code is running, and the attempt for which that code was started."""

    agent: str
    calls: AgentCalls | None  # None for code that was started by importing the agent


_origin: ContextVar[_Origin | None] = ContextVar("robotwars_agent", default=None)
_under_way: dict[AgentCalls, str] = {}  # each attempt's agent
_seats: Counter[str] = Counter()  # by agent, in the matches that are being played
_seats_lock = Lock()
_refused: set[str] = set()  # the agents that have tried to call a model between decisions


@contextmanager
def importing(agent: str) -> Iterator[None]:
    """A block that imports an agent. A thread that starts in it is taken to work for the agent."""
    with _with_origin(_Origin(agent, None)):
        yield


@contextmanager
def seated(agent: str) -> Iterator[None]:
    """A block in which the agent is in a match, so its threads may make no uncounted call."""
    with _seats_lock:
        _seats[agent] += 1
    try:
        yield
    finally:
        with _seats_lock:
            _seats[agent] -= 1


@contextmanager
def following(agent: str, calls: AgentCalls) -> Iterator[None]:
    """Counts the model calls of this block, and of the threads and tasks that it starts."""
    _under_way[calls] = agent
    try:
        with _with_origin(_Origin(agent, calls)):
            yield
    finally:
        del _under_way[calls]


def is_anyone_deciding() -> bool:
    """Whether any agent in this process is being asked for a reply."""
    return bool(_under_way)


def was_refused(agent: str) -> bool:
    """Whether a call of this agent's was refused between decisions. Asking clears the answer."""
    is_listed = agent in _refused
    _refused.discard(agent)
    return is_listed


def is_in_an_agent() -> bool:
    """Whether the running code was started by an agent."""
    return _origin.get() is not None


def current_calls() -> AgentCalls | None:
    """The attempt that the running code works for.

    A thread may outlive its decision and serve later ones. Its calls then count toward the oldest
    attempt that its agent has under way.
    """
    if not (origin := _origin.get()):
        return None
    if origin.calls and (origin.calls in _under_way or origin.calls.is_abandoned):
        return origin.calls
    attempts = _under_way.copy().items()
    return next((calls for calls, agent in attempts if agent == origin.agent), None)


def calls_for_request(texts: list[str]) -> AgentCalls | None:
    """The attempt that a request with these messages belongs to, or None if it is no agent's.

    Raises CallRefused if it is an agent's, but there is no decision to count it in.
    """
    origin = _origin.get()
    if origin and origin.calls in _under_way:
        return origin.calls
    attempts = _under_way.copy().items()
    possible = [calls for calls, agent in attempts if origin is None or origin.agent == agent]
    # A thread that began before the decision can still be known by the prompt that it sends.
    prompted = [each for each in possible if any(each.request.prompt in text for text in texts)]
    if prompted:
        return _pick_oldest(prompted)
    if origin and origin.calls and origin.calls.is_abandoned:
        return origin.calls
    if origin and possible:
        return _pick_oldest(possible)
    if origin and _seats[origin.agent]:
        _refused.add(origin.agent)
        raise CallRefused("a model call must be made during a decision, so that it can be counted")
    return None


def _pick_oldest(attempts: list[AgentCalls]) -> AgentCalls:
    """Picks the oldest of the attempts that a call may belong to.

    The others are marked, so that they do not take their own cost to be unknown.
    """
    for calls in attempts[1:]:
        calls.may_be_counted_elsewhere = True
    return attempts[0]


@contextmanager
def _with_origin(origin: _Origin | None) -> Iterator[None]:
    token = _origin.set(origin)
    try:
        yield
    finally:
        _origin.reset(token)


def _run_with_origin(
    origin: _Origin, work: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Any:
    with _with_origin(origin):
        return work(*args, **kwargs)


_plain_start = Thread.start
_plain_submit: Callable[..., Future[Any]] = ThreadPoolExecutor.submit


@wraps(_plain_start)
def _start(thread: Thread) -> None:
    if origin := _origin.get():
        thread.run = partial(_run_with_origin, origin, thread.run)  # type: ignore[method-assign]
    _plain_start(thread)


@wraps(_plain_submit)
def _submit(
    pool: ThreadPoolExecutor, work: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> Future[Any]:
    if not (origin := _origin.get()):
        return _plain_submit(pool, work, *args, **kwargs)
    # The work is the agent's, but the pool's threads may serve the host too.
    with _with_origin(None):
        return _plain_submit(pool, partial(_run_with_origin, origin, work), *args, **kwargs)


Thread.start = _start  # type: ignore[method-assign, assignment]
ThreadPoolExecutor.submit = _submit  # type: ignore[method-assign, assignment]
