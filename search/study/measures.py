"""How good a set of topics is. A group lists recipes by their place in the sample."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Group = Sequence[int] | NDArray[np.intp]

_RANDOM_DRAWS = 5
_COHERENT_FOODS = 10
# Rarer tags are matched by chance.
_LEAST_TAG_SHARE, _LEAST_TAG_COUNT = 0.01, 5


class Incidence:
    """Which recipes have which items, be they foods or tags. Items run from common to rare."""

    def __init__(self, lists: Iterable[Iterable[str]]) -> None:
        sets = [set(items) for items in lists]
        names, columns, totals = np.unique(
            np.array([item for items in sets for item in items], object),
            return_inverse=True,
            return_counts=True,
        )
        order = np.argsort(-totals, kind="stable")
        self.names: list[str] = names[order].tolist()
        self.totals: NDArray[np.intp] = totals[order]
        self.size = len(sets)
        self.lengths = np.array([len(items) for items in sets], np.intp)
        places = np.repeat(np.arange(self.size), self.lengths), np.argsort(order)[columns]
        self._matrix: Any = csr_array(
            (np.ones(len(columns), np.int32), places), shape=(self.size, len(names))
        )
        self._by_item = self._matrix.tocsc()

    def counts(self, group: Group) -> NDArray[np.intp]:
        """For each item, how many of the group have it."""
        held = self._matrix[np.asarray(group, np.intp)].indices
        return np.bincount(held, minlength=len(self.names))

    def together(self, items: NDArray[np.intp]) -> NDArray[np.intp]:
        """For each pair of these items, how many recipes have both."""
        columns = self._by_item[:, items]
        return np.asarray((columns.T @ columns).toarray(), np.intp)

    def npmi(self, items: NDArray[np.intp]) -> NDArray[np.float64]:
        """For each pair: -1 if never together, 0 if independent, 1 if never apart."""
        joint = self.together(items) / self.size
        alone = np.diag(joint)
        with np.errstate(divide="ignore", invalid="ignore"):
            scores = np.log(joint / np.outer(alone, alone)) / -np.log(joint)
        return np.select([joint == 0, joint == 1], [-1.0, 1.0], scores)

    def telling(self, group: Group, limit: int) -> NDArray[np.intp]:
        """The items that most set the group apart. Its commonest would be salt everywhere."""
        counts = self.counts(group)
        held = np.flatnonzero(counts)
        inside, overall = counts[held] / len(group), self.totals[held] / self.size
        return held[np.argsort(-inside * np.log(inside / overall), kind="stable")[:limit]]


def concentration(foods: Incidence, group: Group) -> float:
    """Distinct foods over all mentions of foods. Lower is tighter; with no food at all it is 1."""
    counts = foods.counts(group)
    return float(np.count_nonzero(counts) / counts.sum()) if counts.any() else 1.0


def chance_concentration(foods: Incidence, size: int, seed: int) -> float:
    """What a group of this size scores when its recipes are drawn at random."""
    random = np.random.default_rng([seed, size])
    draws = (random.choice(foods.size, size, replace=False) for _ in range(_RANDOM_DRAWS))
    return float(np.mean([concentration(foods, draw) for draw in draws]))


def coherence(foods: Incidence, groups: Iterable[Group]) -> float | None:
    """The mean NPMI, in the whole sample, between the telling foods of each group."""
    tops = [foods.telling(group, _COHERENT_FOODS) for group in groups]
    means = [foods.npmi(top)[np.triu_indices(len(top), 1)].mean() for top in tops if len(top) > 1]
    return float(np.mean(means)) if means else None


def tag_agreement(tags: Incidence, groups: Iterable[Group]) -> float | None:
    """The mean, over common tags, of the best F1 that any one group reaches for the tag."""
    # A recipe with no tags is unknown, not wrong.
    is_tagged = tags.lengths > 0
    is_common = tags.totals >= max(_LEAST_TAG_SHARE * int(is_tagged.sum()), _LEAST_TAG_COUNT)
    if not is_common.any():
        return None
    best = np.zeros(len(tags.names))
    for group in groups:
        best = np.maximum(best, 2 * tags.counts(group) / (is_tagged[group].sum() + tags.totals))
    return float(best[is_common].mean())


def topics_per_recipe(groups: Iterable[Group], size: int) -> list[int]:
    """How many recipes are in no group, in one, in two, and so on."""
    held = np.zeros(size, np.intp)
    for group in groups:
        held[group] += 1
    return [int(count) for count in np.bincount(held, minlength=2)]
