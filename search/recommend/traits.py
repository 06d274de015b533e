"""Recipes as sparse rows of what they are made of and called, read from the index's arrays."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from search.foods.coverage import ordinary_ancestors
from search.foods.lexicon import Food, Lexicon
from search.foods.text import fold
from search.index.columns import DEFINING, ENDS_NEED, FOOD_MASK, MAIN
from search.index.segment import Segment
from search.labels.diets import Restrictions
from search.recommend.matrices import Flags, Numbers, Sparse, sparse

Records = NDArray[Any]

# The first three blocks of columns each have one for every food.
FAMILIES, MAINS, FOODS = range(3)
_LABEL_BITS = np.arange(64, dtype=np.uint64)
_TITLE_HASHES, _CUISINE_NUMBERS = 1 << 16, 1 << 8
# Fewer ingredients than the first two, or at least as many as the last two.
_SIZES = np.array([5, 7, 9, 12])


def family(food: Food) -> Food:
    """Chicken for a chicken thigh."""
    return [food, *ordinary_ancestors(food)][-1]


def may_suggest(food: Food, restrictions: Restrictions) -> bool:
    """Nobody can buy "vegetables", and a word that is barred is barred in a name too."""
    is_named = any(word in fold(food.name) for word in restrictions.words)
    return not (food.entry.broad or is_named or restrictions.bars(food))


class Entries(NamedTuple):
    """The ingredients of some records: for each, its record's place and the index's entry."""

    places: Numbers
    values: NDArray[np.uint32]

    @classmethod
    def of(cls, segment: Segment, records: Records) -> Entries:
        counts = records["entry_count"].astype(np.intp)
        shifts = records["first_entry"] - (np.cumsum(counts) - counts)
        at = np.arange(counts.sum()) + shifts.repeat(counts)
        return cls(np.arange(len(records)).repeat(counts), segment.entries[at])

    @property
    def foods(self) -> Numbers:
        return (self.values & FOOD_MASK).astype(np.intp)

    @property
    def starts_need(self) -> Flags:
        """False for the second food of "chicken or turkey"."""
        return np.roll(self.values & ENDS_NEED > 0, 1)


@lru_cache(2)
def _groupings(lexicon: Lexicon) -> tuple[Numbers, Numbers]:
    """By food number: its family, and the lexicon's topic that it is filed under."""
    families = np.array([family(food).number for food in lexicon.foods])
    return families, np.unique([item.file for item in lexicon.written], return_inverse=True)[1]


class _Block(NamedTuple):
    rows: NDArray[Any]
    columns: NDArray[Any]
    width: int
    weight: float


def traits(lexicon: Lexicon, parts: Sequence[tuple[Segment, Records]]) -> Sparse:
    """A row of length 1 for each record."""
    families, topics = _groupings(lexicon)
    food_count, count, entries = len(families), 0, []
    for segment, records in parts:
        own = Entries.of(segment, records)
        entries.append(own._replace(places=own.places + count))
        count += len(records)
    every = Entries(*map(np.concatenate, zip(*entries, strict=True)))
    known = (every.foods < food_count) & every.starts_need
    places, foods = every.places[known], every.foods[known]
    is_main = every.values[known] & (MAIN | DEFINING) > 0

    def column(name: str) -> NDArray[Any]:
        return np.concatenate([records[name] for _, records in parts])

    titles = column("title")
    titled = np.nonzero(titles)
    labelled = np.nonzero(column("labels")[:, None] >> _LABEL_BITS & 1)
    cuisines = column("cuisine")
    placed = np.flatnonzero(cuisines)
    sized = np.nonzero((column("size")[:, None] >= _SIZES) ^ (_SIZES.mean() > _SIZES))
    blocks = [
        _Block(places, families[foods], food_count, 0.5),
        _Block(places[is_main], families[foods[is_main]], food_count, 1.2),
        _Block(places, foods, food_count, 0.5),
        _Block(places, topics[foods], int(topics.max()) + 1, 1.3),
        # Categories, and what it contains: meat, milk, gluten.
        _Block(labelled[0], labelled[1], len(_LABEL_BITS), 2.0),
        _Block(placed, cuisines[placed], _CUISINE_NUMBERS, 1.0),
        _Block(titled[0], titles[titled], _TITLE_HASHES, 1.4),
        _Block(sized[0], sized[1], len(_SIZES), 2.0),
    ]
    starts = np.cumsum([0, *(block.width for block in blocks)])
    matrix = sparse(
        np.concatenate([block.rows for block in blocks]),
        np.concatenate([block.columns + starts[at] for at, block in enumerate(blocks)]),
        np.repeat([block.weight for block in blocks], [len(block.rows) for block in blocks]),
        (count, int(starts[-1])),
    )
    # Three cheeses are not three times as cheesy as one.
    matrix.data = np.sqrt(matrix.data / matrix.sum(axis=1).repeat(np.diff(matrix.indptr)))
    return matrix
