import pickle

import pytest

from search.index.identity import claimed_id
from search.sources.pasted import read_pasted
from search.sources.rows import SourceError
from search.sources.uploads import read_upload
from tests.sources import samples
from tests.sources.samples import STEPS, WRITERS, Dish, as_bytes

SAUCE = Dish(1001, "House special", [(100, "peanut butter"), (20, "lime juice")])
BASE = Dish(1002, "Gran's base", [(50, "onion")], SAUCE)
SKEWERS = Dish(1003, "Skewers", [(500, "chicken")], BASE)
WITH_LINKS = [
    "mealie.zip",
    "mealie-backup.zip",
    "tandoor.zip",
    "paprika.paprikarecipes",
    "nextcloud.zip",
    "cooklang.tar.gz",
]


def by_title(name, dishes):
    return {recipe.title: recipe for recipe in read_upload(name, WRITERS[name](dishes)).recipes}


def one(content, name="a.json"):
    [recipe] = read_upload(name, as_bytes(content)).recipes
    return recipe


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_comes_in_whole(name):
    dishes = samples.dishes(3)
    recipes, skipped = pickle.loads(pickle.dumps(read_upload(name, WRITERS[name](dishes))))
    assert skipped.total == 0
    for dish, recipe in zip(dishes, recipes, strict=True):
        assert (recipe.title, recipe.ingredients, recipe.url) == (dish.title, dish.lines, dish.url)
        assert (recipe.servings, recipe.total_time, recipe.tags) == (4, 30, ["Quick"])
        assert (recipe.directions[1:], recipe.notes) == (STEPS[1:], "Keeps well.")


def test_four_hundred_mealie_recipes_come_in_whole_with_their_sub_recipes():
    dishes = [d._replace(uses=BASE if d.number % 10 == 0 else None) for d in samples.dishes(398)]
    recipes = by_title("mealie.zip", [*dishes, BASE, SAUCE])
    inherited = [
        "For the Gran's base (1):",
        *BASE.lines,
        "For the House special (1):",
        *SAUCE.lines,
    ]
    assert len(recipes) == 400
    for dish in dishes:
        assert recipes[dish.title].ingredients == dish.lines + inherited * bool(dish.uses)


@pytest.mark.parametrize("name", WITH_LINKS)
def test_a_sub_recipe_passes_on_its_allergens_through_any_depth(name, library):
    profile = library.analyst.profile(by_title(name, [SKEWERS, BASE, SAUCE])["Skewers"])
    assert "peanut" in profile.tags
    assert name == "tandoor.zip" or not profile.unresolved


@pytest.mark.parametrize("name", WITH_LINKS)
def test_a_recipe_whose_sub_recipe_is_absent_is_never_called_safe(name, library):
    rice = SAUCE._replace(title="Rice" if name != "tandoor.zip" else "Zorblax")
    profile = library.analyst.profile(by_title(name, [SKEWERS._replace(uses=rice)])["Skewers"])
    assert profile.unresolved or "peanut" in profile.tags


@pytest.mark.parametrize("name", WITH_LINKS)
def test_recipes_that_use_each_other_are_each_written_in_once(name):
    recipe = by_title(name, [BASE, SAUCE._replace(uses=BASE._replace(uses=None))])[BASE.title]
    assert repr(recipe).count("100 g peanut butter") == 1


@pytest.mark.parametrize("name", [name for name in WRITERS if name.split(".")[0] != "lines"])
def test_an_edited_recipe_keeps_its_id_even_with_no_address(name):
    class Homemade(Dish):
        url = None if name != "wikibooks.json" else "https://example.com/stew"

    before, after = (
        by_title(name, [Homemade(7, "Stew", [(grams, "rice")])])["Stew"] for grams in (100, 200)
    )
    assert claimed_id(before, "mine") == claimed_id(after, "mine") != 0


def test_a_mealie_recipe_keeps_its_id_when_renamed_and_between_export_and_backup():
    [before] = by_title("mealie.zip", [SAUCE]).values()
    [after] = by_title("mealie-backup.zip", [SAUCE._replace(title="Satay")]).values()
    assert claimed_id(before, "old") == claimed_id(after, "new")


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ({"quantity": 1, "note": "2 tbsp oil"}, ["2 tbsp oil"]),
        ({"quantity": 0, "food": {"name": "salt"}, "unit": {"name": "g"}}, ["salt"]),
        ({"quantity": 1.333, "unit": {"name": "cup"}, "note": "milk"}, ["1 1/3 cup milk"]),
        ({"quantity": 2, "food": {"name": "egg", "pluralName": "eggs"}}, ["2 eggs"]),
        ({"title": "Sauce", "food": "lime", "note": "juiced"}, ["Sauce:", "lime, juiced"]),
        ({"quantity": 1, "note": "", "originalText": "a few nuts"}, ["a few nuts"]),
        ({"quantity": 1, "note": "", "display": "1"}, []),
        ("1 leek", ["1 leek"]),
    ],
)
def test_a_mealie_ingredient_reads_as_mealie_shows_it(line, expected):
    recipe = one({"name": "A", "slug": "a", "recipeIngredient": ["rice", line]})
    assert recipe.ingredients[1:] == expected


def test_tandoors_headers_templates_and_defaults_are_understood():
    lines = [
        {"is_header": True, "note": "Dough", "food": None, "amount": 0},
        {"amount": "0.5000", "unit": {"name": "cup"}, "food": {"name": "milk"}, "note": "warm"},
        {"amount": 1, "no_amount": True, "food": {"name": "salt"}},
    ]
    steps = [{"instruction": "Heat {{ ingredients[1] }}.", "ingredients": lines}]
    recipe = one({"name": "A", "steps": steps, "working_time": 0, "servings": 1})
    assert recipe.ingredients == ["Dough:", "1/2 cup milk, warm", "salt"]
    assert (recipe.directions, recipe.servings) == (["Heat 1/2 cup milk."], None)


@pytest.mark.parametrize(
    "written",
    [
        "2 eggs\r\n1 cup milk",
        "<p>2 <b>eggs</b></p>1 cup milk",
        "2 eggs&lt;br/&gt;1 cup&nbsp;milk",
        [["2 eggs"], None, ["1 cup milk"]],
        {"0": "2 eggs", "2": "1 cup milk"},
        {"@type": "ItemList", "itemListElement": [{"item": "2 eggs"}, {"text": "1 cup milk"}]},
        [{"value": 2, "name": "eggs"}, {"value": "1", "unitText": "cup", "name": "milk"}],
    ],
)
def test_schema_org_ingredients_are_read_in_every_shape(written):
    node = {
        "@type": ["Thing", "http://schema.org/Recipe"],
        "name": "A",
        "recipeIngredient": written,
    }
    assert one({"mainEntity": node}).ingredients == ["2 eggs", "1 cup milk"]


def test_schema_org_sections_pictures_and_authors_are_kept():
    section = {"name": "Sauce", "itemListElement": [{"name": "Stir", "text": "Stir well."}]}
    recipe = one(
        samples.schema_recipe(SAUCE)
        | {"recipeInstructions": [section], "author": [{"name": "Ana"}]}
        | {"image": [{"url": "//example.com/a.jpg"}], "totalTime": {"@value": "PT1H"}}
    )
    assert (recipe.directions, recipe.total_time) == (["Sauce:", "Stir well."], 60)
    assert (recipe.image, recipe.credit) == ("https://example.com/a.jpg", "Ana")


def test_an_ingredient_of_an_unknown_shape_costs_the_recipe_and_is_not_dropped():
    with pytest.raises(SourceError, match="unknown shape"):
        one({"@type": "Recipe", "name": "A", "recipeIngredient": ["rice", {"what": "nuts"}]})


def test_a_page_may_use_microdata_an_old_encoding_and_a_broken_script():
    page = """<meta charset="iso-8859-1"><script type="application/ld+json">{broken</script>
        <div itemscope itemtype="http://schema.org/Recipe"><h1 itemprop="name">Crème</h1>
        <li itemprop="recipeIngredient">1 cup cream<li itemprop="recipeIngredient">2 eggs</div>"""
    recipe = one(page.encode("latin-1"), "saved.HTM")
    assert (recipe.title, recipe.ingredients) == ("Crème", ["1 cup cream", "2 eggs"])


def test_a_known_site_with_no_markup_is_read_by_its_own_scraper():
    page = """<h1 id="firstHeading">Cookbook:Rice</h1><h2 id="Ingredients"></h2>
        <ul><li>1 cup rice</li></ul><h2 id="Procedure"></h2><ol><li>Boil.</li></ol>"""
    recipe = one(page, "https://en.wikibooks.org/wiki/Cookbook:Rice")
    assert (recipe.title, recipe.ingredients) == ("Rice", ["1 cup rice"])


def test_a_link_is_read_by_what_it_gives_and_is_the_recipes_address():
    link = "https://example.com/view/stew.cook?tab=1"
    assert one(samples.page(SAUCE), link).url == one("Boil @rice.", link).url == link
    with pytest.raises(SourceError, match="page has no recipe"):
        one("<p>Hello</p>", "https://example.com/")


def test_cooklang_marks_become_lines_and_plain_steps():
    recipe = one(
        ">> servings: 2|4\n>> prep time: 5 min\n\n== Base ==\n"
        "Fry @onion{1}(diced) and @salt in a #pan with @olive oil{1 / 2%tbsp} -- or @lard\n"
        "for ~{5%minutes}. [- @ghee\ntoo -]\n\n"
        "Add @?chili flakes{to taste} and the @&onion. Write to me\\@home in ~10 days.",
        "Fried onion.cook",
    )
    assert (recipe.title, recipe.servings, recipe.total_time) == ("Fried onion", 2, 5)
    assert recipe.ingredients == [
        "1 onion, diced",
        "salt",
        "1/2 tbsp olive oil",
        "chili flakes, to taste, optional",
    ]
    assert recipe.directions == [
        "Base:",
        "Fry onion (diced) and salt in a pan with olive oil for 5 minutes.",
        "Add chili flakes and the onion. Write to me@home in ~10 days.",
    ]


def test_a_cooklang_file_named_in_a_step_is_a_sub_recipe():
    files = {
        "a/Salad.cook": "Toss @lettuce with @pesto{20%g} from ./Pesto sauce.cook.",
        "a/Pesto sauce.cook": "Pound @cashews.",
        "b/Pesto sauce.cook": "Pound @walnuts.",
    }
    salad = read_upload("a.zip", samples.zipped(files)).recipes[-1]
    assert salad.ingredients == ["lettuce", "For the Pesto sauce (20 g):", "cashews"]


def test_an_imported_satay_is_barred_to_a_peanut_allergy(library):
    text = "Skewers\n500 g chicken\n3 tbsp satay sauce\nGrill them."
    assert one(text, "message.txt") == read_pasted(text)
    assert "peanut" in library.analyst.profile(read_pasted(text)).tags
