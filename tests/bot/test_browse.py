import re

import pytest


def profiles(world, answer):
    assert answer.recipes
    return [world.bot.index.profile(offer.id) for offer in answer.recipes]


def count_in(label):
    return int(re.search(r"\((\d+)\)", label)[1])


async def test_an_empty_pantry_can_browse_and_narrow_by_ingredients(world, ann):
    contents = await ann.says("/browse")
    names = [label.rpartition(" ")[0] for label in contents.labels[:4]]
    assert names == ["Soups", "Salads and dressings", "Mains", "Baked goods"]
    soups = await ann.presses("Soups")
    assert f"Soups · {count_in(contents.labels[0])} recipes" in soups.text
    assert all("soup" in profile.categories for profile in profiles(world, soups))

    carrot = soups.button("+ carrot")
    narrowed = await ann.presses(carrot)
    assert f"Soups with carrot · {count_in(carrot.label)} recipes" in narrowed.text
    assert all("carrot" in offer.missing for offer in narrowed.recipes)
    assert (await ann.presses("✕ carrot")).titles == soups.titles
    assert await world.stored() == {}


async def test_browsing_obeys_restrictions_in_its_counts_and_dishes(world, ann):
    every = count_in((await ann.says("/browse")).labels[2])
    assert count_in((await ann.says("/diet vegan", "/browse")).labels[2]) < every / 2
    assert all("vegan" in p.diets for p in profiles(world, await ann.says("/browse mains")))


@pytest.mark.parametrize("words", ["/cuisine italian", "/cuisine Itallian", "something Italian"])
async def test_a_cuisine_narrows_the_results(world, ann, words):
    await ann.says("I have chicken, rice, tomatoes")
    answer = await ann.says(words)
    assert {profile.cuisine for profile in profiles(world, answer)} == {"italian"}
    assert "Filters: italian" in answer.text
    assert "Filters" not in (await ann.presses("✕ Italian")).text


async def test_a_cuisine_and_a_category_stand_together_and_lapse(world, ann):
    await ann.says("I have chicken, lentils, onion", "/cuisine")
    await ann.presses("Indian")
    for profile in profiles(world, await ann.says("/category curry")):
        assert profile.cuisine == "indian" and "curry" in profile.categories
    await world.wait(hours=5)
    assert "Filters" not in (await ann.says("/cook")).text
    assert "no cuisine “martian”" in (await ann.says("/cuisine martian")).text
