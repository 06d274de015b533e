"""The words around foods in recipes, from words.toml, plain_words.txt and brands.txt in data/."""

import tomllib

from search.foods.entries import DATA
from search.foods.text import words

_WORDS = tomllib.loads((DATA / "words.toml").read_text(encoding="utf-8"))


def _listed(name: str) -> frozenset[str]:
    return frozenset(_WORDS[name].split())


def _phrases(text: str) -> frozenset[tuple[str, ...]]:
    return frozenset(words(phrase) for phrase in text.split(",")) - {()}


def _lines(file: str) -> list[str]:
    text = (DATA / file).read_text(encoding="utf-8")
    return [line.partition("#")[0] for line in text.splitlines()]


EQUIPMENT = _listed("equipment")
FORMS = _listed("forms")
PRODUCTS = _listed("products")
SHAPES = _listed("shapes")
BOUGHT_UNLESS_MADE = _listed("bought_unless_made")
AFTER_A_FOOD = _listed("after_a_food")
MADE_OF_ANYTHING = _listed("made_of_anything")
HEADINGS = _listed("headings")
PARTS = _listed("parts")
REMARK_OPENERS = _listed("remark_openers")
NOT_AN_INGREDIENT_AFTER = _listed("not_an_ingredient_after")
NOT_AN_INGREDIENT_BEFORE = _listed("not_an_ingredient_before")
MADE_IN_STEPS = _listed("made_in_steps")
MADE_IN_STEPS_PHRASES = _phrases(_WORDS["made_in_steps_phrases"])
UTENSILS = _phrases(_WORDS["utensils"])
MADE_OR_BOUGHT = _listed("made_or_bought")
SERVED_BESIDE = _listed("served_beside")
VERBS = _listed("verbs")
IMPLIED: dict[str, list[str]] = _WORDS["implied"]
AMBIGUOUS: dict[str, list[str]] = _WORDS["ambiguous"]
BY_THE_TEASPOON: dict[str, str] = _WORDS["by_the_teaspoon"]
BY_THE_CUP: dict[str, str] = _WORDS["by_the_cup"]
MAKERS = {words(name): word for name, word in _WORDS["makers"].items()}
CLAIMS: dict[str, list[str]] = _WORDS["claims"]
PREFIXES = _listed("prefixes")
PLAIN_WORDS = frozenset(word for line in _lines("plain_words.txt") for word in line.split())
BRANDS = _phrases(",".join(_lines("brands.txt")))
