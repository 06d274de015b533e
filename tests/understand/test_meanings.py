from datetime import date

import pytest

from bot.understand.meaning import Wishes
from search.foods import spelling
from search.foods.units import Amount


def names(items):
    return [item.name for item in items]


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        (
            "1,5 kg potatoes, 2 and 1/4 cups oats and 250 gr lentils",
            {"potato": Amount(1.5, "kg"), "oats": Amount(2.25, "cup"), "lentils": Amount(250, "g")},
        ),
        (
            "2 bay leaves, 1 green pepper, 3 garlic cloves",
            {"bay leaf": Amount(2), "green bell pepper": Amount(1), "garlic": Amount(3, "clove")},
        ),
        ("eggs x12, milk", {"egg": Amount(12), "milk": None}),
        ("a dozen eggs", {"egg": Amount(12)}),
        ("12 lb turkey", {"turkey": Amount(12, "lb")}),
    ],
)
def test_each_food_keeps_its_own_amount(read, text, amounts):
    assert {item.name: item.amount for item in read(text).have} == amounts


@pytest.mark.parametrize(
    ("text", "field", "amount"),
    [
        ("I have 6 eggs", "have", Amount(6)),
        ("bought 6 eggs", "bought", Amount(6)),
        ("I have 6 more eggs", "bought", Amount(6)),
        ("used 2 eggs", "gone", Amount(2)),
        ("0 eggs left", "gone", None),
        ("what can I make with eggs?", "asked", None),
        ("I need to use up the eggs", "must_use", None),
    ],
)
def test_the_verb_says_whether_an_amount_is_set_added_or_taken(read, text, field, amount):
    meaning = read(text)
    for each in ("have", "bought", "gone", "asked", "must_use"):
        found = [(item.name, item.amount) for item in getattr(meaning, each)]
        assert found == ([("egg", amount)] if each == field else [])


@pytest.mark.parametrize(
    ("words", "dates"),
    [
        ("expires tomorrow", ["2027-03-02"]),
        ("expires Friday", ["2027-03-05"]),
        ("goes off in 3 days", ["2027-03-04"]),
        ("use by 5 March", ["2027-03-05"]),
        ("best before Jan 5", ["2027-01-05"]),
        ("best before 5 December", ["2027-12-05"]),
        ("good until the 31st", ["2027-03-31"]),
        ("expires end of the month", ["2027-03-31"]),
        ("expired on Friday", ["2027-02-26"]),
        ("expired on the 30th", ["2027-01-30"]),
        ("expires 2027-04-03", ["2027-04-03"]),
        ("till 25/3", ["2027-03-25"]),
        ("till 3/4", ["2027-04-03", "2027-03-04"]),
        ("till 4/3", ["2027-03-04", "2027-04-03"]),
    ],
)
def test_dates_in_words_are_read_and_the_day_first_reading_leads(read, words, dates):
    [milk] = read(f"milk {words}").have
    assert list(map(str, milk.dates)) == dates


@pytest.mark.parametrize(
    ("day_first", "day"), [(True, date(2027, 4, 3)), (False, date(2027, 3, 4))]
)
def test_a_known_order_settles_a_date(read, day_first, day):
    assert read("milk till 3/4", day_first=day_first).have[0].dates == (day,)


def test_a_second_date_needs_no_second_verb(read):
    milk, eggs = read("milk expires on friday and eggs on sunday").have
    assert (milk.dates, eggs.dates) == ((date(2027, 3, 5),), (date(2027, 3, 7),))


def test_a_day_that_does_not_exist_is_reported(read):
    meaning = read("milk expires 31/2")
    assert (meaning.have[0].dates, meaning.unknown) == ((), ["31/2"])


@pytest.mark.parametrize(
    ("text", "storage"),
    [
        ("froze the mince", "frozen"),
        ("put the mince in the freezer", "frozen"),
        ("thawed the mince", "thawed"),
        ("took the mince out of the freezer", "thawed"),
    ],
)
def test_freezing_and_thawing_move_a_food(read, text, storage):
    assert [(item.name, item.storage) for item in read(text).moved] == [("ground beef", storage)]


@pytest.mark.parametrize(
    ("text", "wishes"),
    [
        ("a quick vegetarian soup", Wishes(("soup",), ("vegetarian",), most_minutes=30)),
        ("something Italian", Wishes(cuisines=("italian",))),
        ("a quick thai curry", Wishes(("curry",), cuisines=("thai",), most_minutes=30)),
        ("no indian, something mexican or thai", Wishes(cuisines=("mexican", "thai"))),
        ("I have leeks, something middle eastern", Wishes(cuisines=("middle eastern",))),
        ("italian sausage and french beans", Wishes()),
        ("I have korean spinach", Wishes()),
        ("I'm Italian", Wishes()),
        ("something quick, 15 minutes", Wishes(most_minutes=15)),
        ("under 500 calories and high protein", Wishes(most_calories=500, high_protein=True)),
        ("nothing to buy", Wishes(most_missing=0)),
        ("up to 2 missing", Wishes(most_missing=2)),
    ],
)
def test_wishes_become_filters(read, text, wishes):
    assert read(text).wishes == wishes


@pytest.mark.parametrize(
    ("text", "field", "name"),
    [
        ("my son can't have nuts", "allergies", "nuts"),
        ("we're a nut free house", "allergies", "nut"),
        ("no nuts please, my son is allergic", "allergies", "nuts"),
        ("what do I need from the shop im allergic to nuts", "allergies", "nuts"),
        ("I'm allergic to blorp", "allergies", "blorp"),
        ("I hate olives", "dislikes", "olives"),
        ("no olives, ever", "dislikes", "olives"),
        ("something without olives", "without", "olives"),
        ("a nut free cake", "without", "nut"),
        ("I'm not allergic to eggs any more", "lifted", "eggs"),
        ("I like olives now", "lifted", "olives"),
    ],
)
def test_a_restriction_lasts_as_long_as_its_words_say(read, text, field, name):
    meaning = read(text)
    for each in ("allergies", "dislikes", "without", "lifted"):
        assert names(getattr(meaning, each)) == ([name] if each == field else [])


@pytest.mark.parametrize(
    ("text", "kept", "lifted"),
    [
        ("I'm vegan", ["vegan"], []),
        ("I don't eat meat", ["vegetarian"], []),
        ("I'm no longer vegan", [], ["vegan"]),
        ("something vegan", [], []),
        ("my friend is vegan", [], []),
    ],
)
def test_a_diet_is_kept_only_when_it_is_the_speakers(read, text, kept, lifted):
    meaning = read(text)
    assert (meaning.diets, meaning.lifted_diets) == (kept, lifted)


@pytest.mark.parametrize("word", ["soda", "cider", "pepper", "coriander", "chips"])
def test_an_ambiguous_food_gets_its_choices(read, word):
    meaning = read(f"I have rice and {word}")
    [doubt] = meaning.ambiguous
    assert (names(meaning.have), doubt.word) == (["rice"], word)
    assert len(doubt.options) > 1


def test_its_company_settles_an_ambiguous_food(read):
    assert names(read("salt and pepper").have) == ["salt", "black pepper"]
    assert names(read("I have 2 pepper").have) == ["bell pepper"]


def test_a_guess_is_shown_and_a_real_word_is_never_corrected(read):
    assert [(i.name, i.guessed_from) for i in read("I have chiken").have] == [("chicken", "chiken")]
    assert not read("I have a beacon and a button").have


@pytest.mark.parametrize(
    ("typed", "food"),
    [
        ("chickn", "chicken"),
        ("brocolli", "broccoli"),
        ("banannas", "banana"),
        ("marscapone", "mascarpone"),
        ("chiken thighs", "chicken thigh"),
    ],
)
def test_a_slip_that_the_lexicon_lists_is_still_shown_as_a_guess(read, lexicon, typed, food):
    assert [(i.food, i.guessed_from) for i in read(typed).have] == [(lexicon[food], typed)]


@pytest.mark.parametrize(
    "text",
    [
        "I have allergies",
        "my son has a food intolerance",
        "I'm allergic to those little green things",
        "I have eggs but I have allergies",
        "we keep an epipen in the house",
    ],
)
def test_an_allergy_to_nothing_named_is_flagged_and_not_stored(read, text):
    meaning = read(text)
    assert meaning.has_unclear_allergy
    assert not meaning.allergies


@pytest.mark.parametrize(
    "text", ["allergic to eggs", "no allergies here", "I'm allergic to cats", "show my allergies"]
)
def test_a_plain_or_denied_allergy_is_not_flagged(read, text):
    assert not read(text).has_unclear_allergy


def test_an_unknown_food_is_kept_as_typed_and_said_to_be_unknown(read):
    meaning = read("I have rice and Zorblax")
    assert (names(meaning.have), meaning.unknown) == (["rice", "zorblax"], ["zorblax"])


def test_all_i_have_and_we_have_are_marked(read):
    assert read("all I have is rice").is_everything
    assert read("we have rice").is_ours
    assert not (read("I have rice").is_everything or read("I have rice").is_ours)


@pytest.mark.parametrize(
    ("assume", "field"),
    [
        ("have", "have"),
        ("gone", "gone"),
        ("ask", "asked"),
        ("allergy", "allergies"),
        ("dislike", "dislikes"),
    ],
)
def test_a_commands_argument_needs_no_cue(read, assume, field):
    assert names(getattr(read("leeks, game", assume=assume), field)) == ["leek", "game"]


@pytest.mark.parametrize(
    "text",
    [
        "I have rice, chicken, lemon",
        "bought a whole chicken",
        "we're out of milk",
        "show my pantry",
    ],
)
def test_a_message_with_no_typo_does_not_load_the_dictionary(read, text):
    before = spelling.english.cache_info()
    read(text)
    assert spelling.english.cache_info() == before


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        ("I have leftover cooked rice", {"rice": "leftover"}),
        ("I have some left over rice", {"rice": "leftover"}),
        ("leftover chili", {"chili con carne": "leftover"}),
        ("some cooked pasta from yesterday", {"pasta": "leftover"}),
        ("I have leftover curry", {"leftover curry": "leftover"}),
        ("I have curry left over", {"leftover curry": "leftover"}),
        ("I have last night's curry", {"leftover curry": "leftover"}),
        ("leftover lasagne", {"leftover lasagne": "leftover"}),
        ("leftover chicken curry and milk", {"leftover chicken curry": "leftover", "milk": None}),
        ("leftover tomato soup", {"tomato soup": "leftover"}),
        ("leftovers: rice, cream", {"rice": "leftover", "cream": None}),
        ("frozen leftover chili", {"chili con carne": "frozen"}),
        ("I have 3 eggs left over", {"egg": None}),
        ("I have 2 nights worth of rice", {"rice": None}),
        ("leftover cream", {"cream": None}),
        ("leftover chillies", {"chili pepper": None}),
    ],
)
def test_only_what_was_cooked_is_a_leftover(read, text, stored):
    assert {item.name: item.storage for item in read(text).have} == stored


@pytest.mark.parametrize(
    ("text", "lifted", "allergies"),
    [
        ("my son outgrew his egg allergy", ["egg"], []),
        ("I have rice, she grew out of her egg allergy", ["egg"], []),
        ("he no longer has an egg allergy", ["egg"], []),
        ("I used to be allergic to egg", ["egg"], []),
        ("my egg allergy test came back negative", ["egg"], []),
        ("he outgrew his egg allergy but is still allergic to soy", ["egg"], ["soy"]),
        ("tested negative for egg, positive for soy", ["egg"], ["soy"]),
        ("he hasn't outgrown his egg allergy", [], ["egg"]),
        ("I hope he has outgrown his egg allergy", [], ["egg"]),
        ("I used to be allergic to egg and still am", [], ["egg"]),
    ],
)
def test_an_allergy_is_lifted_only_when_it_is_plainly_over(read, text, lifted, allergies):
    meaning = read(text)
    assert (names(meaning.lifted), names(meaning.allergies)) == (lifted, allergies)


@pytest.mark.parametrize(
    ("text", "categories", "asked"),
    [
        ("something sweet", ("dessert",), []),
        ("something sweet with apples", ("dessert",), ["apple"]),
        ("something sweet and sour", (), []),
        ("something with sweet potato", (), ["sweet potato"]),
    ],
)
def test_something_sweet_is_a_dessert(read, text, categories, asked):
    meaning = read(text)
    assert (meaning.wishes.categories, names(meaning.asked)) == (categories, asked)


@pytest.mark.parametrize(
    ("text", "dislikes"),
    [
        ("I don't drink alcohol", ["alcohol"]),
        ("I don't drink", ["alcohol"]),
        ("I don't drink enough water", []),
        ("I hate spicy food", ["chili pepper"]),
        ("I don't like anything spicy", ["chili pepper"]),
        ("I hate spicy sausage", ["sausage"]),
    ],
)
def test_drink_and_heat_can_be_disliked_for_good(read, text, dislikes):
    assert names(read(text).dislikes) == dislikes


@pytest.mark.parametrize(
    ("text", "without"),
    [
        ("nothing spicy", ["chili pepper"]),
        ("I have beef, nothing too spicy", ["chili pepper"]),
        ("I don't want anything spicy", ["chili pepper"]),
        ("non-spicy dinner ideas", ["chili pepper"]),
        ("something mild", ["chili pepper"]),
        ("something spicy", []),
        ("the curry was not spicy", []),
        ("I have some mild cheddar", []),
    ],
)
def test_heat_can_be_left_out_of_one_search(read, text, without):
    meaning = read(text)
    assert (names(meaning.without), meaning.dislikes) == (without, [])


@pytest.mark.parametrize("assume", [None, "allergy"])
def test_an_allergy_with_only_a_name_is_unclear(read, assume):
    meaning = read("Tom is allergic", assume=assume)
    assert (meaning.has_unclear_allergy, meaning.allergies) == (True, [])


@pytest.mark.parametrize(
    ("text", "is_all"),
    [
        ("bought everything", True),
        ("I bought everything on the list", True),
        ("got it all", True),
        ("I didn't get everything", False),
        ("bought everything, except milk", False),
    ],
)
def test_the_whole_list_is_bought_only_with_no_exception(read, text, is_all):
    meaning = read(text)
    assert ((meaning.command, meaning.argument) == ("list", "bought")) is is_all


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("3 cloves of garlic", Amount(3, "clove")),
        ("2 heads of garlic", Amount(2, "head")),
        ("4 bacon rashers", Amount(4, "slice")),
        ("2 ham slices", Amount(2, "slice")),
        ("2 sticks of celery", Amount(2, "stick")),
        ("2 cinnamon sticks", Amount(2)),
        ("3 cloves", Amount(3)),
    ],
)
def test_a_portion_keeps_its_unit(read, text, amount):
    assert [item.amount for item in read(text).have] == [amount]


@pytest.mark.parametrize(
    "text",
    [
        "anything that doesnt take more than 20 mins",
        "something that won't take longer than 20 minutes",
        "no more than 20 minutes",
    ],
)
def test_a_time_limit_can_be_put_as_a_refusal(read, text):
    assert read(text).wishes.most_minutes == 20
