"""Well-named clusters that no category covers, as entries for the operator's anchors file."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence

import msgspec

from search.labels.anchors import LONGEST_NAME
from search.labels.labeller import Labeller
from search.study.measures import Incidence
from search.study.sample import Document
from search.study.topics import naming_titles

_LISTED = 10
# A title names a cluster well if this many of its recipes have it, and this share of them.
_LEAST_COUNT, _LEAST_SHARE = 5, 0.2
# A food is typical if this share of the recipes have it, and this many times its usual share.
_TYPICAL_SHARE, _TYPICAL_LIFT, _TYPICAL_FOODS = 0.6, 5, 3


class Gap(msgspec.Struct):
    title: str
    # Of the sample, with this clean title.
    recipes: int
    foods: list[str]

    @property
    def entry(self) -> str:
        is_bare = self.title.isascii() and self.title.isalpha()
        lines = [
            f"[{self.title if is_bare else _toml(self.title)}]  # {self.recipes} in the sample",
            f"titles = {_toml([self.title])}",
        ]
        return "\n".join([*lines, f"foods = {_toml(self.foods)}"] if self.foods else lines)


def _toml(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False)


def find_gaps(
    groups: Iterable[list[int]], documents: Sequence[Document], foods: Incidence, labels: Labeller
) -> list[Gap]:
    """The largest first."""
    good_names = {
        title
        for group in groups
        for title, count in naming_titles(documents[at] for at in group)
        if count >= max(_LEAST_COUNT, _LEAST_SHARE * len(group))
    }
    titled = defaultdict(list)
    for at, document in enumerate(documents):
        titled[document.clean_title].append(at)
    gaps = [
        Gap(title, len(titled[title]), _typical_foods(foods, titled[title]))
        for title in good_names
        if len(title.encode()) <= LONGEST_NAME and _is_new_dish(title, labels)
    ]
    return sorted(gaps, key=lambda gap: (-gap.recipes, gap.title))[:_LISTED]


def _is_new_dish(title: str, labels: Labeller) -> bool:
    words = title.split()
    # What is left of "Grilled salmon" is no dish, and a layer cake is a cake.
    endings = (" ".join(words[start:]) for start in range(len(words)))
    return not title.endswith("ed") and not any(
        labels.category_named(ending) or labels.cuisine_named(ending) for ending in endings
    )


def _typical_foods(foods: Incidence, group: list[int]) -> list[str]:
    shares = foods.counts(group) / len(group)
    return [
        foods.names[food]
        for food in foods.telling(group, _TYPICAL_FOODS)
        if shares[food] >= max(_TYPICAL_SHARE, _TYPICAL_LIFT * foods.totals[food] / foods.size)
    ]
