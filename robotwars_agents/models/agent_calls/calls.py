"""The model calls and tool calls that an agent makes in one attempt at a reply, and their bill."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from robotwars_agents.errors import CallRefused, Stop, option
from robotwars_agents.files.text import encodable
from robotwars_agents.models.agent_calls.messages import Received, Sent, as_text
from robotwars_agents.models.config.deployment import Deployment
from robotwars_agents.models.costs.prices import assumed_cost, prices_of
from robotwars_agents.models.exchange import (
    CHARS_PER_TOKEN,
    CallMeter,
    Failure,
    InnerStep,
    Request,
    Usage,
)
from robotwars_agents.models.limits import Spend
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.models.traffic.bodies import Body

UNNAMED = "model"  # the name of a model call that names no model

_LONGEST_TEXT = 50_000  # in characters, for each text of a stored step
_TOKEN_FIELDS = (
    "input_tokens",
    "output_tokens",
    "reasoning_tokens",
    "cached_tokens",
    "cache_write_tokens",
)
_TEXT_FIELDS = "name", "input", "output", "reasoning", "tool_calls", "error"
_POLL_SECONDS = 0.01
_SECONDS_UNREAD = 0.5  # A stream that nobody has read for this long is taken to be given up.


@dataclass(eq=False)
class ModelCall:
    """One request to a model. It counts from the moment that it is allowed."""

    step: InnerStep
    characters: int  # of its prompts
    settings: Body = field(default_factory=dict)  # the rest of its request
    gives_reply: bool = True  # An embedding or a picture does not.
    is_billed_by_tokens: bool = True
    bill: Usage | None = None  # It is None until the provider answers.
    is_free: bool = False  # whether it was turned away, or answered without a provider
    is_over: bool = False
    is_awaited: bool = False  # whether its HTTP client waits for the response, and so will end it
    last_read: float = 0  # when the agent last took a piece of its stream
    stop_reading: Callable[[], None] = lambda: None  # ends it with what has been read so far
    failure: Failure | None = None
    received: Received = field(default_factory=Received)
    snapshot: str | None = None


class AgentCalls:
    """Keeps one attempt's steps, and holds its model calls to the limits. Any thread may use it."""

    def __init__(self, request: Request, meter: CallMeter, pool: ModelPool, earlier: int) -> None:
        """`earlier` is how many calls the same decision has already made."""
        self.request = request
        self.pool = pool
        self.loop = asyncio.get_running_loop()  # the run's
        self.is_abandoned = False  # whether its reply is no longer wanted
        self.may_be_counted_elsewhere = False  # whether another attempt may hold one of its calls
        self.refusal: Future[Stop] = Future()  # what kept it from making a call, if anything did
        self.last_ended: ModelCall | None = None
        self.last_for_a_reply: ModelCall | None = None  # the last to end of those that give one
        self.reported_usd: float | None = None  # what it says that its unseen calls cost
        self.handler: Any = None  # its LangChain callbacks
        self._meter = meter
        self._earlier = earlier
        self._began = time.monotonic()
        self._calls: list[ModelCall] = []
        self._steps: list[InnerStep] = []
        self._shown = {request.system, request.prompt}  # The record has these already.
        self._tools_asked_for: dict[str, InnerStep] = {}  # by id, until their results are seen
        self._admitting = threading.Lock()
        meter.usage = self.usage
        meter.steps = self.steps

    @property
    def last_failure(self) -> Failure | None:
        """How its last call failed, if it did. An embedding does not make up for a failed reply."""
        last_calls = self.last_for_a_reply, self.last_ended
        return next((call.failure for call in last_calls if call and call.failure), None)

    def begin(self, model: str, provider: str, sent: list[Sent]) -> ModelCall:
        """Counts a call that is about to be made. Raises CallRefused if it may not be."""
        with self._admitting:
            so_far = self.usage()
            self._check_allowed(so_far.spend if so_far else Spend())
            shown = self._new_messages(sent)
            step = self._add_step("model", model, shown)
            step.provider = provider or None
            call = ModelCall(step, sum(len(each.text) for each in sent))
            self._calls.append(call)
        if so_far:
            self._meter.store()
        return call

    def end(self, call: ModelCall) -> None:
        """Notes a call's outcome, which the caller has put on it."""
        step = call.step
        said = call.received
        self.end_step(step, said.text)
        step.reasoning = said.reasoning or None
        step.tool_calls = as_text(said.tool_calls) if said.tool_calls else None
        step.error = call.failure.message if call.failure else None
        for asked in said.tool_calls:
            self._tools_asked_for[asked["id"]] = InnerStep(
                kind="tool", name=asked["name"], input=as_text(asked["args"]), started=self._now()
            )
        if bill := call.bill:
            step.input_tokens = bill.input_tokens
            step.output_tokens = bill.output_tokens
            step.cost_usd = bill.cost_usd
            if bill.cost_usd:
                self.pool.inner_spending[self.request.model, step.name] += Spend(1, bill.cost_usd)
        call.is_over = True
        self.last_ended = call
        if call.gives_reply:
            self.last_for_a_reply = call
        if not call.is_free:
            self._meter.store()

    def forget(self, call: ModelCall) -> None:
        """Drops a call that turned out to be only a wrapper around others."""
        self._calls.remove(call)
        self._steps.remove(call.step)

    def begin_tool(self, name: str, arguments: str, call_id: str | None) -> InnerStep:
        """Notes a tool that a framework says it runs. Any other is known by its result."""
        self._tools_asked_for.pop(call_id or name, None)
        self._tools_asked_for.pop(name, None)
        return self._add_step("tool", name, arguments)

    def end_step(self, step: InnerStep, output: str) -> None:
        step.output = output
        step.seconds = round(self._now() - step.started, 4)
        self._shown.add(output)

    async def settled(self) -> None:
        """Waits for the calls that the agent has left in flight, since they are billed too."""
        while any(map(_is_in_flight, self._calls)):  # noqa: ASYNC110
            await asyncio.sleep(_POLL_SECONDS)
        for call in self._calls:
            if not call.is_over:
                call.stop_reading()

    def usage(self) -> Usage | None:
        """The totals so far, or None if no call may have been billed.

        A call with no answer counts at its likely cost. An answer with no cost makes the total
        unknown, unless the agent has reported one, and then only the caps count the likely cost.
        """
        billed = [call for call in self._calls if not call.is_free]
        if not billed and self.reported_usd is None:
            return None
        total = Usage(calls=max(1, len(billed)), **_tokens_of(billed))
        cost = self.reported_usd or 0
        unknown: list[float | None] = []  # the likely costs of those whose real one is not known
        for call in billed:
            if call.bill and call.bill.cost_usd is not None:
                cost += call.bill.cost_usd
                continue
            likely = self._likely_cost(call)
            if likely is None or call.bill:
                unknown.append(likely)
            else:
                cost += likely
                total.estimated_calls += 1
                total.estimated_usd += likely
        if unknown and self.reported_usd is None:
            total.assumed_usd = (cost + sum(filter(None, unknown))) or None
            return total
        is_reported = all(call.bill and call.bill.cost_source == "provider" for call in billed)
        total.cost_usd = cost
        total.cost_source = "provider" if is_reported else "prices"
        return total

    def steps(self) -> list[InnerStep]:
        """The steps, fit to be stored. They are cleaned last, when every secret has been seen."""
        steps = [step.model_copy() for step in self._steps]
        for step in steps:
            for name in _TEXT_FIELDS:
                if text := getattr(step, name):
                    setattr(step, name, encodable(self.pool.keys.scrub(text))[:_LONGEST_TEXT])
        return steps

    def priced_as(self, call: ModelCall) -> Deployment | None:
        """The entry that has this call's prices, with the tier that the call asked for."""
        step = call.step
        if not call.is_billed_by_tokens or (step.name == UNNAMED and not call.snapshot):
            return None
        if not (found := self.pool.priced_as(step.provider or "", step.name, call.snapshot)):
            return None
        return found.model_copy(update={"passed_on": call.settings})

    def _check_allowed(self, so_far: Spend) -> None:
        if self.is_abandoned or self.refusal.done():
            raise CallRefused("the match no longer waits for this reply")
        most = self.pool.limits.calls_per_decision
        try:
            if self._earlier + so_far.calls >= most:
                raise Stop(
                    f"{self.request.who}: made {most} model calls for "
                    f"one decision; if it is not in a loop, raise {option('calls_per_decision')}",
                    f"--calls-per-decision {2 * most}",
                )
            if so_far.calls:  # The attempt's own permit covers the first.
                self._meter.allow_another(so_far)
        except Stop as stop:
            self.refusal.set_result(stop)
            raise CallRefused(str(stop)) from None

    def _new_messages(self, sent: list[Sent]) -> str:
        """The text of the messages that no step shows yet. A tool's result becomes its own step.

        Messages before our prompt are taken to be earlier turns, except for a system message.
        """
        with_prompt = [n for n, each in enumerate(sent) if self.request.prompt in each.text]
        turn_start = max(with_prompt, default=0)
        new = []
        for number, message in enumerate(sent):
            if number < turn_start and message.role != "system":
                continue
            if tool := self._tools_asked_for.pop(message.answers, None):
                self._steps.append(tool)
                self.end_step(tool, message.text)
                if message.is_error:
                    tool.output = ""
                    tool.error = message.text
            elif message.text and message.text not in self._shown:
                new.append(f"{message.role}: {message.text}")
                self._shown.add(message.text)
        return "\n\n".join(new)

    def _likely_cost(self, call: ModelCall) -> float | None:
        """The mean cost of this agent's calls to the same model, or else a guess from prices."""
        earlier = self.pool.inner_spending[self.request.model, call.step.name]
        if earlier.calls:
            return earlier.cost / earlier.calls
        entry = self.priced_as(call)
        if not entry:
            return None
        prices = prices_of(entry)
        if not prices:
            return None
        seen = Usage(
            input_tokens=call.characters // CHARS_PER_TOKEN,
            output_tokens=len(call.step.output) // CHARS_PER_TOKEN,
        )
        return assumed_cost(entry, {}, prices, seen)

    def _add_step(self, kind: Any, name: str, given: str) -> InnerStep:
        step = InnerStep(kind=kind, name=name, input=given, started=self._now())
        self._steps.append(step)
        return step

    def _now(self) -> float:
        return round(time.monotonic() - self._began, 4)


def _tokens_of(calls: list[ModelCall]) -> dict[str, Any]:
    totals = {}
    for name in _TOKEN_FIELDS:
        counts = [getattr(call.bill, name, None) for call in calls]
        if known := [count for count in counts if count is not None]:
            totals[name] = sum(known)
    return totals


def _is_in_flight(call: ModelCall) -> bool:
    is_being_read = time.monotonic() - call.last_read < _SECONDS_UNREAD
    return not call.is_over and (call.is_awaited or is_being_read)
