"""Generated messages, commands and button payloads, beside someone whose data must stay theirs."""

import asyncio
import random
import re
from contextlib import suppress

import msgspec

from benchmarks.faults.world import World
from bot.actions import Action
from bot.commands import COMMANDS
from tests.doubles.discord_api import account, channel

_SECRET = "zqxcanary"
_PRIVATE = (
    f"I have 3 {_SECRET}, rice, chicken",
    f"/list {_SECRET}",
    f"/dislike {_SECRET}",
    f"/import {_SECRET} stew\nIngredients:\n2 leeks\n1 cup rice\nMethod:\nBoil the {_SECRET}.",
    "/cookbook",
    "/pantry",
    "/cook",
    "/forget",
)
_WORDS = (
    "I have", "we have", "I bought", "I'm out of", "no", "but", "and", "expires", "tomorrow",
    "31 February", "3/4", "allergic to", "vegan", "soup", "rice", "chicken", "lemon", "leeks",
    "eggs", "peanuts", "milk", "onion", "stew", "2", "500 g", "1½ cups", "-1", "0", "1e308", "1/0",
    "nan", "9" * 40, "٣", "²", "off", "join", "share", "leave", "remove", "clear", "export",
    "page 99", "metric", "timezone", "Europe/Paris", "17:00", "25:61", "in 5 minutes", ",", "\n",
)  # fmt: skip
_MARKUP = (
    "<b>", "</i>", "<a href='tg://user?id=1'>x</a>", "&", "&amp;", "&#0;", "<", "@everyone",
    "@here", "@someone_else", "<@100>", "<@&5>", "<#9>", "tg://user?id=1", "/ban@other_bot", "**",
    "__", "||", "```", "`", "[x](y)", "# ", "> ", "\\", "{0}", "%s", "{a}:b", "../..", "'; --", "|",
    "\x00", "\x1b[2J", "\u202e", "\u200b", "\u2060", "\ufeff", "👩‍👩‍👧", "🥕" * 60,
    "e" + "\u0301" * 50, "İß", "<" * 700, "*_" * 400, "a" * 3000,
)  # fmt: skip
_NAMES = ("ann", "@everyone", "<b>@someone_else", "<@100> **x**", "🥕" * 32, "\u202e&lt;", "/ban")
# What Telegram turns into a mention by itself.
_MENTION = re.compile(r"(?<![\w/])@[A-Za-z]\w{3,}|\btg://")
_PEOPLE = 7
# Each crowd makes way for a new one, which has its own pantries, group and buttons.
_EVENTS_PER_CROWD = 1000


class _Generator:
    def __init__(self, seed: str, shown: list[str]) -> None:
        self.chance, self._shown = random.Random(seed), shown

    def event(self) -> tuple[str, str]:
        """ "say" or "press" and what, or a command and its argument."""
        roll = self.chance.random()
        if roll < 0.3:
            return "say", self.words() or "?"
        if roll < 0.6:
            return self.chance.choice(COMMANDS).name, self.words(3)
        if roll < 0.8:
            return "press", self.chance.choice(self._shown[-self.chance.choice([10, 100, 10**6]) :])
        payload = self._forged() if roll < 0.95 else self.words()
        return "press", payload.encode()[:64].decode(errors="ignore") or "|"

    def words(self, most: int = 8) -> str:
        kinds = self.chance.choices([_WORDS, _MARKUP], [3, 1], k=self.chance.randint(0, most))
        joint = self.chance.choice([" ", " ", " ", ", ", ""])
        return joint.join(map(self.chance.choice, kinds))[:2000].strip()

    def _forged(self) -> str:
        """With a valid checksum, and fields from anywhere, other people's buttons included."""
        kind = self.chance.choice(list(Action._by_name.values()))
        with suppress(ValueError):
            return kind(*(self._value(f.type) for f in msgspec.structs.fields(kind))).button("").id
        return kind.__name__

    def _value(self, kind: type) -> object:
        if kind is bool:
            return self.chance.random() < 0.5
        if kind in (int, float):
            return self.chance.choice([0, 1, 2, 5, -1, -7, 99, 10**12, kind(1e18)])
        borrowed = self.chance.choice(self.chance.choice(self._shown).split("|"))
        return self.chance.choice([borrowed, borrowed, self.words(1)[:20]])


class _OnTelegram:
    name = "telegram"

    def __init__(self, world: World, _number: int) -> None:
        self._world, self._group = world, world.telegram.group("<i>@someone_else & co")
        self.shown = ["|"]
        world.api.on_shown = self._inspect
        self.keeper = self.person(0)

    def person(self, number: int):
        return self._world.telegram.person(_NAMES[number % len(_NAMES)])

    @staticmethod
    def id_of(person) -> str:
        return person.id

    async def act(self, person, verb: str, argument: str, in_group: bool) -> None:
        group = self._group if in_group else None
        seen = list((group or person.dms).chat.messages.values())
        if verb == "press" and seen:
            person.tap(seen[-1], argument)
        else:
            words = argument if verb == "say" else f"/{verb} {argument}"
            person.send(words if seen or not group else "/help", group)
        await self._world.confirmation()

    def _inspect(self, shown) -> None:
        self.shown += shown.button_ids
        if _MENTION.search(shown.text) or any(link.startswith("tg:") for link in shown.links):
            self._world.fail(f"a mention on Telegram: {shown.html[:200]!r}")
        if _SECRET in repr(shown).lower() and shown.chat_id != self.keeper.dms.id:
            self._world.fail(f"a leak on Telegram: {shown.text[:200]!r}")

    def inspect_the_rest(self) -> None:
        if any(_SECRET in (answer or "") for answer in self._world.api.answers.values()):
            self._world.fail("a leak in a pop-up on Telegram")


class _OnDiscord:
    name = "discord"

    def __init__(self, world: World, number: int) -> None:
        self._world, self._first, self.shown = world, 1000 * (number + 1), ["|"]
        self.keeper = self.person(0)

    def person(self, number: int):
        return account(self._first + number, _NAMES[number % len(_NAMES)])

    @staticmethod
    def id_of(person) -> str:
        return person["id"]

    async def act(self, person, verb: str, argument: str, in_group: bool) -> None:
        discord, where = self._world.discord, channel(self._first + 999) if in_group else None
        if verb == "press":
            answer = await discord.press(person, argument, where)
        elif verb == "say":
            answer = await discord.say(person, argument)
        else:
            answer = await discord.run(person, verb, argument, where)
        async with asyncio.timeout(180):
            await answer
        self.inspect_the_rest()

    def inspect_the_rest(self) -> None:
        while not self._world.discord.sent.empty():
            sent = self._world.discord.sent.get_nowait()
            self.shown += [button["custom_id"] for button in sent.buttons]
            may_ping = sent.body.get("allowed_mentions", {}).get("parse", ["users"])
            if sent.body.get("content") or (may_ping and re.search("<@|@every|@here", sent.text)):
                self._world.fail(f"a mention on Discord: {sent.text[:200]!r}")
            if _SECRET in repr(sent).lower() and sent.audience != self.keeper["id"]:
                self._world.fail(f"a leak on Discord: {sent.text[:200]!r}")


async def hostile(world: World, count: int) -> None:
    async def on(kind) -> None:
        for number, start in enumerate(range(0, count // 2, _EVENTS_PER_CROWD)):
            await _crowd(world, kind(world, number), min(_EVENTS_PER_CROWD, count // 2 - start))

    world.discord.deferrals_answer = True
    await asyncio.gather(on(_OnTelegram), on(_OnDiscord))


async def _crowd(world: World, platform, count: int) -> None:
    keeper, turns = platform.keeper, iter(range(count))
    owner = f"user:{platform.name}:{platform.id_of(keeper)}"
    await platform.act(keeper, "help", "", True)
    for words in _PRIVATE:
        await platform.act(keeper, "say", words, False)
    before = await world.kitchen(owner)
    assert _SECRET in before.pantry

    async def pester(person, generator: _Generator) -> None:
        await platform.act(person, "start", "", False)
        for _ in turns:
            await platform.act(person, *generator.event(), generator.chance.random() < 0.4)
            world.counts[f"events on {platform.name.title()}"] += 1

    await asyncio.gather(
        *(
            pester(platform.person(n), _Generator(f"{world.seed} {owner} {n}", platform.shown))
            for n in range(1, _PEOPLE + 1)
        )
    )
    platform.inspect_the_rest()
    after = await world.kitchen(owner)
    # Whoever takes them out of the household changes their list of groups.
    if msgspec.structs.replace(after, groups=before.groups) != before:
        world.fail(f"someone else changed the data of {owner}")
