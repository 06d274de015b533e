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


_MATCHES = tuple(Match)
# A staple is never a swap: nobody wants "water for stock" as an answer.
_AS_STAPLE = np.array([Match.STAPLE if match > Match.SWAP else Match.NONE for match in Match])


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
            for kind in (part, *ordinary_ancestors(part)):
                if kind is not part:
                    swaps += kind.ordinary_kinds
                for other in self._stands_in_for.get(kind, ()):
                    # Chicken does for pork in a stir-fry, but it is no pork chop.
                    swaps += [other, *(other.ordinary_kinds if other.role != "protein" else ())]
        return (
            dict.fromkeys(swaps, Match.SWAP) | dict.fromkeys(same, Match.KIND) | {food: Match.EXACT}
        )


def ordinary_ancestors(food: Food) -> Iterable[Food]:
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
        self._typed_stems = {f" {stems(name)} ": name for name in typed if words(name)}
        # The extra cell is for ingredients that are not understood; nothing covers it.
        best = np.zeros(len(reach.lexicon.foods) + 1, np.int32)
        if self.foods:
            numbers, matches = zip(*map(reach.of, self.foods), strict=True)
            owners = np.arange(len(numbers), dtype=np.int32).repeat(list(map(len, numbers)))
            ranks = np.concatenate(matches, dtype=np.int32)
            of_staples = slice(owners.searchsorted(len(foods)), None)
            ranks[of_staples] = _AS_STAPLE[ranks[of_staples]]
            # The best match wins, then the food listed first.
            np.maximum.at(best, np.concatenate(numbers), ranks << 16 | 0xFFFF - owners)
        self.match = (best >> 16).astype(np.uint8)
        self.by = ~best & 0xFFFF
        self._matches = self.match.tobytes()

    def cover(self, alternatives: Iterable[Food]) -> Cover | None:
        """How the pantry best serves an ingredient for which any of these foods will do."""
        best, match = None, 0
        for food in alternatives:
            if self._matches[food.number] > match:
                best, match = food, self._matches[food.number]
        return Cover(_MATCHES[match], self.foods[self.by[best.number]], best) if best else None

    def all_typed_in(self, text: str) -> list[str]:
        """The unknown foods that a line or title names."""
        padded = f" {stems(text)} " if self.typed else ""
        return [name for its_stems, name in self._typed_stems.items() if its_stems in padded]

    def typed_in(self, text: str) -> str | None:
        return next(iter(self.all_typed_in(text)), None)


def stems(text: str) -> str:
    return " ".join(map(singular, words(text)))
