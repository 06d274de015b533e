"""`pantrybot run`."""

import asyncio
import gc
import logging
import signal
from argparse import Namespace
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AsyncExitStack
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from adapters import monitoring
from adapters.cli.wiring import started_bot
from adapters.errors import StartError
from adapters.settings import Settings
from adapters.waiting import Backoff, pause
from bot.core import Bot
from bot.faults import log_fault
from bot.store import Store

if TYPE_CHECKING:
    from adapters.telegram.timing import Timing

log = logging.getLogger(__name__)

Serve = Callable[[Bot, str, asyncio.Event, Callable[[str], None], str | None], Awaitable[None]]

_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)
# At the default of 700, the kitchens of every message in hand are walked again and again.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class Platform(NamedTuple):
    name: str
    serve: Serve
    token: str
    api_url: str | None = None


def run(settings: Settings, _arguments: Namespace) -> None:
    async def start_and_serve(platforms: Sequence[Platform]) -> None:
        # Until the bot has started there is no work in hand, so a signal may simply end it.
        async with started_bot(settings) as bot:
            await serve_until_signal(bot, settings, platforms)

    asyncio.run(start_and_serve(platforms_of(settings)))


def platforms_of(settings: Settings, timing: Timing | None = None) -> list[Platform]:
    """Loads the library of each platform that has a token, and of no other."""
    platforms = []
    if token := settings.telegram_token:
        from adapters.telegram import runner as telegram  # noqa: PLC0415

        serve = partial(telegram.serve, timing=timing, webhook=settings.webhook)
        url = str(settings.telegram_api_url or "") or None
        platforms.append(Platform("telegram", serve, token.get_secret_value(), url))
    if token := settings.discord_token:
        from adapters.discord import runner as discord  # noqa: PLC0415

        serve = partial(discord.serve, shards=settings.discord_shards)
        url = str(settings.discord_api_url or "") or None
        platforms.append(Platform("discord", serve, token.get_secret_value(), url))
    if not platforms:
        raise StartError(
            "Set PANTRYBOT_TELEGRAM_TOKEN or PANTRYBOT_DISCORD_TOKEN in the environment or .env. "
            "`pantrybot chat` needs neither."
        )
    return platforms


async def serve_until_signal(bot: Bot, settings: Settings, platforms: Sequence[Platform]) -> None:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()

    def on_signal() -> None:
        log.info("Stopping. A second signal stops at once.")
        stop.set()
        for number in _STOP_SIGNALS:
            loop.remove_signal_handler(number)

    for number in _STOP_SIGNALS:
        loop.add_signal_handler(number, on_signal)
    # What is loaded by now stays for good, and each full collection would walk all of it.
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    async with AsyncExitStack() as stack:
        await start_monitoring(bot.documents.store, settings, stack)
        await serve_all(bot, platforms, stop)


async def start_monitoring(store: Store, settings: Settings, stack: AsyncExitStack) -> None:
    if not (address := settings.metrics_address):
        return
    try:
        await stack.enter_async_context(monitoring.serving(address, store))
    except StartError as error:
        if "metrics_address" in settings.model_fields_set:
            raise
        # Nobody asked for this port, and another bot on this machine may well have it.
        log.warning("Running without /healthz and /metrics. %s", error)


async def serve_all(bot: Bot, platforms: Sequence[Platform], stop: asyncio.Event) -> None:
    """A platform that cannot run leaves the others running. The last one to fail raises."""
    running = {platform.name for platform in platforms}

    async def serve(platform: Platform) -> None:
        try:
            await _keep_serving(bot, platform, stop)
        except StartError as error:
            running.remove(platform.name)
            if not running:
                raise
            log.error("Going on without %s. %s", platform.name.title(), error)

    await asyncio.gather(*map(serve, platforms))


async def _keep_serving(bot: Bot, platform: Platform, stop: asyncio.Event) -> None:
    """After a bug it starts the platform again. Only the operator can cure a StartError."""
    restarts, announce = Backoff(1, 300), partial(print, flush=True)
    while not stop.is_set():
        restarts.record_attempt()
        monitoring.set_connected(platform.name, False)
        try:
            await platform.serve(bot, platform.token, stop, announce, platform.api_url)
        except StartError:
            raise
        except Exception as error:
            log_fault(error)
        finally:
            monitoring.set_connected(platform.name, False)
        await pause(stop, restarts.seconds_left())
