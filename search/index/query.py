"""What a search asks and what it answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from search.foods.lexicon import Food
from search.labels.diets import Restrictions
from search.recipe import Recipe


@dataclass(frozen=True, slots=True)
class Filters:
    """Conditions that every result meets."""

    restrictions: Restrictions = field(default_factory=Restrictions)
    # Any of them.
    categories: tuple[str, ...] = ()
    must_use: tuple[Food, ...] = ()
    most_minutes: int | None = None
    most_calories: int | None = None
    high_protein: bool = False
    most_missing: int | None = None
    # Any of them.
    cuisines: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Query:
    foods: tuple[Food, ...]
    staples: tuple[Food, ...] = ()
    # Foods that the lexicon does not know.
    typed: tuple[str, ...] = ()
    # Among `foods`: those just named, and those near their date.
    named: frozenset[Food] = frozenset()
    urgent: frozenset[Food] = frozenset()
    filters: Filters = Filters()
    # By recipe id, what to add to its score; -inf leaves it out.
    nudges: Mapping[str, float] = field(default_factory=dict)
    # Near-ties come in another order for each value; 0 leaves them alone.
    rotation: int = 0


@dataclass(frozen=True, slots=True)
class Hit:
    id: str
    title: str
    source: str
    categories: list[str]
    cuisine: str | None
    minutes: int
    # Whether the recipe states its time.
    is_timed: bool
    # The pantry's foods, staples apart; the recipe's that must be bought; (pantry's, recipe's).
    uses: list[str]
    missing: list[str]
    swaps: list[tuple[str, str]]
    read: Callable[[], Recipe] = field(compare=False, repr=False)

    @property
    def recipe(self) -> Recipe:
        return self.read()
