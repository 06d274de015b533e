import pytest


@pytest.fixture
def cook(small):
    return small.person("Ann")


def profiles(world, answer):
    assert answer.recipes
    return [world.bot.index.profile(offer.id) for offer in answer.recipes]


async def test_a_food_ruled_out_in_the_same_message_is_in_no_result(world, ann):
    answer = await ann.says("I have potatoes, onion and ham, nothing with eggs")
    assert await ann.pantry() == ["ham", "onion", "potato"]
    assert all("egg" not in profile.tags for profile in profiles(world, answer))
    assert answer.text.count("Needs ") + answer.text.count("You have everything") == 5


async def test_a_limit_on_missing_foods_holds_exactly(ann):
    await ann.says("I have pasta, tomato, garlic")
    assert {len(offer.missing) for offer in (await ann.says("nothing to buy")).recipes} == {0}
    assert 0 < max(len(o.missing) for o in (await ann.says("up to 2 missing")).recipes) <= 2


async def test_a_missing_herb_ranks_above_a_missing_lobster(cook):
    titles = (await cook.says("I have pasta, tomato, garlic")).titles
    assert titles.index("Tomato pasta") < titles.index("Lobster pasta")


async def test_a_garnish_is_optional_and_alternatives_count_once(cook):
    assert not (await cook.says("I have pasta and garlic")).offer("Garlic spaghetti").missing
    assert "parsley, to garnish (optional)" in (await cook.opens("Garlic spaghetti")).text
    await cook.says("/staples remove oil")
    assert (await cook.says("/cook")).offer("Garlic spaghetti").missing == ("butter or olive oil",)


async def test_a_swap_is_named_and_ranks_below_the_food_itself(cook):
    answer = await cook.says("I have chicken, basmati and a lime")
    assert answer.titles[:2] == ["Lime chicken", "Lemon chicken"]
    assert "Swap in lime for lemon" in answer.text
    assert "1 lemon (use your lime)" in (await cook.presses("2")).text


async def test_more_never_repeats_a_dish(ann):
    titles = (await ann.says("I have rice, chicken, onion, egg")).titles
    for _ in range(4):
        titles += (await ann.presses("More")).titles
    assert len(set(titles)) == 25


async def test_a_category_answers_at_once_shows_on_results_and_lapses(world, ann):
    await ann.says("I have rice, chicken, lemon")
    for message in ("/category soup", "I have carrots", "/cook"):
        answer = await ann.says(message)
        assert all("soup" in profile.categories for profile in profiles(world, answer))
        assert "Filters: soup" in answer.text
    await world.wait(hours=5)
    assert "Filters" not in (await ann.says("/cook")).text


async def test_a_category_clears_with_a_tap(ann):
    await ann.says("I have rice", "/category soup")
    await ann.presses("✕ Soup")
    assert "Filters" not in (await ann.says("/cook")).text


@pytest.mark.parametrize("words", ["soup, salad", "Soups or Salads", "stew salad", "sopu, salad"])
async def test_two_categories_give_either(world, ann, words):
    await ann.says("I have chicken, tomato, cucumber, onion")
    found = profiles(world, await ann.says(f"/category {words}"))
    found += profiles(world, await ann.presses("More"))
    kinds = [{"soup", "salad"}.intersection(profile.categories) for profile in found]
    assert all(kinds) and set().union(*kinds) == {"soup", "salad"}


async def test_category_alone_offers_those_with_matches_and_their_counts(cook):
    await cook.says("I have pasta")
    labels = (await cook.says("/category")).labels
    assert "Pasta (3)" in labels and not any(label.startswith("Soup") for label in labels)


async def test_an_unknown_category_is_named(ann):
    assert "no category “xylophone”" in (await ann.says("/category xylophone")).text


async def test_wishes_in_words_become_filters(world, ann):
    for profile in profiles(world, await ann.says("a quick vegetarian soup")):
        assert "soup" in profile.categories and "vegetarian" in profile.diets
        assert profile.minutes <= 30
    for profile in profiles(world, await ann.says("high protein, under 500 calories")):
        assert profile.nutrition.calories <= 500 and profile.nutrition.protein >= 15


async def test_must_use_binds(ann):
    await ann.says("I have rice, chicken, onion, egg, spinach")
    answer = await ann.says("must use spinach")
    assert answer.recipes and all("spinach" in offer.uses for offer in answer.recipes)


async def test_an_empty_result_names_the_filter_and_the_purchase_that_would_help(cook):
    await cook.says("I have chickpeas and spinach")
    answer = await cook.says("nothing to buy")
    assert answer.recipes == [] and "Buying curry powder would open 1 recipe" in answer.text
    assert (await cook.presses("Drop “nothing to buy”")).titles[0] == "Spinach curry"


async def test_find_forgives_a_typo_and_says_what_is_lacking(cook):
    await cook.says("I have eggs")
    [offer] = (await cook.says("/find mushrom fritata")).recipes
    assert offer.title == "Mushroom frittata" and offer.missing == ("mushrooms", "cheddar")


async def test_a_card_scales_converts_and_names_its_source(cook):
    await cook.opens("Tomato pasta")
    assert "500 g pasta" in (await cook.presses("Serves 5")).text
    card = (await cook.presses("US units")).text
    assert "lb pasta" in card and "Estimated per serving" in card and "Source: own" in card


async def test_a_starter_recipe_says_that_it_is_model_written(ann):
    await ann.says("I have rice")
    assert "model-written and untested" in (await ann.presses("1")).text
