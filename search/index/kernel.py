"""The first stage of a search: the best few hundred of millions, from counts alone.

Each pantry food has the set of rows that it serves. Bit-sliced adders count those sets for 64 rows
per word, tier upon tier: the foods just named, the other substantial foods, seasonings, and stated
staples. Rows are sorted by size, so a block of them has a tight bound on its score, and only rows
whose counts can still beat the current top are looked at one by one.

tests/index/test_kernel.py holds the same rule in a dozen lines of NumPy.
"""

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from search.index.rowsets import BLOCK_ROWS, BLOCK_WORDS, Bitmap, Rows

NAMED, SOLID, MINOR, STAPLE = range(4)
TIERS = 4
_PLANES = 6  # five bits of count, and one that stays set once the count passes them
_ROW_MASK = 0xFFFFFFFF
_ZERO, _ONE, _ALL = np.uint64(0), np.uint64(1), np.uint64(0xFFFFFFFFFFFFFFFF)

Ints = NDArray[np.int64]
Slots = NDArray[np.int32]
Bytes = NDArray[np.uint8]


@njit(nogil=True, cache=True, inline="always")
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


@njit(nogil=True, cache=True, inline="always")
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


@njit(nogil=True, cache=True, inline="always")
def _keep_at_least(alive: Bitmap, planes: Bitmap, least: int) -> bool:
    """Clears the rows with a lower count, and says whether any are left."""
    p0, p1, p2, p3, p4, p5 = planes[0], planes[1], planes[2], planes[3], planes[4], planes[5]
    # count >= least exactly when count + (32 - least) carries out of five bits.
    gap = 32 - least
    m0, m1, m2 = (
        _ALL * np.uint64(gap & 1),
        _ALL * np.uint64(gap >> 1 & 1),
        _ALL * np.uint64(gap >> 2 & 1),
    )
    m3, m4 = _ALL * np.uint64(gap >> 3 & 1), _ALL * np.uint64(gap >> 4 & 1)
    left = _ZERO
    for w in range(len(alive)):
        carry = p0[w] & m0
        carry = (p1[w] & m1) | (carry & (p1[w] | m1))
        carry = (p2[w] & m2) | (carry & (p2[w] | m2))
        carry = (p3[w] & m3) | (carry & (p3[w] | m3))
        carry = (p4[w] & m4) | (carry & (p4[w] | m4))
        alive[w] &= carry | p5[w]
        left |= alive[w]
    return bool(left)


@njit(nogil=True, cache=True, inline="always")
def _count(planes: Bitmap, tier: int, w: int, bit: np.uint64) -> int:
    total = _ZERO
    for plane in range(_PLANES):
        total |= (planes[tier, plane, w] >> bit & _ONE) << np.uint64(plane)
    return np.int64(total)  # type: ignore[return-value]


@njit(nogil=True, cache=True, inline="always")
def _ceiling(
    tier: int, count: int, foods: Ints, gains: Ints, costs: Ints, smallest: int, largest: int
) -> int:
    """The best score in a block for a row with that count at that tier."""
    total = most = 0
    for other in range(TIERS):
        most = min(count + max(foods[other] - foods[tier], 0), foods[other], largest)
        total += gains[other, most]
    return int(total - costs[max(smallest - most, 0)])


@njit(nogil=True, cache=True, inline="always")
def _raise_least(
    least: Ints, foods: Ints, gains: Ints, costs: Ints, smallest: int, largest: int, to_beat: int
) -> bool:
    """Raises `least` to the counts without which no row of a block wins; False if none can."""
    for tier in range(TIERS):
        most = min(foods[tier], largest)
        while (
            least[tier] <= most
            and _ceiling(tier, least[tier], foods, gains, costs, smallest, largest) <= to_beat
        ):
            least[tier] += 1
        if least[tier] > most:
            return False
    return True


@njit(nogil=True, cache=True, inline="always")
def _add_bitmaps(planes: Bitmap, bitmaps: Bitmap, slots: Ints, start: int, blank: Bitmap) -> None:
    stop, last = start + len(blank), len(slots) - 1
    for at in range(0, len(slots), 4):
        _add_four(
            planes,
            bitmaps[slots[at], start:stop],
            bitmaps[slots[at + 1], start:stop] if at + 1 <= last else blank,
            bitmaps[slots[at + 2], start:stop] if at + 2 <= last else blank,
            bitmaps[slots[at + 3], start:stop] if at + 3 <= last else blank,
        )


@njit(nogil=True, cache=True)
def _divide(numbers: Ints, tier_ends: Ints, slots: Slots, starts: Ints) -> tuple[Ints, Ints, Ints]:
    """The foods' bitmap slots, the spans of the rest's postings, and where each tier's begin."""
    dense, spans = np.empty(len(numbers), np.int64), np.empty((len(numbers), 2), np.int64)
    begins = np.zeros((TIERS + 1, 2), np.int64)
    food = bitmaps = lists = 0
    for tier in range(TIERS):
        for number in numbers[food : tier_ends[tier]]:
            if slots[number] >= 0:
                dense[bitmaps] = slots[number]
                bitmaps += 1
            elif starts[number] < starts[number + 1]:
                spans[lists, 0], spans[lists, 1] = starts[number], starts[number + 1]
                lists += 1
        food = tier_ends[tier]
        begins[tier + 1, 0], begins[tier + 1, 1] = bitmaps, lists
    return dense, spans, begins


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
    slots: Slots,
    bitmaps: Bitmap,
    starts: Ints,
    postings: Rows,
    numbers: Ints,
    tier_ends: Ints,
    extra: Bitmap,
    mask: Bitmap,
    sizes: Bytes,
    grades: Bytes,
    block_grades: NDArray[np.bool_],
    priors: Ints,
    gains: Ints,
    costs: Ints,
    least_used: int,
    most_missing: int,
    limit: int,
) -> Rows:
    """The `limit` best rows in `mask`, in row order; ties go to the earlier row.

    The first four arguments are a RowSets. `numbers` are the pantry's sets in it, which `tier_ends`
    divides into tiers; `extra` holds bitmaps of further named foods. A row scores its grade's
    prior, plus `gains[tier, count so far]` for each tier, less `costs[missing]`. Gains and costs
    must not fall as counts rise. Staples do not count towards `least_used`.
    """
    dense, spans, begins = _divide(numbers, tier_ends, slots, starts)
    foods = begins[1:, 0] + begins[1:, 1] + len(extra)
    extra_slots = np.arange(len(extra))
    # A tier with no foods of its own shares the counts of the one before it.
    home = np.zeros(TIERS, np.int64)
    for tier in range(1, TIERS):
        home[tier] = tier if foods[tier] > foods[tier - 1] else home[tier - 1]
    planes = np.zeros((TIERS, _PLANES, BLOCK_WORDS), np.uint64)
    zeros, survivors = np.zeros(BLOCK_WORDS, np.uint64), np.zeros(BLOCK_WORDS, np.uint64)
    least = np.zeros(TIERS, np.int64)
    keys = np.empty(2 * limit, np.int64)
    found, to_beat = 0, -(1 << 20)

    for block in range(len(block_grades)):
        start, first_row = block * BLOCK_WORDS, block * BLOCK_ROWS
        words = min(BLOCK_WORDS, len(mask) - start)
        smallest = int(np.int64(sizes[first_row]))
        largest = int(np.int64(sizes[min(first_row + BLOCK_ROWS, len(sizes)) - 1]))
        prior, worst = -(1 << 20), 1 << 20
        for grade in range(len(priors)):
            if block_grades[block, grade]:
                prior, worst = max(prior, priors[grade]), min(worst, priors[grade])
        least[NAMED], least[SOLID], least[MINOR] = 0, 0, least_used
        least[STAPLE] = max(smallest - most_missing, 0)
        if not _raise_least(least, foods, gains, costs, smallest, largest, to_beat - prior):
            continue
        alive, blank, left = survivors[:words], zeros[:words], _ZERO
        for w in range(words):
            alive[w] = mask[start + w]
            left |= alive[w]

        is_open = left != _ZERO
        for tier in range(TIERS):
            if not is_open or not foods[tier]:
                continue
            counts = planes[home[tier]]
            if home[tier] == tier:
                before = planes[home[tier - 1]] if tier else counts
                for plane in range(_PLANES):
                    for w in range(BLOCK_WORDS):
                        counts[plane, w] = before[plane, w] if tier else _ZERO
                if tier == NAMED:
                    _add_bitmaps(counts, extra, extra_slots, start, blank)
                own = dense[begins[tier, 0] : begins[tier + 1, 0]]
                _add_bitmaps(counts, bitmaps, own, start, blank)
                for at in range(begins[tier, 1], begins[tier + 1, 1]):
                    spans[at, 0] = _add_postings(
                        counts, postings, spans[at, 0], spans[at, 1], first_row
                    )
            if least[tier]:
                is_open = _keep_at_least(alive, counts, least[tier])

        for w in range(words if is_open else 0):
            word = alive[w]
            while word:
                bit = np.uint64(trailing_zeros(word))  # type: ignore[call-arg]
                word &= word - _ONE
                row = first_row + w * 64 + np.int64(bit)
                # Most blocks are of one size and grade, which spares two reads from far memory.
                size = smallest if smallest == largest else np.int64(sizes[row])
                score = prior if prior == worst else priors[grades[row]]
                count = used = 0
                for tier in range(TIERS):
                    if home[tier] == tier and foods[tier]:
                        count = min(_count(planes, tier, w, bit), size)
                    score += gains[tier, count]
                    used = count if tier == MINOR else used
                score -= costs[size - count]
                if score > to_beat and used >= least_used and size - count <= most_missing:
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
