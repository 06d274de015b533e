"""The second stage of a search: each candidate's full score, from its own ingredients."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from search.foods.coverage import Match
from search.index.columns import ENDS_NEED, FOOD_MASK, MAIN, OPTIONAL, SHARE_SHIFT
from search.index.rowsets import Rows

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

# BM25's constants, as in rank-bm25's BM25Okapi.
K1, B, EPSILON = 1.5, 0.75, 0.25
_USED, _BM25 = 0.75, 0.25
# Past plenty, more counts for this little: twelve foods make no better a dinner than six.
BEYOND_PLENTY = 0.35

_NONE, _SWAP, _STAPLE = int(Match.NONE), int(Match.SWAP), int(Match.STAPLE)
# By Match: the share of a food's worth that it earns in that capacity.
_CREDIT = np.array([0.0, 0.3, 0.85, 1.0, 0.0])
_OPTIONAL_CREDIT, _MAIN_CREDIT = 0.3, 1.25
# A swap costs this share of buying the real thing.
_SWAP_COST = 0.6
# A missing food costs this much more if it is a main ingredient, and by its share of the weight.
_MAIN_COST, _SHARE_COST = 0.55, 0.9
EASY_SHOPPING, LONG_LIST_COST = 2, 0.8

TERMS = np.dtype(
    [
        ("score", "f8"),
        ("bm25", "f8"),
        # Pantry foods that it needs, and needs that must be bought.
        ("used", "i4"),
        ("missing", "i4"),
    ]
)


def idf(recipes_with: Ints, recipes: int) -> Floats:
    """As BM25Okapi has it: a food in most recipes gets a floor in place of a negative value."""
    values: Floats = np.log(recipes - recipes_with + 0.5) - np.log(recipes_with + 0.5)
    seen = recipes_with > 0
    values[values < 0] = EPSILON * values[seen].mean() if seen.any() else 0
    return values


@njit(nogil=True, cache=True)
def score_rows(
    records: NDArray[Any],
    entries: Rows,
    typed_hits: Ints,
    match: NDArray[np.uint8],
    by: NDArray[np.int32],
    price: Floats,
    worth: Floats,
    pantry_idf: Floats,
    priors: Floats,
    plenty: float,
    mean_idf: float,
    mean_length: float,
    out: NDArray[Any],
) -> None:
    """Fills `out`. `match`, `by` and `price` go by food number; `worth` by place in the pantry.

    A row that names a typed food is taken to lack none of its unread lines; its Hit has the truth.
    """
    earned = np.zeros(len(worth))
    last_row, last_need, last_term = np.full((3, len(worth)), -1)
    for at in range(len(records)):
        # Reading ahead lets the memory fetch many rows' entries at once.
        out[at].used = entries[records[at].first_entry] if records[at].entry_count else 0
    for at in range(len(records)):
        record, result = records[at], out[at]
        total, used = float(typed_hits[at]), typed_hits[at]
        cost = terms = 0.0
        missing = unread = 0
        best, best_food, cheapest = _NONE, 0, np.inf
        for place in range(record.first_entry, record.first_entry + record.entry_count):
            entry = entries[place]
            food = np.int64(entry & FOOD_MASK)
            if match[food] > best:
                best, best_food = match[food], food
            cheapest = min(cheapest, price[food])
            if not entry & ENDS_NEED:
                continue
            is_optional = entry & OPTIONAL != 0
            cheapest += _SHARE_COST / 255 * (entry >> SHARE_SHIFT & 255)
            cheapest += _MAIN_COST if entry & MAIN else 0.0
            if best == _NONE and not is_optional:
                may_be_typed = food == len(match) - 1 and typed_hits[at] > 0
                unread += may_be_typed
                missing += not may_be_typed
                cost += 0.0 if may_be_typed and unread <= typed_hits[at] else cheapest
            elif best != _NONE and best != _STAPLE and not (best == _SWAP and is_optional):
                owner = by[best_food]
                if last_row[owner] != at:
                    last_row[owner], earned[owner] = at, 0.0
                if last_need[owner] != at and not is_optional:
                    last_need[owner] = at
                    used += 1
                credit = _CREDIT[best] * worth[owner]
                credit *= _OPTIONAL_CREDIT if is_optional else _MAIN_CREDIT if entry & MAIN else 1
                # A food that serves twice, as juice and zest, earns once.
                total += max(credit - earned[owner], 0.0)
                earned[owner] = max(credit, earned[owner])
                if best == _SWAP:
                    cost += _SWAP_COST * cheapest
                elif last_term[owner] != at:
                    last_term[owner] = at
                    terms += pantry_idf[owner]
            best, cheapest = _NONE, np.inf
        bm25 = terms * (K1 + 1) / (1 + K1 * (1 - B + B * record.food_count / mean_length))
        # In a small corpus one food's idf can be negative, or dwarf the rest.
        gain = _USED * total + _BM25 * min(max(bm25 / mean_idf, 0.0), 1.5 * total)
        if total > plenty:
            gain *= (plenty + (total - plenty) * BEYOND_PLENTY) / total
        cost += LONG_LIST_COST * max(missing - EASY_SHOPPING, 0)
        result.score, result.bm25 = gain - cost + priors[record.grade], bm25
        result.used, result.missing = used, missing


@njit(nogil=True, cache=True)
def tally_missing(records: NDArray[Any], entries: Rows, match: NDArray[np.uint8]) -> Ints:
    """By food number, how many of these rows lack it. Of alternatives, each counts."""
    tally = np.zeros(len(match), np.int64)
    for record in records:
        first, is_covered = np.int64(record.first_entry), False
        for place in range(record.first_entry, record.first_entry + record.entry_count):
            entry = entries[place]
            is_covered = is_covered or match[entry & FOOD_MASK] != _NONE
            if entry & ENDS_NEED:
                if not is_covered and not entry & OPTIONAL:
                    for lacking in entries[first : place + 1]:
                        tally[lacking & FOOD_MASK] += 1
                first, is_covered = place + 1, False
    return tally
