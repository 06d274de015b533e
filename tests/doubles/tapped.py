"""Ways to watch the real bot from a platform's test."""

import logging
import shutil
import time
from collections import Counter
from functools import cache

from bot.cookbook import Cookbook
from bot.core import Bot, Options
from search.index.library import Library


@cache
def _cookbook(library):
    cookbook = Cookbook(library)
    cookbook.reader.warm_up()
    return cookbook


async def warm_bot(store, library, clock=time.time, **options):
    """A new bot on a cookbook that is loaded once. Unless told, it is public and has no rate."""
    options = Options(**{"public": True, "messages_per_minute": 0} | options)
    return Bot(store, _cookbook(library), options, clock)


def with_only(recipe, library, folder):
    """A library of one recipe, made without indexing the starter cookbook again."""
    library.sources()
    shutil.copytree(library.folder, folder / "recipes")
    small = Library(folder)
    small.remove("starter")
    small.add("odd", [recipe], Counter())
    return small


class Tapped:
    """The real bot, with its events recorded. A test can dictate, or hold up, the next answer."""

    def __init__(self, bot):
        self._bot = bot
        self.events, self.answers, self.delays, self.timers = [], [], [], []
        self.replies = self.drawn = None

    def __getattr__(self, name):
        return getattr(self._bot, name)

    def will_answer(self, *replies):
        self.answers.append(list(replies))

    async def handle(self, event):
        self.events.append(event)
        answer = self.answers.pop(0) if self.answers else None
        if self.delays:
            await self.delays.pop(0)()
        self.replies = await self._bot.handle(event) if answer is None else answer
        return self.replies

    async def due(self, platform):
        timers, self.timers = self.timers, []
        return timers + await self._bot.due(platform)

    async def redraw(self, group, name):
        return self.drawn or await self._bot.redraw(group, name)


async def stored(store):
    keys = [key async for key in store.keys()]  # noqa: SIM118
    return dict(zip(keys, await store.read(keys), strict=True))


def errors_in(caplog):
    return [r.getMessage() for r in caplog.get_records("call") if r.levelno >= logging.ERROR]
