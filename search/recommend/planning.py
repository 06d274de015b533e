"""Chooses dinners that together use much of a pantry and need few purchases."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from search.foods.lexicon import Food
from search.index.index import Index
from search.index.query import Hit, Query
from search.index.titles import telling_words

_CANDIDATES, _FURTHER_CANDIDATES = 40, 15
# Against one purchase: a pantry food used at all, one that is due, a favourite, and a look-alike.
_USED, _URGENT, _SAVED, _ALIKE = 0.9, 2.0, 6.0, 1.5
# Each dinner past the second on one kind of meat or fish.
_SAME_MEAT = 3.0
# So that, of equal plans, the one with the better dishes wins.
_PER_USE, _PER_RANK = 0.15, 0.01


class _Planner:
    def __init__(self, index: Index, query: Query, saved: Sequence[str]) -> None:
        self._index, self._query = index, query
        self._coverage = index.ranking(query).coverage
        self._urgent = {food.name for food in query.urgent}
        self._saved = set(saved)
        self._worth: dict[str, float] = {}
        self._words: dict[str, frozenset[str]] = {}
        self._meats: dict[str, set[Food]] = {}
        self.pool: dict[str, Hit] = {}

    def consider(self, recipe_ids: Sequence[str]) -> list[Hit]:
        """Explains each by the real pantry, whichever search found it."""
        for rank, recipe_id in enumerate(recipe_ids):
            if recipe_id not in self.pool and (
                hit := self._index.explain(recipe_id, self._coverage)
            ):
                self.pool[recipe_id] = hit
                self._worth[recipe_id] = _PER_USE * len(hit.uses) - _PER_RANK * rank
                self._words[recipe_id] = frozenset(telling_words(hit.title))
                self._meats[recipe_id] = self._meats_of(hit)
        return [self.pool[recipe_id] for recipe_id in recipe_ids if recipe_id in self.pool]

    def _meats_of(self, hit: Hit) -> set[Food]:
        """Thighs and breasts are both chicken."""
        meats = set()
        for name in (*hit.uses, *hit.missing):
            food = self._index.lexicon.find(name.split(" or ")[0])
            if food and food.entry.aisle in ("meat", "seafood"):
                meats.add([food, *(kind for kind in food.ancestors if not kind.entry.broad)][-1])
        return meats

    def gather(self, query: Query, count: int) -> None:
        self.consider([hit.id for hit in self._index.search(query, count)])

    def gather_around(self, plan: list[Hit]) -> None:
        """Dishes that the plan's purchases open, above all for the foods it has not used."""
        find, query = self._index.lexicon.find, self._query
        bought = [
            food for hit in plan for name in hit.missing if (food := find(name.split(" or ")[0]))
        ]
        used = {name for hit in plan for name in hit.uses}
        unused = frozenset(food for food in query.foods if food.name not in used)
        wider = replace(query, foods=tuple(dict.fromkeys([*query.foods, *bought])), named=unused)
        self.gather(wider, _FURTHER_CANDIDATES)
        frugal = replace(wider.filters, most_missing=0)
        self.gather(replace(wider, filters=frugal), _FURTHER_CANDIDATES)

    def value(self, plan: list[Hit]) -> float:
        used = {name for hit in plan for name in hit.uses}
        value = _USED * len(used) + _URGENT * len(used & self._urgent)
        value += sum(self._worth[hit.id] for hit in plan)
        value += _SAVED * any(hit.id in self._saved for hit in plan)
        for first, second in combinations([self._words[hit.id] for hit in plan], 2):
            overlap = len(first & second) / max(len(first | second), 1)
            value -= math.inf if overlap > 0.7 else _ALIKE * overlap * overlap
        meats = Counter(meat for hit in plan for meat in self._meats[hit.id])
        value -= _SAME_MEAT * sum(max(count - 2, 0) for count in meats.values())
        return value - len({name for hit in plan for name in hit.missing})

    def best_addition(self, plan: list[Hit]) -> Hit | None:
        taken = {hit.id for hit in plan}
        valued = [
            (self.value([*plan, hit]), hit) for hit in self.pool.values() if hit.id not in taken
        ]
        value, hit = max(valued, key=lambda pair: pair[0], default=(-math.inf, None))
        return hit if value > -math.inf else None


def plan_dinners(
    index: Index, query: Query, count: int, kept: Sequence[str] = (), saved: Sequence[str] = ()
) -> list[Hit]:
    """`count` new dishes to go with those `kept`, the ones with food that is due first."""
    planner = _Planner(index, query, saved)
    fixed = planner.consider(kept)
    planner.gather(query, _CANDIDATES)
    for hit in planner.consider([recipe for recipe in saved if recipe not in kept]):
        is_dinner = not set(query.filters.categories).isdisjoint(hit.categories)
        if not is_dinner or query.nudges.get(hit.id) == -math.inf:
            del planner.pool[hit.id]
    if len(planner.pool) < 2 * (count + len(fixed)):
        planner.gather(replace(query, foods=(), typed=(), urgent=frozenset()), _CANDIDATES)

    chosen: list[Hit] = []
    while len(chosen) < count and (best := planner.best_addition(fixed + chosen)):
        chosen.append(best)
        planner.gather_around(fixed + chosen)
    # An early choice may look worse now that the later ones are known.
    for at in [*range(len(chosen))] * 2:
        chosen[at] = planner.best_addition(fixed + chosen[:at] + chosen[at + 1 :]) or chosen[at]
    urgent = {food.name for food in query.urgent}
    return sorted(chosen, key=lambda hit: -len(urgent.intersection(hit.uses)))
