"""The second stage of a search: each candidate's full score, from its own ingredients."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from search.foods.coverage import Match
from search.index.columns import DEFINING, ENDS_NEED, FOOD_MASK, MAIN, OPTIONAL, SHARE_SHIFT
from search.index.rowsets import Rows

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

# BM25's constants, as in rank-bm25's BM25Okapi.
K1, B, EPSILON = 1.5, 0.75, 0.25
_USED, _BM25 = 1.0, 0.25
# Past plenty, more counts for this little: twelve foods make no better a dinner than six.
BEYOND_PLENTY = 0.35

_NONE, _SWAP, _EXACT, _STAPLE = map(int, (Match.NONE, Match.SWAP, Match.EXACT, Match.STAPLE))
# The share of its worth that a food earns as a swap, and in an optional line.
_SWAP_CREDIT = 0.3
_OPTIONAL_CREDIT = 0.3
# Added to that share for a main ingredient, and for one that defines the dish.
_MAIN_CREDIT = 0.2
_DEFINING_CREDIT = 0.1
# A missing food costs this much more for each of the same, and by its share of the weight.
_MAIN_COST = 1.1
_DEFINING_COST = 1.1
_SHARE_COST = 0.5
# A swap costs this share of buying the real thing, unless that defines the dish.
_SWAP_COST = 0.6
# More than this to buy is a shopping trip, which costs once and then for each further food.
EASY_SHOPPING = 2
TRIP_COST = 3.0
LONG_LIST_COST = 0.4
# What is only loosely covered may yet mean a purchase, and counts towards a trip by this much.
_DOUBT = 1.5
# For each food by which a dish falls short of using enough of the pantry.
SHORTFALL_COST = 6.0
# Whoever asks is hungry today, so a dish that is not ready until tomorrow sinks.
_OVERNIGHT_MINUTES, _OVERNIGHT_COST = 12 * 60, 2.0
# Rows whose entries the memory is asked for at once.
_READ_AHEAD = 128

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


@njit(nogil=True, cache=True, inline="always")
def _cost(entry: int, price: float) -> float:
    price += _SHARE_COST / 255 * (entry >> SHARE_SHIFT & 255)
    return price + _MAIN_COST * (entry & MAIN != 0) + _DEFINING_COST * (entry & DEFINING != 0)


@njit(nogil=True, cache=True, inline="always")
def _fit(entry: int, match: int, as_kind: float) -> float:
    if entry & OPTIONAL:
        return _OPTIONAL_CREDIT
    if match == _SWAP:
        return 0.0 if entry & DEFINING else _SWAP_CREDIT
    return 1.0 if match == _EXACT else as_kind


@njit(nogil=True, cache=True, inline="always")
def _prominence(entry: int) -> float:
    return 1 + _MAIN_CREDIT * (entry & MAIN != 0) + _DEFINING_CREDIT * (entry & DEFINING != 0)


@njit(nogil=True, cache=True)
def score_rows(
    records: NDArray[Any],
    entries: Rows,
    typed_hits: Ints,
    match: NDArray[np.uint8],
    by: NDArray[np.int32],
    price: Floats,
    as_kind: Floats,
    worth: Floats,
    favour: Floats,
    pantry_idf: Floats,
    priors: Floats,
    enough: float,
    plenty: float,
    mean_idf: float,
    mean_length: float,
    out: NDArray[Any],
) -> None:
    """Fills `out`. From `match` to `as_kind` go by food number, then three by pantry place.

    A row that names a typed food is taken to lack none of its unread lines; its Hit has the truth.
    """
    earned, counted = np.zeros((2, len(worth)))
    last_row, last_need, last_term = np.full((3, len(worth)), -1)
    for at in range(len(records)):
        # Reading ahead lets the memory fetch many rows' entries at once.
        out[at].used = entries[records[at].first_entry] if records[at].entry_count else 0
    for at in range(len(records)):
        record, result = records[at], out[at]
        total = sure = float(typed_hits[at])
        cost = terms = doubt = 0.0
        used, missing, unread = typed_hits[at], 0, 0
        best, best_food, cheapest = _NONE, 0, np.inf
        for place in range(record.first_entry, record.first_entry + record.entry_count):
            entry = entries[place]
            food = int(entry & FOOD_MASK)
            if match[food] > best:
                best, best_food = match[food], food
            cheapest = min(cheapest, price[food])
            if not entry & ENDS_NEED:
                continue
            is_optional = entry & OPTIONAL != 0
            if best == _NONE and is_optional:
                cost += _DEFINING_COST if entry & DEFINING else 0.0
            elif best == _NONE:
                may_be_typed = food == len(match) - 1 and typed_hits[at] > 0
                unread += may_be_typed
                missing += not may_be_typed
                if not may_be_typed or unread > typed_hits[at]:
                    cost += _cost(entry, cheapest)
            elif best != _STAPLE and not (best == _SWAP and is_optional):
                owner = by[best_food]
                if last_row[owner] != at:
                    last_row[owner], earned[owner], counted[owner] = at, 0.0, 0.0
                if last_need[owner] != at and not is_optional:
                    last_need[owner] = at
                    used += 1
                fit = _fit(entry, best, as_kind[best_food])
                credit = fit * worth[owner] * _prominence(entry)
                # A food that serves twice, as juice and zest, earns once.
                total += max(credit - earned[owner], 0.0)
                sure += max(fit - counted[owner], 0.0)
                cost -= max(fit - counted[owner], 0.0) * favour[owner]
                earned[owner], counted[owner] = max(credit, earned[owner]), max(fit, counted[owner])
                doubt += 0.0 if is_optional else min(_DOUBT * (1 - fit), 1.0)
                if best == _SWAP:
                    cost += _cost(entry, cheapest) * (1.0 if entry & DEFINING else _SWAP_COST)
                elif last_term[owner] != at:
                    last_term[owner] = at
                    terms += pantry_idf[owner]
            best, cheapest = _NONE, np.inf
        bm25 = terms * (K1 + 1) / (1 + K1 * (1 - B + B * record.food_count / mean_length))
        # In a small corpus one food's idf can be negative, or dwarf the rest.
        gain = _USED * total + _BM25 * min(max(bm25 / mean_idf, 0.0), 1.5 * total)
        if total > plenty:
            gain *= (plenty + (total - plenty) * BEYOND_PLENTY) / total
        excess = max(missing + doubt - EASY_SHOPPING, 0.0)
        cost += TRIP_COST * min(excess, 1.0) + LONG_LIST_COST * excess
        cost += SHORTFALL_COST * max(enough - sure, 0.0)
        cost += _OVERNIGHT_COST * (record.minutes >= _OVERNIGHT_MINUTES)
        result.score, result.bm25 = gain - cost + priors[record.grade], bm25
        result.used, result.missing = used, missing


@njit(nogil=True, cache=True)
def count_needs(
    rows: Rows, records: NDArray[Any], entries: Rows, typed_hits: Ints, match: NDArray[np.uint8]
) -> tuple[NDArray[np.bool_], NDArray[np.int32]]:
    """Whether each row uses the pantry, and how much it lacks: scoring's counts, at a tenth of
    the cost, for when there are a million rows."""
    uses, missing = typed_hits > 0, np.zeros(len(rows), np.int32)
    for first in range(0, len(rows), _READ_AHEAD):
        batch = range(first, min(first + _READ_AHEAD, len(rows)))
        for at in batch:
            record = records[rows[at]]
            missing[at] = entries[record.first_entry] if record.entry_count else 0
        for at in batch:
            record = records[rows[at]]
            forgiven = len(match) - 1 if typed_hits[at] else -1
            best = lacking = using = 0
            for place in range(record.first_entry, record.first_entry + record.entry_count):
                entry = entries[place]
                food = int(entry & FOOD_MASK)
                best = max(best, match[food])
                is_needed = entry & (ENDS_NEED | OPTIONAL) == ENDS_NEED
                lacking += is_needed & (best == _NONE) & (food != forgiven)
                using |= is_needed & (best != _NONE) & (best != _STAPLE)
                best *= entry & ENDS_NEED == 0
            uses[at] |= using > 0
            missing[at] = lacking
    return uses, missing


@njit(nogil=True, cache=True)
def tally_missing(records: NDArray[Any], entries: Rows, match: NDArray[np.uint8]) -> Ints:
    """By food number, how many of these rows lack it. Of alternatives, each counts."""
    tally = np.zeros(len(match), np.int64)
    for record in records:
        first, is_covered = int(record.first_entry), False
        for place in range(record.first_entry, record.first_entry + record.entry_count):
            entry = entries[place]
            is_covered = is_covered or match[entry & FOOD_MASK] != _NONE
            if entry & ENDS_NEED:
                if not is_covered and not entry & OPTIONAL:
                    for lacking in entries[first : place + 1]:
                        tally[lacking & FOOD_MASK] += 1
                first, is_covered = place + 1, False
    return tally
