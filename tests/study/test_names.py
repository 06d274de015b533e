import pytest

from search.labels.anchors import Anchors
from search.recipe import Recipe
from search.study.cleaning import clean_words
from search.study.gaps import Gap, find_gaps
from search.study.measures import Incidence
from search.study.sample import document
from search.study.topics import named_topics


@pytest.mark.parametrize(
    ("title", "ingredients", "clean"),
    [
        ("Apple pie", ["4 apples", "1 pie crust"], "pie"),
        ("Mom’s Easy Apple Pies II (Vegan)", ["4 apples"], "pie"),
        ("Chicken Soup with Dumplings", ["2 chicken breasts"], "soup"),
        ("Lemon Bars", ["1/2 cup lemon juice"], "bar"),
        ("Vanilla Ice Cream", ["2 cups cream", "1 tsp vanilla"], "ice cream"),
        ("Potato Salad", ["4 russet potatoes"], "salad"),
        ("No-Bake Cookies", ["2 cups oats"], "no bake cookie"),
        ("Beans and Rice", ["1 can black beans", "1 cup rice"], ""),
    ],
)
def test_a_clean_title_is_the_title_without_its_foods(analyst, title, ingredients, clean):
    assert document(Recipe(title, ingredients), analyst).clean_title == clean


def test_cleaned_text_loses_stop_words_verbs_measures_and_seasonings():
    text = "Stirring often, add the chopped Onions, 2 cups of water and salt to a skillet."
    assert clean_words(text) == ["onion", "skillet"]


@pytest.mark.parametrize(
    ("stews", "name"), [(0, "soup"), (2, "soup"), (3, "soup and stew"), (9, "stew")]
)
def test_a_second_title_joins_the_name_when_more_than_half_as_common(dishes, stews, name):
    documents = dishes(*["soup"] * 4, *["stew"] * stews, "chowder", *[""] * 20)
    [topic] = named_topics([list(range(len(documents)))], documents)
    assert topic.name == name


def test_clusters_of_the_same_name_merge_and_count_a_shared_recipe_once(dishes):
    topics = named_topics([[0, 1], [1, 2], [3], []], dishes("pie", "pie", "pie", "soup"))
    assert dict(topics) == {"pie": [0, 1, 2], "soup": [3]}


def test_the_order_of_two_titles_does_not_keep_clusters_apart(dishes):
    documents = dishes(*["soup"] * 3, *["stew"] * 3)
    assert len(named_topics([[0, 1, 2, 3, 4], [1, 2, 3, 4, 5]], documents)) == 1


def test_clusters_with_no_clean_title_are_named_by_a_whole_one(dishes):
    documents = dishes("", title="Beans & Rice") + dishes("", title="Ham and Eggs")
    assert dict(named_topics([[0], [1]], documents)) == {"beans and rice": [0], "ham and eggs": [1]}


def test_only_well_named_dishes_with_no_category_are_suggested(dishes, analyst):
    documents = dishes(*["zorble"] * 6, foods=["quince", "salt"])
    for title in ("soup", "winter soup", "grilled", "thai"):
        documents += dishes(*[title] * 6, foods=["salt"])
    documents += dishes(*["blurp"] * 6, *(f"other {n}" for n in range(40)), foods=["salt"])
    groups = [list(range(start, start + 6)) for start in range(0, 30, 6)] + [list(range(30, 76))]
    foods = Incidence(document.foods for document in documents)
    assert find_gaps(groups, documents, foods, analyst.labels) == [Gap("zorble", 6, ["quince"])]


@pytest.mark.parametrize("title", ["pancake", "dutch baby", "пирог"])
def test_a_suggestion_is_ready_for_the_anchors_file(title, lexicon, tmp_path):
    file = tmp_path / "anchors.toml"
    file.write_text(Gap(title, 5, ["flour", "jalapeño"]).entry, encoding="utf-8")
    added = Anchors.load(lexicon, file).categories[title]
    assert (added.titles, added.foods) == ((title,), ("flour", "jalapeño"))
