"""One scenario's platforms, store and bots."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path

from adapters.storage.redis import RedisStore
from adapters.storage.sqlite import SqliteStore
from benchmarks.faults.processes import FORKS, Process
from bot.documents import Documents
from bot.state import Kitchen, kitchen_key
from bot.store import StoreError
from tests.doubles.bot_api import BotApi, bot_api
from tests.doubles.discord_api import DiscordApi
from tests.doubles.redis_servers import RedisServer, lasting_port, redis_servers
from tests.doubles.telegram import QUICK, Telegram

# No rates, and short waits between tries.
TIMING = replace(QUICK, request=3, longest_retry=0.25, between_live_edits=0.2)
# Only a bot that does not recover comes near it.
_RECOVERY_SECONDS = 180
_CRASH = re.compile(r"^.*(?:Traceback|Unexpected \w+:|never retrieved)(?:.*\n){1,30}", re.MULTILINE)


class World:
    def __init__(self, seed: int, api: BotApi, discord: DiscordApi, documents: Documents) -> None:
        self.seed, self.api, self.discord, self.documents = seed, api, discord, documents
        self.telegram = Telegram(api)
        self.redis: list[RedisServer] = []
        self.bots: list[Process] = []
        self.seconds_ahead = FORKS.RawValue("d")
        self.counts: Counter[str] = Counter()
        self.failures: list[str] = []

    @property
    def now(self) -> float:
        """By the bots' clock."""
        return time.time() + self.seconds_ahead.value

    def fail(self, what: str) -> None:
        self.failures.append(what)

    async def until(self, condition: Callable[[], object]) -> None:
        async with asyncio.timeout(_RECOVERY_SECONDS):
            while not condition():  # noqa: ASYNC110 - any state at all may be awaited
                await asyncio.sleep(0.01)

    async def confirmation(self) -> None:
        """Of the update that was sent last, and so of those before it in its chat."""
        last = self.api.updates[-1]
        await self.until(lambda: all(update is not last for update in self.api.waiting))

    async def kitchen(self, owner: str) -> Kitchen:
        while True:
            with suppress(StoreError):
                return await self.documents.read(kitchen_key(owner), Kitchen)
            await asyncio.sleep(0.1)

    async def stop_bots(self) -> None:
        """Gracefully, so that all their replies have been sent."""
        statuses = await asyncio.gather(*(bot.stop() for bot in self.bots if bot.is_alive))
        if any(statuses):
            self.fail(f"a bot ended with a status of {statuses}")

    def inspect(self) -> None:
        """What must hold after any scenario."""
        log = "".join(bot.log.decode(errors="replace") for bot in self.bots)
        self.failures += [f"a crash: {crash}" for crash in _CRASH.findall(log)]
        if re.search("lemon|leek|made-up|Secret_token", log):
            self.fail("a token or a message reached the log")
        self.failures += [f"Telegram rejected {why}" for why in self.api.rejected]
        self.failures += [f"Discord rejected {why}" for why in self.discord.rejected]


@asynccontextmanager
async def world_in(
    folder: Path, seed: int, redis_nodes: int = 0, replicas: int = 0
) -> AsyncIterator[World]:
    """With no Redis nodes, SQLite. With no replicas, one bot that polls."""
    async with AsyncExitStack() as stack:
        api, discord = await stack.enter_async_context(bot_api()), DiscordApi()
        await stack.enter_async_context(discord.server)
        servers = await stack.enter_async_context(redis_servers(folder, redis_nodes))
        store = await (
            RedisStore.open(servers[0].url)
            if servers
            else SqliteStore.open(folder / "state.sqlite3")
        )
        stack.push_async_callback(store.close)
        world = World(seed, api, discord, Documents(store))
        world.redis = servers
        settings = world.telegram.settings() | {
            "PANTRYBOT_DATA_DIR": str(folder),
            "PANTRYBOT_REDIS_URL": servers[0].url if servers else "",
            "PANTRYBOT_PUBLIC": "true",
            "PANTRYBOT_MESSAGES_PER_MINUTE": "0",
            "PANTRYBOT_METRICS_ADDRESS": "off",
        }
        own = [api.add_replica(lasting_port()) for _ in range(replicas)] or [{}]
        # A shard has one connection, and Discord sends every direct message to the first shard.
        own[0] |= discord.settings()
        world.bots = [Process(settings | each, TIMING, world.seconds_ahead) for each in own]
        for bot in world.bots:
            stack.push_async_callback(bot.kill)
            await bot.start()
        try:
            await world.until(lambda: all(b"running as" in bot.log for bot in world.bots))
            await world.until(discord.connected.is_set)
            yield world
            await world.stop_bots()
        except TimeoutError:
            logs = [bot.log[-1500:].decode(errors="replace") for bot in world.bots]
            raise TimeoutError("\n".join(["The bot did not recover:", *logs])) from None
        world.inspect()
