"""Varied, well-known dishes: to rate, and to offer to someone whose taste is unknown."""

import math
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from search.index.index import Index
from search.index.query import Hit, Query
from search.index.titles import telling_words

_FILE = Path(__file__).with_name("classics.txt")
# "Classic beef lasagna" is a lasagna; "Lasagna roll-ups with kale pesto" is no one's idea of one.
_MOST_EXTRA_WORDS = 2
# From a cookbook with too few of them, this many more of any kind.
_OTHERS = 40


class Classic(NamedTuple):
    place: int
    hit: Hit
    is_well_known: bool


@cache
def _names() -> list[str]:
    lines = _FILE.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def classics(index: Index, query: Query, start: int = 0) -> Iterator[Classic]:
    """Those that the filters allow, from a place onwards.

    Everyone is shown the same recipe for a dish, so that their ratings overlap.
    """
    banned = {recipe: nudge for recipe, nudge in query.nudges.items() if nudge == -math.inf}
    plain = Query((), filters=query.filters, nudges=banned)
    coverage, names = index.ranking(query).coverage, _names()

    def named(hit: Hit, name: str) -> bool:
        wanted, title = telling_words(name), telling_words(hit.recipe.title)
        return title[-len(wanted) :] == wanted and len(title) <= len(wanted) + _MOST_EXTRA_WORDS

    def found() -> Iterator[tuple[int, Hit]]:
        for place, name in list(enumerate(names))[start:]:
            for hit in index.find(name, plain, 1):
                if named(hit, name):
                    yield place, hit
        for place, hit in enumerate(index.search(plain, _OTHERS), len(names)):
            if place >= start and not any(named(hit, name) for name in names):
                yield place, hit

    for place, hit in found():
        yield Classic(place, index.explain(hit.id, coverage) or hit, place < len(names))
