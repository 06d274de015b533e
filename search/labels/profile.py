"""Everything the bot works out about one recipe."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from search.foods.lexicon import Food, Lexicon
from search.foods.lines import Line, LineReader
from search.foods.matcher import Matcher
from search.foods.nutrition import Nutrition, Portion, Scales
from search.foods.steps import StepReader
from search.foods.text import fold, singular
from search.labels import timing
from search.labels.anchors import Anchors
from search.labels.diets import Restrictions, diets_of
from search.labels.evidence import Evidence
from search.labels.labeller import Labeller
from search.labels.makeup import Course
from search.labels.model import Model
from search.recipe import Recipe

# What a line with no usable amount is taken to weigh, in grams.
_USUAL_GRAMS = {"protein": 300, "starch": 150, "vegetable": 100, "fruit": 100, "dairy": 60}
_USUAL_GRAMS_OTHERWISE = 5
_CAN_BE_MAIN = frozenset({"protein", "starch", "vegetable", "fruit", "dairy", "nut", "sweet"})
_CALORIES_PER_SERVING = {
    Course.MEAL: 480, Course.SIDE: 240, Course.SWEET: 290, Course.DRINK: 190, Course.COMPONENT: 120,
}  # fmt: skip


class Need(NamedTuple):
    """One thing to have in the kitchen. Any of its foods will do; with none, it is unknown."""

    foods: tuple[Food, ...]
    optional: bool
    # Of the recipe's weight, water, stock and frying oil apart.
    share: float
    is_main: bool
    lines: tuple[Line, ...]

    @property
    def name(self) -> str:
        if not self.foods:
            return " ".join(self.lines[0].phrase.unknown_words[:4]) or self.lines[0].text[:40]
        return " or ".join(food.name for food in self.foods[:2])


@dataclass(frozen=True, slots=True)
class Profile:
    recipe: Recipe
    lines: list[Line]
    needs: list[Need]
    # Every food that counts for a restriction: needs, garnishes, and those only in the steps.
    mentioned: frozenset[Food]
    tags: frozenset[str]
    unresolved: list[str]
    categories: list[str]
    cuisine: str | None
    course: Course
    minutes: int
    servings: float
    servings_are_stated: bool
    # Per serving.
    nutrition: Nutrition | None

    @property
    def foods(self) -> list[Food]:
        return list(dict.fromkeys(food for need in self.needs for food in need.foods))

    @property
    def main(self) -> list[Food]:
        mains = sorted((need for need in self.needs if need.is_main), key=lambda n: -n.share)
        return [need.foods[0] for need in mains if need.foods]

    @property
    def diets(self) -> list[str]:
        return [] if self.unresolved else diets_of(self.tags)

    def conflicts(self, restrictions: Restrictions) -> list[str]:
        """What in the recipe breaks the restrictions, or cannot be shown not to."""
        if not restrictions:
            return []
        barred = sorted(food.name for food in self.mentioned if restrictions.bars(food))
        recipe = self.recipe
        text = fold(" ".join([recipe.title, *recipe.ingredients, *recipe.directions]))
        return barred + [word for word in restrictions.words if word in text] + self.unresolved


class Analyst:
    def __init__(self, lexicon: Lexicon, own_anchors: Path | None = None) -> None:
        self.lexicon = lexicon
        self.matcher = Matcher(lexicon)
        self.lines = LineReader(self.matcher)
        self.labels = Labeller(Anchors.load(lexicon, own_anchors), lexicon)
        # Changes with the lexicon and with the operator's files.
        self.version = lexicon.version + self.labels.version
        self._steps = StepReader(self.matcher)
        self._scales = Scales(lexicon)

    def fit(self, sample: Iterable[Recipe]) -> Model:
        """A model of categories and cuisines, learnt from what the anchors make of the sample."""
        return self.labels.fit(map(self.evidence, sample))

    def evidence(self, recipe: Recipe) -> Evidence:
        lines, portions = self._weighed(recipe, self.lines.read_all(recipe.ingredients))
        return _evidence(recipe, lines, portions, _needs(recipe.title, lines, portions))

    def with_model(self, model: Model) -> Analyst:
        analyst = copy(self)
        analyst.labels = self.labels.with_model(model)
        return analyst

    def profile(self, recipe: Recipe) -> Profile:
        every_line = self.lines.read_all(recipe.ingredients)
        lines, portions = self._weighed(recipe, every_line)
        needs = _needs(recipe.title, lines, portions)
        mentioned = {food for need in needs for food in need.foods}
        mentioned.update(food for line in lines for food in line.phrase.traces)
        prose = [*recipe.directions, recipe.notes or ""]
        mentioned.update(self._steps.unlisted(recipe.title, prose, every_line))
        evidence = _evidence(recipe, lines, portions, needs)
        categories, course, cuisine = self.labels(evidence)

        steps = evidence.steps
        total = self._scales.total(lines, portions)
        stated = recipe.servings or timing.stated_servings(steps)
        guessed = max(round(total.calories / _CALORIES_PER_SERVING[course]), 1) if total else 4
        servings = stated or guessed
        return Profile(
            recipe=recipe,
            lines=every_line,
            needs=needs,
            mentioned=frozenset(mentioned),
            tags=frozenset().union(*(food.tags for food in mentioned)),
            unresolved=[line.text for line in lines if not line.understood],
            categories=categories,
            cuisine=cuisine,
            course=course,
            minutes=round(recipe.total_time or timing.estimate_minutes(steps, len(lines))),
            servings=servings,
            servings_are_stated=bool(stated),
            nutrition=total and Nutrition(*(value / servings for value in total)),
        )

    def _weighed(
        self, recipe: Recipe, every_line: list[Line]
    ) -> tuple[list[Line], list[Portion | None]]:
        lines = [line for line in every_line if line.is_ingredient] + self._only_named(recipe)
        return lines, [self._scales.weigh(line) for line in lines]

    def _only_named(self, recipe: Recipe) -> list[Line]:
        """Foods in the NER column that no line has. Its other items are pieces of the lines."""
        if not recipe.named_foods:
            return []
        text = fold(" ".join(recipe.ingredients))
        absent = [
            self.lines.read(name)
            for name in recipe.named_foods
            if singular(fold(name).rpartition(" ")[2])[:-1] not in text
        ]
        return [line for line in absent if line.is_ingredient and line.understood]


def _evidence(
    recipe: Recipe, lines: list[Line], portions: list[Portion | None], needs: list[Need]
) -> Evidence:
    liquid = everything = 0.0
    for line, portion in zip(lines, portions, strict=True):
        if portion and (food := line.food):
            everything += portion.grams
            liquid += portion.grams * (food.role == "liquid")
    shares = {need.foods[0]: need.share for need in needs if need.foods}
    steps = " ".join(recipe.directions).lower()
    return Evidence(recipe.title, steps, recipe.tags, shares, liquid / (everything or 1))


def _needs(title: str, lines: list[Line], portions: list[Portion | None]) -> list[Need]:
    grams: dict[tuple[Food, ...] | str, float] = {}
    lines_of: dict[tuple[Food, ...] | str, list[Line]] = {}
    for line, portion in zip(lines, portions, strict=True):
        keys: tuple[tuple[Food, ...] | str, ...] = line.phrase.needs or (line.text,)
        for key in keys:
            role = "" if isinstance(key, str) else key[0].role
            weight = portion.grams if portion else _USUAL_GRAMS.get(role, _USUAL_GRAMS_OTHERWISE)
            counts = role != "liquid" and not line.optional
            grams[key] = grams.get(key, 0) + weight * counts
            lines_of.setdefault(key, []).append(line)

    total = sum(grams.values()) or 1
    title = fold(title)
    heaviest = max(grams.values(), default=0)
    needs = []
    for key, its_lines in lines_of.items():
        foods = () if isinstance(key, str) else key
        share = grams[key] / total
        optional = all(line.optional for line in its_lines)
        is_main = False
        if foods and not optional:
            role, name = foods[0].role, its_lines[0].phrase.name
            if role in _CAN_BE_MAIN:
                least = 0.12 if role == "protein" else 0.25 if role != "dairy" else 0.4
                is_main = share >= least or grams[key] == heaviest
                is_main = is_main or (share >= 0.04 and _is_in_title(name, title))
            elif role == "drink":
                is_main = share >= 0.3
        needs.append(Need(foods, optional, share, is_main, tuple(its_lines)))
    return needs


def _is_in_title(name: str, title: str) -> bool:
    return any(len(word) > 2 and singular(word) in title for word in name.split())
