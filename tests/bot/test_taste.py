import pytest

from bot import limits
from bot.documents import Documents
from bot.state import Kitchen, kitchen_key
from bot.taste_refit import MODEL, PERIOD_SECONDS, STAMP, Fitted
from search.index.identity import show_id
from search.index.query import Query
from tests.doubles.chat import World
from tests.recommend import recipes


@pytest.fixture(scope="session")
def curry_book(cookbook_of):
    return cookbook_of(*recipes.MIXED)


@pytest.fixture(scope="session")
def ids(curry_book):
    [segment] = curry_book.index.segments
    return {segment.recipe(row).title: show_id(id) for row, id in enumerate(segment.rows["id"])}


@pytest.fixture
async def curries(store, curry_book):
    async with World(store, curry_book) as world:
        yield world


@pytest.fixture
def rates(ids):
    async def rate(person, stars, *titles):
        await person.says(*(f"/rate {ids[title]} {stars}" for title in titles))

    return rate


async def refitted(world):
    await world.wait(minutes=PERIOD_SECONDS / 60)
    await world.bot.taste.refitter.finish()


async def test_five_stars_for_lentil_curries_and_one_for_lamb_bring_lentils_not_lamb(curries):
    ann = curries.person("Ann")
    for title, label in [
        ("Red lentil curry", "5★"), ("Lentil and spinach curry", "5★"),
        ("Lamb curry", "1★"), ("Lamb and spinach curry", "1★"),
    ]:  # fmt: skip
        await ann.opens(title)
        await ann.presses(label)
    answer = await ann.says("/foryou")
    assert set(answer.titles) == {recipe.title for recipe in recipes.LENTILS[2:]}
    assert answer.text.count("which you gave 5★") == 5 and "Has lentils" in answer.text


async def test_a_new_rating_counts_in_the_very_next_answer(curries, rates):
    ann = curries.person("Ann")
    await rates(ann, 5, "Lamb curry")
    assert "lamb" in (await ann.says("/foryou")).titles[0].lower()
    await rates(ann, 1, "Lamb curry")
    assert "lamb" not in " ".join((await ann.says("/foryou")).titles).lower()


async def test_cooking_and_saving_count_and_cooking_asks_for_stars(curries):
    ann, bob = curries.person("Ann"), curries.person("Bob")
    await ann.opens("Lentil soup")
    assert "5★" in (await ann.presses("Cooked it")).labels
    assert "like Lentil soup, which you cooked" in (await ann.says("/foryou")).text
    await bob.opens("Rhubarb cake")
    await bob.presses("Save")
    assert "like Rhubarb cake, which you saved" in (await bob.says("/foryou")).text


async def test_with_no_ratings_it_offers_five_classics_that_fit_the_diet(ann, index):
    answer = await ann.says("/diet vegan", "/foryou")
    assert len(answer.recipes) == 5 and "Rate ten dishes" in answer.labels
    assert all("vegan" in index.profile(offer.id).diets for offer in answer.recipes)
    assert not set((await ann.presses("More")).titles) & set(answer.titles)


async def test_nothing_to_buy_holds_for_classics_too(ann):
    answer = await ann.says("I have eggs, butter, cheddar, pasta, garlic", "/foryou nothing to buy")
    assert answer.recipes and not any(offer.missing for offer in answer.recipes)


async def test_taste_never_passes_a_restriction(curries, rates):
    ann = curries.person("Ann")
    await rates(ann, 5, "Lamb curry", "Lamb stew")
    await ann.says("/diet vegetarian", "I have onions, rice, spinach")
    for command in ("/foryou", "/cook"):
        titles = (await ann.says(command)).titles
        assert titles and "lamb" not in " ".join(titles).lower()


async def test_rate_walks_through_ten_varied_dishes_with_skip(world, ann, index):
    answer, shown = await ann.says("/rate"), []
    for step in range(10):
        shown += answer.recipes
        answer = await ann.presses("Skip" if step % 2 else "4★")
    assert "That's ten" in answer.text and len({offer.id for offer in shown}) == 10
    assert len({name for offer in shown for name in index.profile(offer.id).categories}) >= 6
    assert (await world.kitchen(ann.user)).ratings == {offer.id: 4 for offer in shown[::2]}
    assert (await ann.presses("Ten more")).recipes[0] not in shown
    assert (await ann.says("/rate")).recipes == [shown[1]]


@pytest.mark.parametrize(
    ("typed", "stars"),
    [("4", 4), ("4 stars", 4), ("4/5", 4), ("⭐️⭐️", 2), ("0", None), ("off", None)]
    + [(wrong, 3) for wrong in ("6", "-1", "4.5", "great")],
)
async def test_stars_are_read_as_typed_and_bad_ones_change_nothing(curries, ids, typed, stars):
    ann, recipe = curries.person("Ann"), ids["Lamb stew"]
    answer = await ann.says(f"/rate {recipe} 3", f"/rate {recipe} {typed}")
    assert (await curries.kitchen(ann.user)).ratings.get(recipe) == stars
    assert ("1 to 5" in answer.text) == (stars == 3)


async def test_a_name_takes_a_tap_and_a_missing_recipe_is_refused(curries):
    ann = curries.person("Ann")
    assert "no longer in the cookbook" in (await ann.says(f"/rate {'0' * 16} 5")).text
    assert (await ann.says("/rate lamb stew 5")).titles == ["Lamb stew"]
    assert not (await curries.kitchen(ann.user)).ratings


async def test_past_the_limit_the_oldest_rating_goes(curries, rates, ids):
    ann, old = curries.person("Ann"), dict.fromkeys(map(show_id, range(limits.RATINGS)), 5)
    await Documents(curries.store).update(
        kitchen_key(ann.user.owner), Kitchen, lambda kitchen: kitchen.ratings.update(old)
    )
    await rates(ann, 5, "Lamb stew")
    assert list((await curries.kitchen(ann.user)).ratings) == [*[*old][1:], ids["Lamb stew"]]
    assert (await ann.says("/foryou")).recipes


async def test_a_group_sees_nobodys_stars(curries, ids):
    ann = curries.person("Ann", curries.group())
    await ann.opens("Lamb stew")
    answers = [await ann.presses("5★")]
    for command in ("/rate", f"/rate {ids['Lamb curry']} 4", "/foryou"):
        answers.append(await ann.says(command))
    assert all(answer and not answer.public for answer in answers)


async def test_taste_settles_near_ties_in_cook_but_not_a_much_better_match(curries, rates):
    person = curries.person("Ann")
    await person.says("I have lamb, chicken, rice, onions, cumin")
    for stars, first in ((5, "Lamb and rice pilaf"), (1, "Chicken and rice")):
        await rates(person, stars, "Lamb stew", "Lamb curry")
        assert (await person.says("/cook")).titles[0] == first
    assert (await person.says("I'm out of chicken", "/cook")).titles[0] == "Lamb and rice pilaf"


async def test_without_ratings_a_query_is_left_as_it_is(curries):
    query = Query(())
    assert await curries.bot.taste.nudge(curries.bot.index, query, Kitchen()) is query


async def test_at_dinner_the_least_happy_diner_counts_most(curries, rates):
    people = [curries.person(name, curries.group()) for name in ("Ann", "Bob", "Cy")]
    for person, stars in zip(people, (5, 5, 1), strict=True):
        await rates(person, stars, "Lamb stew", "Lamb curry")
    await people[0].says("we have lamb, chicken, rice, onions, cumin")
    ballot = await people[0].says("/dinner")
    for person in people[:2]:
        answer = await person.presses(ballot.button("I'm in"))
    assert answer.titles[0] == "Lamb and rice pilaf"
    answer = await people[2].presses(ballot.button("I'm in"))
    assert answer.titles[0] == "Chicken and rice" and "★" not in answer.text


async def test_one_replica_refits_for_all_and_forgetting_leaves_the_next_fit(
    curries, curry_book, rates
):
    fans = [curries.person(name) for name in ("Ann", "Bob", "Cy")]
    for fan in fans:
        await rates(fan, 5, "Lamb stew", "Peanut cookies")
    async with World(curries.store, curry_book) as replica:
        await curries.wait(minutes=PERIOD_SECONDS / 60)
        started, replica.now = curries.now, curries.now
        await replica.wait(minutes=1)
        await curries.bot.taste.refitter.finish()
        await replica.bot.taste.refitter.finish()
        assert (await Documents(curries.store).read(STAMP, Fitted)).at == started

        dee = replica.person("Dee")
        assert "Well liked here" in (await dee.says("/foryou")).text
        await rates(dee, 5, "Lamb stew")
        answer = await dee.says("/foryou")
        assert "Peanut cookies" in answer.titles and "People who like what you like" in answer.text

        for fan in fans[:2]:
            await fan.says("/forget")
            await fan.presses("Yes")
        await refitted(curries)
        assert "Peanut cookies" not in (await dee.says("/foryou")).titles
        assert not {MODEL, STAMP} & set(await curries.stored())


async def test_a_refit_that_a_stop_cuts_short_is_left_for_the_next_start(curries, rates):
    await rates(curries.person("Ann"), 5, "Lamb stew")
    await Documents(curries.store).update(STAMP, Fitted, lambda old: setattr(old, "at", 1))
    curries.now += PERIOD_SECONDS
    await curries.bot.taste.refitter.start_if_due()
    await curries.bot.close()
    assert STAMP in await curries.stored()
    curries.restart()
    await curries.wait()
    await curries.bot.taste.refitter.finish()
    assert STAMP not in await curries.stored()
