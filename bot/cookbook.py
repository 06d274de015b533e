"""Keeps the bot on the newest index, with no restart."""

import asyncio
import logging

from bot.limits import Refusal
from bot.understand.reader import Reader
from search.foods.entries import LexiconError
from search.index.index import Index
from search.index.library import Library, LibraryError

log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 10


class Cookbook:
    def __init__(self, library: Library) -> None:
        """Blocks while the index opens, and while it is rebuilt if it must be."""
        self.library = library
        self._seen = library.fingerprint()
        self._opening: asyncio.Task[None] | None = None
        self.index, self.reader = self._open()

    def _open(self) -> tuple[Index, Reader]:
        index = self.library.open()
        index.warm_up()
        return index, Reader(index.analyst)

    async def refresh(self) -> None:
        """Nothing is offered from an index that a corrected food has outdated."""
        if not self._opening and (seen := self.library.fingerprint()) != self._seen:
            self._seen, self._opening = seen, asyncio.create_task(self._reopen())
        if self._opening:
            _, unfinished = await asyncio.wait([self._opening], timeout=_PATIENCE_SECONDS)
            if unfinished:
                raise Refusal("I'm updating my recipes. Please send that again in a few minutes.")

    async def _reopen(self) -> None:
        try:
            self.index, self.reader = await asyncio.to_thread(self._open)
        except (LibraryError, LexiconError, OSError) as error:
            log.error("Still serving the recipes as they were: %s", error)
        finally:
            self._opening = None
