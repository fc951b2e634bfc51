"""Follows the model calls and the tool calls inside an agent, through LangChain's callbacks."""

import json
import threading
import time
from collections.abc import Callable
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage
from langchain_core.outputs import LLMResult

from robotwars_agents.errors import Stop, described
from robotwars_agents.files.paths import shareable
from robotwars_agents.files.text import encodable
from robotwars_agents.models.exchange import CallMeter, InnerStep, Request, Usage
from robotwars_agents.models.prices import TokenPrices

Pricing = Callable[[str, tuple[str, ...]], TokenPrices | None]  # by provider and the model's names

_LONGEST_TEXT = 50_000
_UNNAMED = "model"
_NO_COST: dict[str, Any] = {"cost_usd": None, "cost_source": None}
_TOKENS = "input_tokens", "output_tokens", "reasoning_tokens", "cached_tokens", "cache_write_tokens"
# Where LangChain names a provider differently from LiteLLM.
_PROVIDERS = {
    "google_genai": "gemini",
    "google_vertexai": "vertex_ai",
    "amazon_bedrock": "bedrock",
    "fireworks": "fireworks_ai",
    "together": "together_ai",
}


class InnerCalls(BaseCallbackHandler):
    """Sees every call in one decision, even one whose message is parsed away."""

    run_inline = raise_error = True

    def __init__(self, request: Request, pricing: Pricing, redact: Callable[[str], str]) -> None:
        self._meter = request.meter or CallMeter(lambda usage: None)
        self._pricing, self._redact, self._began = pricing, redact, time.monotonic()
        self._steps: dict[UUID, InnerStep] = {}
        self._providers: dict[UUID, str] = {}  # of the model calls
        self._bills: dict[UUID, Usage] = {}  # of those that were answered
        self._shown = {request.system, request.prompt}  # The record has these already.
        self._lock = threading.RLock()  # A graph's branches run in threads.
        self.stop: Stop | None = None
        self.is_closed = False

    def usage(self) -> Usage | None:
        """The totals, or None if no model call was seen. An unknown part makes the cost unknown."""
        if not (usage := self._meter.usage):
            return None
        is_priced = self._bills and all(each.cost_usd is not None for each in self._bills.values())
        return usage if is_priced else usage.model_copy(update=_NO_COST)

    @property
    def steps(self) -> list[InnerStep]:
        return list(self._steps.values())

    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, run_id: UUID, **more: Any
    ) -> None:
        """Of an earlier conversation that the agent keeps, only system messages are recorded."""
        sent = messages[0]
        asked = max((n for n, each in enumerate(sent) if each.type == "human"), default=0)
        latest = [each for n, each in enumerate(sent) if n >= asked or each.type == "system"]
        self._start_call(run_id, [(each.type, str(each.text)) for each in latest], more)

    def on_llm_start(
        self, serialized: Any, prompts: list[str], *, run_id: UUID, **more: Any
    ) -> None:
        self._start_call(run_id, [("human", prompts[0])], more)

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        generation = next((one for some in response.generations for one in some), None)
        if not (step := self._end(run_id, generation.text if generation else "")):
            return
        bill = Usage()
        if message := getattr(generation, "message", None):
            bill, facts = usage_of([message]), message.response_metadata
            names = dict.fromkeys([step.name, facts.get("model_name") or facts.get("model")])
            known = tuple(str(name) for name in names if name and name != _UNNAMED)
            prices = self._pricing(self._providers[run_id], known) if known else None
            bill.cost_usd = _reported_cost(facts) or (prices.cost(bill) if prices else None)
            if (getattr(message, "usage_metadata", None) or {}).get("total_cost") == 0:
                bill.cost_usd = 0  # That is how LangChain marks a reply from its own cache.
            step.reasoning = self._fit(reasoning_in([message])) or None
            step.tool_calls = self._fit(tool_calls_in(message) or "") or None
        step.input_tokens, step.output_tokens = bill.input_tokens, bill.output_tokens
        with self._lock:
            step.cost_usd, self._bills[run_id] = bill.cost_usd, bill
            self._add_up()

    def on_tool_start(self, serialized: Any, input_str: str, *, run_id: UUID, **more: Any) -> None:
        arguments = json.dumps(more.get("inputs") or input_str, ensure_ascii=False, default=str)
        self._start(run_id, "tool", (serialized or {}).get("name") or "tool", arguments)

    def on_tool_end(self, output: Any, *, run_id: UUID, **_: Any) -> None:
        self._end(run_id, str(output.text if isinstance(output, BaseMessage) else output))

    def on_llm_error(self, error: BaseException, *, run_id: UUID, **_: Any) -> None:
        if step := self._end(run_id, ""):
            step.error = shareable(self._fit(described(error)))

    on_tool_error = on_llm_error

    def _start_call(self, run: UUID, messages: list[tuple[str, str]], more: dict[str, Any]) -> None:
        if self.is_closed:  # The agent's thread cannot be ended, so its calls are refused.
            raise TimeoutError("the match no longer waits for this reply")
        facts = more.get("metadata") or {}
        provider = str(facts.get("ls_provider") or "")
        with self._lock:
            try:
                if self._meter.usage:
                    self._meter.allow_another(self._meter.usage)
            except Stop as stop:
                self.stop = stop
                raise
            self._providers[run] = _PROVIDERS.get(provider, provider)
            new = [f"{role}: {text}" for role, text in messages if text and text not in self._shown]
            self._shown.update(text for _, text in messages)
            self._start(run, "model", facts.get("ls_model_name") or _UNNAMED, "\n\n".join(new))

    def _start(self, run: UUID, kind: Any, name: str, given: str) -> None:
        with self._lock:
            self._steps[run] = InnerStep(
                kind=kind, name=self._fit(str(name)), input=self._fit(given), started=self._now()
            )
            self._add_up()

    def _end(self, run: UUID, output: str) -> InnerStep | None:
        if step := self._steps.get(run):
            step.output, step.seconds = self._fit(output), round(self._now() - step.started, 4)
            self._shown.add(output)
        return step

    def _add_up(self) -> None:
        """The caps count the part of the cost that is known."""
        if not self._providers:
            return
        costs = [each.cost_usd for each in self._bills.values() if each.cost_usd is not None]
        self._meter.usage = _total(list(self._bills.values())).model_copy(
            update={"calls": len(self._providers), "inner": self.steps}
            | ({"cost_usd": sum(costs), "cost_source": "prices"} if costs else _NO_COST)
        )

    def _now(self) -> float:
        return round(time.monotonic() - self._began, 4)

    def _fit(self, text: str) -> str:
        return encodable(self._redact(text))[:_LONGEST_TEXT]


def usage_of(messages: list[BaseMessage]) -> Usage:
    """The tokens that these messages say they took."""
    bills = []
    for call in filter(None, (getattr(message, "usage_metadata", None) for message in messages)):
        details = call.get("input_token_details", {})
        bill = Usage(
            input_tokens=call["input_tokens"],
            output_tokens=max(call["output_tokens"], call["total_tokens"] - call["input_tokens"]),
            reasoning_tokens=call.get("output_token_details", {}).get("reasoning"),
            cached_tokens=details.get("cache_read"),
            cache_write_tokens=details.get("cache_creation"),
        )
        bills.append(bill)
    return _total(bills)


def reasoning_in(messages: list[BaseMessage]) -> str:
    """The reasoning blocks of these messages."""
    blocks = (block for message in messages for block in message.content_blocks)
    return "\n".join(each.get("reasoning", "") for each in blocks if each["type"] == "reasoning")


def tool_calls_in(message: BaseMessage) -> str | None:
    """Its tool calls as JSON, if it has any."""
    calls = getattr(message, "tool_calls", None)
    return json.dumps(calls, ensure_ascii=False, default=str) if calls else None


def _total(bills: list[Usage]) -> Usage:
    counts = {name: [getattr(bill, name) for bill in bills] for name in _TOKENS}
    known = {name: [each for each in counts[name] if each is not None] for name in _TOKENS}
    return Usage.model_validate({name: sum(each) for name, each in known.items() if each})


def _reported_cost(facts: dict[str, Any]) -> float | None:
    """Some gateways put a call's price in its usage."""
    usage = facts.get("token_usage")
    cost = usage.get("cost") if isinstance(usage, dict) else None
    return cost if isinstance(cost, int | float) and cost > 0 else None
