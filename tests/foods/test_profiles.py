import pytest

from search.foods.steps import StepReader
from search.labels.diets import Restrictions
from search.recipe import Recipe
from search.sources import starter

RICE = ["1 cup rice", "1 can coconut milk"]


@pytest.mark.parametrize(
    ("title", "lines", "step", "tag"),
    [
        ("Rice", RICE, "Top with chopped peanuts.", "peanut"),
        ("Rice", RICE, "Butter a dish and fill it.", "milk"),
        ("Rice", RICE, "Loosen with a splash of milk.", "milk"),
        ("Rice", RICE, "Serve with bread.", "gluten"),
        ("Rice", RICE, "Stir in the Worcestershire sauce.", "fish"),
        ("Rice", RICE, "Pour in the stock.", "meat"),
        ("Rice", RICE, "Add the mince.", "meat"),
        ("Rice", RICE, "Fill the wraps.", "gluten"),
        ("Rice", RICE, "Cream can be added.", "milk"),
        ("Shrimp rice", RICE, "Cook it all.", "crustacean"),
        ("Rice with peanut sauce", RICE, "Cook it all.", "peanut"),
        ("Gluten-free walnut rice", RICE, "Cook it all.", "tree nut"),
        ("Stew", ["1 can butter beans"], "Melt the butter.", "milk"),
        ("Rice", [*RICE, "sesame seeds, to garnish (optional)"], "Cook.", "sesame"),
        ("Rice", ["1 cup rice, fried in bacon fat"], "Cook.", "meat"),
        ("Rice", ["1 cup buttered rice"], "Cook.", "milk"),
        ("Supper", ["1 cup vegetarian cheddar"], "Cook.", "milk"),
        ("Supper", ["1 cup dairy-free mayonnaise"], "Cook.", "egg"),
        ("Supper", ["8 oz gluten-free tagliatelle"], "Cook.", "egg"),
        ("Supper", ["1 cup almond-flavored milk"], "Cook.", "milk"),
        ("Supper", ["1 cup beans, tossed with butter"], "Cook.", "milk"),
        ("Supper", ["1 cup rice with ribs"], "Cook.", "meat"),
        ("Supper", ["1 cup rice, topped with roe"], "Cook.", "fish"),
        ("Supper", ["1 box non-instant chocolate pudding mix"], "Cook.", "milk"),
        ("Supper", ["1 cup sugar"], "Pour into a crust.", "gluten"),
        ("Rice", [*RICE, "Note: brush the top with egg"], "Cook.", "egg"),
    ],
)
def test_a_food_counts_wherever_the_recipe_uses_it(analyst, title, lines, step, tag):
    assert tag in analyst.profile(Recipe(title, lines, [step])).tags


@pytest.mark.parametrize(
    ("title", "lines", "step"),
    [
        ("Rice", RICE, "Pour in the milk."),
        ("Rice", RICE, "Cover with plastic wrap and set on a cookie sheet."),
        ("Rice", RICE, "Roll into walnut-sized balls, or the size of an egg."),
        ("Rice", RICE, "Toast the rice, then cream it until it looks like cottage cheese."),
        ("Rice", RICE, "Use the coconut milk instead of butter."),
        ("Rice", RICE, "Lay the dough flat."),
        ("Vegan bacon", ["2 carrots"], "Fry the bacon."),
        ("Fry-up", ["1 lb mushrooms, such as oyster"], "Fry."),
        ("Greens", ["1 bunch kale, ribs removed"], "Boil in a stock pot."),
    ],
)
def test_a_food_that_is_only_named_bars_nothing(analyst, title, lines, step):
    profile = analyst.profile(Recipe(title, lines, [step]))
    assert (profile.tags, profile.unresolved) == (frozenset(), [])


def test_a_recipe_with_a_line_not_understood_suits_no_restriction(analyst):
    profile = analyst.profile(Recipe("Rice", [*RICE, "1 tbsp zorg"]))
    assert profile.diets == []
    assert profile.conflicts(Restrictions(tags=frozenset({"egg"}))) == ["1 tbsp zorg"]
    assert profile.conflicts(Restrictions()) == []


def test_calories_come_from_weights_and_servings(analyst):
    recipe = Recipe("Sweet", ["100 g sugar", "100 g butter"], servings=2)
    assert analyst.profile(recipe).nutrition.calories == pytest.approx((387 + 717) / 2, rel=0.01)


@pytest.mark.parametrize("unknown", ["2 lb zorg", "chicken"])
def test_nutrition_is_left_out_when_a_main_cannot_be_weighed(analyst, unknown):
    lines = [*RICE, "1 onion", "1 carrot", "1 leek", "1 tsp salt", unknown]
    assert analyst.profile(Recipe("Pot", lines)).nutrition is None


def test_water_stock_and_frying_oil_are_never_main(analyst):
    lines = ["1 lb cod", "2 quarts oil, for frying", "6 cups water", "4 cups fish stock"]
    assert [food.name for food in analyst.profile(Recipe("Supper", lines)).main] == ["cod"]


@pytest.mark.parametrize(
    ("step", "minutes"),
    [
        ("Bake 30 to 40 minutes, then rest 10 more minutes.", 60),
        ("Grill 5 minutes per side. Keeps for 3 days.", 20),
        ("Simmer for 1 1/2 hours.", 100),
        ("Mince and toss.", 10),
        ("Fill the pastry-lined plate. Cut slits in the top crust.", 45),
        ("Place the rolls in a cooker and cook until done.", 45),
        ("Brown for 5 minutes. Cover and simmer until tender.", 45),
        ("Brown for 5 minutes. Slow-cook until tender.", 190),
        ("Brown for 5 minutes. Bring to a simmer.", 15),
        ("Bake until golden. This takes 10 minutes.", 20),
    ],
)
def test_time_is_estimated_from_the_steps(analyst, step, minutes):
    assert analyst.profile(Recipe("Rice", RICE, [step])).minutes == minutes


def test_every_starter_line_is_an_understood_ingredient_or_a_heading(analyst):
    lines = [line for r in starter.recipes() for line in analyst.lines.read_all(r.ingredients)]
    assert [
        line.text for line in lines if not (line.is_heading or (line.food and line.understood))
    ] == []


def test_no_starter_step_names_a_food_that_is_not_listed(analyst):
    steps = StepReader(analyst.matcher)
    unlisted = {
        recipe.title: steps.unlisted(
            recipe.title, recipe.directions, analyst.lines.read_all(recipe.ingredients)
        )
        for recipe in starter.recipes()
    }
    assert len(unlisted) >= 300
    assert {title: found for title, found in unlisted.items() if found} == {}


def test_the_pulses_of_a_food_processor_are_no_food(analyst, lexicon):
    recipe = Recipe("Rice", RICE, ["Pulse the rice, about 10 pulses."])
    assert lexicon["pulses"] not in analyst.profile(recipe).mentioned
