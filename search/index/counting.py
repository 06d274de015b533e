"""How many recipes fit, and what would make more of them fit."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from search.foods.coverage import Reach
from search.index import rowsets, scoring
from search.index.query import Query
from search.index.rowsets import Bitmap
from search.index.segment import Segment
from search.index.shortlist import Shortlist

Shortlists = Callable[[Query], list[Shortlist]]

# The most promising purchases are each tried in full.
_PURCHASES_TRIED = 4


def category_counts(query: Query, shortlists: Shortlists) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for shortlist in shortlists(replace(query, filters=replace(query.filters, categories=()))):
        fitting, segment = _fitting(shortlist), shortlist.segment
        for name in segment.category_bits:
            counts[name] += rowsets.count(fitting & segment.in_categories([name]))
    return dict((+counts).most_common())


def cuisine_counts(query: Query, shortlists: Shortlists) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for shortlist in shortlists(replace(query, filters=replace(query.filters, cuisines=()))):
        fitting, segment = _fitting(shortlist), shortlist.segment
        for name in segment.cuisines:
            counts[name] += rowsets.count(fitting & segment.of_cuisines([name]))
    return dict((+counts).most_common())


def _fitting(shortlist: Shortlist) -> Bitmap:
    ranking = shortlist.ranking
    if ranking.query.filters.most_missing is not None:
        shortlist.keep_only(shortlist.every())
        return shortlist.mask
    if not ranking.least_used:
        return shortlist.mask
    using = shortlist.segment.may_serve.union(ranking.own_numbers)
    using |= np.bitwise_or.reduce(shortlist.typed)
    return shortlist.mask & using


def best_purchase(query: Query, shortlists: Shortlists, reach: Reach) -> tuple[str, int] | None:
    limit, foods = query.filters.most_missing or 0, reach.lexicon.foods

    def within(most_missing: int, *bought: int) -> list[Shortlist]:
        pantry = (*query.foods, *(foods[number] for number in bought))
        filters = replace(query.filters, most_missing=most_missing)
        return shortlists(replace(query, foods=pantry, filters=filters))

    def fitting(*bought: int) -> int:
        return sum(len(shortlist.every()) for shortlist in within(limit, *bought))

    lacking = np.zeros(len(foods) + 1, np.int64)
    for shortlist in within(limit + 1):
        near, missing = shortlist.qualifying(shortlist.possible())
        segment, match = shortlist.segment, shortlist.ranking.coverage.match
        one_short = segment.rows.take(near[missing > limit])
        lacking += scoring.tally_missing(one_short, segment.entries, match)
    promise = {
        number: (lacking[reach.of(foods[number])[0]].sum(), lacking[number])
        for number in np.flatnonzero(lacking[:-1]).tolist()
    }
    tried = sorted(promise, key=promise.__getitem__, reverse=True)[:_PURCHASES_TRIED]
    before = fitting()
    opens = Counter({foods[number].name: fitting(number) - before for number in tried})
    return next(iter((+opens).most_common(1)), None)


def warm_up(segments: list[Segment]) -> None:
    for segment in segments[:1]:
        rows, hits, match = np.zeros(0, np.uint32), np.zeros(0, np.int64), np.zeros(1, np.uint8)
        scoring.count_needs(rows, segment.rows, segment.entries, hits, match)
        scoring.tally_missing(segment.rows.take(rows), segment.entries, match)
