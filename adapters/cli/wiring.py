"""Puts a store, a library and the bot together."""

import asyncio
import importlib
import tempfile
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from adapters.cli.cookbook import library_of
from adapters.errors import StartError
from adapters.settings import Settings
from adapters.storage.sqlite import STATE_FILE, SqliteStore
from bot.cookbook import Cookbook
from bot.core import Bot, Options
from bot.messages import File
from bot.store import Store


@asynccontextmanager
async def started_bot(
    settings: Settings, clock: Callable[[], float] = time.time, cookbook: Cookbook | None = None
) -> AsyncIterator[Bot]:
    """Opens the data folder's cookbook, unless it is given one that is open."""
    options = Options(settings.public, _fetch, settings.messages_per_minute)
    store = await open_store(settings)
    try:
        cookbook = cookbook or await asyncio.to_thread(Cookbook, library_of(settings))
        bot = Bot(store, cookbook, options, clock)
        try:
            yield bot
        finally:
            await bot.close()
    finally:
        await store.close()


async def _fetch(url: str) -> File:
    # Loaded on first use, as its libraries would slow every start.
    web = await asyncio.to_thread(importlib.import_module, "adapters.web")
    page: File = await web.fetch_page(url)
    return page


async def open_store(settings: Settings) -> Store:
    if settings.redis_url:
        from adapters.storage.redis import RedisStore  # noqa: PLC0415 - slow, and often unused

        return await RedisStore.open(settings.redis_url.get_secret_value())
    _require_writable(settings)
    return await SqliteStore.open(settings.data_dir / STATE_FILE)


def _require_writable(settings: Settings) -> None:
    try:
        settings.data_dir.mkdir(0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=settings.data_dir).close()
    except OSError as error:
        raise StartError(
            f"Cannot write to {settings.data_dir}: {error.strerror}. "
            "Make it a writable folder, or set PANTRYBOT_DATA_DIR to one."
        ) from error
