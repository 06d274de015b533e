"""Who is at the table, what they have between them, and which dishes suit them all."""

import asyncio
import math
from dataclasses import dataclass, replace
from typing import Self

from bot import purchases, queries, restrictions
from bot.features.card import factor_for
from bot.messages import User
from bot.state import Ballot, Dish, Kitchen
from bot.taste import Nudge
from bot.turn import Turn
from search.foods.coverage import Coverage
from search.index.query import Filters, Hit, Query
from search.labels.profile import Profile

DISHES, FEWEST_DISHES = 5, 3
_SAVED_MAY_LACK = 3
AT_HOME = "At home"


@dataclass(frozen=True, slots=True)
class Table:
    turn: Turn
    ballot: Ballot
    # The household's first; then, by diner, those who share theirs.
    home: Kitchen
    shared: dict[str, Kitchen]
    query: Query
    coverage: Coverage
    # Towards what the diners like.
    nudge: Nudge

    @classmethod
    async def lay(cls, turn: Turn, ballot: Ballot) -> Self:
        home = turn.kitchen(True)
        # Until someone is in, anyone in the household might be eating.
        residents = [
            id for id, member in home.members.items() if member.joined or not ballot.diners
        ]
        ids = list(dict.fromkeys([*ballot.diners, *residents]))
        found = await turn.read(User(turn.platform, id).owner for id in ids)
        people = dict(zip(ids, found, strict=True))
        shared = {id: people[id] for id, diner in ballot.diners.items() if diner.shares_pantry}
        filters = Filters(
            restrictions.of(turn.index.lexicon, home, *found),
            categories=ballot.categories or queries.DINNER_CATEGORIES,
        )
        promised = [name for diner in ballot.diners.values() for name in diner.brings]

        def pool() -> tuple[Query, Coverage]:
            query = queries.build(turn, [home, *shared.values()], filters, promised)
            nudges = {**query.nudges, **dict.fromkeys(ballot.rejected, -math.inf)}
            query = replace(query, nudges=nudges)
            return query, queries.coverage(turn, query)

        nudge = await turn.taste.nudger(turn.index, found)
        return cls(turn, ballot, home, shared, *await asyncio.to_thread(pool), nudge)

    def suits(self, dish: Dish) -> bool:
        profile = self.turn.index.profile(dish.id)
        return bool(profile) and not (
            profile and profile.conflicts(self.query.filters.restrictions)
        )

    def standing(self) -> list[Dish]:
        """Checked against everyone's restrictions as they are now, every time."""
        rejected = self.ballot.rejected
        return [dish for dish in self.ballot.dishes if dish.id not in rejected and self.suits(dish)]

    def votes(self, dish: Dish) -> int:
        return sum(dish.id in diner.votes for diner in self.ballot.diners.values())

    def hit(self, dish: Dish) -> Hit:
        hit = self.turn.index.explain(dish.id, self.coverage)
        assert hit, "only dishes that suit are explained"
        return hit

    def proposals(self, afresh: bool) -> list[Dish]:
        """Until someone votes, a new pantry may bring better dishes; after that, only gaps fill."""
        dishes = self.standing()
        if afresh and not any(map(self.votes, dishes)):
            dishes = []
        if len(dishes) < DISHES:
            dishes = _different([*dishes, *self._favourites(), *self._found(self.query)])
        if len(dishes) < FEWEST_DISHES:
            anything = replace(
                self.query, foods=(), typed=(), named=frozenset(), urgent=frozenset()
            )
            dishes = _different([*dishes, *self._found(anything)])
        return dishes[:DISHES]

    def _found(self, query: Query) -> list[Dish]:
        hits = self.turn.index.search(self.nudge(query), 2 * DISHES)
        return list(filter(self.suits, (Dish(hit.id, hit.title) for hit in hits)))

    def _favourites(self) -> list[Dish]:
        wanted = set(self.query.filters.categories)
        cooked = queries.cooked_lately(self.turn, self.home)
        for dish in reversed(self.home.saved[-20:]):
            is_out = dish.id in cooked or self.query.nudges.get(dish.id) == -math.inf
            if not is_out and self.suits(dish):
                hit = self.hit(dish)
                if len(hit.missing) <= _SAVED_MAY_LACK and not wanted.isdisjoint(hit.categories):
                    return [dish]
        return []

    def winner(self) -> Dish | None:
        """Most votes; a tie goes to the least to buy; no votes at all, to the first dish."""
        dishes = self.standing()
        if not any(map(self.votes, dishes)):
            return next(iter(dishes), None)
        return min(dishes, key=lambda dish: (-self.votes(dish), len(self.to_buy(dish))))

    def _profile(self, dish: Dish) -> Profile:
        profile = self.turn.index.profile(dish.id)
        assert profile, "only dishes that suit are weighed"
        return profile

    def servings(self, dish: Dish) -> int:
        return len(self.ballot.diners) or max(round(self._profile(dish).servings), 1)

    def to_buy(self, dish: Dish) -> purchases.Purchases:
        profile = self._profile(dish)
        scaled = [(profile, factor_for(profile, self.servings(dish)))]
        return purchases.needed(
            self.turn, [self.home, *self.shared.values()], self.coverage, scaled
        )

    def who_brings(self, dish: Dish) -> dict[str, list[str]]:
        """By diner's id. What the household has, nobody carries; the rest is spread out."""
        find = self.turn.index.lexicon.find

        def names(held: list[str]) -> set[str]:
            return {food.name if (food := find(name)) else name for name in held}

        has = {AT_HOME: names(self.turn.stock(self.home).usable())}
        for id, diner in self.ballot.diners.items():
            own = self.turn.stock(self.shared[id]).usable() if id in self.shared else []
            has[id] = names([*diner.brings, *own])
        loads: dict[str, list[str]] = {}
        for name in self.hit(dish).uses:
            able = [who for who, held in has.items() if name in held]
            if able:
                who = min(able, key=lambda who: (who != AT_HOME, len(loads.get(who, ()))))
                loads.setdefault(who, []).append(name)
        return loads


def _different(dishes: list[Dish]) -> list[Dish]:
    by_title: dict[str, Dish] = {}
    for dish in dishes:
        by_title.setdefault(dish.title.lower(), dish)
    return list(by_title.values())
