"""Hands updates and timers to the bot. It does not know how updates are fetched."""

import asyncio
import logging
from collections import deque
from functools import partial
from typing import Any

from telegram import Update

from adapters.lanes import Lanes, log_fault
from adapters.telegram.api import Client
from adapters.telegram.delivery import Courier, Exchange
from adapters.telegram.timing import Timing
from adapters.telegram.updates import PLATFORM, Arrival, read
from adapters.waiting import pause
from bot.core import Bot
from bot.messages import Incoming, Migrated, Pressed, Reply, Said, Span
from bot.store import StoreError

log = logging.getLogger(__name__)

_WORDS_ONLY = Reply((Span('I can only read text. Try "I have rice, chicken, lemon".'),))
# Not "try again": the update is kept, so a second try would be applied as well.
STORE_AWAITED = Reply(
    (Span("I can't reach my storage right now. I'll answer when it's back; no need to repeat."),),
    kind="notice",
)


class Dispatcher:
    def __init__(self, bot: Bot, client: Client, timing: Timing) -> None:
        self._bot, self._client, self._timing = bot, client, timing
        self._courier = Courier(bot, client, timing)
        self._lanes = Lanes()
        self._recent_albums: deque[str] = deque(maxlen=100)
        self._store_is_down = False

    def receive(self, update: dict[str, Any]) -> asyncio.Task[None] | None:
        """The update may be confirmed once the task, if there is one, ends uncancelled."""
        try:
            arrival = read(Update.de_json(update, self._client), self._client.bot)
        except Exception as error:
            log_fault(error)
            return None
        if not arrival or self._repeats_album(arrival):
            return None
        exchange = Exchange(arrival)
        task = self._lanes.add(arrival.place.chat, partial(self._handle, exchange))
        if arrival.query:
            answer = partial(self._courier.answer, exchange)
            deadline = asyncio.get_running_loop().call_later(self._timing.answer_within, answer)
            task.add_done_callback(lambda _: deadline.cancel())
            task.add_done_callback(lambda _: answer())
        return task

    async def fire_timers(self, stop: asyncio.Event) -> None:
        while not stop.is_set():
            try:
                self._courier.deliver(await self._bot.due(PLATFORM))
            except StoreError as error:
                self._note_outage(error)
            except Exception as error:
                log_fault(error)
            await pause(stop, self._timing.between_timer_checks)

    async def finish_handling(self) -> None:
        """Whatever cannot be stored in time is cancelled, and so stays unconfirmed."""
        await self._lanes.finish(self._timing.drain)

    async def finish_sending(self) -> None:
        await self._courier.finish(self._timing.drain)

    def _repeats_album(self, arrival: Arrival) -> bool:
        seen = arrival.album in self._recent_albums
        if arrival.album and not seen:
            self._recent_albums.append(arrival.album)
        return seen and not arrival.incoming

    async def _handle(self, exchange: Exchange) -> None:
        incoming, chat = exchange.arrival.incoming, exchange.arrival.place.chat
        if not incoming:
            self._courier.deliver([] if exchange.arrival.query else [_WORDS_ONLY], exchange)
            return
        old = incoming.group if isinstance(incoming.body, Migrated) else None
        if old and old.id != str(chat):
            # What was said under the old id comes first.
            await self._lanes.add(int(old.id), partial(asyncio.sleep, 0))
        self._courier.deliver(await self._store(incoming, exchange), exchange)

    async def _store(self, incoming: Incoming, exchange: Exchange) -> list[Reply]:
        """Waits out a store that is down. The chat's later updates wait too, so it is told once."""
        waits = self._timing.back_off()
        must_tell = isinstance(incoming.body, Said | Pressed)
        while True:
            try:
                replies = await self._bot.handle(incoming)
            except StoreError as error:
                self._note_outage(error)
            else:
                self._store_is_down = False
                return replies
            if must_tell:
                must_tell = False
                self._courier.deliver([STORE_AWAITED], exchange)
            await asyncio.sleep(next(waits))

    def _note_outage(self, error: StoreError) -> None:
        if not self._store_is_down:
            log.error("%s Telegram's updates wait until it is back.", error)
        self._store_is_down = True
