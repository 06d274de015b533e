"""What kind of dish a recipe is, from its title, its tags and what it is made of."""

import re
import tomllib
from enum import IntEnum
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from search.foods.lexicon import Food
from search.foods.text import singular, words

FILE = Path(__file__).with_name("categories.toml")
_ACCOMPANIMENT = re.compile(r" (?:with|w/|in|on|over|for|from|a la|al) | - |[(:]", re.I)


class Course(IntEnum):
    MEAL = 0
    SIDE = 1
    SWEET = 2
    DRINK = 3
    COMPONENT = 4


class Category(msgspec.Struct, forbid_unknown_fields=True):
    course: Literal["meal", "side", "sweet", "drink", "component"]
    words: str
    names: str = ""
    within: list[str] = []
    taste: Literal["sweet", "savoury"] | None = None


CATEGORIES = msgspec.convert(tomllib.loads(FILE.read_text(encoding="utf-8")), dict[str, Category])


def _stems(text: str) -> tuple[str, ...]:
    return tuple(map(singular, words(text)))


def _by_phrase(phrases: dict[str, list[str]]) -> dict[tuple[str, ...], list[str]]:
    table: dict[tuple[str, ...], list[str]] = {}
    for name, listed in phrases.items():
        for phrase in filter(None, listed):
            table.setdefault(_stems(phrase), []).append(name)
    return table


_BY_TITLE_WORD = _by_phrase({name: about.words.split(",") for name, about in CATEGORIES.items()})
_BY_NAME = _by_phrase({name: [name, *about.names.split(",")] for name, about in CATEGORIES.items()})


def category_named(text: str) -> str | None:
    """The category that a person means by "soups", "stew" or "cake"."""
    stems = _stems(text)
    return next(iter(_BY_NAME.get(stems) or _BY_TITLE_WORD.get(stems) or ()), None)


class Makeup(NamedTuple):
    """Each food's share of a recipe's weight, water and frying oil apart."""

    shares: dict[Food, float]

    def of(self, *roles: str) -> float:
        return sum(share for food, share in self.shares.items() if food.role in roles)

    def with_tags(self, *tags: str) -> float:
        return sum(
            share
            for food, share in self.shares.items()
            if food.role == "protein" and not food.tags.isdisjoint(tags)
        )


def _in_title(title: str, taste: str) -> list[str]:
    stems = _stems(_ACCOMPANIMENT.split(title, 1)[0])
    for end in range(len(stems), 0, -1):
        for start in range(max(end - 3, 0), end):
            if names := _BY_TITLE_WORD.get(stems[start:end]):
                fitting = [name for name in names if CATEGORIES[name].taste in (None, taste)]
                # "Butter" and "sauce" name the dish only when nothing follows them.
                if fitting and (
                    end >= len(stems) - 1 or CATEGORIES[fitting[0]].course != "component"
                ):
                    return fitting
    return []


def classify(title: str, tags: list[str], makeup: Makeup) -> tuple[list[str], Course]:
    meat, fish = makeup.with_tags("meat"), makeup.with_tags("fish", "crustacean", "mollusc")
    savoury = meat + fish + makeup.of("vegetable")
    sweet = makeup.of("sweet") + makeup.of("fruit") / 3
    is_sweet = meat + fish < 0.05 and sweet > 0.06 + savoury / 3
    found = _in_title(title, "sweet" if is_sweet else "savoury")
    if not found or "stock" not in title.lower():
        found += (
            [name for tag in tags for name in _BY_NAME.get(_stems(tag), ())] if not found else []
        )
    course = Course[CATEGORIES[found[0]].course.upper()] if found else None

    is_hearty = meat + fish > 0.12
    if course is Course.SWEET and not is_sweet:
        found = [name for name in found if name != "cake and bread" or savoury < 0.25]
        course = Course.MEAL if is_hearty or (savoury > 0.25 and "pie" in found) else Course.SIDE
    elif course is Course.MEAL and is_sweet:
        course = Course.SWEET
    elif course is None:
        drink = makeup.of("drink")
        if drink > 0.3 and savoury < 0.1 and makeup.of("starch") < 0.02:
            is_alcoholic = any("alcohol" in food.tags for food in makeup.shares)
            found, course = ["cocktail" if is_alcoholic else "drink"], Course.DRINK
        elif is_sweet:
            course = Course.SWEET
        elif is_hearty or makeup.of("protein") > 0.25:
            course = Course.MEAL
        elif makeup.of("vegetable", "starch", "protein") > 0.45:
            found, course = ["side"], Course.SIDE
        else:
            course = Course.COMPONENT

    if course is Course.SWEET and not {"salad", "breakfast", "muffin"}.intersection(found):
        found.append("dessert")
    if course is Course.MEAL and not {"soup", "salad", "breakfast"}.intersection(found):
        found += ["main"] + ["meat"] * (meat > 0.2)
    if course is Course.MEAL and fish > 0.15:
        found.append("fish")
    if "salad" in found and course is Course.MEAL and makeup.of("protein", "starch") < 0.15:
        course = Course.SIDE
    implied = [broad for name in found for broad in CATEGORIES[name].within]
    return list(dict.fromkeys(found + implied)), course
