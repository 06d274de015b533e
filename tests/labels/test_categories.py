"""What the anchors make of a recipe with no model, as in a small corpus."""

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.labels.makeup import Course
from search.recipe import Recipe
from search.sources import starter

CAKE = "250 g flour; 200 g sugar; 200 g butter; 3 eggs; 1 tsp baking powder"
CHICKEN = "800 g chicken; 1 onion; 2 cloves garlic"
SOUP = "1 l chicken stock; 2 carrots; 1 onion; 200 g chicken"
SAUCE = "6 red chilies; 100 ml vinegar; 3 cloves garlic"
CORNBREAD = "200 g cornmeal; 100 g flour; 1 tbsp sugar; 300 ml buttermilk; 1 egg"
RUM = "60 ml rum; 30 ml lime juice; 15 ml simple syrup"
CREAM = "500 ml cream; 100 g sugar; 4 egg yolks; 1 tsp vanilla extract"
BAKED_SWEET = {"baked goods", "dessert"}


@pytest.fixture
def categories(analyst, recipe):
    return lambda *written, **more: set(analyst.profile(recipe(*written, **more)).categories)


@pytest.mark.parametrize(
    ("title", "lines", "expected"),
    [
        ("Crab cakes", "450 g crab; 1 egg; 50 g breadcrumbs", {"fish", "main"}),
        ("Potato cakes", "500 g potatoes; 1 egg; 1 onion", {"side"}),
        ("Chili sauce", SAUCE, {"sauce and dressing"}),
        ("Chili lime chicken", CHICKEN, {"meat", "main"}),
        ("Chili", "500 g ground beef; 1 can kidney beans; 1 onion", {"chili", "meat", "main"}),
        ("Cornbread", CORNBREAD, {"cake and bread", "baked goods"}),
        ("Banana bread", CAKE, {"cake and bread", "baked goods"}),
        ("Tomato soup cake", CAKE, {"cake and bread", *BAKED_SWEET}),
        ("Pumpkin pie", "1 pie crust; 425 g pumpkin; 150 g sugar", {"pie", *BAKED_SWEET}),
        ("Chicken pie", f"{CHICKEN}; 1 pie crust", {"pie", "meat", "main"}),
        ("Melt-in-your-mouth cookies II", CAKE, {"cookie", *BAKED_SWEET}),
        ("Ice cream sandwiches", "1 l ice cream; 12 cookies", {"ice cream", "dessert"}),
        ("Peanut brittle", "200 g sugar; 150 g peanuts", {"candy", "dessert"}),
        ("Chicken noodle soup", f"{SOUP}; 200 g egg noodles", {"soup"}),
        ("Caldo tlalpeño (chicken soup)", SOUP, {"soup"}),
        ("Chicken stock", "2 l water; 1 kg chicken bones; 1 onion", {"basics"}),
        ("Strawberry soup", "500 g strawberries; 80 g sugar", {"dessert"}),
        ("Salad dressing", "90 ml olive oil; 30 ml vinegar", {"sauce and dressing"}),
        ("Chicken with fennel salad", f"{CHICKEN}; 1 fennel", {"meat", "main"}),
        ("Romaine with lemon dressing", "1 head romaine; 2 tbsp olive oil", {"salad"}),
        ("Pork chops and gravy", "4 pork chops; 2 tbsp flour; 200 ml milk", {"meat", "main"}),
        ("Spaghetti squash", "1 spaghetti squash; 2 tbsp butter", {"side"}),
        ("Tuesday", "400 g penne; 3 tomatoes; 2 cloves garlic", {"pasta", "main"}),
        ("Green bean casserole", "500 g green beans; 1 onion", {"casserole", "side"}),
        ("Pancakes", "200 g flour; 300 ml milk; 2 eggs", {"breakfast"}),
        ("Shrimp cocktail", "400 g shrimp; 100 g cocktail sauce", {"snack"}),
        ("Castaway", RUM, {"cocktail", "drink"}),
        ("Virgin mojito", "200 ml sparkling water; 30 ml lime juice; 6 mint leaves", {"drink"}),
        ("Grandma's Special", CAKE, {"dessert"}),
    ],
)  # fmt: skip
def test_a_title_counts_as_far_as_the_foods_bear_it_out(categories, title, lines, expected):
    assert categories(title, lines) == expected


def test_the_steps_name_a_dish_that_the_title_does_not(categories):
    assert "ice cream" in categories("Snowdrift", CREAM, "Churn in an ice-cream maker.")
    assert "ice cream" not in categories("Snowdrift", CREAM, "Chill and serve.")


def test_a_tag_counts_unless_the_recipe_belies_it(categories):
    assert categories("Sunday pot", SOUP, tags=["Soup/Stew"]) == {"soup"}
    assert categories("Ratatouille", "1 eggplant; 3 tomatoes", tags=["Main Dish Recipes"]) == {
        "main"
    }
    assert categories("Chili sauce", SAUCE, tags=["Salad", "Fish"]) == {"sauce and dressing"}
    assert categories("Grandma's Special", CAKE, tags=["soup", "main"]) == {"dessert"}


def test_the_starter_cookbook_is_labelled_as_it_is_tagged_even_without_its_tags(analyst):
    dishes = {"soup", "salad", "chili", "curry", "pizza", "cookie", "muffin", "cocktail", "dip"}
    for recipe in starter.recipes():
        tags = set(recipe.tags)
        found = set(analyst.profile(recipe).categories)
        assert bool(found & {"main", "soup"}) >= ("main" in tags), recipe.title
        untagged = set(analyst.profile(msgspec.structs.replace(recipe, tags=[])).categories)
        assert untagged, recipe.title
        if "stew" not in recipe.title and "tagine" not in recipe.title:
            assert untagged & dishes <= tags, recipe.title


TITLE_WORDS = "soup cake pie with and ( ) - chili frozen salad punch bake crab 🍰 , II sauce"


@given(
    st.lists(st.sampled_from(TITLE_WORDS.split()), max_size=5),
    st.sampled_from([CAKE, CHICKEN, SOUP, SAUCE, CORNBREAD, RUM, CREAM, "zorg"]),
    st.lists(st.sampled_from(["main", "soup", "dessert", "drink", "", "/"]), max_size=2),
)
def test_only_a_meal_is_ever_offered_for_dinner(analyst, title, lines, tags):
    profile = analyst.profile(Recipe(" ".join(title), lines.split("; "), tags=tags))
    assert set(profile.categories) <= set(analyst.labels.categories)
    if {"main", "soup"}.intersection(profile.categories):
        assert profile.course is Course.MEAL
        assert lines not in (CAKE, CREAM, RUM)


@pytest.mark.parametrize(
    ("words", "category"),
    [
        ("stew", "soup"),
        ("Soups", "soup"),
        ("sopu", "soup"),
        ("soup recipes", "soup"),
        ("biscuits", "cookie"),
        ("cake", "cake and bread"),
        ("cake & bread", "cake and bread"),
        ("stir fries", "stir-fry"),
        ("caserole", "casserole"),
        ("deserts", "dessert"),
        ("mac and cheese", "pasta"),
        ("soap", None),
        ("", None),
    ],
)
def test_everyday_words_name_a_category(analyst, words, category):
    assert analyst.labels.category_named(words) == category


def test_every_label_answers_to_its_own_name_but_running_text_has_no_typos(analyst):
    labels = analyst.labels
    assert tuple(map(labels.category_named, labels.categories)) == labels.categories
    assert tuple(map(labels.cuisine_named, labels.cuisines)) == labels.cuisines
    assert labels.category_named("sopu", typos=False) is None


@pytest.mark.parametrize(
    ("title", "lines", "is_main"),
    [
        ("St. Joseph's zeppole", "1 cup water; 1/2 cup butter; 1 cup flour; 4 eggs", False),
        ("Nana's puffs", "1 cup water; 1/2 cup butter; 1 cup flour; 4 eggs", False),
        ("Homemade noodles", "3 cups flour; 3 eggs; 1/2 cup water", False),
        ("Cheese noodles", "3 cups flour; 3 eggs; 200 g cheddar", True),
        ("French omelette", "3 eggs; 1 tbsp butter", True),
        ("Frittata", "6 eggs; 100 ml milk; 1 tbsp olive oil", True),
        ("Plain quiche", "200 g flour; 100 g butter; 4 eggs; 300 ml cream", True),
    ],
)
def test_dough_and_batter_are_no_main_but_an_egg_dish_is(categories, title, lines, is_main):
    assert ("main" in categories(title, lines)) is is_main
