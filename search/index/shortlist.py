"""One query's view of one segment: the rows that its filters allow, and the best of them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from search.index import rowsets, scoring
from search.index.masks import allowed
from search.index.ranking import Ranking
from search.index.rowsets import Rows
from search.index.scoring import Floats, Ints
from search.index.segment import Segment


class Scored(NamedTuple):
    rows: Rows
    records: NDArray[Any]
    terms: NDArray[Any]
    # Minus infinity for a row that turns out not to qualify.
    scores: Floats


class Shortlist:
    def __init__(self, ranking: Ranking, segment: Segment) -> None:
        self.ranking, self.segment = ranking, segment
        self.mask = allowed(segment, ranking.query.filters, ranking.statistics.is_assumed)
        named = [rows for name in ranking.query.typed if len(rows := segment.naming(name))]
        # For each unknown food that any recipe names, those recipes.
        self.typed = np.zeros((len(named), len(self.mask)), np.uint64)
        for at, rows in enumerate(named):
            rowsets.include(self.typed[at], rows)

    def best(self, limit: int) -> tuple[Scored, bool]:
        """About `limit` rows, and whether that is all. Swaps fill any room that is left."""
        if len(self.segment) <= limit:
            return self.score(self._candidates(limit, True), self.ranking.least_used), True
        rows, is_all = self._candidates(limit, False), False
        if len(rows) < limit:
            with_swaps = self._candidates(limit, True)
            rows, is_all = np.union1d(rows, with_swaps), len(with_swaps) < limit
        return self.score(rows, self.ranking.least_used), is_all

    def keep_only(self, rows: Rows) -> None:
        flags = np.zeros(len(self.segment), np.bool_)
        flags[rows] = True
        self.mask &= rowsets.pack(flags)

    def possible(self) -> Rows:
        """Every row that qualifies, and some that do not."""
        return self._candidates(len(self.segment), True)

    def qualifying(self, rows: Rows) -> tuple[Rows, NDArray[np.int32]]:
        """Those of the rows that use the pantry and lack little enough, and how much they lack."""
        segment, match = self.segment, self.ranking.coverage.match
        typed_hits = self._typed_hits(rows)
        uses, missing = scoring.count_needs(rows, segment.rows, segment.entries, typed_hits, match)
        is_kept = uses >= self.ranking.least_used
        if (most_missing := self.ranking.query.filters.most_missing) is not None:
            is_kept &= missing <= most_missing
        return rows[is_kept], missing[is_kept]

    def every(self) -> Rows:
        return self.qualifying(self.possible())[0]

    def score(self, rows: Rows, least_used: int) -> Scored:
        records = self.segment.rows.take(rows)
        terms = self.ranking.terms(self.segment, records, self._typed_hits(rows))
        fails = terms["used"] < least_used
        if (most_missing := self.ranking.query.filters.most_missing) is not None:
            fails |= terms["missing"] > most_missing
        return Scored(rows, records, terms, np.where(fails, -np.inf, terms["score"]))

    def _typed_hits(self, rows: Rows) -> Ints:
        hits = np.zeros(len(rows), np.int64)
        for at in range(len(self.typed)):
            hits += rowsets.holds(self.typed[at], rows)
        return hits

    def _candidates(self, limit: int, with_swaps: bool) -> Rows:
        return self.ranking.candidates(self.segment, self.mask, self.typed, limit, with_swaps)
