"""Stars, and the weaker signs of liking a recipe, as verdicts from -1 to 1."""

from collections import Counter

from bot.documents import Document
from bot.state import Dish, Kitchen, Meal

_BY_STARS = {1: -1.0, 2: -0.6, 3: 0.0, 4: 0.6, 5: 1.0}
_SAVED, _NEVER_AGAIN = 0.4, -0.6
_COOKED, _COOKED_AGAIN = 0.25, 0.5


class Opinions(Document):
    """The part of a Kitchen that a refit reads."""

    ratings: dict[str, int] = {}
    saved: list[Dish] = []
    never: list[str] = []
    meals: list[Meal] = []


def verdicts_of(kitchen: Kitchen | Opinions) -> dict[str, float]:
    """By recipe id. The ratings come last, and overrule the rest."""
    times = Counter(meal.dish.id for meal in kitchen.meals)
    weak = {recipe: _COOKED if count == 1 else _COOKED_AGAIN for recipe, count in times.items()}
    weak |= {dish.id: max(_SAVED, weak.get(dish.id, 0)) for dish in kitchen.saved}
    weak |= dict.fromkeys(kitchen.never, _NEVER_AGAIN)
    rated = {recipe: _BY_STARS.get(stars, 0.0) for recipe, stars in kitchen.ratings.items()}
    return {recipe: verdict for recipe, verdict in weak.items() if recipe not in rated} | rated
