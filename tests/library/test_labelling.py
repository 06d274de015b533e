"""The model and the operator's anchors, as the library keeps them."""

from collections import Counter

import pytest

from search.index.library import LibraryError
from search.index.query import Filters, Query
from search.labels import labeller
from search.labels.anchors import MOST_OF_THEIR_OWN, AnchorsError
from search.recipe import Recipe

SOUP = ["1 l water", "3 carrots", "2 leeks"], ["Simmer, then blend until smooth."]
SALAD = ["3 tomatoes", "1 cucumber", "100 g feta"], ["Slice, toss and chill."]
SPECIAL = Recipe("Grandma's Special", *SOUP)
PANCAKES = Recipe("Pancakes", ["200 g flour", "2 eggs", "300 ml milk"], ["Fry."])
MANY = [Recipe(f"Soup {n}", *SOUP) for n in range(160)]
MANY += [Recipe(f"Salad {n}", *SALAD) for n in range(160)]


@pytest.fixture
def large(empty, monkeypatch):
    monkeypatch.setattr(labeller, "FEWEST_TO_FIT", len(MANY))
    empty.add("large", MANY, Counter())
    return empty


def titles(index, **filters):
    return [hit.recipe.title for hit in index.search(Query((), filters=Filters(**filters)), 5)]


def test_a_later_recipe_is_labelled_by_the_saved_model_and_nothing_is_rebuilt(large, analyst):
    before = large.source("large")
    large.add("small", [SPECIAL], Counter())
    assert large.source("large") == before
    index = large.open()
    [hit] = index.find("grandma", Query(()), 1)
    assert hit.categories == index.profile(hit.id).categories == ["soup"]
    assert large.analyst.profile(SPECIAL).categories == ["soup"]
    assert analyst.profile(SPECIAL).categories != ["soup"]


def test_the_model_is_replaced_when_half_of_the_recipes_are_new_and_goes_with_them(large):
    first = large.source("large").model
    large.add("more", [Recipe(f"Salad {n} II", *SALAD) for n in range(len(MANY))], Counter())
    [second] = {source.model for source in large.sources()}
    assert (large.folder / second).exists() and not (large.folder / first).exists()
    large.add("small", [SPECIAL], Counter())
    large.remove("more")
    large.remove("large")
    assert large.source("small").model == "" and not (large.folder / second).exists()
    assert titles(large.open(), categories=("soup",)) == []


def test_a_damaged_model_is_named_and_a_rebuild_mends_it(large, analyst):
    (large.folder / large.source("large").model / "categories.npz").write_bytes(b"PK\x03\x04")
    reopened = type(large)(large.folder.parent, analyst)
    for use in (reopened.open, lambda: reopened.add("small", [SPECIAL], Counter())):
        with pytest.raises(LibraryError, match="recipes rebuild"):
            use()
    reopened.rebuild()
    assert reopened.analyst.profile(SPECIAL).categories == ["soup"]


def test_as_many_of_the_operator_s_labels_as_are_allowed_become_filters(empty):
    empty.add("mine", [PANCAKES, SPECIAL], Counter())
    before = empty.fingerprint()
    unused = "".join(f"[dish{n}]\n" for n in range(MOST_OF_THEIR_OWN - 2))
    own = '[pancake]\ntitles = ["pancake"]\n[cuisine.family]\ntitles = ["special"]'
    empty.own_anchors.write_text(unused + own)
    assert empty.fingerprint() != before
    index = empty.open()
    assert titles(index, categories=("pancake",)) == ["Pancakes"]
    assert titles(index, cuisines=("family",)) == ["Grandma's Special"]
    assert index.find("pancakes", Query(()), 1)[0].categories == ["breakfast", "pancake"]


def test_broken_anchors_leave_the_index_as_it_was(empty):
    empty.add("mine", [PANCAKES], Counter())
    before = empty.sources()
    empty.own_anchors.write_text("[pancake")
    with pytest.raises(AnchorsError, match=r"anchors\.toml"):
        empty.add("more", [SPECIAL], Counter())
    assert empty.sources() == before
