"""Gives a recipe its categories and its cuisine."""

from collections.abc import Iterable
from copy import copy
from random import Random
from typing import NamedTuple

from search.foods.lexicon import Lexicon
from search.labels.anchors import Anchors
from search.labels.categories import Categories
from search.labels.cuisines import Cuisines
from search.labels.evidence import Evidence
from search.labels.fitting import Examples
from search.labels.makeup import Course
from search.labels.model import Model

# From fewer recipes, a model is worse than the anchors alone.
FEWEST_TO_FIT = 2_000
MOST_TO_FIT = 20_000
# The anchors find far more of some cuisines than of others, which says little of the corpus.
_CUISINES_EVENNESS = 0.8


class Labels(NamedTuple):
    categories: list[str]
    course: Course
    cuisine: str | None


class Labeller:
    def __init__(self, anchors: Anchors, lexicon: Lexicon) -> None:
        self.categories, self.cuisines = tuple(anchors.categories), tuple(anchors.cuisines)
        self.version = anchors.version
        self.model = Model()
        self._categories = Categories(anchors.categories, lexicon)
        self._cuisines = Cuisines(anchors.cuisines, lexicon)

    def __call__(self, evidence: Evidence) -> Labels:
        categories, course = self._categories.of(evidence, self.model.categories)
        return Labels(categories, course, self._cuisines.of(evidence, self.model.cuisines))

    def fit(self, sample: Iterable[Evidence]) -> Model:
        categories, cuisines, random = Examples(), Examples(), Random(0)
        for evidence in sample:
            categories.add(self._categories.example(evidence))
            cuisines.add(self._cuisines.example(evidence, random))
        return Model(categories.fit(), cuisines.fit(_CUISINES_EVENNESS))

    def with_model(self, model: Model) -> Labeller:
        labeller = copy(self)
        labeller.model = model
        return labeller

    def category_named(self, words: str, *, typos: bool = True) -> str | None:
        """The category that a person means by "stew", "biscuits" or "sopu".

        For words in running text, pass `typos=False`: only plain names then count.
        """
        names = self._categories.names
        return names.loosely(words) if typos else names.exactly(words)

    def cuisine_named(self, words: str, *, typos: bool = True) -> str | None:
        names = self._cuisines.names
        return names.loosely(words) if typos else names.exactly(words)
