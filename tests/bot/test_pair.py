def foods(answer):
    return [name for reply in answer for name in reply.pairings]


async def test_a_question_gets_foods_and_ends_with_recipes_that_use_them(ann):
    answer = await ann.says("what goes with tomatoes and basil?")
    assert "mozzarella" in " ".join(foods(answer)) and "tomato" not in foods(answer)
    assert answer.recipes and all({"tomato", "basil"} & set(offer.uses) for offer in answer.recipes)
    assert answer.text.index("Good with") < answer.text.index(answer.titles[0])
    assert await ann.pantry() == []


async def test_a_suggestion_is_still_to_be_bought(ann):
    answer = await ann.says("/pair salmon")
    assert {name for offer in answer.recipes for name in offer.uses} == {"salmon"}
    assert "You have everything" not in answer.text


async def test_a_tap_adds_a_suggestion_to_the_foods(ann):
    first = foods(await ann.says("/pair chicken"))[0]
    answer = await ann.presses(f"+ {first}")
    assert f"Good with chicken and {first}" in answer.text and first not in foods(answer)


async def test_alone_it_uses_the_pantry_and_a_group_sees_no_listing(world, ann):
    assert "name some foods" in (await ann.says("/pair")).text
    await ann.says("I have lentils, carrots, quince", "/allergy celery")
    answer = await ann.at(world.group()).says("/pair")
    assert foods(answer) and not {"lentils", "carrot", "celery"} & set(foods(answer))
    assert "quince" not in answer.text and "celery" not in answer.text


async def test_pairings_follow_the_category_in_force(ann):
    anywhere = foods(await ann.says("/pair lemon"))
    sweet = foods(await ann.says("/category dessert", "/pair lemon"))
    assert sweet and sweet != anywhere and "garlic" not in sweet


async def test_pairings_obey_a_diet(ann, lexicon):
    answer = await ann.says("/diet vegan", "/pair pasta")
    assert foods(answer)
    assert not any(lexicon[name].tags & {"milk", "meat", "egg"} for name in foods(answer))
    assert "fits the filters uses bacon" in (await ann.says("/pair bacon")).text


async def test_surprises_differ_and_need_no_pantry(ann):
    drawn = {tuple(foods(await ann.says("surprise me", event=f"surprise {n}"))) for n in range(4)}
    assert len(drawn) > 1 and all(drawn)
    await ann.says("/pair chicken")
    assert "Try this with chicken" in (await ann.presses("Surprise me")).text


async def test_an_unknown_or_rare_food_gets_a_helpful_reply(small):
    ann = small.person("Ann")
    unknown = await ann.says("/pair flurble")
    assert "I don't know “flurble”" in unknown.text and foods(unknown) == []
    assert foods(await ann.says("/pair flurble, chicken"))
    assert "only 1 recipe with lobster" in (await ann.says("/pair lobster")).text
    rare = await ann.says("/pair tempeh")
    assert "so I went by" in rare.text and "coconut milk" in foods(rare)
