async def test_a_swap_comes_with_amounts_and_from_the_pantry_first(ann):
    await ann.says("I have milk, lemons")
    answer = await ann.says("/swap 2 cups buttermilk")
    assert answer.text.splitlines()[1].startswith("✓ 2 cups milk + 2 tbsp lemon juice")
    assert answer[0].pairings[:2] == ("milk", "lemon juice")


async def test_it_can_be_asked_in_plain_words(ann):
    answer = await ann.says("what can I use instead of fresh basil?")
    assert "1 tsp dried basil for 1 tbsp fresh basil" in answer.text


async def test_a_card_offers_swaps_for_its_own_amounts_at_its_own_size(small):
    ann = small.person("Ann")
    await ann.says("I have beef, potatoes, shallots")
    await ann.opens("Beef stew")
    await ann.presses("Serves 5")
    await ann.presses("Serves 6")
    assert (await ann.presses("Swap")).labels[:2] == ["parsley", "onion"]
    answer = await ann.presses("onion")
    assert answer.text.splitlines()[:2] == ["Instead of 3 onions in Beef stew", "✓ 9 shallots"]


async def test_swaps_obey_an_allergy_and_a_group_is_not_told_of_it(world, ann):
    assert "almond milk" in (await ann.says("/swap oat milk"))[0].pairings
    await ann.says("I have almond milk", "/allergy nuts")
    answer = await ann.at(world.group()).says("/swap oat milk")
    assert answer[0].pairings and "almond" not in answer.text and "nut" not in answer.text


async def test_a_food_that_is_unknown_or_has_no_stand_in_gets_a_way_on(ann):
    assert "I don't know “flurble”" in (await ann.says("/swap flurble")).text
    assert "no good stand-in" in (await ann.says("/swap water")).text
    assert "/swap buttermilk" in (await ann.says("/swap")).text


async def test_a_mixture_names_a_kind_that_can_be_bought_and_eaten(world):
    ann = world.person("Ann")
    await ann.says("/allergy milk, nuts, soy")
    answer = (await ann.says("/swap 1 cup buttermilk")).text
    assert "milk + 1 tbsp lemon juice" in answer
    assert not any(barred in answer for barred in ("cup milk", "plant milk", "almond", "soy"))
