"""The parent of every bot in a run. It loads the cookbook once, and is then forked."""

import asyncio
import gc
import os
import time
from importlib import import_module

from adapters.cli import logs
from adapters.cli.cookbook import library_of
from adapters.cli.run import platforms_of, serve_until_signal
from adapters.cli.wiring import started_bot
from adapters.settings import Settings
from bot.cookbook import Cookbook

for _module in ("discord.runner", "telegram.runner", "storage.redis"):
    import_module(f"adapters.{_module}")
_COOKBOOK = Cookbook(library_of(Settings(_env_file=None)))
_COOKBOOK.reader.warm_up()
gc.freeze()


def run(variables, timing, seconds_ahead) -> None:
    """As `pantrybot run`, with other waits and a clock that can be moved."""
    os.environ.update(variables)
    settings = Settings(_env_file=None)
    logs.configure(settings.log_level, settings.secrets)

    async def serve() -> None:
        async with started_bot(
            settings, lambda: time.time() + seconds_ahead.value, _COOKBOOK
        ) as bot:
            await serve_until_signal(bot, settings, platforms_of(settings, timing))

    asyncio.run(serve())
