import pytest

from tests.bot.recipes import recipe
from tests.doubles.chat import World

NOODLES = "I have noodles and chicken"


@pytest.fixture
def ann(small):
    return small.person("Ann")


@pytest.mark.parametrize(
    "words", ["/allergy peanuts", "I'm allergic to peanuts", "my son can't have nuts"]
)
async def test_an_allergy_bars_prepared_foods_and_foods_named_only_in_steps(ann, words):
    assert {"Satay noodles", "Sesame chicken noodles"} <= set((await ann.says(NOODLES)).titles)
    await ann.says(words)
    for message in ("/cook", "/find noodles", "/plan 7"):
        titles = (await ann.says(message)).titles
        assert titles and {"Satay noodles", "Sesame chicken noodles"}.isdisjoint(titles)
    assert "no peanut" in (await ann.says("/cook")).text


async def test_an_allergy_binds_the_message_that_states_it(ann):
    answer = await ann.says(f"{NOODLES} but I'm allergic to peanuts")
    assert answer.titles and "Satay noodles" not in answer.titles


async def test_nuts_means_both_kinds_and_is_kept_for_good(small, ann):
    await ann.says("my son can't have nuts")
    await small.wait(days=400)
    assert "Allergies: peanut and tree nut" in (await ann.says("/allergy")).text


async def test_without_lasts_one_search_and_spares_the_oil(ann):
    await ann.says("I have feta, cucumber, pasta and garlic")
    titles = (await ann.says("without olives")).titles
    assert "Olive salad" not in titles and "Garlic spaghetti" in titles
    assert "Olive salad" in (await ann.says("/cook")).titles


async def test_fish_sauce_is_not_vegetarian(ann):
    await ann.says("/diet vegetarian")
    assert "Thai tofu curry" not in (await ann.says("I have tofu and chickpeas")).titles
    await ann.says("/diet off", "/diet pescatarian")
    assert "Thai tofu curry" in (await ann.says("/cook")).titles


async def test_a_line_not_understood_is_not_safe_even_if_the_food_is_in_the_pantry(ann):
    assert "Mystery bake" in (await ann.says("I have potatoes, zorblat")).titles
    await ann.says("/allergy sesame")
    assert "Mystery bake" not in (await ann.says("/cook")).titles


async def test_an_allergy_that_is_not_known_is_said_to_be_so(ann):
    assert "I don't know “flimflam”" in (await ann.says("/allergy flimflam")).text


async def test_an_allergy_to_nothing_in_particular_is_asked_about(ann):
    assert "have not stored it" in (await ann.says("I have allergies")).text
    assert "Allergies: sesame" in (await ann.presses("Sesame")).text


async def test_lifting_an_allergy_needs_a_confirmation(ann):
    await ann.says(NOODLES, "/allergy peanuts", "I'm not allergic to peanuts any more")
    assert "Satay noodles" not in (await ann.says("/cook")).titles
    await ann.presses("Yes, lift peanut")
    assert "Satay noodles" in (await ann.says("/cook")).titles


async def test_an_old_button_leads_with_a_warning_and_labels_are_mentioned_once(ann):
    found = await ann.says("/find satay")
    await ann.says("/allergy peanuts")
    first, second = [await ann.presses(found.button("1")) for _ in range(2)]
    assert first.text.startswith("⚠️") and "peanut" in first.text.splitlines()[0]
    assert "check the labels" in first.text and "check the labels" not in second.text


async def test_a_group_never_sees_a_persons_restrictions_or_pantry(small, ann):
    await ann.says("I have marmite, noodles and chicken", "/allergy peanuts", "/dislike olives")
    there = ann.at(small.group())
    for message in ("/pantry", "/allergy", "/diet", "/dislike", "/cook", "/export", "/household"):
        seen = (await there.says(message)).public
        assert not any(word in seen.text for word in ("marmite", "peanut", "olives"))
        assert not any(reply.file for reply in seen)


async def test_a_corrected_food_applies_before_anything_more_is_offered(store, cookbook_of):
    cookbook = cookbook_of(recipe("Rice bowl", "200 g rice; 2 tbsp soy sauce"))
    async with World(store, cookbook) as world:
        ann = world.person("Ann")
        assert (await ann.says("/allergy celery", "I have rice")).titles == ["Rice bowl"]
        cookbook.library.own_foods.write_text('["soy sauce"]\ncontains = ["celery"]\n')
        assert (await ann.says("/cook")).titles == []
