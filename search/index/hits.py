"""What a pantry has and lacks for one recipe, in words."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from search.foods.coverage import Coverage, Match
from search.foods.lexicon import Food
from search.index.columns import ENDS_NEED, FOOD_MASK, OPTIONAL
from search.index.identity import show_id
from search.index.query import Filters, Hit
from search.index.segment import Segment
from search.labels.profile import Analyst

# A barred word that is in nearly every recipe must not make a search read them all.
_MOST_REFUSALS = 500


def describe(analyst: Analyst, coverage: Coverage, segment: Segment, record: Any) -> Hit:
    recipe = segment.recipes[int(record["position"])]
    categories, cuisine = segment.labels_of(record)
    uses, missing, swaps = [], [], []
    profile = None
    for at, (foods, optional) in enumerate(_needs(analyst.lexicon.foods, segment, record)):
        if cover := coverage.cover(foods):
            is_swap = cover.match is Match.SWAP
            if cover.match is not Match.STAPLE and not (optional and is_swap):
                uses.append(cover.by.name)
                swaps += [(cover.by.name, cover.of.name)] * is_swap
        elif foods and not optional:
            missing.append(" or ".join([food.name for food in foods[:2]]))
        elif not optional:
            profile = profile or analyst.profile(recipe)
            if not coverage.typed_in(profile.needs[at].lines[0].text):
                missing.append(profile.needs[at].name)
    if coverage.typed:
        uses += coverage.all_typed_in(" ".join([recipe.title, *recipe.ingredients]))
    return Hit(
        id=show_id(int(record["id"])),
        recipe=recipe,
        source=segment.name,
        categories=categories,
        cuisine=cuisine,
        minutes=int(record["minutes"]),
        uses=list(dict.fromkeys(uses)),
        missing=list(dict.fromkeys(missing)),
        swaps=list(dict.fromkeys(swaps)),
    )


def _needs(known: list[Food], segment: Segment, record: Any) -> Iterator[tuple[list[Food], bool]]:
    start = int(record["first_entry"])
    foods: list[Food] = []
    for entry in segment.entries[start : start + int(record["entry_count"])].tolist():
        if (number := entry & FOOD_MASK) < len(known):
            foods.append(known[number])
        if entry & ENDS_NEED:
            yield foods, bool(entry & OPTIONAL)
            foods = []


class _TooManyRefusalsError(Exception):
    pass


class Offers:
    """Makes hits, and applies the conditions that only a recipe's text can settle."""

    def __init__(self, analyst: Analyst, coverage: Coverage, filters: Filters) -> None:
        self._analyst, self._coverage, self._filters = analyst, coverage, filters
        self._refusals = 0

    def __call__(self, segment: Segment, record: Any) -> Hit | None:
        hit = describe(self._analyst, self._coverage, segment, record)
        most_missing, restrictions = self._filters.most_missing, self._filters.restrictions
        is_refused = (most_missing is not None and len(hit.missing) > most_missing) or (
            restrictions.words and self._analyst.profile(hit.recipe).conflicts(restrictions)
        )
        self._refusals += bool(is_refused)
        if self._refusals > _MOST_REFUSALS:
            raise _TooManyRefusalsError
        return None if is_refused else hit


def page(hits: Iterator[Hit], count: int, skip: int) -> list[Hit]:
    found = []
    with suppress(_TooManyRefusalsError):
        for hit in islice(hits, skip, skip + count):
            found.append(hit)
    return found
