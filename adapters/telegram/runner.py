"""Runs the bot on Telegram."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from telegram import BotCommand
from telegram.error import InvalidToken, TelegramError

from adapters import monitoring
from adapters.errors import StartError
from adapters.settings import Webhook
from adapters.telegram.api import TOKEN_REJECTED, Client, flood_wait, make_client
from adapters.telegram.dispatch import Dispatcher
from adapters.telegram.markup import start_link
from adapters.telegram.polling import Poller
from adapters.telegram.timing import Timing
from adapters.telegram.updates import PLATFORM
from adapters.telegram.webhook import Receiver
from adapters.waiting import until_stopped
from bot.commands import COMMANDS
from bot.core import Bot
from bot.store import StoreError

log = logging.getLogger(__name__)


async def serve(
    bot: Bot,
    token: str,
    stop: asyncio.Event,
    announce: Callable[[str], None],
    api_url: str | None = None,
    *,
    timing: Timing | None = None,
    webhook: Webhook | None = None,
) -> None:
    """Serves until `stop` is set, then finishes the work in hand."""
    timing = timing or Timing()
    client = await asyncio.to_thread(make_client, token, api_url, timing)
    try:
        dispatcher = Dispatcher(bot, client, timing, is_replica=bool(webhook))
        source = (
            Receiver(webhook, client, dispatcher, timing)
            if webhook
            else Poller(client, dispatcher, timing, bot.documents)
        )
        try:
            async with source.opened():
                await until_stopped(stop, _connect(bot, client, timing, source.register, announce))
                if not stop.is_set():
                    async with _firing_timers(dispatcher):
                        await until_stopped(stop, source.run())
        finally:
            await dispatcher.finish_sending()
    except InvalidToken:
        # The library's own error quotes the token.
        raise StartError(TOKEN_REJECTED) from None
    finally:
        await client.request.shutdown()


async def _connect(
    bot: Bot,
    client: Client,
    timing: Timing,
    register: Callable[[], Awaitable[None]],
    announce: Callable[[str], None],
) -> None:
    for back_off in timing.back_off():
        try:
            await client.initialize()
            await register()
            code = await bot.claim_code(PLATFORM)
            break
        except InvalidToken:
            raise
        except (TelegramError, StoreError) as error:
            wait = flood_wait(error) or back_off
            problem = client.describe(error)
            log.warning("Cannot start on Telegram (%s). Trying again in %g s", problem, wait)
            await asyncio.sleep(wait)
    await _set_menu(client)
    line = f"Telegram: running as @{client.username}."
    if code:
        link = start_link(client.username, code)
        line += f" To become its owner, open this and press Start: {link}"
    monitoring.set_connected(PLATFORM, True)
    announce(line)


async def _set_menu(client: Client) -> None:
    try:
        await client.set_my_commands([BotCommand(each.name, each.summary) for each in COMMANDS])
    except TelegramError as error:
        log.warning("Telegram keeps its old command menu for now: %s", client.describe(error))


@asynccontextmanager
async def _firing_timers(dispatcher: Dispatcher) -> AsyncIterator[None]:
    # Not cancelled, so that a stop cannot come between claiming a timer and queuing its reply.
    ending = asyncio.Event()
    timers = asyncio.create_task(dispatcher.fire_timers(ending))
    try:
        yield
    finally:
        ending.set()
        await timers
