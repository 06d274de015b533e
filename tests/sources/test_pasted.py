import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.sources.pasted import read_pasted
from search.sources.rows import SourceError

LINES = ["2 eggs, beaten", "1 1/2 cups flour", "salt"]
STEPS = ["Whisk it all together.", "Fry for 2 minutes."]


@pytest.mark.parametrize(
    "text",
    [
        "Pancakes\nServes 4\nIngredients\n{0}\n{1}\n{2}\nMethod\n{3}\n{4}",
        "Pancakes (serves 4)\r\n\r\n{0}\r\n{1}\r\n{2}\r\n\r\n{3}\r\n{4}",
        "# Pancakes\n**Serves:** 4\n## Ingredients\n- {0}\n- {1}\n- {2}\n## Steps\n1. {3}\n2. {4}",
        "Title: Pancakes\nINGREDIENTS (for 4):\n▢ {0}\n▢ {1}\n▢ {2}\nStep 1\n{3}\nStep 2\n{4}",
        "**Pancakes**\n4 servings\nYou need:\n1. {0}\n2. {1}\n3. {2}\nDirections:\n1) {3}\n2) {4}",
        "Pancakes\n•{0}\n•{1}\n•{2}\n1.{3}\n2.{4}\nServes 4.",
        "Pancakes\nServes 4\nIngredients: {0}, {1}, {2}\nMethod: 1. {3} 2. {4}",
        "Pancakes\nServes 4\nIngredients\n{0}\n1 1/2 cups\nflour\n{2}\nMethod\n{3}\n{4}",
        "Pancakes\nServes 4\nMethod\n{3}\n{4}\nIngredients\n{0}\n{1}\n{2}",
        "Pancakes\nServings\n4\nIngredients\n1x 2x\n🥚 {0}\n🌾 {1}\n🧂 {2}\n---\n{3}\n{4}",
        "Pancakes\nServes 4\n{0}, {1}, {2}\n{3}\n{4}",
        "Pancakes Serves 4 Ingredients: - {0} - {1} - {2} Method: 1. {3} 2. {4}",
        "Pancakes. ingredients: {0}; {1}; {2}. Serves 4. method: 1. {3} 2. {4}",
        "Pancakes Serves 4 Ingredients {0} {1}, {2} 1. {3} 2. {4}",
        "Pancakes, serves 4: {0}, {1}, {2}. 1. {3} 2. {4}",
    ],
)
def test_a_recipe_reads_the_same_however_it_is_laid_out(text):
    recipe = read_pasted(text.format(*LINES, *STEPS))
    assert (recipe.title, recipe.servings) == ("Pancakes", 4)
    assert (recipe.ingredients, recipe.directions) == (LINES, STEPS)


def test_foods_are_told_apart_where_nothing_stands_between_them():
    lines = ["1 cup flour", "roasted peanuts", "2 garlic cloves", "rice for serving"]
    lines += ["200 ml chicken stock", "peanut butter", "salt and pepper", "tuna in oil (1 can)"]
    recipe = read_pasted(f"Ten Ingredient Stew Ingredients {' '.join(lines)} Method Boil.")
    assert (recipe.title, recipe.ingredients) == ("Ten Ingredient Stew", lines)


def test_times_notes_and_the_source_are_kept():
    recipe = read_pasted(
        "15 minute rice\nThis is what my aunt made whenever we came home late.\n"
        "Prep: 5 min | Cook time: 1 hr 10 mins\n1 cup rice\nBoil it.\nTip: rinse first\n"
        "Source: https://example.com/rice"
    )
    assert (recipe.title, recipe.total_time) == ("15 minute rice", 75)
    assert recipe.url == "https://example.com/rice"
    assert recipe.notes.startswith("This is") and recipe.notes.endswith("rinse first")


@pytest.mark.parametrize(
    "text",
    [
        "Noodles\n200 g noodles\nBoil them.\nFor the sauce:\npeanut butter\nStir it in.",
        "Noodles\nIngredients\n200 g noodles\nMethod\nBoil them.\nSauce:\n2 tbsp peanut butter",
        "Noodles\nIngredients\n200 g noodles\nMethod\nBoil.\nSauce ingredients:\npeanut butter",
        "Noodles\n2 tbsp peanut butter\nIngredients\n200 g noodles",
        "Noodles\nIngredients\n200 g noodles\nNote: any will do\npeanut butter\nMethod\nBoil.",
        "Noodles\nIngredients\n200 g noodles\nEquipment\nwok\n2 tbsp peanut butter\nMethod\nBoil.",
        "Noodles\n200 g noodles\nA good big spoon of peanut butter.\n1 lime\nBoil them.",
        "Noodles\n200 g noodles\nDrizzle peanut butter\n1 lime\nBoil them.",
        "Noodles\n200 g noodles\nMix of peanut butter and chili\nBoil them.",
        "Noodles Ingredients 200 g noodles peanut butter Method Boil them.",
    ],
)
def test_an_ingredient_in_an_odd_place_is_still_an_ingredient(text):
    assert any("peanut butter" in line for line in read_pasted(text).ingredients)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no ingredients"),
        ("hello\nhow are you", "no ingredients"),
        ("Toast\nMethod\nPut it under the grill.", "no ingredients"),
        ("Ingredients\n2 eggs\nMethod\nBoil.", "no name"),
        ("2 eggs\n1 cup milk\nWhisk.", "no name"),
        ("Pancakes 2 eggs 1 cup milk whisk and fry", "no line breaks"),
        pytest.param("Soup\n" + "1 leek\n" * 300, "over 200", id="many"),
        pytest.param("a" * 60_000, "over 50,000", id="long"),
    ],
)
def test_what_is_no_recipe_gets_the_cause(text, cause):
    with pytest.raises(SourceError, match=cause):
        read_pasted(text)


FRAMES = ["{}", "- {}", "2 cups {}", "3. {}", "Stir in the {}.", "{}:", "## {}", "Note: {}"]
FRAMES += ["Serves 4 {}", "Ingredients: {}", "Method: {}", "Ingredients ({})", "Steps for {}"]


@given(st.lists(st.sampled_from(FRAMES), max_size=8), st.sampled_from(["\n", " "]))
def test_no_word_is_ever_lost(frames, between):
    words = [f"food{letter}" for letter in "abcdefgh"[: len(frames)]]
    lines = ["Stew", "Ingredients:", "1 leek", *map(str.format, frames, words, strict=False)]
    assert set(re.findall(r"food[a-h]", repr(read_pasted(between.join(lines))).lower())) == set(
        words
    )
