"""Whole conversations, with nothing dictated to the bot."""

import json
import re
from functools import partial

from bot.core import STORE_DOWN, Bot, Options
from bot.store import StoreError
from search.recipe import Recipe
from tests.doubles.discord import simulated_discord
from tests.doubles.tapped import stored, with_only


async def test_a_pantry_leads_to_a_card_more_dishes_soups_and_an_export(discord, ann):
    results = await ann.says("I have rice, chicken, lemon")
    assert {"1", "5", "More"} <= set(results.buttons)
    first = discord.bot.replies[-1].recipes

    card = await ann.presses("1")
    assert first[0].title in card.text

    more = await ann.presses("More")
    second = discord.bot.replies[-1].recipes
    assert second[0].title in more.text
    assert not set(first) & set(second)

    soups = await ann.runs("/category soup")
    assert "soup" in soups.text.lower()
    assert all(offer.title in soups.text for offer in discord.bot.replies[-1].recipes)

    [export] = (await ann.runs("/export")).files.values()
    assert "lemon" in json.dumps(json.loads(export))


async def test_a_button_and_the_pantry_survive_a_restart(discord, ann):
    await ann.says("I have rice, chicken, lemon")
    title = discord.bot.replies[-1].recipes[1].title
    await discord.restart()
    assert title in (await ann.presses("2")).text
    assert "lemon" in (await ann.runs("/pantry")).text.lower()


async def test_no_view_is_kept_for_a_message(discord, ann):
    await ann.says("I have rice, chicken, lemon")
    await ann.runs("/cook", discord.kitchen)
    await ann.presses("More")
    assert discord.env.bot.persistent_views == []


async def test_a_pantry_asked_for_in_a_channel_is_shown_to_its_owner_alone(discord, ann):
    await ann.says("I have saffron")
    [by_command] = await ann.runs("/pantry", discord.kitchen)
    assert by_command.ephemeral
    assert "saffron" in by_command.text.lower()
    await ann.says("/pantry", discord.kitchen)
    assert "saffron" in ann.sees()[-1].text.lower()
    assert (await ann.runs("/export", discord.kitchen)).files
    public = discord.messages(discord.kitchen)
    assert "saffron" not in public.text.lower()
    assert not public.files


async def test_a_dinner_ballot_is_one_message_edited_across_a_restart(discord, ann):
    bob, kitchen = discord.person("bob"), discord.kitchen
    await ann.says("I have rice, chicken, lemon")
    [ballot] = await ann.runs("/dinner", kitchen)
    await ann.presses("I'm in", kitchen)
    await discord.restart()
    await bob.presses("I'm in", kitchen)
    [edited] = discord.messages(kitchen)
    assert edited.id == ballot.id
    assert "ann and bob" in edited.text


async def test_a_stranger_is_refused_with_nothing_stored_and_served_once_invited(start_bot, store):
    async with simulated_discord(partial(start_bot, public=False)) as discord:
        ann, bob, cy = map(discord.person, ["ann", "bob", "cy"])
        await ann.runs(f"/start {await discord.bot.claim_code('discord')}")
        before = await stored(store)
        [refusal] = await bob.says("I have rice")
        assert "\n" not in refusal.text
        assert not refusal.buttons
        await cy.runs("/add rice", discord.kitchen)
        assert await bob.is_offered("/add ri") == []
        assert await stored(store) == before

        await bob.says(re.search(r"/start \S+", (await ann.runs("/invite")).text)[0])
        assert "1" in (await bob.says("I have rice, chicken")).buttons
        await ann.runs("/invite", discord.kitchen)
        assert "1" in (await cy.says("I have rice, chicken", discord.kitchen)).buttons


async def test_an_event_delivered_twice_is_applied_once(discord, ann):
    await ann.says("I have saffron")
    await ann.runs("/remove saffron")
    await discord.deliver_again("MESSAGE_CREATE")
    assert "saffron" not in (await ann.says("/pantry")).text.lower()

    await ann.says("I have saffron")
    before = ann.sees()
    await discord.deliver_again("INTERACTION_CREATE")
    assert ann.sees() == before
    assert "saffron" in (await ann.says("/pantry")).text.lower()


async def test_an_edit_takes_back_what_the_original_added(ann):
    await ann.says("I have saffron")
    await ann.edits("I have leeks")
    pantry = (await ann.runs("/pantry")).text.lower()
    assert "leek" in pantry
    assert "saffron" not in pantry


async def test_autocomplete_offers_what_the_bot_suggests(ann):
    await ann.says("I have rice, chicken, lemon")
    assert "soup" in await ann.is_offered("/category so")
    assert await ann.is_offered("/remove le") == ["lemon"]


async def test_a_store_that_is_down_is_said_to_be(discord, ann):
    async def fail():
        raise StoreError("The store is unreachable.")

    discord.bot.delays = [fail, fail]
    assert (await ann.says("I have rice")).text == STORE_DOWN.plain_text
    assert (await ann.runs("/add rice", discord.kitchen)).text == STORE_DOWN.plain_text
    assert "rice" in (await ann.says("I have rice")).text


async def test_a_long_and_hostile_recipe_arrives_whole_as_text(store, library, tmp_path):
    title = "@everyone **Rice** [free](https://example.org) <@&1>"
    steps = [f"# Step {n}: ||stir|| `the` _rice_ " + "and wait 🍚 " * 6 + "now." for n in range(70)]
    assert len("".join(steps)) > 7000
    library = with_only(Recipe(title, ["1 cup rice", "1 pinch saffron"], steps), library, tmp_path)
    async with simulated_discord(lambda: Bot.start(store, library, Options(True))) as discord:
        ann = discord.person("ann")
        await ann.says("I have rice, saffron", discord.kitchen)
        card = await ann.presses("1", discord.kitchen)
        sent = [request.json.get("data", request.json) for request in _posts(discord)]

    assert len(card) > 1
    assert [bool(message.buttons) for message in card] == [False] * (len(card) - 1) + [True]
    assert all(line in card.text for line in [title, *steps])
    unescaped = re.sub(r"\\.", "", "".join(message.markdown for message in card))
    assert not re.search(r"[@#|`_\[<]", unescaped)
    assert [body["allowed_mentions"] for body in sent] == [{"parse": []}] * (1 + len(card))


def _posts(discord):
    return [request for request in discord.env.http_requests if request.method == "POST"]
