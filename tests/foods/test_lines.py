import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.foods.lines import LONGEST_LINE
from search.foods.scaling import scaled_line
from search.foods.units import Amount
from search.recipe import Recipe


def foods(line):
    return " + ".join("|".join(food.name for food in need) for need in line.phrase.needs)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2 cloves garlic", "garlic"),
        ("4 cloves", "cloves"),
        ("2 cube steaks", "cube steak"),
        ("1 stick cinnamon", "cinnamon stick"),
        ("1 pint rum raisin ice cream", "ice cream"),
        ("1 cup brown or green lentils", "brown lentils|green lentils"),
        ("2 lb chicken breast or thighs", "chicken breast|chicken thigh"),
        ("3 cups chicken or beef stock", "chicken stock|beef stock"),
        ("2 tbsp butter or olive oil", "butter|olive oil"),
        ("2 tbsp butter (or lard)", "butter|lard"),
        ("1 lb white fish (such as sole, hake, or cod)", "white fish"),
        ("salt and pepper", "salt + black pepper"),
        ("lettuce, tomato and onion", "lettuce + tomato + onion"),
        ("1 lemon, zest and juice", "lemon"),
        ("Juice of 1/2 lime", "lime|lime juice"),
        ("1 (14 oz) can tomatoes", "canned tomatoes"),
        ("1 tsp soda", "baking soda"),
        ("1/4 tsp red pepper", "cayenne"),
        ("1 red pepper", "red bell pepper"),
        ("1 cup vegan cheddar", "vegan cheese"),
        ("8 oz gluten-free penne", "gluten-free pasta"),
        ("2 cups Honey Maid oats", "oats"),
        ("3 eggs, free range", "egg"),
        ("&frac12; cup <b>milk</b>", "milk"),
        ("Flour: 200 g", "flour"),
        ("2 walnut-sized pieces butter", "butter"),
        ("1 lb plums, the ripest you can get", "plum"),
        ("1 cup meat from a roast turkey", "turkey"),
        ("You will need: 2 eggs", "egg"),
    ],
)
def test_a_line_resolves_to_the_foods_it_asks_for(analyst, text, expected):
    line = analyst.lines.read(text)
    assert (foods(line), line.understood) == (expected, True)


@pytest.mark.parametrize(
    "text",
    [
        "1 cup zorg",
        "1 cup zorg flour",
        "1 cup acorn squash sauce",
        "1 cup pecan crumbs",
        "2 cups rice with zorg",
        "salt, zorg",
        "1 cup rice, 2 tbsp zorg",
        "2 cups cherry crumble",
        "6 potato cutlets",
        "Fat",
        "Fat for frying",
        "12 filled dates",
        "4 zorg skewers",
        "2 tbsp, melted",
        "1 egg " * LONGEST_LINE,
    ],
)
def test_a_word_that_could_hide_a_food_leaves_the_line_not_understood(analyst, text):
    assert not analyst.lines.read(text).understood


@pytest.mark.parametrize(
    "text",
    ["For the sauce:", "12 bamboo skewers, soaked in water", "A 9-inch cake pan", "Oak wood chips"],
)
def test_headings_and_equipment_are_not_ingredients(analyst, text):
    assert not analyst.lines.read(text).is_ingredient


@pytest.mark.parametrize(
    "text",
    [
        "4 tea bags",
        "8 chicken skewers",
        "1 pastry case",
        "1 tuna tin",
        "1 can crescent roll sheets",
        "2 strips lime zest removed with a peeler",
        "1 glass wine",
        "2 bread bowls",
    ],
)
def test_a_food_beside_a_utensils_name_is_still_an_ingredient(analyst, text):
    assert analyst.lines.read(text).food


def test_a_bare_section_name_is_a_heading_only_above_a_measured_line(analyst):
    first, _, last = analyst.lines.read_all(["Dressing", "1 tbsp oil", "Dressing"])
    assert first.is_heading
    assert last.food


def test_lines_under_a_garnish_heading_are_optional(analyst):
    lines = analyst.lines.read_all(["1 egg", "Garnish:", "1 lime", "Sauce:", "1 cup milk"])
    assert [line.optional for line in lines if line.food] == [False, True, False]


@pytest.mark.parametrize(
    ("text", "total"),
    [
        ("1½ cups milk", Amount(1.5, "cup")),
        ("2-4 eggs", Amount(3)),
        ("2 (15 oz) cans beans", Amount(30, "oz")),
        ("2 sticks (8 oz) butter", Amount(8, "oz")),
        ("4 trout (6 oz each)", Amount(24, "oz")),
        ("1 T sugar", Amount(1, "tbsp")),
        ("1 t sugar", Amount(1, "tsp")),
        ("14 cup sugar", Amount(0.25, "cup")),
        ("1 12 teaspoons salt", Amount(1.5, "tsp")),
        ("12 cups water", Amount(12, "cup")),
        ("12 onion", Amount(0.5)),
        ("rice - 200 g", Amount(200, "g")),
    ],
)
def test_quantities_are_read_as_cooks_write_them(analyst, text, total):
    assert analyst.lines.read(text).quantity.total == total


@pytest.mark.parametrize(
    ("text", "factor", "system", "expected"),
    [
        ("1½  c. Flour", 1, None, "1½  c. Flour"),
        ("1 onion, chopped", 2, None, "2 onions, chopped"),
        ("1 lb (450 g) Chicken", 2, None, "2 lb (900 g) Chicken"),
        ("1 lb (450 g) chicken", 2, "metric", "900 g chicken"),
        ("2 cups flour", 1, "metric", "250 g flour"),
        ("1 cup milk", 1, "metric", "235 ml milk"),
        ("2 (15 oz) cans beans", 2, None, "4 (15 oz) cans beans"),
        ("4 cod fillets (6 oz each)", 2, None, "8 cod fillets (6 oz each)"),
        ("4 cod fillets (6 oz each)", 2, "metric", "8 cod fillets (170 g each)"),
        ("1/4 cup lime juice (about 2 limes)", 2, None, "1/2 cup lime juice (about 4 limes)"),
        ("1 tbsp dill or 1 tsp dried", 3, None, "3 tbsp dill or 3 tsp dried"),
        ("2 yams, cut into 8 pieces", 2, None, "4 yams, cut into 8 pieces"),
        ("1 cup water (110 degrees F)", 2, None, "2 cups water (110 degrees F)"),
        ("1 (9 inch) pie crust", 2, "metric", "2 (9 inch) pie crusts"),
        ("2-3 tsp sugar", 2, None, "4-6 tsp sugar"),
        ("4 cloves", 2, None, "8 cloves"),
        ("Juice of 1 lemon", 2, None, "Juice of 2 lemons"),
        ("14 cup sugar", 2, None, "1/2 cup sugar"),
        ("1. 2 eggs", 2, None, "1. 4 eggs"),
        ("salt to taste", 2, "us", "salt to taste"),
    ],
)
def test_scaling_changes_the_amounts_and_keeps_the_words(analyst, text, factor, system, expected):
    assert scaled_line(analyst.lexicon, analyst.lines.read(text), factor, system) == expected


PIECES = [
    *"()[],;:/*+-.&<>%½",
    *("0", "1", "12", "1/0", "999999", " ", " ", " or ", " and ", " of ", " with ", " x "),
    *("cup", "can", "g", "each", "dozen", "a ", "half", "cloves", "juice", "egg", "pan", "free"),
]
messy_lines = st.one_of(st.text(), st.lists(st.sampled_from(PIECES), max_size=25).map("".join))


@given(messy_lines, st.floats(0.01, 100), st.sampled_from([None, "metric", "us"]))
def test_any_text_can_be_read_profiled_and_scaled(analyst, text, factor, system):
    profile = analyst.profile(Recipe(text, [text], [text]))
    [line] = profile.lines
    assert line.text == text
    assert bool(profile.unresolved) != line.understood
    assert isinstance(scaled_line(analyst.lexicon, line, factor, system), str)


@given(st.sampled_from(PIECES), st.sampled_from([LONGEST_LINE - 20, 10_000]))
def test_a_line_of_one_thing_repeated_never_hides_a_food(analyst, piece, length):
    text = "1 cup peanuts " + piece * (length // len(piece))
    profile = analyst.profile(Recipe("Snack", [text], [text]))
    assert "peanut" in profile.tags


@given(st.integers(1, 9), st.sampled_from(["", "cup ", "tsp ", "g ", "oz "]), st.integers(2, 9))
def test_a_scaled_line_reads_back_as_the_scaled_amount(analyst, count, unit, factor):
    line = analyst.lines.read(f"{count} {unit}dates")
    scaled = analyst.lines.read(scaled_line(analyst.lexicon, line, factor, None))
    assert scaled.quantity.amount == line.quantity.amount.times(factor)
    assert scaled.food is line.food
