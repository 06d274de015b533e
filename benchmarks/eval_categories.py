"""Categories and cuisines: `python -m benchmarks.eval_categories DATA_FOLDER`.

Each model is fitted on a sample of its whole corpus, with publishers' tags and labels hidden.
"""

import random
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import mean

from benchmarks.eval_corpora import LABELS, Row, csv_rows, json_rows, recipe_of, report, share
from benchmarks.eval_safety import key_of, report_halves
from search.foods.lexicon import Lexicon
from search.index.columns import Deriver
from search.labels.evidence import Evidence
from search.labels.labeller import MOST_TO_FIT
from search.labels.profile import Analyst
from search.recipe import Recipe

_TAGS = {
    "Soup/Stew": "soup", "Salad": "salad", "Cake": "cake and bread", "Cookies": "cookie",
    "Frozen Dessert": "ice cream", "Cocktail": "cocktail",
}  # fmt: skip
_CUISINES = {"southern_us": "southern", "cajun_creole": "cajun", "jamaican": "caribbean"}
_COVERAGE_SAMPLE, _COST_SAMPLE = 8_000, 8_000


def fitted(analyst: Analyst, recipes: list[Recipe]) -> Analyst:
    return analyst.with_model(analyst.fit(sample(recipes, MOST_TO_FIT)))


def sample(recipes: list[Recipe], size: int) -> list[Recipe]:
    return random.Random(0).sample(recipes, min(size, len(recipes)))


def categories_of(analyst: Analyst, recipe: Recipe) -> list[str]:
    return analyst.labels(analyst.evidence(recipe)).categories


def against_tags(plain: Analyst, analyst: Analyst, rows: list[Row]) -> None:
    rows = [row for row in rows if "epicurious" in row["url"] and row["tags"]]
    evidence = [plain.evidence(recipe_of(row)) for row in rows]
    for each in (analyst, plain):
        found = [each.labels(its).categories for its in evidence]
        recalls, precisions = {}, {}
        for tag, name in _TAGS.items():
            tagged = {at for at, row in enumerate(rows) if tag in row["tags"]}
            given = {at for at, names in enumerate(found) if name in names}
            recalls[tag] = len(tagged & given) / len(tagged)
            precisions[tag] = len(tagged & given) / len(given)
        # Our category holds the breads too.
        precision = mean(value for tag, value in precisions.items() if tag != "Cake")
        figure = f"{mean(recalls.values()):.3f}, {precision:.3f}"
        if each is plain:
            report("  by the anchors alone", figure)
            continue
        report("Epicurious tags: mean recall, mean precision", figure, "0.88, 0.65")
        for tag in _TAGS:
            report(f"  {tag}", f"{recalls[tag]:.2f}, {precisions[tag]:.2f}")


def against_verdicts(analyst: Analyst, halves: dict[str, list[Recipe]]) -> None:
    recipes = {key_of(recipe): recipe for half in halves.values() for recipe in half}
    read, right = Counter[str](), Counter[str]()
    for row in csv_rows(LABELS / "category_verdicts.csv"):
        if row["category"] in categories_of(analyst, recipes[row["recipe"]]):
            read[row["category"]] += 1
            right[row["category"]] += row["verdict"] == "right"
    report("Categories right, of those read", share(right.total(), read.total()), "92%")
    for name in read:
        if right[name] < 0.92 * read[name]:
            report(f"  {name}", f"{right[name]} of {read[name]}")


def coverage(analyst: Analyst, halves: dict[str, list[Recipe]]) -> None:
    for name, half in halves.items():
        recipes = sample([recipe for recipe in half if recipe.ingredients], _COVERAGE_SAMPLE)
        labelled = sum(bool(categories_of(analyst, recipe)) for recipe in recipes)
        report(f"Recipes with a category: {name}", share(labelled, len(recipes)), "95%")


def cuisines(plain: Analyst, rows: list[Row]) -> None:
    recipes = [Recipe("", row["ingredients"]) for row in rows]
    truth = [_CUISINES.get(row["cuisine"], row["cuisine"]) for row in rows[1::2]]
    evidence = [plain.evidence(recipe) for recipe in recipes[1::2]]
    with_model = fitted(plain, recipes)
    for measure, analyst, target in (
        ("Cuisine: precision, share given one, mean recall", with_model, "0.90, 0.5, 0.40"),
        ("  by the anchors alone", plain, ""),
    ):
        given = [analyst.labels(its).cuisine for its in evidence]
        right = Counter(name for name, true in zip(given, truth, strict=True) if name == true)
        count = sum(name is not None for name in given)
        recall = mean(right[name] / size for name, size in Counter(truth).items())
        figure = f"{right.total() / count:.3f}, {count / len(given):.3f}, {recall:.3f}"
        report(measure, figure, target)


def cost(fitted_analyst: Analyst, halves: dict[str, list[Recipe]]) -> None:
    """Against working out everything else, so without a build's reading and writing."""
    analyst = Analyst(Lexicon.load()).with_model(fitted_analyst.labels.model)
    deriver = Deriver(analyst)
    for name in ("web", "recipenlg"):
        recipes = sample(halves[name], _COST_SAMPLE)
        started = time.process_time()
        deriver.chunk(recipes)
        whole = time.process_time() - started
        known = [(recipe.title, analyst.evidence(recipe)) for recipe in recipes]
        started = time.process_time()
        for title, its in known:
            analyst.labels(Evidence(title, its.steps, [], its.shares, its.wetness))
        own = time.process_time() - started
        figure = f"{own / (whole - own):.0%}, {own / len(recipes) * 1e6:.0f} µs a recipe"
        report(f"Time that labelling adds: {name}", figure, "33%")


def main(data: Path) -> None:
    plain, halves = Analyst(Lexicon.load()), report_halves(data)
    web = json_rows(data / "recipes/web.jsonl.gz")
    started = time.process_time()
    analyst = fitted(plain, [recipe_of(row) for row in web if row["ingredients"]])
    report(f"Fitting on {MOST_TO_FIT:,} recipes", f"{time.process_time() - started:.0f} s")
    against_tags(plain, analyst, web[1::2])
    against_verdicts(analyst, halves)
    coverage(analyst, halves)
    cuisines(plain, json_rows(data / "labelled/cuisines.jsonl.gz"))
    cost(analyst, halves)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
