from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from search.foods.coverage import Coverage
from search.labels.diets import DIETS, Restrictions
from search.recommend.buying import best_baskets
from tests.bot.recipes import recipe


def cookable(index, profiles, query, bought=()):
    """The rule, recipe by recipe."""
    barred = query.filters.restrictions
    foods = [food for food in (*query.foods, *bought) if not barred.bars(food)]
    coverage, count = Coverage(index.reach, foods, query.staples), 0
    for profile in profiles:
        covers = [coverage.cover(need.foods) for need in profile.needs if not need.optional]
        uses_any = all(covers) and any(cover.by in foods for cover in covers)
        count += uses_any and not profile.conflicts(barred)
    return count


@pytest.fixture(scope="module")
def profiles(index, analyst):
    return [analyst.profile(recipe) for recipe in index.segments[0].recipes]


@pytest.fixture(scope="module")
def dinners(index_of):
    extras = ["lemon", "broccoli; 2 tbsp soy sauce", "peas; 2 tbsp soy sauce; 1 tbsp zorblat"]
    extras += ["broccoli; 2 tbsp soy sauce; 1 tbsp ginger", "g cashews; 2 tbsp soy sauce"]
    extras += ["broccoli; 1 tbsp ginger", "tbsp ginger; 2 tbsp soy sauce"]
    return index_of(
        [
            recipe(f"Chicken dinner {n}", f"500 g chicken; 300 g rice; 2 {extra}")
            for n, extra in enumerate(extras)
        ]
    )


def summary(baskets):
    return [(sorted(food.name for food in basket.foods), basket.opens) for basket in baskets]


def test_three_purchases_are_chosen_together_not_one_by_one(dinners, ask):
    assert summary(best_baskets(dinners, ask("chicken, rice"))) == [
        (["lemon"], 1),
        (["broccoli", "ginger", "soy sauce"], 4),
    ]


def test_no_other_three_open_more(dinners, ask, analyst):
    profiles = [analyst.profile(recipe) for recipe in dinners.segments[0].recipes]
    query, foods = ask("chicken, ginger"), {food for p in profiles for food in p.foods}
    most = max(cookable(dinners, profiles, query, three) for three in combinations(foods, 3))
    assert best_baskets(dinners, query)[-1].opens == most


def test_a_recipe_with_a_barred_word_does_not_count(dinners, ask):
    barred = Restrictions(words=frozenset({"dinner 3"}))
    assert best_baskets(dinners, ask("chicken, rice", restrictions=barred))[-1].opens == 3


@settings(max_examples=15)
@given(st.data())
def test_the_count_is_true_and_the_examples_need_only_the_purchases(index, profiles, ask, data):
    usual = "egg, rice, pasta, onion, garlic, butter, milk, potato, chicken, flour, lemon, carrot"
    pantry = data.draw(st.lists(st.sampled_from(usual.split(", ")), min_size=1, unique=True))
    barred = Restrictions(data.draw(st.sampled_from([frozenset(), *DIETS.values()])))
    query = ask(", ".join(pantry), restrictions=barred)
    before = cookable(index, profiles, query)
    for basket in best_baskets(index, query):
        assert basket.opens == cookable(index, profiles, query, basket.foods) - before > 0
        assert not any(map(barred.bars, basket.foods))
        after = Coverage(index.reach, [*query.foods, *basket.foods], query.staples)
        assert basket.examples
        assert not any(index.explain(hit.id, after).missing for hit in basket.examples)
