"""Filters as bitmaps, so that they apply before anything is ranked."""

import numpy as np

from search.index.columns import HIGH_PROTEIN, LABELS, UNKNOWN_CALORIES, UNRESOLVED
from search.index.query import Filters
from search.index.rowsets import Bitmap, pack, word_count
from search.index.segment import Segment


def allowed(segment: Segment, filters: Filters, is_assumed: list[bool]) -> Bitmap:
    mask = np.full(word_count(len(segment)), ~np.uint64(0))
    mask[-1] >>= np.uint64(-len(segment) % 64)
    if restrictions := filters.restrictions:
        barred = [UNRESOLVED, *(f"has {tag}" for tag in restrictions.tags)]
        mask &= ~segment.labelled.union(LABELS[label] for label in barred)
        if restrictions.foods:
            mask &= ~segment.holding.union(food.number for food in restrictions.foods)
    if filters.categories:
        mask &= segment.in_categories(filters.categories)
    if filters.cuisines:
        mask &= segment.of_cuisines(filters.cuisines)
    if filters.high_protein:
        mask &= segment.labelled.union([LABELS[HIGH_PROTEIN]])
    for food in filters.must_use:
        # No recipe is offered for the sake of a default staple, so those serve none.
        sets = segment.holding if is_assumed[food.number] else segment.serves
        mask &= sets.union([food.number])
    if filters.most_minutes is not None:
        mask &= pack(segment.arrays["minutes"] <= min(filters.most_minutes, 0xFFFF))
    if filters.most_calories is not None:
        mask &= pack(segment.arrays["calories"] <= min(filters.most_calories, UNKNOWN_CALORIES - 1))
    return mask
