import asyncio

import pytest


@pytest.fixture
def ann(small):
    return small.person("Ann")


async def test_an_older_pot_stays_due_and_is_used_first(small, ann):
    await ann.says("I have 3 eggs", "eggs expire tomorrow", "bought 3 eggs")
    assert "6 eggs (due tomorrow)" in (await ann.says("/pantry")).text
    await ann.opens("Egg fried rice")
    await ann.presses("Cooked it")
    shown = (await ann.says("/pantry")).text
    assert "3 eggs" in shown and "due" not in shown


async def test_freezing_stops_the_clock_and_thawing_starts_a_short_one(small, ann):
    await ann.says("mince expires tomorrow", "froze the mince")
    await small.wait(days=30)
    assert "Still have" not in (await ann.says("/pantry")).text
    await ann.says("thawed the mince")
    assert "Use soon: ground beef" in (await ann.says("/pantry")).text


@pytest.mark.parametrize("food", ["spinach", "cauliflower"])
async def test_food_near_its_date_lifts_a_dish_and_the_result_says_why(ann, food):
    await ann.says("I have chickpeas, curry powder, spinach, cauliflower")
    answer = await ann.says(f"{food} expires tomorrow", "/cook")
    assert answer.titles[0] == f"{food.capitalize()} curry"
    assert f"Uses up the {food} (due tomorrow)" in answer.text


async def test_old_chicken_is_asked_about_once_a_day_while_old_rice_counts(small, ann):
    await ann.says("chicken expires tomorrow", "rice expires tomorrow")
    await small.wait(days=4)
    answer = await ann.says("/cook")
    assert {food for offer in answer.recipes for food in offer.uses} == {"rice"}
    assert "Still have the chicken?" in answer.text and "can make you ill" in answer.text
    assert "Still have" not in (await ann.says("/cook")).text
    await ann.presses("Still have chicken")
    assert "chicken" in (await ann.says("/cook")).recipes[0].uses


async def test_a_date_that_could_be_two_is_asked_about_once(ann):
    await ann.says("milk till 3/4")
    await ann.presses("3 April")
    assert "due 5 Apr" in (await ann.says("cream till 5/4")).text


async def test_a_reminder_comes_exactly_once_across_a_restart(small, ann):
    assert "Which time zone" in (await ann.says("/remind 17:00")).text
    await ann.presses("Berlin")
    await ann.says("spinach expires tomorrow")
    await small.bot.close()
    small.restart()
    assert await small.wait(hours=3, minutes=59) == []
    [reminder] = await small.wait(minutes=2)
    assert reminder.to.id == "ann" and reminder.recipes[0].title == "Spinach curry"
    assert [await small.wait(hours=12) for _ in range(6)] == [[]] * 6


async def test_no_reminder_comes_when_nothing_is_due_or_after_off(small, ann):
    await ann.says("/settings UTC", "/remind 17:00", "I have rice")
    assert await small.wait(days=1) == []
    await ann.says("milk expires tomorrow", "/remind off")
    assert await small.wait(days=1) == []


async def test_cooking_never_goes_below_zero_and_can_be_undone(ann):
    await ann.says("I have 400 g beef, 5 onions, potatoes and 100 g salt")
    await ann.opens("Beef stew")
    answer = await ann.presses("Cooked it")
    assert "Did that finish the potato?" in answer.text
    shown = (await ann.says("/pantry")).text
    assert "beef" not in shown and "3 onions" in shown and "salt" in shown
    assert "already" in (await ann.presses("Cooked it")).text
    await ann.presses(answer.button("Undo"))
    assert "400 g beef" in (await ann.says("/pantry")).text


async def test_a_dish_sinks_for_ten_days_after_it_is_cooked(small, ann):
    assert (await ann.says("I have pasta and garlic")).titles[0] == "Garlic spaghetti"
    await ann.presses("1")
    await ann.presses("Cooked it")
    await small.wait(days=9)
    assert (await ann.says("/cook")).titles[0] != "Garlic spaghetti"
    await small.wait(days=1)
    assert (await ann.says("/cook")).titles[0] == "Garlic spaghetti"


async def test_a_card_corrects_the_pantry_and_bans_a_dish(ann):
    await ann.says("I have pasta and garlic")
    await ann.opens("Tomato pasta")
    for label in ("I have that", "tomato", "I'm out of", "garlic", "Never again"):
        await ann.presses(label)
    assert await ann.pantry() == ["pasta", "tomato"]
    assert "Tomato pasta" not in (await ann.says("/cook")).titles


async def test_buying_a_listed_food_moves_it_to_the_pantry(ann):
    await ann.says("I have red lentils and leeks")
    await ann.opens("Carrot soup")
    assert "Put 1 carrot on" in (await ann.presses("Add to list")).text
    assert not (await ann.says("bought carrots")).offer("Carrot soup").missing
    assert "is empty" in (await ann.says("/list")).text


async def test_the_list_merges_units_and_leaves_out_water(ann):
    await ann.says("/list 1 onion, 200 g flour, water", "/list 2 onions, 0.5 kg flour")
    shown = (await ann.says("/list")).text
    assert "Produce: 3 onions" in shown and "700 g flour" in shown and "water" not in shown


async def test_a_count_and_a_weight_stay_apart(ann):
    await ann.says("/list 2 mozzarella", "/list 125 g mozzarella")
    assert "mozzarella (2 + 125 g)" in (await ann.says("/list")).text


async def test_a_scaled_card_lists_scaled_amounts_and_a_second_tap_doubles_nothing(ann):
    await ann.opens("Tomato pasta")
    for label in ("Serves 5", "Serves 6", "Add to list", "Add to list"):
        await ann.presses(label)
    assert "600 g pasta" in (await ann.says("/list")).text


async def test_purchases_come_in_the_chosen_units(ann):
    await ann.says("/settings us")
    await ann.opens("Beef stew")
    assert "lb beef" in (await ann.presses("Add to list")).text


async def test_several_people_tick_at_once_and_each_item_moves_once(small):
    home = small.group()
    people = [small.person(name, home) for name in ("Ann", "Bob", "Cy")]
    shown = await people[0].says("/list 2 leeks, 6 eggs, milk")
    ticks = [button for button in shown.buttons if button.label.startswith("✓")]
    await asyncio.gather(*(person.presses(tick) for person in people for tick in ticks))
    kitchen = await small.kitchen(home)
    assert not kitchen.shopping and kitchen.pantry["egg"][0].amount.quantity == 6


async def test_a_plan_skips_yesterdays_dish_and_a_reroll_replaces_one(world):
    ann = world.person("Ann")
    [cooked, *_] = (await ann.says("I have chicken, rice, onion, pasta, tomato, eggs")).titles
    await ann.presses("1")
    await ann.presses("Cooked it")
    await world.wait(days=1)
    before = (await ann.says("/plan 4")).titles
    after = (await ann.presses("Re-roll 2")).titles
    assert len(set(before)) == 4 and cooked not in before + after
    assert [old != new for old, new in zip(before, after, strict=True)] == [0, 1, 0, 0]


async def test_a_plan_buys_only_the_shortfall(ann):
    await ann.says("I have 4 eggs, mushrooms, cheddar, rice, peas, soy sauce")
    assert sorted((await ann.says("/plan 2")).titles) == ["Egg fried rice", "Mushroom frittata"]
    assert "Put 2 eggs on" in (await ann.presses("Add to list")).text


async def test_a_plan_holds_main_dishes_only(world):
    answer = await world.person("Ann").says("I have flour, sugar, butter and eggs", "/plan 3")
    kinds = [set(world.bot.index.profile(offer.id).categories) for offer in answer.recipes]
    assert len(kinds) == 3 and all(k & {"main", "soup"} and "dessert" not in k for k in kinds)


async def test_a_plan_does_not_live_on_one_chicken(world):
    ann = world.person("Ann")
    answer = await ann.says("I have chicken, rice, lemon, eggs, spinach, mince", "/plan 5")
    assert sum("chicken" in offer.uses for offer in answer.recipes) <= 2


async def test_favourites_are_kept_until_removed(ann):
    await ann.opens("Beef stew")
    await ann.presses("Save")
    assert (await ann.says("/saved")).titles == ["Beef stew"]
    await ann.presses("✕ 1")
    assert "empty" in (await ann.says("/saved")).text


async def test_a_recipe_whose_source_was_removed_is_named_and_not_lost(
    small, ann, starter_cookbook
):
    card = await ann.opens("Beef stew")
    await ann.presses("Save")
    await ann.says("/plan 1")
    await small.bot.close()
    small.cookbook = starter_cookbook
    small.restart()
    assert "no longer in the cookbook" in (await ann.presses(card.button("Cooked it"))).text
    assert "Beef stew\n   No longer in the cookbook" in (await ann.says("/saved")).text
    assert "Re-roll it" in (await ann.says("/plan")).text


async def test_settings_choose_a_cards_servings_and_units(ann):
    await ann.says("/settings servings 2", "/settings imperial")
    card = (await ann.opens("Tomato pasta")).text
    assert "Serves 2" in card and "7 oz pasta" in card
    assert "don't know the setting" in (await ann.says("/settings timezone Atlantis")).text


async def test_a_pantry_that_stays_the_same_gets_other_dishes_on_other_days(world):
    ann = world.person("Ann")
    await ann.says("I have rice, pasta, lentils, canned tomatoes, onion, garlic, chickpeas, tuna")
    leaders = []
    for _ in range(4):
        first, again = [(await ann.says("/cook")).titles for _ in range(2)]
        assert first == again
        leaders.append(first[0])
        await world.wait(days=1)
    assert len(set(leaders)) >= 3


async def test_too_little_of_a_food_is_said_and_counts_as_a_purchase(ann):
    assert "Needs more egg" in (await ann.says("I have 1 egg, mushrooms, cheddar")).text
    assert "To buy: more egg" in (await ann.presses("1")).text
    assert (await ann.says("nothing to buy")).recipes == []
    assert "You now have 3 eggs" in (await ann.says("I have 3 eggs")).text
    assert (await ann.says("nothing to buy")).titles == ["Mushroom frittata"]


async def test_buying_a_part_leaves_the_rest_on_the_list(ann):
    assert (
        "Still to buy: 2 onions" in (await ann.says("/list 3 onions, milk", "bought 1 onion")).text
    )
    await ann.says("/list bought")
    assert "3 onions" in (await ann.says("/pantry")).text and await ann.pantry() == [
        "milk",
        "onion",
    ]


async def test_in_a_group_a_date_or_a_loss_goes_to_the_pantry_that_has_the_food(small):
    ann = small.person("Ann", small.group())
    await ann.says("we have milk and rice", "milk expires tomorrow", "used up the rice")
    pantry = (await small.kitchen(small.group())).pantry
    assert [*pantry] == ["milk"] and pantry["milk"][0].due and await ann.pantry() == []
