"""What a cook wants of an answer, as the weights of both stages. docs/search.md explains them."""

from functools import cache
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from search.foods.coverage import Coverage, Match, Reach
from search.foods.lexicon import Food
from search.index import kernel, scoring
from search.index.columns import Quality, staple_flags
from search.index.identity import parse_id
from search.index.query import Query
from search.index.rowsets import MAX_SIZE, Bitmap, Rows
from search.index.scoring import Floats, Ints
from search.index.segment import Segment
from search.labels.categories import Course
from search.sources import starter

_STAPLE = int(Match.STAPLE)
# Seasonings and the like are worth this much of a food that makes a meal.
_MINOR = 0.45
_MINOR_ROLES = frozenset({"seasoning", "baking", "condiment", "fat", "liquid", "sweet"})
# Added to the worth of a food just named, and of one near its date.
_NAMED, _URGENT = 1.6, 1.0
_PLENTY = 5.0
_PRICE, _MINOR_PRICE, _DEAR_PRICE, _UNKNOWN_PRICE = 0.45, 0.3, 0.5, 0.7
_BY_QUALITY = {Quality.SOUND: 0.0, Quality.SLIGHT: -0.15, Quality.POOR: -2.0}
_FOR_SAVOURY = {
    Course.MEAL: 0.0, Course.SIDE: -0.6, Course.SWEET: -1.5, Course.DRINK: -2.5,
    Course.COMPONENT: -2.0,
}  # fmt: skip
_FOR_SWEET = {
    Course.MEAL: 0.0, Course.SIDE: -0.3, Course.SWEET: 0.0, Course.DRINK: -0.5,
    Course.COMPONENT: -1.2,
}  # fmt: skip
# Both are less than any missing food costs, so they only settle near-ties.
_OWN_OVER_STARTER, _ROTATION = 0.05, 0.12
# The kernel counts in whole numbers, and takes any missing food to cost the same.
_SCALE, _USUAL_PRICE = 20, 0.6


class Statistics:
    """What all segments together say of each food, by its number."""

    def __init__(self, reach: Reach, segments: list[Segment]) -> None:
        foods = reach.lexicon.foods
        self.reach, self.size = reach, sum(map(len, segments))
        self.recipes_with = np.zeros(len(foods) + 1, np.int64)
        for segment in segments:
            self.recipes_with[:-1] += segment.arrays["recipes_with"][:-1]
        total_foods = sum(int(segment.arrays["total_foods"][0]) for segment in segments)
        self.mean_length = total_foods / self.size if total_foods else 1.0
        self.idf = scoring.idf(self.recipes_with, self.size)
        self.prices = self._prices(foods)
        self.is_assumed: list[bool] = staple_flags(reach).tolist()
        self.is_minor = [food.role in _MINOR_ROLES for food in foods]
        self.tastes = [_taste(food) for food in foods]

    def _prices(self, foods: list[Food]) -> Floats:
        """What it costs a recipe to lack each food: more if it is rare or dear."""
        counts = self.recipes_with[:-1].astype(np.float64)
        for food in foods:
            if food.parent and not food.entry.distinct:
                counts[food.number] += self.recipes_with[food.parent.number]
        # From 0 for the commonest food to 1 for one a thousand times rarer, or in no recipe.
        most = counts.max() + 2
        rarity = np.minimum(np.log(most / (counts + 1)) / np.log(min(most, 1000)), 1)
        usual = np.array([_MINOR_PRICE if food.role in _MINOR_ROLES else _PRICE for food in foods])
        dear = np.array([bool(food.entry.dear) for food in foods])
        return np.append(usual * (0.8 + 0.8 * rarity) + _DEAR_PRICE * dear, _UNKNOWN_PRICE)


def _taste(food: Food) -> float:
    """How much it says that its owner wants dinner (above 0) or dessert (below)."""
    aisle = food.entry.aisle
    if food.role == "vegetable" or (food.role == "protein" and aisle != "dairy and eggs"):
        return 2
    if food.role in ("sweet", "drink"):
        return -1
    if food.role in ("fruit", "nut") or aisle == "baking":
        return -0.25
    return 1 if food.role == "starch" and aisle in ("produce", "grains and pasta") else 0


@cache
def _priors(is_savoury: bool, has_category: bool) -> tuple[Floats, Ints]:
    """By grade, for each stage. A chosen category wants whatever it holds."""
    by_course = _FOR_SAVOURY if is_savoury else _FOR_SWEET
    damping = 0.2 if has_category else 1
    priors = [by_course[course] * damping + _BY_QUALITY[q] for course in Course for q in Quality]
    return np.array(priors), _whole(priors)


def _whole(values: Any) -> Ints:
    whole: Ints = np.rint(_SCALE * np.array(values)).astype(np.int64)
    return whole


def _diminished(worth: Floats, plenty: float) -> Floats:
    return np.minimum(worth, plenty + (worth - plenty) * scoring.BEYOND_PLENTY)


_COUNTS = np.arange(MAX_SIZE + 1, dtype=np.float64)
_GAINS = _whole(
    [
        _NAMED * _COUNTS,
        (1 - _MINOR) * _diminished(_COUNTS, _PLENTY - 1),
        _MINOR * _diminished(_COUNTS, _PLENTY + 2),
        0 * _COUNTS,
    ]
)
_COSTS = _whole(
    _USUAL_PRICE * _COUNTS + scoring.LONG_LIST_COST * np.maximum(_COUNTS - scoring.EASY_SHOPPING, 0)
)


class Ranking:
    """One query's weights."""

    def __init__(self, query: Query, statistics: Statistics) -> None:
        self.query, self.statistics = query, statistics
        foods, staples = self._edible(query.foods), self._edible(query.staples)
        named = query.named.union(query.filters.must_use).intersection(foods)
        self.priors, self._whole_priors = _priors(
            sum(statistics.tastes[food.number] for food in named or foods) >= 0,
            bool(query.filters.categories),
        )
        # Naming a whole pantry singles nothing out.
        named, urgent = named if len(named) < len(foods) else frozenset(), query.urgent
        is_minor = statistics.is_minor
        tiers: tuple[list[Food], ...] = ([], [], [], staples)
        for food in foods:
            is_first = food in named or food in urgent
            tiers[kernel.NAMED if is_first else kernel.SOLID + is_minor[food.number]].append(food)
        foods = [*tiers[kernel.NAMED], *tiers[kernel.SOLID], *tiers[kernel.MINOR]]
        self.coverage = Coverage(statistics.reach, foods, staples, query.typed)

        numbers = [food.number for food in self.coverage.foods]
        worth = [_MINOR if is_minor[number] else 1.0 for number in numbers]
        for at, food in enumerate(tiers[kernel.NAMED]):
            worth[at] += _NAMED * (food in named) + _URGENT * (food in urgent)
        self._worth, self._idf = np.array(worth), statistics.idf.take(numbers)
        self._plenty = _PLENTY + _NAMED * min(len(named), 4) + _URGENT * min(len(urgent), 4)
        self._mean_idf = max(sum(self._idf[: len(foods)].tolist()) / max(len(foods), 1), 0.1)
        self._count_in(tiers)
        self._nudges = {parse_id(key) or 0: nudge for key, nudge in query.nudges.items()}

    def _edible(self, foods: tuple[Food, ...]) -> list[Food]:
        """What someone must not eat stands in for nothing, even if it is in their pantry."""
        restrictions, different = self.query.filters.restrictions, list(dict.fromkeys(foods))
        return [f for f in different if not restrictions.bars(f)] if restrictions else different

    def _count_in(self, tiers: tuple[list[Food], ...]) -> None:
        """Sets what the kernel counts. The default staples are already out of every row's size."""
        is_assumed, match = self.statistics.is_assumed, self.coverage.match.tobytes()

        def own(foods: Any) -> list[int]:
            numbers = [food.number for food in foods]
            return [n for n in numbers if not is_assumed[n] and match[n] != _STAPLE]

        counted = [own(tier) for tier in tiers[: kernel.STAPLE]]
        self.own_numbers = [number for tier in counted for number in tier]
        # A food that a staple covers may still cover more than the staple does.
        spare = [f.number for f in self.coverage.foods if match[f.number] == _STAPLE]
        counted.append([number for number in dict.fromkeys(spare) if not is_assumed[number]])
        self._numbers = np.array(self.own_numbers + counted[kernel.STAPLE], np.int64)
        self._tier_ends = np.array(list(accumulate(map(len, counted))), np.int64)
        self.least_used = int(bool(self.own_numbers or self.query.typed or own(self.query.foods)))

    def candidates(
        self, segment: Segment, mask: Bitmap, typed: Bitmap, limit: int, with_swaps: bool
    ) -> Rows:
        """The first stage. With swaps and room enough, it has every row that can qualify."""
        most_missing = self.query.filters.most_missing
        numbers, tier_ends = self._numbers, self._tier_ends
        if with_swaps and most_missing is not None:
            slacks = len(self.statistics.is_minor) + np.arange(MAX_SIZE)
            numbers = np.concatenate([numbers, slacks])
            tier_ends = np.append(tier_ends[: kernel.STAPLE], len(numbers))
        rows: Rows = kernel.top_rows(
            *(segment.may_serve if with_swaps else segment.serves),
            numbers,
            tier_ends,
            typed,
            mask,
            segment.arrays["size"],
            segment.arrays["grade"],
            segment.arrays["block_grades"],
            self._whole_priors,
            _GAINS,
            _COSTS,
            self.least_used,
            MAX_SIZE if most_missing is None else min(most_missing, MAX_SIZE),
            min(limit, len(segment)),
        )
        return rows

    def terms(self, segment: Segment, records: NDArray[Any], typed_hits: Ints) -> NDArray[Any]:
        """The second stage: each record's score and what went into it."""
        terms = np.empty(len(records), scoring.TERMS)
        scoring.score_rows(
            records,
            segment.entries,
            typed_hits,
            self.coverage.match,
            self.coverage.by,
            self.statistics.prices,
            self._worth,
            self._idf,
            self.priors + _OWN_OVER_STARTER * (segment.name != starter.NAME),
            self._plenty,
            self._mean_idf,
            self.statistics.mean_length,
            terms,
        )
        if self.query.rotation:
            multiplier = (2 * self.query.rotation + 1) * 0x9E3779B97F4A7C15 % 2**64
            terms["score"] += records["id"] * np.uint64(multiplier) * (_ROTATION / 2**64)
        if self._nudges:
            terms["score"] += [self._nudges.get(number, 0.0) for number in records["id"].tolist()]
        return terms
