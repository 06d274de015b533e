"""One source's recipes in searchable form. Immutable, and memory-mapped when on disk."""

import mmap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from search.foods.coverage import Match, Reach
from search.index.columns import (
    ENDS_NEED,
    FOOD_MASK,
    LABELS,
    OPTIONAL,
    ROW,
    WORD_BITS,
    Chunk,
    category_bits,
    staple_flags,
)
from search.index.identity import Ids
from search.index.rowsets import BLOCK_ROWS, MAX_SIZE, Bitmap, Rows, RowSets
from search.index.standing import GRADES
from search.recipe import Recipe

Arrays = dict[str, NDArray[Any]]
Named = Iterator[tuple[str, NDArray[Any]]]

# Bounds the memory that one sparse product takes.
_CELLS_PER_PRODUCT = 30_000_000
_SELDOM_READ = ("holding", "may_serve")


class Recipes(Protocol):
    def __getitem__(self, position: int, /) -> Recipe: ...
    def __iter__(self) -> Iterator[Recipe]: ...


class TextSearch(Protocol):
    def by_title(self, query: str, limit: int) -> list[int]:
        """Positions of recipes, best first."""

    def naming(self, food: str) -> list[int]:
        """Positions of recipes whose title or unresolved lines name an unknown food."""


@dataclass(eq=False)
class Segment:
    name: str
    recipes: Recipes
    text: TextSearch
    arrays: Arrays

    def __post_init__(self) -> None:
        arrays = self.arrays
        for array in arrays.values():
            # Compiled code is specialised on this, and mapped arrays are read-only.
            array.flags.writeable = False
        self.rows, self.entries = arrays["rows"], arrays["entries"]
        # By food: the rows that it serves; the same with swaps; the rows that hold it at all.
        # After its foods, `may_serve` has the rows with a slack above 0, above 1 and so on.
        self.serves, self.may_serve, self.holding, self.labelled = (
            RowSets(*(arrays[f"{family}.{part}"] for part in RowSets._fields))
            for family in ("serves", "may_serve", "holding", "labelled")
        )
        self._title_text, self._title_starts = (
            arrays["title_text"].data,
            arrays["title_starts"].data,
        )
        self.category_bits = category_bits(arrays["categories"].tolist())
        self.cuisines: list[str] = arrays["cuisines"].tolist()
        # Every search asks again for the same pantry's unknown foods.
        text, row_by_position = self.text, arrays["row_by_position"]
        self.naming = lru_cache(1024)(
            lambda food: row_by_position[np.array(text.naming(food), int)]
        )

    def __len__(self) -> int:
        return len(self.rows)

    def page_in(self) -> None:
        """A search reads a few hundred scattered places, and a page fault at each outweighs it."""
        for name, array in self.arrays.items():
            if array.size and not name.startswith(_SELDOM_READ):
                array.reshape(-1).view(np.uint8)[:: mmap.PAGESIZE].max()

    def in_categories(self, names: Iterable[str]) -> Bitmap:
        """A name that the operator has since withdrawn has no rows."""
        bits = self.category_bits
        return self.labelled.union(bits[name] for name in names if name in bits)

    def of_cuisines(self, names: Iterable[str]) -> Bitmap:
        first, known = len(LABELS) + len(self.category_bits), self.cuisines
        return self.labelled.union(first + known.index(name) for name in names if name in known)

    def labels_of(self, record: Any) -> tuple[list[str], str | None]:
        """A row's categories and cuisine."""
        labels = int(record["labels"]) | int(record["more_labels"]) << WORD_BITS
        categories = [name for name, bit in self.category_bits.items() if labels >> bit & 1]
        return categories, self.cuisines[n - 1] if (n := int(record["cuisine"])) else None

    def title(self, position: int) -> str:
        starts = self._title_starts
        return str(self._title_text[starts[position] : starts[position + 1]], "utf-8")

    def recipe(self, row: int) -> Recipe:
        return self.recipes[int(self.rows[row]["position"])]

    def rows_at(self, positions: list[int]) -> Rows:
        rows: Rows = self.arrays["row_by_position"][np.array(positions, np.intp)]
        return rows

    def row_of(self, recipe_id: int) -> int | None:
        ids = self.arrays["sorted_ids"]
        at = ids.searchsorted(np.uint64(recipe_id))
        return int(self.arrays["row_by_id"][at]) if at < len(ids) and ids[at] == recipe_id else None


def save_arrays(folder: Path, arrays: Iterable[tuple[str, NDArray[Any]]]) -> None:
    for name, array in arrays:
        np.save(folder / f"{name}.npy", array)


def map_arrays(folder: Path) -> Arrays:
    paths = [path for path in folder.iterdir() if path.suffix == ".npy"]
    return {path.stem: np.asarray(np.load(path, mmap_mode="r")) for path in paths}


def assemble(chunks: list[Chunk], ids: Ids, reach: Reach) -> Named:
    """A segment's arrays, one at a time so that they need not all be in memory."""
    rows = np.concatenate([chunk.rows for chunk in chunks], dtype=ROW)
    counts = rows["entry_count"].astype(np.int64)
    rows["id"], rows["position"] = ids, np.arange(len(rows))
    rows["first_entry"] = np.cumsum(counts) - counts
    # Ids are hashes, so equals are in a fair order that does not depend on the file's.
    rows = rows.take(np.lexsort((rows["id"], rows["grade"], rows["size"])))
    row_by_position = np.argsort(rows["position"]).astype(np.uint32)
    yield "row_by_position", row_by_position
    yield from _headings(chunks)
    yield from _row_arrays(rows)
    yield from _labelled(rows, chunks[0].categories, chunks[0].cuisines)
    slack = np.ascontiguousarray(rows["slack"])
    del rows
    entries = np.concatenate([chunk.entries for chunk in chunks])
    yield "entries", entries
    yield from _serving(entries, np.repeat(row_by_position, counts), slack, reach)
    yield from _holding(chunks, row_by_position, reach)


def _headings(chunks: list[Chunk]) -> Named:
    """By position."""
    lengths = np.concatenate([[0], *(chunk.title_lengths for chunk in chunks)])
    yield "title_starts", np.cumsum(lengths, dtype=np.int64)
    yield "title_text", np.frombuffer(b"".join(chunk.titles for chunk in chunks), np.uint8)
    yield "is_timed", np.concatenate([chunk.is_timed for chunk in chunks])


def _row_arrays(rows: NDArray[Any]) -> Named:
    yield "rows", rows
    row_by_id = np.argsort(rows["id"]).astype(np.uint32)
    yield "row_by_id", row_by_id
    yield "sorted_ids", rows["id"][row_by_id]
    block_grades = np.zeros((-(-len(rows) // BLOCK_ROWS), GRADES), np.bool_)
    block_grades[np.arange(len(rows)) // BLOCK_ROWS, rows["grade"]] = True
    yield "block_grades", block_grades
    yield "total_foods", np.array([rows["food_count"].sum(dtype=np.int64)])
    for column in ("size", "grade", "minutes", "calories"):
        yield column, np.ascontiguousarray(rows[column])


def _labelled(rows: NDArray[Any], categories: tuple[str, ...], cuisines: tuple[str, ...]) -> Named:
    """A set of rows for each label, then each category, then each cuisine."""
    yield "categories", np.array(categories)
    yield "cuisines", np.array(cuisines)
    *words, cuisine = (rows[name].copy() for name in ("labels", "more_labels", "cuisine"))
    places = (divmod(bit, WORD_BITS) for bit in range(len(LABELS) + len(categories)))
    sets = chain(
        (np.flatnonzero(words[word] >> bit & 1) for word, bit in places),
        (np.flatnonzero(cuisine == number + 1) for number in range(len(cuisines))),
    )
    yield from _named("labelled", RowSets.build(sets, len(rows)))


def _serving(entries: Rows, entry_rows: Rows, slack: NDArray[np.uint8], reach: Reach) -> Named:
    foods, entry_foods = reach.lexicon.foods, entries & FOOD_MASK
    shape = (len(foods) + 1, len(slack))
    yield "recipes_with", _matrix(entry_foods, entry_rows, shape).getnnz(axis=1).astype(np.int64)

    # A need that a staple can meet, or an optional one, is no reason to offer a recipe.
    ends = (entries & ENDS_NEED) > 0
    need = np.cumsum(ends, dtype=np.int32) - ends
    is_free = np.zeros(len(entries) + 1, np.bool_)
    is_free[need[staple_flags(reach)[entry_foods] | ((entries & OPTIONAL) > 0)]] = True
    counted = ~is_free[need]
    needed = _matrix(entry_foods[counted], entry_rows[counted], shape)

    def served(least: Match) -> Iterator[NDArray[np.int32]]:
        reached = [numbers[matches >= least] for numbers, matches in map(reach.of, foods)]
        return _unions(reached, needed)

    slacks = (np.flatnonzero(slack > level) for level in range(MAX_SIZE))
    yield from _named("serves", RowSets.build(served(Match.KIND), len(slack)))
    yield from _named("may_serve", RowSets.build(chain(served(Match.SWAP), slacks), len(slack)))


def _holding(chunks: list[Chunk], row_by_position: Rows, reach: Reach) -> Named:
    foods = reach.lexicon.foods
    counts = np.concatenate([chunk.mention_counts for chunk in chunks])
    mentions = np.concatenate([chunk.mentions for chunk in chunks])
    mentioned = _matrix(mentions, np.repeat(row_by_position, counts), (len(foods), len(counts)))
    holders: list[list[int]] = [[] for _ in foods]
    for food in foods:
        for held in food.holds:
            holders[held.number].append(food.number)
    holding = _unions([np.array(numbers) for numbers in holders], mentioned)
    yield from _named("holding", RowSets.build(holding, len(counts)))


def _named(family: str, sets: RowSets) -> Named:
    return ((f"{family}.{part}", array) for part, array in sets._asdict().items())


def _matrix(down: NDArray[Any], across: NDArray[Any], shape: tuple[int, int]) -> Any:
    from scipy.sparse import csr_matrix  # noqa: PLC0415 - only a build needs it, and it is slow

    return csr_matrix((np.ones(len(down), np.bool_), (down, across)), shape)


def _unions(groups: list[NDArray[np.intp]], rows_by_food: Any) -> Iterator[NDArray[np.int32]]:
    """For each group of foods, the rows that have any of them."""
    food_count, row_count = rows_by_food.shape
    owners = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    members = _matrix(owners, np.concatenate(groups), (len(groups), food_count))
    step = max(_CELLS_PER_PRODUCT // row_count, 1)
    for start in range(0, len(groups), step):
        product = members[start : start + step] @ rows_by_food
        yield from np.split(product.indices, product.indptr[1:-1])
