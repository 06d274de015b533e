"""Keeps a group's live messages current, within the platform's rate limit, across replicas."""

import asyncio
import time
from functools import partial
from typing import Protocol

from adapters.lanes import Lanes
from adapters.waiting import doubling, pause
from bot.core import Bot
from bot.documents import Document
from bot.messages import Group, Reply
from bot.store import Key, StoreError

_KEPT_SECONDS = 30 * 86400
_MOST_MESSAGES = 10


class Board(Protocol):
    async def post(self, group: Group, reply: Reply) -> str | None:
        """Sends a new message and returns its id; None if it has dealt with a refusal."""

    async def edit(self, group: Group, message_id: str, reply: Reply) -> bool:
        """False if the message no longer exists."""


class _Live(Document):
    message_ids: dict[str, str] = {}
    # By name, when someone will edit it.
    promised: dict[str, float] = {}
    next_edit: float = 0


class LiveMessages:
    """A burst of changes becomes one edit, drawn from the state as it is by then."""

    def __init__(
        self, bot: Bot, board: Board, seconds_between_edits: float, lanes: Lanes, lease: float = 5
    ) -> None:
        """A process that has not begun an edit `lease` seconds after its time is taken for dead."""
        self._bot, self._board, self._gap, self._lanes = bot, board, seconds_between_edits, lanes
        self._lease, self._hurried = lease, asyncio.Event()
        # By group and name: edits that this process has yet to begin, and others' that it watches.
        self._ours: set[tuple[str, str]] = set()
        self._watched: set[tuple[str, str]] = set()

    async def show(self, group: Group, reply: Reply) -> None:
        """Posts a live message, raising what the board raises, or has it edited in the lanes."""
        if reply.kind == "message":
            async with self._lanes.turn((group.owner, reply.live)):
                await self._post(group, reply)
        else:
            await self._promise(group, reply.live)

    def hurry(self) -> None:
        """On the way out: edits no longer wait for their time."""
        self._hurried.set()

    async def _promise(self, group: Group, name: str) -> None:
        def promise(live: _Live) -> bool:
            now = time.time()
            if live.promised.get(name, 0) + self._lease > now:
                return False
            live.promised[name] = max(now, live.next_edit)
            live.next_edit = live.promised[name] + self._gap
            return True

        lane = group.owner, name
        if lane in self._ours:
            return
        live, is_ours = await self._bot.documents.update(_key(group), _Live, promise, _KEPT_SECONDS)
        when = live.promised[name]
        if is_ours:
            self._ours.add(lane)
            self._lanes.start(partial(self._edit_at, group, name, when))
        elif lane not in self._ours and lane not in self._watched:
            self._watched.add(lane)
            self._lanes.start(partial(self._watch, group, name, when))

    async def _watch(self, group: Group, name: str, when: float) -> None:
        """Takes over another process's edit if that process has died."""
        await pause(self._hurried, when + self._lease - time.time())
        self._watched.discard((group.owner, name))
        live = await self._bot.documents.read(_key(group), _Live)
        if name in live.promised and not self._hurried.is_set():
            await self._promise(group, name)

    async def _post(self, group: Group, reply: Reply) -> None:
        if not (message_id := await self._board.post(group, reply)):
            return

        def remember(live: _Live) -> None:
            older = [item for item in live.message_ids.items() if item[0] != reply.live]
            live.message_ids = dict([*older, (reply.live, message_id)][-_MOST_MESSAGES:])

        await self._bot.documents.update(_key(group), _Live, remember, _KEPT_SECONDS)

    async def _edit_at(self, group: Group, name: str, when: float) -> None:
        if (seconds := when - time.time()) > 0:
            await pause(self._hurried, seconds)
        for wait in doubling(1, 30):
            try:
                async with self._lanes.turn((group.owner, name)):
                    return await self._edit(group, name, when)
            except StoreError:
                # Or else the last change before an outage would never be shown.
                if self._hurried.is_set():
                    raise
            await pause(self._hurried, wait)
        return None

    async def _edit(self, group: Group, name: str, when: float) -> None:
        # A change from here on promises an edit of its own.
        self._ours.discard((group.owner, name))
        live, _ = await self._bot.documents.update(
            _key(group), _Live, lambda live: live.promised.pop(name, None), _KEPT_SECONDS
        )
        if not (reply := await self._bot.redraw(group, name)):
            return
        message_id = live.message_ids.get(name)
        if not (message_id and await self._board.edit(group, message_id, reply)):
            await self._post(group, reply)
        # An edit that was held up may have landed on top of another process's newer one.
        if time.time() > when + self._gap and await self._bot.redraw(group, name) != reply:
            await self._promise(group, name)


def _key(group: Group) -> Key:
    return Key(group.owner, "live")
