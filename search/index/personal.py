"""One person's or group's recipes, searched in memory beside the library's by the same code."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from rank_bm25 import BM25Plus
from rapidfuzz import process
from rapidfuzz.distance import OSA

from search.foods.coverage import stems
from search.index.columns import Deriver
from search.index.identity import PERSONAL, claimed_id, content_id, has_own_id, show_id, text_hash
from search.index.index import Index
from search.index.segment import Segment, assemble
from search.index.titles import telling_words
from search.recipe import Recipe

_deriver = lru_cache(1)(Deriver)


def personal_id(recipe: Recipe, by_content: bool = False) -> str:
    """The same for an edited recipe where its source allows, and never a library recipe's."""
    basis = str(content_id(recipe))
    if has_own_id(recipe) and not by_content:
        basis = str(claimed_id(recipe, PERSONAL))
    elif recipe.url and not by_content:
        # An address may be a whole cookbook's.
        basis = f"{claimed_id(recipe, PERSONAL)}:{recipe.title}"
    return show_id(text_hash(f"personal:{basis}"))


class _Texts:
    """They are few and change often, so rank-bm25 needs no index of them."""

    def __init__(self, recipes: list[Recipe], texts: list[tuple[str, str]]) -> None:
        self._titles = [telling_words(recipe.title) or [""] for recipe in recipes]
        # Okapi's idf is zero or less for a word in half of the titles, as in a cookbook of two.
        self._bm25 = BM25Plus(self._titles)
        self._texts = [f" {title} \n {unresolved} " for title, unresolved in texts]

    def by_title(self, query: str, limit: int) -> list[int]:
        typed = telling_words(query)
        words = [self._known(word) for word in typed]
        least = len(words) - (len(words) > 2)
        fitting = [
            at
            for at, title in enumerate(self._titles)
            if sum(word in title for word in words) >= least or "".join(typed) in "".join(title)
        ]
        scores = self._bm25.get_scores(words)
        return sorted(fitting, key=lambda at: -scores[at])[:limit] if typed else []

    def naming(self, food: str) -> list[int]:
        phrase = stems(food)
        return [at for at, text in enumerate(self._texts) if phrase and f" {phrase} " in text]

    def _known(self, word: str) -> str:
        typos = 0 if len(word) < 4 else 1 if len(word) < 7 else 2
        near = process.extractOne(
            word, list(self._bm25.idf), scorer=OSA.distance, score_cutoff=typos
        )
        return str(near[0]) if near else word


def personal_segment(index: Index, by_id: Mapping[str, Recipe]) -> Segment:
    recipes = list(by_id.values())
    chunk = _deriver(index.analyst).chunk(recipes)
    ids = np.array([int(recipe_id, 16) for recipe_id in by_id], np.uint64)
    arrays = dict(assemble([chunk], ids, index.reach))
    return Segment(PERSONAL, recipes, _Texts(recipes, chunk.texts), arrays)


class Extended(Index):
    """Keeps the library's statistics, which a few more recipes would hardly move."""

    def __init__(self, shared: Index, own: list[Segment]) -> None:
        vars(self).update(vars(shared))
        self.shared, self.segments = shared, [*own, *shared.segments]
        self.size = sum(map(len, self.segments))
        self.profile = lru_cache(64)(self._profile)
