import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adapters.storage.sqlite import SqliteStore
from bot.messages import Left, Migrated, Said
from tests.doubles.chat import Answer, World


@pytest.fixture
def home(world):
    return world.group()


@pytest.fixture
def people(world, home):
    """In the group, where all see the same buttons."""
    everyone = [world.person(name, home) for name in ("Ann", "Bob", "Cy")]
    for person in everyone:
        person.seen = everyone[0].seen
    return everyone


def profiles(world, answer):
    return [world.bot.index.profile(offer.id) for offer in answer.recipes]


async def test_i_is_the_speaker_and_we_is_the_household(world, home, people):
    ann = people[0]
    assert "to Ann's pantry" in (await ann.says("I have rice")).text
    assert "to the household pantry" in (await ann.says("we have leeks")).text
    assert await ann.pantry() == ["rice"] and list((await world.kitchen(home)).pantry) == ["leek"]


async def test_pressing_anothers_button_changes_nothing_of_theirs(people):
    ann, bob, _ = people
    await ann.says("I have rice")
    assert "not yours" in (await bob.presses("Undo")).text
    await bob.presses("1")
    await bob.presses("Cooked it")
    assert await ann.pantry() == ["rice"]


async def test_a_dinner_runs_from_the_question_to_a_cook_and_a_list(world, home, people):
    ann, bob, cy = people
    await ann.at(None).says("I have chicken, rice, onion")
    await bob.at(None).says("I have pasta, tomatoes", "/diet vegetarian")
    await ann.says("/dinner")
    await ann.presses("I'm in")
    await bob.presses("I'm in")
    ballot = await cy.says("I can bring mushrooms")
    assert len(set(ballot.titles)) == 5 and "for 3" in ballot.text
    assert all("vegetarian" in profile.diets for profile in profiles(world, ballot))

    number = next(n for n, offer in enumerate(ballot.recipes, 1) if offer.missing and offer.uses)
    for person in people:
        await person.presses(f"{number} 👍")
    result = await cy.presses("Decide")
    assert f"Dinner is {ballot.titles[number - 1]}\n3 votes · serves 3" in result.text
    assert "brings" in result.text and "To buy" in result.text
    assert "Ann is cooking" in (await ann.presses("I'll cook")).public.text
    assert "Bob is cooking" in (await bob.presses("I'll cook")).public.text
    await cy.presses("Add to list")
    assert (await world.kitchen(home)).shopping


async def test_a_late_joiner_removes_dishes_and_other_votes_stay(world, people):
    ann, bob, _ = people
    await bob.at(None).says("/diet vegetarian")
    await ann.says("we have chicken, lemon, pasta, garlic, butter", "/dinner")
    before = await ann.presses("I'm in")
    kept = [p.recipe.title for p in profiles(world, before) if "vegetarian" in p.diets]
    assert 0 < len(kept) < 5
    for number in range(1, 6):
        await ann.presses(f"{number} 👍")
    after = await bob.presses("I'm in")
    assert after.titles[: len(kept)] == kept and after.text.count("1 vote") == len(kept)
    assert all("vegetarian" in profile.diets for profile in profiles(world, after))
    assert "vegetarian" not in after.public.text.lower()


async def test_an_allergy_stated_in_private_reaches_a_running_ballot(world, home, people):
    ann = people[0]
    await ann.says("we have eggs", "/dinner")
    await ann.presses("I'm in")
    answer = await ann.at(None).says("/allergy egg")
    update = Answer(reply for reply in answer if reply.to and reply.to.owner == home.owner)
    assert update.recipes and all("egg" not in p.tags for p in profiles(world, update))


async def test_a_veto_and_other_ideas_replace_dishes_without_votes(people):
    ann = people[0]
    await ann.says("we have rice, eggs, onion", "/dinner")
    await ann.presses("I'm in")
    first = (await ann.presses("1 👍")).titles
    assert first[1] not in (await ann.presses("Veto 2")).titles
    assert set((await ann.presses("Other ideas")).titles) & set(first) == {first[0]}


async def test_a_tie_goes_to_the_dish_with_least_to_buy(people):
    ann = people[0]
    ballot = await ann.says("we have chicken, rice, lemon", "/dinner")
    order = sorted(range(5), key=lambda at: len(ballot.recipes[at].missing))
    for at in (order[-1], order[0]):
        await ann.presses(ballot.button(f"{at + 1} 👍"))
    assert (await ann.presses("Decide")).titles == [ballot.titles[order[0]]]


async def test_the_deadline_decides_once_and_no_votes_means_the_first_dish(world, home, people):
    ballot = await people[0].says("we have rice", "/dinner soup 30 min")
    assert all("soup" in profile.categories for profile in profiles(world, ballot))
    assert await world.wait(minutes=29) == []
    result = await world.wait(minutes=2)
    assert result.titles == ballot.titles[:1] and result[0].to.owner == home.owner
    assert await world.wait(minutes=5) == []
    assert "settled" in (await people[1].presses("2 👍")).text


async def test_a_double_tap_and_a_second_dinner_lose_nothing(people):
    ann, bob, _ = people
    first = await ann.says("/dinner")
    await asyncio.gather(*(ann.presses(first.button("2 👍")) for _ in range(2)))
    again = await bob.says("/dinner")
    assert again[0].live == first[0].live and again.text.count("1 vote") == 1


async def test_an_anonymous_admin_can_stock_the_household_but_not_dine(world, home):
    await world.deliver(None, home, Said("I have rice"))
    assert list((await world.kitchen(home)).pantry) == ["rice"]
    await world.deliver(None, home, Said("/dinner"))
    assert "anonymous" in (await world.deliver(None, home, Said("/dinner in"))).text


async def test_a_groups_favourite_is_planned_there_and_seen_nowhere_else(world, people):
    ann, bob, _ = people
    await ann.opens("Shepherd's pie")
    await ann.presses("Save")
    assert "Shepherd's pie" in (await bob.says("we have rice", "/plan 3")).titles
    assert (await bob.at(world.group("work")).says("/saved")).titles == []


async def test_a_member_uses_the_household_in_private_until_they_leave(world, home, people):
    ann, bob, _ = people
    await bob.at(None).says("/diet vegetarian")
    await bob.says("we have chicken and rice", "/allergy household egg")
    await ann.says("/household join")
    answer = await ann.at(None).says("I have leeks")
    assert "to the Home household pantry" in answer.text and "vegetarian" not in answer.text
    assert all("vegetarian" in p.diets and "egg" not in p.tags for p in profiles(world, answer))
    await ann.does(Left())
    assert "Your pantry is empty" in (await ann.at(None).says("/pantry")).text


async def test_a_member_can_be_removed_by_another(people):
    ann, bob, _ = people
    await ann.says("we have rice", "/household join")
    await bob.says("/household")
    await bob.presses("Remove Ann")
    assert "rice, chicken" in (await ann.at(None).says("/pantry")).text


async def test_channels_of_one_server_share_a_household_by_a_code_used_once(world):
    ann = world.person("Ann")
    first, second, third = (world.group(name, community="s") for name in ("a", "b", "c"))
    await ann.at(first).says("we have leeks")
    command = (await ann.at(first).says("/household share")).text.splitlines()[-1]
    elsewhere = world.group("d", community="other")
    assert "doesn't work" in (await ann.at(elsewhere).says(command)).text
    assert "leek" in (await ann.at(second).says(command, "/pantry")).text
    assert "doesn't work" in (await ann.at(third).says(command)).text


async def test_a_group_that_becomes_a_supergroup_keeps_everything(world, home, people):
    ann = people[0]
    await ann.says("we have rice", "/list leeks", "/household join")
    plan = (await ann.says("/plan 2")).titles
    for _ in range(2):
        await world.deliver(None, home, Migrated("bigger"))
    there = ann.at(world.group("bigger"))
    assert "leek" in (await there.says("/list")).text and (await there.says("/plan")).titles == plan
    assert "rice" in (await ann.at(None).says("/pantry")).text


async def test_forget_takes_a_person_out_of_ballots_and_households(world, people):
    ann = people[0]
    await ann.says("we have rice", "/household join", "/dinner")
    await ann.presses("1 👍")
    private = ann.at(None)
    await private.says("/forget")
    assert "Nobody is in yet" in (await private.presses("Yes, delete")).text
    stored = b"".join((await world.stored()).values())
    assert b'"ann"' not in stored and b"Ann" not in stored and b"rice" in stored


DINERS = {
    "Ann": ("I have chicken, rice, bacon, marmite", "/allergy sesame"),
    "Bob": ("I have pasta, eggs, cheddar, quince", "/diet vegetarian"),
    "Cy": ("I have potatoes, salmon, kombucha", "/allergy milk", "/dislike mushrooms"),
}
PRIVATE = ("marmite", "quince", "kombucha", "allergic", "allergy", "vegetarian", "dislike")
LABELS = ["I'm in"] * 3 + ["I'm out", "1 👍", "3 👍", "Veto 1", "Other ideas", "Clear my", "Decide"]


def breaks(profile, name):
    tags, foods = profile.tags, {food.name for food in profile.mentioned}
    return {
        "Ann": "sesame" in tags,
        "Bob": "vegetarian" not in profile.diets,
        "Cy": "milk" in tags or "mushrooms" in foods,
    }[name]


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.sampled_from(list(DINERS)), st.sampled_from(LABELS), st.integers(0, 2)),
        min_size=4,
        max_size=12,
    )
)
def test_no_order_of_presses_breaks_a_restriction_or_shows_private_state(
    starter_cookbook, tmp_path_factory, presses
):
    async def dine():
        store = await SqliteStore.open(tmp_path_factory.mktemp("dinner") / "state.sqlite3")
        async with World(store, starter_cookbook) as world:
            home = world.group()
            for name, messages in DINERS.items():
                await world.person(name).says(*messages)
            ballots = [await world.person("Ann", home).says("/dinner")]
            for name, label, lag in [*presses, ("Ann", "Decide", 0)]:
                # A phone may still show an earlier drawing of the ballot.
                seen = ballots[max(len(ballots) - 1 - lag, 0)]
                answer = await world.person(name, home).presses(seen.button(label))
                diners = [d.name for d in (await world.kitchen(home)).ballot.diners.values()]
                for profile in profiles(world, answer):
                    assert not any(breaks(profile, diner) for diner in diners)
                assert not any(word in answer.public.text.lower() for word in PRIVATE)
                ballots += [answer] * ("Decide" in answer.labels)
        await store.close()

    asyncio.run(dine())
