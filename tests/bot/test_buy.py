import re


async def test_buying_what_it_says_opens_as_many_recipes_as_it_says(small):
    ann = small.person("Ann")
    await ann.says("I have chickpeas, rice")
    answer = await ann.says("what should I buy?")
    [reply] = answer
    assert 1 <= len(reply.pairings) <= 3 and reply.recipes
    assert all(offer.missing for offer in reply.recipes)

    await ann.presses("Add to list")
    assert set((await small.kitchen(ann.user)).shopping) == set(reply.pairings)
    after = await ann.says(f"I bought {', '.join(reply.pairings)}", "nothing to buy")
    assert len(after.recipes) == int(re.search(r"opens (\d+) recipe", answer.text)[1])


async def test_purchases_obey_everyone_in_a_group_and_say_nothing_of_why(world, ann, lexicon):
    bob = world.person("Bob")
    await bob.says("/diet vegan")
    await bob.at(world.group()).says("we have rice, onion, garlic, pasta")
    answer = await ann.at(world.group()).says("/buy")
    assert answer[0].pairings and "vegan" not in answer.text
    assert not any(lexicon[name].tags & {"milk", "meat", "egg"} for name in answer[0].pairings)


async def test_a_category_narrows_the_recipes_that_count(ann, index):
    answer = await ann.says("I have onion, garlic, carrots", "/buy soup")
    assert answer.recipes
    assert all("soup" in index.profile(offer.id).categories for offer in answer.recipes)


async def test_buy_with_a_food_puts_it_on_the_list(world, ann):
    await ann.says("/buy 2 leeks")
    assert list((await world.kitchen(ann.user)).shopping) == ["leek"]


async def test_when_no_purchase_helps_it_says_so(small):
    answer = await small.person("Ann").says("I have quince", "/buy")
    assert "No three purchases" in answer.text and answer.buttons
