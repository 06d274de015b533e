"""What a pantry has and lacks for one recipe, in words."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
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
# Reaching into an enum is slow.
_SWAP, _STAPLE = Match.SWAP, Match.STAPLE


def describe(analyst: Analyst, coverage: Coverage, segment: Segment, record: Any) -> Hit:
    position = int(record["position"])
    read = partial(segment.recipes.__getitem__, position)
    categories, cuisine = segment.labels_of(record)
    uses, missing, swaps = [], [], []
    profile = None
    for at, (foods, optional) in enumerate(_needs(analyst.lexicon.foods, segment, record)):
        if cover := coverage.cover(foods):
            match, by, of = cover
            if match is _SWAP and not optional:
                swaps.append((by.name, of.name))
            if match is not _STAPLE and not (optional and match is _SWAP):
                uses.append(by.name)
        elif foods and not optional:
            missing.append(" or ".join([food.name for food in foods[:2]]))
        elif not optional:
            profile = profile or analyst.profile(read())
            if not coverage.typed_in(profile.needs[at].lines[0].text):
                missing.append(profile.needs[at].name)
    if coverage.typed:
        recipe = read()
        uses += coverage.all_typed_in(" ".join([recipe.title, *recipe.ingredients]))
    return Hit(
        id=show_id(int(record["id"])),
        title=segment.title(position),
        source=segment.name,
        categories=categories,
        cuisine=cuisine,
        minutes=int(record["minutes"]),
        is_timed=bool(segment.arrays["is_timed"][position]),
        uses=list(dict.fromkeys(uses)),
        missing=list(dict.fromkeys(missing)),
        swaps=list(dict.fromkeys(swaps)),
        read=read,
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
