"""The first stage of a search: the best few hundred of millions, from counts alone.

Each pantry food has the set of rows that it serves. Bit-sliced adders count those sets for 64 rows
per word, three times over: the foods just named, then with the other substantial foods, then with
seasonings too. Rows are sorted by size, so a block of them has a tight bound on its score, and only
rows whose counts can still beat the current top are looked at one by one.

tests/index/test_kernel.py holds the same rule in a dozen lines of NumPy.
"""

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from search.index.rowsets import Bitmap, Rows

BLOCK_WORDS = 128
BLOCK_ROWS = BLOCK_WORDS * 64
MAX_SIZE = 31
TIERS = 3
_PLANES = 6  # five bits of count, and one that stays set once the count passes them
_ROW_MASK = 0xFFFFFFFF
_ZERO, _ONE, _ALL = np.uint64(0), np.uint64(1), np.uint64(0xFFFFFFFFFFFFFFFF)

Ints = NDArray[np.int64]
Bytes = NDArray[np.uint8]


@njit(nogil=True, cache=True)
def _add_four(planes: Bitmap, a: Bitmap, b: Bitmap, c: Bitmap, d: Bitmap) -> None:
    p0, p1, p2, p3, p4, p5 = planes[0], planes[1], planes[2], planes[3], planes[4], planes[5]
    for w in range(len(a)):
        ones, twos = p0[w], p1[w]
        half = a[w] ^ b[w]
        first = (a[w] & b[w]) | (half & ones)
        ones ^= half
        half = c[w] ^ d[w]
        second = (c[w] & d[w]) | (half & ones)
        p0[w] = ones ^ half
        half = first ^ second
        fours = (first & second) | (half & twos)
        p1[w] = twos ^ half
        eights = p2[w] & fours
        p2[w] ^= fours
        sixteens = p3[w] & eights
        p3[w] ^= eights
        p5[w] |= p4[w] & sixteens
        p4[w] ^= sixteens


@njit(nogil=True, cache=True)
def _add_postings(planes: Bitmap, postings: Rows, at: int, end: int, first_row: int) -> int:
    """Counts the postings that fall in the block, and returns where the next block's begin."""
    while at < end and postings[at] < first_row + BLOCK_ROWS:
        row = np.int64(postings[at]) - first_row
        at += 1
        if row >= 0:
            carry, w = _ONE << np.uint64(row & 63), row >> 6
            for plane in range(_PLANES - 1):
                planes[plane, w] ^= carry
                carry &= ~planes[plane, w]
            planes[_PLANES - 1, w] |= carry
    return at


@njit(nogil=True, cache=True)
def _keep_at_least(alive: Bitmap, planes: Bitmap, least: int) -> None:
    p0, p1, p2, p3, p4, p5 = planes[0], planes[1], planes[2], planes[3], planes[4], planes[5]
    # count >= least exactly when count + (32 - least) carries out of five bits.
    gap = 32 - least
    m0, m1, m2 = (
        _ALL * np.uint64(gap & 1),
        _ALL * np.uint64(gap >> 1 & 1),
        _ALL * np.uint64(gap >> 2 & 1),
    )
    m3, m4 = _ALL * np.uint64(gap >> 3 & 1), _ALL * np.uint64(gap >> 4 & 1)
    for w in range(len(alive)):
        carry = p0[w] & m0
        carry = (p1[w] & m1) | (carry & (p1[w] | m1))
        carry = (p2[w] & m2) | (carry & (p2[w] | m2))
        carry = (p3[w] & m3) | (carry & (p3[w] | m3))
        carry = (p4[w] & m4) | (carry & (p4[w] | m4))
        alive[w] &= carry | p5[w]


@njit(nogil=True, cache=True, inline="always")
def _count(planes: Bitmap, tier: int, w: int, bit: np.uint64) -> int:
    total = _ZERO
    for plane in range(_PLANES):
        total |= (planes[tier, plane, w] >> bit & _ONE) << np.uint64(plane)
    return np.int64(total)  # type: ignore[return-value]


@njit(nogil=True, cache=True, inline="always")
def _score(gains: Ints, costs: Ints, named: int, solid: int, every: int, size: int) -> int:
    return int(gains[0, named] + gains[1, solid] + gains[2, every] - costs[max(size - every, 0)])


@njit(nogil=True, cache=True)
def _least_counts(
    least: Ints, most: Ints, gains: Ints, costs: Ints, smallest: int, to_beat: int
) -> bool:
    """Raises `least` to the counts without which no row of a block wins; False if none can."""
    if least[2] > most[2] or _score(gains, costs, most[0], most[1], most[2], smallest) <= to_beat:
        return False
    while _score(gains, costs, least[0], most[1], most[2], smallest) <= to_beat:
        least[0] += 1
    while _score(gains, costs, min(most[0], least[1]), least[1], most[2], smallest) <= to_beat:
        least[1] += 1
    while True:
        named, solid = min(most[0], least[2]), min(most[1], least[2])
        if _score(gains, costs, named, solid, least[2], smallest) > to_beat:
            return True
        least[2] += 1


@njit(nogil=True, cache=True)
def _prune(keys: Ints, length: int, limit: int) -> int:
    """Keeps the best `limit` keys at the front, and returns the lowest score among them."""
    low, high = keys[0] >> 32, keys[0] >> 32
    for at in range(length):
        low, high = min(low, keys[at] >> 32), max(high, keys[at] >> 32)
    tally = np.zeros(high - low + 1, np.int64)
    for at in range(length):
        tally[(keys[at] >> 32) - low] += 1
    cut, room = high, limit
    while tally[cut - low] < room:
        room -= tally[cut - low]
        cut -= 1
    kept = 0
    for at in range(length):
        score = keys[at] >> 32
        # Keys are in row order, so of equal scores the earlier rows stay.
        if score > cut or (score == cut and room > 0):
            room -= score == cut
            keys[kept] = keys[at]
            kept += 1
    return int(cut)


@njit(nogil=True, cache=True)
def top_rows(
    bitmaps: Bitmap,
    postings: Rows,
    slots: Ints,
    spans: Ints,
    tier_ends: Ints,
    extra: Bitmap,
    mask: Bitmap,
    sizes: Bytes,
    grades: Bytes,
    block_priors: Ints,
    priors: Ints,
    gains: Ints,
    costs: Ints,
    least_used: int,
    most_missing: int,
    limit: int,
) -> Rows:
    """The `limit` best rows in `mask`, in row order; ties go to the earlier row.

    Food i has the bitmap `slots[i]`, or if that is -1 the postings `spans[i]`. `tier_ends` divides
    the foods into named, substantial and minor. `extra` holds bitmaps of further named foods. A row
    scores `gains[tier, count so far]` for each tier, less `costs[missing]`, plus its grade's prior;
    gains and costs must not fall as counts rise.
    """
    planes = np.zeros((TIERS, _PLANES, BLOCK_WORDS), np.uint64)
    blank = np.zeros(BLOCK_WORDS, np.uint64)
    survivors = np.zeros(BLOCK_WORDS, np.uint64)
    cursors = spans[:, 0].copy()
    waiting = np.zeros(4, np.int64)
    least, most = np.zeros(TIERS, np.int64), np.zeros(TIERS, np.int64)
    keys = np.zeros(2 * limit, np.int64)
    found, to_beat = 0, -(1 << 20)

    for block in range(len(block_priors)):
        start, first_row = block * BLOCK_WORDS, block * BLOCK_ROWS
        stop = min(start + BLOCK_WORDS, len(mask))
        smallest = np.int64(sizes[first_row])
        largest = np.int64(sizes[min(first_row + BLOCK_ROWS, len(sizes)) - 1])
        for tier in range(TIERS):
            least[tier], most[tier] = 0, min(tier_ends[tier] + len(extra), largest)
        least[2] = max(least_used, smallest - most_missing)
        if not _least_counts(least, most, gains, costs, smallest, to_beat - block_priors[block]):
            continue
        alive, none = survivors[: stop - start], blank[: stop - start]
        for w in range(stop - start):
            alive[w] = mask[start + w]

        food, any_alive = 0, _ALL
        for tier in range(TIERS):
            counts = planes[tier]
            for plane in range(_PLANES):
                for w in range(BLOCK_WORDS):
                    counts[plane, w] = planes[tier - 1, plane, w] if tier else _ZERO
            for typed in range(len(extra) if tier == 0 else 0):
                _add_four(counts, extra[typed, start:stop], none, none, none)
            queued = 0
            while food < tier_ends[tier] or queued:
                if food < tier_ends[tier]:
                    if slots[food] >= 0:
                        waiting[queued] = slots[food]
                        queued += 1
                    else:
                        at, end = cursors[food], spans[food, 1]
                        cursors[food] = _add_postings(counts, postings, at, end, first_row)
                    food += 1
                if queued == 4 or (queued and food == tier_ends[tier]):
                    _add_four(
                        counts,
                        bitmaps[waiting[0], start:stop],
                        bitmaps[waiting[1], start:stop] if queued > 1 else none,
                        bitmaps[waiting[2], start:stop] if queued > 2 else none,
                        bitmaps[waiting[3], start:stop] if queued > 3 else none,
                    )
                    queued = 0
            if least[tier]:
                _keep_at_least(alive, counts, least[tier])
                any_alive = _ZERO
                for w in range(stop - start):
                    any_alive |= alive[w]
                if not any_alive:
                    break

        for w in range(stop - start if any_alive else 0):
            word = alive[w]
            while word:
                bit = np.uint64(trailing_zeros(word))
                word &= word - _ONE
                row = first_row + w * 64 + np.int64(bit)
                size = np.int64(sizes[row])
                every = min(_count(planes, 2, w, bit), size)
                named = min(_count(planes, 0, w, bit), size)
                solid = min(_count(planes, 1, w, bit), size)
                score = _score(gains, costs, named, solid, every, size) + priors[grades[row]]
                if score > to_beat and every >= least_used and size - every <= most_missing:
                    keys[found] = score << 32 | row
                    found += 1
                    if found == len(keys):
                        to_beat, found = _prune(keys, found, limit), limit

    if found > limit:
        _prune(keys, found, limit)
    rows = np.empty(min(found, limit), np.uint32)
    for at in range(len(rows)):
        rows[at] = keys[at] & _ROW_MASK
    return rows
