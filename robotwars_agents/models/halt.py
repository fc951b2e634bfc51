"""Stopping a match without throwing away a reply that is already being paid for."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager

from robotwars_agents.errors import Stop


class Halt:
    def __init__(self) -> None:
        self.reason: Stop | None = None
        self.is_abandoned = False
        self._waiting: set[asyncio.Timeout] = set()
        self._in_flight: set[asyncio.Timeout] = set()

    @property
    def calls_in_flight(self) -> int:
        return len(self._in_flight)

    def stop(self, reason: Stop) -> None:
        """Ends every wait and lets no call start. The first reason given is the one reported."""
        self.reason = self.reason or reason
        _expire(self._waiting)

    def abandon(self) -> None:
        """After `stop`, gives up on the calls in flight too."""
        self.is_abandoned = True
        _expire(self._in_flight)

    def waiting(self) -> AbstractAsyncContextManager[None]:
        return self._scope(self._waiting)

    def in_flight(self) -> AbstractAsyncContextManager[None]:
        return self._scope(self._in_flight)

    @asynccontextmanager
    async def _scope(self, scopes: set[asyncio.Timeout]) -> AsyncIterator[None]:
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


def _expire(scopes: set[asyncio.Timeout]) -> None:
    while scopes:
        scopes.pop().reschedule(0)
