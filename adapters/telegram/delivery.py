"""Decides where each reply goes, and queues it there. Nobody waits for a chat but that chat."""

import logging
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from telegram.constants import CallbackQueryLimit
from telegram.error import ChatMigrated, Forbidden, TelegramError

from adapters.lanes import Lanes, Work
from adapters.live import LiveMessages
from adapters.splitting import shorten, utf16_length
from adapters.telegram.api import Client, says
from adapters.telegram.markup import clean
from adapters.telegram.pacing import Pacer
from adapters.telegram.sending import Sender
from adapters.telegram.timing import Timing
from adapters.telegram.updates import PLATFORM, Arrival, Place, migration
from bot.core import Bot
from bot.faults import log_fault
from bot.messages import Group, Incoming, Left, Reply, Span, User
from bot.store import StoreError

log = logging.getLogger(__name__)

MOST_QUEUED = 100
_NOTICE_LIMIT = CallbackQueryLimit.ANSWER_CALLBACK_QUERY_TEXT_LENGTH
# A longer notice would fade before it is read, so it stays until dismissed.
_GLANCE = 80


@dataclass(slots=True)
class Exchange:
    """An arrival, and what has been said about it so far."""

    arrival: Arrival
    answered: bool = False
    # Those whom the group has been told we cannot reach.
    unreachable: set[str] = field(default_factory=set)

    @property
    def sender(self) -> User | None:
        return self.arrival.incoming.sender if self.arrival.incoming else None

    @property
    def group(self) -> Group | None:
        return self.arrival.incoming.group if self.arrival.incoming else None


class Courier:
    def __init__(self, bot: Bot, client: Client, timing: Timing, pacer: Pacer) -> None:
        self._bot, self._client = bot, client
        self._sender = Sender(client, pacer)
        self._lanes = Lanes()
        self._live = LiveMessages(bot, self, timing.between_live_edits, self._lanes)
        self._queued_redraws: set[tuple[int, str]] = set()

    def deliver(self, replies: Sequence[Reply], exchange: Exchange | None = None) -> None:
        """Returns at once. Without an exchange, as from a timer, each reply has `to` set."""
        notices = [reply for reply in replies if exchange and _pops_up(reply, exchange)]
        if exchange:
            self.answer(exchange, "\n".join(notice.plain_text for notice in notices))
        for reply in replies:
            if reply not in notices:
                self._route(reply, exchange)

    def answer(self, exchange: Exchange, text: str = "") -> None:
        """Ends the spinner of a pressed button, once, ahead of anything queued for the chat."""
        if (query := exchange.arrival.query) and not exchange.answered:
            exchange.answered = True
            self._lanes.add(query, partial(self._answer, query, text))

    async def finish(self, seconds: float) -> None:
        """Sends what is queued, for so long at most."""
        self._live.hurry()
        if dropped := await self._lanes.finish(seconds):
            log.warning("Stopped with %d Telegram replies unsent", dropped)

    async def post(self, group: Group, reply: Reply) -> str | None:
        """For LiveMessages."""
        try:
            message_id = await self._sender.send(_place_of(group), reply)
        except ChatMigrated as moved:
            await self._report(migration(int(group.id), moved.new_chat_id))
            self.deliver([replace(reply, to=_moved(group, moved), kind="update")])
        except TelegramError as error:
            await self._failed(error, group, None)
        else:
            return str(message_id) if message_id else None
        return None

    async def edit(self, group: Group, message_id: str, reply: Reply) -> bool:
        """For LiveMessages."""
        try:
            return await self._sender.edit(int(group.id), int(message_id), reply)
        except ChatMigrated:
            return False
        except TelegramError as error:
            await self._failed(error, group, None)
            return True

    async def _answer(self, query: str, text: str) -> None:
        notice = shorten(clean(text), _NOTICE_LIMIT)
        try:
            await self._client.answer_callback_query(query, notice or None, len(notice) > _GLANCE)
        except TelegramError as error:
            if not says(error, "query is too old"):
                log.warning("A Telegram button went unanswered: %s", self._client.describe(error))

    def _route(self, reply: Reply, exchange: Exchange | None) -> None:
        target = reply.to or (exchange and exchange.group)
        if target and target.platform != PLATFORM:
            log.warning("A reply for %s cannot be sent on Telegram", target.platform)
        elif reply.live and isinstance(target, Group):
            self._queue_live(target, reply)
        elif exchange and _goes_back(reply, exchange):
            self._queue(exchange.arrival.place.chat, partial(self._send_back, reply, exchange))
        elif target:
            self._queue(int(target.id), partial(self._send, _place_of(target), reply, exchange))

    def _queue(self, chat: int, work: Work) -> None:
        if self._lanes.length(chat) < MOST_QUEUED:
            self._lanes.add(chat, work)
        else:
            log.warning("A Telegram chat has %d replies waiting; dropped one more", MOST_QUEUED)

    def _queue_live(self, group: Group, reply: Reply) -> None:
        chat = int(group.id)

        async def show() -> None:
            self._queued_redraws.discard((chat, reply.live))
            await self._live.show(group, reply)

        if reply.kind == "message":
            self._queue(chat, show)
        elif (chat, reply.live) not in self._queued_redraws:
            # One stands for all, as it is drawn from the state, so it needs no place in the bound.
            self._queued_redraws.add((chat, reply.live))
            self._lanes.add(chat, show)

    async def _send_back(self, reply: Reply, exchange: Exchange) -> None:
        place, pressed, sender = exchange.arrival.place, exchange.arrival.pressed, exchange.sender
        if pressed and place.is_group and sender and not reply.to:
            # The quoted message is the bot's own, so it does not show who asked.
            reply = replace(reply, text=(Span(f"Tapped by {sender.name}\n", "italic"), *reply.text))
        elif pressed and not place.is_group and await self._edited(exchange.arrival, reply):
            return
        await self._send(place, reply, exchange, personal=bool(sender and not pressed))

    async def _edited(self, arrival: Arrival, reply: Reply) -> bool:
        message_id = arrival.pressed if arrival.can_edit and reply.kind == "update" else None
        if message_id and self._sender.fits_an_edit(reply):
            with suppress(TelegramError):
                return await self._sender.edit(arrival.place.chat, message_id, reply)
        return False

    async def _send(
        self, place: Place, reply: Reply, exchange: Exchange | None, personal: bool = False
    ) -> None:
        try:
            await self._sender.send(place, reply, personal=personal, at_most_once=not exchange)
        except ChatMigrated as moved:
            await self._report(migration(place.chat, moved.new_chat_id))
            await self._send(Place(moved.new_chat_id), reply, exchange)
        except TelegramError as error:
            await self._failed(error, reply.to, exchange)

    async def _failed(
        self, error: TelegramError, to: User | Group | None, exchange: Exchange | None
    ) -> None:
        if not (isinstance(error, Forbidden) or says(error, "chat not found")):
            log.warning("A Telegram reply may not have arrived: %s", self._client.describe(error))
        elif to and not exchange:
            user, group = (to, None) if isinstance(to, User) else (None, to)
            await self._report(Incoming(f"{PLATFORM}:{uuid.uuid4()}", user, group, Left()))
        elif isinstance(to, User) and exchange and exchange.group:
            self._ask_to_open_chat(to, exchange)

    def _ask_to_open_chat(self, user: User, exchange: Exchange) -> None:
        if user.id in exchange.unreachable:
            return
        exchange.unreachable.add(user.id)
        line = (
            Span(f"I can't message {user.name or 'you'} in private yet. "),
            Span("Open a chat with me", url=self._client.link),
            Span(", press Start, then ask again."),
        )
        place = exchange.arrival.place
        self._queue(place.chat, partial(self._send, place, Reply(line), exchange))

    async def _report(self, incoming: Incoming) -> None:
        """Tells the bot what a refusal revealed. If that fails, the next refusal will say it."""
        try:
            self.deliver(await self._bot.handle(incoming))
        except StoreError as error:
            log_fault(error)


def _goes_back(reply: Reply, exchange: Exchange) -> bool:
    to, place = reply.to, exchange.arrival.place
    if isinstance(to, Group) and to.topic != str(place.topic or ""):
        return False
    return to is None or to.id == str(place.chat)


def _pops_up(reply: Reply, exchange: Exchange) -> bool:
    if reply.kind != "notice" or not exchange.arrival.query:
        return False
    if reply.to and not (exchange.sender and reply.to.owner == exchange.sender.owner):
        return False
    # A group must not see it, even if it has to be cut or comes too late to show.
    if exchange.group and not reply.to:
        return True
    return not exchange.answered and utf16_length(reply.plain_text) <= _NOTICE_LIMIT


def _place_of(target: User | Group) -> Place:
    topic = target.topic if isinstance(target, Group) else ""
    return Place(int(target.id), int(topic) if topic else None)


def _moved(group: Group, moved: ChatMigrated) -> Group:
    return replace(group, id=str(moved.new_chat_id))
