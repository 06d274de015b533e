"""Different dishes from all segments, best first, for as long as they are asked for."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from search.index.columns import ROW
from search.index.query import Hit
from search.index.segment import Segment
from search.index.shortlist import Shortlist
from search.index.variety import next_pick

# Candidates per segment. A later round, ten times as large, runs only when one is used up.
FIRST_ROUND = 400
# The last candidates of a round are no better than the first that it left out.
_PICKS_PER_ROUND = 1 / 16


def different_dishes(
    shortlists: list[Shortlist], offer: Callable[[Segment, Any], Hit | None]
) -> Iterator[Hit]:
    """`offer` may refuse a record, which then hides none of its near-duplicates."""
    picked = _joined([])
    limit, is_all = FIRST_ROUND, not shortlists
    while not is_all:
        parts, complete = zip(*(shortlist.best(limit) for shortlist in shortlists), strict=True)
        is_all = all(complete)
        segments = np.arange(len(parts)).repeat([len(part.rows) for part in parts])
        records = _joined([part.records for part in parts])
        scores = np.concatenate([part.scores for part in parts])
        order, lowered = (-scores).argsort(), scores.copy()
        compared = np.zeros(len(scores), np.int64)
        while is_all or len(picked) < limit * _PICKS_PER_ROUND:
            at = next_pick(records, order, scores, lowered, compared, picked)
            if at < 0:
                break
            if hit := offer(shortlists[segments[at]].segment, records[at]):
                yield hit
                picked = _joined([picked, records[at : at + 1]])
        limit *= 10


def _joined(parts: list[NDArray[Any]]) -> NDArray[Any]:
    # np.concatenate takes ten times as long over records.
    return np.frombuffer(b"".join([part.tobytes() for part in parts]), ROW)
