"""Diets, allergen groups, and the one test of whether something suits a person."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import get_args

from search.foods.entries import Allergen
from search.foods.lexicon import Food

ALLERGENS: tuple[str, ...] = get_args(Allergen)
_SEAFOOD = frozenset({"fish", "crustacean", "mollusc"})
DIETS: dict[str, frozenset[str]] = {
    "vegetarian": _SEAFOOD | {"meat"},
    "vegan": _SEAFOOD | {"meat", "milk", "egg", "animal", "rennet"},
    "pescatarian": frozenset({"meat"}),
    "gluten-free": frozenset({"gluten"}),
    "dairy-free": frozenset({"milk"}),
}
# What people call the groups.
GROUPS: dict[str, tuple[str, ...]] = {
    **{name: (allergen,) for allergen in ALLERGENS for name in (allergen, f"{allergen}s")},
    **dict.fromkeys(("nut", "nuts"), ("peanut", "tree nut")),
    **dict.fromkeys(("groundnut", "groundnuts"), ("peanut",)),
    **dict.fromkeys(("treenut", "treenuts"), ("tree nut",)),
    **dict.fromkeys(("dairy", "dairy products", "lactose", "casein", "cows milk"), ("milk",)),
    **dict.fromkeys(("soya", "soybeans", "soybean"), ("soy",)),
    **dict.fromkeys(("sesame seeds", "sesame seed"), ("sesame",)),
    **dict.fromkeys(("sulfite", "sulfites", "sulphur dioxide"), ("sulphite",)),
    **dict.fromkeys(("mollusk", "mollusks"), ("mollusc",)),
    **dict.fromkeys(("shellfish", "shell fish"), ("crustacean", "mollusc")),
    **dict.fromkeys(("seafood", "sea food"), ("fish", "crustacean", "mollusc")),
    **dict.fromkeys(("alcohol", "booze"), ("alcohol",)),
    "meat": ("meat",),
}


@dataclass(frozen=True, slots=True)
class Restrictions:
    """What must not be in a dish."""

    tags: frozenset[str] = frozenset()
    foods: frozenset[Food] = frozenset()
    # Words the lexicon does not know; a recipe that has them anywhere is left out.
    words: frozenset[str] = frozenset()

    def __bool__(self) -> bool:
        return bool(self.tags or self.foods or self.words)

    def __or__(self, other: Restrictions) -> Restrictions:
        return Restrictions(
            self.tags | other.tags, self.foods | other.foods, self.words | other.words
        )

    def bars(self, food: Food) -> bool:
        return not (self.tags.isdisjoint(food.tags) and self.foods.isdisjoint(food.holds))


def diets_of(tags: Iterable[str]) -> list[str]:
    return [diet for diet, barred in DIETS.items() if barred.isdisjoint(tags)]
