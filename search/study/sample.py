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
    title: str
    clean_title: str
    foods: list[str]
    directions: list[str]
    # The publisher's.
    tags: list[str]
    categories: list[str]

    @property
    def raw_text(self) -> str:
        return " ".join([self.title, *self.directions])

    @property
    def clean_text(self) -> str:
        return " ".join(clean_words(self.raw_text))

    @property
    def embedded_text(self) -> str:
        """The title leads, as a model reads only the start of a long text."""
        return f"{self.clean_title}. {' '.join(self.directions)}"


def draw(recipes: Iterable[tuple[int, Recipe]], size: int, seed: int) -> list[Recipe]:
    """Holds only the sample in memory, and does not depend on the order of the recipes."""
    drawn = heapq.nsmallest(
        size, recipes, key=lambda pair: xxh3_64_intdigest(f"{seed} {pair[0]}".encode())
    )
    return [recipe for _, recipe in drawn]


def digest(*parts: object) -> str:
    return xxh3_64_hexdigest(msgspec.msgpack.encode(parts))


def document(recipe: Recipe, analyst: Analyst) -> Document:
    # Tags score every method, so the labeller must not see them.
    profile = analyst.profile(msgspec.structs.replace(recipe, tags=[]))
    return Document(
        title=recipe.title,
        clean_title=clean_title(recipe.title, profile.foods, analyst.matcher),
        foods=[food.name for food in profile.foods],
        directions=recipe.directions,
        tags=recipe.tags,
        categories=profile.categories,
    )
