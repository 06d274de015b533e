"""`pantrybot run`."""

import asyncio
import logging
import signal
from argparse import Namespace
from collections.abc import Awaitable, Callable, Sequence
from pkgutil import resolve_name
from typing import NamedTuple

from adapters.cli.wiring import started_bot
from adapters.errors import StartError
from adapters.settings import Settings
from bot.core import Bot

log = logging.getLogger(__name__)

Serve = Callable[[Bot, str, asyncio.Event, Callable[[str], None], str | None], Awaitable[None]]

_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)


class Platform(NamedTuple):
    name: str
    serve: Serve
    token: str
    api_url: str | None = None


def run(settings: Settings, _arguments: Namespace) -> None:
    configured = {
        "telegram": (settings.telegram_token, settings.telegram_api_url),
        "discord": (settings.discord_token, settings.discord_api_url),
    }
    platforms = [
        Platform(
            name,
            resolve_name(f"adapters.{name}.runner:serve"),
            token.get_secret_value(),
            str(url).rstrip("/") if url else None,
        )
        for name, (token, url) in configured.items()
        if token
    ]
    if not platforms:
        raise StartError(
            "Set PANTRYBOT_TELEGRAM_TOKEN or PANTRYBOT_DISCORD_TOKEN in the environment or .env. "
            "`pantrybot chat` needs neither."
        )
    asyncio.run(_run(settings, platforms))


async def _run(settings: Settings, platforms: Sequence[Platform]) -> None:
    # Until the bot has started there is no work in hand, so a signal may simply end it.
    async with started_bot(settings) as bot:
        stop, loop = asyncio.Event(), asyncio.get_running_loop()

        def on_signal() -> None:
            log.info("Stopping. A second signal stops at once.")
            stop.set()
            for number in _STOP_SIGNALS:
                loop.remove_signal_handler(number)

        for number in _STOP_SIGNALS:
            loop.add_signal_handler(number, on_signal)
        await serve_all(bot, platforms, stop)


async def serve_all(bot: Bot, platforms: Sequence[Platform], stop: asyncio.Event) -> None:
    """Returns when all have stopped, and then raises the first failure, if any."""
    failures: list[Exception] = []

    async def serve(platform: Platform) -> None:
        has_started = False

        def announce(line: str) -> None:
            nonlocal has_started
            has_started = True
            print(line, flush=True)

        try:
            await platform.serve(bot, platform.token, stop, announce, platform.api_url)
        except Exception as error:
            failures.append(error)
            if isinstance(error, StartError) and not has_started:
                # A wrong setting should be noticed now, not left behind a half-working bot.
                stop.set()
            else:
                is_bug = not isinstance(error, StartError)
                log.error("%s has stopped: %s", platform.name, error, exc_info=is_bug)

    await asyncio.gather(*map(serve, platforms))
    if failures:
        raise failures[0]
