"""Privacy mode, topics, and what can happen to a group."""

from functools import partial

import pytest

from bot.messages import Said
from tests.doubles.telegram import simulated_telegram, until


async def test_privacy_mode_passes_commands_and_replies_to_the_bot_only(telegram, api, ann):
    kitchen = telegram.kitchen
    for words in ("I have tofu", f"{telegram.mention} I have tofu", "/add@other_bot tofu"):
        await ann.says(words, kitchen, mention=False)
    assert api.updates == []

    [answer] = await ann.runs("/add rice", kitchen)
    assert answer.quotes == ann.last_said["message_id"]
    await ann.says("/add leeks", kitchen, mention=False)
    await ann.says("I have lemon", kitchen)
    pantry = (await ann.runs("/pantry")).text
    assert all(food in pantry for food in ("rice", "leek", "lemon"))


async def test_a_bot_that_hears_everything_answers_only_what_is_for_it(telegram, ann):
    group = telegram.group("Flat", bot_is_admin=True)
    heard_as = {
        "I have rice": None,
        "/add@other_bot rice": None,
        "/weather": None,
        f"{telegram.mention}_two hello": None,
        f"{telegram.mention.upper()}, I have rice": "I have rice",
        f"/ADD{telegram.mention} rice\nleeks": "/add rice\nleeks",
        telegram.mention: "/help",
    }
    for words in heard_as:
        await ann.says(words, group, mention=False)
    await telegram.person("robot", bot=True).runs("/add rice", group)
    assert [event.body.text for event in telegram.bot.events] == [*filter(None, heard_as.values())]


async def test_a_pantry_asked_for_in_a_group_is_shown_to_its_owner_alone(telegram, ann):
    await ann.says("I have saffron")
    assert "saffron" in (await ann.runs("/pantry", telegram.kitchen)).text
    assert (await ann.runs("/export", telegram.kitchen)).files
    public = telegram.messages(telegram.kitchen)
    assert "saffron" not in public.text
    assert not public.files


async def test_a_member_who_cannot_be_messaged_is_asked_to_open_a_chat(telegram, ann):
    await ann.runs("/add saffron", telegram.kitchen)
    [request] = await ann.runs("/pantry", telegram.kitchen)
    assert request.chat_id == telegram.kitchen.id
    assert request.links == ("https://t.me/pantry_test_bot",)
    assert "saffron" not in request.text
    await ann.runs("/start")
    assert "saffron" in (await ann.runs("/pantry", telegram.kitchen)).text


async def test_an_anonymous_admin_acts_for_the_group_and_has_nothing_personal(telegram, store):
    admin = telegram.person("ann", anonymous=True)
    assert "household" in (await admin.runs("/add rice", telegram.kitchen)).text
    assert "anonymous" in (await admin.runs("/export", telegram.kitchen)).text
    assert not [key async for key in store.keys() if key.owner.startswith("user:")]  # noqa: SIM118


async def test_a_question_in_a_group_forces_a_reply_that_privacy_mode_lets_through(telegram, ann):
    await ann.runs("/dinner", telegram.kitchen)
    [question] = await ann.presses("I can bring ...", telegram.kitchen)
    assert question.forces_reply
    assert "In (1): ann" in (await ann.says("I can bring rice", telegram.kitchen)).text


async def test_answers_and_a_deadline_stay_in_their_topic(telegram, ann, clock):
    forum = telegram.group("Forum", "supergroup", bot_is_admin=True)
    food = telegram.topic(forum)
    assert not await ann.says("I have rice", food, mention=False)
    await ann.runs("/dinner 10 min", food)
    await ann.presses("I'm in", food)
    clock.ahead = 601
    await until(lambda: "Decided" in ann.sees(food).text and "Dinner is" in ann.sees(food).text)
    assert not ann.sees(forum)


async def test_a_reply_chain_is_no_topic_and_a_deleted_topic_loses_no_answer(telegram, api, ann):
    forum = telegram.group("Forum", "supergroup")
    await ann.runs("/help", forum, message_thread_id=77)
    assert [call.status for call in api.called("sendMessage")] == [200]
    gone = telegram.topic(forum)
    forum.chat.topics.clear()
    [answer] = await ann.runs("/help", gone)
    assert (answer.chat_id, answer.topic) == (forum.id, None)


async def test_a_ballot_is_one_message_and_comes_back_if_deleted(telegram, ann):
    bob, kitchen = telegram.person("<b>&bob"), telegram.kitchen
    [ballot] = await ann.runs("/dinner", kitchen)
    await ann.presses("I'm in", kitchen)
    await ann.presses("I'm in", kitchen)
    assert [message.id for message in ann.sees(kitchen)] == [ballot.id]

    press = bob.sees(kitchen).button("I'm in")
    telegram.delete(ballot)
    await bob.presses_on(*press)
    [again] = ann.sees(kitchen)
    assert "ann and <b>&bob" in again.text
    await ann.presses("I'm out", kitchen)
    [edited] = ann.sees(kitchen)
    assert edited.id == again.id
    assert "In (1)" in edited.text


async def test_someone_who_leaves_is_taken_off_the_ballot(telegram, ann):
    await ann.runs("/dinner", telegram.kitchen)
    await ann.presses("I'm in", telegram.kitchen)
    assert "Nobody is in" in (await ann.leaves(telegram.kitchen)).text


async def test_a_supergroup_keeps_the_invitation_pantry_list_and_plan(start_bot):
    async with simulated_telegram(partial(start_bot, public=False)) as telegram:
        ann, bob, old = telegram.person("ann"), telegram.person("bob"), telegram.kitchen
        await ann.runs(f"/start {await telegram.bot.claim_code('telegram')}")
        await ann.runs("/invite", old)
        for words in ("we have saffron, rice", "/list 2 leeks"):
            await ann.says(words, old)
        plan = (await ann.runs("/plan 2", old)).text

        new = await telegram.migrate(old)
        assert "2 leeks" in (await bob.runs("/list", new)).text
        assert (await bob.runs("/plan", new)).text == plan
        assert "saffron" in (await bob.runs("/pantry", new)).text


@pytest.mark.parametrize("unheard", [False, True])
async def test_a_ballot_moves_to_the_supergroup_as_one_message(telegram, ann, unheard):
    await ann.runs("/dinner", telegram.kitchen)
    new = await telegram.migrate(telegram.kitchen, unheard=unheard)
    await ann.presses("I'm in", telegram.kitchen if unheard else new)
    [ballot] = ann.sees(new)
    assert "In (1): ann" in ballot.text


async def test_an_update_that_cannot_be_read_holds_up_no_other(telegram, api, ann, expected_errors):
    expected_errors.append("Unexpected")
    api.push("callback_query", {"from": 1})
    assert await ann.says("hello")
    assert [type(event.body) for event in telegram.bot.events] == [Said]
