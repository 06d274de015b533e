"""A corpus of any size in RecipeNLG's layout, recombined from the real recipes.

Each recipe is a real one with some lines dropped and others taken from a similar dish. A line or a
wording that occurs once in the real recipes is made new each time that it is used. By Good-Turing,
that is the rate at which real data brings new ones, so a cache does no better here.
"""

import csv
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.eval_corpora import csv_rows, json_rows, recipe_of
from search.foods.lexicon import Lexicon
from search.foods.text import words
from search.labels.profile import Analyst
from search.recipe import Recipe

RECIPENLG_SIZE = 2_231_142
_DROPPED, _REPLACED, _RENAMED = 0.1, 0.2, 0.6
_AMOUNT = re.compile(r"^[\d\s/.¼-¾⅐-⅞-]*")
_FRACTIONS = ["", " 1/2", " 1/3", " 2/3", " 1/4", " 3/4", " 1/8", ".2", ".5", ".6", ".75"]
_MANNERS = ["", "finely ", "coarsely ", "roughly ", "thinly ", "lightly ", "freshly ", "well "]
_TREATMENTS = """chopped sliced diced rinsed drained trimmed peeled halved quartered chilled warmed
    softened divided crushed""".split()  # noqa: SIM905


def real_recipes(data: Path) -> list[Recipe]:
    folder = data / "recipes"
    recipes = [
        recipe_of(row)
        for name in ("web.jsonl.gz", "wikibooks.jsonl.gz")
        for row in json_rows(folder / name)
    ]
    return [r for r in recipes + recipenlg_sample(data) if r.ingredients and words(r.title)]


def recipenlg_sample(data: Path) -> list[Recipe]:
    return [
        Recipe(row["title"], json.loads(row["ingredients"]), json.loads(row["directions"]))
        for row in csv_rows(data / "recipes" / "recipenlg_999.csv")
    ]


class Recombiner:
    def __init__(self, real: list[Recipe], seed: int = 0) -> None:
        self._real, self._random = real, random.Random(seed)
        self._lines = Counter(line for recipe in real for line in recipe.ingredients)
        self._wordings = Counter(_AMOUNT.sub("", line) for line in self._lines.elements())
        self._by_dish = defaultdict(list)
        for recipe in real:
            self._by_dish[words(recipe.title)[-1]].append(recipe)
        reader = Analyst(Lexicon.load()).lines
        self._names = {line: reader.read(line).phrase.name for line in self._lines}

    def recipes(self, count: int) -> Iterator[Recipe]:
        for number in range(count):
            if number % len(self._real) == 0:
                self._random.shuffle(self._real)
            yield self._variant(self._real[number % len(self._real)])

    def _variant(self, base: Recipe) -> Recipe:
        choice, chance = self._random.choice, self._random.random
        donor = choice(self._by_dish[words(base.title)[-1]])
        lines = [
            choice(donor.ingredients) if chance() < _REPLACED else line
            for line in base.ingredients
            if chance() >= _DROPPED
        ]
        lines = list(dict.fromkeys(lines)) or base.ingredients
        title = f"{donor.title.split()[0]} {base.title}" if chance() < _RENAMED else base.title
        return Recipe(
            title,
            [self._varied(line) for line in lines],
            [*base.directions, f"Batch {self._random.getrandbits(32)}."],
            named_foods=[name for line in lines if (name := self._names[line])],
        )

    def _varied(self, line: str) -> str:
        if self._lines[line] > 1:
            return line
        choice, wording = self._random.choice, _AMOUNT.sub("", line)
        if wording != line:
            line = f"{self._random.randint(1, 8)}{choice(_FRACTIONS)} {wording}"
        if self._wordings[wording] == 1:
            line += f", {choice(_TREATMENTS)} and {choice(_MANNERS)}{choice(_TREATMENTS)}"
        return line


def write_corpora(data: Path, sizes: dict[Path, int]) -> None:
    """Writes each file that is not there yet."""
    drafts = {path: path.with_suffix(".part") for path in sizes if not path.exists()}
    if not drafts:
        return
    recombiner = Recombiner(real_recipes(data))
    for path, draft in drafts.items():
        with draft.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["", "title", "ingredients", "directions", "link", "source", "NER"])
            for number, recipe in enumerate(recombiner.recipes(sizes[path])):
                lines, steps = json.dumps(recipe.ingredients), json.dumps(recipe.directions)
                link, names = f"recipes.example/{number}", json.dumps(recipe.named_foods)
                writer.writerow([number, recipe.title, lines, steps, link, "Gathered", names])
        draft.replace(path)
