import contextlib

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.sources import cleaning, starter, stated
from search.sources.cleaning import clean
from search.sources.rows import MalformedError


def cleaned(**fields):
    return clean({"title": "Toast", "ingredients": ["1 slice bread"]} | fields)


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("Aunt Ball'S Stew", "Aunt Ball's Stew"),
        ("You’Ll Like It, Don'T Worry", "You’ll Like It, Don't Worry"),
        ("Potatoes O'Brien", "Potatoes O'Brien"),
        ("S'Mores", "S'Mores"),
        ("MOM'S PIE", "MOM'S PIE"),
        ("  Mac &amp;amp;\u00a0cheese\n", "Mac & cheese"),
        ("salt&parsley", "salt&parsley"),
        ("\x1b[32mGreen\x1b[0m\x07 so\u200bup\u202e", "Green soup"),
        ("Cre\u0300me", "Crème"),
        (1905, "1905"),
    ],
)
def test_a_title_is_tidied_but_not_rewritten(written, title):
    assert cleaned(title=written).title == title


def test_lines_come_from_a_list_or_from_text_and_blank_ones_go():
    recipe = cleaned(
        ingredients=[" 1  egg ", "", None, "salt\r\npepper"], directions="Mix.\n\nFry."
    )
    assert recipe.ingredients == ["1 egg", "salt", "pepper"]
    assert recipe.directions == ["Mix.", "Fry."]


def test_tags_may_be_written_as_text():
    assert cleaned(tags="soup, quick;soup,").tags == ["soup", "quick"]


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"title": " "}, "no title"),
        ({"title": ["Toast"]}, "no title"),
        ({"title": "\udcff"}, "not UTF-8"),
        ({"title": "a" * (cleaning.LONGEST_TITLE + 1)}, "title over"),
        ({"ingredients": [" "]}, "no ingredients"),
        ({"ingredients": ["egg", {"food": "peanuts"}]}, "not text"),
        ({"ingredients": ["egg"] * (cleaning.MOST_LINES + 1)}, "over 200 ingredient lines"),
        ({"ingredients": ["a" * (cleaning.LONGEST_LINE + 1)]}, "lines over"),
        ({"directions": ["Mix."] * (cleaning.MOST_STEPS + 1)}, "over 200 steps"),
        ({"directions": ["a" * (cleaning.LONGEST_STEP + 1)]}, "steps over"),
        ({"directions": ["a" * cleaning.LONGEST_STEP] * 5}, "recipe over"),
    ],
)
def test_a_row_that_cannot_be_kept_whole_is_refused(fields, reason):
    with pytest.raises(MalformedError, match=reason):
        cleaned(**fields)


@pytest.mark.parametrize(
    ("written", "url"),
    [
        ("www.example.com/r.aspx?id=4", "http://www.example.com/r.aspx?id=4"),
        (" HTTPS://example.com/a b ", "https://example.com/a%20b"),
        ("http://nas:9000/soup", "http://nas:9000/soup"),
        ("javascript:alert(1)", None),
        ("file:///soup.txt", None),
        ("Gran's notebook", None),
        ("", None),
    ],
)
def test_a_link_is_a_web_address_or_nothing(written, url):
    assert cleaned(url=written).url == url


@pytest.mark.parametrize(
    ("expected", "ways"),
    [
        (4, [4, "4", "4E+00", "Serves 4", "4-6 servings", "4 to 6", "Makes 4 (2 each)", "for 4"]),
        (4, ["2 loaves, 4 servings", "4 generous portions", "Serves: 4 as a starter"]),
        (2.5, ["2,5", "2 1/2", "2½"]),
        (None, [0, -1, 10**400, float("nan"), True, [4], "1,000", "2 loaves", "makes 24 buns", ""]),
    ],
)
def test_servings_are_read_however_they_are_written(expected, ways):
    assert {repr(way): stated.servings(way) for way in ways} == {repr(w): expected for w in ways}


@pytest.mark.parametrize(
    ("expected", "ways"),
    [
        (
            90,
            [90, "90", "90 mins", "1h30", "1:30", "01:30:00", "1 hr 30 min", "PT1H30M", "PT5400S"],
        ),
        (90, ["1½ hours", "1,5 h", "80-90 minutes", "45 min - 1 1/2 hours", "P0Y0M0DT1H30M0.000S"]),
        (90, ["Prep: 30 min, cook: an hour", "Total: 90 min Prep: 5 min", "prep 5m, total 90m"]),
        (1440, ["1 day", "P1D", "1,440"]),
        (None, [0, -5, 1e9, float("inf"), "soon", "1/0 hour", "PT", "9" * 5000]),
    ],
)
def test_times_are_read_however_they_are_written(expected, ways):
    assert {repr(way): stated.minutes(way) for way in ways} == {repr(w): expected for w in ways}


PIECES = [
    *"aS'’ \n\t&;#1/.,-:hé½\0\u0301\u200b\udcff",
    "amp;",
    "&lt;",
    "min",
    "pt",
    "http://",
    "Ll",
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=12).map("".join) | st.text(max_size=12)
ANYTHING = st.recursive(TEXT | st.none() | st.integers() | st.floats(), st.lists, max_leaves=3)
OTHER_FIELDS = ("directions", "url", "tags", "servings", "total_time", "notes", "credit", "key")


@given(TEXT, TEXT, st.dictionaries(st.sampled_from(OTHER_FIELDS), ANYTHING))
def test_any_row_is_refused_or_becomes_a_recipe_that_cleaning_leaves_alone(title, line, others):
    recipe = cleaned()
    with contextlib.suppress(MalformedError):
        recipe = cleaned(title=f"a{title}", ingredients=["egg", line], **others)
    assert clean(msgspec.json.decode(msgspec.json.encode(recipe))) == recipe


def test_the_starter_cookbook_is_already_clean():
    assert [r.title for r in starter.recipes() if clean(msgspec.structs.asdict(r)) != r] == []
