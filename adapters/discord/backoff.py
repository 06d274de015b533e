"""Spaces out attempts that keep coming."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Callable


class Backoff:
    """The gap between attempts doubles up to `longest`, and starts again after a quiet spell."""

    def __init__(
        self, shortest: float, longest: float, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self._shortest, self._longest, self._clock = shortest, longest, clock
        self._gap, self._last = shortest, -math.inf

    def seconds_left(self) -> float:
        return max(0, self._last + self._gap - self._clock())

    def record_attempt(self) -> None:
        now = self._clock()
        was_quiet = now - self._last > 3 * self._longest
        self._gap = self._shortest if was_quiet else min(2 * self._gap, self._longest)
        self._last = now

    async def wait(self) -> None:
        """A wait that is cancelled counts towards the next one."""
        await asyncio.sleep(self.seconds_left())
        self.record_attempt()


def identify_backoffs(
    clock: Callable[[], float] = time.monotonic,
) -> defaultdict[int | None, Backoff]:
    """By shard. Discord resets the token at 1,000 IDENTIFYs a day; this allows under 300."""
    return defaultdict(lambda: Backoff(5, 300, clock))
