"""Calories and time against the publisher's: `python -m benchmarks.eval_nutrition DATA_FOLDER`."""

import sys
from pathlib import Path
from statistics import median

import msgspec

from benchmarks.eval_corpora import json_rows, recipe_of, report, share
from search.foods.lexicon import Lexicon
from search.foods.text import fold, singular
from search.labels.profile import Analyst, Profile


def _median_error(pairs: list[tuple[float, float]]) -> str:
    return f"{median(abs(ours - theirs) / theirs for ours, theirs in pairs):.1%}"


def _titled_protein_is_main(profile: Profile) -> bool | None:
    """None if the title names no meat or fish of the recipe."""
    title = fold(profile.recipe.title)
    titled = [
        need.is_main
        for need in profile.needs
        if need.foods
        and need.foods[0].entry.aisle in ("meat", "seafood")
        and singular(need.lines[0].phrase.name.partition(" ")[0]) in title
    ]
    return any(titled) if titled else None


def main(data: Path) -> None:
    analyst = Analyst(Lexicon.load())
    rows = json_rows(data / "labelled/nutrition.jsonl.gz")[1::2]
    rows = [row for row in rows if row["calories"] and row["servings"]]
    # The publisher's servings are given, and its time is withheld.
    recipes = [msgspec.structs.replace(recipe_of(row), servings=row["servings"]) for row in rows]
    profiles = [analyst.profile(recipe) for recipe in recipes]
    both = list(zip(profiles, rows, strict=True))

    estimated = [(profile.nutrition, row) for profile, row in both if profile.nutrition]
    report("Recipes with a nutrition estimate", share(len(estimated), len(rows)), "85%")
    for name in ("calories", "fat", "carbs", "protein"):
        pairs = [(getattr(ours, name), row[name]) for ours, row in estimated if row[name]]
        report(
            f"Median error per serving: {name}", _median_error(pairs), "12%" * (name == "calories")
        )

    timed = [(profile.minutes, row["total_time"]) for profile, row in both if row["total_time"]]
    report("Median error of estimated minutes", _median_error(timed))
    quick = [theirs for ours, theirs in timed if ours <= 30]
    report(
        "Estimated at 30 minutes or less, and so", share(sum(t <= 30 for t in quick), len(quick))
    )

    report("Recipes with a main ingredient", share(sum(bool(p.main) for p in profiles), len(rows)))
    titled = [found for p in profiles if (found := _titled_protein_is_main(p)) is not None]
    report("Meat or fish in the title is a main ingredient", share(sum(titled), len(titled)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
