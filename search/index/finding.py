"""Recipes by name, from all segments. Of those that fit the name equally, the pantry decides."""

from collections.abc import Callable, Iterator
from itertools import islice, zip_longest
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz import fuzz

from search.index import rowsets
from search.index.query import Hit
from search.index.segment import Segment
from search.index.shortlist import Shortlist
from search.index.titles import telling_words

_FIRST_ROUND, _COMPARED_AT_ONCE = 200, 40
# Likeness runs to 200, so the pantry settles only what the name leaves open.
_PANTRY_WEIGHT, _WORST_SCORE = 1.5, -10


class _Found(NamedTuple):
    segment: Segment
    record: Any
    has_every_word: bool
    fit: float


def by_name(
    title: str, shortlists: list[Shortlist], offer: Callable[[Segment, Any], Hit | None]
) -> Iterator[Hit]:
    seen = set()
    for batches in zip_longest(*(_batches(title, s) for s in shortlists), fillvalue=[]):
        # A source with no pear tart guesses at pea tart; another knows that it was no typo.
        if any(batch and all(found.has_every_word for found in batch) for batch in batches):
            batches = tuple([found for found in batch if found.has_every_word] for batch in batches)
        every = [found for batch in batches for found in batch]
        for found in sorted(every, key=lambda found: -found.fit):
            record = found.record
            dish = (
                int(record["serial"]),
                *(frozenset(record[p].tolist()) for p in ("title", "foods")),
            )
            if dish not in seen and (hit := offer(found.segment, record)):
                seen.add(dish)
                yield hit


def _batches(title: str, shortlist: Shortlist) -> Iterator[list[_Found]]:
    wanted, segment = telling_words(title), shortlist.segment
    phrase, matches = " ".join(wanted), _matches(title, shortlist)
    while batch := list(islice(matches, _COMPARED_AT_ONCE)):
        found = []
        for record, score in batch:
            words = telling_words(segment.title(int(record["position"])))
            name = " ".join(words)
            likeness = fuzz.token_sort_ratio(phrase, name) + fuzz.token_set_ratio(phrase, name)
            # In the order typed, milk chocolate is not chocolate milk.
            likeness += fuzz.ratio(phrase, name) / 5
            fit = likeness + _PANTRY_WEIGHT * max(score, _WORST_SCORE)
            has_all = all(word in words for word in wanted) or "".join(wanted) in "".join(words)
            found.append(_Found(segment, record, has_all, fit))
        yield found


def _matches(title: str, shortlist: Shortlist) -> Iterator[tuple[Any, float]]:
    """The records that pass the filters with their scores, in the text engine's order."""
    segment, limit = shortlist.segment, _FIRST_ROUND
    done = np.empty(0, np.uint32)
    while True:
        rows = segment.rows_at(segment.text.by_title(title, limit))
        fresh = rows[rowsets.holds(shortlist.mask, rows) & ~np.isin(rows, done)]
        scored = shortlist.score(fresh, 0)
        for at in np.flatnonzero(scored.scores > -np.inf):
            yield scored.records[at], scored.scores[at]
        if len(rows) < limit:
            return
        done, limit = rows, limit * 20
