import pytest

PLAIN = "500 g chicken; 1 onion"
TOAST = "4 slices bread; 2 eggs; 100 ml milk"


@pytest.mark.parametrize(
    ("title", "lines", "cuisine"),
    [
        ("Supper", f"{PLAIN}; 2 tbsp gochujang", "korean"),
        ("Supper", f"{PLAIN}; 4 tbsp soy sauce; 4 tbsp vinegar; 2 bay leaves", "filipino"),
        ("Chicken enchiladas", PLAIN, "mexican"),
        ("Thai tacos", f"{PLAIN}; 8 corn tortillas", "thai"),
        ("Tex-Mex chicken", PLAIN, "mexican"),
        ("North African chicken", PLAIN, "moroccan"),
        ("Supper", PLAIN, None),
        ("Supper", f"{PLAIN}; 1 tbsp miso; 1 tsp garam masala", None),
        ("French toast", TOAST, None),
        ("German chocolate cake", "200 g flour; 200 g sugar; 100 g chocolate", None),
        ("Greek yogurt with honey", "200 g Greek yogurt; 1 tbsp honey", None),
    ],
)
def test_a_recipe_has_a_cuisine_only_when_that_is_clear(analyst, recipe, title, lines, cuisine):
    assert analyst.profile(recipe(title, lines)).cuisine == cuisine


def test_a_tag_outweighs_the_foods(analyst, recipe):
    tagged = recipe("Supper", f"{PLAIN}; 1 tbsp miso", tags=["Easy", "Lebanese Recipes"])
    assert analyst.profile(tagged).cuisine == "middle eastern"


@pytest.mark.parametrize(
    ("words", "cuisine"),
    [("tex-mex", "mexican"), ("Itallian food", "italian"), ("creole", "cajun"), ("martian", None)],
)
def test_everyday_words_name_a_cuisine(analyst, words, cuisine):
    assert analyst.labels.cuisine_named(words) == cuisine
