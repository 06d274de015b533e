"""Mends misspelt words. A real English word is never a misspelling."""

import re
from functools import cached_property, partial

from rapidfuzz.distance import OSA

from bot.understand import phrasebook
from bot.understand.phrasebook import cues
from bot.understand.tokens import Tokens
from search.foods import vocabulary
from search.foods.spelling import Speller, is_english
from search.foods.text import singular
from search.foods.units import UNIT_BY_NAME
from search.labels.diets import GROUPS
from search.labels.profile import Analyst

# "Wife's" is no slip for "wines".
_PERSONS = phrasebook.HOUSEHOLD | phrasebook.OTHERS
_DRAWN_OUT = re.compile(r"(.)\1{2,}")
_DOUBLED_END = re.compile(r"(.)\1$")


class Mender:
    def __init__(self, analyst: Analyst) -> None:
        self._matcher = analyst.matcher
        self._category_named = partial(analyst.labels.category_named, typos=False)

    @cached_property
    def _known(self) -> frozenset[str]:
        """Words that need no correcting."""
        return frozenset().union(
            self._matcher.words, cues().words, vocabulary.PLAIN_WORDS, UNIT_BY_NAME,
            phrasebook.CHATTER, phrasebook.GRAMMAR, phrasebook.DESCRIPTIONS, phrasebook.THINGS,
            phrasebook.OTHER_ALLERGENS, phrasebook.ALLERGEN_NAMES, GROUPS, phrasebook.OTHERS,
            phrasebook.HOUSEHOLD, phrasebook.MEALS, phrasebook.REQUESTS, phrasebook.PRONOUNS,
            phrasebook.FIRST_NAMES, phrasebook.pattern_words(),
        )  # fmt: skip

    @cached_property
    def _speller(self) -> Speller:
        groups = (word for name in GROUPS for word in name.split())
        return Speller({*self._matcher.words, *groups, *phrasebook.OFTEN_MISSPELT})

    def is_foreign(self, word: str) -> bool:
        """Whether it is a word neither of English nor of the kitchen."""
        return word.isalpha() and word not in self._known and not is_english(word)

    def correct(self, tokens: Tokens) -> set[int]:
        """Mends misspelt words in place, and says which."""
        words, mended = tokens.words, set()
        for at, word in enumerate(words):
            if not phrasebook.LISTED_SLIPS.isdisjoint((word, singular(word))):
                words[at] = self._in_a_name(words, at, self._speller.guesses(word)) or word
                mended.add(at)
            elif word.endswith("os") and f"{word[:-1]}es" in self._matcher.words:
                # "Potatos" is a name, and "sweet potatos" is not.
                words[at] = f"{word[:-1]}es"
            elif (
                word in self._known
                or not word.isalpha()
                or self._category_named(word)
                or word[:-1] in _PERSONS
            ):
                continue
            elif "'" in tokens.folded[slice(*tokens.spans[at])] or self._is_a_brand(tokens, at):
                # A person or a brand: "Rao's".
                continue
            elif guess := self._shortened(word) or self._verb(words, at) or self._guess(words, at):
                words[at] = guess
                mended.add(at)
        return mended

    def _is_a_brand(self, tokens: Tokens, at: int) -> bool:
        """In a list with commas, a capitalised word before a food: "Tilda basmati"."""
        words, names = tokens.words, self._matcher.lexicon.names
        if (*words[at + 1 : at + 2],) not in names or "," not in words[at : at + 5]:
            return False
        is_half_a_name = any((g, words[at + 1]) in names for g in self._speller.guesses(words[at]))
        return tokens.typed(at, at + 1).istitle() and not is_half_a_name

    def _shortened(self, word: str) -> str | None:
        """ "Hungryyy", "gott"."""
        forms = (_DRAWN_OUT.sub(r"\1\1", word), _DRAWN_OUT.sub(r"\1", word))
        known = [form for form in (*forms, _DOUBLED_END.sub(r"\1", word)) if form in self._known]
        return known[0] if known and len(known[0]) > 1 and not is_english(word) else None

    def _verb(self, words: list[str], at: int) -> str | None:
        """A word too short to guess alone may be plain from its neighbour: "usd up", "no mor"."""
        word, before, after = words[at], words[at - 1 : at], words[at + 1 : at + 2]
        for first, second in phrasebook.OFTEN_MISSPELT_PAIRS:
            meant = first if after == [second] else second if before == [first] else ""
            if meant[:1] == word[0] and OSA.distance(word, meant) == 1 and not is_english(word):
                return meant
        return None

    def _guess(self, words: list[str], at: int) -> str | None:
        word, names = words[at], self._matcher.lexicon.names
        for cut in range(3, min(len(word) - 2, 12)):
            if (word[:cut], word[cut:]) in names and self.is_foreign(word):
                return f"{word[:cut]} {word[cut:]}"
        guesses = self._speller.guesses(word)
        # "Sprouty" is an adjective made up on the spot.
        if not guesses or (word.endswith("y") and f"{word[:-1]}s" in guesses):
            return None
        if fitting := self._in_a_name(words, at, guesses):
            return fitting
        for guess in guesses:
            if (guess,) in names or guess in GROUPS or guess in phrasebook.OFTEN_MISSPELT:
                return guess
        # The next word may be misspelt too: "balsamik vinager".
        next_guesses = self._speller.guesses(words[at + 1]) if at + 1 < len(words) else ()
        return next((g for g in guesses for other in next_guesses if (g, other) in names), None)

    def _in_a_name(self, words: list[str], at: int, guesses: tuple[str, ...]) -> str | None:
        """The guess that makes a name with its neighbours: "chiken thighs"."""
        before, after = words[max(at - 2, 0) : at], words[at + 1 : at + 3]
        for guess in guesses:
            for start, end, _ in self._matcher.find([*before, guess, *after]):
                if start <= len(before) < end and end - start > 1:
                    return guess
        return None
