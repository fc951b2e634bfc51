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
        starts_abandoning = abandon and not self.is_abandoned
        if self.reason and not starts_abandoning:
            return
        self.reason = self.reason or reason
        self.is_abandoned = abandon
        _interrupt(self._waiting)
        if abandon:
            _interrupt(self._in_flight)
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


def _interrupt(scopes: MutableSet[asyncio.Timeout]) -> None:
    while scopes:
        scopes.pop().reschedule(0)
