"""The second stage of a search: each candidate's full score, and a varied pick of the best."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from search.foods.coverage import Match
from search.index.columns import ENDS_NEED, FOOD_MASK, MAIN, OPTIONAL, SHARE_SHIFT
from search.index.rowsets import Bitmap, Rows

Floats = NDArray[np.float64]

# BM25's constants, as in rank-bm25's BM25Okapi.
K1, B, EPSILON = 1.5, 0.75, 0.25

_NONE, _SWAP, _STAPLE = int(Match.NONE), int(Match.SWAP), int(Match.STAPLE)
# By Match: the share of a food's worth that it earns in that capacity.
_CREDIT = np.array([0.0, 0.3, 0.85, 1.0, 0.0])
_OPTIONAL_CREDIT = 0.3
_MAIN_CREDIT = 1.25
# A swap costs this share of buying the real thing.
_SWAP_COST = 0.45
# A missing food costs this much more if it is a main ingredient, and by its share of the weight.
_MAIN_COST, _SHARE_COST = 0.55, 0.9
EASY_SHOPPING, LONG_LIST_COST = 2, 0.8

SCORED = np.dtype(
    [("worth", "f8"), ("cost", "f8"), ("bm25", "f8"), ("used", "i4"), ("missing", "i4")]
)


def idf(recipes_with: NDArray[np.int64], recipes: int) -> Floats:
    """As BM25Okapi has it: a food in most recipes gets a floor in place of a negative value."""
    values: Floats = np.log(recipes - recipes_with + 0.5) - np.log(recipes_with + 0.5)
    seen = recipes_with > 0
    values[values < 0] = EPSILON * values[seen].mean() if seen.any() else 0
    return values


@njit(nogil=True, cache=True)
def score_rows(
    rows: NDArray[Any],
    entries: NDArray[np.uint32],
    match: NDArray[np.uint8],
    by: NDArray[np.int32],
    worth: Floats,
    pantry_idf: Floats,
    price: Floats,
    typed_hits: NDArray[np.int64],
    mean_length: float,
    out: NDArray[Any],
) -> None:
    """Fills `out`. `match`, `by` and `price` go by food number; `worth` by place in the pantry."""
    earned = np.zeros(len(worth))
    last_row = np.full(len(worth), -1)
    last_term = np.full(len(worth), -1)
    for at in range(len(rows)):
        row, result = rows[at], out[at]
        typed = typed_hits[at]
        total = cost = terms = 0.0
        used = missing = 0
        best, best_food, cheapest = _NONE, 0, np.inf
        for entry in entries[row.first_entry : row.first_entry + row.entry_count]:
            food = np.int64(entry & FOOD_MASK)
            if match[food] > best:
                best, best_food = match[food], food
            cheapest = min(cheapest, price[food])
            if not entry & ENDS_NEED:
                continue
            cheapest += _SHARE_COST * (entry >> SHARE_SHIFT & 255) / 255
            cheapest += _MAIN_COST if entry & MAIN else 0.0
            if best == _NONE:
                if food == len(match) - 1 and typed:
                    typed -= 1
                elif not entry & OPTIONAL:
                    missing += 1
                    cost += cheapest
            elif best != _STAPLE and not (best == _SWAP and entry & OPTIONAL):
                owner = by[best_food]
                if last_row[owner] != at:
                    last_row[owner], earned[owner] = at, 0.0
                    used += 1
                credit = _CREDIT[best] * worth[owner]
                credit *= (
                    _OPTIONAL_CREDIT if entry & OPTIONAL else _MAIN_CREDIT if entry & MAIN else 1
                )
                # A food that serves twice, as juice and zest, earns once.
                total += max(credit - earned[owner], 0.0)
                earned[owner] = max(credit, earned[owner])
                if best == _SWAP:
                    cost += _SWAP_COST * cheapest
                elif last_term[owner] != at:
                    last_term[owner] = at
                    terms += pantry_idf[owner]
            best, cheapest = _NONE, np.inf
        result.worth = total + typed_hits[at]
        result.cost = cost + LONG_LIST_COST * max(missing - EASY_SHOPPING, 0)
        result.bm25 = terms * (K1 + 1) / (1 + K1 * (1 - B + B * row.food_count / mean_length))
        result.used, result.missing = used + typed_hits[at], missing


@njit(nogil=True, cache=True, inline="always")
def _ones(word: np.uint64) -> int:
    ones = 0
    while word:
        word &= word - np.uint64(1)
        ones += 1
    return ones


@njit(nogil=True, cache=True, inline="always")
def _overlap(a: np.uint64, b: np.uint64) -> float:
    return _ones(a & b) / max(_ones(a | b), 1)


@njit(nogil=True, cache=True)
def pick_varied(
    scores: Floats, title_bits: Bitmap, food_bits: Bitmap, already: int, count: int, variety: float
) -> Rows:
    """Up to `count` places, best first, after the first `already`, which were picked before.

    Each pick removes its near-duplicates and lowers what resembles it.
    """
    lowered = scores.copy()
    picks = np.empty(count, np.uint32)
    for turn in range(already + count):
        best = turn if turn < already else int(np.argmax(lowered))
        if turn >= already:
            if lowered[best] == -np.inf:
                return picks[: turn - already]
            picks[turn - already] = best
        lowered[best] = -np.inf
        for other in range(len(scores)):
            titles = _overlap(title_bits[best], title_bits[other])
            foods = _overlap(food_bits[best], food_bits[other])
            if (
                titles > 0.85
                or (titles > 0.55 and foods > 0.55)
                or (titles > 0.3 and foods > 0.85)
                or (foods == 1 and _ones(food_bits[best]) >= 5)
            ):
                lowered[other] = -np.inf
            else:
                lowered[other] -= variety * titles * titles
    return picks
