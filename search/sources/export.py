"""A recipe with what is worked out about it, in forms that read back in as they were."""

import re
import zipfile
from collections.abc import Iterable
from typing import IO, Any

import msgspec

from search.labels.diets import ALLERGENS
from search.labels.profile import Profile
from search.sources.schema_org import OURS

_ONLY_IF_SET = ("notes", "image", "credit", "named_foods")
_NOT_IN_A_FOLDER_NAME = re.compile(r"[^\w',&-]|_")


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
        "cuisine": profile.cuisine,
        "diets": profile.diets,
        "allergens": [allergen for allergen in ALLERGENS if allergen in profile.tags],
        "nutrition": nutrition and {name: round(n, 1) for name, n in nutrition._asdict().items()},
        # Apart from the stated ones, so that a guess never reads back in as a fact.
        "assumed": {"servings": _short(profile.servings), "total_time": profile.minutes},
    }


def _short(number: float | None) -> float | None:
    return int(number) if number and number == int(number) else number


def as_schema_org(profile: Profile, recipe_id: str) -> dict[str, Any]:
    """In the narrow form that all three apps take: plain text for steps, a number for the yield."""
    recipe, nutrition = profile.recipe, profile.nutrition
    # Tandoor refuses a recipe with no yield, and attaches the ingredients to the first step.
    servings = _short(recipe.servings or profile.servings)
    # It also takes a step with "text" in it for an object, so an invisible joiner breaks the word.
    steps = [step.replace("text", "te\u2060xt") for step in recipe.directions] or [""]
    ours = {"id": recipe_id, "tags": recipe.tags, "assumedYield": not recipe.servings and servings}
    if_set = {
        "url": recipe.url,
        "image": recipe.image,
        "creditText": recipe.credit,
        "keywords": ",".join(recipe.tags),
        "totalTime": recipe.total_time and _duration(recipe.total_time),
        "nutrition": nutrition
        and {
            "@type": "NutritionInformation",
            "calories": f"{nutrition.calories:.0f} kcal",
            "fatContent": f"{nutrition.fat:.0f} g",
            "carbohydrateContent": f"{nutrition.carbs:.0f} g",
            "proteinContent": f"{nutrition.protein:.0f} g",
        },
    }
    return {
        "@context": "https://schema.org",
        "@type": "Recipe",
        "name": recipe.title,
        "description": recipe.notes or "",
        "recipeYield": servings,
        "recipeIngredient": recipe.ingredients,
        "recipeInstructions": steps,
        **{name: value for name, value in if_set.items() if value},
        OURS: ours,
    }


def write_cookbook(recipes: Iterable[dict[str, Any]], file: IO[bytes]) -> None:
    """A zip of schema.org recipes in Nextcloud Cookbook's layout, which the other two import."""
    taken: set[str] = set()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for recipe in recipes:
            folder = " ".join(_NOT_IN_A_FOLDER_NAME.sub(" ", recipe["name"][:50]).split())
            if not folder or folder.casefold() in taken:
                folder = f"{folder} {recipe[OURS]['id']}".strip()
            taken.add(folder.casefold())
            archive.writestr(f"{folder}/recipe.json", msgspec.json.encode(recipe))


def _duration(minutes: float) -> str:
    seconds = round(minutes * 60)
    return f"PT{seconds // 3600}H{seconds // 60 % 60}M{seconds % 60}S"
