"""A seeded sample of the library, in the forms that the methods and measures read."""

import heapq
from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from search.labels.profile import Analyst
from search.recipe import Recipe
from search.study.cleaning import clean_title, clean_words

STUDY_SIZE = 22_311


class Document(NamedTuple):
    recipe: Recipe
    clean_title: str
    foods: list[str]

    @property
    def raw_text(self) -> str:
        return " ".join([self.recipe.title, *self.recipe.directions])

    @property
    def clean_text(self) -> str:
        return " ".join(clean_words(self.raw_text))

    @property
    def embedded_text(self) -> str:
        """The title leads, as a model reads only the start of a long text."""
        return f"{self.clean_title}. {' '.join(self.recipe.directions)}"


def draw(recipes: Iterable[tuple[int, Recipe]], size: int, seed: int) -> list[Recipe]:
    """Holds only the sample in memory, and does not depend on the order of the recipes."""
    drawn = heapq.nsmallest(
        size, recipes, key=lambda pair: xxh3_64_intdigest(f"{seed} {pair[0]}".encode())
    )
    return [recipe for _, recipe in drawn]


def digest(*parts: object) -> str:
    return xxh3_64_hexdigest(msgspec.msgpack.encode(parts))


def document(recipe: Recipe, analyst: Analyst) -> Document:
    foods = analyst.profile(recipe).foods
    title = clean_title(recipe.title, foods, analyst.matcher)
    return Document(recipe, title, [food.name for food in foods])
