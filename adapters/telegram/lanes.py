"""Background work that keeps its order within a chat and never waits for another chat."""

import asyncio
import logging
import traceback
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable

log = logging.getLogger(__name__)


class Lanes:
    def __init__(self) -> None:
        self._turns: dict[Hashable, asyncio.Lock] = {}
        self._lengths: Counter[Hashable] = Counter()
        self._tasks: set[asyncio.Task[None]] = set()

    def length(self, lane: Hashable) -> int:
        return self._lengths[lane]

    def add(self, lane: Hashable, work: Callable[[], Awaitable[object]]) -> asyncio.Task[None]:
        """An error in the work is logged, and holds up nothing."""
        self._lengths[lane] += 1
        task = asyncio.create_task(_in_turn(self._turns.setdefault(lane, asyncio.Lock()), work))
        self._tasks.add(task)
        task.add_done_callback(lambda _: self._leave(lane, task))
        return task

    def _leave(self, lane: Hashable, task: asyncio.Task[None]) -> None:
        self._tasks.remove(task)
        self._lengths[lane] -= 1
        if not self._lengths[lane]:
            del self._lengths[lane], self._turns[lane]

    async def drain(self) -> None:
        while self._tasks:
            await asyncio.wait(self._tasks)

    async def cancel(self) -> int:
        """Ends all work, and says how much there was."""
        cancelled = sum(task.cancel() for task in self._tasks)
        await self.drain()
        return cancelled


async def _in_turn(turn: asyncio.Lock, work: Callable[[], Awaitable[object]]) -> None:
    async with turn:
        try:
            await work()
        except Exception as error:
            log_fault(error)


def log_fault(error: Exception) -> None:
    """Logs where a bug struck. The error's own words may quote a message, so they are left out."""
    where = "".join(traceback.format_tb(error.__traceback__))
    log.error("Unexpected %s in the Telegram adapter:\n%s", type(error).__name__, where)
