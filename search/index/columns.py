"""Recipes as the numbers that a search reads."""

import re
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from search.foods.coverage import DEFAULT_STAPLES, Coverage, Match, Reach, stems
from search.foods.entries import Tag
from search.foods.lexicon import Food
from search.index.identity import text_hash
from search.index.kernel import MAX_SIZE
from search.labels.categories import CATEGORIES, Course
from search.labels.profile import Analyst, Need, Profile
from search.recipe import Recipe

UNRESOLVED = "unresolved"
HIGH_PROTEIN = "high protein"
# Each is a bit of a row's `labels`, and a set of rows in its segment.
LABELS = {
    name: bit
    for bit, name in enumerate(
        [*(f"has {tag}" for tag in get_args(Tag)), UNRESOLVED, HIGH_PROTEIN, *CATEGORIES]
    )
}
UNKNOWN_CALORIES = 0xFFFF

# An entry is one food of one need: its number, the need's share in 255ths, and these flags.
FOOD_MASK, SHARE_SHIFT = 0xFFFF, 16
ENDS_NEED, OPTIONAL, MAIN = 1 << 24, 1 << 25, 1 << 26

ROW = np.dtype(
    [
        ("id", "u8"),
        ("labels", "u8"),
        # Bloom filters of the title's words and of the foods, to tell near-duplicates.
        ("title_bits", "u8"),
        ("food_bits", "u8"),
        ("position", "u4"),
        ("first_entry", "u4"),
        ("entry_count", "u2"),
        ("food_count", "u2"),
        ("minutes", "u2"),
        ("calories", "u2"),
        # How many different things it takes to cook it, staples apart.
        ("size", "u1"),
        ("grade", "u1"),
    ],
    align=True,
)

_TITLE_FILLER = frozenset(
    stems(
        """a an and the with of in on my our your easy easiest simple quick best ever perfect classic
        delicious yummy tasty amazing favorite favourite homemade basic good great super ultimate
        recipe style old fashioned mom moms grandma grandmas mother mothers aunt famous special one
        pan pot dish minute i ii iii iv v vi vii viii ix x"""
    ).split()
)
_TITLE_NOISE = re.compile(r"\(.*?\)|#\d+|\b\w+['’]s\b", re.I)


class Quality(IntEnum):
    SOUND = 0
    # Two things put together.
    SLIGHT = 1
    # Boiled rice; or no directions, or too little understood.
    POOR = 2


GRADES = len(Course) * len(Quality)


class Chunk(NamedTuple):
    rows: NDArray[Any]
    entries: NDArray[np.uint32]
    mention_counts: NDArray[np.uint16]
    mentions: NDArray[np.uint16]
    # For text search: each title, and the lines that were not understood.
    texts: list[tuple[str, str]]


class Deriver:
    def __init__(self, analyst: Analyst) -> None:
        self._analyst = analyst
        lexicon = analyst.lexicon
        reach = Reach(lexicon)
        self._unknown = len(lexicon.foods)
        self._staples = staple_flags(reach).tolist()
        # As bits, the foods that cover each food.
        self._coverers = [0] * len(lexicon.foods)
        for food in lexicon.foods:
            numbers, matches = reach.of(food)
            for number in numbers[matches > Match.SWAP].tolist():
                self._coverers[number] |= 1 << food.number
        self._food_bit = [_bit(_family(food).name) for food in lexicon.foods]

    def chunk(self, recipes: Iterable[Recipe]) -> Chunk:
        rows, mention_counts, texts = [], [], []
        entries: list[int] = []
        mentions: list[int] = []
        for recipe in recipes:
            profile = self._analyst.profile(recipe)
            own = [entry for need in profile.needs for entry in self._entries(need)]
            rows.append(self._row(profile, len(own)))
            entries += own
            mention_counts.append(len(profile.mentioned))
            mentions += [food.number for food in profile.mentioned]
            texts.append((stems(recipe.title), stems(" ".join(profile.unresolved))))
        return Chunk(
            np.array(rows, ROW),
            np.array(entries, np.uint32),
            np.array(mention_counts, np.uint16),
            np.array(mentions, np.uint16),
            texts,
        )

    def _entries(self, need: Need) -> list[int]:
        about = (
            round(need.share * 255) << SHARE_SHIFT | OPTIONAL * need.optional | MAIN * need.is_main
        )
        entries = [food.number | about for food in need.foods] or [self._unknown | about]
        entries[-1] |= ENDS_NEED
        return entries

    def _row(self, profile: Profile, entry_count: int) -> tuple[int, ...]:
        size = reached = food_bits = 0
        for need in profile.needs:
            if need.optional or any(self._staples[food.number] for food in need.foods):
                continue
            coverers = 0
            for food in need.foods:
                coverers |= self._coverers[food.number]
            # A lemon's juice and zest are one thing to have.
            size += not coverers & reached
            reached |= coverers
            food_bits |= self._food_bit[need.foods[0].number] if need.foods else 0

        labels = [*(f"has {tag}" for tag in profile.tags), *profile.categories]
        labels += [UNRESOLVED] * bool(profile.unresolved) + [HIGH_PROTEIN] * _is_high_protein(
            profile
        )
        calories = profile.nutrition.calories if profile.nutrition else UNKNOWN_CALORIES
        return (
            0,
            sum(1 << LABELS[label] for label in labels),
            _title_bits(profile.recipe.title),
            food_bits,
            0,
            0,
            entry_count,
            len(profile.foods),
            min(profile.minutes, 0xFFFF),
            round(min(calories, UNKNOWN_CALORIES)),
            min(size, MAX_SIZE),
            profile.course * len(Quality) + _quality(profile, size),
        )


def staple_flags(reach: Reach) -> NDArray[np.bool_]:
    """By food number, whether the default staples cover it."""
    staples = [reach.lexicon[name] for name in DEFAULT_STAPLES]
    flags: NDArray[np.bool_] = Coverage(reach, [], staples).match == Match.STAPLE
    return flags


def _family(food: Food) -> Food:
    while food.parent and not food.entry.distinct and not food.parent.entry.broad:
        food = food.parent
    return food


@lru_cache(50_000)
def _bit(word: str) -> int:
    return 1 << (text_hash(word) & 63)


def _title_bits(title: str) -> int:
    every = stems(_TITLE_NOISE.sub(" ", title)).split() or [title]
    bits = 0
    for word in [word for word in every if word not in _TITLE_FILLER] or every:
        # Two bits a word, so that different words rarely look alike.
        bits |= _bit(word) | _bit(word + " ")
    return bits


def _is_high_protein(profile: Profile) -> bool:
    """At least 20 g a serving, and a fifth of its energy."""
    nutrition = profile.nutrition
    return bool(nutrition and nutrition.protein >= max(20, nutrition.calories / 4 / 5))


def _quality(profile: Profile, size: int) -> Quality:
    is_garbled = len(profile.unresolved) * 3 > len(profile.needs)
    if size <= 1 or is_garbled or not profile.recipe.directions:
        return Quality.POOR
    is_terse = sum(map(len, profile.recipe.directions)) < 40
    return Quality.SLIGHT if size == 2 or is_terse else Quality.SOUND
