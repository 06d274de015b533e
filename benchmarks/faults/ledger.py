"""People who keep their own account of what the store must hold."""

import asyncio
import random
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from benchmarks.faults.world import World
from bot.actions import Tick, ref
from bot.core import STORE_DOWN
from bot.state import Kitchen
from tests.doubles.discord_api import account

_TICK = Tick(ref("leek")).button("✓").id
# After this long, someone on Discord stops waiting for an answer.
_PATIENCE_SECONDS = 20


class Holdings(NamedTuple):
    lemons: float = 0
    leeks: float = 0
    listed_leeks: float = 0

    @classmethod
    def of(cls, kitchen: Kitchen) -> Holdings:
        def total(entries) -> float:
            return sum(entry.amount.quantity for entry in entries if entry.amount)

        pantry, listed = kitchen.pantry, kitchen.shopping
        return cls(
            *map(total, (pantry.get("lemon", ()), pantry.get("leek", ()), listed.get("leek", ())))
        )


class Change(NamedTuple):
    # A command and its argument. With no command, a button's id.
    command: str
    argument: str
    apply: Callable[[Holdings], Holdings]


BUY = Change("add", "bought 1 lemon", lambda had: had._replace(lemons=had.lemons + 1))
WANT = Change("list", "1 leek", lambda had: had._replace(listed_leeks=had.listed_leeks + 1))
# It depends on what came before, so it shows a change of order too.
TICK = Change("", _TICK, lambda had: Holdings(had.lemons, had.leeks + had.listed_leeks, 0))
CHANGES = (BUY, WANT, TICK)


class Account:
    """An unacknowledged change may have been made once or not at all; any other, exactly once."""

    def __init__(self, world: World, owner: str) -> None:
        self._world, self._owner, self._possible = world, owner, {Holdings()}

    def enter(self, change: Change, is_acknowledged: bool = True) -> None:
        changed = set(map(change.apply, self._possible))
        self._possible = changed if is_acknowledged else changed | self._possible

    async def check(self) -> None:
        stored = Holdings.of(await self._world.kitchen(self._owner))
        if stored not in self._possible:
            self._world.fail(f"{self._owner} has {stored}, and should have {self._possible}")
        self._possible = {stored}


class Traffic:
    """Runs until the end of its `async with`, and then checks every account once more."""

    def __init__(self, world: World, people: int = 4) -> None:
        self._world, self._people, self._is_ending = world, people, False
        self._accounts: list[Account] = []
        self._tasks: list[asyncio.Task[None]] = []
        # By person.
        self.acknowledged: Counter[str] = Counter()

    async def __aenter__(self) -> Traffic:
        people = [self._in_private(n) for n in range(self._people)] + [self._in_a_group()]
        people += [self._on_discord(n) for n in range(self._people)]
        self._tasks = [asyncio.create_task(person) for person in people]
        await self.flows()
        return self

    async def __aexit__(self, error_type, *_) -> None:
        try:
            if not error_type:
                await self.flows()
                self._is_ending = True
                await self._world.until(lambda: all(task.done() for task in self._tasks))
                await asyncio.gather(*self._tasks, *(each.check() for each in self._accounts))
        finally:
            for task in self._tasks:
                task.cancel()

    async def flows(self, share: float = 1) -> None:
        """Waits until that share of the people have had one more change acknowledged."""
        before = self.acknowledged.copy()

        def has_flowed() -> bool:
            for task in self._tasks:
                if task.done():
                    task.result()
            return len(self.acknowledged - before) >= share * len(self._tasks)

        await self._world.until(has_flowed)

    def _open(self, owner: str) -> tuple[Account, random.Random]:
        self._accounts.append(Account(self._world, owner))
        return self._accounts[-1], random.Random(f"{self._world.seed} {owner}")

    def _count(self, who: str, changes: int) -> None:
        self.acknowledged[who] += changes
        self._world.counts["acknowledged changes"] += changes

    async def _in_private(self, number: int) -> None:
        world = self._world
        person = world.telegram.person(f"p{number}")
        book, chance = self._open(f"user:telegram:{person.id}")
        while not person.sees():
            person.send("/start")
            await world.confirmation()
            await asyncio.sleep(0.2)
        [message, *_] = person.sees()
        while not self._is_ending:
            burst = chance.choices(CHANGES, k=chance.randint(1, 4))
            if world.api.webhook and TICK in burst:
                # Telegram keeps presses and messages in separate queues for a webhook.
                burst = [TICK]
            for change in burst:
                if change.command:
                    person.send(f"/{change.command} {change.argument}")
                else:
                    person.tap(message, change.argument)
                book.enter(change)
            await world.confirmation()
            await book.check()
            self._count(person.id, len(burst))

    async def _in_a_group(self) -> None:
        world, group = self._world, self._world.telegram.kitchen
        members = [world.telegram.person(f"m{n}") for n in range(3)]
        book, _ = self._open(f"group:telegram:{group.id}")
        while not self._is_ending:
            for member in members:
                member.send("/list 1 leek", group)
                book.enter(WANT)
            await world.confirmation()
            await book.check()
            self._count("group", len(members))

    async def _on_discord(self, number: int) -> None:
        """Discord repeats nothing, so only an answer acknowledges a change."""
        discord, user = self._world.discord, account(100 + number, f"d{number}")
        book, chance = self._open(f"user:discord:{user['id']}")
        while not self._is_ending:
            await discord.connected.wait()
            change = chance.choice(CHANGES)
            if change.command:
                answer = await discord.run(user, change.command, change.argument)
            else:
                answer = await discord.press(user, change.argument)
            await asyncio.wait([answer], timeout=_PATIENCE_SECONDS)
            sent = answer.result() if answer.done() else None
            is_acknowledged = bool(sent and STORE_DOWN.plain_text[:20] not in sent.text)
            book.enter(change, is_acknowledged)
            if is_acknowledged:
                await book.check()
                self._count(user["id"], 1)
            else:
                self._world.counts["unanswered or refused on Discord"] += 1
                await asyncio.sleep(0.1)
