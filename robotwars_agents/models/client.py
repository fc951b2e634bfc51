"""Asks models for a match, within its limits, until each answers or the match must stop."""

import asyncio
import threading
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    asynccontextmanager,
    contextmanager,
    suppress,
)
from dataclasses import dataclass, replace
from functools import partial

from opentelemetry.trace import SpanKind, Tracer
from tenacity import AsyncRetrying

from robotwars_agents.errors import ERROR_OUTPUT, Stop, Warn
from robotwars_agents.models.adjustments import describe
from robotwars_agents.models.calls.endpoint import Endpoint
from robotwars_agents.models.calls.host_callbacks import chat_model_run
from robotwars_agents.models.calls.routes import Route
from robotwars_agents.models.calls.spans import reply_attributes, request_attributes, trace_usage
from robotwars_agents.models.costs.limiter import Call, Permit
from robotwars_agents.models.embedded.server import exclusive_use
from robotwars_agents.models.exchange import CallMeter, Failure, Reply, Request, Usage, Waiting
from robotwars_agents.models.limits import Spend
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.models.retries import RetryPolicy, giving_up
from robotwars_agents.models.stop_signal import StopSignal
from robotwars_agents.tracing import spans
from robotwars_agents.waits import WAITS

# How long an agent waits for its usage to be stored. It may itself be holding up the event loop.
_SECONDS_TO_STORE = 0.25


class Overflow(Stop):
    """The prompt is too long. A caller that can shorten it may try again."""


OnAttempt = Callable[[Failure | Waiting], None]
Send = Callable[[CallMeter], Awaitable[Reply]]


@dataclass
class ModelClient:
    """One run's use of a model pool. `permit` is the limiter's, which may be in another process."""

    pool: ModelPool
    stop: StopSignal
    permit: Callable[[Call], AbstractAsyncContextManager[Permit]]
    warn: Warn

    async def ask(self, request: Request, tracer: Tracer, on_attempt: OnAttempt) -> Reply:
        """Retries until the model replies, or raises Stop. A forfeit is a reply that is `late`."""
        if not (endpoint := self.pool.endpoints.get(request.model)):
            # No model is loaded for an entrant whose matches were all cached when the run began.
            raise Stop(
                f"one of {request.warrior}'s matches was removed from the cache during this run; "
                "resume to play it"
            )
        failures: Counter[int] = Counter()  # by route
        index = 0  # of the latest attempt's route

        async def attempt() -> Reply:
            nonlocal index
            index = endpoint.choose(failures)
            try:
                return await self._attempt(endpoint, index, request, tracer, on_attempt)
            except Failure as failure:
                if failure.kind != "parameter":
                    failures[index] += 1
                raise

        reply = await self._with_retries(
            attempt, request, on_attempt, last_route=lambda: endpoint.routes[index]
        )
        self._check_cost(
            reply,
            f"{request.model} reports no usage",
            "if it reports usage when it is not streamed, set `stream: false` in the models file",
        )
        return reply

    async def ask_agent(
        self, request: Request, send: Send, tracer: Tracer, on_attempt: OnAttempt
    ) -> Reply:
        """Asks a user's agent or program as `ask` asks a model. `send` makes one attempt."""
        call = Call(
            request.model,
            route=0,
            settings="",
            tokens=request.estimated_tokens,
            likely_cost=None,
            highest_cost=None,
        )
        attributes = request_attributes(request)
        timeout = self.pool.limits.reply_timeout()

        async def attempt() -> Reply:
            async with self._permitted(call, on_attempt) as (permit, meter):
                reply = await _send(send(meter), meter, attributes, timeout, tracer)
                # An agent keeps its own sampling settings.
                reply.adjusted |= dict.fromkeys(request.sampling, "dropped")
                _note_reply(permit, reply)
                return reply

        reply = await self._with_retries(attempt, request, on_attempt, last_route=lambda: None)
        self._check_cost(
            reply,
            f"{request.model}: the cost of its reply is not known",
            _how_to_know_its_cost(reply),
        )
        return reply

    async def _with_retries(
        self,
        attempt: Callable[[], Awaitable[Reply]],
        request: Request,
        on_attempt: OnAttempt,
        last_route: Callable[[], Route | None],
    ) -> Reply:
        async def recorded_attempt() -> Reply:
            try:
                return await attempt()
            except Failure as failure:
                on_attempt(failure)
                raise

        limits = self.pool.limits
        policy = RetryPolicy(request.model, self.pool, self.warn)
        retrying = AsyncRetrying(retry=policy.retry, wait=policy.wait, sleep=self._sleep)
        try:
            reply: Reply = await retrying(recorded_attempt)
        except Failure as failure:
            if failure.stop:
                raise failure.stop from None
            route = last_route()
            timeout = limits.reply_timeout(route.deployment.timeout if route else None)
            if failure.kind == "late" and limits.on_timeout == "forfeit":
                return Reply(text="", finish="late", seconds=timeout)
            stop = giving_up(failure, request, route, policy.slow_failures, timeout)
            if failure.kind == "overflow":
                raise Overflow(str(stop)) from None
            raise stop from None
        self.pool.answered.add(request.model)
        for setting, change in reply.adjusted.items():
            self.warn(f"{request.who}: {describe(setting, change)}")
        return reply

    def _check_cost(self, reply: Reply, problem: str, fix: str) -> None:
        """Stops a run under a dollar cap if the reply's cost is not known."""
        if reply.cost_usd is not None or reply.finish == "late":
            return
        if self.pool.limits.max_cost is not None:
            reason = f"{problem}, so a dollar cap cannot be kept; {fix}"
            self.stop.set(Stop(reason, "--max-cost inf"))
        elif reply.assumed_usd and self.pool.limits.has_default_cap:
            self.warn(f"{problem}, so an estimate is counted against the cap")

    async def _attempt(
        self,
        endpoint: Endpoint,
        index: int,
        request: Request,
        tracer: Tracer,
        on_attempt: OnAttempt,
    ) -> Reply:
        request = endpoint.with_defaults(index, request)
        adjustments = endpoint.adjustments(index, request)
        call = endpoint.call(index, request)
        route = endpoint.routes[index]
        timeout = self.pool.limits.reply_timeout(route.deployment.timeout)
        permitted = self._permitted(call, on_attempt, is_embedded=endpoint.embedded)
        async with permitted as (permit, meter):
            request = replace(request, changes=adjustments.next())
            attributes = request_attributes(request, route)
            async with chat_model_run(request, route) as tell_host:
                try:
                    reply = await _send(
                        endpoint.send(index, request), meter, attributes, timeout, tracer
                    )
                except Failure as failure:
                    if failure.remedies:
                        adjustments.refused(request.changes, failure.remedies)
                    raise
                if reply.cost_source == "estimate":
                    # The reply used up max_tokens, and the provider gave no usage.
                    reply.cost_usd = call.highest_cost or permit.likely_cost
                if reply.cost_usd is None and self.pool.limits.has_default_cap:
                    reply.assumed_usd = endpoint.assumed_cost(index, request, reply)
                _note_reply(permit, reply)
                tell_host(reply)
            return reply

    @asynccontextmanager
    async def _permitted(
        self, call: Call, on_attempt: OnAttempt, *, is_embedded: bool = False
    ) -> AsyncIterator[tuple[Permit, CallMeter]]:
        """Waits until one attempt may start, and tells the limiter if it fails."""
        async with AsyncExitStack() as held:
            async with self.stop.waiting():
                # One at a time, so that a deadline covers no rival's work.
                if is_embedded and not self.pool.is_background:
                    await held.enter_async_context(self.pool.embedded_queue)
                    await held.enter_async_context(exclusive_use())
                permit = await held.enter_async_context(self.permit(call))
            try:
                async with self.stop.in_flight():
                    with self._billing(permit, on_attempt, is_free=is_embedded) as meter:
                        yield permit, meter
            except Failure as failure:  # By now `_billing` has set its usage.
                is_forfeit = failure.kind == "late" and self.pool.limits.on_timeout == "forfeit"
                if failure.usage and not is_forfeit:
                    permit.ending = "failed slowly" if failure.is_slow else "billed"
                permit.retry_after = failure.retry_after or 0
                permit.cause = ERROR_OUTPUT.join(filter(None, [failure.message, failure.output]))
                raise

    @contextmanager
    def _billing(
        self, permit: Permit, on_attempt: OnAttempt, *, is_free: bool
    ) -> Iterator[CallMeter]:
        """Counts an attempt that brings no reply, at its likely cost unless the bill is known."""
        estimate = Usage(cost_usd=permit.likely_cost, cost_source="estimate")
        recorder = _UsageRecorder(on_attempt, estimate, partial(self._allow_another, permit))
        meter = recorder.meter
        timer = asyncio.get_running_loop().call_later(WAITS.long_call, recorder.record_waiting)
        if is_free:
            timer.cancel()
        try:
            yield meter
        except Failure as failure:
            failure.output = failure.output or meter.error_output
            bill = failure.usage
            if bill and bill.is_unknown:
                bill = estimate
            failure.usage = _with_inner_calls(meter.usage(), meter) or bill
            permit.spent = failure.usage.spend if failure.usage else Spend()
            raise
        except BaseException as error:  # It was cancelled, or an agent interrupted its host.
            is_cancelled = isinstance(error, asyncio.CancelledError)
            bill = _with_inner_calls(meter.usage(), meter)
            if not bill and is_cancelled and not is_free:
                bill = estimate
            if bill:
                permit.spent = bill.spend
                recorder.record(
                    Failure("abandoned", "the run ended before the reply came", usage=bill)
                )
            raise
        finally:
            recorder.is_over = True
            timer.cancel()

    def _allow_another(self, permit: Permit, so_far: Spend) -> None:
        """Counts an agent's next model call, or raises Stop to forbid it."""
        if self.stop.reason:
            raise self.stop.reason
        permit.count_another(so_far)

    async def _sleep(self, seconds: float) -> None:
        async with self.stop.waiting():
            await asyncio.sleep(seconds)


class _UsageRecorder:
    """Records the usage of an attempt that has no reply yet, in case the process is killed."""

    def __init__(
        self, on_attempt: OnAttempt, estimate: Usage, allow_another: Callable[[Spend], None]
    ) -> None:
        self.meter = CallMeter(allow_another, self._store)
        self.is_over = False  # whether the attempt has ended
        self._on_attempt = on_attempt
        self._estimate = estimate
        self._loop = asyncio.get_running_loop()
        self._loop_thread = threading.get_ident()

    def record(self, event: Failure | Waiting) -> None:
        # On a full disk, the next line that must be written stops the run.
        with suppress(Stop):
            self._on_attempt(event)

    def record_waiting(self) -> None:
        if not self.is_over:
            self.record(Waiting(self.meter.usage() or self._estimate))

    def _store(self) -> None:
        """Records the usage from any thread, and waits for that, since the agent may crash next."""
        if threading.get_ident() == self._loop_thread:
            self.record_waiting()
            return
        is_written = threading.Event()
        with suppress(RuntimeError):  # The run is over, and its loop is closed.
            self._loop.call_soon_threadsafe(self.record_waiting)
            self._loop.call_soon_threadsafe(is_written.set)
            is_written.wait(_SECONDS_TO_STORE)


def _how_to_know_its_cost(reply: Reply) -> str:
    """The advice to give when the cost of an agent's reply is not known."""
    calls = [step for step in reply.inner if step.kind == "model" and step.cost_usd is None]
    if unpriced := [call.name for call in calls if call.input_tokens is not None]:
        return (
            f"give {unpriced[0]:.80} a price in a models file, or if more than tokens are billed, "
            "have the agent return that call's whole cost as `cost_usd`"
        )
    if calls:
        return (
            f"a call to {calls[0].name:.80} showed no usage, so have the agent read each stream "
            "to its end, or return `cost_usd`"
        )
    return "no model call was seen, so have the agent return `cost_usd` (0 if it calls no model)"


def _note_reply(permit: Permit, reply: Reply) -> None:
    permit.ending = "answered"
    permit.spent = reply.spend
    permit.is_cost_known = reply.cost_usd is not None or reply.assumed_usd is not None


def _with_inner_calls(usage: Usage | None, meter: CallMeter) -> Usage | None:
    return usage.model_copy(update={"inner": meter.steps()}) if usage else None


async def _send(
    call: Awaitable[Reply],
    meter: CallMeter,
    attributes: spans.Attributes,
    seconds: float,
    tracer: Tracer,
) -> Reply:
    """Awaits one attempt, within its deadline and inside its span."""
    name = f"chat {attributes['robotwars.model']}"
    with spans.span(tracer, name, attributes, kind=SpanKind.CLIENT) as span:
        started = time.time_ns()
        try:
            reply = await _with_deadline(call, seconds)
        except Failure as failure:
            spans.fail(span, failure.kind, failure.message)
            usage = meter.usage() or failure.usage or Usage()
            trace_usage(tracer, span, usage.model_copy(update={"inner": meter.steps()}), started)
            raise
        spans.annotate(span, reply_attributes(reply))
        trace_usage(tracer, span, reply, started)
        return reply


async def _with_deadline(call: Awaitable[Reply], seconds: float) -> Reply:
    started = time.monotonic()
    try:
        async with asyncio.timeout(seconds):
            return await call
    except TimeoutError:
        # If this process was suspended, as by Ctrl-Z, the reply may have arrived in time.
        if time.monotonic() - started > seconds + WAITS.suspension:
            paused = "this process was paused past the deadline"
            raise Failure("server", paused, usage=Usage(), is_slow=True) from None
        raise Failure("late", f"no reply in {seconds:g} s", usage=Usage(), is_slow=True) from None
