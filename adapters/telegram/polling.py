"""Long polling that confirms an update only once it, or its effect, is in the store."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any

from telegram.constants import PollingLimit
from telegram.error import Conflict, InvalidToken, TelegramError

from adapters import monitoring
from adapters.telegram.api import Client, flood_wait
from adapters.telegram.dispatch import Dispatcher, Receipt
from adapters.telegram.timing import Timing
from adapters.telegram.updates import ALLOWED_UPDATES, PLATFORM
from bot.documents import Document, Documents
from bot.store import Key, StoreError

log = logging.getLogger(__name__)

_CONFLICT = (
    "Telegram answered 409: another program is polling with this token, or has set a webhook. "
    "Stop it, or give each its own bot from @BotFather, then restart this one."
)
_LAST_POLL_SECONDS = 1
MOST_PARKED = 1000
# Busy polls that bring nothing new before the updates in the way are parked.
_PATIENCE = 4
# As long as Telegram itself keeps an update.
_KEPT_SECONDS = 86400


class _Progress(Document):
    """What a restart must know, and Telegram's one offset cannot say."""

    # These must not be handled again, though they may not be confirmed.
    handled: list[int] = []
    # These must be handled, though they may be confirmed. As JSON, oldest first.
    parked: list[str] = []


class Poller:
    """Telegram takes a poll's offset as confirming every update before it."""

    def __init__(
        self, client: Client, dispatcher: Dispatcher, timing: Timing, documents: Documents
    ) -> None:
        self._client, self._dispatcher, self._timing = client, dispatcher, timing
        self._documents, self._saving = documents, asyncio.Lock()
        # The last poll's updates. Telegram sends them with every poll until they are confirmed.
        self._batch: list[dict[str, Any]] = []
        # By id, all that a restart could meet again. None needs no handling.
        self._receipts: dict[int, Receipt | None] = {}
        self._parked: dict[int, dict[str, Any]] = {}
        self._saved_as_handled: set[int] = set()

    @property
    def _key(self) -> Key:
        return Key(f"platform:{PLATFORM}", f"progress:{self._client.id}")

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        try:
            yield
        finally:
            await self._dispatcher.finish_handling()
            await self._confirm()

    async def register(self) -> None:
        await self._client.delete_webhook()
        progress = await self._documents.read(self._key, _Progress)
        self._saved_as_handled = set(progress.handled)
        self._receipts = dict.fromkeys(progress.handled)
        self._parked = {update["update_id"]: update for update in map(json.loads, progress.parked)}

    async def run(self) -> None:
        """Until cancelled, or the token is revoked."""
        for update in self._parked.values():
            self._receive(update)
        stalls = 0
        while True:
            for update in await self._fetch():
                self._receive(update)
            receipts = (self._receipts[update["update_id"]] for update in self._batch)
            if in_hand := [receipt.task for receipt in receipts if receipt]:
                await asyncio.wait(in_hand, timeout=self._timing.between_busy_polls)
            is_stalled = len(self._batch) == PollingLimit.MAX_LIMIT and self._offset() is None
            stalls = stalls + 1 if is_stalled else 0
            with suppress(StoreError):
                if stalls >= _PATIENCE:
                    await self._park()
                await self._unpark()

    async def _confirm(self) -> None:
        """If it fails, the next start sees the updates again, which is harmless."""
        with suppress(TelegramError, StoreError, TimeoutError):
            async with asyncio.timeout(_LAST_POLL_SECONDS):
                if self._offset() is not None:
                    await self._poll(0)
                await self._unpark()

    def _receive(self, update: dict[str, Any]) -> None:
        if (id := update["update_id"]) not in self._receipts:
            self._receipts[id] = self._dispatcher.receive(update, partial(self._make_way, id))

    def _is_handled(self, id: int) -> bool:
        return id in self._receipts and (not (receipt := self._receipts[id]) or receipt.may_confirm)

    def _offset(self) -> int | None:
        """From the last poll alone: after a quiet week ids start anywhere, even lower."""
        offset = None
        for id in (update["update_id"] for update in self._batch):
            if not (self._is_handled(id) or id in self._parked):
                break
            offset = id + 1
        return offset

    async def _make_way(self, id: int) -> None:
        """A request that changed nothing leaves no record, as an /undo with nothing to undo.

        Repeated after a crash, it could act on what its sender did next. So before that, save it.
        """
        if not (ours := self._receipts.get(id)):
            return

        def must_save() -> bool:
            return any(
                other.parties & ours.parties and earlier not in self._saved_as_handled
                for earlier, other in self._receipts.items()
                if other and other.may_confirm
            )

        if must_save():
            async with self._saving:
                if must_save():
                    await self._save()

    async def _park(self) -> None:
        """Telegram shows 100 updates at most, so a slow one would hide all that come later."""
        if len(self._parked) + len(self._batch) <= MOST_PARKED:
            async with self._saving:
                await self._save(*self._batch)

    async def _unpark(self) -> None:
        if any(map(self._is_handled, self._parked)):
            async with self._saving:
                await self._save()

    async def _save(self, *to_park: dict[str, Any]) -> None:
        handled = set(filter(self._is_handled, self._receipts))
        updates = self._parked | {update["update_id"]: update for update in to_park}
        parked = {id: update for id, update in updates.items() if id not in handled}

        def record(progress: _Progress) -> None:
            progress.handled = sorted(handled)
            progress.parked = [json.dumps(update) for update in parked.values()]

        await self._documents.update(self._key, _Progress, record, _KEPT_SECONDS)
        self._saved_as_handled, self._parked = handled, parked

    async def _fetch(self) -> list[dict[str, Any]]:
        waits = self._timing.back_off()
        while True:
            try:
                await self._poll(self._timing.long_poll)
            except InvalidToken:
                raise
            except Conflict:
                wait = next(waits)
                log.error(_CONFLICT)
            except TelegramError as error:
                wait = flood_wait(error) or next(waits)
                problem = self._client.describe(error)
                log.warning("Cannot reach Telegram (%s). Trying again in %g s", problem, wait)
            else:
                monitoring.set_connected(PLATFORM, True)
                return self._batch
            monitoring.set_connected(PLATFORM, False)
            await asyncio.sleep(wait)

    async def _poll(self, seconds: int) -> None:
        offset = self._offset()
        self._batch = await self._client.get_raw_updates(
            seconds + self._timing.request,
            offset=offset,
            timeout=seconds,
            allowed_updates=ALLOWED_UPDATES,
        )
        unconfirmed = {u["update_id"] for u in self._batch if u["update_id"] >= (offset or 0)}
        self._receipts = {
            id: receipt
            for id, receipt in self._receipts.items()
            if id in unconfirmed or id in self._parked
        }
