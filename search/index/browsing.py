"""The foods by which a set of recipes can be narrowed."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from search.foods.coverage import Coverage, Match, Reach, ordinary_ancestors
from search.foods.lexicon import Food, Lexicon
from search.index.query import Query
from search.index.shortlist import Shortlist


def common_foods(
    query: Query, shortlists: list[Shortlist], reach: Reach, count: int
) -> list[tuple[Food, int]]:
    families = _families(reach.lexicon)
    counts = np.zeros(len(families), np.int64)
    for shortlist in shortlists:
        counts += shortlist.segment.serves.counts_within(shortlist.mask, families)
    match = Coverage(reach, query.filters.must_use, query.staples).match
    is_settled = match > Match.SWAP
    common: list[tuple[Food, int]] = []
    for at in np.argsort(-counts, kind="stable").tolist():
        if len(common) >= count or not counts[at]:
            break
        food = reach.lexicon.foods[families[at]]
        # After lime, a Key lime is nothing new.
        kin = [food, *(parent for parent in food.ancestors if not parent.entry.broad)]
        if not any(is_settled[each.number] for each in kin):
            common.append((food, int(counts[at])))
            covered, matches = reach.of(food)
            is_settled[covered[matches > Match.SWAP]] = True
    return common


@lru_cache(2)
def _families(lexicon: Lexicon) -> NDArray[np.intp]:
    """Chicken, but neither chicken thigh nor meat. Among equals, a lemon comes before its juice."""
    foods = [f for f in lexicon.foods if not (f.entry.broad or any(ordinary_ancestors(f)))]
    foods.sort(key=lambda food: (not food.entry.yields, len(food.ancestors)))
    return np.array([food.number for food in foods])
