"""Asks models for a match, within its limits, until each answers or the match must stop."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AsyncExitStack

from opentelemetry.trace import SpanKind, Tracer
from tenacity import AsyncRetrying

from robotwars_agents.errors import InputError, Stop, Warn
from robotwars_agents.models.endpoint import Endpoint, RunnableEndpoint
from robotwars_agents.models.exchange import Failure, Reply, Request
from robotwars_agents.models.halt import Halt
from robotwars_agents.models.keys import Keys
from robotwars_agents.models.limits import Budget, Limits, OverBudget
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.models.retries import Patience, giving_up
from robotwars_agents.models.routes import resolve
from robotwars_agents.tracing import spans

_STALL_SECONDS = 1

# Where the GenAI conventions name a provider differently from LiteLLM.
_PROVIDER_NAMES = {
    "azure": "azure.ai.openai",
    "bedrock": "aws.bedrock",
    "gemini": "gcp.gemini",
    "vertex_ai": "gcp.vertex_ai",
    "mistral": "mistral_ai",
    "xai": "x_ai",
    "ollama_chat": "ollama",
    "local": "llama.cpp",
}


class Overflow(Stop):
    """The prompt is too long. A caller that can shorten it may try again."""


class ModelClient:
    def __init__(self, halt: Halt, warn: Warn) -> None:
        self.budget = Budget()
        self._halt, self._warn = halt, warn
        self.keys = Keys(warn)
        self._endpoints: dict[str, Endpoint] = {}
        self._warriors: Counter[str] = Counter()
        self._landed = asyncio.Event()
        # Embedded models take turns, so that a deadline covers no rival's work.
        self._processor = asyncio.Semaphore(1)
        self.set_limits(Limits())

    def set_limits(self, limits: Limits) -> None:
        self.limits = limits
        self._shared = asyncio.Semaphore(limits.concurrency)

    def enlist(self, model: str, listed: ModelsFile) -> None:
        """Announces one warrior on this model. Raises InputError if it could not be called."""
        self._warriors[model] += 1
        if model in self._endpoints:
            return
        route = resolve(listed.params(model), self.keys)
        if self.limits.max_cost is not None and not route.priced:
            raise InputError(
                f"--max-cost needs a price for {model}; give input_cost_per_token and "
                "output_cost_per_token in --models, or use --max-calls"
            )
        self._endpoints[model] = Endpoint(route, self.keys, self._processor)

    def enlist_runnable(self, model: str, *, awaited: bool) -> None:
        if self.limits.max_cost is not None:
            raise InputError(
                "a runnable has no known price, so max_cost cannot be kept; use max_calls"
            )
        self._endpoints[model] = RunnableEndpoint(model, self.keys, awaited=awaited)

    @property
    def capacity(self) -> int:
        """How many calls can be in flight at once."""
        most = self.limits.concurrency
        return min(most, sum(endpoint.parallel or most for endpoint in self._endpoints.values()))

    def load(self, *, progress: bool) -> None:
        for model, endpoint in self._endpoints.items():
            endpoint.load(self._warriors[model], progress=progress)

    def close(self) -> None:
        for endpoint in self._endpoints.values():
            endpoint.close()

    async def ask(
        self, request: Request, tracer: Tracer, on_failure: Callable[[Failure], None]
    ) -> Reply:
        """Raises Stop when no reply can be had. A forfeit is a reply that finished `late`."""
        endpoint = self._endpoints[request.model]
        patience = Patience(endpoint, self.limits, self._warn)
        retrying = AsyncRetrying(retry=patience.retry, wait=patience.wait, sleep=self._sleep)
        try:
            reply: Reply = await retrying(self._attempt, endpoint, request, tracer, on_failure)
        except Failure as failure:
            if failure.kind == "late" and self.limits.on_timeout == "forfeit":
                return Reply(text="", finish="late", seconds=self.limits.timeout)
            stop = giving_up(failure, request, endpoint, self.limits)
            raise (Overflow(str(stop)) if failure.kind == "overflow" else stop) from None
        if reply.cost_usd is None and self.limits.max_cost is not None:
            reason = f"{request.model} reports no usage, so a dollar cap cannot be kept"
            self._halt.stop(OverBudget(reason, "--max-cost inf"))
        return reply

    async def _attempt(
        self,
        endpoint: Endpoint,
        request: Request,
        tracer: Tracer,
        on_failure: Callable[[Failure], None],
    ) -> Reply:
        async with AsyncExitStack() as held:
            async with self._halt.waiting():
                await held.enter_async_context(endpoint.admitted(request, self._shared))
                # The calls that fill the cap may yet fail, and leave room for this one.
                while not self.budget.has_room(self.limits, self._halt.calls_in_flight):
                    self._landed.clear()
                    await self._landed.wait()
            request = endpoint.accepted(request)
            try:
                async with self._halt.in_flight():
                    reply = await self._send(endpoint, request, tracer)
            except Failure as failure:
                on_failure(failure)
                self._drop(failure.parameters, endpoint, request.model)
                raise
            finally:
                self._landed.set()
            self.budget.spend(reply)
            endpoint.has_answered = True
            return reply

    async def _send(self, endpoint: Endpoint, request: Request, tracer: Tracer) -> Reply:
        facts = _request_attributes(endpoint, request)
        with spans.span(tracer, f"chat {request.model}", facts, kind=SpanKind.CLIENT) as span:
            try:
                reply = await _in_time(endpoint.send(request), self.limits.timeout)
            except Failure as failure:
                spans.fail(span, failure.kind, failure.message)
                raise
            spans.annotate(span, _reply_attributes(reply))
            return reply

    async def _sleep(self, seconds: float) -> None:
        async with self._halt.waiting():
            await asyncio.sleep(seconds)

    def _drop(self, parameters: Iterable[str], endpoint: Endpoint, model: str) -> None:
        for parameter in sorted(set(parameters) - endpoint.refused):
            endpoint.refused.add(parameter)
            self._warn(f"{model} refuses {parameter}, so it is left out from now on")


async def _in_time(call: Awaitable[Reply], seconds: float) -> Reply:
    started = time.monotonic()
    try:
        async with asyncio.timeout(seconds):
            return await call
    except TimeoutError:
        # As after Ctrl-Z: the reply may have come in time, with nobody there to read it.
        if time.monotonic() - started > seconds + _STALL_SECONDS:
            raise Failure("server", "this process was paused past the deadline") from None
        raise Failure("late", f"no reply in {seconds:g} s") from None


def _request_attributes(endpoint: Endpoint, request: Request) -> spans.Attributes:
    provider = endpoint.route.provider
    sampling = {key.replace("stop", "stop_sequences"): v for key, v in request.sampling.items()}
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": _PROVIDER_NAMES.get(provider, provider),
        "gen_ai.agent.name": request.warrior,
        "gen_ai.conversation.id": request.conversation,
        "gen_ai.request.model": request.model,
        **{f"gen_ai.request.{key}": value for key, value in sampling.items()},
        **spans.prompt_attributes(request.system, request.prompt),
    }


def _reply_attributes(reply: Reply) -> spans.Attributes:
    return {
        "gen_ai.response.finish_reasons": [reply.finish],
        "gen_ai.usage.input_tokens": reply.input_tokens,
        "gen_ai.usage.output_tokens": reply.output_tokens,
        "robotwars.cost_usd": reply.cost_usd,
        **spans.reply_attributes(reply.text, reply.reasoning, reply.finish),
    }
