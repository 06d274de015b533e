import pytest

from search.foods.units import Amount
from search.foods.weights import convert
from search.labels.diets import DIETS, Restrictions
from search.recommend.swapping import mixtures, swaps_for
from tests.bot.recipes import recipe


@pytest.fixture
def swaps(index, ask, lexicon):
    def worded(name, pantry="", profile=None, amount=None, **filters):
        found = swaps_for(index, lexicon[name], ask(pantry, **filters), profile, amount)
        return [" + ".join(f"{a or ''} {f.name}".strip() for f, a in swap.use) for swap in found]

    return worded


def test_every_written_swap_is_of_other_foods_and_can_be_scaled(analyst, lexicon):
    assert len(mixtures(analyst)) > 50
    for food, listed in mixtures(analyst).items():
        for swap in listed:
            assert food not in [measure.food for measure in swap.use]
            assert convert(lexicon, food, Amount(100, "g"), swap.replaces.unit), food


def test_what_the_pantry_can_make_comes_first(swaps):
    assert swaps("buttermilk", "milk, lemon")[0] == "1 cup milk + 1 tbsp lemon juice"
    assert swaps("buttermilk", "Greek yogurt")[0] == "3/4 cup Greek yogurt + 1/4 cup water"


def test_a_third_as_much_dried_herb_does_for_fresh(swaps):
    assert swaps("basil", amount=Amount(3, "tbsp"))[0] == "1 tbsp dried basil"
    assert swaps("dried thyme", amount=Amount(2, "tsp"))[0] == "2 tbsp thyme"
    assert swaps("oregano", "dried oregano")[0] == "1 tsp dried oregano"


def test_amounts_follow_the_system_that_was_asked_in(swaps):
    assert swaps("buttermilk", "milk, vinegar", amount=Amount(500, "ml"))[0].startswith("500 ml")


def test_applesauce_stands_in_for_egg_in_a_cake_but_not_in_an_omelette(swaps, analyst):
    cake = recipe("Plain cake", "2 eggs; 200 g flour; 150 g sugar; 100 g butter")
    omelette = recipe("Cheese omelette", "3 eggs; 50 g cheddar; 1 tbsp butter")
    assert "1/4 cup applesauce" in swaps("egg", profile=analyst.profile(cake))
    assert "1/4 cup applesauce" not in swaps("egg", profile=analyst.profile(omelette))


def test_the_recipe_decides_between_stand_ins(swaps, analyst):
    def first_herb(lines):
        found = swaps("chives", "spring onion, parsley", analyst.profile(recipe("Dinner", lines)))
        return found[0]

    assert first_herb("chives; 2 tbsp soy sauce; 1 tbsp ginger; 1 tsp sesame oil") == "spring onion"
    assert first_herb("chives; 1 lemon; 200 ml white wine; 2 tbsp capers; 50 g butter") == "parsley"


def test_a_vegan_is_offered_vegan_butter(swaps):
    assert "vegan butter" in swaps("butter", restrictions=Restrictions(DIETS["vegan"]))


def test_no_swap_for_any_food_breaks_a_restriction(index, ask, lexicon):
    barred = Restrictions(DIETS["vegan"] | {"gluten", "tree nut"}, frozenset({lexicon["lemon"]}))
    query = ask("milk, almond milk, lemon, flour", restrictions=barred)
    offered = {m.food for f in lexicon.foods for s in swaps_for(index, f, query) for m in s.use}
    assert len(offered) > 300 and not any(map(barred.bars, offered))
