"""A recipe with all that is worked out about it, in the form that the JSON Lines reader reads."""

from typing import Any

from search.labels.diets import ALLERGENS
from search.labels.profile import Profile

_ONLY_IF_SET = ("notes", "image", "credit", "named_foods")


def exported(profile: Profile, recipe_id: str, source: str) -> dict[str, Any]:
    recipe, nutrition = profile.recipe, profile.nutrition
    return {
        "id": recipe_id,
        "source": source,
        "title": recipe.title,
        "ingredients": recipe.ingredients,
        "directions": recipe.directions,
        "url": recipe.url,
        "tags": recipe.tags,
        "servings": _short(recipe.servings),
        "total_time": _short(recipe.total_time),
        **{name: value for name in _ONLY_IF_SET if (value := getattr(recipe, name))},
        "foods": [food.name for food in profile.foods],
        "main": [food.name for food in profile.main],
        "unresolved": profile.unresolved,
        "categories": profile.categories,
        "cuisine": None,
        "diets": profile.diets,
        "allergens": [allergen for allergen in ALLERGENS if allergen in profile.tags],
        "nutrition": nutrition and {name: round(n, 1) for name, n in nutrition._asdict().items()},
        # Apart from the stated ones, so that a guess never reads back in as a fact.
        "assumed": {"servings": _short(profile.servings), "total_time": profile.minutes},
    }


def _short(number: float | None) -> float | None:
    return int(number) if number and number == int(number) else number
