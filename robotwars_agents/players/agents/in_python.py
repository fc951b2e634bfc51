"""Asks a user's agent in this process: a function, a runnable, a graph or a graph's factory."""

import asyncio
import inspect
import time
from collections import Counter
from collections.abc import Coroutine
from contextlib import ExitStack
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4

from langchain_core.messages import HumanMessage, SystemMessage
from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.runnables.config import merge_configs, var_child_runnable_config
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.errors import GraphBubbleUp
from langgraph.pregel.protocol import PregelProtocol

from robotwars_agents.errors import InputError, log, traceback_of
from robotwars_agents.files.python_files import loading
from robotwars_agents.models.agent_calls import following, http_hooks  # noqa: F401 (installs hooks)
from robotwars_agents.models.agent_calls.calls import UNNAMED, AgentCalls
from robotwars_agents.models.agent_calls.langchain_calls import (
    LangChainCalls,
    read_message_into,
    snapshot_of,
)
from robotwars_agents.models.client import ModelClient
from robotwars_agents.models.exchange import (
    SLOW_SECONDS,
    CallMeter,
    Failure,
    Reply,
    Request,
    Usage,
    raised,
)
from robotwars_agents.models.threads import (
    in_own_thread,
    on_background_loop,
    run_on_background_loop,
    without_exit,
)
from robotwars_agents.players.agents import graphs
from robotwars_agents.players.agents.code import Agent
from robotwars_agents.players.agents.returned import end_of_errors
from robotwars_agents.players.agents.returned_objects import (
    FINISHES,
    answer_in_state,
    read_returned,
)
from robotwars_agents.players.player import DecisionLog, Responder

T = TypeVar("T")

# After these, an agent is retried or stopped just as a warrior would be.
_PROVIDER_TROUBLE = {
    "key",
    "forbidden",
    "quota",
    "certificate",
    "model",
    "rate_limit",
    "server",
    "unreachable",
}
_REQUESTS_IN_A_STEP = 100  # more than --reask allows
# How LangChain and LangGraph say that only `ainvoke` will do.
_ASYNC_ONLY = "coroutine function synchronously", "No synchronous function", "sync invocation"


class Message(dict[str, str]):
    """What an agent function is given. It reads as OpenAI's dict does, or as LangChain's class."""

    role = property(lambda self: self["role"])
    content = text = property(lambda self: self["content"])


def check_agent(agent: Agent) -> None:
    """Raises InputError for whatever would fail at its first decision, short of calling it."""
    target = agent.target
    name = agent.spec or agent.name
    if inspect.isclass(target):
        raise InputError(f"{name}: is a class; name an instance of it")

    async def check_factory() -> None:
        async with graphs.built(target, str(uuid4())) as (graph, _):
            graphs.check_graph(graph)

    try:
        is_factory = graphs.factory_parameters(target) is not None
        if not (is_factory or isinstance(target, Runnable)):
            inspect.signature(target).bind([], **_match_argument(target, ""))
    except (TypeError, ValueError):
        raise InputError(
            f"{name}: should be a runnable, a graph, a function that makes a graph, or a function "
            "that takes the messages; for another framework's agent, write an async function "
            "that awaits it"
        ) from None
    try:
        with agent.folder.entered(), following.importing(agent.owner), loading("its factory"):
            if is_factory:
                run_on_background_loop(check_factory()).result()
            graphs.check_graph(target)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


class AgentResponder(Responder):
    """Calls an agent as the host would: awaited on the host's event loop, or else blocking."""

    def __init__(self, agent: Agent, client: ModelClient) -> None:
        self._agent = agent
        self._client = client
        self._pool = client.pool
        self._graph: Any = None  # what its factory has made for this seat
        self._match_contexts: ExitStack | None = None  # open from its first request until `close`
        self._calls_by_step: Counter[int] = Counter()
        self._has_replied = False
        self._has_lost_its_thread = False

    async def respond(self, request: Request, log: DecisionLog) -> Reply:
        if not self._match_contexts:
            self._match_contexts = ExitStack()
            self._match_contexts.enter_context(self._agent.folder.entered())
            self._match_contexts.enter_context(following.seated(self._agent.owner))
        attempt = partial(self._attempt, request)
        return await self._client.ask_agent(request, attempt, log.tracer, log.write)

    def close(self) -> None:
        if self._match_contexts:
            self._match_contexts.close()

    async def _attempt(self, request: Request, meter: CallMeter) -> Reply:
        started = time.monotonic()
        calls = AgentCalls(request, meter, self._pool, self._calls_by_step[request.step])
        calls.handler = LangChainCalls(calls)
        try:
            returned = await self._run_and_follow_calls(request, calls)
            reply = self._reply(returned, calls, started)
        except (GraphBubbleUp, asyncio.CancelledError):  # An interrupt() is for the host to answer.
            raise
        except Exception as error:
            raise self._failure(error, calls, time.monotonic() - started) from None
        finally:
            if usage := calls.usage():
                self._calls_by_step[request.step] += usage.calls
        if self._has_lost_its_thread and not self._has_replied:
            reply.adjusted["conversation"] = "lost"
        if following.was_refused(self._agent.owner):
            reply.adjusted["calls"] = "refused"
        self._has_replied = True
        return reply

    async def _run_and_follow_calls(self, request: Request, calls: AgentCalls) -> object:
        """What the agent returns, once all its calls have ended. A refused call ends the wait."""
        with following.following(self._agent.owner, calls):
            work = asyncio.ensure_future(without_exit(self._run(request)))
            refusal: asyncio.Future[Any] = asyncio.wrap_future(calls.refusal)
            try:
                await asyncio.wait([work, refusal], return_when=asyncio.FIRST_COMPLETED)
                await calls.settled()
            finally:
                calls.is_abandoned = not work.done()
                work.cancel()
                work.add_done_callback(_retrieve_exception)
                self._pool.keys.add_environment()  # It may have loaded keys of its own.
        if calls.refusal.done():  # An answer given after catching a refusal is not a real one.
            stop = calls.refusal.result()
            raise Failure("abandoned", f"its next call was refused: {stop}", stop=stop)
        if work.cancelled():
            raise Failure("raised", "it was cancelled")
        return work.result()

    async def _run(self, request: Request) -> object:
        # Whatever LangChain code it runs inherits this config, with the host's callbacks.
        config = merge_configs(
            var_child_runnable_config.get(), {"configurable": {"thread_id": request.match_id}}
        )
        config.pop("recursion_limit", None)  # The match has no limit, but an agent keeps its own.
        var_child_runnable_config.set(config)
        target = self._graph or self._agent.target
        if isinstance(target, Runnable):
            return await self._run_runnable(target, request)
        if graphs.factory_parameters(target) is not None:
            return await self._on_its_loop(self._run_factory(target, request))
        messages = [
            Message(role="system", content=request.system),
            Message(role="user", content=request.prompt),
        ]
        call = partial(target, messages, **_match_argument(target, request.match_id))
        returned = await in_own_thread(call)
        if inspect.iscoroutine(returned):
            return await self._on_its_loop(returned)
        return returned

    async def _run_factory(self, factory: Any, request: Request) -> object:
        async with graphs.built(factory, request.match_id) as (graph, can_be_kept):
            self._graph = graph if can_be_kept else None
            return await self._run_runnable(graph, request)

    async def _run_runnable(self, runnable: Any, request: Request) -> object:
        number = request.step * _REQUESTS_IN_A_STEP + request.earlier_replies
        # With an id, a graph that keeps its conversation keeps one copy of the system message.
        question = HumanMessage(request.prompt, id=f"robotwars-{number}")
        messages = [SystemMessage(request.system, id="robotwars"), question]
        graph = graphs.first_step(runnable)
        if not isinstance(graph, PregelProtocol):
            output = await self._invoke(runnable, messages, None, number)
            return answer_in_state(output, question.id)
        saver = getattr(graph, "checkpointer", None)
        thread = None
        if isinstance(saver, BaseCheckpointSaver):
            thread = graphs.CheckpointedThread(saver, request.match_id)
        # An empty context gives a schema's defaults.
        options: dict[str, Any] = {"context": {}} if getattr(graph, "context_schema", None) else {}
        output = await self._invoke(runnable, {"messages": messages}, thread, number, **options)
        if thread:
            self._has_lost_its_thread = request.has_played and not thread.start
            is_structured = isinstance(output, dict) and output.get("structured_response")
            if is_structured and not await thread.has_written("structured_response"):
                output = output | {"structured_response": None}
        return answer_in_state(output, question.id)

    async def _invoke(
        self,
        runnable: Any,
        given: object,
        thread: graphs.CheckpointedThread | None,
        number: int,
        **options: Any,
    ) -> Any:
        """Calls `invoke`, or `ainvoke` if the host awaits the match or the agent has only that."""
        config = await thread.rolled_back(number) if thread else None
        if self._pool.is_awaited:
            return await runnable.ainvoke(given, config, **options)
        if not self._agent.is_async_only:
            try:
                return await in_own_thread(partial(runnable.invoke, given, config, **options))
            except (TypeError, NotImplementedError) as error:
                if not any(words in str(error) for words in _ASYNC_ONLY):
                    raise
            self._agent.is_async_only = True
            if thread:  # It goes on from its checkpoint, rather than being asked twice.
                given = None
                config = thread.going_on(number)
        # The host's checkpointer may be synchronous only, so it is not passed on.
        without_checkpointer: RunnableConfig = merge_configs(
            var_child_runnable_config.get(), {"configurable": {graphs.LENT_CHECKPOINTER: None}}
        )
        var_child_runnable_config.set(without_checkpointer)
        return await on_background_loop(runnable.ainvoke(given, config, **options))

    async def _on_its_loop(self, work: Coroutine[Any, Any, T]) -> T:
        if self._pool.is_awaited:
            return await work
        return await on_background_loop(work)

    def _reply(self, returned: object, calls: AgentCalls, started: float) -> Reply:
        """Makes a Reply of what the agent returned. Raises Failure if that is no reply."""
        said = read_returned(returned)
        last = calls.last_for_a_reply
        calls.reported_usd = said.cost_usd
        is_seen = bool(calls.last_ended) or calls.may_be_counted_elsewhere
        self._agent.has_unseen_calls = not is_seen
        if calls.last_failure:
            raise Failure("raised", "it replied, although its last model call had failed")
        if not is_seen and getattr(returned, "usage_metadata", None):
            _count_reported_call(returned, calls)
        elif last and last.received.text.strip() == said.text.strip():
            # The agent passed on its model's reply, so what is known of that reply applies.
            said.finish = FINISHES.get(last.received.ending, said.finish)
            said.reasoning = said.reasoning or last.received.reasoning
            said.snapshot = said.snapshot or last.snapshot
        if not said.text.strip():
            cause = ", as its model reached its token limit" if said.finish == "length" else ""
            raise Failure("raised", f"it gave no text{cause}")
        usage = calls.usage()
        if not usage:  # If its calls cannot be seen, their cost is unknown rather than nothing.
            usage = Usage(calls=0, cost_usd=0) if is_seen else Usage()
        return Reply.of(
            said.text,
            said.reasoning,
            said.finish,
            time.monotonic() - started,
            self._pool.keys.scrub,
            tool_calls=said.tool_calls,
            response_model=said.snapshot,
            inner=calls.steps(),
            **usage.model_dump(),
        )

    def _failure(self, error: Exception, calls: AgentCalls, seconds: float) -> Failure:
        keys = self._pool.keys
        if isinstance(error, Failure):
            failure = error
        else:
            log.error("%s raised an exception", calls.request.warrior, exc_info=error)
            failure = Failure("raised", raised(error))
            failure.output = end_of_errors(traceback_of(error), keys)
        if failure.stop:
            return failure
        inner = calls.last_failure
        # A client's own back-off takes time, and costs nothing.
        failure.is_slow = bool(calls.usage()) or (seconds >= SLOW_SECONDS and not inner)
        if self._agent.has_unseen_calls:
            failure.usage = Usage()  # It may have been billed, as a program's failure may.
        if inner and inner.kind in _PROVIDER_TROUBLE:
            failure.kind = inner.kind
            failure.message = inner.message
            failure.retry_after = inner.retry_after
        elif inner and isinstance(error, Failure):
            failure.message += f": {inner.message}"
        failure.message = keys.scrub(failure.message)
        return failure


def _retrieve_exception(work: asyncio.Future[Any]) -> None:
    """Keeps asyncio from logging that an abandoned task's exception was never retrieved."""
    if not work.cancelled():
        work.exception()


def _match_argument(function: Any, match_id: str) -> dict[str, str]:
    return {"match": match_id} if "match" in inspect.signature(function).parameters else {}


def _count_reported_call(message: Any, calls: AgentCalls) -> None:
    """Counts the call that a message says it came from, when no call was seen."""
    call = calls.begin(snapshot_of(message) or UNNAMED, "", [])
    read_message_into(call, message, calls)
    calls.end(call)
