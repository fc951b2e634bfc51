"""The graph that `match_graph()` gives: a match that can run inside another graph."""

import asyncio
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import aclosing, closing, suppress
from contextvars import ContextVar, copy_context
from functools import partial, reduce
from operator import or_
from typing import Any, TypeVar

from anyio.from_thread import BlockingPortal, start_blocking_portal
from langchain_core.runnables import Runnable, RunnableConfig, ensure_config
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Send

from robotwars_agents.integrations.hosted_config import HostedConfig
from robotwars_agents.integrations.hosted_run import HostedRun
from robotwars_agents.integrations.state import (
    HostedNodeInput,
    HostedState,
    MatchInput,
    MatchOutput,
)
from robotwars_agents.match.graph import ENGINE, Update, add_nodes, node_names
from robotwars_agents.players.agents.graphs import LENT_CHECKPOINTER

# The underscores keep these out of checkpoints and traces.
_RUN = "__robotwars_run"
_PORTAL = "__robotwars_portal"

T = TypeVar("T")

_BATCH_INTERRUPTED: ContextVar[Future[None]] = ContextVar("batch_interrupted")


class MatchGraph(CompiledStateGraph[HostedState, None, MatchInput, MatchOutput]):
    """A compiled match. Each run is set up in `stream` or `astream`, which every method calls."""

    builder: "MatchBuilder"

    def stream(
        self, input: Any, config: RunnableConfig | None = None, **options: Any
    ) -> Iterator[Any]:
        # The graph itself stays synchronous, as checkpointers like SqliteSaver need it to.
        with closing(HostedRun(self.builder.config, "blocking")) as hosted_run:
            hosted_run.load()
            with start_blocking_portal() as portal:
                chunks: Any = super().stream(
                    input, self._config(config, hosted_run, portal), **options
                )
                yield from interruptible(chunks, portal)

    async def astream(
        self, input: Any, config: RunnableConfig | None = None, **options: Any
    ) -> AsyncIterator[Any]:
        with closing(HostedRun(self.builder.config, "awaiting")) as hosted_run:
            await asyncio.to_thread(hosted_run.load)
            chunks: Any = super().astream(input, self._config(config, hosted_run, None), **options)
            async with aclosing(chunks):
                async for chunk in chunks:
                    yield chunk

    def batch(self, *arguments: Any, **options: Any) -> list[Any]:
        return interruptible_batch(partial(super().batch, *arguments, **options))

    def transform(
        self, input: Iterator[Any], config: RunnableConfig | None = None, **options: Any
    ) -> Iterator[Any]:
        """In a pipe that is streamed, the next step still gets the output, not each update."""
        yield self.invoke(reduce(or_, input), config, **options)

    async def atransform(
        self, input: AsyncIterator[Any], config: RunnableConfig | None = None, **options: Any
    ) -> AsyncIterator[Any]:
        yield await self.ainvoke(reduce(or_, [part async for part in input]), config, **options)

    def _config(
        self, config: RunnableConfig | None, hosted_run: HostedRun, portal: BlockingPortal | None
    ) -> RunnableConfig:
        config = config or {}
        return config | {
            "recursion_limit": sys.maxsize,  # Every game ends by its own rules.
            # By default a turn would get only a few more threads than there are cores.
            "max_concurrency": ensure_config(config).get("max_concurrency") or len(self.nodes) + 1,
            "configurable": config.get("configurable", {}) | {_RUN: hosted_run, _PORTAL: portal},
        }


class MatchBuilder(StateGraph[HostedState, None, MatchInput, MatchOutput]):
    """Builds the hosted graph: a node for each player, and the engine."""

    def __init__(self, config: HostedConfig) -> None:
        super().__init__(HostedState, input_schema=MatchInput, output_schema=MatchOutput)
        self.config = config
        self._nodes = node_names([player.id for player in config.setup.players])

        add_nodes(self, self._nodes, _warrior_node, _Node(_run_engine))
        self.add_conditional_edges(ENGINE, _Route(self._fan_out), [*self._nodes.values(), END])
        self.add_conditional_edges(START, _Route(_begin), [ENGINE])

    def compile(self, *arguments: Any, **options: Any) -> MatchGraph:
        options.setdefault("name", self.config.setup.game)
        graph = super().compile(*arguments, **options)
        graph.__class__ = MatchGraph  # LangGraph has no other way to choose what it builds.
        assert isinstance(graph, MatchGraph)
        return graph

    def _fan_out(self, state: HostedState) -> list[Send] | str:
        """Who is asked next. `update_state` calls this too, with no HostedRun."""
        if state["paused"]:
            return [Send(ENGINE, dict(state))]
        game = self.config.setup_for(state["ticket"]).load_game()
        position = state["position"]

        def node_input(player: str) -> HostedNodeInput:
            return HostedNodeInput(
                step=state["steps"] + 1,
                observation=game.observe(position, player),
                memory=state["memories"].get(player),
                heard=state.get("inboxes", {}).get(player),
                ticket=state["ticket"],
                turn=game.turn(position),
                replies=state["replies"].get(player, []),
            )

        if not state["asking"]:
            return END
        return [Send(self._nodes[player], node_input(player)) for player in state["asking"]]


class _Node(Runnable[Any, Update]):
    """Asynchronous work, which a synchronous run hands to its own event loop."""

    def __init__(self, work: Callable[[HostedRun, Any, bool], Awaitable[Update]]) -> None:
        self._work = work

    def invoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Update:
        portal: BlockingPortal = (config or {})["configurable"][_PORTAL]
        return portal.call(self.ainvoke, input, config)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Update:
        configurable = (config or {})["configurable"]
        can_pause = configurable.get(LENT_CHECKPOINTER) is not None
        return await self._work(configurable[_RUN], input, can_pause)


def _warrior_node(player: str) -> _Node:
    async def decide(hosted_run: HostedRun, given: HostedNodeInput, can_pause: bool) -> Update:
        return await hosted_run.decide(player, given)

    return _Node(decide)


async def _run_engine(hosted_run: HostedRun, state: HostedState, can_pause: bool) -> Update:
    return await hosted_run.engine(state, can_pause=can_pause)


def _begin(given: dict[str, Any]) -> Send:
    """Sends the engine only the input, so that it begins a new match whatever the thread holds."""
    return Send(ENGINE, {key: given.get(key) for key in MatchInput.__annotations__})


class _Route(Runnable[Any, Any]):
    """A routing function as a runnable, since LangGraph would give a plain function a thread."""

    name = "next"

    def __init__(self, route: Callable[[Any], object]) -> None:
        self._route = route

    def invoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Any:
        return self._route(input)

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **_: Any) -> Any:
        return self._route(input)


def interruptible(chunks: Generator[Any, None, None], portal: BlockingPortal) -> Iterator[Any]:
    """Yields a graph's chunks. Ctrl-C cancels the players, who wait on this portal's loop."""

    def stop(*_: object) -> None:
        with suppress(RuntimeError):  # That match of the batch was already over.
            portal.call(partial(portal.stop, cancel_remaining=True))

    if batch_interrupted := _BATCH_INTERRUPTED.get(None):
        batch_interrupted.add_done_callback(stop)
    context = copy_context()
    end = object()

    def next_chunk() -> Any:
        return context.run(next, chunks, end)

    with ThreadPoolExecutor(1) as thread:
        try:
            while (chunk := thread.submit(next_chunk).result()) is not end:
                yield chunk
        except KeyboardInterrupt:
            stop()
            raise
        finally:
            thread.submit(context.run, chunks.close)


def interruptible_batch(play_all: Callable[[], T]) -> T:
    """Runs a batch in another thread. Ctrl-C stops every match in it."""
    context = copy_context()
    interrupted: Future[None] = Future()
    context.run(_BATCH_INTERRUPTED.set, interrupted)
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(context.run, play_all).result()
        except KeyboardInterrupt:
            interrupted.set_result(None)
            raise
