"""A caller's LangChain chat model, runnable or agent graph, asked as a model is."""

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
from robotwars_agents.models.endpoint import Endpoint
from robotwars_agents.models.exchange import Failure, Finish, Reply, Request, raised
from robotwars_agents.models.keys import Keys
from robotwars_agents.models.models_file import Params
from robotwars_agents.models.routes import Route
from robotwars_agents.models.threads import in_own_thread

LENT_CHECKPOINTER = "__pregel_checkpointer"  # where a graph's config holds its parent's

_FINISHES: dict[str, Finish] = {
    "length": "length",
    "max_tokens": "length",
    "max_output_tokens": "length",
    "content_filter": "refusal",
    "refusal": "refusal",
}
# How LangChain and LangGraph say that only `ainvoke` will do.
_ASYNC_ONLY = "coroutine function synchronously", "No synchronous function", "sync invocation"


class RunnableEndpoint(Endpoint):
    """Calls a request's runnable as the host would: awaited on its own loop, or else blocking.

    A client that has been awaited on one loop fails on the next, and our loops last for one run.
    """

    late_attempts = 1  # The late one may still be running, and its tools with it.

    def __init__(self, model: str, keys: Keys, *, awaited: bool) -> None:
        super().__init__(Route("langchain", Params(model=model)), keys)
        self._awaited, self._async_only = awaited, set[int]()

    def load(self, warriors: int, *, progress: bool) -> None:
        pass

    async def send(self, request: Request) -> Reply:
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
        return self._reply(said, meter.seen or said, time.monotonic() - started)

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
        last = said[-1]
        facts = last.response_metadata
        ended = facts.get("finish_reason") or facts.get("stop_reason") or facts.get("done_reason")
        blocks = (block for message in said for block in message.content_blocks)
        thoughts = [block.get("reasoning", "") for block in blocks if block["type"] == "reasoning"]
        usage = [m.usage_metadata for m in billed if isinstance(m, AIMessage) and m.usage_metadata]
        return Reply.of(
            str(last.text),
            "\n".join(thoughts),
            _FINISHES.get(str(ended).lower(), "stop"),
            seconds,
            self._keys.redact,
            input_tokens=sum(each["input_tokens"] for each in usage) if usage else None,
            output_tokens=sum(each["output_tokens"] for each in usage) if usage else None,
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
