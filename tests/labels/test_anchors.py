import pytest

from search.labels.anchors import MOST_OF_THEIR_OWN, Anchors, AnchorsError
from search.labels.labeller import Labeller

BATTER = "200 g flour; 300 ml buttermilk; 2 eggs"
PANCAKE = '[pancake]\ntitles = ["pancake", "flapjack"]\n'


@pytest.fixture
def labeller(tmp_path, lexicon):
    def load(text):
        path = tmp_path / "anchors.toml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return Labeller(Anchors.load(lexicon, path), lexicon)

    return load


@pytest.fixture
def labels(labeller, analyst, recipe):
    return lambda text, *written: labeller(text)(analyst.evidence(recipe(*written)))


def test_a_new_category_takes_nothing_from_the_built_in_ones(labels, labeller):
    assert labels(PANCAKE, "Fluffy pancakes", BATTER).categories == ["breakfast", "pancake"]
    assert "pancake" not in labels(PANCAKE, "Pancake syrup", "200 g sugar").categories
    assert labeller(PANCAKE).category_named("pancaeks") == "pancake"


def test_a_category_s_foods_speak_only_where_the_title_is_silent(labels):
    text = PANCAKE + 'foods = ["buttermilk", "flour"]'
    assert "pancake" in labels(text, "Sunday stack", BATTER).categories
    assert "pancake" not in labels(text, "Soda bread", BATTER).categories


def test_a_known_name_adds_to_its_category(labels, labeller):
    text = '[Soups]\ntitles = "cawl, lobscouse"'
    assert labels(text, "Cawl", "300 g leeks; 300 g potatoes").categories == ["soup"]
    assert labeller(text).categories == labeller("").categories


def test_an_operator_can_add_a_cuisine(labels):
    text = '[cuisine.polish]\ntitles = ["bigos"]\nfoods = ["kielbasa + dill"]'
    assert labels(text, "Supper", "300 g kielbasa; 1 tbsp dill").cuisine == "polish"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_the_same_file(labeller, encoding):
    saved = ("# Crêpes too\n" + PANCAKE).replace("\n", "\r\n").encode(encoding)
    assert labeller(saved).version == labeller(PANCAKE).version != labeller("").version


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[pancake\n", "line 1"),
        ('titles = ["pancake"]', "under a heading"),
        ('[pancake]\ntitle = ["pancake"]', r"\[pancake\].*unknown field `title`"),
        ("[pancake]\ntitles = 3", r"\[pancake\].*titles"),
        ('[pancake]\nfoods = ["zorg"]', "'zorg' is no known food"),
        ('[pancake]\nwithin = ["zorg"]', "no category is 'zorg'"),
        ('[pancake]\ncourse = "lunch"', "course"),
        ('["<b>"]', "a name is"),
        (f"[{'a' * 25}]", "a name is"),
        ('cuisine = "polish"', r"\[cuisine.NAME\]"),
        ("# Crêpes".encode("cp1252"), "UTF-8"),
        ("".join(f"[dish{n}]\n" for n in range(MOST_OF_THEIR_OWN + 1)), "the most is"),
    ],
)
def test_a_broken_file_is_refused_by_name_with_the_cause(labeller, text, complaint):
    with pytest.raises(AnchorsError, match=f"anchors.toml.*{complaint}"):
        labeller(text)
