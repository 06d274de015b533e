"""Whether a pantry covers an ingredient. Rank, explanations and shopping lists all ask here."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from search.foods.lexicon import Food, Lexicon
from search.foods.text import singular, words

DEFAULT_STAPLES = ("salt", "black pepper", "water", "cooking oil")


class Match(IntEnum):
    NONE = 0
    SWAP = 1
    # Basmati for rice, rice for basmati, a lemon for its juice.
    KIND = 2
    EXACT = 3
    STAPLE = 4


class Cover(NamedTuple):
    match: Match
    # The pantry's food, and the recipe's that it serves as.
    by: Food
    of: Food


class Reach:
    """What each food can serve as."""

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._stands_in_for: dict[Food, list[Food]] = {}
        for food in lexicon.foods:
            for swap in lexicon.referred(food, food.entry.swaps):
                self._stands_in_for.setdefault(swap, []).append(food)
        self._known: dict[Food, tuple[NDArray[np.intp], NDArray[np.uint8]]] = {}

    def of(self, food: Food) -> tuple[NDArray[np.intp], NDArray[np.uint8]]:
        """The numbers of the foods that it covers, and how well."""
        if food not in self._known:
            matches = self._matches(food)
            self._known[food] = (
                np.array([covered.number for covered in matches], np.intp),
                np.array(list(matches.values()), np.uint8),
            )
        return self._known[food]

    def _matches(self, food: Food) -> dict[Food, Match]:
        gives = [food]
        for source in gives:
            for kind in (source, *(source.ancestors if not source.entry.distinct else ())):
                yielded = self.lexicon.referred(kind, kind.entry.yields)
                gives += [part for part in yielded if part not in gives]
        same = [kind for part in gives for kind in (part, *part.ancestors, *part.ordinary_kinds)]

        swaps = []
        for part in gives:
            for kind in (part, *_ordinary_ancestors(part)):
                if kind is not part:
                    swaps += kind.ordinary_kinds
                for other in self._stands_in_for.get(kind, ()):
                    swaps += [other, *other.ordinary_kinds]
        return (
            dict.fromkeys(swaps, Match.SWAP) | dict.fromkeys(same, Match.KIND) | {food: Match.EXACT}
        )


def _ordinary_ancestors(food: Food) -> Iterable[Food]:
    while food.parent and not food.entry.distinct and not food.parent.entry.broad:
        food = food.parent
        yield food


class Coverage:
    """A pantry's reach, as tables by food number that compiled code can read too."""

    def __init__(
        self,
        reach: Reach,
        foods: Sequence[Food],
        staples: Sequence[Food] = (),
        typed: Sequence[str] = (),
    ) -> None:
        self.foods = [*foods, *staples]
        self.staples = staples
        # Foods that the lexicon does not know, as their owner typed them.
        self.typed = typed
        # The extra cell is for ingredients that are not understood; nothing covers it.
        self.match = np.zeros(len(reach.lexicon.foods) + 1, np.uint8)
        self.by = np.zeros(len(self.match), np.int32)
        if not self.foods:
            return
        reaches = [reach.of(food) for food in self.foods]
        numbers = np.concatenate([numbers for numbers, _ in reaches])
        matches = np.concatenate([matches for _, matches in reaches])
        owners = np.repeat(np.arange(len(reaches)), [len(numbers) for numbers, _ in reaches])
        is_staple = owners >= len(foods)
        # A staple is never a swap: nobody wants "water for stock" as an answer.
        matches[is_staple] = np.where(matches[is_staple] > Match.SWAP, Match.STAPLE, Match.NONE)
        # The last write wins: the best match, then the food listed first.
        order = np.lexsort((-owners, matches))
        self.match[numbers[order]] = matches[order]
        self.by[numbers[order]] = owners[order]

    def cover(self, alternatives: Iterable[Food]) -> Cover | None:
        """How the pantry best serves an ingredient for which any of these foods will do."""
        best = max(alternatives, key=lambda food: self.match[food.number], default=None)
        if best is None or not self.match[best.number]:
            return None
        return Cover(Match(self.match[best.number]), self.foods[self.by[best.number]], best)

    def typed_in(self, text: str) -> str | None:
        """The unknown food that a line or title names, if any."""
        if not self.typed:
            return None
        padded = f" {stems(text)} "
        return next((name for name in self.typed if f" {stems(name)} " in padded), None)


def stems(text: str) -> str:
    return " ".join(map(singular, words(text)))
