"""The one place where concurrency, rate limits and caps are kept, wherever a call is made."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, field

from aiolimiter import AsyncLimiter

from robotwars_agents.models.deployment import Deployment
from robotwars_agents.models.limits import Limits, Spend
from robotwars_agents.models.models_file import ModelsFile

RouteName = tuple[str, int]  # a model's name, and an index into its pool


@dataclass
class Permit:
    """Permission for one call. The caller notes on it what was spent, and any Retry-After."""

    spent: Spend = field(default_factory=Spend)
    retry_after: float = 0


class Limiter:
    """Gives out permits. It counts spending by run, and applies the caps to the total."""

    def __init__(self, limits: Limits, models_file: ModelsFile) -> None:
        self._limits, self._models_file = limits, models_file
        self.slots = asyncio.Semaphore(limits.concurrency)
        self.in_flight = 0
        self._by_run: dict[str, Spend] = defaultdict(Spend)
        self._rates: dict[RouteName, _RateLimits] = {}
        self._call_ended = asyncio.Event()

    @property
    def spent(self) -> Spend:
        return sum(list(self._by_run.values()), Spend())  # A copy, as a progress bar's thread asks.

    def count_recorded(self, run: str, recorded: Spend) -> None:
        """Counts what a run's records show, unless that much has been counted for it already."""
        self._by_run[run] = max(self._by_run[run], recorded, key=lambda spend: spend.calls)

    @asynccontextmanager
    async def permit(self, run: str, route: RouteName, tokens: float) -> AsyncIterator[Permit]:
        """Waits until a call of about this many tokens may start. Raises Stop at a cap."""
        if route not in self._rates:
            self._rates[route] = _RateLimits(self._models_file.deployments(route[0])[route[1]])
        rates, permit = self._rates[route], Permit()
        async with rates.parallel, self.slots:
            await rates.wait(tokens)
            while not self._has_room():  # A call in flight may yet fail, and leave room.
                self._call_ended.clear()
                await self._call_ended.wait()
            self.in_flight += 1
            try:
                yield permit
            finally:
                self.in_flight -= 1
                self._by_run[run] += permit.spent
                rates.not_before = max(rates.not_before, time.monotonic() + permit.retry_after)
                self._call_ended.set()

    def _has_room(self) -> bool:
        calls, spent = self._limits.max_calls, self.spent
        if reached := self._limits.cap_reached(spent):
            raise reached
        return calls is None or spent.calls + self.in_flight < calls


class _RateLimits:
    def __init__(self, params: Deployment) -> None:
        most = params.max_parallel_requests
        self.parallel = asyncio.Semaphore(most) if most else nullcontext()
        self.not_before = 0.0  # A Retry-After holds back every warrior on the model.
        # Evenly spaced: a bucket that allowed a burst could send twice the limit in one minute.
        self._requests = AsyncLimiter(1, 60 / params.rpm) if params.rpm else None
        self._tokens = AsyncLimiter(params.tpm / 60, 1) if params.tpm else None

    async def wait(self, tokens: float) -> None:
        while True:
            if (pause := self.not_before - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            left = tokens
            while self._tokens and left > 0:
                await self._tokens.acquire(min(left, self._tokens.max_rate))
                left -= self._tokens.max_rate
            if self._requests:
                await self._requests.acquire()
            if self.not_before <= time.monotonic():  # A Retry-After may have come meanwhile.
                return
