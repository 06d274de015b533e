"""Recipes as the numbers that a search reads."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from search.foods.coverage import DEFAULT_STAPLES, Coverage, Match, Reach, ordinary_ancestors, stems
from search.foods.entries import Tag
from search.index.identity import text_hash
from search.index.rowsets import MAX_SIZE
from search.index.standing import defining_needs, grade
from search.labels.profile import Analyst, Need, Profile
from search.recipe import Recipe

UNRESOLVED = "unresolved"
HIGH_PROTEIN = "high protein"
# Each is a bit of a row's `labels`, and a set of rows in its segment. The categories follow them,
# and run on into `more_labels`.
LABELS = {
    name: bit
    for bit, name in enumerate([*(f"has {tag}" for tag in get_args(Tag)), UNRESOLVED, HIGH_PROTEIN])
}
WORD_BITS = 64
UNKNOWN_CALORIES = 0xFFFF

# An entry is one food of one need: its number, the need's share in 255ths, and these flags.
FOOD_MASK, SHARE_SHIFT = 0xFFFF, 16
ENDS_NEED, OPTIONAL, MAIN, DEFINING = 1 << 24, 1 << 25, 1 << 26, 1 << 27

_TITLE_WORDS, _SKETCHED_FOODS = 6, 12
ROW = np.dtype(
    [
        ("id", "u8"),
        ("labels", "u8"),
        ("more_labels", "u4"),
        ("position", "u4"),
        ("first_entry", "u4"),
        ("entry_count", "u2"),
        ("food_count", "u2"),
        ("minutes", "u2"),
        ("calories", "u2"),
        # How many different things it takes to cook it, staples apart.
        ("size", "u1"),
        # How many fewer it can take, if one food stands in for several.
        ("slack", "u1"),
        ("grade", "u1"),
        # Counted from 1; 0 is none.
        ("cuisine", "u1"),
        # To tell near-duplicates: hashes of the title's numbers and of its words, and the heaviest
        # foods. Zeros pad the last two.
        ("serial", "u2"),
        ("title", "u2", _TITLE_WORDS),
        ("foods", "u2", _SKETCHED_FOODS),
    ],
    align=True,
)

_TITLE_FILLER = frozenset(
    stems(
        """a an and n the with w of in on my our your easy easiest simple quick best ever perfect
        classic delicious yummy tasty amazing favorite favourite homemade basic good great super
        ultimate recipe style old fashioned mom mum mama grandma granny nana mother aunt famous
        creamy healthy healthier fast savory savoury traditional authentic real rustic special
        dish version copy i ii iii iv v vi vii viii ix x"""
    ).split()
)
# Titles that differ only within one of these lists name the same dish.
_SAME_WORDS = {
    word: same[0]
    for listed in (
        """pasta spaghetti linguine fettuccine penne rigatoni macaroni mac fusilli farfalle rotini
        tagliatelle ziti bucatini""",
        "omelet omelette",
        "burger hamburger",
        "shrimp prawn",
        "chickpea garbanzo",
        "kebab kabob skewer",
        "barbecue bbq barbecued barbeque",
        "roast roasted",
        "bake baked",
        "cheese cheesy",
        "curry curried",
        "scramble scrambled",
    )
    for same in [stems(listed).split()]
    for word in same
}
_TITLE_NOISE = re.compile(r"\(.*?\)|\b\w+['’]s\b|\bone.p(?:an|ot)\b|\b\d+.minutes?\b", re.I)


class Chunk(NamedTuple):
    rows: NDArray[Any]
    entries: NDArray[np.uint32]
    mention_counts: NDArray[np.uint16]
    mentions: NDArray[np.uint16]
    # What a list of results shows, so that it need not decompress any recipe.
    titles: bytes
    title_lengths: NDArray[np.uint16]
    is_timed: NDArray[np.bool_]
    # For text search: each title, and the lines that were not understood.
    texts: list[tuple[str, str]]
    # What the rows' bits and numbers stand for.
    categories: tuple[str, ...]
    cuisines: tuple[str, ...]


class Deriver:
    def __init__(self, analyst: Analyst) -> None:
        self._analyst = analyst
        lexicon = analyst.lexicon
        reach = Reach(lexicon)
        self._category_bits = category_bits(analyst.labels.categories)
        self._cuisines = {name: n for n, name in enumerate((None, *analyst.labels.cuisines))}
        self._unknown = len(lexicon.foods)
        self._staples = staple_flags(reach).tolist()
        # As bits, the foods that cover each food, without swaps and with them.
        self._coverers = [0] * len(lexicon.foods)
        self._stand_ins = [0] * len(lexicon.foods)
        for food in lexicon.foods:
            for number, match in zip(*(part.tolist() for part in reach.of(food)), strict=True):
                self._coverers[number] |= (match > Match.SWAP) << food.number
                self._stand_ins[number] |= 1 << food.number
        self._families = [[food, *ordinary_ancestors(food)][-1].number for food in lexicon.foods]

    def chunk(self, recipes: Iterable[Recipe]) -> Chunk:
        rows, mention_counts, titles, is_timed, texts = [], [], [], [], []
        entries: list[int] = []
        mentions: list[int] = []
        for recipe in recipes:
            profile = self._analyst.profile(recipe)
            own = self._entries(profile)
            rows.append(self._row(profile, len(own)))
            entries += own
            mention_counts.append(len(profile.mentioned))
            mentions += [food.number for food in profile.mentioned]
            titles.append(recipe.title.encode())
            is_timed.append(bool(recipe.total_time))
            texts.append((stems(recipe.title), stems(" ".join(profile.unresolved))))
        return Chunk(
            np.array(rows, ROW),
            np.array(entries, np.uint32),
            np.array(mention_counts, np.uint16),
            np.array(mentions, np.uint16),
            b"".join(titles),
            np.array(list(map(len, titles)), np.uint16),
            np.array(is_timed, np.bool_),
            texts,
            self._analyst.labels.categories,
            self._analyst.labels.cuisines,
        )

    def _entries(self, profile: Profile) -> list[int]:
        entries, defining = [], defining_needs(profile, self._analyst.lexicon)
        for at, need in enumerate(profile.needs):
            about = round(need.share * 255) << SHARE_SHIFT | OPTIONAL * need.optional
            about |= MAIN * need.is_main | DEFINING * (at in defining)
            entries += [food.number | about for food in need.foods] or [self._unknown | about]
            entries[-1] |= ENDS_NEED
        return entries

    def _row(self, profile: Profile, entry_count: int) -> tuple[object, ...]:
        needs = [
            need
            for need in profile.needs
            if not (need.optional or any(self._staples[food.number] for food in need.foods))
        ]
        # A lemon's juice and zest are one thing to have.
        size = min(_separate(needs, self._coverers, 0), MAX_SIZE)
        # One unknown food that someone has may be what several unread lines ask for.
        fewest = _separate(needs, self._stand_ins, 1 << self._unknown)
        labels = [f"has {tag}" for tag in profile.tags]
        labels += [UNRESOLVED] * bool(profile.unresolved)
        labels += [HIGH_PROTEIN] * _is_high_protein(profile)
        bits = [*map(LABELS.__getitem__, labels)]
        bits += map(self._category_bits.__getitem__, profile.categories)
        more_labels, first_labels = divmod(sum(1 << bit for bit in bits), 1 << WORD_BITS)
        calories = profile.nutrition.calories if profile.nutrition else UNKNOWN_CALORIES
        heaviest = sorted(needs, key=lambda need: -need.share)
        return (
            0,
            first_labels,
            more_labels,
            0,
            0,
            entry_count,
            len(profile.foods),
            min(profile.minutes, 0xFFFF),
            round(min(calories, UNKNOWN_CALORIES)),
            size,
            max(size - fewest, 0),
            grade(profile, size),
            self._cuisines[profile.cuisine],
            *_title_sketch(profile.recipe.title),
            _padded(map(self._food_sketch, heaviest), _SKETCHED_FOODS),
        )

    def _food_sketch(self, need: Need) -> int:
        return self._families[need.foods[0].number] + 1 if need.foods else _short_hash(need.name)


def category_bits(categories: Iterable[str]) -> dict[str, int]:
    return {name: bit for bit, name in enumerate(categories, len(LABELS))}


def _separate(needs: list[Need], coverers: list[int], of_unknown: int) -> int:
    """How many of the needs share no covering food with an earlier one."""
    count = reached = 0
    for need in needs:
        its = 0 if need.foods else of_unknown
        for food in need.foods:
            its |= coverers[food.number]
        count += not its & reached
        reached |= its
    return count


def staple_flags(reach: Reach) -> NDArray[np.bool_]:
    """By food number, whether the default staples cover it."""
    staples = [reach.lexicon[name] for name in DEFAULT_STAPLES]
    flags: NDArray[np.bool_] = Coverage(reach, [], staples).match == Match.STAPLE
    return flags


def _short_hash(text: str) -> int:
    return text_hash(text) % 0xFFFF + 1


def _padded(numbers: Iterable[int], length: int) -> list[int]:
    return [*dict.fromkeys(numbers), *[0] * length][:length]


def _title_sketch(title: str) -> tuple[int, list[int]]:
    every = stems(_TITLE_NOISE.sub(" ", title)).split() or [title]
    # The A of "Soup A" is no article.
    serial = [word for word in every if word.isdigit()] + ["a"] * (every[-1] == "a")
    telling = [word for word in every if word not in _TITLE_FILLER and not word.isdigit()]
    # A title ends with the dish, so a long one loses its start.
    hashes = map(_short_hash, [_SAME_WORDS.get(w, w) for w in reversed(telling or every)])
    return _short_hash(" ".join(serial)), _padded(hashes, _TITLE_WORDS)


def _is_high_protein(profile: Profile) -> bool:
    """At least 20 g a serving, and a fifth of its energy."""
    nutrition = profile.nutrition
    return bool(nutrition and nutrition.protein >= max(20, nutrition.calories / 4 / 5))
