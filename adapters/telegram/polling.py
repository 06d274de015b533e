"""Long polling that confirms an update only once the bot has stored its effect."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

from telegram.error import Conflict, InvalidToken, TelegramError

from adapters.telegram.api import Client, flood_wait
from adapters.telegram.dispatch import Dispatcher
from adapters.telegram.timing import Timing
from adapters.telegram.updates import ALLOWED_UPDATES

log = logging.getLogger(__name__)

_CONFLICT = (
    "Telegram answered 409: another program is polling with this token, or has set a webhook. "
    "Stop it, or give each its own bot from @BotFather, then restart this one."
)
_LAST_POLL_SECONDS = 1


class Poller:
    """Telegram takes a poll's offset as confirming every update before it."""

    def __init__(self, client: Client, dispatcher: Dispatcher, timing: Timing) -> None:
        self._client, self._dispatcher, self._timing = client, dispatcher, timing
        # By id, oldest first. Telegram sends these again with every poll, 100 at most.
        self._unconfirmed: dict[int, asyncio.Task[None] | None] = {}
        self._offset: int | None = None

    async def run(self) -> None:
        """Until cancelled, or the token is revoked."""
        while True:
            for update in await self._fetch():
                if update["update_id"] not in self._unconfirmed:
                    self._unconfirmed[update["update_id"]] = self._dispatcher.receive(update)
            if in_hand := [task for task in self._unconfirmed.values() if task]:
                await asyncio.wait(in_hand, timeout=self._timing.between_busy_polls)

    async def confirm(self) -> None:
        """On the way out. If it fails, the next start sees the updates again, which is harmless."""
        self._advance()
        if self._offset is not None:
            with suppress(TelegramError, TimeoutError):
                await asyncio.wait_for(self._poll(0), _LAST_POLL_SECONDS)

    def _advance(self) -> None:
        for update_id, task in list(self._unconfirmed.items()):
            if task and (not task.done() or task.cancelled()):
                return
            del self._unconfirmed[update_id]
            self._offset = update_id + 1

    async def _fetch(self) -> list[dict[str, Any]]:
        waits = self._timing.back_off()
        while True:
            self._advance()
            try:
                return await self._poll(self._timing.long_poll)
            except InvalidToken:
                raise
            except Conflict:
                wait = next(waits)
                log.error(_CONFLICT)
            except TelegramError as error:
                wait = flood_wait(error) or next(waits)
                problem = self._client.describe(error)
                log.warning("Cannot reach Telegram (%s). Trying again in %g s", problem, wait)
            await asyncio.sleep(wait)

    async def _poll(self, seconds: int) -> list[dict[str, Any]]:
        updates = await self._client.get_raw_updates(
            seconds + self._timing.request,
            offset=self._offset,
            timeout=seconds,
            allowed_updates=ALLOWED_UPDATES,
        )
        # After a quiet week ids start anywhere, and an old offset would confirm them unseen.
        self._offset = None
        return updates
