"""Where each kind of reply goes, and who sees it."""

import asyncio
from functools import partial

import pytest
from discord import PermissionOverwrite

from adapters.discord.client import Pace
from bot.messages import Button, File, Group, Left, Pressed, Reply, Span, User
from tests.doubles.discord import simulated_discord

GO = ((Button("Go", "go"),),)


def reply(text, **fields):
    return Reply((Span(text),), **fields)


def user(person):
    return User("discord", person.id)


@pytest.fixture(params=["quick", "slow"])
async def timed(request, start_bot):
    """A Discord whose interactions are answered directly, or else deferred first."""
    is_slow = request.param == "slow"
    async with simulated_discord(start_bot, Pace(0.001 if is_slow else 1.5, 0)) as discord:
        discord.is_slow = is_slow
        discord.bot.delays = [partial(asyncio.sleep, 0.002)] * 9 if is_slow else []
        yield discord


def callbacks(discord):
    return [r.json["type"] for r in discord.env.http_requests if r.path.endswith("/callback")]


async def test_a_public_answer_to_a_command_is_public_and_leaves_nothing_else(timed):
    ann = timed.person("ann")
    timed.bot.will_answer(reply("Soup", buttons=GO))
    [seen] = await ann.runs("/cook", timed.kitchen)
    assert (seen.text, seen.buttons, seen.ephemeral) == ("Soup", ("Go",), False)
    assert callbacks(timed) == [5 if timed.is_slow else 4]


@pytest.mark.parametrize("order", [1, -1])
async def test_no_page_of_a_private_reply_is_public(timed, order):
    ann = timed.person("ann")
    private = reply("secret\n" * 900, to=user(ann), file=File("me.json", b"{}"))
    timed.bot.will_answer(*[private, reply("Done")][::order])
    seen = await ann.runs("/export", timed.kitchen)
    assert (seen.text.count("secret"), seen.files) == (900, {"me.json": b"{}"})
    assert [(m.text, m.files) for m in timed.messages(timed.kitchen)] == [("Done", {})]
    assert not ann.sees()


async def test_a_command_in_dms_gets_a_lasting_answer(timed):
    timed.bot.will_answer(reply("Soup"))
    [seen] = await timed.person("ann").runs("/cook")
    assert (seen.text, seen.ephemeral) == ("Soup", False)


async def test_an_interaction_with_no_reply_is_still_acknowledged(timed):
    ann = timed.person("ann")
    timed.bot.answers = [[reply("Soup", buttons=GO)], [], []]
    await ann.runs("/cook", timed.kitchen)
    assert await ann.presses("Go", timed.kitchen) == []
    assert await ann.runs("/cook", timed.kitchen) == []
    assert ann.sees(timed.kitchen).text == "Soup"


async def test_an_update_takes_the_place_of_the_pressed_message(timed):
    ann = timed.person("ann")
    timed.bot.will_answer(reply("One", buttons=GO, file=File("a.txt", b"a")))
    timed.bot.will_answer(reply("Two", kind="update"))
    [first] = await ann.says("hello")
    [second] = await ann.presses("Go")
    assert timed.bot.events[-1].body == Pressed("go")
    assert (second.id, second.text, second.buttons, second.files) == (first.id, "Two", (), {})


async def test_a_notice_and_an_update_both_land_in_either_order(timed):
    ann = timed.person("ann")
    both = [reply("Noted", kind="notice"), reply("Two", kind="update", buttons=GO)]
    for replies in (both, both[::-1]):
        timed.bot.answers = [[reply("One", buttons=GO)], replies]
        [first] = await ann.runs("/cook", timed.kitchen)
        edited, notice = await ann.presses("Go", timed.kitchen)
        assert (edited.id, edited.text) == (first.id, "Two")
        assert (notice.text, notice.ephemeral) == ("Noted", True)


async def test_a_private_update_never_edits_a_public_message(timed):
    ann = timed.person("ann")
    timed.bot.will_answer(reply("Soup", buttons=GO))
    timed.bot.will_answer(reply("secret", kind="update", to=user(ann)))
    await ann.runs("/cook", timed.kitchen)
    [seen] = await ann.presses("Go", timed.kitchen)
    assert (seen.text, seen.ephemeral) == ("secret", True)
    assert timed.messages(timed.kitchen).text == "Soup"


async def test_what_follows_from_an_ephemeral_message_stays_ephemeral(timed):
    ann = timed.person("ann")
    timed.bot.will_answer(reply("Yours", buttons=GO, to=user(ann)))
    timed.bot.will_answer(reply("Changed", kind="update"), reply("Also"))
    await ann.runs("/pantry", timed.kitchen)
    await ann.presses("Go", timed.kitchen)
    assert ann.sees(timed.kitchen).text == "Changed\nAlso"
    assert not timed.messages(timed.kitchen)


async def test_a_reply_for_someone_else_goes_to_their_dms(discord, ann):
    bob = discord.person("bob")
    discord.bot.will_answer(reply("For Bob", to=user(bob)))
    assert await ann.runs("/cook", discord.kitchen) == []
    assert bob.sees().text == "For Bob"


async def test_a_void_interaction_is_answered_by_messages_that_are_as_private(discord, ann):
    discord.env.inject_error("POST", "/interactions/*", status=404, code=10062)
    discord.bot.will_answer(
        reply("secret", to=user(ann)), reply("psst", kind="notice"), reply("Hi")
    )
    await ann.member.slash(discord.kitchen, "cook")
    assert (ann.sees().text, ann.sees(discord.kitchen).text) == ("secret\npsst", "Hi")


async def test_private_replies_and_notices_to_a_mention_go_by_dm(discord, ann):
    discord.bot.will_answer(reply("secret", to=user(ann)), reply("psst", kind="notice"))
    await ann.says("hello", discord.kitchen)
    assert (ann.sees().text, ann.sees(discord.kitchen)) == ("secret\npsst", [])


@pytest.mark.parametrize("code", [50007, 50278])
async def test_closed_dms_get_one_line_in_the_group_without_the_content(discord, ann, code):
    discord.env.inject_error("POST", f"/channels/{ann.dms.id}/*", status=403, code=code, times=2)
    discord.bot.will_answer(*[reply("secret", to=user(ann))] * 2)
    [seen] = await ann.says("hello", discord.kitchen)
    assert seen.channel_id == discord.kitchen.id
    assert "Allow direct messages" in seen.text
    assert "secret" not in seen.text


async def test_whoever_asks_where_the_bot_may_not_post_is_told_why(discord, ann):
    mute = discord.server.create_role("mute")
    discord.env.backend.add_member_role(discord.server.id, discord.env.bot.user.id, mute.id)
    quiet = discord.channel("quiet", overwrites={mute: PermissionOverwrite(send_messages=False)})
    discord.bot.answers = [[reply("Soup")], [reply("Ballot", live="dinner")]]
    assert "may not post" in (await ann.says("hello", quiet)).text
    [seen] = await ann.runs("/cook", quiet)
    assert seen.ephemeral
    assert "may not post" in seen.text
    discord.bot.will_answer(reply("Ballot", live="dinner"))
    assert "may not post" in (await ann.says("/dinner", quiet)).text


async def test_a_question_says_to_mention_the_bot_only_in_a_group(discord, ann):
    discord.bot.answers = [[reply("Which?", asks=True)]] * 3
    assert (await ann.says("hello")).text == "Which?"
    assert "Mention @" in (await ann.says("hello", discord.kitchen)).text
    assert "Mention @" in (await ann.runs("/add", discord.kitchen)).text


async def test_a_live_message_is_edited_after_a_restart_and_16_minutes(start_bot):
    async with simulated_discord(start_bot, Pace(1.5, 0, between_timer_polls=600)) as discord:
        ann, thread = discord.person("ann"), discord.thread(discord.kitchen, "friday")
        discord.bot.will_answer(reply("0 votes", buttons=GO, live="dinner"))
        [ballot] = await ann.runs("/cook", thread)
        await discord.restart()
        await discord.wait(16 * 60)
        discord.bot.drawn = reply("1 vote", buttons=GO, live="dinner", kind="update")
        discord.bot.will_answer(discord.bot.drawn)
        [edited] = await ann.says("from outside the thread", discord.kitchen)
        assert (edited.id, edited.channel_id, edited.text) == (ballot.id, thread.id, "1 vote")


async def test_a_deleted_live_message_is_posted_anew(discord, ann):
    discord.bot.will_answer(reply("0 votes", buttons=GO, live="dinner"))
    [ballot] = await ann.runs("/cook", discord.kitchen)
    discord.env.backend.delete_message(discord.kitchen.id, ballot.id)
    discord.bot.drawn = reply("1 vote", live="dinner", kind="update")
    discord.bot.will_answer(discord.bot.drawn)
    await ann.runs("/cook", discord.kitchen)
    assert discord.messages(discord.kitchen).text == "1 vote"


async def test_due_timers_reach_people_and_groups_even_if_the_thread_is_gone(discord, ann):
    group = Group("discord", str(discord.kitchen.id), topic="404")
    discord.bot.timers = [reply("Use the milk", to=user(ann)), reply("Time is up", to=group)]
    await discord.wait(3)
    assert (ann.sees().text, ann.sees(discord.kitchen).text) == ("Use the milk", "Time is up")


@pytest.mark.parametrize(("status", "code", "left"), [(403, 50007, True), (500, 0, False)])
async def test_only_a_timer_refused_for_good_is_reported_as_left(discord, ann, status, code, left):
    discord.env.inject_error("POST", "/channels/*/messages", status=status, code=code)
    discord.bot.timers = [reply("Use the milk", to=user(ann))]
    await discord.wait(3)
    reported = [(event.sender, event.group, event.body) for event in discord.bot.events]
    assert reported == [(user(ann), None, Left())] * left
