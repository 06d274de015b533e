"""Keeps a group's live messages current, within the platform's rate limit, across replicas."""

import asyncio
import logging
import time
from typing import Protocol

from bot.core import Bot
from bot.documents import Document
from bot.messages import Group, Reply
from bot.store import Key

log = logging.getLogger(__name__)

_KEPT_SECONDS = 30 * 86400
_MOST_MESSAGES = 10
# If whoever took on an edit has not begun it by then, they died.
_LEASE_SECONDS = 5


class Board(Protocol):
    async def post(self, group: Group, reply: Reply) -> str | None:
        """Sends a new message and returns its id; None if the bot may not post there."""

    async def edit(self, group: Group, message_id: str, reply: Reply) -> bool:
        """False if the message no longer exists."""


class _Live(Document):
    message_ids: dict[str, str] = {}
    # By name, when someone will edit it.
    promised: dict[str, float] = {}
    next_edit: float = 0


class LiveMessages:
    """A burst of changes becomes one edit, drawn from the state as it is by then."""

    def __init__(self, bot: Bot, board: Board, seconds_between_edits: float) -> None:
        self._bot, self._board, self._gap = bot, board, seconds_between_edits
        self._edits: set[asyncio.Task[None]] = set()

    async def show(self, group: Group, reply: Reply) -> None:
        """Delivers a reply that names a live message. An edit happens later, in the background."""
        if reply.kind == "message":
            await self._post(group, reply)
            return

        def promise(live: _Live) -> float | None:
            now = time.time()
            if live.promised.get(reply.live, 0) + _LEASE_SECONDS > now:
                return None
            live.promised[reply.live] = when = max(now, live.next_edit)
            live.next_edit = when + self._gap
            return when

        _, when = await self._bot.documents.update(_key(group), _Live, promise, _KEPT_SECONDS)
        if when is not None:
            task = asyncio.create_task(self._edit(group, reply.live, when))
            self._edits.add(task)
            task.add_done_callback(self._edits.discard)

    async def finish(self) -> None:
        """Waits for the edits that this process has promised."""
        await asyncio.gather(*self._edits)

    async def _post(self, group: Group, reply: Reply) -> None:
        if not (message_id := await self._board.post(group, reply)):
            return

        def remember(live: _Live) -> None:
            older = [item for item in live.message_ids.items() if item[0] != reply.live]
            live.message_ids = dict([*older, (reply.live, message_id)][-_MOST_MESSAGES:])

        await self._bot.documents.update(_key(group), _Live, remember, _KEPT_SECONDS)

    async def _edit(self, group: Group, name: str, when: float) -> None:
        await asyncio.sleep(when - time.time())
        try:
            # A change from here on promises an edit of its own.
            live, _ = await self._bot.documents.update(
                _key(group), _Live, lambda live: live.promised.pop(name, None), _KEPT_SECONDS
            )
            if reply := await self._bot.redraw(group, name):
                message_id = live.message_ids.get(name)
                if not (message_id and await self._board.edit(group, message_id, reply)):
                    await self._post(group, reply)
        except Exception:
            log.exception("A live message could not be edited")


def _key(group: Group) -> Key:
    return Key(group.owner, "live")
