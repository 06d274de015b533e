"""What a cook wants of an answer, as the weights of both stages. docs/search.md explains them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from search.foods.coverage import Coverage, Reach
from search.foods.lexicon import Food
from search.index import kernel, scoring
from search.index.columns import GRADES, Quality
from search.index.query import Query
from search.index.rowsets import Bitmap, Rows
from search.index.scoring import Floats
from search.index.segment import Segment
from search.labels.categories import Course

USED, BM25 = 0.75, 0.25
VARIETY = 1.5
# Seasonings and the like are worth this much of a food that makes a meal.
_MINOR = 0.45
_MINOR_ROLES = frozenset({"seasoning", "baking", "condiment", "fat", "liquid", "sweet"})
# Added to the worth of a food just named, and of one near its date.
_NAMED, _URGENT = 1.6, 1.0
# Past this much worth, more counts for a third: twelve foods make no better a dinner than six.
_PLENTY, _BEYOND_PLENTY = 5.0, 0.35
_PRICE, _MINOR_PRICE, _DEAR_PRICE, _UNKNOWN_PRICE = 0.42, 0.26, 0.5, 0.6
_BY_QUALITY = {Quality.SOUND: 0.0, Quality.SLIGHT: -0.5, Quality.POOR: -1.6}
_FOR_SAVOURY = {
    Course.MEAL: 0.0, Course.SIDE: -0.6, Course.SWEET: -1.5, Course.DRINK: -2.5,
    Course.COMPONENT: -2.0,
}  # fmt: skip
_FOR_SWEET = {
    Course.MEAL: 0.0, Course.SIDE: -0.3, Course.SWEET: 0.0, Course.DRINK: -0.5,
    Course.COMPONENT: -1.2,
}  # fmt: skip
# The kernel counts in whole numbers.
_SCALE = 20


def prices(foods: list[Food], recipes_with: NDArray[np.int64], recipes: int) -> Floats:
    """By food number, what it costs a recipe to lack it: more if it is rare or dear."""
    with_kinds = recipes_with.astype(np.float64)
    for food in foods:
        if food.parent and not food.entry.distinct:
            with_kinds[food.number] += recipes_with[food.parent.number]
    # From 0 for a food in a tenth of all recipes to 1 for one in a thousandth.
    rarity = np.clip(-np.log10((with_kinds[:-1] + 1) / (recipes + 1) * 10) / 2, 0, 1)
    usual = np.array([_MINOR_PRICE if food.role in _MINOR_ROLES else _PRICE for food in foods])
    dear = np.array([bool(food.entry.dear) for food in foods])
    return np.append(usual * (0.8 + 0.6 * rarity) + _DEAR_PRICE * dear, _UNKNOWN_PRICE)


def _is_savoury(food: Food) -> bool:
    if food.role == "protein":
        return food.entry.aisle != "dairy and eggs"
    return food.role == "vegetable" or (
        food.entry.aisle == "grains and pasta" and "oat" not in food.name
    )


def _priors(query: Query, foods: list[Food]) -> Floats:
    """By grade. A savoury pantry wants meals; a chosen category wants whatever it holds."""
    deciding = [food for food in foods if food in query.named] or foods
    savoury = sum(map(_is_savoury, deciding))
    sweet = sum(food.role in ("sweet", "drink") for food in deciding)
    is_savoury = savoury > 0 and savoury * 2 > sweet
    by_course = _FOR_SAVOURY if is_savoury or not deciding else _FOR_SWEET
    damping = 0.2 if query.filters.categories else 1
    priors = [by_course[course] * damping + _BY_QUALITY[q] for course in Course for q in Quality]
    assert len(priors) == GRADES
    return np.array(priors)


def _diminished(worth: Floats, plenty: float) -> Floats:
    return np.minimum(worth, plenty + (worth - plenty) * _BEYOND_PLENTY)


_COUNTS = np.arange(kernel.MAX_SIZE + 2, dtype=np.float64)
_GAINS = np.rint(
    _SCALE
    * np.array(
        [
            _NAMED * _COUNTS,
            (1 - _MINOR) * _diminished(_COUNTS, _PLENTY - 1),
            _MINOR * _diminished(_COUNTS, _PLENTY + 2),
        ]
    )
).astype(np.int64)
_COSTS = np.rint(
    _SCALE
    * (0.5 * _COUNTS + scoring.LONG_LIST_COST * np.maximum(_COUNTS - scoring.EASY_SHOPPING, 0))
).astype(np.int64)


class Ranking:
    """One query's weights."""

    def __init__(self, query: Query, reach: Reach, idf: Floats, price: Floats, mean_length: float):
        restrictions = query.filters.restrictions
        # What someone must not eat stands in for nothing, even if it is in their pantry.
        foods = [food for food in query.foods if not (restrictions and restrictions.bars(food))]
        staples = [food for food in query.staples if not (restrictions and restrictions.bars(food))]
        # Naming a whole pantry singles nothing out.
        named = query.named if len(query.named) < len(foods) else frozenset()
        tiers = {
            food: 0 if food in named or food in query.urgent else 1 + (food.role in _MINOR_ROLES)
            for food in foods
        }
        foods.sort(key=tiers.__getitem__)
        self.query = query
        self.coverage = Coverage(reach, foods, staples, query.typed)
        self.numbers = np.array([food.number for food in self.coverage.foods], np.intp)
        self.tier_ends = np.cumsum(np.bincount(list(tiers.values()) or [2], minlength=3))
        self.tier_ends[2] = len(self.numbers)
        self.priors = _priors(query, foods)
        self._worth = np.array(
            [
                (_MINOR if food.role in _MINOR_ROLES else 1)
                * (1 + _NAMED * (food in named) + _URGENT * (food in query.urgent))
                for food in self.coverage.foods
            ],
            np.float64,
        )
        self._plenty = _PLENTY + _NAMED * min(len(named), 4) + _URGENT * len(query.urgent)
        self._idf, self._price, self._mean_length = idf[self.numbers], price, mean_length
        self._mean_idf = max(float(np.abs(self._idf[: len(foods)]).mean()), 0.1) if foods else 1.0
        self.least_used = int(bool(query.foods or query.typed))

    def candidates(self, segment: Segment, mask: Bitmap, typed: Bitmap, limit: int) -> Rows:
        """Rows worth a full score. Those that only a swap reaches fill any room that is left."""
        priors = np.rint(self.priors * _SCALE).astype(np.int64)
        block_priors = np.where(segment.arrays["block_grades"], priors, priors.min()).max(axis=1)
        most_missing = self.query.filters.most_missing
        for sets in (segment.serves, segment.may_serve)[len(segment) <= limit :]:
            rows: Rows = kernel.top_rows(
                sets.bitmaps,
                sets.postings,
                sets.slots[self.numbers].astype(np.int64),
                np.column_stack((sets.starts[self.numbers], sets.starts[self.numbers + 1])),
                self.tier_ends,
                typed,
                mask,
                segment.arrays["size"],
                segment.arrays["grade"],
                block_priors,
                priors,
                _GAINS,
                _COSTS,
                self.least_used,
                kernel.MAX_SIZE if most_missing is None else most_missing,
                limit,
            )
            if len(rows) == limit:
                break
        return rows

    def parts(self, segment: Segment, rows: NDArray[Any], typed: NDArray[np.int64]) -> NDArray[Any]:
        """The terms of each row's score."""
        parts = np.empty(len(rows), scoring.SCORED)
        scoring.score_rows(
            rows,
            segment.entries,
            self.coverage.match,
            self.coverage.by,
            self._worth,
            self._idf,
            self._price,
            typed,
            self._mean_length,
            parts,
        )
        return parts

    def scores(self, rows: NDArray[Any], parts: NDArray[Any]) -> Floats:
        worth = _diminished(parts["worth"], self._plenty)
        # BM25 fades with the worth, or it alone would keep favouring ever longer recipes.
        bm25 = parts["bm25"] / self._mean_idf * worth / np.maximum(parts["worth"], 1e-9)
        scores: Floats = USED * worth + BM25 * bm25 - parts["cost"] + self.priors[rows["grade"]]
        return scores
