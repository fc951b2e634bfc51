"""One model as a match uses it: its route, its share of the traffic and what it has refused."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace

from aiolimiter import AsyncLimiter

from robotwars_agents.models.embedded import weights
from robotwars_agents.models.embedded.server import EmbeddedServer, processor, serve
from robotwars_agents.models.exchange import Reply, Request
from robotwars_agents.models.keys import Keys
from robotwars_agents.models.models_file import Params
from robotwars_agents.models.routes import Route

_CHARS_PER_TOKEN = 3  # On the low side, so that an estimate errs toward waiting.


class Endpoint:
    late_attempts = 3  # Few, since a provider may bill a reply that nobody waited for.

    def __init__(self, route: Route, keys: Keys, embedded_queue: asyncio.Semaphore) -> None:
        self.route = route
        self.refused: set[str] = set()
        self.has_answered = False
        self._keys = keys
        self._server: EmbeddedServer | None = None
        self._seats: dict[str, int] = {}
        self._not_before = 0.0
        params = route.params
        self.parallel = 1 if self.embedded else params.max_parallel_requests
        own = asyncio.Semaphore(self.parallel) if self.parallel else None
        self._turnstile = embedded_queue if self.embedded else own
        # Evenly spaced: a bucket that allowed a burst could send twice the limit in one minute.
        self._requests = AsyncLimiter(1, 60 / params.rpm) if params.rpm else None
        self._tokens = AsyncLimiter(params.tpm / 60, 1) if params.tpm else None

    @property
    def embedded(self) -> bool:
        return self.route.provider == "local"

    def load(self, warriors: int, *, progress: bool) -> None:
        """Does the slow part ahead of the first deadline."""
        if self.embedded:
            path = weights.fetch(self.route.params.model, progress=progress)
            self._server = serve(weights.identity(self.route.params.model), path, warriors)
        from robotwars_agents.models.attempt import prepare

        prepare(self.route)

    def close(self) -> None:
        self._server = None

    def pause(self, seconds: float) -> None:
        """A Retry-After is meant for every warrior on this model."""
        self._not_before = max(self._not_before, time.monotonic() + seconds)

    @asynccontextmanager
    async def admitted(self, request: Request, shared: asyncio.Semaphore) -> AsyncIterator[None]:
        async with AsyncExitStack() as held:
            if self._turnstile:
                await held.enter_async_context(self._turnstile)
            if self.embedded:
                await held.enter_async_context(processor())
            await held.enter_async_context(shared)
            while (pause := self._not_before - time.monotonic()) > 0:  # noqa: ASYNC110
                await asyncio.sleep(pause)
            if self._tokens:
                due = len(request.system + request.prompt) / _CHARS_PER_TOKEN
                due += request.sampling.get("max_tokens", 0)
                while due > 0:
                    await self._tokens.acquire(min(due, self._tokens.max_rate))
                    due -= self._tokens.max_rate
            if self._requests:
                await self._requests.acquire()
            yield

    def accepted(self, request: Request) -> Request:
        sampling = {
            key: value for key, value in request.sampling.items() if key not in self.refused
        }
        return replace(request, sampling=sampling)

    async def send(self, request: Request) -> Reply:
        from robotwars_agents.models.attempt import attempt

        if self._server:
            route = self._server.reroute(self.route)
            seat = self._seats.setdefault(request.warrior, len(self._seats))
            options = self._server.options(request, seat)
            return await attempt(route, request, self._keys, **options)
        return await attempt(self.route, request, self._keys)


class RunnableEndpoint(Endpoint):
    """Stands for a caller's runnable, which each request brings along."""

    late_attempts = 1  # The late one may still be running, and its tools with it.

    def __init__(self, model: str, keys: Keys, *, awaited: bool) -> None:
        from robotwars_agents.models.runnable import Runnables

        super().__init__(Route("langchain", Params(model=model)), keys, asyncio.Semaphore())
        self._runnables = Runnables(keys, awaited=awaited)

    def load(self, warriors: int, *, progress: bool) -> None:
        pass

    async def send(self, request: Request) -> Reply:
        return await self._runnables.send(request)
