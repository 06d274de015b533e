"""What a recipe weighs and holds, estimated from its lines."""

import re
from functools import lru_cache
from typing import NamedTuple

from search.foods.lexicon import Food, Lexicon
from search.foods.lines import Line
from search.foods.text import singular
from search.foods.units import Amount
from search.foods.weights import grams_of, nutrients_of

_FOR_FRYING = re.compile(r"\bfr(?:y|ying)\b", re.I)
_SMALL = re.compile(r"\b(?:small|sm|mini)\b", re.I)
_LARGE = re.compile(r"\b(?:large|lg|big|jumbo)\b", re.I)
_ON_THE_BONE = re.compile(
    r"bone-in|bone in|\b(?:whole|ribs?|wings?|drumsticks?|legs?|shanks?|hocks?|fryer|in shells?)\b",
    re.I,
)
_SHELLED = re.compile(r"boneless|meat\b|canned|chopped|minced|shucked|rib.?eye", re.I)
_IN_SHELL = frozenset({"mussels", "clams", "oysters", "lobster", "crab legs"})

# About a tenth of deep-frying oil ends up in the food.
_ABSORBED = 0.1
_DEEP_FRYING_GRAMS = 200
_EDIBLE_ON_THE_BONE = 0.68
_RENDERED = 0.5
_DRAINED = 0.65
# Beyond this share of lines that matter and cannot be weighed, an estimate would mislead.
_MOST_UNKNOWN = 0.2
_MAIN_GRAMS = 100
_TRIFLING_ROLES = frozenset({"seasoning", "baking", "liquid", "condiment"})


class Portion(NamedTuple):
    """What one line adds to the dish."""

    grams: float
    calories: float
    fat: float
    carbs: float
    protein: float


class Nutrition(NamedTuple):
    calories: float
    fat: float
    carbs: float
    protein: float


class Scales:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self.weigh = lru_cache(100_000)(self._weigh)

    def _weigh(self, line: Line) -> Portion | None:
        food = line.food
        if not food or not line.quantity:
            return None
        amount, state = line.quantity.total, line.phrase.state
        if not state and line.quantity.amount.unit == "lb" and food.name.endswith("beans"):
            state = "dried"  # by the pound, beans that come both ways are dry
        counts = line.quantity.counts
        if counts and not amount.unit and not _is_one_portion(food, counts):
            amount = Amount(amount.quantity, counts)
        grams = grams_of(self._lexicon, food, amount, state)
        if grams is None:
            return None
        grams *= _eaten_share(line, grams)
        nutrients = nutrients_of(self._lexicon, food, state)
        if nutrients is None:
            return None
        return Portion(grams, *(value * grams / 100 for value in nutrients[:4]))

    def total(self, lines: list[Line], portions: list[Portion | None]) -> Nutrition | None:
        """For the whole recipe; None when too much of it is unknown."""
        known = [p for line, p in zip(lines, portions, strict=True) if p and not line.optional]
        unknown = [
            line
            for line, portion in zip(lines, portions, strict=True)
            if not portion and not line.optional and _matters(line)
        ]
        if (
            not known
            or any(map(_may_be_main, unknown))
            or len(unknown) > _MOST_UNKNOWN * len(lines)
        ):
            return None
        return Nutrition(*map(sum, list(zip(*known, strict=True))[1:]))


def _is_one_portion(food: Food, unit: str) -> bool:
    """Whether the food is named after the portion, as a cinnamon stick is."""
    return singular(food.name).endswith(unit) and bool(food.entry.piece)


def _may_be_main(line: Line) -> bool:
    if line.food:
        return line.food.role == "protein"
    amount = line.quantity and line.quantity.total
    return bool(amount and (amount.grams or amount.millilitres or 0) > _MAIN_GRAMS)


def _matters(line: Line) -> bool:
    if not line.food:
        return True
    is_a_little = line.food.role == "fat" and not line.quantity
    return line.food.role not in _TRIFLING_ROLES and not is_a_little


def _eaten_share(line: Line, grams: float) -> float:
    assert line.food and line.quantity
    food, total = line.food, line.quantity.total
    if food.role == "fat" and food.entry.aisle != "dairy and eggs":
        is_a_bath = grams > 3 * _DEEP_FRYING_GRAMS
        if is_a_bath or (grams > _DEEP_FRYING_GRAMS and _FOR_FRYING.search(line.text)):
            return _ABSORBED
    if food.name == "bacon":
        return _RENDERED
    if total.unit is None and food.entry.aisle == "produce":
        return 0.65 if _SMALL.search(line.text) else 1.35 if _LARGE.search(line.text) else 1
    if total.grams is not None and not _SHELLED.search(line.text):
        if food.name in _IN_SHELL:
            return 0.3
        if food.entry.aisle == "meat" and _ON_THE_BONE.search(line.text):
            return _EDIBLE_ON_THE_BONE
    if line.quantity.amount.unit == "can" and food.entry.usda_dried:
        return _DRAINED
    return 1
