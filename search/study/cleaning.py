"""Titles and directions, less the words that tell no dish from another."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from spacy.lang.en.stop_words import STOP_WORDS

from search.foods.lexicon import Food
from search.foods.matcher import Matcher
from search.foods.text import fold, singular, words

_LISTS = {
    name: frozenset(text.split())
    for name, text in tomllib.loads(
        Path(__file__).with_name("words.toml").read_text(encoding="utf-8")
    ).items()
}
_ASIDE = re.compile(r"\([^()]*\)|\b\w+'s\b")
_ACCOMPANIMENT = re.compile(r" (?:with|w/|in|on|over|for|from) | - ")


def _forms(verb: str) -> list[str]:
    roots = (verb.removesuffix("e"), verb + verb[-1])
    return [verb, *(root + ending for root in roots for ending in ("ed", "ing"))]


_NOT_IN_TITLES = (STOP_WORDS - {"no", "up", "down", "side"}) | _LISTS["title"]
_NOT_IN_TEXT = STOP_WORDS.union(
    _LISTS["seasonings"], _LISTS["measures"], *map(_forms, _LISTS["verbs"])
)


def _kept(tokens: Iterable[str], unwanted: set[str]) -> list[str]:
    return [
        singular(token)
        for token in tokens
        if token.isalpha() and token not in unwanted and singular(token) not in unwanted
    ]


def clean_words(text: str) -> list[str]:
    """Without stop words, cooking verbs, measures and ever-present seasonings."""
    return [word for word in _kept(words(text), _NOT_IN_TEXT) if len(word) > 1]


def clean_title(title: str, foods: Iterable[Food], matcher: Matcher) -> str:
    """Turns "Mom's apple pies with cream" into "pie", and "Beans and rice" into nothing."""
    dish = _ACCOMPANIMENT.split(_ASIDE.sub(" ", fold(title)), 1)[0]
    own = {held for food in foods for held in food.holds}
    return " ".join(_kept(_without_foods(words(dish), own, matcher), _NOT_IN_TITLES))


def _without_foods(tokens: Sequence[str], own: set[Food], matcher: Matcher) -> Iterator[str]:
    at = 0
    for start, end, food in matcher.find(tokens):
        yield from tokens[at:start]
        at = end
        if food in own or (end - start == 1 and food.parent in own):
            continue
        # Bought dishes are foods too. "Ice cream" keeps its last word though it is made of cream.
        yield from _without_foods(tokens[start : end - 1], own, matcher)
        yield tokens[end - 1]
    yield from tokens[at:]
