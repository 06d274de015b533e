"""What people like: their verdicts on recipes, and the searches that those nudge."""

import asyncio
from collections.abc import Callable, Sequence

from bot.cookbook import Cookbook
from bot.documents import Documents
from bot.state import Kitchen
from bot.taste_refit import Refitter
from bot.taste_verdicts import verdicts_of
from search.index.index import Index
from search.index.query import Query
from search.recommend.taste import Taste, nudged

Nudge = Callable[[Query], Query]


class Tastes:
    """The bot holds one."""

    def __init__(
        self, documents: Documents, cookbook: Cookbook, clock: Callable[[], float]
    ) -> None:
        self.refitter = Refitter(documents, cookbook, clock)

    async def of(self, index: Index, person: Kitchen, home: Kitchen | None = None) -> Taste:
        """What their household has cooked and saved counts too, where they have said nothing."""
        verdicts = verdicts_of(person)
        if home:
            verdicts = {r: v for r, v in verdicts_of(home).items() if r not in verdicts} | verdicts
        return await asyncio.to_thread(Taste, index, verdicts, await self.refitter.crowd())

    async def nudger(self, index: Index, people: Sequence[Kitchen]) -> Nudge:
        """Moves a query towards what they like, and the least happy most. Run it in a thread."""
        raters = [person for person in people if person.ratings]
        if not raters or not index.size:
            return lambda query: query
        crowd = await self.refitter.crowd()
        return lambda query: nudged(
            index, query, [Taste(index, verdicts_of(person), crowd) for person in raters]
        )

    async def nudge(self, index: Index, query: Query, person: Kitchen) -> Query:
        """With no ratings it costs nothing."""
        if not person.ratings:
            return query
        return await asyncio.to_thread(await self.nudger(index, [person]), query)
