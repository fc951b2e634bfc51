"""What LangGraph's own forms need: a factory, a context, and a thread that can be rolled back."""

import inspect
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AbstractContextManager, asynccontextmanager
from dataclasses import is_dataclass
from functools import partial
from typing import Any

from langchain_core.runnables import (
    Runnable,
    RunnableConfig,
    RunnableSequence,
    RunnableWithFallbacks,
)
from langchain_core.runnables.base import RunnableBindingBase
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.graph import StateGraph
from langgraph.pregel import Pregel
from pydantic import BaseModel

from robotwars_agents.errors import InputError, described
from robotwars_agents.models.threads import in_own_thread

LENT_CHECKPOINTER = "__pregel_checkpointer"  # where a graph's config holds its parent's

_REQUEST = "robotwars_request"  # in a checkpoint's metadata, the number of the request behind it
# What a factory may ask for: the usual name of each parameter, and the name of its type.
_FACTORY_PARAMETERS = {"config": "RunnableConfig", "runtime": "ServerRuntime"}


def first_step(runnable: object) -> object:
    """The part of a runnable that is given its input."""
    match runnable:
        case RunnableBindingBase():
            return first_step(runnable.bound)
        case RunnableWithFallbacks():
            return first_step(runnable.runnable)
        case RunnableSequence():
            return first_step(runnable.first)
    return runnable


def factory_parameters(target: Any) -> dict[str, str] | None:
    """Maps each parameter of a graph's factory to "config" or "runtime".

    The result is None if the target is not a factory. A factory needs nothing, or only a config
    and a runtime, known by their names or their types.
    """
    if isinstance(target, StateGraph):
        return {}
    if isinstance(target, Runnable):
        return None
    wanted = {}
    for name, parameter in inspect.signature(target).parameters.items():
        hint = str(parameter.annotation)
        kinds = [kind for kind, type_name in _FACTORY_PARAMETERS.items() if type_name in hint]
        if kinds or name in _FACTORY_PARAMETERS:
            wanted[name] = kinds[0] if kinds else name
        elif parameter.default is parameter.empty or name == "messages":
            return None
    return wanted


@asynccontextmanager
async def built(factory: Any, thread_id: str) -> AsyncIterator[tuple[Any, bool]]:
    """The graph that a factory makes, and whether that may still be used after this block."""
    made = factory
    if not isinstance(factory, StateGraph):
        wanted = factory_parameters(factory) or {}
        config = {"configurable": {"thread_id": thread_id}}
        arguments = {
            name: config if kind == "config" else _runtime() for name, kind in wanted.items()
        }
        made = factory(**arguments)
    if inspect.isawaitable(made):
        made = await made
    if isinstance(made, AbstractAsyncContextManager):
        async with made as graph:
            yield _compiled(graph), False
    elif isinstance(made, AbstractContextManager):
        with made as graph:
            yield _compiled(graph), False
    else:
        yield _compiled(made), True


def _runtime() -> object:
    """What LangGraph's server gives a factory for a run."""
    from langgraph.store.memory import InMemoryStore
    from langgraph_sdk.runtime import _ExecutionRuntime

    return _ExecutionRuntime(access_context="threads.create_run", store=InMemoryStore())


def _compiled(graph: object) -> Any:
    if isinstance(graph, StateGraph):
        return graph.compile()
    if not isinstance(graph, Runnable):
        raise InputError(
            "this function has no parameter for the messages, so it was called to make a graph, "
            f"but it returned a value of type {type(graph).__name__}; add that parameter, "
            "or return a graph"
        )
    return graph


def check_graph(runnable: object) -> None:
    """Raises InputError if this is a graph that could not be given our messages."""
    graph = first_step(runnable)
    if not isinstance(graph, Pregel):
        return
    builder = getattr(graph, "builder", None)
    if builder and "messages" not in builder.schemas[builder.input_schema]:
        raise InputError(
            "its graph's input has no `messages`; enter a function that takes the messages "
            "and calls the graph"
        )
    schema: Any = graph.context_schema
    if schema and (is_dataclass(schema) or issubclass(schema, BaseModel)):
        try:
            schema()
        except (TypeError, ValueError) as error:
            raise InputError(
                f"each field of its context_schema needs a default ({described(error)})"
            ) from None


class CheckpointedThread:
    """One seat's thread in a graph's own checkpointer."""

    def __init__(self, saver: BaseCheckpointSaver[Any], thread_id: str) -> None:
        self._saver = saver
        self._id = thread_id
        self._latest: RunnableConfig = {"configurable": {"thread_id": thread_id}}
        self.start: CheckpointTuple | None = None  # what the request goes on from

    async def rolled_back(self, request: int) -> RunnableConfig:
        """The config for a request. It leaves out whatever an earlier try at it has left behind.

        Doing this first, rather than after a failure, also covers a process that was killed.
        """
        latest = await self._call("get_tuple", self._latest)
        self.start = latest
        while self.start and dict(self.start.metadata).get(_REQUEST, -1) >= request:
            parent = self.start.parent_config
            self.start = await self._call("get_tuple", parent) if parent else None
        config = self.going_on(request)
        if latest and not self.start:
            await self._call("delete_thread", self._id)
        elif self.start and self.start is not latest:
            config["configurable"] = self.start.config["configurable"]
        return config

    def going_on(self, request: int) -> RunnableConfig:
        """The config with which a request goes on from the thread's latest checkpoint."""
        return {**self._latest, "metadata": {_REQUEST: request}}

    async def has_written(self, key: str) -> bool:
        """Whether the request wrote this part of the state, which may be from an earlier turn."""
        if not self.start:
            return True
        now = await self._call("get_tuple", self._latest)
        if not now:
            return True
        before = self.start.checkpoint["channel_versions"].get(key)
        after = now.checkpoint["channel_versions"].get(key)
        return bool(before != after)

    async def _call(self, method: str, argument: object) -> Any:
        """Calls a method of the checkpointer, or its async twin if it has only that."""
        try:
            return await in_own_thread(partial(getattr(self._saver, method), argument))
        except NotImplementedError:
            return await getattr(self._saver, f"a{method}")(argument)
