"""A caller's LangChain chat model, runnable or agent graph, asked as a model is."""

import json
import time
from collections.abc import Mapping
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    HumanMessage,
    SystemMessage,
    convert_to_messages,
)
from langchain_core.outputs import LLMResult
from langchain_core.runnables import RunnableConfig, RunnableSequence, RunnableWithFallbacks
from langchain_core.runnables.base import RunnableBindingBase
from langchain_core.runnables.config import merge_configs, var_child_runnable_config
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.errors import GraphBubbleUp
from langgraph.pregel.protocol import PregelProtocol

from robotwars_agents.errors import log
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
from robotwars_agents.models.keys import Keys
from robotwars_agents.models.routes import Route
from robotwars_agents.models.threads import in_own_thread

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
_FINISH_KEYS = "finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason", "status"
# How LangChain and LangGraph say that only `ainvoke` will do.
_ASYNC_ONLY = "coroutine function synchronously", "No synchronous function", "sync invocation"


class RunnableEndpoint(Endpoint):
    """Calls a request's runnable as the host would: awaited on its own loop, or else blocking.

    A client that has been awaited on one loop fails on the next, and our loops last for one run.
    """

    slow_attempts = 1  # The late one may still be running, and its tools with it.

    def __init__(self, model: str, keys: Keys, *, awaited: bool) -> None:
        super().__init__([Route("langchain", Deployment(model=model))], keys)
        self._awaited, self._async_only = awaited, set[int]()

    def load(self, warriors: int, *, progress: bool) -> None:
        pass

    async def send(self, index: int, request: Request) -> Reply:
        """Raises Failure."""
        runnable, meter, started = request.runnable, _UsageCollector(), time.monotonic()
        first = _first_step(runnable)
        # With an id, an agent that keeps its conversation keeps one copy of the system message.
        messages = [SystemMessage(request.system, id="robotwars"), HumanMessage(request.prompt)]
        own_thread: RunnableConfig | None = None
        if isinstance(getattr(first, "checkpointer", None), BaseCheckpointSaver):
            own_thread = {"configurable": {"thread_id": f"{request.conversation}-{request.seat}"}}
        config = merge_configs(var_child_runnable_config.get(), {"callbacks": [meter]})
        config.pop("recursion_limit", None)  # The match has no limit, but an agent keeps its own.
        outer = var_child_runnable_config.set(config)
        try:
            given = {"messages": messages} if isinstance(first, PregelProtocol) else messages
            said = _new_messages(await self._invoke(runnable, given, own_thread))
        except GraphBubbleUp:  # The agent's own interrupt(), which is for the host to answer.
            raise
        except Exception as error:
            log.error("%s raised an exception", request.warrior, exc_info=error)
            raise Failure("raised", self._keys.redact(raised(error))) from None
        finally:
            meter.is_closed = True
            var_child_runnable_config.reset(outer)
        reply = self._reply(said, meter.seen or said, time.monotonic() - started)
        reply.adjusted = dict.fromkeys(request.sampling, "dropped")  # A runnable keeps its own.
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
        return await runnable.ainvoke(given, thread or {"configurable": {LENT_CHECKPOINTER: None}})

    def _reply(self, said: list[BaseMessage], billed: list[BaseMessage], seconds: float) -> Reply:
        last, usage = said[-1], _usage(billed)
        facts, text = last.response_metadata, str(last.text)
        ended = str(next(filter(None, map(facts.get, _FINISH_KEYS)), "")).lower()
        finish, calls = _FINISHES.get(ended, "stop"), getattr(last, "tool_calls", None)
        if (refusal := last.additional_kwargs.get("refusal")) and not text.strip():
            text, finish = str(refusal), "refusal"
        is_blank = not (text.strip() or calls or finish == "refusal")
        if is_blank and (usage.output_tokens == 0 or GAVE_OUT.search(ended)):
            raise Failure("server", "its model gave a blank reply", usage=usage)
        blocks = (block for message in said for block in message.content_blocks)
        thoughts = [block.get("reasoning", "") for block in blocks if block["type"] == "reasoning"]
        snapshot = facts.get("model_name") or facts.get("model")
        return Reply.of(
            text,
            "\n".join(thoughts),
            finish,
            seconds,
            self._keys.redact,
            tool_calls=json.dumps(calls, ensure_ascii=False, default=str) if calls else None,
            response_model=str(snapshot) if snapshot else None,
            **usage.model_dump(),
        )


def _usage(billed: list[BaseMessage]) -> Usage:
    calls: list[Any] = list(filter(None, (getattr(m, "usage_metadata", None) for m in billed)))

    def detail(side: str, name: str) -> int | None:
        counts = [call.get(f"{side}_token_details", {}).get(name) for call in calls]
        return None if None in counts else sum(counts)

    if not calls:
        return Usage()
    output = (max(c["output_tokens"], c["total_tokens"] - c["input_tokens"]) for c in calls)
    return Usage(
        input_tokens=sum(call["input_tokens"] for call in calls),
        output_tokens=sum(output),
        reasoning_tokens=detail("output", "reasoning"),
        cached_tokens=detail("input", "cache_read"),
    )


class _UsageCollector(BaseCallbackHandler):
    """Sees every model call inside the runnable, even one whose message is parsed away."""

    run_inline = raise_error = True

    def __init__(self) -> None:
        self.seen: list[BaseMessage] = []
        self.is_closed = False

    def on_chat_model_start(self, *_: Any, **__: Any) -> None:
        """Fails any model call after the deadline, since the agent's thread cannot be ended."""
        if self.is_closed:
            raise TimeoutError("the match no longer waits for this reply")

    def on_llm_end(self, response: LLMResult, **_: Any) -> None:
        messages = (getattr(one, "message", None) for some in response.generations for one in some)
        self.seen += [message for message in messages if getattr(message, "usage_metadata", None)]  # type: ignore[misc]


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
    if isinstance(output, str | BaseMessage):
        return [AIMessage(output) if isinstance(output, str) else output]
    kind = type(output).__name__
    raise TypeError(f'it returned a {kind}, not a message, a string or {{"messages": [...]}}')
