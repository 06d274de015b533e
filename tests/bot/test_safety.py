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


async def test_a_group_sees_dishes_only_from_the_foods_said_there(small, ann):
    await ann.says("I have mushrooms and cheddar")
    there = ann.at(small.group())
    answer = await there.says("bought 6 eggs")
    assert {food for offer in answer.public.recipes for food in offer.uses} == {"egg"}
    assert "✓" not in (await there.presses("1")).public.text
    mine = await there.presses("From my pantry")
    assert not mine.public and "mushrooms" in mine.recipes[0].uses


async def test_a_ballot_that_nobody_is_in_suits_all_members(small, ann):
    await ann.at(small.group()).says("/diet vegetarian", "we have chicken, rice, eggs")
    ballot = await small.person("Bob", small.group()).says("/dinner")
    assert ballot.recipes and not any("hicken" in title for title in ballot.titles)


async def test_a_card_names_foods_that_only_the_steps_have(ann):
    assert "The steps also mention peanuts" in (await ann.opens("Sesame chicken noodles")).text


async def test_a_recipe_that_is_withheld_is_said_to_exist(ann):
    assert "no recipe for it that fits" in (await ann.says("/allergy nuts", "/find satay")).text


async def test_an_unknown_allergy_stays_marked_on_results(ann):
    assert "by that word only" in (await ann.says("/allergy flimflam", NOODLES)).text


async def test_undo_takes_back_a_dislike_and_asks_about_an_allergy(small, ann):
    await ann.says("I have rice", "/allergy egg", "I hate olives", "/undo")
    assert "Lift the allergy to egg?" in (await ann.says("/undo")).text
    kitchen = await small.kitchen(ann.user)
    assert (kitchen.dislikes, kitchen.allergies, [*kitchen.pantry]) == ([], ["egg"], ["rice"])


async def test_freezing_does_not_revive_what_is_past_its_date(ann):
    answer = await ann.says("chicken expired 3 days ago", "froze the chicken")
    assert "doesn't make it safe" in answer.text
    assert not any(offer.uses for offer in (await ann.says("/cook")).recipes)


async def test_leftovers_last_three_days_and_the_dry_food_stays(small, ann):
    await ann.says("I have 500 g rice", "I have leftover cooked rice")
    await small.wait(days=4)
    assert "can make you ill" in (await ann.says("/cook")).text
    await ann.presses("It's gone")
    assert "500 g rice" in (await ann.says("/pantry")).text


@pytest.mark.parametrize(
    "text", ["ate the curry", "we finished the chicken curry", "/remove curry"]
)
async def test_an_eaten_dish_is_the_leftover_and_not_its_ingredients(ann, text):
    await ann.says("I have leftover chicken curry, chicken, curry powder")
    assert (await ann.says(text)).text == "Removed leftover chicken curry."


async def test_nobody_eats_the_curry_powder(ann):
    await ann.says("I have curry powder", "ate the curry")
    assert "curry powder" in (await ann.says("/pantry")).text


async def test_eating_the_leftovers_leaves_the_dry_food(ann):
    await ann.says("I have 500 g pasta", "I have leftover cooked pasta", "ate the leftover pasta")
    listed = (await ann.says("/pantry")).text
    assert "500 g pasta" in listed
    assert "leftover" not in listed
