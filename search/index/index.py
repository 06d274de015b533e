"""Searches across all segments, as if they were one."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz

from search.foods.coverage import Coverage, Match, Reach, stems
from search.foods.lexicon import Food
from search.index import rowsets, scoring
from search.index.columns import ENDS_NEED, FOOD_MASK, LABELS, OPTIONAL, ROW
from search.index.identity import parse_id, show_id
from search.index.masks import allowed
from search.index.query import Hit, Query
from search.index.ranking import VARIETY, Ranking, prices
from search.index.rowsets import Bitmap, Rows
from search.index.scoring import Floats
from search.index.segment import Segment
from search.labels.categories import CATEGORIES
from search.labels.profile import Analyst, Profile
from search.sources import starter

# Candidates per segment. A later round runs only when the one before it is used up.
_ROUNDS = (400, 4000, 40_000)
_PICKS_AT_ONCE = 5
# The last candidates of a round are no better than the first that it left out.
_PICKS_PER_ROUND = 1 / 16
_TITLE_ROUNDS, _TITLES_COMPARED = (200, 10_000), 60
_OWN_OVER_STARTER = 0.1
_ROTATION = 0.3
_CATEGORY_BITS = [(name, 1 << LABELS[name]) for name in CATEGORIES]


class _Pool(NamedTuple):
    """Scored rows of several segments, side by side."""

    segments: NDArray[np.intp]
    rows: NDArray[Any]
    scores: Floats


class Index:
    def __init__(self, analyst: Analyst, segments: list[Segment]) -> None:
        self.analyst, self.lexicon, self.segments = analyst, analyst.lexicon, segments
        self.reach = Reach(self.lexicon)
        self.size = sum(map(len, segments))
        self.recipes_with = np.zeros(len(self.lexicon.foods) + 1, np.int64)
        for segment in segments:
            self.recipes_with[:-1] += segment.arrays["recipes_with"][:-1]
        total_foods = sum(int(segment.arrays["total_foods"][0]) for segment in segments)
        self._mean_length = total_foods / self.size if total_foods else 1.0
        self._idf = scoring.idf(self.recipes_with, self.size)
        self._prices = prices(self.lexicon.foods, self.recipes_with, self.size)
        self.profile = lru_cache(512)(self._profile)

    def warm_up(self) -> None:
        """Loads or compiles the kernels, so that no user waits for it."""
        self.search(Query(()), 1)

    def ranking(self, query: Query) -> Ranking:
        return Ranking(query, self.reach, self._idf, self._prices, self._mean_length)

    def search(self, query: Query, count: int, skip: int = 0) -> list[Hit]:
        """Different dishes, best first. A later page never repeats an earlier one."""
        ranking = self.ranking(query)
        found = self._without_barred_words(self._ranked(ranking), query)
        return [self._hit(ranking.coverage, *place) for place in islice(found, skip, skip + count)]

    def find(self, title: str, query: Query, count: int, skip: int = 0) -> list[Hit]:
        """Recipes by name. Of those that fit the name equally, the pantry decides."""
        ranking, wanted = self.ranking(query), stems(title)
        found = []
        for segment in self.segments:
            mask = allowed(segment, query.filters)
            for limit in _TITLE_ROUNDS:
                every = segment.rows_at(segment.text.by_title(title, limit))
                rows = every[rowsets.holds(mask, every)][:_TITLES_COMPARED]
                if len(every) < limit or len(rows) >= _TITLES_COMPARED // 2:
                    break
            records, scores, _ = self._score(ranking, segment, rows, self._typed(segment, query))
            for record, score in zip(records, scores, strict=True):
                name = stems(segment.recipes[int(record["position"])].title)
                likeness = fuzz.token_sort_ratio(wanted, name) + fuzz.partial_ratio(wanted, name)
                found.append((likeness + 2 * max(score, -10), segment, record))
        found.sort(key=lambda item: -item[0])
        different = {
            (int(record["title_bits"]), int(record["food_bits"])): (segment, record)
            for _, segment, record in reversed(found)
        }
        best = {int(record["id"]) for _, record in different.values()}
        places = ((segment, record) for _, segment, record in found if int(record["id"]) in best)
        safe = self._without_barred_words(places, query)
        return [self._hit(ranking.coverage, *place) for place in islice(safe, skip, skip + count)]

    def explain(self, recipe_id: str, coverage: Coverage) -> Hit | None:
        place = self.locate(recipe_id)
        return place and self._hit(coverage, place[0], place[0].rows[place[1]])

    def category_counts(self, query: Query) -> dict[str, int]:
        """How many recipes of each category pass the other filters and use the pantry."""
        ranking = self.ranking(query)
        counts: Counter[str] = Counter()
        for segment in self.segments:
            mask = allowed(segment, replace(query.filters, categories=()))
            if ranking.least_used:
                own = ranking.numbers[: len(ranking.numbers) - len(ranking.coverage.staples)]
                mask &= segment.serves.union(own) | np.bitwise_or.reduce(
                    self._typed(segment, query)
                )
            for name in CATEGORIES:
                counts[name] += rowsets.count(mask & segment.labelled.union([LABELS[name]]))
        return {name: count for name, count in counts.most_common() if count}

    def best_purchase(self, query: Query) -> tuple[str, int] | None:
        """The one food that brings the most recipes within the limit on missing foods."""
        limit = (query.filters.most_missing or 0) + 1
        wider = replace(query, filters=replace(query.filters, most_missing=limit))
        near = [hit for hit in self.search(wider, 200) if len(hit.missing) == limit]
        opens = Counter(name for hit in near for name in hit.missing)
        return next(iter(opens.most_common(1)), None)

    def locate(self, recipe_id: str) -> tuple[Segment, int] | None:
        if (number := parse_id(recipe_id)) is not None:
            for segment in self.segments:
                if (row := segment.row_of(number)) is not None:
                    return segment, row
        return None

    def _profile(self, recipe_id: str) -> Profile | None:
        place = self.locate(recipe_id)
        return place and self.analyst.profile(place[0].recipe(place[1]))

    def _ranked(self, ranking: Ranking) -> Iterator[tuple[Segment, Any]]:
        query = ranking.query
        masks = [allowed(segment, query.filters) for segment in self.segments]
        typed = [self._typed(segment, query) for segment in self.segments]
        picked = np.empty(0, ROW)
        for limit in _ROUNDS if self.segments else ():
            pool, is_all = self._pool(ranking, masks, typed, limit)
            is_last = is_all or limit == _ROUNDS[-1]
            while is_last or len(picked) < limit * _PICKS_PER_ROUND:
                picks = scoring.pick_varied(
                    np.concatenate([np.full(len(picked), -np.inf), pool.scores]),
                    np.concatenate([picked["title_bits"], pool.rows["title_bits"]]),
                    np.concatenate([picked["food_bits"], pool.rows["food_bits"]]),
                    len(picked),
                    _PICKS_AT_ONCE,
                    VARIETY,
                ) - len(picked)
                yield from ((self.segments[pool.segments[at]], pool.rows[at]) for at in picks)
                picked = np.concatenate([picked, pool.rows[picks]], dtype=ROW)
                if len(picks) < _PICKS_AT_ONCE:
                    break
            if is_last:
                return

    def _pool(
        self, ranking: Ranking, masks: list[Bitmap], typed: list[Bitmap], limit: int
    ) -> tuple[_Pool, bool]:
        """Each segment's best rows with their scores, and whether there are no others."""
        parts, is_all = [], True
        most_missing = ranking.query.filters.most_missing
        for at, segment in enumerate(self.segments):
            rows = ranking.candidates(segment, masks[at], typed[at], limit)
            is_all = is_all and len(rows) < limit
            records, scores, terms = self._score(ranking, segment, rows, typed[at])
            scores[terms["used"] < ranking.least_used] = -np.inf
            if most_missing is not None:
                scores[terms["missing"] > most_missing] = -np.inf
            parts.append(_Pool(np.full(len(rows), at), records, scores))
        return _Pool(
            *(np.concatenate(c, dtype=c[0].dtype) for c in zip(*parts, strict=True))
        ), is_all

    def _score(
        self, ranking: Ranking, segment: Segment, rows: Rows, typed: Bitmap
    ) -> tuple[NDArray[Any], Floats, NDArray[Any]]:
        records, query = segment.rows.take(rows), ranking.query
        typed_hits = np.zeros(len(rows), np.int64)
        for bitmap in typed:
            typed_hits += rowsets.holds(bitmap, rows)
        terms = ranking.parts(segment, records, typed_hits)
        scores = ranking.scores(records, terms) + _OWN_OVER_STARTER * (segment.name != starter.NAME)
        if query.rotation:
            shuffled = records["id"] * np.uint64(
                (2 * query.rotation + 1) * 0x9E3779B97F4A7C15 % 2**64
            )
            scores += _ROTATION * (shuffled >> np.uint64(48)) / 2**16
        if query.nudges:
            nudges = {parse_id(recipe_id): nudge for recipe_id, nudge in query.nudges.items()}
            scores += [nudges.get(number, 0.0) for number in records["id"].tolist()]
        return records, scores, terms

    @staticmethod
    def _typed(segment: Segment, query: Query) -> Bitmap:
        """For each unknown food that any recipe names, those recipes."""
        bitmaps = []
        for name in query.typed:
            if positions := segment.text.naming(name):
                flags = np.zeros(len(segment), np.bool_)
                flags[segment.rows_at(positions)] = True
                bitmaps.append(rowsets.pack(flags))
        return np.array(bitmaps, np.uint64).reshape(len(bitmaps), rowsets.word_count(len(segment)))

    def _without_barred_words(
        self, places: Iterator[tuple[Segment, Any]], query: Query
    ) -> Iterator[tuple[Segment, Any]]:
        restrictions = query.filters.restrictions
        for segment, record in places:
            profile = self.profile(show_id(record["id"])) if restrictions.words else None
            if not profile or not profile.conflicts(restrictions):
                yield segment, record

    def _hit(self, coverage: Coverage, segment: Segment, record: Any) -> Hit:
        recipe_id, labels = show_id(record["id"]), int(record["labels"])
        recipe = segment.recipes[int(record["position"])]
        uses, missing, swaps = [], [], []
        for at, (foods, optional) in enumerate(self._needs(segment, record)):
            cover = coverage.cover(foods)
            if (
                cover
                and cover.match != Match.STAPLE
                and not (optional and cover.match == Match.SWAP)
            ):
                uses.append(cover.by.name)
                if cover.match == Match.SWAP:
                    swaps.append((cover.by.name, cover.of.name))
            elif not cover and not optional:
                if foods:
                    missing.append(" or ".join(food.name for food in foods[:2]))
                elif profile := self.profile(recipe_id):
                    need = profile.needs[at]
                    typed = coverage.typed_in(need.lines[0].text)
                    (uses if typed else missing).append(typed or need.name)
        if typed := coverage.typed_in(" ".join([recipe.title, *recipe.ingredients])):
            uses.append(typed)
        return Hit(
            id=recipe_id,
            recipe=recipe,
            source=segment.name,
            categories=[name for name, bit in _CATEGORY_BITS if labels & bit],
            minutes=int(record["minutes"]),
            uses=list(dict.fromkeys(uses)),
            missing=list(dict.fromkeys(missing)),
            swaps=swaps,
        )

    def _needs(self, segment: Segment, record: Any) -> Iterator[tuple[list[Food], bool]]:
        start, known = int(record["first_entry"]), self.lexicon.foods
        foods: list[Food] = []
        for entry in segment.entries[start : start + int(record["entry_count"])].tolist():
            foods += known[entry & FOOD_MASK : (entry & FOOD_MASK) + 1]
            if entry & ENDS_NEED:
                yield foods, bool(entry & OPTIONAL)
                foods = []
