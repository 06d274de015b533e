"""Whole messages, from the text sent to the reply received, store included."""

import asyncio
import json
import random
import subprocess
import time
import uuid
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import psutil

from adapters.storage.sqlite import SqliteStore
from benchmarks.food_lists import FoodLists
from benchmarks.speed_engines import Engine, milliseconds
from benchmarks.startup import COMMAND, environment_for
from bot.core import Bot, Options
from search.foods.lexicon import Food
from search.index.library import Library
from tests.doubles.discord import simulated_discord
from tests.doubles.telegram import simulated_telegram

COOK, PEER = "/cook", "the peer's bare query"
# What is timed, given the sender's pantry. A new row here is timed and reported everywhere.
MESSAGES: dict[str, Callable[[list[Food]], str]] = {
    COOK: lambda _pantry: "/cook",
    "I have …": lambda pantry: f"I have {', '.join(food.name for food in pantry[:3])}",
    "nothing to buy": lambda _pantry: "what can I cook with nothing to buy?",
    "/find": lambda pantry: f"/find {pantry[0].name}",
    "/pair": lambda _pantry: "/pair",
    "/pair two foods": lambda pantry: f"/pair {pantry[0].name}, {pantry[1].name}",
    "/foryou": lambda _pantry: "/foryou",
    "/category": lambda _pantry: "/category",
    "/browse": lambda _pantry: "/browse",
    "/swap": lambda pantry: f"/swap {pantry[0].name}",
    "/pantry": lambda _pantry: "/pantry",
    "/plan": lambda _pantry: "/plan",
    "/buy": lambda _pantry: "/buy",
}
MANY_SEARCHES = ("/plan", "/buy")
USUAL_SIZE = 40
BRIDGE_SIZES = (3, 12, USUAL_SIZE, 100, 300)
_PEOPLE_PER_SIZE = 60
_FOODS_PER_MESSAGE = 40

# Sends as the named person, and returns the milliseconds until the reply.
Send = Callable[[str, str], Awaitable[float]]
Times = dict[tuple[str, int], list[float]]


class Channel(NamedTuple):
    send: Send
    # Of the bot's process, if it has one to itself.
    private_megabytes: Callable[[], float] | None = None


@asynccontextmanager
async def bridge(folder: Path) -> AsyncIterator[Channel]:
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    start = partial(subprocess.Popen, cwd=folder, env=environment_for(folder), **pipes)
    with start([*COMMAND, "chat", "--jsonl"]) as bot:

        async def send(person: str, text: str) -> float:
            started = time.perf_counter()
            print(json.dumps({"user": person, "text": text}), file=bot.stdin, flush=True)
            answer = bot.stdout.readline()
            taken = _since(started)
            _check(text, " ".join(reply["text"] for reply in json.loads(answer)["replies"]))
            return taken

        def private_megabytes() -> float:
            memory = psutil.Process(bot.pid).memory_info()
            return (memory.rss - getattr(memory, "shared", 0)) / 1e6

        yield Channel(send, private_megabytes)


@asynccontextmanager
async def _platform(simulated: Any, folder: Path) -> AsyncIterator[Channel]:
    """The stand-in for the platform runs in this process, so its work is in the times too."""
    with TemporaryDirectory(dir=folder) as scratch:
        store = await SqliteStore.open(Path(scratch) / "state.sqlite3")
        options = Options(public=True, messages_per_minute=0)
        async with simulated(lambda: Bot.start(store, Library(folder), options)) as platform:
            named = cache(platform.person)

            async def send(person: str, text: str) -> float:
                sender, started = named(person), time.perf_counter()
                seen = await sender.says(text)
                taken = _since(started)
                _check(text, seen.text)
                return taken

            yield Channel(send)
        await store.close()


BRIDGE = "chat --jsonl"
CHANNELS = {
    BRIDGE: bridge,
    "Telegram": partial(_platform, simulated_telegram),
    "Discord": partial(_platform, simulated_discord),
}


def _since(started: float) -> float:
    return (time.perf_counter() - started) * 1000


def _check(text: str, reply: str) -> None:
    if not reply or "went wrong" in reply:
        raise SystemExit(f"The reply to {text!r} was {reply!r}.")


def time_messages(
    name: str, folder: Path, lists: FoodLists, chance: random.Random, peer: Engine | None
) -> tuple[Times, float | None]:
    """Milliseconds by message and pantry size, and the bot's private memory afterwards."""
    sizes = BRIDGE_SIZES if name == BRIDGE else (USUAL_SIZE,)
    pantries = {
        uuid.uuid4().hex[:12]: lists.pantry(size, chance) for size in sizes * _PEOPLE_PER_SIZE
    }
    times: Times = defaultdict(list)

    async def converse() -> float | None:
        async with CHANNELS[name](folder) as channel:
            for person, pantry in pantries.items():
                for at in range(0, len(pantry), _FOODS_PER_MESSAGE):
                    names = [food.name for food in pantry[at : at + _FOODS_PER_MESSAGE]]
                    await channel.send(person, f"/add {', '.join(names)}")
            for message, worded in MESSAGES.items():
                for person, pantry in pantries.items():
                    times[message, len(pantry)].append(await channel.send(person, worded(pantry)))
                    if peer and (message, len(pantry)) == (COOK, USUAL_SIZE):
                        times[PEER, USUAL_SIZE].append(milliseconds(peer(pantry, False)))
            return channel.private_megabytes and channel.private_megabytes()

    return times, asyncio.run(converse())
