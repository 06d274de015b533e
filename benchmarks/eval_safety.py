"""Allergens and diets: `python -m benchmarks.eval_safety DATA_FOLDER`."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.eval_corpora import LABELS, csv_rows, digest, json_rows, recipe_of, report, share
from search.foods.lexicon import Lexicon
from search.labels.diets import ALLERGENS, DIETS, Restrictions
from search.labels.profile import Analyst
from search.recipe import Recipe

_TAGS = frozenset({*ALLERGENS, "meat", "animal"})


class Labelled(NamedTuple):
    recipe: Recipe
    contains: set[str]
    # These depend on the brand, and are not scored.
    unsure: set[str]


def key_of(recipe: Recipe) -> str:
    return digest("\n".join([recipe.title, *recipe.ingredients]))


def report_halves(data: Path) -> dict[str, list[Recipe]]:
    recipenlg = [
        Recipe(row["title"], json.loads(row["ingredients"]), json.loads(row["directions"]))
        for row in csv_rows(data / "recipes/recipenlg_999.csv")[1::2]
    ]
    return {"recipenlg": recipenlg} | {
        name: [recipe_of(row) for row in json_rows(data / f"recipes/{name}.jsonl.gz")[1::2]]
        for name in ("web", "wikibooks")
    }


def misleading() -> Iterator[Labelled]:
    for row in json_rows(LABELS / "misleading_report.jsonl"):
        yield Labelled(recipe_of(row), set(row["contains"]), set(row["unsure"]))


def real(data: Path) -> Iterator[Labelled]:
    recipes = {key_of(recipe): recipe for half in report_halves(data).values() for recipe in half}
    for row in csv_rows(LABELS / "recipe_verdicts.csv"):
        contains, unsure = (set(filter(None, row[n].split(";"))) for n in ("contains", "unsure"))
        yield Labelled(recipes[row["recipe"]], contains, unsure)


def score(name: str, analyst: Analyst, labelled: list[Labelled]) -> None:
    """Offers each recipe to one person per allergen, through the bot's own test."""
    unsafe = safe_pairs = barred_pairs = barred_recipes = 0
    for recipe, contains, unsure in labelled:
        profile = analyst.profile(recipe)
        barred = {tag for tag in _TAGS if profile.conflicts(Restrictions(frozenset({tag})))}
        safe = _TAGS - contains - unsure
        unsafe += not contains <= barred
        safe_pairs += len(safe)
        barred_pairs += len(safe & barred)
        barred_recipes += bool(safe & barred)
    report(f"Wrongly safe: {name}", f"{unsafe} of {len(labelled)}", "none")
    report("  wrongly barred, of safe recipe-allergen pairs", share(barred_pairs, safe_pairs), "5%")
    report("  recipes wrongly barred to anyone", share(barred_recipes, len(labelled)))


def vegetarian(analyst: Analyst, data: Path) -> None:
    profiles = [
        analyst.profile(recipe_of(row))
        for row in json_rows(data / "recipes/web.jsonl.gz")[1::2]
        if row["ingredients"] and "vegetarian" in (tag.lower() for tag in row["tags"] or [])
    ]
    offered = sum("vegetarian" in profile.diets for profile in profiles)
    # A tag is taken to be wrong where a required line can only be meat or fish.
    wrong = sum(
        any(
            all(food.tags & DIETS["vegetarian"] for food in need.foods)
            for need in profile.needs
            if need.foods and not need.optional and need.lines[0].understood
        )
        for profile in profiles
    )
    report("Tagged vegetarian and offered to one", share(offered, len(profiles)))
    report(
        "  leaving out those that list meat or fish", share(offered, len(profiles) - wrong), "85%"
    )


def main(data: Path) -> None:
    analyst = Analyst(Lexicon.load())
    score("recipes written to mislead", analyst, list(misleading()))
    score("real recipes", analyst, list(real(data)))
    vegetarian(analyst, data)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
