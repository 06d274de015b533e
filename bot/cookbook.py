"""Keeps the bot on the newest index, with no restart, and adds each owner's recipes to it."""

import asyncio
import logging

from cachetools import LRUCache

from bot.documents import Documents
from bot.limits import Refusal
from bot.state import OwnRecipes, cookbook_key
from bot.understand.reader import Reader
from search.foods.entries import LexiconError
from search.index.index import Index
from search.index.library import Library, LibraryError
from search.index.personal import Extended, personal_segment
from search.index.segment import Segment

log = logging.getLogger(__name__)

_PATIENCE_SECONDS = 10
# Counted in recipes, of which a segment's arrays by food weigh about this many.
_OWN_RECIPES_IN_MEMORY, _PER_SEGMENT = 10_000, 50


class Cookbook:
    def __init__(self, library: Library) -> None:
        """Blocks while the index opens, and while it is rebuilt if it must be."""
        self.library = library
        self._seen = library.fingerprint()
        self._opening: asyncio.Task[None] | None = None
        self.index, self.reader = self._open()
        self._own: LRUCache[tuple[Index, str, str], Segment] = LRUCache(
            _OWN_RECIPES_IN_MEMORY, lambda segment: len(segment) + _PER_SEGMENT
        )

    async def with_own(self, documents: Documents, editions: dict[str, str]) -> Index:
        """The library and these owners' recipes."""
        index, segments = self.index, []
        for owner, edition in editions.items():
            if (segment := self._own.get((index, owner, edition))) is None:
                if not (own := await documents.read(cookbook_key(owner), OwnRecipes)).recipes:
                    continue
                segment = await asyncio.to_thread(personal_segment, index, own.recipes)
                self._own[index, owner, edition] = segment
            segments.append(segment)
        return Extended(index, segments) if segments else index

    def _open(self) -> tuple[Index, Reader]:
        index = self.library.open()
        index.warm_up()
        return index, Reader(index.analyst)

    def warm_up(self) -> None:
        """Blocks while it loads what later replies would otherwise wait for."""
        self.reader.warm_up()
        self.index.page_in()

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
            self._own.clear()
            asyncio.get_running_loop().run_in_executor(None, self.warm_up)
        except (LibraryError, LexiconError, OSError) as error:
            log.error("Still serving the recipes as they were: %s", error)
        finally:
            self._opening = None
