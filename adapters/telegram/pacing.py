"""Keeps sends within Telegram's rates, and repeats those that failed where that is safe."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from weakref import WeakValueDictionary

from telegram.error import TelegramError

from adapters.telegram.api import flood_wait, had_no_effect
from adapters.telegram.timing import Rate, Timing
from adapters.telegram.updates import PLATFORM
from bot.documents import Document, Documents
from bot.messages import Group
from bot.store import Key, StoreError

log = logging.getLogger(__name__)


# For a request that may have been carried out, as each try could be one more copy.
_MOST_TRIES = 10
# For one that was not. At the longest wait, this outlasts an hour's outage.
_MOST_HARMLESS_TRIES = 130


class _Window:
    """At most so many in any period. A leaky bucket would let twice as many through."""

    def __init__(self, rate: Rate) -> None:
        self._places, self._seconds = asyncio.Semaphore(rate.messages), rate.seconds

    async def enter(self) -> None:
        await self._places.acquire()
        asyncio.get_running_loop().call_later(self._seconds, self._leave)

    def _leave(self) -> None:
        self._places.release()


class _Bookings(Document):
    # When the group's latest messages were or will be sent, by any replica.
    times: list[float] = []


class Pacer:
    """A flood wait holds up one chat, where the library's own limiter would hold up all."""

    def __init__(self, timing: Timing, shared: Documents | None = None) -> None:
        """With `shared`, all replicas on that store keep to one rate for each group."""
        self._timing, self._shared = timing, shared
        self._overall = _Window(timing.overall)
        # A window lasts as long as its timers refer to it.
        self._windows: WeakValueDictionary[int, _Window] = WeakValueDictionary()

    async def call[T](
        self,
        chat: int,
        request: Callable[[], Awaitable[T]],
        retry_if: Callable[[TelegramError], bool],
    ) -> T:
        rate = self._timing.per_group if chat < 0 else self._timing.per_person
        window = self._windows.get(chat) or self._windows.setdefault(chat, _Window(rate))
        waits, tries = self._timing.back_off(), 0
        while True:
            await window.enter()
            if chat < 0 and self._shared and rate.seconds:
                # The line that says the store is down must still go out.
                with suppress(StoreError):
                    await asyncio.sleep(await _book(self._shared, chat, rate))
            await self._overall.enter()
            try:
                return await request()
            except TelegramError as error:
                tries += 1
                most = _MOST_HARMLESS_TRIES if had_no_effect(error) else _MOST_TRIES
                if tries >= most or not retry_if(error):
                    raise
                wait = flood_wait(error) or next(waits)
                log.info("Telegram: %s. Sending again in %g s", type(error).__name__, wait)
            await asyncio.sleep(wait)


async def _book(documents: Documents, chat: int, rate: Rate) -> float:
    """Takes the group's next free place, and returns the seconds until it."""

    def book(bookings: _Bookings) -> float:
        now = time.time()
        # One far ahead was made by a clock that has since been set back.
        times = [t for t in bookings.times if -rate.seconds < t - now < 2 * rate.seconds]
        is_full = len(times) >= rate.messages
        when = times[-rate.messages] + rate.seconds if is_full else now
        bookings.times = sorted([*times, when])[-rate.messages :]
        return when - now

    key = Key(Group(PLATFORM, str(chat)).owner, "pace")
    _, seconds = await documents.update(key, _Bookings, book, 3 * rate.seconds)
    return seconds
