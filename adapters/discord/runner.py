"""Connects to Discord, and stays connected until told to stop."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import discord
import yarl
from discord.gateway import DiscordWebSocket
from discord.http import Route

from adapters.discord.client import PantryClient, identify_backoffs
from adapters.discord.events import PLATFORM
from adapters.discord.logs import CALL_FAILED, cause, quieten_library
from adapters.errors import StartError
from adapters.settings import Shards
from adapters.waiting import Backoff, until_stopped
from bot.core import Bot
from bot.store import StoreError

log = logging.getLogger(__name__)

PERMISSIONS = discord.Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
)

_REJECTED = (
    "Discord rejected the token. Choose Reset Token on the Bot page at "
    "https://discord.com/developers/applications and put the new one in PANTRYBOT_DISCORD_TOKEN."
)
_SHARDS_REFUSED = (
    "Discord needs more shards. Raise the total in PANTRYBOT_DISCORD_SHARDS, or unset it."
)
# Close codes after which Discord says not to connect again.
_AUTHENTICATION_FAILED = 4004
_BAD_SHARDS = (4010, 4011)
# With fewer of the day's IDENTIFYs left, something is restarting the bot in a loop.
_SPARE_IDENTIFIES = 300
# discord.py retries a first connection by recursion, so a long outage ends in RecursionError.
_RETRIED = (*CALL_FAILED, discord.DiscordException, StoreError, RecursionError)


async def serve(
    bot: Bot,
    token: str,
    stop: asyncio.Event,
    announce: Callable[[str], None],
    api_url: str | None = None,
    shards: Shards | None = None,
) -> None:
    """`api_url` takes the place of https://discord.com/api/v10."""
    token = token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise StartError(_REJECTED)
    quieten_library()
    with _server(api_url):
        await _Connection(bot, token, announce, shards).keep_up(stop)


class _Connection:
    def __init__(
        self, bot: Bot, token: str, announce: Callable[[str], None], shards: Shards | None
    ) -> None:
        self._bot, self._token, self._announce, self._shards = bot, token, announce, shards
        self._announced = False
        self._logins, self._identifies = Backoff(1, 300), identify_backoffs()

    async def keep_up(self, stop: asyncio.Event) -> None:
        while not stop.is_set():
            try:
                await self._run_client(stop)
            except _RETRIED as error:
                if _is_bad_token(error):
                    raise StartError(_REJECTED) from None
                if self._shards and self._shards.total and _close_code(error) in _BAD_SHARDS:
                    raise StartError(_SHARDS_REFUSED) from None
                why = str(error) if isinstance(error, StoreError) else cause(error)
                wait = self._logins.seconds_left()
                log.warning("Not connected to Discord (%s). Trying again in %.0f s", why, wait)

    async def _run_client(self, stop: asyncio.Event) -> None:
        client = PantryClient(self._bot, self._shards, identifies=self._identifies)
        async with client:
            try:
                await until_stopped(stop, self._connect(client))
            finally:
                await client.finish()

    async def _connect(self, client: PantryClient) -> None:
        await self._logins.wait()
        await client.login(self._token)
        greeting = await self._greeting(client)
        await _find_gateway(client)
        greeter = asyncio.create_task(self._announce_once(client, greeting))
        try:
            await client.connect()
        finally:
            greeter.cancel()

    async def _greeting(self, client: PantryClient) -> str:
        assert client.application_id
        invite = discord.utils.oauth_url(client.application_id, permissions=PERMISSIONS)
        line = f"Discord: connected as {client.user}. Add it to a server with {invite}"
        if code := await self._bot.claim_code(PLATFORM):
            line += f" and then, to own it, send it this in a direct message: /start {code}"
        return line

    async def _announce_once(self, client: PantryClient, line: str) -> None:
        await client.connected.wait()
        if not self._announced:
            self._announced = True
            self._announce(line)


async def _find_gateway(client: PantryClient) -> None:
    """Waits if need be: only Discord's own count of IDENTIFYs outlives a loop of restarts."""
    _, url, allowance = await client.http.get_bot_gateway()
    DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(url)
    if allowance["remaining"] < _SPARE_IDENTIFIES:
        # At this rate, what is left lasts until the count starts again.
        seconds = allowance["reset_after"] / 1000 / max(allowance["remaining"] - 1, 1)
        log.warning("Discord allows few more connections today. Connecting in %.0f s", seconds)
        await asyncio.sleep(seconds)


def _close_code(error: BaseException) -> int | None:
    return error.code if isinstance(error, discord.ConnectionClosed) else None


def _is_bad_token(error: BaseException) -> bool:
    return isinstance(error, discord.LoginFailure) or _close_code(error) == _AUTHENTICATION_FAILED


@contextmanager
def _server(api_url: str | None) -> Iterator[None]:
    """discord.py keeps its addresses in class attributes."""
    before = Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY
    Route.BASE = (api_url or Route.BASE).rstrip("/")
    try:
        yield
    finally:
        Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY = before
