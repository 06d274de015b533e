"""Numbered sets of rows: a bitmap for each large set, sorted postings for each small one."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Bitmap = NDArray[np.uint64]
Rows = NDArray[np.uint32]

# The kernel takes rows a block at a time, and counts up to MAX_SIZE.
BLOCK_WORDS = 128
BLOCK_ROWS = BLOCK_WORDS * 64
MAX_SIZE = 31
# Counting a posting costs about as much as counting 256 bits of a bitmap.
_ROWS_PER_POSTING = 256


def word_count(rows: int) -> int:
    return (rows + 63) // 64


def pack(flags: NDArray[np.bool_]) -> Bitmap:
    packed = np.zeros(word_count(len(flags)) * 8, np.uint8)
    packed[: (len(flags) + 7) // 8] = np.packbits(flags, bitorder="little")
    return packed.view(np.uint64)


def rows_of(bitmap: Bitmap) -> NDArray[np.intp]:
    return np.flatnonzero(np.unpackbits(bitmap.view(np.uint8), bitorder="little"))


def holds(bitmap: Bitmap, rows: Rows) -> NDArray[np.bool_]:
    return np.asarray(bitmap[rows >> 6] >> (rows & 63) & 1, np.bool_)


def include(bitmap: Bitmap, rows: Rows) -> Bitmap:
    np.bitwise_or.at(bitmap, rows >> 6, np.uint64(1) << (rows & 63))
    return bitmap


def count(bitmap: Bitmap) -> int:
    return int(np.bitwise_count(bitmap).sum())


class RowSets(NamedTuple):
    # Each set's place among the bitmaps, or -1.
    slots: NDArray[np.int32]
    bitmaps: Bitmap
    starts: NDArray[np.int64]
    postings: Rows

    @classmethod
    def build(cls, sets: Iterable[NDArray[np.integer]], rows: int) -> RowSets:
        slots, lengths = [], [0]
        bitmaps: list[Bitmap] = []
        postings = [np.empty(0, np.uint32)]
        for members in sets:
            is_large = len(members) * _ROWS_PER_POSTING > rows
            slots.append(len(bitmaps) if is_large else -1)
            lengths.append(0 if is_large else len(members))
            if is_large:
                flags = np.zeros(rows, np.bool_)
                flags[members] = True
                bitmaps.append(pack(flags))
            elif len(members):
                postings.append(np.sort(members).astype(np.uint32))
        return cls(
            np.array(slots, np.int32),
            np.array(bitmaps, np.uint64).reshape(len(bitmaps), word_count(rows)),
            np.cumsum(lengths, dtype=np.int64),
            np.concatenate(postings),
        )

    def counts_within(self, mask: Bitmap, numbers: NDArray[np.intp]) -> NDArray[np.int64]:
        """For each of these sets, how many of its rows the mask has."""
        flags = np.unpackbits(mask.view(np.uint8), bitorder="little")
        counts, starts = np.zeros(len(numbers), np.int64), self.starts.tolist()
        for at, number in enumerate(numbers.tolist()):
            if (slot := self.slots[number]) >= 0:
                counts[at] = count(self.bitmaps[slot] & mask)
            elif (start := starts[number]) < (end := starts[number + 1]):
                counts[at] = np.count_nonzero(flags.take(self.postings[start:end]))
        return counts

    def union(self, numbers: Iterable[int]) -> Bitmap:
        result = np.zeros(self.bitmaps.shape[1], np.uint64)
        for number in numbers:
            if (slot := self.slots[number]) >= 0:
                result |= self.bitmaps[slot]
            else:
                include(result, self.postings[self.starts[number] : self.starts[number + 1]])
        return result
