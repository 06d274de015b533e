"""Retrieval beside BM25 engines, which get the same food lists and take turns on each pantry."""

import random
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import bm25s
import numpy as np
import tantivy
from numpy.typing import NDArray
from rank_bm25 import BM25Okapi
from tantivy import Occur

from benchmarks.food_lists import FoodLists
from search.foods.lexicon import Food
from search.index import rowsets
from search.index.index import Index
from search.index.query import Filters, Query
from search.labels.diets import Restrictions

TOP = 5
PANTRY_SIZES = (3, 12, 40)
OURS, BM25S, TANTIVY, RANK_BM25 = "pantrybot", "bm25s (numba)", "tantivy", "rank-bm25"
FILTERS = Filters(Restrictions(tags=frozenset({"meat", "peanut"})), ("main", "soup"))
_PANTRIES = 200
# It takes seconds a query.
_PANTRIES_FOR_RANK_BM25 = 3

# Given a pantry and whether to filter, returns the call to time.
Engine = Callable[[list[Food], bool], Callable[[], object]]
Documents = list[list[str]]
Mask = NDArray[np.float32]


def milliseconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return (time.perf_counter() - started) * 1000


def engines(index: Index, lists: FoodLists) -> dict[str, Engine]:
    """The peers get the filter as a finished mask or term; ours works it out on each query."""
    shortlists = index.shortlists(Query((), filters=FILTERS))
    allowed = next(each.mask for each in shortlists if each.segment is lists.segment)
    mask = np.zeros(len(lists), np.float32)
    mask[rowsets.rows_of(allowed)] = 1
    documents = lists.names()
    index.page_in()

    def ours(pantry: list[Food], filtered: bool) -> Callable[[], object]:
        query = replace(lists.query(pantry), filters=FILTERS if filtered else Filters())
        return partial(index.search, query, TOP)

    return {
        OURS: ours,
        BM25S: _bm25s(documents, mask),
        TANTIVY: _tantivy(documents, mask),
        RANK_BM25: _rank_bm25(documents, mask),
    }


def _bm25s(documents: Documents, mask: Mask) -> Engine:
    engine = bm25s.BM25(backend="numba")
    engine.index(documents, show_progress=False)
    return lambda pantry, filtered: partial(
        engine.retrieve,
        [[food.name for food in pantry]],
        k=TOP,
        show_progress=False,
        weight_mask=mask if filtered else None,
    )


def _tantivy(documents: Documents, mask: Mask) -> Engine:
    builder = tantivy.SchemaBuilder()
    for field in ("foods", "fits"):
        builder.add_text_field(field, tokenizer_name="raw", index_option="freq")
    index = tantivy.Index(schema := builder.build())
    writer = index.writer(1_000_000_000, 1)
    for foods, fits in zip(documents, mask, strict=True):
        writer.add_document(tantivy.Document(foods=foods, fits="yes" if fits else "no"))
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher, term = index.searcher(), partial(tantivy.Query.term_query, schema)

    def prepare(pantry: list[Food], filtered: bool) -> Callable[[], object]:
        terms = [(Occur.Should, term("foods", food.name, "freq")) for food in pantry]
        query = tantivy.Query.boolean_query(terms)
        if filtered:
            both = [(Occur.Must, query), (Occur.Must, term("fits", "yes", "basic"))]
            query = tantivy.Query.boolean_query(both)
        return partial(searcher.search, query, TOP, count=False)

    return prepare


def _rank_bm25(documents: Documents, mask: Mask) -> Engine:
    engine = BM25Okapi(documents)

    def best(pantry: list[Food], filtered: bool) -> object:
        scores = engine.get_scores([food.name for food in pantry])
        return np.argpartition(-(scores * mask if filtered else scores), TOP)[:TOP]

    return lambda pantry, filtered: partial(best, pantry, filtered)


def time_retrieval(
    every: dict[str, Engine], lists: FoodLists, chance: random.Random
) -> dict[tuple[int, bool], dict[str, list[float]]]:
    """Milliseconds, by pantry size and whether filtered, then by engine."""
    times: dict[tuple[int, bool], dict[str, list[float]]] = {}
    quick = [name for name in every if name != RANK_BM25]
    for size in PANTRY_SIZES:
        for filtered in (False, True):
            times[size, filtered] = taken = defaultdict(list)
            for name in quick:
                every[name](lists.pantry(size, chance), filtered)()
            for number in range(_PANTRIES):
                pantry = lists.pantry(size, chance)
                names = chance.sample(quick, len(quick))
                names += [RANK_BM25] * (number < _PANTRIES_FOR_RANK_BM25 and not filtered)
                for name in names:
                    taken[name].append(milliseconds(every[name](pantry, filtered)))
    return times
