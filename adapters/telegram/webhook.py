"""A webhook that answers 200 only once the bot has stored the update's effect.

Telegram's server sends a chat's next message only after a 200 for the one before, and repeats
whatever gets another answer. So a chat stays in order whichever replica each request reaches.
"""

import asyncio
import hmac
import json
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from aiohttp import web
from telegram.constants import WebhookLimit
from telegram.error import InvalidToken, TelegramError

from adapters import monitoring
from adapters.listening import listening
from adapters.settings import Webhook
from adapters.telegram.api import Client
from adapters.telegram.dispatch import Dispatcher, Receipt
from adapters.telegram.timing import Timing
from adapters.telegram.updates import ALLOWED_UPDATES, PLATFORM

log = logging.getLogger(__name__)

SECRET_HEADER = "X-Telegram-Bot-Api-Secret-Token"


class Receiver:
    def __init__(
        self, webhook: Webhook, client: Client, dispatcher: Dispatcher, timing: Timing
    ) -> None:
        self._webhook, self._secret = webhook, webhook.secret.get_secret_value()
        self._client, self._dispatcher, self._timing = client, dispatcher, timing
        self._in_hand: dict[int, Receipt] = {}
        self._is_taking = False

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        """The webhook stays set afterwards, for the other replicas or the next start."""
        async with listening(self._webhook.address, "TELEGRAM_WEBHOOK_ADDRESS", self._respond):
            try:
                yield
            finally:
                self._is_taking = False
                await self._dispatcher.finish_handling()

    async def register(self) -> None:
        await self._client.set_webhook(
            self._webhook.url,
            max_connections=WebhookLimit.MAX_CONNECTIONS_LIMIT,
            allowed_updates=ALLOWED_UPDATES,
            secret_token=self._secret,
        )

    async def run(self) -> None:
        """Until cancelled, or the token is revoked. Only Telegram knows what does not reach us."""
        self._is_taking, reported = True, None
        while True:
            await asyncio.sleep(self._timing.between_webhook_checks)
            try:
                info = await self._client.get_webhook_info()
                if not info.url:
                    log.warning("Another program removed Telegram's webhook. Setting it again")
                    await self.register()
                elif info.url != self._webhook.url:
                    log.error("Another program has pointed Telegram's webhook elsewhere. Stop it")
                elif info.pending_update_count and info.last_error_date != reported:
                    reported = info.last_error_date
                    log.warning("Telegram cannot deliver updates: %s", info.last_error_message)
            except InvalidToken:
                raise
            except TelegramError as error:
                monitoring.set_connected(PLATFORM, False)
                log.warning("Cannot reach Telegram (%s)", self._client.describe(error))
            else:
                monitoring.set_connected(PLATFORM, True)

    async def _respond(self, request: web.BaseRequest) -> web.Response:
        """At any path, since a proxy may rewrite it."""
        given = request.headers.get(SECRET_HEADER, "").encode(errors="replace")
        if not hmac.compare_digest(given, self._secret.encode()):
            return web.Response(status=403)
        if not (update := await self._read(request)):
            return web.Response(status=400)
        if self._is_taking and await self._is_stored(update):
            return web.Response()
        # Without this header Telegram's own waits grow to two minutes.
        return web.Response(status=503, headers={"Retry-After": str(self._timing.redeliver_after)})

    async def _read(self, request: web.BaseRequest) -> dict[str, Any] | None:
        try:
            async with asyncio.timeout(self._timing.request):
                update = json.loads(await request.read())
        except ValueError, RecursionError, OSError, web.RequestPayloadError:
            return None
        is_update = isinstance(update, dict) and isinstance(update.get("update_id"), int)
        return update if is_update else None

    async def _is_stored(self, update: dict[str, Any]) -> bool:
        """A proxy that times out makes Telegram repeat an update that is still in hand."""
        id = update["update_id"]
        if not (receipt := self._in_hand.get(id)):
            if not (receipt := self._dispatcher.receive(update)):
                return True
            self._in_hand[id] = receipt
            receipt.task.add_done_callback(lambda _: self._in_hand.pop(id))
        await asyncio.wait([receipt.task])
        return receipt.may_confirm
