"""What goes wrong. In each, the bot must keep every ledger and recover unaided."""

import asyncio
import random
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from adapters.telegram.dispatch import STORE_AWAITED
from benchmarks.faults.ledger import Traffic
from benchmarks.faults.processes import forbid_writes
from benchmarks.faults.world import World
from bot.state import Kitchen
from tests.doubles.bot_api import Refused, flood

_DAY = 86400
_LARGEST_SMALL_DISK = 512 * 2**20
_TELEGRAM_CALLS = ("getUpdates", "sendMessage", "editMessageText", "answerCallbackQuery")


async def kill_bot(world: World, times: int) -> None:
    chance = random.Random(world.seed)
    async with Traffic(world) as traffic:
        for _ in range(times):
            await _kill_a_bot(world, traffic, chance)


async def kill_redis(world: World, times: int) -> None:
    chance = random.Random(world.seed)
    async with Traffic(world) as traffic:
        for _ in range(times):
            await _kill_a_redis(world, traffic, chance)


async def fill_disk(world: World, times: int, small_disk: Path | None = None) -> None:
    async with Traffic(world) as traffic:
        for _ in range(times):
            async with _full(world, small_disk), _until_people_are_told(world):
                world.counts["full disks"] += 1
            # With the compose file's settings Redis exits, and Docker starts it again.
            for server in world.redis:
                await asyncio.to_thread(server.process.wait)
                server.launch()
            await traffic.flows()


async def upset_platforms(world: World, times: int) -> None:
    chance, api = random.Random(world.seed), world.api
    refusals = [flood(1), Refused(500, "Internal Server Error"), Refused(502, "Bad Gateway"), None]
    async with Traffic(world) as traffic:
        for _ in range(times):
            # None never answers. A 5xx or a timeout may come after the call has had its effect.
            for method, refusal in zip(_TELEGRAM_CALLS, chance.sample(refusals, 4), strict=True):
                is_late = refusal is not refusals[0] and chance.random() < 0.5
                api.fail(method, refusal, takes_effect=is_late)
            world.discord.faults += chance.sample([429, 500, 502, 1.0], 4)
            await world.until(lambda: not (api.faults_left or world.discord.faults))
            world.counts["429s, 5xxs and timeouts"] += 8
            await traffic.flows()


async def replicas(world: World, times: int) -> None:
    """Reminders come once; then, while bots and Redis are killed, at most once."""
    chance = random.Random(world.seed)
    async with Traffic(world) as traffic:
        calm = await _ask_for_reminders(world, 5 * times)
        world.seconds_ahead.value += _DAY
        await world.until(lambda: all(map(_reminders, calm)))

        stormy = await _ask_for_reminders(world, 5 * times)
        world.seconds_ahead.value += _DAY
        for _ in range(times):
            await _kill_a_bot(world, traffic, chance)
        for _ in range(max(times // 5, 1)):
            await _kill_a_redis(world, traffic, chance)
        for person in stormy:
            while not _was_claimed(await world.kitchen(f"user:telegram:{person.id}")):
                # Past the leases of the dead.
                world.seconds_ahead.value += 61
                await traffic.flows(0.3)
    await world.stop_bots()
    if repeated := sum(_reminders(person) > 1 for person in calm + stormy):
        world.fail(f"{repeated} people were reminded twice")
    world.counts[f"of {len(calm)} reminders sent with no kill"] = sum(map(_reminders, calm))
    world.counts[f"of {len(stormy)} sent among kills"] = sum(map(_reminders, stormy))


async def _kill_a_bot(world: World, traffic: Traffic, chance: random.Random) -> None:
    await asyncio.sleep(chance.random() / 20)
    bot = chance.choice(world.bots)
    if not bot.is_alive:
        world.fail("a bot died by itself")
    starts = bot.log.count(b"running as")
    await bot.kill()
    world.counts["bots killed"] += 1
    await bot.start()
    await world.until(lambda: bot.log.count(b"running as") > starts)
    await traffic.flows(chance.choice([0.2, 0.4, 0.7]))


async def _kill_a_redis(world: World, traffic: Traffic, chance: random.Random) -> None:
    server = chance.choice(world.redis)
    await asyncio.sleep(chance.random() / 20)
    async with _until_people_are_told(world):
        server.kill()
    world.counts["Redis servers killed"] += 1
    server.launch()
    await traffic.flows()


@asynccontextmanager
async def _until_people_are_told(world: World) -> AsyncIterator[None]:
    """Newcomers write, since on a cluster only some people's node is down."""
    told = []
    world.api.on_shown = lambda shown: told.extend({shown.text} & {STORE_AWAITED.plain_text})
    yield
    for _ in range(12):
        world.telegram.person("newcomer").send("/list milk")
    await world.until(lambda: told)


@asynccontextmanager
async def _full(world: World, small_disk: Path | None) -> AsyncIterator[None]:
    if small_disk:
        ballast = small_disk / "ballast"
        await asyncio.to_thread(_fill, ballast)
        try:
            yield
        finally:
            ballast.unlink()
    else:
        pid = world.redis[0].process.pid if world.redis else world.bots[0].pid
        forbid_writes(pid)
        yield
        if not world.redis:
            forbid_writes(pid, False)


def _fill(ballast: Path) -> None:
    if shutil.disk_usage(ballast.parent).total > _LARGEST_SMALL_DISK:
        raise SystemExit("--small-disk is filled to the last byte, so it must be 512 MB or less")
    with suppress(OSError), ballast.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(2**16))


async def _ask_for_reminders(world: World, count: int) -> list:
    """For half a day ahead, so that none is due before the clock is moved."""
    hour = int(world.now // 3600 + 12) % 24
    people = [world.telegram.person(f"r{n}") for n in range(count)]
    for person in people:
        for words in ("/settings timezone UTC", "spinach expires tomorrow", f"/remind {hour}:00"):
            person.send(words)
    await world.until(lambda: all("I'll write at" in person.sees().text for person in people))
    return people


def _reminders(person) -> int:
    return person.sees().text.count("Due soon in")


def _was_claimed(kitchen: Kitchen) -> bool:
    return bool(kitchen.reminders and kitchen.reminders.last_sent)
