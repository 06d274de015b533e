import datetime

import pytest

from search.sources.uploads import read_upload
from tests.sources.samples import as_csv, as_xlsx

LINES = ["1 onion, finely chopped", "2 boneless, skinless thighs (or 1, large)", "peanuts"]
STEPS = ["Fry.", "Serve."]
NEXT = ["Toast", "bread", "Grill."]
HEADER = ["Title", "Ingredients", "Directions"]


def read(rows, name="a.csv"):
    return read_upload(name, (as_csv if name == "a.csv" else as_xlsx)(rows))


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
@pytest.mark.parametrize(
    "rows",
    [
        [HEADER, ["Satay", "\r\n".join(LINES), "\n".join(STEPS)], NEXT],
        [HEADER, ["Satay", "; ".join(LINES), "1. Fry. 2. Serve."], NEXT],
        [["My recipes"], [], HEADER, ["Satay", ", ".join(LINES), "Fry. | Serve."], [], NEXT],
        [HEADER, ["Satay", LINES[0], "Fry."], ["", LINES[1], "Serve."], ["", LINES[2], ""], NEXT],
        [HEADER, *(["Satay", line, "Fry.\nServe."] for line in LINES), NEXT],
        [HEADER, ["Satay", "\n".join(LINES[:2]), "Fry.\nServe."], ["", LINES[2], ""], NEXT],
        [
            ["Dish", "Ingredient 1", "Step 1", "Ingredient 2", "Sauce ingredients", "Step 2"],
            ["Satay", LINES[0], "Fry.", *LINES[1:], "Serve."],
            [*NEXT, "", "", ""],
        ],
        [
            ["Recipe", "Ingredient", "Method", "Qty", "Unit"],
            ["Satay", LINES[0][2:], "Fry.", 1, ""],
            ["satay", LINES[1][2:], "Serve.", 2, ""],
            ["", LINES[2], "", "", ""],
            [*NEXT, "", ""],
        ],
    ],
)
def test_a_recipe_reads_the_same_however_the_table_is_laid_out(rows, name):
    (satay, toast), skipped = read(rows, name)
    assert (satay.title, satay.ingredients, satay.directions) == ("Satay", LINES, STEPS)
    assert (toast.ingredients, skipped.total) == (["bread"], 0)


def test_a_broken_row_takes_with_it_the_recipe_that_it_may_belong_to():
    content = b'recipe,ingredient\nSatay,rice\nSatay,"pea"nuts\nToast,bread\n'
    recipes, skipped = read_upload("a.csv", content)
    assert ([recipe.title for recipe in recipes], skipped.total) == (["Toast"], 2)


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("Total time", datetime.time(1, 30)),
        ("Time", datetime.timedelta(minutes=90)),
        ("Time (hours)", 1.5),
        ("cook_time_minutes", 90),
    ],
)
def test_a_time_is_read_in_the_unit_that_its_cell_or_heading_gives(heading, cell):
    [recipe], _ = read([[*HEADER, heading], [*NEXT, cell]], "a.xlsx")
    assert recipe.total_time == 90


def test_servings_that_a_spreadsheet_turned_into_a_date_count_as_unstated():
    [recipe], _ = read([[*HEADER, "Serves"], [*NEXT, datetime.date(2026, 4, 6)]], "a.xlsx")
    assert recipe.servings is None


def test_a_source_is_an_address_or_a_credit():
    rows = [[*HEADER, "Source"], [*NEXT, "Gran"], ["Rice", "rice", "", "www.example.com/r"]]
    toast, rice = read(rows).recipes
    assert (toast.credit, toast.url) == ("Gran", None)
    assert (rice.credit, rice.url) == (None, "http://www.example.com/r")


def test_a_recipe_whose_rows_are_scattered_and_retyped_stays_one_recipe():
    rows = [
        ["Recipe", "Amount", "Ingredient", "Time（min）"],
        ["Ana's satay", "2.0", "limes", "30"],
        ["Toast", "#N/A", "bread", ""],
        ["ANA’S\u00a0satay ", "1.500,5", "peanuts", ""],
    ]
    satay, toast = read(rows).recipes
    assert (satay.ingredients, satay.total_time) == (["2 limes", "1500.5 peanuts"], 30)
    assert toast.ingredients == ["bread"]
