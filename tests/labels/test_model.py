import random

import pytest

from search.labels.model import Model
from search.recipe import Recipe

EXTRAS = ["1 tsp salt", "1 tbsp butter", "1 tsp black pepper", "1 tbsp olive oil", "1 tsp thyme"]
DISHES = {
    "Winter soup": ("1 l water; 3 carrots; 2 leeks", "Simmer, then blend until smooth."),
    "Summer salad": ("3 tomatoes; 1 cucumber", "Slice, toss and chill."),
    "Plain cookies": ("200 g flour; 150 g sugar", "Drop by spoonfuls on a sheet."),
    "Plain cake": ("200 g flour; 150 g sugar; 3 eggs", "Pour into a tin; test with a skewer."),
    "Korean beef": ("500 g beef; 2 tbsp sesame oil; 2 spring onions", "Grill."),
    "Greek lamb": ("500 g lamb; 100 g feta; 1 lemon", "Roast."),
}  # fmt: skip


def dish(kind, title=None, extras=()):
    lines, step = DISHES[kind]
    return Recipe(title or kind, [*lines.split("; "), *extras], [step])


@pytest.fixture(scope="module")
def corpus():
    chance = random.Random(0)
    return [dish(kind, extras=chance.sample(EXTRAS, 2)) for kind in DISHES for _ in range(70)]


@pytest.fixture(scope="module")
def fitted(analyst, corpus):
    return analyst.with_model(analyst.fit(corpus))


@pytest.mark.parametrize(
    ("kind", "category"),
    [("Winter soup", "soup"), ("Summer salad", "salad"), ("Plain cookies", "cookie")],
)
def test_the_model_knows_a_dish_whose_title_says_nothing(analyst, fitted, kind, category):
    special = dish(kind, "Grandma's Special")
    assert category in fitted.profile(special).categories
    assert category not in analyst.profile(special).categories


def test_the_model_settles_a_cuisine_that_the_anchors_only_suspect(analyst, fitted):
    supper = dish("Greek lamb", "Supper")
    assert (analyst.profile(supper).cuisine, fitted.profile(supper).cuisine) == (None, "greek")


def test_a_title_that_names_the_dish_is_not_overruled(fitted):
    assert fitted.profile(dish("Winter soup", "Carrot sauce")).categories == ["sauce and dressing"]


def test_a_saved_model_is_the_model_that_any_later_fit_gives(analyst, fitted, corpus, tmp_path):
    fitted.labels.model.save(tmp_path)
    for saved, again in zip(Model.load(tmp_path), analyst.fit(corpus), strict=True):
        assert (saved.labels, saved.features) == (again.labels, again.features)
        assert (saved.weights == again.weights).all()


@pytest.mark.parametrize("size", [0, 12])
def test_a_dozen_recipes_teach_nothing(analyst, corpus, size, tmp_path):
    analyst.fit(corpus[::35][:size]).save(tmp_path)
    assert Model.load(tmp_path) == Model()
