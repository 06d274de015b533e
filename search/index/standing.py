"""What a recipe is known by, and how good an answer it can be to anyone."""

import re
from collections.abc import Iterator
from enum import IntEnum

from search.foods.lexicon import Food, Lexicon
from search.foods.text import words
from search.labels.makeup import Course
from search.labels.profile import Need, Profile

_LONGEST_NAME = 3
# As the vinegar of an adobo.
_DEFINING_CONDIMENT_SHARE = 0.06
_FILLING_ROLES, _FILLING_SHARE = ("protein", "starch", "dairy"), 0.15
_NOT_FOR_THE_TABLE = re.compile(
    r"\b(?:(?<!hot )(?<!corn )(?:dog|doggie|doggy|puppy|cat|kitty|pet|bird|horse|baby)"
    r" (?:food|treats?|biscuits?|bones)|for (?:dogs|cats|babies|baby)"
    r"|^(?:kitty|doggie|doggy)|play ?(?:dough|doh|clay)|finger ?paints?"
    r"|ornaments?|potpourri|soap|bath salts)\b",
    re.I,
)
_NIBBLE = re.compile(
    r"\b(?:appetizers?|canap[eé]s?|crostini|bruschetta|jerky|snacks?|cocktail|bites|poppers"
    r"|deviled eggs|(?:sausage|cheese) balls|(?:mozzarella|cheese) sticks|roll.?ups|pinwheels)\b",
    re.I,
)


class Quality(IntEnum):
    SOUND = 0
    # Two things put together.
    SLIGHT = 1
    # Boiled rice; or no directions, too little understood, or not food for people.
    POOR = 2


GRADES = len(Course) * len(Quality)


def grade(profile: Profile, size: int) -> int:
    return _course(profile) * len(Quality) + _quality(profile, size)


def _course(profile: Profile) -> Course:
    """Baked squash may be a casserole, but it is no dinner."""
    if profile.course is not Course.MEAL:
        return profile.course
    filling = sum(n.share for n in profile.needs if n.foods and n.foods[0].role in _FILLING_ROLES)
    is_light = filling < _FILLING_SHARE and "soup" not in profile.categories
    return Course.SIDE if is_light or _NIBBLE.search(profile.recipe.title) else Course.MEAL


def _quality(profile: Profile, size: int) -> Quality:
    recipe = profile.recipe
    is_garbled = len(profile.unresolved) * 3 > len(profile.needs)
    if size <= 1 or is_garbled or not recipe.directions or _NOT_FOR_THE_TABLE.search(recipe.title):
        return Quality.POOR
    is_terse = sum(map(len, recipe.directions)) < 40
    return Quality.SLIGHT if size == 2 or is_terse else Quality.SOUND


def defining_needs(profile: Profile, lexicon: Lexicon) -> set[int]:
    """The places of the needs without which it would be another dish."""
    needs = profile.needs
    places = {
        at
        for at, need in enumerate(needs)
        if need.share >= _DEFINING_CONDIMENT_SHARE
        and any(food.role == "condiment" for food in need.foods)
    }
    for named in _foods_in(profile.recipe.title, lexicon):
        fits = [(_fit(need, named), need.share, at) for at, need in enumerate(needs)]
        if fits and (best := max(fits))[0]:
            places.add(best[2])
    return places


def _fit(need: Need, named: Food) -> int:
    """The chicken of a chicken soup is its meat, and only failing that its stock."""
    fit = 0
    for food in need.foods:
        if food.is_a(named):
            return 2
        fit |= named in food.holds or food is named.parent
    return fit


def _foods_in(title: str, lexicon: Lexicon) -> Iterator[Food]:
    every, start = words(title), 0
    while start < len(every):
        for end in range(min(start + _LONGEST_NAME, len(every)), start, -1):
            if food := lexicon.names.get(every[start:end]):
                yield food
                break
        start = end
