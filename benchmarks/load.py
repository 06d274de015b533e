"""Many users at once on Telegram, beside a bare echo bot: `python -m benchmarks.load DATA_DIR`.

DATA_DIR is a pantrybot data folder, whose recipes are only read. The bots take turns, so that other
load on the machine falls on both alike. Each user writes again as soon as they are answered.
"""

import argparse
import asyncio
import random
import re
import time
from collections import Counter
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import psutil
from telegram.ext import Application, MessageHandler, filters

from adapters.storage.redis import RedisStore
from adapters.storage.sqlite import SqliteStore
from adapters.telegram.timing import Timing
from benchmarks.faults.processes import FORKS, Process, use_cookbook
from tests.doubles.bot_api import BotApi, Shown, bot_api
from tests.doubles.redis_servers import redis_servers
from tests.doubles.telegram import QUICK, Telegram

# Telegram's 30 messages a second are lifted for both bots.
TIMING = replace(Timing(), overall=QUICK.overall, per_person=QUICK.per_person)
_FOODS = (
    "rice", "chicken", "lemon", "onion", "garlic", "eggs", "milk", "butter", "flour", "sugar",
    "tomatoes", "potatoes", "carrots", "spinach", "cheddar", "pasta", "ground beef", "bacon",
    "mushrooms", "leeks", "feta", "chickpeas", "yogurt", "apples", "bananas", "oats", "salmon",
    "tuna", "broccoli", "bell pepper", "celery", "ginger", "soy sauce", "honey", "cream", "peas",
    "parmesan", "black beans", "lentils", "zucchini", "cabbage", "tofu", "pork chops", "shrimp",
    "lime", "cilantro", "parsley", "cumin", "paprika", "walnuts", "bread", "corn",
)  # fmt: skip
# With their shares. Six in ten search the recipes; a number is the press of that button.
_MESSAGES = {
    "I have {0}, {1} and {2}": 25,
    "/cook": 15,
    "something quick with {0}": 10,
    "More": 5,
    "/find {0} soup": 5,
    "1": 10,
    "I'm out of {0}": 10,
    "/list {0}": 10,
    "/pantry": 10,
}
# Between two rounds, the echo bot answers every user once.
_ROUND_SECONDS = 60


def echo(token: str, url: str) -> None:
    async def repeat(update, _context) -> None:
        await update.message.reply_text(update.message.text)

    # With `concurrent_updates` it is slower, as httpx's pool costs more than it saves here.
    application = Application.builder().token(token).base_url(f"{url}/bot").build()
    application.add_handler(MessageHandler(filters.TEXT, repeat))
    application.run_polling()


class Crowd:
    def __init__(self, api: BotApi, bot: Process, users: int) -> None:
        self._api, self.bot, self._chance = api, bot, random.Random(1)
        telegram = Telegram(api)
        self._people = {p.dms.id: p for p in (telegram.person(f"u{n}") for n in range(users))}
        self._awaited: set[int] = set()
        self._until, self._quiet = 0.0, asyncio.Event()
        self.counts: Counter[str] = Counter()
        api.on_shown = self._on_shown

    async def talk(self, seconds: float) -> None:
        """And then waits for the last answers, which counts towards the time."""
        process = psutil.Process(self.bot.pid)
        started, cpu = time.monotonic(), sum(process.cpu_times()[:2])
        self._until = started + seconds
        self._quiet.clear()
        for chat in self._people:
            self._write(chat, None)
        async with asyncio.timeout(seconds + 300):
            await self._quiet.wait()
        self.counts["seconds"] += time.monotonic() - started
        self.counts["CPU seconds"] += sum(process.cpu_times()[:2]) - cpu
        self._api.calls.clear()

    def _write(self, chat: int, shown: Shown | None) -> None:
        person = self._people[chat]
        [words] = self._chance.choices(list(_MESSAGES), list(_MESSAGES.values()))
        self._awaited.add(chat)
        if shown and words in shown.buttons:
            person.tap(shown, shown.button_ids[shown.buttons.index(words)])
        else:
            words = "/cook" if words in ("1", "More") else words
            person.send(words.format(*self._chance.sample(_FOODS, 3)))

    def _on_shown(self, shown: Shown) -> None:
        self.counts["errors"] += bool(re.search("went wrong|reach my storage", shown.text))
        if shown.chat_id in self._awaited:
            self._awaited.remove(shown.chat_id)
            self.counts["messages"] += 1
            if time.monotonic() < self._until:
                self._write(shown.chat_id, shown)
            elif not self._awaited:
                self._quiet.set()

    def rates(self) -> tuple[float, float]:
        messages = self.counts["messages"]
        return messages / self.counts["seconds"], messages / self.counts["CPU seconds"]


def private_megabytes(pid: int) -> float:
    """Resident, less mapped files."""
    memory = psutil.Process(pid).memory_info()
    return (memory.rss - memory.shared) / 2**20


async def measure(arguments: argparse.Namespace, folder: Path) -> None:
    async with AsyncExitStack() as stack:
        servers = await stack.enter_async_context(redis_servers(folder, int(arguments.redis)))
        api = await stack.enter_async_context(bot_api())
        settings = Telegram(api).settings() | {
            "PANTRYBOT_DATA_DIR": str(folder),
            "PANTRYBOT_REDIS_URL": servers[0].url if servers else "",
            "PANTRYBOT_PUBLIC": "true",
            "PANTRYBOT_MESSAGES_PER_MINUTE": "0",
            "PANTRYBOT_METRICS_ADDRESS": "off",
        }
        ours = Crowd(api, Process(settings, TIMING, FORKS.RawValue("d")), arguments.users)
        other = await stack.enter_async_context(bot_api())
        bare = Process(other.token, other.url(), function="benchmarks.load:echo")
        crowds = {"pantrybot": ours, "echo": Crowd(other, bare, arguments.users)}
        for crowd in crowds.values():
            stack.push_async_callback(crowd.bot.kill)
            await crowd.bot.start()
            await crowd.talk(0)
            crowd.counts.clear()
        while (left := arguments.seconds - ours.counts["seconds"]) > 0:
            for crowd in crowds.values():
                await crowd.talk(min(left, _ROUND_SECONDS) if crowd is ours else 0)
            _report(crowds)
        await _report_sizes(servers, folder, arguments.users)


def _report(crowds: dict[str, Crowd]) -> None:
    for name, crowd in crowds.items():
        logged = len(re.findall(b" (?:WARNING|ERROR) |Traceback", crowd.bot.log))
        by_clock, by_cpu = crowd.rates()
        print(
            f"{name}: {crowd.counts['messages']:,} messages in {crowd.counts['seconds']:.0f} s, "
            f"{by_clock:.0f} a second, {by_cpu:.0f} a CPU-second, "
            f"{crowd.counts['errors'] + logged} errors, "
            f"{private_megabytes(crowd.bot.pid):.0f} MB"
        )
    shares = (ours / echos for ours, echos in zip(*map(Crowd.rates, crowds.values()), strict=True))
    print("Share of the echo's rate: {:.2f} by the clock, {:.2f} by CPU".format(*shares))


async def _report_sizes(servers: list, folder: Path, users: int) -> None:
    store = await (
        RedisStore.open(servers[0].url) if servers else SqliteStore.open(folder / "state.sqlite3")
    )
    keys = [key async for key in store.keys() if key.owner.startswith("user:")]  # noqa: SIM118
    sizes = [len(value) for value in await store.read(keys)]
    await store.close()
    print(f"Bytes a user: {mean(sizes):,.0f} on average, {max(sizes):,} at most")
    if servers:
        memory = await servers[0].ask("INFO", "memory")
        used = memory["used_memory"] - memory["used_memory_startup"]
        print(f"Redis memory a user: {used / users:,.0f} bytes")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.load", description=__doc__)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--users", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=600, help="of pantrybot's own turns")
    parser.add_argument("--redis", action="store_true", help="in place of SQLite")
    arguments = parser.parse_args()
    use_cookbook(arguments.data_dir)
    with TemporaryDirectory() as folder:
        asyncio.run(measure(arguments, Path(folder)))


if __name__ == "__main__":
    main()
