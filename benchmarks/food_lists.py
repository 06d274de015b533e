"""An index's recipes as plain lists of foods, which is all that a peer is given; and pantries."""

import random

import numpy as np
from scipy.sparse import csr_matrix

from search.foods.coverage import DEFAULT_STAPLES
from search.foods.lexicon import Food
from search.index.columns import FOOD_MASK, staple_flags
from search.index.index import Index
from search.index.query import Query

_FOODS_PER_RECIPE = 3


class FoodLists:
    """The `foods` that `recipes export` prints, default staples apart, of the largest source."""

    def __init__(self, index: Index) -> None:
        self.lexicon, self.segment = index.lexicon, max(index.segments, key=len)
        rows = self.segment.rows
        in_file_order = rows["position"].argsort()
        owners = in_file_order.astype(np.int32).repeat(rows["entry_count"][in_file_order])
        foods = self.segment.entries & FOOD_MASK
        is_left_out = staple_flags(index.reach)
        is_left_out[-1] = True
        kept = ~is_left_out[foods]
        cells = np.ones(kept.sum(), np.bool_), (owners[kept], foods[kept])
        # A row for each of the segment's, and a column for each food.
        self.matrix = csr_matrix(cells, (len(rows), len(self.lexicon.foods))).astype(np.int8)
        self.lengths = np.diff(self.matrix.indptr)
        self._different_foods = np.count_nonzero(np.bincount(self.matrix.indices))

    def __len__(self) -> int:
        return len(self.lengths)

    def numbers(self, row: int) -> list[int]:
        start, end = self.matrix.indptr[row : row + 2]
        return self.matrix.indices[start:end].tolist()

    def names(self) -> list[list[str]]:
        names = [food.name for food in self.lexicon.foods]
        return [[names[number] for number in self.numbers(row)] for row in range(len(self))]

    def pantry(self, size: int, chance: random.Random) -> list[Food]:
        """Up to three foods from each of several random recipes."""
        numbers: dict[int, None] = {}
        while len(numbers) < min(size, self._different_foods):
            own = self.numbers(chance.randrange(len(self)))
            numbers |= dict.fromkeys(chance.sample(own, min(len(own), _FOODS_PER_RECIPE)))
        return [self.lexicon.foods[number] for number in numbers][:size]

    def query(self, pantry: list[Food]) -> Query:
        return Query(tuple(pantry), tuple(self.lexicon[name] for name in DEFAULT_STAPLES))
