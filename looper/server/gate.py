"""Turns at something scarce."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any


class Gate:
    """A semaphore that lets in the waiter whose rank is the lowest at that moment."""

    def __init__(self, places: int) -> None:
        self._free = places
        self._waiting: dict[asyncio.Future[None], Callable[[], Any]] = {}

    @asynccontextmanager
    async def turn(self, rank: Callable[[], Any]) -> AsyncIterator[None]:
        ticket = asyncio.get_running_loop().create_future()
        self._waiting[ticket] = rank
        self._admit()
        try:
            await ticket
            yield
        finally:
            self._waiting.pop(ticket, None)
            if ticket.done() and not ticket.cancelled():
                self._free += 1
                self._admit()

    def _admit(self) -> None:
        while self._free and self._waiting:
            ticket = min(self._waiting, key=lambda each: self._waiting[each]())
            del self._waiting[ticket]
            if not ticket.cancelled():
                self._free -= 1
                ticket.set_result(None)
