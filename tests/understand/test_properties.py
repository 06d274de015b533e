import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.understand import phrasebook
from bot.understand.summary import summarize

FOODS = [
    "rice", "chicken", "lemon", "spring onions", "sea bass", "couscous", "jalapeño", "eggs",
    "crème fraîche", "olive oil", "bay leaves", "tofu", "soy sauce", "carrots", "🥑",
]  # fmt: skip
SEPARATORS = [", ", ",", " ", "; ", "\n", " and ", " & ", " + ", "/", "\n- ", "\n• ", " | ", " - "]
CASES = st.sampled_from([str.lower, str.upper, str.title])
LISTS = st.lists(st.sampled_from(FOODS), min_size=1, max_size=6, unique=True)
WORDS = sorted(phrasebook.cues().words)
PHRASES = [
    *FOODS, *SEPARATORS, "?", ".", ":", "2", "0", "1/0", "500 g", "3/4", "31st", "nuts", "soup",
    "i have", "out of", "no", "left", "allergic", "allergy", "free", "gluten free", "is gone", "it",
    "them", "expires", "till", "friday", "recipe", "ideas", "to the list", "with", "but", "not",
    "hate", "blorp", "vegan", "put", "in the freezer", "any", "veg", "9" * 400, "999999 years",
]  # fmt: skip


@pytest.mark.parametrize(
    ("opening", "field"),
    [("", "have"), ("I have ", "have"), ("we're out of ", "gone"), ("I hate ", "dislikes")],
)
@given(foods=LISTS, separator=st.sampled_from(SEPARATORS), case=CASES)
def test_any_separator_case_or_order_gives_the_same_foods(
    read, opening, field, foods, separator, case
):
    alone = [getattr(read(opening + food), field)[0].name for food in foods]
    together = getattr(read(case(opening + separator.join(foods))), field)
    assert [each.name for each in together] == alone


@given(
    before=LISTS,
    allergy=st.sampled_from(["I'm allergic to {}", "my son can't have {}", "{} allergy"]),
    joint=st.sampled_from([". ", ", ", "\n", " but "]),
    is_first=st.booleans(),
)
def test_an_allergy_is_heard_whatever_else_the_message_says(read, before, allergy, joint, is_first):
    parts = [f"I have {', '.join(before)}", allergy.format("sesame")]
    meaning = read(joint.join(parts[::-1] if is_first else parts))
    assert [each.tags for each in meaning.allergies] == [("sesame",)]
    assert len(meaning.have) == len(before)


@given(
    text=st.text() | st.lists(st.sampled_from(PHRASES) | st.sampled_from(WORDS)).map(" ".join),
    assume=st.sampled_from([None, "have", "gone", "ask", "allergy", "dislike"]),
)
def test_any_text_is_read_and_the_same_each_time(read, text, assume):
    assert summarize(read(text, assume=assume)) == summarize(read(text, assume=assume))


@pytest.mark.parametrize("unit", ["egg, ", "no egg it is gone ", "1/", "½", "a", "allergic "])
def test_the_longest_message_is_read_to_its_end(read, unit):
    meaning = read((unit * 4096)[:4070] + ". I have a leek")
    assert "leek" in [item.name for item in meaning.have]


def test_no_cue_is_written_with_a_word_that_is_always_rewritten():
    assert not phrasebook.cues().words & phrasebook.SHORTHAND.keys()


def test_the_foods_that_the_phrasebook_names_exist(lexicon):
    choices = [name for options in phrasebook.AMBIGUOUS.values() for name in options]
    halves = [word for pair in phrasebook.TWO_FOODS for word in pair.split()]
    assert [name for name in choices + halves if not lexicon.find(name)] == []
