"""Calls to the Bot API: paced, retried only where that is safe, and never showing the token."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

import httpx
import telegram
from telegram.error import BadRequest, NetworkError, RetryAfter, TelegramError
from telegram.request import HTTPXRequest

from adapters.errors import StartError
from adapters.telegram.timing import Rate, Timing

log = logging.getLogger(__name__)

T = TypeVar("T")

TOKEN_REJECTED = (
    "Telegram does not accept PANTRYBOT_TELEGRAM_TOKEN. "
    "Send /token to @BotFather and copy the whole token, such as 123456:ABC-DEF."
)
_TOKEN = re.compile(r"\d+:[\w-]+", re.ASCII)
_MOST_TRIES = 10
# After these the request never left this machine.
_NOT_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


class Client(telegram.Bot):
    __slots__ = ()

    async def get_raw_updates(self, read_timeout: float, **query: object) -> list[dict[str, Any]]:
        """As a webhook gets them. get_updates fails a whole batch if it cannot read one update."""
        updates = await self._post("getUpdates", query, read_timeout=read_timeout)
        return cast("list[dict[str, Any]]", updates)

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
    # These log request addresses, which hold the token, and whole messages.
    for library in ("httpx", "httpcore", "telegram"):
        logging.getLogger(library).setLevel(logging.CRITICAL + 1)
    wait = timing.request
    request = HTTPXRequest(read_timeout=wait, write_timeout=wait, pool_timeout=wait)
    root = (api_url or "https://api.telegram.org").rstrip("/")
    return Client(token, f"{root}/bot", f"{root}/file/bot", request, request)


def flood_wait(error: Exception) -> float:
    """The seconds that Telegram asks us to wait, if it does."""
    if not isinstance(error, RetryAfter):
        return 0
    wait = error.retry_after
    return wait.total_seconds() if isinstance(wait, timedelta) else wait


def says(error: TelegramError, *phrases: str) -> bool:
    return any(phrase in error.message.lower() for phrase in phrases)


class _Window:
    """At most so many in any period. A leaky bucket would let twice as many through."""

    def __init__(self, rate: Rate) -> None:
        self._places, self._seconds = asyncio.Semaphore(rate.messages), rate.seconds

    async def enter(self) -> None:
        await self._places.acquire()
        asyncio.get_running_loop().call_later(self._seconds, self._leave)

    def _leave(self) -> None:
        self._places.release()


class Pacer:
    """A flood wait holds up one chat, where the library's own limiter would hold up all."""

    def __init__(self, timing: Timing) -> None:
        self._timing = timing
        self._overall = _Window(timing.overall)
        # A window lasts as long as its timers refer to it.
        self._windows: WeakValueDictionary[int, _Window] = WeakValueDictionary()

    async def call(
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
            await self._overall.enter()
            try:
                return await request()
            except TelegramError as error:
                tries += 1
                if tries == _MOST_TRIES or not retry_if(error):
                    raise
                wait = flood_wait(error) or next(waits)
                log.info("Telegram: %s. Sending again in %g s", type(error).__name__, wait)
            await asyncio.sleep(wait)


def had_no_effect(error: TelegramError) -> bool:
    return isinstance(error, RetryAfter) or isinstance(error.__cause__, _NOT_SENT)


def is_transient(error: TelegramError) -> bool:
    is_network = isinstance(error, NetworkError) and not isinstance(error, BadRequest)
    return is_network or had_no_effect(error)


def probably_had_no_effect(error: TelegramError) -> bool:
    """Adds a 5xx. A request that was sent and never answered may well have been carried out."""
    was_answered = not isinstance(error.__cause__, httpx.HTTPError)
    return had_no_effect(error) or (is_transient(error) and was_answered)
