"""A bounded, fair share of a source's recipes. It is made at first use and kept with its source."""

import threading
from functools import cached_property
from weakref import WeakKeyDictionary, proxy

import numpy as np

from search.foods.coverage import Reach
from search.index.columns import staple_flags
from search.index.rowsets import Rows
from search.index.segment import Segment
from search.recommend.content import Background
from search.recommend.matrices import Sparse, sparse
from search.recommend.traits import Entries, traits

SAMPLE_SIZE = 60_000


class Sample:
    def __init__(self, reach: Reach, segment: Segment, rows: Rows) -> None:
        # A strong reference would keep every outdated index open.
        self._reach, self._segment = reach, proxy(segment)
        self.rows, self.records = rows, segment.rows.take(rows)
        self.ids = np.ascontiguousarray(self.records["id"])

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def foods(self) -> Sparse:
        """By recipe and food number, 1 where it is an ingredient, default staples apart."""
        entries, food_count = (
            Entries.of(self._segment, self.records),
            len(self._reach.lexicon.foods),
        )
        kept = (entries.foods < food_count) & ~staple_flags(self._reach)[entries.foods]
        kept &= entries.starts_need
        matrix = sparse(entries.places[kept], entries.foods[kept], 1, (len(self), food_count))
        matrix.data[:] = 1
        return matrix

    @cached_property
    def by_food(self) -> Sparse:
        return self.foods.tocsc()

    @cached_property
    def traits(self) -> Sparse:
        return traits(self._reach.lexicon, [(self._segment, self.records)])

    @cached_property
    def background(self) -> Background:
        return Background.of(self.traits)


_samples: WeakKeyDictionary[Segment, Sample] = WeakKeyDictionary()
_sampling = threading.Lock()


def sample_of(reach: Reach, segment: Segment) -> Sample:
    with _sampling:
        if segment not in _samples:
            # Ids are hashes, so the lowest are a random draw. They stay in order of id.
            rows = segment.arrays["row_by_id"][:SAMPLE_SIZE]
            _samples[segment] = Sample(reach, segment, rows)
        return _samples[segment]
