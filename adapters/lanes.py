"""Background work that keeps its order within a chat and never waits for another chat."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from weakref import WeakValueDictionary

from bot.faults import log_fault

Work = Callable[[], Awaitable[object]]


class Lanes:
    """An error in a piece of work goes to `on_fault`, and holds up nothing."""

    def __init__(self, on_fault: Callable[[Exception], None] = log_fault) -> None:
        self._on_fault = on_fault
        self._turns: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()
        self._lengths: Counter[Hashable] = Counter()
        self._tasks: set[asyncio.Task[None]] = set()

    def turn(self, lane: Hashable) -> asyncio.Lock:
        """Locks are fair, so turns come in the order that they were asked for."""
        return self._turns.setdefault(lane, asyncio.Lock())

    def length(self, lane: Hashable) -> int:
        """How much of what was added there has not ended."""
        return self._lengths[lane]

    def start(self, work: Work) -> asyncio.Task[None]:
        """Work that waits for no other."""
        task = asyncio.create_task(self._guarded(work), name=__name__)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    def add(self, lane: Hashable, work: Work) -> asyncio.Task[None]:
        async def in_turn() -> None:
            async with self.turn(lane):
                await work()

        self._lengths[lane] += 1
        task = self.start(in_turn)
        task.add_done_callback(lambda _: self._leave(lane))
        return task

    async def finish(self, seconds: float) -> int:
        """Waits for all work, and what it adds. Cancels what is left by then, and counts it."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._drain()
        cancelled = sum(task.cancel() for task in self._tasks)
        await self._drain()
        return cancelled

    async def _drain(self) -> None:
        while self._tasks:
            await asyncio.wait(self._tasks)

    async def _guarded(self, work: Work) -> None:
        try:
            await work()
        except Exception as error:
            self._on_fault(error)

    def _leave(self, lane: Hashable) -> None:
        self._lengths[lane] -= 1
        if not self._lengths[lane]:
            del self._lengths[lane]
