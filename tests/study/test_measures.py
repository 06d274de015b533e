import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search.study import measures
from search.study.measures import Incidence

CAKES_AND_SOUPS = [["flour", "sugar", "salt"]] * 10 + [["leek", "stock", "salt"]] * 10
CAKES, SOUPS, MIXED = list(range(10)), list(range(10, 20)), list(range(5, 15))


def test_concentration_is_distinct_foods_over_mentions():
    foods = Incidence([["egg", "milk"], ["egg", "ham", "leek"], []])
    assert measures.concentration(foods, [0, 1, 2]) == 4 / 5
    assert measures.concentration(foods, [2]) == 1


def test_random_groups_seem_tighter_as_they_grow():
    foods = Incidence([n % 7, 7 + n % 31] for n in range(200))
    small, large, whole = (measures.chance_concentration(foods, n, 0) for n in (5, 50, 200))
    assert small > large > whole == pytest.approx(38 / 400)
    assert measures.chance_concentration(foods, 5, 0) == small


def test_a_true_topic_is_tighter_and_more_coherent_than_chance():
    foods = Incidence(CAKES_AND_SOUPS)
    assert measures.concentration(foods, CAKES) < measures.chance_concentration(foods, 10, 0)
    assert measures.coherence(foods, [CAKES, SOUPS]) == pytest.approx(1 / 3)
    assert measures.coherence(foods, [MIXED]) == pytest.approx(-0.2)


def test_npmi_follows_its_definition():
    foods = Incidence([["a", "b"], ["a", "b"], ["a"], ["c"]])
    scores = foods.npmi(np.arange(3))
    assert scores[0, 1] == pytest.approx(math.log(0.5 / (0.75 * 0.5)) / -math.log(0.5))
    assert scores[0, 2] == -1


def test_salt_is_the_least_telling_food():
    foods = Incidence(CAKES_AND_SOUPS)
    assert [foods.names[food] for food in foods.telling(SOUPS, 3)] == ["leek", "stock", "salt"]


def test_recipes_without_tags_do_not_count_against_a_topic():
    tags = Incidence([["cake"]] * 5 + [[]] * 5 + [["soup"]] * 10)
    assert measures.tag_agreement(tags, [CAKES, SOUPS]) == 1
    assert measures.tag_agreement(tags, [MIXED]) == pytest.approx((0 + 2 / 3) / 2)


def test_with_no_tags_or_foods_there_is_no_score():
    nothing = Incidence([[], []])
    assert measures.tag_agreement(nothing, [[0, 1]]) is None
    assert measures.coherence(nothing, [[0, 1]]) is None


def test_recipes_are_counted_by_how_many_topics_hold_them():
    assert measures.topics_per_recipe([[0, 1], [1], [1, 2]], 5) == [2, 2, 0, 1]


@settings(max_examples=25)
@given(st.lists(st.sets(st.sampled_from("abcdef"), min_size=1), min_size=1, max_size=8))
def test_the_measures_agree_with_plain_counting(recipes):
    foods = Incidence(recipes)
    half = recipes[::2]
    expected = len(set().union(*half)) / sum(map(len, half))
    assert measures.concentration(foods, range(0, len(recipes), 2)) == pytest.approx(expected)
    assert np.all(np.abs(foods.npmi(np.arange(len(foods.names)))) <= 1 + 1e-9)
