import pytest


@pytest.fixture
def ann(small):
    return small.person("Ann")


async def test_typed_words_stand_for_the_buttons_just_shown(small, ann):
    titles = (await ann.says("I have chicken, rice, noodles, pasta, eggs")).titles
    assert (await ann.says("2")).titles == titles[1:2]
    assert "Serves 6" in (await ann.says("make it for 6")).text
    assert f"{titles[1]} as cooked" in (await ann.says("I cooked it!")).text
    assert (await ann.says("more")).titles
    assert "Tap the button" in (await small.person("Bob").says("2")).text


@pytest.mark.parametrize(
    "question",
    ["is there egg in this?", "Is this gluten free?", "is it safe for a peanut allergy"],
)
async def test_a_question_about_the_open_dish_is_answered_and_changes_nothing(small, ann, question):
    assert "Which dish?" in (await ann.says(question)).text
    await ann.opens("Sesame chicken noodles")
    answer = (await ann.says(question)).text
    assert "Allergens:" in answer and "peanut" in answer
    assert not (await small.kitchen(ann.user)).allergies


async def test_a_typed_yes_confirms_nothing(small, ann):
    await ann.says("/allergy soy", "/allergy remove soy")
    assert "tap the button" in (await ann.says("yes")).text
    assert (await small.kitchen(ann.user)).allergies == ["soy"]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("can i do that for 3 people", "Serves 3"),
        ("great, could you scale it to 5 portions please?", "Serves 5"),
        ("ok made it", "as cooked"),
        ("we've cooked that now, thanks", "as cooked"),
    ],
)
async def test_politeness_and_filler_do_not_hide_a_follow_up(ann, text, answer):
    await ann.opens("Sesame chicken noodles")
    assert answer in (await ann.says(text)).text
