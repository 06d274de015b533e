import pytest

from bot.messages import StartCode
from tests.doubles.chat import World

REFUSAL = "This is a private bot. Ask its owner for an invitation."


@pytest.fixture
async def world(store, starter_cookbook):
    async with World(store, starter_cookbook, "telegram") as world:
        await world.person("Ann").says(f"/start {await world.bot.claim_code('telegram')}")
        yield world


async def invitation(owner):
    [code] = [p.code for p in (await owner.says("/invite"))[0].text if isinstance(p, StartCode)]
    return f"/start {code}"


async def test_a_stranger_gets_one_line_and_nothing_is_stored(world):
    before, bob = await world.stored(), world.person("Bob")
    for person in (bob, bob.at(world.group())):
        for message in ("I have rice", "/start", "/start guess", "/invite", "/dinner", "/forget"):
            assert (await person.says(message)).text == REFUSAL
    assert await world.stored() == before
    assert await world.bot.claim_code("telegram") is None


async def test_an_invitation_admits_one_person_until_it_is_taken_back(world, ann):
    code, bob = await invitation(ann), world.person("Bob")
    assert (await bob.says(code, "I have rice")).recipes
    assert (await world.person("Cy").says(code)).text == REFUSAL
    assert "Only the bot's owner" in (await bob.says("/invite")).text
    await ann.says("/invite")
    await ann.presses("Remove Bob")
    assert (await bob.says("/pantry")).text == REFUSAL


async def test_an_invitation_lapses(world, ann):
    code = await invitation(ann)
    await world.wait(days=8)
    assert (await world.person("Bob").says(code)).text == REFUSAL


async def test_an_invited_groups_members_are_served_in_private_too(world, ann):
    bob, owner = world.person("Bob"), ann.at(world.group())
    invited = await owner.says("/invite")
    await bob.at(world.group()).says("/list")
    assert (await bob.says("I have rice")).recipes
    assert "Only the" in (await bob.at(world.group()).presses(invited.button("Take it"))).text
    await owner.presses("Take it back")
    assert (await bob.says("/pantry")).text == REFUSAL


async def test_a_public_bot_serves_anyone(store, starter_cookbook):
    async with World(store, starter_cookbook, "discord", public=True) as world:
        assert await world.bot.claim_code("discord") is None
        assert (await world.person("Bob").says("I have rice")).recipes
