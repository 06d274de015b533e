"""Each rule of the ranking, on recipes that differ in little else."""

import pytest

from search.labels.diets import Restrictions
from search.recipe import Recipe

STEPS = ["Cook everything together until it is tender, then season it and serve it hot."]
PASTA = "400 g pasta; 3 tomatoes; 2 cloves garlic"
BOOK = {
    "Plain supper": f"{PASTA}; 1 tsp salt; 2 tbsp cooking oil",
    "Garnished supper": f"{PASTA}; parsley, to garnish",
    "Green supper": f"{PASTA}; 10 g basil",
    "Dear supper": f"{PASTA}; 10 g saffron",
    "Grand supper": f"{PASTA}; 500 g lobster",
    "Long supper": f"{PASTA}; 10 g basil; 10 g capers; 20 g olives",
    "Basil supper": f"{PASTA}; 10 g basil; 1 tsp salt",
    "Hash": "500 g potatoes; 1 onion; 200 g ham",
    "Frittata": "300 g potatoes; 1 onion; 100 g ham; 6 eggs",
    "Ham and pea soup": "300 g ham; 1 onion; 300 g peas",
    "Potato salad": "500 g potatoes; 100 g ham; 100 g celery; 1 tbsp mustard",
    "Either skillet": "300 g trout; 1 leek; 2 tbsp butter or lard",
    "Pilaf": "200 g rice; 2 tbsp olive oil; 1 tbsp rice vinegar; 50 g olives",
    "Sharp skillet": "400 g cod; 100 g fennel; 1 tbsp lemon juice; 1 tsp lemon zest",
    "Zesty skillet": "400 g cod; 100 g fennel; 1 tbsp lime juice; 1 tsp lime zest",
    "Adobo": "800 g chicken; 150 ml vinegar; 4 cloves garlic; 1 tbsp soy sauce",
    "Braise": "800 g chicken; 1 tsp vinegar; 4 cloves garlic; 1 tbsp soy sauce",
    "Chicken and rice": "500 g chicken; 200 g rice; 1 lemon; 1 tsp oregano",
    "Easy Chicken and Rice II": "500 g chicken; 200 g rice; 1 lemon; 1 tsp oregano; 1 tsp paprika",
    "Boiled rice": "200 g rice; 400 ml water; 1 tsp salt",
    "Lemon marinade": "1 lemon; 4 cloves garlic; 3 tbsp soy sauce",
    "Lemon frosting": "1 lemon; 300 g powdered sugar; 100 g butter",
    "Dog food": "500 g chicken; 200 g rice; 1 carrot",
    "Spinach curry": "400 g tofu; 200 g spinach; 1 tsp cumin",
    "Carrot curry": "400 g tofu; 200 g carrots; 1 tsp cumin",
    "Vegetable curry": "400 g tofu; 200 g vegetables; 1 tsp cumin",
    "Shortbread": "300 g flour; 200 g butter; 100 g sugar",
    "Forager's stew": "300 g lamb; 2 turnips; 1 parsnip; 100 g zorbleberries",
    "Meatloaf": "500 g ground beef; 1 egg; 50 g breadcrumbs",
    "Lasagna": "300 g ground beef; 250 g lasagna noodles; 200 g ricotta",
}


@pytest.fixture(scope="module")
def book(index_of):
    recipes = [Recipe(title, lines.split("; "), STEPS) for title, lines in BOOK.items()]
    return index_of([*recipes, Recipe("No method", BOOK["Chicken and rice"].split("; ")[:3])])


@pytest.fixture
def scores(book, ask):
    def by_title(*pantry, **more):
        [shortlist] = book.shortlists(ask(*pantry, **more))
        found = shortlist.score(shortlist.every(), 0)
        titles = [shortlist.segment.recipe(row).title for row in found.rows]
        return dict(zip(titles, found.scores, strict=True))

    return by_title


@pytest.fixture
def hits(book, ask):
    return lambda *pantry, **more: {
        h.recipe.title: h for h in book.search(ask(*pantry, **more), 40)
    }


@pytest.fixture
def hit(book, ask):
    return lambda title, pantry, **more: book.find(title, ask(pantry, **more), 1)[0]


def test_a_barred_food_is_in_no_result_and_each_says_what_is_missing(hits, lexicon):
    found = hits("potato, onion, ham", restrictions=Restrictions(foods=frozenset({lexicon["egg"]})))
    assert "Frittata" in hits("potato, onion, ham").keys() - found.keys()
    assert found["Hash"].missing == []
    assert found["Potato salad"].missing == ["celery", "mustard"]


def test_limits_on_what_to_buy_hold(scores):
    pantry = "pasta, tomato, garlic"
    assert set(scores(pantry, most_missing=0)) == {"Plain supper", "Garnished supper"}
    assert "Grand supper" in scores(pantry, most_missing=2)
    assert "Long supper" in scores(pantry).keys() - scores(pantry, most_missing=2).keys()


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        ("Plain supper", "Green supper"),
        ("Green supper", "Dear supper"),
        ("Dear supper", "Grand supper"),
        ("Green supper", "Basil supper"),
        ("Basil supper", "Long supper"),
    ],
)
def test_a_missing_food_costs_more_if_it_is_dear_main_or_in_the_title(scores, better, worse):
    score = scores("pasta, tomato, garlic")
    assert score[better] > score[worse] + 0.1


def test_a_garnish_is_free(scores, hit):
    score = scores("pasta, tomato, garlic")
    assert score["Garnished supper"] >= score["Plain supper"]
    assert hit("Garnished supper", "pasta, tomato, garlic").missing == []


@pytest.mark.parametrize(
    ("fat", "missing"), [("butter", []), ("lard", []), ("rice", ["butter or lard"])]
)
def test_alternatives_are_one_item(hit, fat, missing):
    assert hit("Either skillet", f"trout, leek, {fat}").missing == missing


def test_a_kind_covers_its_food_and_no_namesake(hits):
    pilaf = hits("basmati, extra virgin olive oil")["Pilaf"]
    assert "basmati rice" in pilaf.uses
    assert pilaf.missing == ["rice vinegar", "olives"]


def test_a_lemon_gives_its_juice_and_zest_and_counts_once(hit):
    found = hit("Sharp skillet", "cod, fennel, lemon")
    assert (found.uses, found.missing, found.swaps) == (["cod", "fennel", "lemon"], [], [])


def test_a_swap_is_named_and_ranks_between_the_food_and_its_lack(scores, hit):
    assert ("lime", "lemon juice") in hit("Sharp skillet", "cod, fennel, lime").swaps
    score = scores("cod, fennel, lime")
    assert score["Zesty skillet"] > score["Sharp skillet"]
    assert score["Sharp skillet"] > scores("cod, fennel, walnuts")["Sharp skillet"]


def test_a_swap_for_what_defines_a_dish_is_a_poor_one(scores):
    score = scores("chicken, garlic, soy sauce, lemon")
    assert score["Braise"] > score["Adobo"] + 1


def test_a_recipe_that_names_the_food_beats_one_for_any_vegetables(scores):
    score = scores("tofu, spinach, cumin")
    assert score["Spinach curry"] > score["Vegetable curry"] + 0.5


@pytest.mark.parametrize("why", ["named", "urgent"])
@pytest.mark.parametrize("food", ["spinach", "carrot"])
def test_a_food_just_named_or_near_its_date_comes_first(hits, why, food):
    found = hits("tofu, spinach, carrot, cumin, walnuts, feta", **{why: food})
    assert next(iter(found)) == f"{food.title()} curry"


def test_must_use_binds(hits):
    assert set(hits("pasta, tomato, garlic, trout", must_use="trout")) == {"Either skillet"}


def test_a_savoury_pantry_gets_meals_before_anything_trivial_broken_or_sweet(scores):
    score = scores("chicken, rice, lemon, garlic, soy sauce, butter, powdered sugar, carrot")
    for worse in ("Boiled rice", "Lemon marinade", "Lemon frosting", "No method", "Dog food"):
        assert score["Chicken and rice"] > score[worse], worse


def test_a_baker_gets_baking(hits):
    assert next(iter(hits("flour, butter, sugar"))) == "Shortbread"


def test_using_the_pantry_beats_having_nothing_to_buy(scores):
    score = scores("potato, onion, ham, celery, rice")
    assert score["Potato salad"] > score["Boiled rice"]


def test_near_duplicates_collapse_into_the_better_one(hits):
    found = hits("chicken, rice, lemon")
    assert next(iter(found)) == "Chicken and rice"
    assert "Easy Chicken and Rice II" not in found


def test_several_categories_mean_any_of_them(hits):
    found = hits("potato, onion, ham", categories=("soup", "salad"))
    assert set(found) == {"Ham and pea soup", "Potato salad"}


def test_a_food_that_the_lexicon_lacks_is_matched_as_typed(hits):
    found = hits("lamb, turnip, parsnip", typed=("zorbleberries",), most_missing=0)
    assert "zorbleberries" in found["Forager's stew"].uses


def test_when_nothing_fits_the_best_purchase_is_known(book, ask):
    query = ask("pasta, tomato", most_missing=0)
    assert book.search(query, 5) == []
    assert book.best_purchase(query) == ("garlic", 2)


@pytest.mark.parametrize(
    ("typed", "title"),
    [
        ("lasagne", "Lasagna"),
        ("meat loaf", "Meatloaf"),
        ("short bread", "Shortbread"),
        ("spinnach cury", "Spinach curry"),
        ("POTATOE SALAD", "Potato salad"),
        ("fritatta", "Frittata"),
    ],
)
def test_find_allows_typos(hit, typed, title):
    assert hit(typed, "").recipe.title == title


@pytest.mark.parametrize("typed", ["", "the", '"title:* OR (', "zzzzqqq"])
def test_find_takes_any_text_as_words(book, ask, typed):
    assert book.find(typed, ask(""), 5) == []


def test_a_typo_that_an_author_made_too_still_finds_the_dish(index_of, ask):
    titles = ["Green bean ceasar salad", "Caesar salad"]
    book = index_of([Recipe(title, ["1 romaine", "1 egg"], STEPS) for title in titles])
    assert {hit.recipe.title for hit in book.find("ceasar salad", ask(""), 5)} == set(titles)


def test_a_dish_that_takes_until_tomorrow_sinks(index_of, ask):
    slow = Recipe("Cured salmon", ["500 g salmon", "1 lemon"], STEPS, total_time=20 * 60)
    quick = Recipe("Seared salmon", ["500 g salmon", "1 lemon", "1 tbsp capers"], STEPS)
    found = index_of([slow, quick]).search(ask("salmon, lemon"), 2)
    assert [hit.title for hit in found] == ["Seared salmon", "Cured salmon"]
