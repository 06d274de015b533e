import pytest

from search.foods import check
from search.foods.entries import LexiconError
from search.foods.lexicon import Lexicon


@pytest.fixture
def own_file(tmp_path):
    def write(text):
        path = tmp_path / "foods.toml"
        path.write_text(text, encoding="utf-8")
        return path

    return write


def test_the_built_in_lexicon_has_no_problems(lexicon):
    assert len(lexicon.foods) >= 2000
    assert check.problems(lexicon) == []


@pytest.mark.parametrize(
    ("name", "tag"),
    [
        ("fish sauce", "fish"),
        ("Worcestershire sauce", "fish"),
        ("pesto", "tree nut"),
        ("marshmallows", "meat"),
        ("soy sauce", "gluten"),
        ("marzipan", "tree nut"),
        ("hummus", "sesame"),
        ("oyster sauce", "mollusc"),
    ],
)
def test_a_prepared_food_carries_what_it_usually_contains(lexicon, name, tag):
    assert tag in lexicon[name].tags


def test_a_kind_is_its_parent_and_a_product_is_not(lexicon):
    assert lexicon["basmati"].is_a(lexicon["rice"])
    assert not lexicon["rice vinegar"].is_a(lexicon["rice"])


def test_a_possessive_brand_has_no_singular(lexicon):
    assert lexicon.find("Lay's") is lexicon["potato chips"]
    assert lexicon.find("lay") is None


def test_an_operators_file_adds_foods_and_corrects_others(lexicon, own_file):
    own = Lexicon.load(
        own_file(
            '\ufeff["nan\'s chutney"]\nis = "chutney"\nfrom = ["apple", "walnuts"]\n'
            '[pesto]\ncontains = ["peanut"]\nnames = ["green stuff"]\n'
        )
    )
    assert "tree nut" in own["Nans Chutney"].tags
    assert own["green stuff"].tags >= {"peanut", "tree nut", "milk"}
    assert "peanut" not in lexicon["pesto"].tags
    assert own.version != lexicon.version
    assert check.problems(own) == []


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('[zorg]\nis = "blat"\n[blat]\nis = "zorg"', "circle"),
        ('[zorg]\nfrom = ["blat"]', "refers to unknown 'blat'"),
        ('[zorg]\nnames = ["lemons"]', "already a name of"),
        ('[zorg]\ncontains = ["nutz"]', "zorg"),
        ("[zorg", "foods.toml"),
    ],
)
def test_a_broken_foods_file_is_refused_with_its_cause(own_file, text, complaint):
    with pytest.raises(LexiconError, match=complaint):
        Lexicon.load(own_file(text))


def test_the_check_names_faults_that_still_load(own_file, capsys):
    path = own_file('[zorg]\n[blat]\nis = "rice"\nfree_of = ["egg"]\nusda = "99999"')
    assert check.main([str(path)]) == 1
    printed = capsys.readouterr().out
    assert "[zorg] has no role" in printed
    assert "[blat] is free_of egg" in printed
    assert "[blat] has no row for 99999" in printed


@pytest.mark.parametrize(
    ("family", "barred", "allowed"),
    [
        ("nightshades", "ketchup, French fries, paprika, gnocchi, curry powder", "sweet potato"),
        ("legumes", "hummus, tofu, peanut butter, soy sauce, dosa batter", "coffee beans"),
        ("pulses", "falafel, baked beans, red lentils, gram flour", "vanilla bean"),
        ("alliums", "garlic powder, pesto, chicken stock, ramps, chives, sausage", "fennel"),
        ("citrus", "marmalade, lemon zest, ponzu, triple sec", "lemongrass"),
        ("stone fruit", "prunes, apricot jam, kirsch, sloe gin", "cherry tomatoes"),
        ("red meat", "bacon, beef stock, lard, venison", "chicken"),
        ("pork", "ham, lard, gelatin, chorizo, Japanese curry roux", "beef"),
        ("poultry", "chicken stock, duck fat, turkey bacon", "egg"),
        ("chilli", "sriracha, cayenne, harissa, kimchi, shishito peppers", "black pepper"),
    ],
)
def test_a_family_is_held_by_all_its_foods_and_their_products(lexicon, family, barred, allowed):
    assert [name for name in barred.split(", ") if lexicon[family] not in lexicon[name].holds] == []
    assert lexicon[family] not in lexicon[allowed].holds


def test_a_marrow_is_a_vegetable_and_bone_marrow_is_not(lexicon):
    assert (lexicon["marrow"].role, lexicon["marrow"].tags) == ("vegetable", frozenset())
    assert "meat" in lexicon["bone marrow"].tags
