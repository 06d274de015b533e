"""/healthz and /metrics. Every label comes from a fixed list, so none holds anyone's data."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from aiohttp import web
from prometheus_client import REGISTRY, Counter, Gauge, Histogram
from prometheus_client.exposition import choose_encoder

from adapters.listening import listening
from adapters.settings import Address
from bot.core import Bot
from bot.messages import Incoming, Reply
from bot.store import Key, Store, StoreError

_EVENTS = Histogram(
    "pantrybot_event_seconds",
    "From taking up an event to having its change stored and its replies ready",
    ["platform", "kind"],
    buckets=(0.005, 0.025, 0.1, 0.5, 2.5, 10),
)
_TIMER_REPLIES = Counter("pantrybot_timer_replies", "Reminders and deadlines", ["platform"])
_STORE_ERRORS = Counter("pantrybot_store_errors", "Attempts at an event that the store failed")
_PLATFORM_UP = Gauge("pantrybot_platform_up", "Whether the platform is connected", ["platform"])
_LOGGED = Counter("pantrybot_log_lines", "Warnings and errors in the log", ["level"])

_PROBE = Key("platform:health", "probe")
_PROBE_SECONDS = 2


class _Health:
    def __init__(self) -> None:
        self.platforms: dict[str, bool] = {}
        self.store_has_failed = False


_health = _Health()


def set_connected(platform: str, is_connected: bool) -> None:
    _health.platforms[platform] = is_connected
    _PLATFORM_UP.labels(platform).set(is_connected)


async def handle(bot: Bot, platform: str, incoming: Incoming) -> list[Reply]:
    """`bot.handle`, measured."""
    started = time.perf_counter()
    try:
        replies = await bot.handle(incoming)
    except StoreError:
        _STORE_ERRORS.inc()
        _health.store_has_failed = True
        raise
    kind = type(incoming.body).__name__.lower()
    _EVENTS.labels(platform, kind).observe(time.perf_counter() - started)
    return replies


async def due(bot: Bot, platform: str) -> list[Reply]:
    """`bot.due`, measured."""
    replies = await bot.due(platform)
    _TIMER_REPLIES.labels(platform).inc(len(replies))
    return replies


class _CountLines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        _LOGGED.labels("error" if record.levelno >= logging.ERROR else "warning").inc()


@asynccontextmanager
async def serving(address: Address, store: Store) -> AsyncIterator[None]:
    counter = _CountLines(logging.WARNING)
    async with listening(address, "METRICS_ADDRESS", partial(_respond, store)):
        logging.root.addHandler(counter)
        try:
            yield
        finally:
            logging.root.removeHandler(counter)


async def _respond(store: Store, request: web.BaseRequest) -> web.Response:
    match request.path.rstrip("/"):
        case "/metrics":
            encode, content_type = choose_encoder(request.headers.get("Accept", ""))
            return web.Response(body=encode(REGISTRY), headers={"Content-Type": content_type})
        case "/healthz":
            # Only the store decides: taking a replica out for one platform would stop the other.
            is_well = await _works(store)
            parts = {"store": is_well} | _health.platforms
            states = {name: "up" if is_up else "down" for name, is_up in parts.items()}
            return web.json_response(states, status=200 if is_well else 503)
    return web.Response(status=404, text="Try /healthz or /metrics.\n")


async def _works(store: Store) -> bool:
    try:
        async with asyncio.timeout(_PROBE_SECONDS):
            [old] = await store.read([_PROBE])
            # A full disk still reads. Writing at every check would wear out an SD card.
            if _health.store_has_failed:
                await store.swap(_PROBE, old, str(time.time()).encode(), 0.001)
                _health.store_has_failed = False
    except StoreError, TimeoutError:
        return False
    return True
