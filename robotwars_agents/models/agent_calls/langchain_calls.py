"""What LangChain's callbacks add: its tools, and the model calls that show nothing over HTTP."""

import logging
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage
from langchain_core.outputs import LLMResult
from langchain_core.tracers.context import register_configure_hook

from robotwars_agents.errors import CallRefused, described
from robotwars_agents.models.agent_calls.calls import UNNAMED, AgentCalls, ModelCall
from robotwars_agents.models.agent_calls.following import current_calls
from robotwars_agents.models.agent_calls.messages import Received, Sent, as_text, ending_in
from robotwars_agents.models.costs.prices import prices_of
from robotwars_agents.models.exchange import Failure, InnerStep, Usage
from robotwars_agents.models.traffic.bodies import Body, objects_in

# Where LangChain names a provider differently from LiteLLM.
_PROVIDERS = {
    "google_genai": "gemini",
    "google_vertexai": "vertex_ai",
    "amazon_bedrock": "bedrock",
    "fireworks": "fireworks_ai",
    "together": "together_ai",
}


@dataclass(eq=False)
class _Run:
    """One use of a LangChain model. It may send no request, or several."""

    calls: AgentCalls
    call: ModelCall  # the one that was counted when it began, and then its latest request
    has_sent: bool = False
    is_wrapper: bool = False  # whether another run has sent a request while this one was open
    is_over: bool = False


_open_runs: ContextVar[tuple[_Run, ...]] = ContextVar("robotwars_langchain_runs", default=())


def call_for_request(calls: AgentCalls, model: str, provider: str, sent: list[Sent]) -> ModelCall:
    """Counts an HTTP request, unless LangChain has announced it. Raises CallRefused."""
    runs = [run for run in _open_runs.get() if run.calls is calls and not run.is_over]
    if not runs:
        return calls.begin(model, provider, sent)
    sender = next((run for run in reversed(runs) if not run.has_sent), runs[-1])
    announced = sender.call.step.provider
    if announced and provider == "openai":  # Most providers copy OpenAI's API.
        provider = announced
    if sender.has_sent or calls.is_abandoned:
        sender.call = calls.begin(model, provider, sent)
    sender.call.step.name = model
    sender.call.step.provider = provider
    sender.has_sent = True
    for run in runs:
        run.is_wrapper = not run.has_sent
    return sender.call


class LangChainCalls(BaseCallbackHandler):
    """The callbacks of one attempt. They also end a graph whose reply is no longer wanted."""

    run_inline = True
    raise_error = True

    def __init__(self, calls: AgentCalls) -> None:
        self._calls = calls
        self._runs: dict[UUID, _Run] = {}
        self._tools: dict[UUID, InnerStep] = {}

    def on_chain_end(self, outputs: Any, **_: Any) -> None:
        """Ends a late graph before its next checkpoint, since its decision is being retried."""
        if self._calls.is_abandoned:
            raise CallRefused("the match no longer waits for this reply")

    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, run_id: UUID, **kwargs: Any
    ) -> None:
        self._begin(run_id, list(map(_as_sent, messages[0])), kwargs.get("metadata") or {})

    def on_llm_start(
        self, serialized: Any, prompts: list[str], *, run_id: UUID, **kwargs: Any
    ) -> None:
        self._begin(run_id, [Sent("human", prompts[0])], kwargs.get("metadata") or {})

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        if not (call := self._end(run_id)):
            return
        if call.failure or (call.bill and call.bill.input_tokens is not None):
            return  # Its response has shown all there is to know.
        generation = next((one for some in response.generations for one in some), None)
        call.received = Received(generation.text if generation else "")
        call.bill = call.bill or Usage()
        if message := getattr(generation, "message", None):
            read_message_into(call, message, self._calls)
        self._calls.end(call)

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        if not (call := self._end(run_id)):
            return
        # Anything but an Exception means that the agent itself gave the call up.
        if isinstance(error, Exception) and not call.failure:
            call.failure = Failure("raised", described(error))
        self._calls.end(call)

    def on_tool_start(
        self, serialized: Any, input_str: str, *, run_id: UUID, **kwargs: Any
    ) -> None:
        name = (serialized or {}).get("name") or "tool"
        arguments = as_text(kwargs.get("inputs") or input_str)
        self._tools[run_id] = self._calls.begin_tool(name, arguments, kwargs.get("tool_call_id"))

    def on_tool_end(self, output: Any, *, run_id: UUID, **_: Any) -> None:
        if step := self._tools.pop(run_id, None):
            text = output.text if isinstance(output, BaseMessage) else output
            self._calls.end_step(step, str(text))

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        if step := self._tools.pop(run_id, None):
            self._calls.end_step(step, "")
            step.error = described(error)

    def _begin(self, run_id: UUID, sent: list[Sent], metadata: Body) -> None:
        if current_calls() is not self._calls:  # This handler is left over in a saved config.
            return
        provider = str(metadata.get("ls_provider") or "")
        model = str(metadata.get("ls_model_name") or UNNAMED)
        call = self._calls.begin(model, _PROVIDERS.get(provider, provider), sent)
        run = _Run(self._calls, call)
        self._runs[run_id] = run
        still_open = [each for each in _open_runs.get() if not each.is_over]
        _open_runs.set((*still_open, run))

    def _end(self, run_id: UUID) -> ModelCall | None:
        """Ends a run, and gives its last call, or None if it has none of its own."""
        if not (run := self._runs.pop(run_id, None)):
            return None
        run.is_over = True
        if run.is_wrapper:
            self._calls.forget(run.call)
            return None
        run.call.stop_reading()
        return run.call


def read_message_into(call: ModelCall, message: BaseMessage, calls: AgentCalls) -> None:
    """Gives a call the reply and the bill that a message of LangChain's reports."""
    metadata = message.response_metadata
    call.received = received_in_message(message)
    call.snapshot = call.snapshot or snapshot_of(message)
    counts = getattr(message, "usage_metadata", None) or {}
    if counts.get("total_cost") == 0:  # That is how LangChain marks a reply from its own cache.
        call.is_free = True
        call.bill = Usage(cost_usd=0)
        return
    if not counts.get("total_tokens"):
        return
    details = counts.get("input_token_details", {})
    bill = Usage(
        input_tokens=counts["input_tokens"],
        output_tokens=max(counts["output_tokens"], counts["total_tokens"] - counts["input_tokens"]),
        reasoning_tokens=counts.get("output_token_details", {}).get("reasoning"),
        cached_tokens=details.get("cache_read"),
        cache_write_tokens=details.get("cache_creation"),
    )
    call.step.provider = call.step.provider or metadata.get("model_provider")
    if call.bill and call.bill.cost_usd is not None:  # A gateway has reported it.
        bill.cost_usd = call.bill.cost_usd
    elif entry := calls.priced_as(call):
        prices = prices_of(entry)
        if prices:
            bill.cost_usd = prices.cost(bill)
    call.bill = bill


def received_in_message(message: BaseMessage) -> Received:
    """What a message of LangChain's says. A comment that came before the answer is reasoning."""
    blocks = objects_in(message.content_blocks)
    thoughts = [each.get("reasoning", "") for each in blocks if each["type"] == "reasoning"]
    text = str(message.text)
    texts = [each for each in objects_in(message.content) if each.get("type") == "text"]
    answers = [each for each in texts if each.get("phase") != "commentary"]
    if answers and answers != texts:
        thoughts += [each["text"] for each in texts if each not in answers]
        text = "\n".join(each["text"] for each in answers)
    asked = [*getattr(message, "tool_calls", ()), *getattr(message, "invalid_tool_calls", ())]
    tool_calls = [
        {"name": str(each["name"]), "args": each["args"], "id": str(each["id"])} for each in asked
    ]
    ending = ending_in(message.response_metadata)
    refusal = message.additional_kwargs.get("refusal")
    if refusal and not text.strip():
        text = str(refusal)
        ending = "refusal"
    return Received(text, "\n".join(thoughts), tool_calls, ending)


def snapshot_of(message: BaseMessage) -> str | None:
    """The model that a message says it came from."""
    metadata = message.response_metadata
    name = metadata.get("model_name") or metadata.get("model")
    return str(name) if name else None


def _as_sent(message: BaseMessage) -> Sent:
    is_error = getattr(message, "status", None) == "error"
    return Sent(message.type, str(message.text), getattr(message, "tool_call_id", ""), is_error)


class _CurrentHandler:
    """Stands in for the context variable that LangChain reads before each run.

    A config is not enough, since a call that names its own callbacks replaces those in it.
    """

    def get(self) -> LangChainCalls | None:
        calls = current_calls()
        return calls.handler if calls else None


def _is_not_a_refusal(record: logging.LogRecord) -> bool:
    """A log filter that drops our refusals, which LangChain would log as faults of a callback."""
    return CallRefused.__name__ not in record.getMessage()


logging.getLogger("langchain_core.callbacks.manager").addFilter(_is_not_a_refusal)
register_configure_hook(_CurrentHandler(), inheritable=True)  # type: ignore[arg-type]
