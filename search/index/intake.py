"""Decides which incoming recipes are new, which replace stored ones, and what their ids are."""

from array import array
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from search.index.identity import Ids, claimed_id, content_id, has_own_id, settle_ids, text_hash
from search.index.shelf import Shelf, write_shelf
from search.recipe import Recipe

_IDS, _CONTENT = "ids.npy", "content.npy"


def shelved(shelf: Path) -> Iterator[tuple[int, Recipe]]:
    return zip(map(int, ids_on([shelf])), Shelf(shelf), strict=True)


def ids_on(shelves: list[Path], column: str = _IDS) -> Ids:
    return np.concatenate([np.empty(0, np.uint64), *(np.load(shelf / column) for shelf in shelves)])


class Intake:
    """One source's new shelf: what comes in and, after it, what stays of the shelf it extends."""

    def __init__(self, source: str, others: list[Path], extends: Path | None = None) -> None:
        self._source, self._others, self._extends = source, others, extends
        self.added = self.repeated = 0
        self._claimed, self._content, self._kept_ids = array("Q"), array("Q"), array("Q")
        # What new recipes claim to be edits of, and the stored ones that came again unchanged.
        self._edits: set[int] = set()
        self._unchanged: set[int] = set()

    def write(self, shelf: Path, recipes: Iterable[Recipe]) -> int:
        """Returns how many recipes the shelf holds."""
        write_shelf(shelf, self._merged(recipes))
        kept, content = np.array(self._kept_ids, np.uint64), np.array(self._content, np.uint64)
        taken = np.concatenate([ids_on(self._others), kept])
        new = settle_ids(np.array(self._claimed, np.uint64), content[: self.added], taken)
        np.save(shelf / _CONTENT, content)
        np.save(shelf / _IDS, np.concatenate([new, kept]))
        return len(content)

    def _merged(self, recipes: Iterable[Recipe]) -> Iterator[Recipe]:
        yield from self._new(recipes)
        if self._extends and self.added:
            yield from self._kept(self._extends)

    def _new(self, recipes: Iterable[Recipe]) -> Iterator[Recipe]:
        seen = set(ids_on([*self._others, *filter(None, [self._extends])], _CONTENT).tolist())
        for recipe in recipes:
            if (digest := content_id(recipe)) in seen:
                self.repeated += 1
                self._unchanged.add(digest)
                continue
            seen.add(digest)
            claim = claimed_id(recipe, self._source)
            self._claimed.append(claim)
            self._content.append(digest)
            self.added += 1
            if self._extends and claim:
                self._edits.add(claim if has_own_id(recipe) else _titled(claim, recipe))
            yield recipe

    def _kept(self, shelf: Path) -> Iterator[Recipe]:
        for recipe_id, recipe in shelved(shelf):
            digest = content_id(recipe)
            is_edited = not self._edits.isdisjoint((recipe_id, _titled(recipe_id, recipe)))
            if digest in self._unchanged or not is_edited:
                self._kept_ids.append(recipe_id)
                self._content.append(digest)
                yield recipe


def _titled(recipe_id: int, recipe: Recipe) -> int:
    """An address may be a whole cookbook's, and a row number anyone's, so the title must agree."""
    return recipe_id ^ text_hash(recipe.title)
