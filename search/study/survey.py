"""What the report says of a corpus, from one pass that holds only a sample in memory."""

import heapq
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from search.labels.profile import Analyst
from search.recipe import Recipe
from search.study.cleaning import clean_words
from search.study.measures import Incidence
from search.study.sample import STUDY_SIZE, draw

_LONGEST = 5
# Tukey's fence for a far outlier, in interquartile ranges above the upper quartile.
_FENCE = 3
_SENTENCE_END = re.compile(r"[.!?;](?:\s|$)")


@dataclass
class Lengths:
    name: str
    measure: Callable[[Recipe], int]
    # How many recipes have each length.
    counts: Counter[int] = field(default_factory=Counter)
    # A heap of (length, title).
    longest: list[tuple[int, str]] = field(default_factory=list)

    def add(self, recipe: Recipe) -> None:
        length = self.measure(recipe)
        self.counts[length] += 1
        if len(self.longest) < _LONGEST:
            heapq.heappush(self.longest, (length, recipe.title))
        elif length >= self.longest[0][0]:
            heapq.heappushpop(self.longest, (length, recipe.title))

    def quantile(self, share: float) -> int:
        lengths, weights = list(self.counts), list(self.counts.values())
        return int(np.quantile(lengths, share, weights=weights, method="inverted_cdf"))

    @property
    def fence(self) -> int:
        """A longer recipe is an outlier."""
        lower, upper = self.quantile(0.25), self.quantile(0.75)
        return upper + _FENCE * max(upper - lower, 1)

    @property
    def outliers(self) -> int:
        fence = self.fence
        return sum(count for length, count in self.counts.items() if length > fence)


@dataclass
class Survey:
    # Of every recipe.
    lengths: list[Lengths]
    # The rest is of the sample. Unigrams, bigrams and trigrams:
    phrases: list[Counter[str]]
    foods: Incidence
    categories: Counter[str]
    uncategorised: int

    @property
    def recipes(self) -> int:
        return self.lengths[0].counts.total()

    @property
    def sampled(self) -> int:
        return self.foods.size


def survey(
    recipes: Iterable[tuple[int, Recipe]], analyst: Analyst, size: int = STUDY_SIZE
) -> Survey:
    lengths = [
        Lengths("Ingredient lines", lambda recipe: len(recipe.ingredients)),
        Lengths("Steps", lambda recipe: len(recipe.directions)),
        Lengths("Words of directions", lambda recipe: len(" ".join(recipe.directions).split())),
    ]

    def measured() -> Iterator[tuple[int, Recipe]]:
        for pair in recipes:
            for kind in lengths:
                kind.add(pair[1])
            yield pair

    sample = draw(measured(), size, seed=0)
    foods, categories = [], []
    for profile in map(analyst.profile, sample):
        foods.append([food.name for food in profile.foods])
        categories.append(profile.categories)
    sizes = Counter(name for names in categories for name in names)
    return Survey(lengths, _phrases(sample), Incidence(foods), sizes, categories.count([]))


def _phrases(recipes: list[Recipe]) -> list[Counter[str]]:
    counters: list[Counter[str]] = [Counter(), Counter(), Counter()]
    steps = (step for recipe in recipes for step in recipe.directions)
    for sentence in (sentence for step in steps for sentence in _SENTENCE_END.split(step)):
        words = clean_words(sentence)
        for length, counter in enumerate(counters, 1):
            starts = range(len(words) - length + 1)
            counter.update(" ".join(words[start : start + length]) for start in starts)
    return counters
