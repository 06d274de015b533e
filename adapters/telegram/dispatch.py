"""Hands updates and timers to the bot. It does not know how updates are fetched."""

import asyncio
import logging
from collections import deque
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from telegram import Update

from adapters import monitoring
from adapters.lanes import Lanes, Work
from adapters.telegram.api import Client
from adapters.telegram.delivery import Courier, Exchange
from adapters.telegram.pacing import Pacer
from adapters.telegram.timing import Timing
from adapters.telegram.updates import PLATFORM, Arrival, read
from adapters.waiting import pause
from bot.core import Bot
from bot.faults import log_fault
from bot.messages import Incoming, Migrated, Pressed, Reply, Said, Span
from bot.store import StoreError

log = logging.getLogger(__name__)

_WORDS_ONLY = Span("I can only read text. ")
# Not "try again": the update is kept, so a second try would be applied as well.
STORE_AWAITED = Reply(
    (Span("I can't reach my storage right now. I'll answer when it's back; no need to repeat."),),
    kind="notice",
)


@dataclass(slots=True)
class Receipt:
    # The ids of the chat and of the sender.
    parties: frozenset[str]
    task: asyncio.Task[None] = field(init=False)
    # Whether the store was down, so that Telegram has to deliver it again.
    is_put_off: bool = False

    @property
    def may_confirm(self) -> bool:
        return self.task.done() and not (self.task.cancelled() or self.is_put_off)


class Dispatcher:
    def __init__(self, bot: Bot, client: Client, timing: Timing, *, is_replica: bool) -> None:
        """A replica never holds an update back for later: by then another may have gone past it."""
        self._bot, self._client, self._timing, self._is_replica = bot, client, timing, is_replica
        pacer = Pacer(timing, bot.documents if is_replica else None)
        self._courier = Courier(bot, client, timing, pacer)
        self._lanes = Lanes()
        self._recent_albums: deque[str] = deque(maxlen=100)
        self._told_to_wait: deque[str] = deque(maxlen=1000)
        self._store_is_down = False

    def receive(self, update: dict[str, Any], prepare: Work | None = None) -> Receipt | None:
        """None if there is nothing to do. `prepare` runs in its turn, and may raise StoreError."""
        try:
            arrival = read(Update.de_json(update, self._client), self._client.bot)
        except Exception as error:
            log_fault(error)
            return None
        if not arrival or self._repeats_album(arrival):
            return None
        exchange = Exchange(arrival)
        chat = str(arrival.place.chat)
        receipt = Receipt(frozenset({chat, exchange.sender.id if exchange.sender else chat}))
        handle = partial(self._handle, exchange, receipt, prepare)
        receipt.task = task = self._lanes.add(arrival.place.chat, handle)
        if arrival.query:
            answer = partial(self._courier.answer, exchange)
            deadline = asyncio.get_running_loop().call_later(self._timing.answer_within, answer)
            task.add_done_callback(lambda _: deadline.cancel())
            task.add_done_callback(lambda _: answer())
        return receipt

    async def fire_timers(self, stop: asyncio.Event) -> None:
        while not stop.is_set():
            try:
                self._courier.deliver(await monitoring.due(self._bot, PLATFORM))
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
        return seen and arrival.is_wordless

    async def _handle(self, exchange: Exchange, receipt: Receipt, prepare: Work | None) -> None:
        incoming, chat = exchange.arrival.incoming, exchange.arrival.place.chat
        if not incoming:
            self._courier.deliver([], exchange)
            return
        old = incoming.group if isinstance(incoming.body, Migrated) else None
        if old and old.id != str(chat):
            # What was said under the old id comes first.
            await self._lanes.add(int(old.id), partial(asyncio.sleep, 0))
        waits = self._timing.back_off()
        while (replies := await self._attempt(incoming, exchange, prepare)) is None:
            if self._is_replica:
                receipt.is_put_off = True
                return
            await asyncio.sleep(next(waits))
        if exchange.arrival.is_wordless:
            replies = [replace(reply, text=(_WORDS_ONLY, *reply.text)) for reply in replies]
        self._courier.deliver(replies, exchange)

    async def _attempt(
        self, incoming: Incoming, exchange: Exchange, prepare: Work | None
    ) -> list[Reply] | None:
        """None if the store is down. The chat's later updates wait too, so it is told once."""
        try:
            if prepare:
                await prepare()
            replies = await monitoring.handle(self._bot, PLATFORM, incoming)
        except StoreError as error:
            self._note_outage(error)
            is_awaited = isinstance(incoming.body, Said | Pressed)
            if is_awaited and incoming.event_id not in self._told_to_wait:
                self._told_to_wait.append(incoming.event_id)
                self._courier.deliver([STORE_AWAITED], exchange)
            return None
        self._store_is_down = False
        return replies

    def _note_outage(self, error: StoreError) -> None:
        if not self._store_is_down:
            log.error("%s Telegram's updates wait until it is back.", error)
        self._store_is_down = True
