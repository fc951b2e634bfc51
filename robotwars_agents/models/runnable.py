"""A user's LangChain chat model, runnable or agent graph, asked as a model is."""

import time
from collections.abc import Mapping
from functools import cache, partial
from typing import Any

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    convert_to_messages,
)
from langchain_core.runnables import RunnableConfig, RunnableSequence, RunnableWithFallbacks
from langchain_core.runnables.base import RunnableBindingBase
from langchain_core.runnables.config import merge_configs, var_child_runnable_config
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphBubbleUp
from langgraph.pregel.protocol import PregelProtocol

from robotwars_agents.errors import Stop, log, traceback_of
from robotwars_agents.models.deployment import Deployment
from robotwars_agents.models.endpoint import Endpoint
from robotwars_agents.models.exchange import (
    GAVE_OUT,
    Failure,
    Finish,
    Reply,
    Request,
    Usage,
    raised,
)
from robotwars_agents.models.following import following
from robotwars_agents.models.inner_calls import InnerCalls, reasoning_in, tool_calls_in, usage_of
from robotwars_agents.models.keys import Keys
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.models.prices import prices_by_name
from robotwars_agents.models.routes import Route
from robotwars_agents.models.threads import in_own_thread, on_background_loop

LENT_CHECKPOINTER = "__pregel_checkpointer"  # where a graph's config holds its parent's

_FINISHES: dict[str, Finish] = {
    "length": "length",
    "max_tokens": "length",
    "max_output_tokens": "length",
    "incomplete": "length",
    "model_length": "length",
    "model_context_window_exceeded": "length",
    "content_filter": "refusal",
    "content_filtered": "refusal",
    "guardrail_intervened": "refusal",
    "safety": "refusal",
    "refusal": "refusal",
}
_TRACEBACK_LINES = 12
_FINISH_KEYS = "finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason", "status"
# How LangChain and LangGraph say that only `ainvoke` will do.
_ASYNC_ONLY = "coroutine function synchronously", "No synchronous function", "sync invocation"


class RunnableEndpoint(Endpoint):
    """Calls a request's runnable as the host would: awaited on its own loop, or else blocking."""

    slow_attempts = 1  # The late one may still be running, and its tools with it.

    def __init__(self, model: str, keys: Keys, models_file: ModelsFile, *, awaited: bool) -> None:
        super().__init__([Route("langchain", Deployment(model=model))], keys)
        self._awaited, self._async_only = awaited, set[int]()
        self._pricing = cache(partial(prices_by_name, models_file))

    def load(self, warriors: int, *, progress: bool) -> None:
        pass

    def unknown_cost(self, model: str) -> Stop:
        return Stop(
            f"{model}: the cost of its reply is not known, so a dollar cap cannot be kept; only "
            "calls through LangChain are seen, and each model needs a price, in LiteLLM's table "
            "or under its name in a models file",
            "--max-cost inf",
        )

    async def send(self, index: int, request: Request) -> Reply:
        """Raises Failure."""
        runnable, started = request.agent, time.monotonic()
        calls = InnerCalls(request, self._pricing, self._keys.redact)
        first = _first_step(runnable)
        # With an id, an agent that keeps its conversation keeps one copy of the system message.
        messages = [SystemMessage(request.system, id="robotwars"), HumanMessage(request.prompt)]
        own_thread: RunnableConfig | None = None
        saver = getattr(first, "checkpointer", None)
        thread_id = f"{request.conversation}-{request.seat}"
        if isinstance(saver, BaseCheckpointSaver):
            own_thread = {"configurable": {"thread_id": thread_id}}
        is_new_here = isinstance(saver, InMemorySaver) and not saver.storage.get(thread_id)
        config = merge_configs(var_child_runnable_config.get())  # a copy
        config.pop("recursion_limit", None)  # The match has no limit, but an agent keeps its own.
        outer = var_child_runnable_config.set(config)
        try:
            given = {"messages": messages} if isinstance(first, PregelProtocol) else messages
            with following(calls):
                said = _new_messages(await self._invoke(runnable, given, own_thread))
        except GraphBubbleUp:  # The agent's own interrupt(), which is for the host to answer.
            raise
        except Exception as error:
            if not calls.stop:
                log.error("%s raised an exception", request.warrior, exc_info=error)
                cause, output = map(self._keys.redact, [raised(error), _end_of_traceback(error)])
                raise Failure("raised", cause, output=output) from None
        finally:
            calls.is_closed = True
            var_child_runnable_config.reset(outer)
        if calls.stop:  # Even if the agent caught that and answered, it is not its real answer.
            raise Failure("abandoned", f"its next call was refused: {calls.stop}", stop=calls.stop)
        usage = (calls.usage() or usage_of(said)).model_copy(update={"inner": calls.steps})
        reply = self._reply(said, usage, time.monotonic() - started)
        if [(step.input, step.output) for step in reply.inner] == [("", reply.text)]:
            reply.inner = []  # It only passed the prompts on, so its one step says nothing new.
        reply.adjusted = dict.fromkeys(request.sampling, "dropped")  # A runnable keeps its own.
        if is_new_here and request.has_played:
            reply.adjusted["conversation"] = "lost"
        return reply

    async def _invoke(self, runnable: Any, given: object, thread: RunnableConfig | None) -> object:
        if self._awaited:
            return await runnable.ainvoke(given, thread)
        if id(runnable) not in self._async_only:
            try:
                return await in_own_thread(lambda: runnable.invoke(given, thread))
            except (TypeError, NotImplementedError) as error:
                if not any(words in str(error) for words in _ASYNC_ONLY):
                    raise
            self._async_only.add(id(runnable))
            if thread:  # It goes on from its checkpoint, rather than being asked twice.
                given = None
        # The host's checkpointer may be synchronous only, so it is not passed on.
        config = thread or {"configurable": {LENT_CHECKPOINTER: None}}
        return await on_background_loop(runnable.ainvoke(given, config))

    def _reply(self, said: list[BaseMessage], usage: Usage, seconds: float) -> Reply:
        last = said[-1]
        facts, text = last.response_metadata, str(last.text)
        ended = str(next(filter(None, map(facts.get, _FINISH_KEYS)), "")).lower()
        finish, calls = _FINISHES.get(ended, "stop"), tool_calls_in(last)
        if (refusal := last.additional_kwargs.get("refusal")) and not text.strip():
            text, finish = str(refusal), "refusal"
        is_blank = not (text.strip() or calls or finish == "refusal")
        if is_blank and (usage.output_tokens == 0 or GAVE_OUT.search(ended)):
            raise Failure("server", "its model gave a blank reply", usage=usage)
        snapshot = facts.get("model_name") or facts.get("model")
        return Reply.of(
            text,
            reasoning_in(said),
            finish,
            seconds,
            self._keys.redact,
            tool_calls=calls,
            response_model=str(snapshot) if snapshot else None,
            **usage.model_dump(),
        )


def _end_of_traceback(error: BaseException) -> str:
    return "\n".join(traceback_of(error).splitlines()[-_TRACEBACK_LINES:]).strip("\n")


def _first_step(runnable: object) -> object:
    match runnable:
        case RunnableBindingBase():
            return _first_step(runnable.bound)
        case RunnableWithFallbacks():
            return _first_step(runnable.runnable)
        case RunnableSequence():
            return _first_step(runnable.first)
    return runnable


def _new_messages(output: object) -> list[BaseMessage]:
    """The messages that came after our question. The last is the reply."""
    if isinstance(output, Mapping) and output.get("__interrupt__"):
        raise RuntimeError("it called interrupt(), which its own checkpointer keeps from the host")
    if isinstance(output, Mapping) and isinstance(output.get("messages"), list):
        messages = convert_to_messages(output["messages"])
        asked = max((n for n, each in enumerate(messages, 1) if each.type == "human"), default=0)
        return messages[asked:] or [AIMessage("")]
    if isinstance(output, Mapping) and isinstance(output.get("content"), str):
        output = output["content"]
    if isinstance(output, str | BaseMessage):
        return [AIMessage(output) if isinstance(output, str) else output]
    kind = type(output).__name__
    raise TypeError(f'it returned a {kind}, not a message, a string or {{"messages": [...]}}')
