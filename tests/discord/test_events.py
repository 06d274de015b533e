"""What reaches the bot, and in what order."""

import asyncio

import pytest

from adapters.discord.client import MOST_WAITING_MESSAGES, PantryClient, identify_backoffs
from bot.commands import COMMANDS
from bot.messages import Group, Left, Reply, Said, Span


@pytest.mark.parametrize(
    ("typed", "heard"),
    [
        ("<@{me}> I have rice", "I have rice"),
        ("<@!{me}>, /pantry", "/pantry"),
        ("rice\nleeks <@{me}>", "rice\nleeks"),
        ("<@{me}> ask <@{ann}>", "ask @ann"),
        ("<@{me}>", "/help"),
    ],
)
async def test_the_mention_is_stripped(discord, ann, typed, heard):
    text = typed.format(me=discord.env.bot.user.id, ann=ann.id)
    await ann.says(text, discord.kitchen, mention=False)
    assert [event.body for event in discord.bot.events] == [Said(heard, str(ann.last_said.id))]


async def test_chatter_other_bots_and_webhooks_are_ignored(discord, ann):
    await ann.says("I have rice", discord.kitchen, mention=False)
    await discord.person("robot", bot=True).says("I have rice", discord.kitchen)
    await discord.server.create_webhook(discord.kitchen).send(f"{discord.mention} I have rice")
    assert discord.bot.events == []


async def test_each_edit_is_an_event_of_its_own_and_a_pin_is_none(discord, ann):
    await ann.says("I have rice")
    discord.env.backend.emit("MESSAGE_UPDATE", discord.last_event("MESSAGE_CREATE"))
    await ann.edits("I have leeks")
    await ann.edits("I have rice")
    events, message_id = discord.bot.events, str(ann.last_said.id)
    assert [(e.body.message_id, e.body.is_edit) for e in events] == [
        (message_id, is_edit) for is_edit in (False, True, True)
    ]
    assert len({event.event_id for event in events}) == 3


async def test_an_old_edit_that_is_reported_again_is_ignored(discord, ann):
    await ann.says("I have rice")
    old = {"edited_timestamp": "2020-01-01T00:00:00+00:00"}
    discord.env.backend.emit("MESSAGE_UPDATE", discord.last_event("MESSAGE_CREATE") | old)
    await discord.env.settle()
    assert len(discord.bot.events) == 1


@pytest.mark.parametrize("cached", [True, False])
async def test_a_thread_belongs_to_its_channels_group(discord, ann, cached):
    thread = discord.thread(discord.kitchen, "friday")
    if not cached:
        discord.env.bot.get_guild(discord.server.id)._threads.clear()
    seen = await ann.says("I have rice", thread) + await ann.runs("/cook", thread)
    ids = str(discord.kitchen.id), "kitchen", str(thread.id), str(discord.server.id)
    assert [event.group for event in discord.bot.events] == [Group("discord", *ids)] * 2
    assert {message.channel_id for message in seen} == {thread.id}


async def test_a_deleted_channel_and_a_removal_from_the_server_are_left(discord):
    garden = discord.channel("garden")
    discord.env.backend.delete_channel(garden.id)
    discord.env.backend.remove_guild(discord.server.id)
    await discord.env.settle()
    assert [(event.sender, event.group.id, event.body) for event in discord.bot.events] == [
        (None, str(channel.id), Left()) for channel in (garden, discord.kitchen)
    ]


async def test_a_channel_stays_in_order_and_delays_no_other(discord, ann):
    other_channel_served = asyncio.Event()

    async def release():
        other_channel_served.set()

    discord.bot.delays = [other_channel_served.wait, release]
    discord.bot.answers = [[Reply((Span(word),))] for word in ("first", "other", "second")]
    post = discord.env.backend.create_message
    post(discord.kitchen.id, ann.user.id, f"{discord.mention} first")
    post(discord.kitchen.id, ann.user.id, f"{discord.mention} second")
    post(ann.dms.id, ann.user.id, "other")
    await discord.env.settle()
    assert [event.body.text for event in discord.bot.events] == ["first", "other", "second"]
    assert ann.sees(discord.kitchen).text == "first\nsecond"


async def test_a_flood_in_one_channel_is_capped_and_the_channel_recovers(discord, ann, caplog):
    discord.bot.answers = [[]] * MOST_WAITING_MESSAGES
    flooded = asyncio.Event()
    discord.bot.delays = [flooded.wait]
    for _ in range(MOST_WAITING_MESSAGES + 5):
        discord.env.backend.create_message(ann.dms.id, ann.user.id, "hello")
    while caplog.text.count("dropped") < 5:  # noqa: ASYNC110
        await asyncio.sleep(0)
    flooded.set()
    await discord.env.settle()
    assert len(discord.bot.events) == MOST_WAITING_MESSAGES
    assert await ann.says("hello")


async def test_an_identify_holds_back_that_shards_next_one_even_in_a_new_client(discord):
    identifies = identify_backoffs(lambda: 0)
    await PantryClient(discord.bot, identifies=identifies).before_identify_hook(0, initial=True)
    assert [identifies[shard].seconds_left() for shard in (0, 1)] == [5, 0]


async def test_every_command_is_a_slash_command_that_answers(discord, ann):
    assert set(ann.user.available_commands()) == {command.name for command in COMMANDS}
    for command in COMMANDS:
        assert (await ann.runs(f"/{command.name}")).text, command.name
        options = discord.env.backend.find_command(command.name, None)["options"]
        expected = [(False, command.completes)] if command.argument else []
        expected += [(False, None)] * command.takes_file
        assert [(each["required"], each.get("autocomplete")) for each in options] == expected


async def test_commands_are_written_only_when_they_changed(discord):
    def writes():
        return sum(request.method == "PUT" for request in discord.env.http_requests)

    registered = discord.env.backend.commands[None].values()
    for option in (option for command in registered for option in command["options"]):
        del option["required"]  # Discord leaves out what is false.
    await discord.restart()
    assert writes() == 1
    next(iter(registered))["description"] = "From an older release"
    await discord.restart()
    assert writes() == 2
