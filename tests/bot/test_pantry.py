import asyncio
import json

import pytest

from bot import limits
from bot.messages import Said
from tests.doubles.chat import World


async def test_a_list_of_foods_is_stored_and_answered_with_five_dishes(ann):
    answer = await ann.says("I have rice, chicken, lemon")
    assert answer.text.startswith("Added rice, chicken and lemon.")
    assert await ann.pantry() == ["chicken", "lemon", "rice"]
    assert len(set(answer.titles)) == 5
    assert sorted(answer.recipes[0].uses) == ["chicken", "lemon", "rice"]


async def test_the_reply_says_what_was_guessed_and_what_is_unknown(ann):
    answer = await ann.says("I have brocolli, chickpaes and zorblat")
    assert "chickpeas (for “chickpaes”)" in answer.text
    assert "I don't know “zorblat”" in answer.text
    assert await ann.pantry() == ["broccoli", "chickpeas", "zorblat"]


async def test_an_unknown_food_still_finds_recipes_by_name(small):
    answer = await small.person("Ann").says("I have zorblat")
    assert answer.offer("Mystery bake").uses == ("zorblat",)


@pytest.mark.parametrize(
    ("message", "foods"),
    [
        (
            "3 spring onions, tomatoes, sea bass, couscous, hummus",
            ["couscous", "hummus", "sea bass", "spring onion", "tomato"],
        ),
        (
            "2 bay leaves, 1 green pepper, 3 garlic cloves",
            ["bay leaf", "garlic", "green bell pepper"],
        ),
    ],
)
async def test_a_bare_list_gives_each_food_its_proper_name(ann, message, foods):
    await ann.says(message)
    assert await ann.pantry() == foods


async def test_accents_make_no_second_food(ann):
    await ann.says("jalapeno, creme fraiche", "jalapeño, crème fraîche")
    assert len(await ann.pantry()) == 2


async def test_amounts_are_kept_however_they_are_written(ann):
    await ann.says("1,5 kg potatoes, 2 and 1/4 cups oats and 250 gr lentils")
    shown = (await ann.says("/pantry")).text
    assert all(amount in shown for amount in ("1.5 kg potato", "2 1/4 cups", "250 g lentils"))


async def test_having_sets_an_amount_and_buying_adds_to_it(ann):
    await ann.says("I have 6 eggs", "I have 4 eggs")
    assert "That makes 10 eggs" in (await ann.says("bought 6 eggs")).text


async def test_being_out_of_a_food_removes_its_kinds_too(ann):
    await ann.says("I have basmati, milk and eggs", "I'm out of rice and milk")
    assert await ann.pantry() == ["egg"]


@pytest.mark.parametrize(
    "message", ["what can I make with leeks?", "hello", "that was a piece of cake", "/cook leeks"]
)
async def test_questions_and_small_talk_leave_the_pantry_alone(ann, message):
    assert (await ann.says(message)).text
    assert await ann.pantry() == []


async def test_all_i_have_searches_with_those_foods_alone_and_offers_to_replace(ann):
    await ann.says("I have chicken and rice")
    answer = await ann.says("all I have is eggs and potatoes")
    assert {food for offer in answer.recipes for food in offer.uses} <= {"egg", "potato"}
    assert len(await ann.pantry()) == 4
    await ann.presses("Replace my pantry")
    assert await ann.pantry() == ["egg", "potato"]


async def test_an_ambiguous_food_gets_buttons(ann):
    answer = await ann.says("I have pepper")
    assert await ann.pantry() == []
    await ann.presses(answer.button("Bell pepper"))
    assert await ann.pantry() == ["bell pepper"]


async def test_foods_are_removed_by_tap(ann):
    await ann.says("/add rice, milk", "/pantry")
    await ann.presses("Remove by tap")
    await ann.presses("✕ milk")
    assert await ann.pantry() == ["rice"]


async def test_undo_reverses_its_own_change_and_not_a_later_one(ann):
    await ann.says("I have 2 eggs")
    first = await ann.says("bought 6 eggs and milk")
    await ann.says("bought 4 eggs and rice")
    await ann.presses(first.button("Undo"))
    shown = (await ann.says("/pantry")).text
    assert "6 eggs" in shown and "rice" in shown and "milk" not in shown
    assert "Nothing changed" in (await ann.presses(first.button("Undo"))).text


async def test_clear_can_be_undone(ann):
    await ann.says("/add rice, milk", "/clear")
    assert await ann.pantry() == []
    await ann.says("/undo")
    assert await ann.pantry() == ["milk", "rice"]


async def test_an_edited_message_replaces_what_its_original_did(ann):
    await ann.says("I have rice and mice", message_id="1")
    await ann.says("I have rice and mince", message_id="1", is_edit=True)
    assert await ann.pantry() == ["ground beef", "rice"]


async def test_staples_are_assumed_until_edited(small):
    ann = small.person("Ann")
    assert not (await ann.says("I have chicken, rice, lemon")).offer("Lemon chicken").missing
    await ann.says("/staples remove oil", "/staples add lemon", "/remove lemon")
    offer = (await ann.says("/cook")).offer("Lemon chicken")
    assert len(offer.missing) == 1 and "oil" in offer.missing[0]
    assert "lemon" not in offer.uses


async def test_a_pantry_survives_a_restart_and_is_its_owners_alone(open_store, starter_cookbook):
    async with World(await open_store(), starter_cookbook) as world:
        ann, bob = world.person("Ann"), world.person("Bob")
        first = await ann.says("I have rice, chicken, lemon")
        await world.bot.close()
        world.restart(await open_store())
        assert "chicken" in (await ann.says("/pantry")).text
        assert first.titles[0] in (await ann.presses(first.button("1"))).text
        assert "is empty" in (await bob.says("/pantry")).text


async def test_fifty_updates_at_once_all_land_and_none_twice(open_store, starter_cookbook):
    async with (
        World(await open_store(), starter_cookbook) as one,
        World(await open_store(), starter_cookbook) as other,
    ):
        await asyncio.gather(
            *(
                world.person("Ann").does(Said("/list 1 egg"), event=f"update-{number}")
                for number in range(50)
                for world in (one, other)
            ),
            *(
                world.person("Ann").does(Said("bought 1 lemon"), event=f"purchase-{number}")
                for number in range(50)
                for world in (other, one)
            ),
        )
        assert "50 lemons" in (await one.person("Ann").says("/pantry")).text
        assert "50 eggs" in (await one.person("Ann").says("/list")).text


async def test_export_holds_all_that_is_stored_and_forget_deletes_it(world, ann):
    await ann.says("I have rice", "/allergy peanuts", "/list leeks", "/settings UTC", "/remind 8")
    [reply] = await ann.says("/export")
    kitchen = json.loads(reply.file.content)["kitchen"]
    assert "rice" in kitchen["pantry"] and kitchen["allergies"] == ["peanut"]

    await ann.says("/forget")
    assert await ann.pantry() == ["rice"]
    await ann.presses("Yes, delete")
    assert await world.stored() == {}
    assert await world.store.claim_timers("local", world.now + 1e7, world.now + 2e7, 10) == []


async def test_a_cancelled_forget_cannot_be_confirmed(ann):
    await ann.says("I have rice", "/forget")
    await ann.presses("Cancel")
    assert "Nothing changed" in (await ann.presses("Yes, delete")).text
    assert await ann.pantry() == ["rice"]


async def test_a_message_past_the_limit_is_refused(ann):
    answer = await ann.says("rice, " * limits.MESSAGE_CHARACTERS)
    assert "too long" in answer.text and await ann.pantry() == []


async def test_a_pantry_past_the_limit_is_refused_whole(ann, monkeypatch):
    monkeypatch.setattr(limits, "PANTRY_FOODS", 3)
    await ann.says("I have rice, milk")
    assert "more than 3 foods" in (await ann.says("I have leeks and ham")).text
    assert await ann.pantry() == ["milk", "rice"]


async def test_a_flood_is_refused_once_and_hinders_nobody_else(store, starter_cookbook):
    options = {"platform": "telegram", "public": True, "messages_per_minute": 3}
    async with World(store, starter_cookbook, **options) as world:
        ann = world.person("Ann")
        answers = [(await ann.says("/pantry")).text for _ in range(6)]
        assert ["a lot at once" in answer for answer in answers] == [0, 0, 0, 1, 0, 0]
        assert answers[-1] == ""
        assert "empty" in (await world.person("Bob").says("/pantry")).text
        await world.wait(minutes=1)
        assert "empty" in (await ann.says("/pantry")).text
