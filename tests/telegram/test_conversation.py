"""Whole conversations in private chats, with nothing dictated to the bot."""

import json
import re
from functools import partial

import pytest

from bot.commands import COMMANDS
from bot.core import Bot, Options
from search.recipe import Recipe
from tests.doubles.tapped import stored, with_only
from tests.doubles.telegram import simulated_telegram, until

START_LINK = re.compile(r"https://t\.me/pantry_test_bot\?start=([\w-]{1,64})$", re.MULTILINE)


async def test_a_pantry_leads_to_a_card_more_dishes_soups_and_an_export(telegram, ann):
    results = await ann.says("I have rice, chicken, lemon")
    assert {"1", "5", "More"} <= set(results.buttons)
    first = telegram.bot.replies[-1].recipes
    assert first[0].title in (await ann.presses("1")).text

    more = await ann.presses("More")
    second = telegram.bot.replies[-1].recipes
    assert second[0].title in more.text
    assert not set(first) & set(second)

    soups = await ann.runs("/category soup")
    assert "soup" in soups.text.lower()
    assert all(offer.title in soups.text for offer in telegram.bot.replies[-1].recipes)

    [export] = (await ann.runs("/export")).files.values()
    assert "lemon" in json.dumps(json.loads(export))
    assert "empty" in (await telegram.person("bob").runs("/pantry")).text


async def test_every_command_is_in_the_menu_and_answers(telegram, api, ann):
    assert api.menu == [command.name for command in COMMANDS]
    for name in api.menu:
        assert await ann.runs(f"/{name}"), name
        assert await ann.runs(f"/{name}", telegram.kitchen), name
    assert {call.status for call in api.calls} <= {200, 409, None}
    assert "/pantry" in (await ann.runs("/help")).text


async def test_a_button_and_the_pantry_survive_a_restart(telegram, ann):
    await ann.says("I have rice, chicken, lemon")
    title = telegram.bot.replies[-1].recipes[1].title
    await telegram.restart()
    assert title in (await ann.presses("2")).text
    assert "lemon" in (await ann.runs("/pantry")).text


async def test_a_forged_button_is_answered_and_changes_nothing(ann, store):
    message = (await ann.says("I have rice"))[-1]
    before = await stored(store)
    [notice] = await ann.presses_on(message, "no such button")
    assert notice.ephemeral
    assert await stored(store) == before


async def test_the_claim_link_works_once_and_a_stranger_is_served_once_invited(start_bot, store):
    async with simulated_telegram(partial(start_bot, public=False)) as telegram:
        ann, bob, cy = map(telegram.person, ["ann", "bob", "cy"])
        claim = f"/start {START_LINK.search(telegram.announced[0])[1]}"
        assert "now yours" in (await ann.says(claim)).text
        await telegram.restart()
        assert not START_LINK.search(telegram.announced[1])

        before = await stored(store)
        [refusal] = await bob.says("I have rice")
        assert "private" in refusal.text
        assert "\n" not in refusal.text
        assert not refusal.buttons
        await bob.says(claim)
        await bob.presses_on(refusal, ann.sees()[0].button_ids[0])
        await cy.runs("/add rice", telegram.kitchen)
        await cy.blocks()
        assert await stored(store) == before

        [link] = (await ann.runs("/invite"))[0].links
        await bob.says(f"/start {START_LINK.search(link)[1]}")
        assert "1" in (await bob.says("I have rice, chicken")).buttons
        await ann.runs("/invite", telegram.kitchen)
        assert "1" in (await cy.says("I have rice, chicken", telegram.kitchen)).buttons


async def test_a_press_past_the_rate_limit_is_still_acknowledged(start_bot):
    async with simulated_telegram(partial(start_bot, per_minute=1)) as telegram:
        ann = telegram.person("ann")
        await ann.says("I have rice, chicken, lemon")
        answers = [await ann.presses("1") for _ in range(3)]
    assert all(message.ephemeral for seen in answers for message in seen)
    assert len(telegram.api.called("answerCallbackQuery")) == 3


async def test_an_edit_takes_back_what_the_original_added_unless_it_is_old(ann):
    await ann.says("I have saffron")
    await ann.edits("I have leeks")
    assert not await ann.edits("I have tofu", seconds_later=86400)
    pantry = (await ann.runs("/pantry")).text
    assert [food in pantry for food in ("leek", "saffron", "tofu")] == [True, False, False]


async def test_an_update_delivered_twice_is_applied_once(telegram, api, ann):
    await ann.says("I have saffron")
    await ann.runs("/remove saffron")
    api.deliver(api.updates[0])
    await telegram.settle()
    assert len(telegram.bot.events) == 3
    assert "saffron" not in (await ann.runs("/pantry")).text


async def test_a_caption_is_read_and_an_album_without_one_gets_one_hint(ann):
    photo = [{"file_id": "a", "file_unique_id": "a", "width": 1, "height": 1}]
    hints = [await ann.says("", photo=photo, media_group_id="7") for _ in range(3)]
    assert [len(seen) for seen in hints] == [1, 0, 0]
    assert "rice" in (await ann.says("", photo=photo, caption="I have rice")).text


async def test_a_strangers_photos_meet_the_same_door_and_rate_as_words(start_bot):
    photo = [{"file_id": "a", "file_unique_id": "a", "width": 1, "height": 1}]
    async with simulated_telegram(partial(start_bot, public=False, per_minute=1)) as telegram:
        bob = telegram.person("bob")
        for _ in range(20):
            bob.send("", photo=photo)
        await telegram.settle()
    assert "only read text. This is a private bot" in bob.sees()[0].text
    assert len(bob.sees()) < 10


@pytest.mark.parametrize("unheard", [False, True])
async def test_blocking_the_bot_stops_reminders(telegram, api, ann, clock, unheard):
    bob = telegram.person("bob")
    for person in (ann, bob):
        for words in ("/settings timezone UTC", "/remind 17:00", "milk expires in 2 days"):
            await person.says(words)
    await ann.blocks(unheard=unheard)
    clock.ahead = 86400
    await until(lambda: "Due soon" in bob.sees().text)
    await telegram.settle()
    assert sum(call.status == 403 for call in api.calls) == unheard
    assert "Reminders are off" in (await ann.runs("/remind")).text


async def test_a_long_and_hostile_recipe_arrives_whole_as_text(store, library, tmp_path):
    title = '<b>Rice</b> & <a href="https://example.org">@everyone</a>'
    steps = [f"Step {n}: keep < 90 &amp; > 80 " + "and wait 🍚 " * 6 + "/ban." for n in range(70)]
    assert len("".join(steps)) > 7000
    library = with_only(Recipe(title, ["1 cup rice", "1 pinch saffron"], steps), library, tmp_path)
    async with simulated_telegram(lambda: Bot.start(store, library, Options(True))) as telegram:
        ann = telegram.person("ann")
        await ann.says("I have rice, saffron")
        card = await ann.presses("1")

    assert len(card) > 1
    assert [bool(message.buttons) for message in card] == [False] * (len(card) - 1) + [True]
    assert all(line in card.text.replace("\u2060", "") for line in [title, *steps])
    assert not re.search("@everyone|/ban", card.text)
    assert not any(message.links for message in card)
