"""Asks models for a match, within its limits, until each answers or the match must stop."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, contextmanager, suppress
from dataclasses import dataclass, replace

from opentelemetry.trace import SpanKind, Tracer
from tenacity import AsyncRetrying

from robotwars_agents.errors import Stop, Warn
from robotwars_agents.models.adjustments import describe
from robotwars_agents.models.call_spans import reply_attributes, request_attributes, trace_usage
from robotwars_agents.models.embedded.server import exclusive_use
from robotwars_agents.models.endpoint import Endpoint
from robotwars_agents.models.exchange import CallMeter, Failure, Reply, Request, Usage, Waiting
from robotwars_agents.models.limiter import Call, Permit
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.models.retries import RetryPolicy, giving_up
from robotwars_agents.models.stop_signal import StopSignal
from robotwars_agents.tracing import spans

_STALL_SECONDS = 1
_LONG_WAIT = 5


class Overflow(Stop):
    """The prompt is too long. A caller that can shorten it may try again."""


OnAttempt = Callable[[Failure | Waiting], None]


@dataclass
class ModelClient:
    """One run's use of a model pool. `permit` is the limiter's, which may be in another process."""

    pool: ModelPool
    stop: StopSignal
    permit: Callable[[Call], AbstractAsyncContextManager[Permit]]
    warn: Warn

    async def ask(self, request: Request, tracer: Tracer, on_attempt: OnAttempt) -> Reply:
        """Retries until there is a reply, or raises Stop. A forfeit is a reply that is `late`."""
        if not (endpoint := self.pool.endpoints.get(request.model)):
            raise Stop(f"a match of {request.warrior} left the cache, and must now be played")
        limits = self.pool.limits
        policy = RetryPolicy(request.model, endpoint, limits, self.warn)
        retrying = AsyncRetrying(retry=policy.retry, wait=policy.wait, sleep=self._sleep)
        failures, index = Counter[int](), 0

        async def attempt() -> Reply:
            nonlocal index
            index = endpoint.choose(failures)
            try:
                return await self._attempt(endpoint, index, request, tracer, on_attempt)
            except Failure as failure:
                failures[index] += failure.kind != "parameter"
                on_attempt(failure)
                raise

        try:
            reply: Reply = await retrying(attempt)
        except Failure as failure:
            if failure.stop:
                raise failure.stop from None
            route = endpoint.routes[index]
            timeout = limits.reply_timeout(route.deployment.timeout)
            if failure.kind == "late" and limits.on_timeout == "forfeit":
                return Reply(text="", finish="late", seconds=timeout)
            stop = giving_up(failure, request, route, policy.slow, timeout)
            raise (Overflow(str(stop)) if failure.kind == "overflow" else stop) from None
        for change in reply.adjusted.items():
            self.warn(f"{request.warrior} on {request.model}: {describe(*change)}")
        if reply.assumed_usd:
            self.warn(f"{request.model} reports no usage, so the cap counts its likely cost")
        if reply.cost_usd is None and limits.max_cost is not None:
            self.stop.set(endpoint.unknown_cost(request.model))
        return reply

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
        async with AsyncExitStack() as held:
            async with self.stop.waiting():
                if endpoint.embedded:  # One at a time, so that a deadline covers no rival's work.
                    await held.enter_async_context(self.pool.embedded_queue)
                    await held.enter_async_context(exclusive_use())
                permit = await held.enter_async_context(self.permit(call))
            changes = adjustments.next()
            try:
                async with self.stop.in_flight():
                    with self._billing(permit, on_attempt, is_free=endpoint.embedded) as meter:
                        request = replace(request, changes=changes, meter=meter)
                        reply = await self._send(endpoint, index, request, tracer)
            except Failure as failure:
                is_forfeit = failure.kind == "late" and self.pool.limits.on_timeout == "forfeit"
                if failure.usage and not is_forfeit:
                    permit.ending = "failed slowly" if failure.is_slow else "billed"
                permit.retry_after = failure.retry_after or 0
                if failure.remedies:
                    adjustments.refused(request.changes, failure.remedies)
                raise
            if reply.cost_source == "estimate":  # It used up its limit, and no usage was given.
                reply.cost_usd = call.highest_cost or permit.likely_cost
            permit.ending, permit.likely_cost = "answered", reply.cost_usd
            if reply.cost_usd is None and self.pool.limits.has_default_cap:
                reply.assumed_usd = endpoint.assumed_cost(index, request, reply)
                permit.likely_cost = reply.assumed_usd
            permit.spent, endpoint.has_answered = reply.spend, True
            return reply

    async def _send(
        self, endpoint: Endpoint, index: int, request: Request, tracer: Tracer
    ) -> Reply:
        facts = request_attributes(route := endpoint.routes[index], request)
        timeout = self.pool.limits.reply_timeout(route.deployment.timeout)
        with spans.span(tracer, f"chat {request.model}", facts, kind=SpanKind.CLIENT) as span:
            started = time.time_ns()
            try:
                reply = await _in_time(endpoint.send(index, request), timeout)
            except Failure as failure:
                spans.fail(span, failure.kind, failure.message)
                usage = (request.meter and request.meter.usage) or failure.usage or Usage()
                trace_usage(tracer, span, usage, started)
                raise
            spans.annotate(span, reply_attributes(reply))
            trace_usage(tracer, span, reply, started)
            return reply

    @contextmanager
    def _billing(
        self, permit: Permit, on_attempt: OnAttempt, *, is_free: bool
    ) -> Iterator[CallMeter]:
        """Counts an attempt that brings no reply, at its likely cost unless the bill is known."""
        estimate = Usage(cost_usd=permit.likely_cost, cost_source="estimate")
        loop, is_over = asyncio.get_running_loop(), False

        def tell(what: Failure | Waiting) -> None:
            with suppress(
                Stop
            ):  # On a full disk, the next line that must be written stops the run.
                on_attempt(what)

        def tell_of_wait() -> None:
            if not is_over:
                tell(Waiting((meter.usage or estimate).model_copy(update={"inner": []})))

        def allow_another(so_far: Usage) -> None:
            if self.stop.reason:
                raise self.stop.reason
            permit.count_another(so_far.cost_usd or 0)
            loop.call_soon_threadsafe(tell_of_wait)

        meter, timer = CallMeter(allow_another), loop.call_later(_LONG_WAIT, tell_of_wait)
        if is_free:
            timer.cancel()
        try:
            yield meter
        except Failure as failure:
            failure.output = failure.output or meter.error_output
            if usage := meter.usage or failure.usage:
                is_unknown = not meter.usage and (usage.cost_usd, usage.input_tokens) == (
                    None,
                    None,
                )
                failure.usage = estimate if is_unknown else usage
                permit.spent = failure.usage.spend
            raise
        except asyncio.CancelledError:
            if not is_free:
                permit.spent = (usage := meter.usage or estimate).spend
                tell(Failure("abandoned", "the run ended before the reply came", usage=usage))
            raise
        finally:
            is_over = True
            timer.cancel()

    async def _sleep(self, seconds: float) -> None:
        async with self.stop.waiting():
            await asyncio.sleep(seconds)


async def _in_time(call: Awaitable[Reply], seconds: float) -> Reply:
    started = time.monotonic()
    try:
        async with asyncio.timeout(seconds):
            return await call
    except TimeoutError:
        # If this process was suspended, as by Ctrl-Z, the reply may have arrived in time.
        if time.monotonic() - started > seconds + _STALL_SECONDS:
            paused = "this process was paused past the deadline"
            raise Failure("server", paused, usage=Usage(), is_slow=True) from None
        raise Failure("late", f"no reply in {seconds:g} s", usage=Usage(), is_slow=True) from None
