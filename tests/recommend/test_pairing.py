import gc
import weakref
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.labels.diets import DIETS, Restrictions
from search.recommend import sample
from search.recommend.pairing import Pairings
from tests.recommend import recipes


def names(foods):
    return [food.name for food in foods]


def test_rhubarb_brings_strawberries_and_not_sugar_and_flour(mixed, ask):
    best = names(Pairings(mixed, ask("rhubarb")).best(10))
    assert best[0] == "strawberries"
    assert not {"sugar", "flour", "butter", "rhubarb"} & set(best)


def test_someone_who_writes_out_a_recipe_is_told_of_the_basics_too(mixed, ask):
    assert "flour" in names(Pairings(mixed, ask("apple, cinnamon, sugar")).best(3))


def test_a_food_pairs_differently_in_salads_and_in_cakes(mixed, ask):
    def best(category):
        return names(Pairings(mixed, ask("strawberries", categories=(category,))).best(10))

    assert best("salad")[0] == "spinach"
    assert "spinach" not in best("cake and bread") and "egg" in best("cake and bread")


def test_a_kind_speaks_for_its_food(mixed, ask):
    assert "coconut milk" in names(Pairings(mixed, ask("lentils")).best(20))


def test_cooccurrence_is_the_sum_of_the_given_foods_rows(mixed, ask, analyst, lexicon):
    given_foods, expected = {lexicon["rhubarb"], lexicon["spinach"]}, Counter()
    for recipe in recipes.MIXED:
        foods = set(analyst.profile(recipe).foods)
        expected.update(dict.fromkeys(foods - given_foods, len(foods & given_foods)))
    counts = Pairings(mixed, ask("rhubarb, spinach")).cooccurrence()
    assert {food: counts[food.number] for food in lexicon.foods if counts[food.number]} == +expected


def test_surprises_come_in_proportion_to_cooccurrence(mixed, ask):
    pairings = Pairings(mixed, ask("rhubarb"))
    drawn = Counter(pairings.surprise(1, seed)[0].name for seed in range(400))
    assert set(drawn) == {"strawberries", "oats", "egg", "ground ginger"}
    assert drawn["strawberries"] / 400 == pytest.approx(2 / 5, abs=0.08)


@given(st.data())
def test_no_suggestion_is_barred_or_already_named(index, ask, data):
    common = [food for food in index.lexicon.foods if index.recipes_with[food.number] > 4]
    foods = data.draw(st.lists(st.sampled_from(common), min_size=1, max_size=6))
    diet, disliked = data.draw(st.sampled_from(list(DIETS))), data.draw(st.sampled_from(common))
    barred = Restrictions(DIETS[diet], frozenset({disliked}), frozenset({"smoked"}))
    pairings = Pairings(index, ask(", ".join(names(foods)), restrictions=barred))
    for food in [*pairings.best(10), *pairings.surprise(3, 0)]:
        assert not barred.bars(food) and "smoked" not in food.name and food not in foods


def test_a_food_that_the_sample_lacks_is_looked_up_in_the_index(index_of, ask, monkeypatch):
    monkeypatch.setattr(sample, "SAMPLE_SIZE", 2)
    index = index_of(recipes.MIXED)
    pairings = Pairings(index, ask("rhubarb"))
    assert list(pairings.evidence.values()) == [3]
    assert "strawberries" in names(pairings.best(3))

    segment = weakref.ref(index.segments[0])
    del index, pairings
    gc.collect()
    assert segment() is None, "a sample must not keep an outdated index open"
