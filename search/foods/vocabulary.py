"""The words around foods in recipes, from data/words.toml and data/plain_words.txt."""

import tomllib

from search.foods.entries import DATA

_WORDS = tomllib.loads((DATA / "words.toml").read_text(encoding="utf-8"))


def _listed(name: str) -> frozenset[str]:
    return frozenset(_WORDS[name].split())


EQUIPMENT = _listed("equipment")
FORMS = _listed("forms")
PARTS = _listed("parts")
REMARK_OPENERS = _listed("remark_openers")
NOT_AN_INGREDIENT_AFTER = _listed("not_an_ingredient_after")
NOT_AN_INGREDIENT_BEFORE = _listed("not_an_ingredient_before")
MADE_IN_STEPS = _listed("made_in_steps")
SERVED_BESIDE = _listed("served_beside")
VERBS = _listed("verbs")
IMPLIED: dict[str, list[str]] = _WORDS["implied"]
AMBIGUOUS: dict[str, list[str]] = _WORDS["ambiguous"]

PLAIN_WORDS = frozenset(
    word
    for line in (DATA / "plain_words.txt").read_text(encoding="utf-8").splitlines()
    for word in line.partition("#")[0].split()
)
