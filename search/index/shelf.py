"""A source's recipes as they were read, compressed in small blocks for reading at random."""

import mmap
import threading
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np
import zstandard

from search.recipe import Recipe

BLOCK = 16
_BLOCKS, _OFFSETS = "recipes.zst", "offsets.npy"
_split = msgspec.msgpack.Decoder(list[msgspec.Raw]).decode
_decode = msgspec.msgpack.Decoder(Recipe).decode


class _PerThread(threading.local):
    """Making a decompressor takes about as long as a block does, and threads cannot share one."""

    def __init__(self) -> None:
        self.decompress = zstandard.ZstdDecompressor().decompress


_per_thread = _PerThread()


def write_shelf(folder: Path, recipes: Iterable[Recipe]) -> None:
    compress = zstandard.ZstdCompressor(write_checksum=True).compress
    offsets = [0]
    remaining = iter(recipes)
    with (folder / _BLOCKS).open("wb") as file:
        while block := list(islice(remaining, BLOCK)):
            offsets.append(offsets[-1] + file.write(compress(msgspec.msgpack.encode(block))))
    np.save(folder / _OFFSETS, np.array(offsets, np.int64))


class Shelf:
    def __init__(self, folder: Path) -> None:
        self._offsets = np.asarray(np.load(folder / _OFFSETS, mmap_mode="r"))
        with (folder / _BLOCKS).open("rb") as file:
            self._blocks = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    @property
    def block_count(self) -> int:
        return len(self._offsets) - 1

    def _block(self, number: int) -> list[msgspec.Raw]:
        start, end = self._offsets[number : number + 2]
        return _split(_per_thread.decompress(self._blocks[start:end]))

    def verify(self) -> None:
        """Raises ZstdError if any block fails its checksum."""
        for number in range(self.block_count):
            self._block(number)

    def __getitem__(self, position: int) -> Recipe:
        number, at = divmod(position, BLOCK)
        return _decode(self._block(number)[at])

    def read(self, blocks: range) -> Iterator[Recipe]:
        for number in blocks:
            yield from map(_decode, self._block(number))

    def __iter__(self) -> Iterator[Recipe]:
        return self.read(range(self.block_count))
