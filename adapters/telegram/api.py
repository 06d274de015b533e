"""The Bot API client, and what its errors mean. Nothing here shows the token."""

import logging
import re
from datetime import timedelta
from typing import Any, cast

import telegram
from telegram.error import BadRequest, NetworkError, RetryAfter, TelegramError

from adapters.errors import StartError
from adapters.telegram.timing import Timing
from adapters.telegram.transport import NOT_SENT, UNANSWERED, Transport

TOKEN_REJECTED = (
    "Telegram does not accept PANTRYBOT_TELEGRAM_TOKEN. "
    "Send /token to @BotFather and copy the whole token, such as 123456:ABC-DEF."
)
_TOKEN = re.compile(r"\d+:[\w-]+", re.ASCII)


class Client(telegram.Bot):
    __slots__ = ()

    async def get_raw_updates(self, read_timeout: float, **query: object) -> list[dict[str, Any]]:
        """As a webhook gets them. get_updates fails a whole batch if it cannot read one update."""
        updates = await self._post("getUpdates", query, read_timeout=read_timeout)
        return cast("list[dict[str, Any]]", updates)

    async def post_message(self, method: str, **fields: object) -> int:
        """Its id. The library's methods build and parse objects, at a tenth of a reply's CPU."""
        return cast("int", (await self._post(method, fields))["message_id"])

    def describe(self, error: Exception) -> str:
        """One line that is safe to log."""
        # The library changes the case of Telegram's words.
        secret = re.escape(self.token.partition(":")[2])
        words = re.sub(secret, "[token]", str(error), flags=re.IGNORECASE)
        return f"{type(error).__name__}: {' '.join(words.split())[:200]}"


def make_client(token: str, api_url: str | None, timing: Timing) -> Client:
    """Blocks while it loads the certificates."""
    token = token.strip()
    if not _TOKEN.fullmatch(token):
        raise StartError(TOKEN_REJECTED)
    # It logs request addresses, which hold the token, and whole messages.
    logging.getLogger("telegram").setLevel(logging.CRITICAL + 1)
    root = (api_url or "https://api.telegram.org").rstrip("/")
    request = Transport(root, timing.request)
    return Client(token, f"{root}/bot", f"{root}/file/bot", request, request)


def flood_wait(error: Exception) -> float:
    """The seconds that Telegram asks us to wait, if it does."""
    if not isinstance(error, RetryAfter):
        return 0
    wait = error.retry_after
    return wait.total_seconds() if isinstance(wait, timedelta) else wait


def says(error: TelegramError, *phrases: str) -> bool:
    return any(phrase in error.message.lower() for phrase in phrases)


def had_no_effect(error: TelegramError) -> bool:
    return isinstance(error, RetryAfter) or isinstance(error.__cause__, NOT_SENT)


def is_transient(error: TelegramError) -> bool:
    is_network = isinstance(error, NetworkError) and not isinstance(error, BadRequest)
    return is_network or had_no_effect(error)


def probably_had_no_effect(error: TelegramError) -> bool:
    """Adds a 5xx. A request that was sent and never answered may well have been carried out."""
    was_answered = not isinstance(error.__cause__, UNANSWERED)
    return had_no_effect(error) or (is_transient(error) and was_answered)
