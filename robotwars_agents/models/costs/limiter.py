"""The one place where concurrency, rate limits and caps are kept, wherever a call is made."""

import asyncio
import threading
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from math import inf
from typing import Literal

from aiolimiter import AsyncLimiter

from robotwars_agents.errors import Stop
from robotwars_agents.models.config.deployment import Deployment
from robotwars_agents.models.config.models_file import ModelsFile
from robotwars_agents.models.limits import Limits, Spend
from robotwars_agents.waits import WAITS

# How many calls, in flight or lost, may be risked on a model that has not shown that it answers.
MOST_UNPROVEN_CALLS = 8
# What each kind of billed failure counts as. A quick one costs less, and is often temporary.
_LOSSES = {"failed slowly": 1, "billed": 0.5}
_LOSSES_BEFORE_PAUSES = 2


@dataclass(frozen=True)
class Call:
    """A call that is about to be made, with estimates from its prompt alone."""

    model: str
    route: int  # an index into the model's pool
    settings: str  # as JSON. A higher effort can cost many times as much on the same model.
    tokens: float
    likely_cost: float | None
    highest_cost: float | None


@dataclass(eq=False)
class Permit:
    """Permission for one call. The caller notes on it how the call ended."""

    likely_cost: float | None = None  # The limiter sets this, and the caller the next five.
    is_cost_known: bool = False  # or at least assumed, once the call has answered
    spent: Spend = field(default_factory=Spend)
    ending: Literal["answered", "failed", "billed", "failed slowly"] = "failed"
    retry_after: float = 0
    cause: str = ""  # why it failed, with any error output
    # An agent's permit covers its first call. This takes its spending so far, and counts one more
    # call or raises Stop. It never waits for room, and any thread may call it.
    count_another: Callable[[Spend], None] = lambda so_far: None

    def __getstate__(self) -> dict[str, object]:
        """Leaves out the callback, which cannot be sent to another process."""
        return {name: value for name, value in vars(self).items() if name != "count_another"}


class Limiter:
    """Gives out permits. It counts spending by run, and applies the caps to the total.

    A call counts from the moment that it is allowed, so that many slow calls in flight cannot
    carry a run far past its cap.
    """

    def __init__(self, limits: Limits, models_file: ModelsFile) -> None:
        self._limits = limits
        self._models_file = models_file
        self.slots = asyncio.Semaphore(limits.concurrency)
        self._by_run: dict[str, Spend] = defaultdict(Spend)
        self._allowed: dict[Permit, Call | None] = {}  # A call in the background has None.
        self._sent_at: dict[Permit, float] = {}
        self._rates: dict[tuple[str, int], _RateLimits] = {}
        self._histories: dict[str, _History] = defaultdict(_History)
        self._call_ended = asyncio.Event()
        self._lock = threading.RLock()  # Agents and the progress display have threads.

    @property
    def spent(self) -> Spend:
        with self._lock:
            parts = [*self._by_run.values(), *(permit.spent for permit in self._allowed)]
        return Spend(sum(each.calls for each in parts), sum(each.cost for each in parts))

    def waits(self) -> list[float]:
        """For how many seconds each call in flight has waited."""
        return [time.monotonic() - sent for sent in list(self._sent_at.values())]

    def count_recorded(self, run: str, recorded: Spend) -> None:
        """Counts what a run's records show, unless that much has been counted for it already."""
        with self._lock:
            self._by_run[run] = max(self._by_run[run], recorded, key=lambda spend: spend.calls)

    def cost_of_a_call(self, model: str) -> float | None:
        """What a call to this model takes from the cap in dollars, or None if that is not known."""
        if self._limits.cost_cap is None:
            return 0
        history = self._histories[model]
        call = history.last_call
        if not call or (call.highest_cost is None and not history.has_answered):
            return None  # Its first reply may show what it costs.
        cost = max(history.mean_costs.values(), default=self._cost_to_allow(call))
        return None if cost == inf else cost

    @asynccontextmanager
    async def permit(self, run: str, call: Call) -> AsyncIterator[Permit]:
        """Waits until the call may start. Raises Stop at a cap, or if its model never answers."""
        rates = self._rates_of(call)
        history = self._histories[call.model]
        history.last_call = call
        async with rates.parallel, self._limit_probes(call.model) as permit, self.slots:
            await self._wait_for_room(permit, call)
            try:
                await self._wait_for_rate(call)
                self._sent_at[permit] = time.monotonic()
                permit.count_another = partial(self._count_another, permit)
                yield permit
            finally:
                self._settle(run, permit)
                self._sent_at.pop(permit, None)
                history.add(permit, call.settings)
                trial_pause = min(history.pause, self._limits.retry_for / 4)
                rates.pause(max(permit.retry_after, trial_pause))

    @asynccontextmanager
    async def background_permit(self, run: str, call: Call) -> AsyncIterator[Permit]:
        """A permit for a call that no player is to wait for, however long it takes.

        It shares the caps and the rate limits. It takes none of the run's own slots, and it counts
        as spent from its start, at its likely cost.
        """
        rates = self._rates_of(call)
        async with rates.parallel:
            await self._wait_for_rate(call)
            permit = Permit()
            await self._wait_for_room(permit, call)
            permit.spent = Spend(1, permit.likely_cost or 0)
            self._allowed[permit] = None
            try:
                yield permit
            finally:
                self._settle(run, permit)
                rates.pause(permit.retry_after)
                self._call_ended.set()

    def _rates_of(self, call: Call) -> "_RateLimits":
        route = call.model, call.route
        if route not in self._rates:
            self._rates[route] = _RateLimits(self._models_file.deployments(call.model)[call.route])
        return self._rates[route]

    async def _wait_for_rate(self, call: Call) -> None:
        """Waits for the route's rate limits. Raises Stop if a cap is reached meanwhile."""
        await self._rates_of(call).wait(call.tokens)
        if reached := self._limits.cap_reached(self.spent):
            raise reached

    def _settle(self, run: str, permit: Permit) -> None:
        with self._lock:
            self._by_run[run] += permit.spent
            del self._allowed[permit]

    @asynccontextmanager
    async def _limit_probes(self, model: str) -> AsyncIterator[Permit]:
        """Holds back all but a few calls while the model has not shown that it answers."""
        history = self._histories[model]
        permit = Permit()
        while history.is_unproven and history.at_risk >= MOST_UNPROVEN_CALLS:
            if not history.probes:
                history.lost_probes = 0  # A later run may try again.
                raise Stop(
                    f"{model}: attempt after attempt brought no reply, and each may have been "
                    "billed; check the model, its timeout and any gateway. "
                    f"The last failure was: {history.last_cause}"
                )
            await self._wait_for_a_call_to_end()
        if history.is_unproven:
            history.probes.add(permit)
        try:
            yield permit
        finally:
            history.probes.discard(permit)
            self._call_ended.set()

    async def _wait_for_room(self, permit: Permit, call: Call) -> None:
        """Waits until the calls in flight leave room under the caps. Raises Stop at a cap."""
        while True:
            with self._lock:
                if reached := self._limits.cap_reached(self.spent):
                    raise reached
                is_full = self._limits.is_capped and self._limits.cap_reached(self._committed())
                if not is_full:
                    known = self._mean_cost(call)
                    permit.likely_cost = call.likely_cost if known is None else known
                    self._allowed[permit] = call
                    return
            # A call in flight may yet fail or be cheap, and leave room.
            await self._wait_for_a_call_to_end()

    def _committed(self) -> Spend:
        """What is spent, and what the calls in flight are expected to add to it."""
        in_flight = [(permit, call) for permit, call in self._allowed.items() if call]
        cost = sum(max(0, self._cost_to_allow(call) - each.spent.cost) for each, call in in_flight)
        uncounted = sum(1 for permit in self._allowed if not permit.spent.calls)
        return self.spent + Spend(uncounted, min(cost, self._limits.cost_cap or 0))

    def _cost_to_allow(self, call: Call) -> float:
        """What a call counts as until it answers: its model's mean cost, or else its highest."""
        mean = self._mean_cost(call)
        if mean is not None:
            return mean
        if call.highest_cost is not None:
            return call.highest_cost
        # Its cost may never be known, and the default cap must not make such calls take turns.
        return 0 if self._limits.has_default_cap else inf

    def _count_another(self, permit: Permit, so_far: Spend) -> None:
        with self._lock:
            permit.spent = so_far
            # Calls in flight count, but not their likely cost. That is a whole decision's, and
            # would stop an agent in the middle of one while there is still room.
            counted = Spend(calls=self._committed().calls, cost=self.spent.cost)
            if reached := self._limits.cap_reached(counted):
                raise reached
            permit.spent += Spend(1, 0)

    def _mean_cost(self, call: Call) -> float | None:
        return self._histories[call.model].mean_costs.get(call.settings)

    async def _wait_for_a_call_to_end(self) -> None:
        self._call_ended.clear()
        await self._call_ended.wait()


class _History:
    """How one model's calls have ended.

    A model is unproven until it answers, and again after many billed failures in a row. The calls
    that begin while it is unproven are its probes.
    """

    def __init__(self) -> None:
        self.is_unproven = True
        self.has_answered = False
        self.last_call: Call | None = None
        self.last_cause = ""
        self.probes: set[Permit] = set()  # in flight
        self.lost_probes = 0.0
        self._lost_in_a_row = 0.0
        self.mean_costs: dict[str, float] = {}  # of its replies, by their settings
        self._replies: dict[str, Spend] = defaultdict(Spend)

    @property
    def at_risk(self) -> float:
        return len(self.probes) + self.lost_probes

    @property
    def pause(self) -> float:
        """Seconds before its next probe, so that the last few do not all meet one short outage."""
        excess = self.lost_probes - _LOSSES_BEFORE_PAUSES
        return min(2**excess, WAITS.longest_pause) if excess > 0 else 0

    def add(self, permit: Permit, settings: str) -> None:
        if permit.ending == "answered":
            self.has_answered = True
            self.is_unproven = False
            self.lost_probes = 0
            self._lost_in_a_row = 0
            if permit.is_cost_known:
                self._replies[settings] += Spend(1, permit.spent.cost)
                replies = self._replies[settings]
                self.mean_costs[settings] = replies.cost / replies.calls
        elif loss := _LOSSES.get(permit.ending):
            self.last_cause = permit.cause
            self._lost_in_a_row += loss
            if self._lost_in_a_row >= MOST_UNPROVEN_CALLS:
                self.is_unproven = True
            if self.is_unproven and permit in self.probes:
                self.lost_probes += loss


class _RateLimits:
    """One route's limits on parallel calls, requests a minute and tokens a minute."""

    def __init__(self, params: Deployment) -> None:
        most = params.max_parallel_requests
        self.parallel = asyncio.Semaphore(most) if most else nullcontext()
        self.not_before = 0.0  # A Retry-After holds back every warrior on the model.
        # Evenly spaced: a bucket that allowed a burst could send twice the limit in one minute.
        self._requests = AsyncLimiter(1, 60 / params.rpm) if params.rpm else None
        self._tokens = AsyncLimiter(params.tpm / 60, 1) if params.tpm else None

    def pause(self, seconds: float) -> None:
        self.not_before = max(self.not_before, time.monotonic() + seconds)

    async def wait(self, tokens: float) -> None:
        while True:
            pause = self.not_before - time.monotonic()
            if pause > 0:
                await asyncio.sleep(pause)
            left = tokens
            while self._tokens and left > 0:
                await self._tokens.acquire(min(left, self._tokens.max_rate))
                left -= self._tokens.max_rate
            if self._requests:
                await self._requests.acquire()
            if self.not_before <= time.monotonic():  # A Retry-After may have come meanwhile.
                return
