"""Stopping a run without throwing away a reply that is already being paid for."""

import asyncio
from collections.abc import AsyncIterator, Callable, MutableSet
from contextlib import AbstractAsyncContextManager, asynccontextmanager

from robotwars_agents.errors import Stop


class StopSignal:
    """Tells every part of one run to stop. Use it only on the run's event loop."""

    def __init__(self) -> None:
        self.reason: Stop | None = None
        self.is_abandoned = False
        self.listeners: set[Callable[[], None]] = set()  # called on each change
        self._waiting: set[asyncio.Timeout] = set()
        self._in_flight: set[asyncio.Timeout] = set()

    def set(self, reason: Stop, *, abandon: bool = False) -> None:
        """Ends every wait and lets no call start; `abandon` ends the calls in flight too."""
        if self.reason and abandon <= self.is_abandoned:
            return
        self.reason, self.is_abandoned = self.reason or reason, abandon
        for scopes in [self._waiting, self._in_flight] if abandon else [self._waiting]:
            while scopes:
                scopes.pop().reschedule(0)
        for listener in self.listeners:
            listener()

    def waiting(self) -> AbstractAsyncContextManager[None]:
        """A block that any stop interrupts, by raising its reason."""
        return self._scope(self._waiting)

    def in_flight(self) -> AbstractAsyncContextManager[None]:
        """A block that cannot begin after a stop, and that only abandoning interrupts."""
        return self._scope(self._in_flight)

    @asynccontextmanager
    async def _scope(self, scopes: MutableSet[asyncio.Timeout]) -> AsyncIterator[None]:
        if self.reason:
            raise self.reason
        scope = asyncio.timeout(None)
        try:
            async with scope:
                scopes.add(scope)
                yield
        except TimeoutError:
            if self.reason and scope.expired():
                raise self.reason from None
            raise
        finally:
            scopes.discard(scope)
