"""Waits that grow, and waits that a stop cuts short. Times are in seconds."""

import asyncio
import math
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import suppress
from typing import Any


def doubling(shortest: float, longest: float) -> Iterator[float]:
    while True:
        yield shortest
        shortest = min(2 * shortest, longest)


class Backoff:
    """The gap between attempts doubles up to `longest`, and starts again after a quiet spell."""

    def __init__(
        self, shortest: float, longest: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._shortest, self._longest, self._clock = shortest, longest, clock
        self._gaps = doubling(shortest, longest)
        self._gap, self._last = shortest, -math.inf

    def seconds_left(self) -> float:
        return max(0, self._last + self._gap - self._clock())

    def record_attempt(self) -> None:
        now = self._clock()
        if now - self._last > 3 * self._longest:
            self._gaps = doubling(self._shortest, self._longest)
        self._gap, self._last = next(self._gaps), now

    async def wait(self) -> None:
        """A wait that is cancelled counts towards the next one."""
        await asyncio.sleep(self.seconds_left())
        self.record_attempt()


async def pause(stop: asyncio.Event, seconds: float) -> None:
    """Sleeps, but not past `stop`."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await stop.wait()


async def until_stopped(stop: asyncio.Event, work: Coroutine[Any, Any, None]) -> None:
    """Runs the work to its end, or cancels it when `stop` is set."""
    working, stopping = asyncio.create_task(work), asyncio.create_task(stop.wait())
    try:
        await asyncio.wait([working, stopping], return_when=asyncio.FIRST_COMPLETED)
    finally:
        working.cancel()
        stopping.cancel()
        await asyncio.wait([working, stopping])
    if not working.cancelled():
        working.result()
