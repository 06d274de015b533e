"""Varied, well-known dishes: to rate, and to offer to someone whose taste is unknown."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary, proxy

from search.index.index import Index
from search.index.query import Filters, Hit, Query
from search.index.titles import telling_words

_FILE = Path(__file__).with_name("classics.txt")
# "Classic beef lasagna" is a lasagna; "Lasagna roll-ups with kale pesto" is no one's idea of one.
_MOST_EXTRA_WORDS = 2
# From a cookbook with too few of them, this many more of any kind.
_OTHERS = 40
_REMEMBERED = 4096


class Classic(NamedTuple):
    place: int
    hit: Hit
    is_well_known: bool


@cache
def _names() -> list[str]:
    lines = _FILE.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def _is_named(title: str, name: str) -> bool:
    wanted, words = telling_words(name), telling_words(title)
    return words[-len(wanted) :] == wanted and len(words) <= len(wanted) + _MOST_EXTRA_WORDS


_finders: WeakKeyDictionary[Index, Callable[[str, Filters], str | None]] = WeakKeyDictionary()


def _finder(index: Index) -> Callable[[str, Filters], str | None]:
    """From a dish's name to its recipe's id. Most people ask the same, so it remembers."""
    library: Index = getattr(index, "shared", index)
    # A strong reference would keep every outdated index open.
    weak = proxy(library)

    def find(name: str, filters: Filters) -> str | None:
        found = weak.find(name, Query((), filters=filters), 1)
        return next((hit.id for hit in found if _is_named(hit.title, name)), None)

    return _finders.setdefault(library, lru_cache(_REMEMBERED)(find))


def classics(index: Index, query: Query, start: int = 0) -> Iterator[Classic]:
    """Those that the filters allow, from a place onwards.

    Everyone is shown the same recipe for a dish, so that their ratings overlap.
    """
    banned = {recipe: nudge for recipe, nudge in query.nudges.items() if nudge == -math.inf}
    coverage, names, find = index.ranking(query).coverage, _names(), _finder(index)
    # What is missing depends on the pantry, which the choice of recipe must not.
    filters = replace(query.filters, most_missing=None)
    most_missing = query.filters.most_missing
    for place, name in list(enumerate(names))[start:]:
        recipe = find(name, filters)
        hit = index.explain(recipe, coverage) if recipe and recipe not in banned else None
        if hit and (most_missing is None or len(hit.missing) <= most_missing):
            yield Classic(place, hit, True)
    has_wishes = most_missing is not None or bool(filters.must_use)
    others = query if has_wishes else Query((), filters=filters, nudges=banned)
    for place, hit in enumerate(index.search(others, _OTHERS), len(names)):
        if place >= start and not any(_is_named(hit.title, name) for name in names):
            yield Classic(place, index.explain(hit.id, coverage) or hit, False)
