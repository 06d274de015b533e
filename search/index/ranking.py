"""What a cook wants of an answer, as the weights of both stages. docs/search.md explains them."""

from functools import cache
from itertools import accumulate
from math import log2, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from search.foods.coverage import Coverage, Match, Reach
from search.foods.lexicon import Food
from search.index import kernel, scoring
from search.index.columns import staple_flags
from search.index.identity import PERSONAL, parse_id
from search.index.query import Query
from search.index.rowsets import MAX_SIZE, Bitmap, Rows
from search.index.scoring import Floats, Ints
from search.index.segment import Segment
from search.index.standing import Quality
from search.labels.makeup import Course
from search.sources import starter

_STAPLE = int(Match.STAPLE)
# Seasonings and the like are worth less than a food that makes a meal, and meat or fish more.
_MINOR = 0.8
_CENTREPIECE = 1.4
_MINOR_ROLES = frozenset({"seasoning", "baking", "condiment", "fat", "liquid", "sweet"})
_FLESH = frozenset({"meat", "fish", "crustacean", "mollusc"})
_SWEET_AISLES = ("baking", "snacks and sweets")
# For using a food just named, and one near its date. Of several, each earns less.
_NAMED, _URGENT = 8.0, 4.5
_PLENTY = 5.0
# A dish uses enough with two foods of three, and one more each time that the pantry doubles.
_ENOUGH_OF_THREE, _MOST_ENOUGH = 2, 5
# How well a kind serves: basmati is rice, but not any mustard is Dijon, nor any leaf "vegetables".
_KIND = 0.65
_MINOR_KIND = 0.5
_VAGUE_KIND = 0.3
_PRICE = 0.35
_FLESH_PRICE = 2.2
_RARITY = 1.2
_MINOR_PRICE = 0.22
_DEAR_PRICE, _UNKNOWN_PRICE = 0.7, 0.9
_BY_QUALITY = {Quality.SOUND: 0.0, Quality.SLIGHT: -0.15, Quality.POOR: -7.0}
# By course: for a pantry that holds a dinner, and for one that holds none.
_FOR_DINNER = {
    Course.MEAL: 0.0, Course.SIDE: -6.5, Course.SWEET: -8.0, Course.DRINK: -10.0,
    Course.COMPONENT: -9.0,
}  # fmt: skip
_FOR_ANYTHING = {
    Course.MEAL: 0.0, Course.SIDE: -0.1, Course.SWEET: -0.1, Course.DRINK: -0.3,
    Course.COMPONENT: -0.5,
}  # fmt: skip
# A pantry holds no dinner up to the first share of savoury foods, and surely does from the second.
_NO_DINNER = 0.3
_DINNER = 0.6
# However many spices stand beside them, this many savoury foods are a dinner.
_DINNER_FOODS = 10
# And a single one counts for this much.
_SOME_APPETITE = 0.2
# Less than any missing food costs, so it only settles near-ties.
_ROTATION = 0.12
# Among near-equals, on any day: what someone imported, then the operator's, then the starter's.
_OWN_OVER_STARTER = 0.3
_BY_SOURCE = {starter.NAME: 0.0, PERSONAL: 0.9}
# The kernel counts in whole numbers, and takes any missing food to cost the same.
_SCALE = 20
_USUAL_PRICE = 0.45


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
        self.as_kind = np.array([*map(_as_kind, foods), 0.0])
        self.savour = [_savour(food) for food in foods]
        self.worth = [_by_role(food, _CENTREPIECE, 1.0, _MINOR) for food in foods]

    def _prices(self, foods: list[Food]) -> Floats:
        """What it costs a recipe to lack each food: more if it is rare or dear."""
        counts = self.recipes_with[:-1].astype(np.float64)
        for food in foods:
            if food.parent and not food.entry.distinct:
                counts[food.number] += self.recipes_with[food.parent.number]
        # From 0 for the commonest food to 1 for one a thousand times rarer, or in no recipe.
        most = counts.max() + 2
        rarity = np.minimum(np.log(most / (counts + 1)) / np.log(min(most, 1000)), 1)
        usual = np.array([_by_role(food, _FLESH_PRICE, _PRICE, _MINOR_PRICE) for food in foods])
        dear = np.array([bool(food.entry.dear) for food in foods])
        return np.append(usual * (0.5 + _RARITY * rarity) + _DEAR_PRICE * dear, _UNKNOWN_PRICE)


def _is_flesh(food: Food) -> bool:
    return food.role == "protein" and not food.tags.isdisjoint(_FLESH)


def _by_role(food: Food, flesh: float, solid: float, minor: float) -> float:
    return flesh if _is_flesh(food) else minor if food.role in _MINOR_ROLES else solid


def _as_kind(food: Food) -> float:
    return _VAGUE_KIND if food.entry.broad else _by_role(food, _KIND, _KIND, _MINOR_KIND)


def _savour(food: Food) -> float:
    """How much it says that its owner wants dinner."""
    if food.role in ("protein", "dairy") and food.entry.aisle == "dairy and eggs":
        return 0.3
    is_savoury_starch = food.role == "starch" and food.entry.aisle not in _SWEET_AISLES
    is_savoury = is_savoury_starch or food.role in ("protein", "vegetable")
    return _CENTREPIECE if _is_flesh(food) else float(is_savoury)


def _appetite(savours: list[float]) -> float:
    """In tenths, from 0 for a pantry that holds no dinner to 1 for one that surely does."""
    share = sum(savours) / min(len(savours), _DINNER_FOODS / _DINNER) if savours else 1
    least = _SOME_APPETITE * (max(savours, default=0) >= 1)
    return round(min(max((share - _NO_DINNER) / (_DINNER - _NO_DINNER), least), 1), 1)


def _enough(foods: int) -> float:
    return round(min(foods, _ENOUGH_OF_THREE + log2(max(foods, 3) / 3), _MOST_ENOUGH), 1)


@cache
def _priors(appetite: float) -> tuple[Floats, Ints]:
    """By grade, for each stage."""
    priors = [
        appetite * _FOR_DINNER[course] + (1 - appetite) * _FOR_ANYTHING[course] + _BY_QUALITY[q]
        for course in Course
        for q in Quality
    ]
    return np.array(priors), _whole(priors)


def _whole(values: Any) -> Ints:
    whole: Ints = np.rint(_SCALE * np.array(values)).astype(np.int64)
    return whole


def _diminished(worth: Floats, plenty: float) -> Floats:
    return np.minimum(worth, plenty + (worth - plenty) * scoring.BEYOND_PLENTY)


@cache
def _gains_and_costs(enough: float, favour: int) -> tuple[Ints, Ints]:
    """The second stage's rule, as far as the kernel's counts can tell it."""
    counts = np.arange(MAX_SIZE + 1, dtype=np.float64)
    gains = [
        favour * counts,
        (1 - _MINOR) * _diminished(counts, _PLENTY - 1),
        _MINOR * _diminished(counts, _PLENTY + 2)
        + scoring.SHORTFALL_COST * np.minimum(counts, enough),
        0 * counts,
    ]
    excess = np.maximum(counts - scoring.EASY_SHOPPING, 0)
    long_list = scoring.TRIP_COST * (excess > 0) + scoring.LONG_LIST_COST * excess
    return _whole(gains), _whole(_USUAL_PRICE * counts + long_list)


class Ranking:
    """One query's weights."""

    def __init__(self, query: Query, statistics: Statistics) -> None:
        self.query, self.statistics = query, statistics
        foods, staples = self._edible(query.foods), self._edible(query.staples)
        named = query.named.union(query.filters.must_use).intersection(foods)
        savours = [statistics.savour[food.number] for food in named or foods]
        # A chosen category wants whatever it holds.
        appetite = 0 if query.filters.categories else _appetite(savours)
        self.priors, self._whole_priors = _priors(appetite)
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
        worth = [statistics.worth[number] for number in numbers]
        self._favour = np.zeros(len(numbers))
        for at, food in enumerate(tiers[kernel.NAMED]):
            for amount, group in ((_NAMED, named), (_URGENT, urgent)):
                self._favour[at] += amount / sqrt(len(group)) if food in group else 0
        self._worth, self._idf = np.array(worth), statistics.idf.take(numbers)
        self._mean_idf = max(sum(self._idf[: len(foods)].tolist()) / max(len(foods), 1), 0.1)
        self._count_in(tiers)
        self._enough = _enough(len(self.own_numbers) + len(query.typed))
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
            *_gains_and_costs(self._enough, round(self._favour.max(initial=0))),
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
            self.statistics.as_kind,
            self._worth,
            self._favour,
            self._idf,
            self.priors + _BY_SOURCE.get(segment.name, _OWN_OVER_STARTER),
            float(self._enough),
            _PLENTY,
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
