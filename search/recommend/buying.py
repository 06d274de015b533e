"""The few purchases that together make the most good recipes cookable."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from search.foods.coverage import Match, Reach
from search.foods.lexicon import Food
from search.index import hits, picking, rowsets
from search.index.columns import ENDS_NEED, LABELS, OPTIONAL, UNRESOLVED
from search.index.index import Index
from search.index.query import Hit, Query
from search.index.segment import Segment
from search.index.shortlist import Shortlist
from search.recommend.matrices import Sparse, columns_of, sparse
from search.recommend.traits import Entries, may_suggest

MOST_PURCHASES = 3
# Every set of these most promising foods is tried, against this many recipes at most.
_CANDIDATES, _MOST_RECIPES = 36, 12_000
# A good recipe is one that a search would mark down by less than this for its course or quality.
_WORST_PRIOR = -2.5
# A kind is passed over if recipes name its parent this many times as often.
_PLAINER = 2
# Recipes whose text must be read before they count.
_MOST_READ = 1000


class Basket(NamedTuple):
    foods: tuple[Food, ...]
    # How many more recipes could be cooked with nothing else to buy, and whether it may be more.
    opens: int
    is_at_least: bool
    # The best of them, explained by the pantry as it is.
    examples: list[Hit]


class _Gaps(NamedTuple):
    """By recipe, its first, second and third thing to buy: the foods that would each do."""

    slots: list[Sparse]
    is_good: NDArray[np.bool_]


def best_baskets(index: Index, query: Query, examples: int = 3) -> list[Basket]:
    """The best single purchase, then the best two and three, if each opens more than the last."""
    near = index.shortlists(_within(query, MOST_PURCHASES))
    if not near:
        return []
    gaps = _gaps(near)
    cookable = index.shortlists(_within(query, 0))
    baskets: list[Basket] = []
    for is_counted in (gaps.is_good, np.ones_like(gaps.is_good)):
        if not is_counted.any():
            continue
        for foods in _best_sets(index, query, [slot[is_counted] for slot in gaps.slots]):
            basket = _counted(index, query, foods, cookable, examples)
            if basket.opens > (baskets[-1].opens if baskets else 0):
                baskets.append(basket)
        if baskets:
            break
    return baskets


def _within(query: Query, most_missing: int, bought: Sequence[Food] = ()) -> Query:
    filters = replace(query.filters, most_missing=most_missing)
    return replace(query, foods=(*query.foods, *bought), filters=filters)


def _gaps(shortlists: list[Shortlist]) -> _Gaps:
    ranking = shortlists[0].ranking
    match, count, is_good = ranking.coverage.match, 0, []
    cells: list[tuple[NDArray[np.intp], ...]] = []
    for shortlist in shortlists:
        possible = shortlist.possible()
        # Rows are in order of size, so every nth is a fair share.
        share = possible[:: len(possible) // (4 * _MOST_RECIPES) + 1].copy()
        near, missing = shortlist.qualifying(share)
        records = shortlist.segment.rows.take(near[missing > 0])
        entries = Entries.of(shortlist.segment, records)
        need = np.cumsum(entries.starts_need) - 1
        is_met = (match[entries.foods] > Match.NONE) | (entries.values & OPTIONAL > 0)
        lacks = np.bincount(need, is_met)[need] == 0
        places, ends = entries.places[lacks], entries.values[lacks] & ENDS_NEED > 0
        number = np.cumsum(ends) - ends
        slots = number - number[places.searchsorted(places)]
        cells.append((places + count, entries.foods[lacks], slots))
        is_good.append(ranking.priors[records["grade"]] > _WORST_PRIOR)
        count += len(records)
    places, foods, slots = map(np.concatenate, zip(*cells, strict=True))
    shape = count, len(match)
    by_slot = [
        sparse(places[slots == n], foods[slots == n], 1, shape) for n in range(MOST_PURCHASES)
    ]
    return _Gaps(by_slot, np.concatenate(is_good))


@lru_cache(2)
def _serving(reach: Reach) -> Sparse:
    """By an ingredient and a food to buy, 1 where that serves as it with no swap."""
    foods = reach.lexicon.foods
    served = [numbers[matches > Match.SWAP] for numbers, matches in map(reach.of, foods)]
    buyers = np.arange(len(foods)).repeat(list(map(len, served)))
    return sparse(np.concatenate(served), buyers, 1, (len(foods) + 1, len(foods)))


def _best_sets(index: Index, query: Query, slots: list[Sparse]) -> Iterator[tuple[Food, ...]]:
    slots = [slot[:: slot.shape[0] // _MOST_RECIPES + 1] for slot in slots]
    is_needed = np.array([np.diff(slot.indptr) > 0 for slot in slots])
    candidates, covers = _candidates(index, query, slots, is_needed)
    unneeded = np.array([rowsets.pack(~flags) for flags in is_needed])
    for size in range(1, min(MOST_PURCHASES, len(candidates)) + 1):
        most, best = 0, list[int]()
        for first in combinations(range(len(candidates) - 1), size - 1):
            after = first[-1] + 1 if first else 0
            met = np.bitwise_or.reduce([unneeded, *covers[list(first)]]) | covers[after:]
            opened = np.bitwise_count(np.bitwise_and.reduce(met, axis=1)).sum(axis=1)
            if opened.max() > most:
                most, best = int(opened.max()), [*first, after + int(opened.argmax())]
        if most:
            yield tuple(candidates[at] for at in best)


def _candidates(
    index: Index, query: Query, slots: list[Sparse], is_needed: NDArray[np.bool_]
) -> tuple[list[Food], NDArray[np.uint64]]:
    """The most promising foods, and by food and slot the recipes in which it fills that slot."""
    foods, barred = index.lexicon.foods, query.filters.restrictions
    fills = [(slot @ _serving(index.reach) > 0).tocsc() for slot in slots]
    nearness = 1 / np.maximum(is_needed.sum(axis=0), 1) ** 2
    promise = np.sum([nearness @ filled for filled in fills], axis=0)
    # Of foods that do the same, the one that the recipes name: "feta", not "sheep's feta".
    named = np.sum([slot.sum(axis=0) for slot in slots], axis=0)[:-1]
    found: dict[bytes, tuple[Food, NDArray[np.uint64]]] = {}
    for number in np.lexsort((-index.recipes_with[:-1], -named, -promise)).tolist():
        food = foods[number]
        if not promise[number] or len(found) == _CANDIDATES:
            break
        if not may_suggest(food, barred):
            continue
        # 00 flour serves every recipe that flour does and a few more, but flour is what to buy.
        above = [kind.number for kind in food.ancestors if may_suggest(kind, barred)]
        if any(named[kind] > _PLAINER * named[number] for kind in above):
            continue
        flags = np.zeros_like(is_needed)
        for own, filled in zip(flags, fills, strict=True):
            own[columns_of(filled, number)] = True
        cover = np.array([rowsets.pack(own) for own in flags])
        found.setdefault(cover.tobytes(), (food, cover))
    return [food for food, _ in found.values()], np.array([cover for _, cover in found.values()])


def _keep_opened(stocked: Shortlist, before: Shortlist, bought: Sequence[Food]) -> rowsets.Rows:
    """Narrows a search with "nothing to buy" to the rows that it gains, and returns them."""
    # The sets of rows leave out what a default staple covers, so they help only if all are there.
    if before.ranking.coverage.match[before.ranking.statistics.is_assumed].all():
        stocked.mask &= stocked.segment.may_serve.union(food.number for food in bought)
    after = stocked.every()
    gained = np.setdiff1d(after, before.qualifying(after)[0], assume_unique=True)
    stocked.keep_only(gained)
    return gained


def _counted(
    index: Index, query: Query, foods: tuple[Food, ...], cookable: list[Shortlist], examples: int
) -> Basket:
    stocked, opens, is_at_least = _within(query, 0, foods), 0, False
    opened = index.shortlists(stocked)

    def offers() -> hits.Offers:
        return hits.Offers(index.analyst, opened[0].ranking.coverage, stocked.filters)

    for own, before in zip(opened, cookable, strict=True):
        gained, segment = _keep_opened(own, before, foods), own.segment
        doubtful = _doubtful(query, segment, gained)
        read = segment.rows.take(doubtful[:_MOST_READ])
        opens += len(gained) - len(doubtful)
        opens += sum(offers()(segment, record) is not None for record in read)
        is_at_least |= len(doubtful) > _MOST_READ
    best = hits.page(picking.different_dishes(opened, offers()), examples, 0)
    coverage = index.ranking(query).coverage
    explained = [index.explain(hit.id, coverage) or hit for hit in best]
    return Basket(foods, opens, is_at_least, explained)


def _doubtful(query: Query, segment: Segment, rows: rowsets.Rows) -> rowsets.Rows:
    """Only a recipe's text can settle words that the lexicon does not know."""
    if query.filters.restrictions.words:
        return rows
    unread = segment.labelled.union([LABELS[UNRESOLVED]] if query.typed else [])
    return rows[rowsets.holds(unread, rows)]
