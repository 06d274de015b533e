"""Counts and filters by label, checked against the starter cookbook's own profiles."""

from collections import Counter

import pytest

from search.labels.diets import Restrictions
from search.sources import starter


@pytest.fixture(scope="module")
def profiles(analyst):
    return [analyst.profile(recipe) for recipe in starter.recipes()]


def test_with_an_empty_pantry_every_recipe_that_passes_is_counted(index, ask, profiles):
    no_meat = Restrictions(frozenset({"meat"}))
    passing = [profile for profile in profiles if not profile.conflicts(no_meat)]
    query = ask("", restrictions=no_meat, categories=("soup",))
    assert index.category_counts(query) == Counter(c for p in passing for c in p.categories)
    soups = Counter(p.cuisine for p in passing if p.cuisine and "soup" in p.categories)
    assert index.cuisine_counts(query) == soups


def test_any_of_the_cuisines_will_do_and_a_hit_says_which(index, ask):
    hits = index.search(ask("chicken, rice", cuisines=("thai", "indian")), 20)
    assert {hit.cuisine for hit in hits} == {"thai", "indian"}
    assert all(hit.cuisine == index.profile(hit.id).cuisine for hit in hits)


def test_a_label_that_no_longer_exists_matches_nothing(index, ask):
    assert index.search(ask("rice", categories=("withdrawn",)), 5) == []
    assert index.search(ask("rice", cuisines=("withdrawn",)), 5) == []


def test_a_common_food_s_count_is_what_is_left_once_it_is_chosen(index, ask):
    common = index.common_foods(ask("", categories=("soup",), must_use="onion"), 12)
    names, counts = [food.name for food, _ in common], [count for _, count in common]
    assert counts == sorted(counts, reverse=True) and len(counts) == 12
    assert {"carrot", "garlic"} <= set(names)
    assert not {"onion", "salt", "water", "olive oil", "vegetables", "chicken thigh"} & set(names)
    for food, count in common:
        narrowed = ask("", must_use=f"onion, {food.name}")
        assert index.category_counts(narrowed)["soup"] == count


def test_a_food_its_juice_and_its_kinds_are_one_common_food(index, ask):
    names = {food.name for food, _ in index.common_foods(ask(""), 500)}
    assert names & {"lemon", "lemon juice", "lemon zest"} == {"lemon"}
    assert names & {"lime", "Key lime", "parsley", "dried parsley"} == {"lime", "parsley"}
