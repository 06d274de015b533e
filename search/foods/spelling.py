"""Guesses at misspelt words. A real English word is never a misspelling."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

_SHORTEST, _LONGEST = 4, 24
_ALLOWS_TWO_SLIPS = 7
# Occurrences in the dictionary's corpus of film subtitles: "headache" is above, "sorrel" below.
_EVERYDAY = 2_000
_SOUNDS_ALIKE = str.maketrans("kqszaeiouy", "ccccaaaaaa")


@cache
def english() -> Mapping[str, int]:
    """How often each English word is used."""
    from spellchecker import SpellChecker  # noqa: PLC0415 - slow, and many messages never need it

    return SpellChecker().word_frequency.dictionary


def is_english(word: str) -> bool:
    return word in english()


def is_everyday(word: str) -> bool:
    return english().get(word, 0) >= _EVERYDAY


def _initial(word: str) -> str:
    return word[0].translate(_SOUNDS_ALIKE)


class Speller:
    def __init__(self, words: Iterable[str]) -> None:
        # People seldom get a word's first sound wrong, and guesses that change it are mostly bad.
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for word in sorted(words):
            self._by_initial[_initial(word)].append(word)
        self.guesses = lru_cache(10_000)(self._guesses)

    def _guesses(self, word: str) -> tuple[str, ...]:
        """The known words that this may be a slip for, likeliest first."""
        if not (_SHORTEST <= len(word) <= _LONGEST and word.isalpha()):
            return ()
        near = process.extract(
            word,
            self._by_initial.get(_initial(word), ()),
            scorer=OSA.distance,
            score_cutoff=2 if len(word) >= _ALLOWS_TWO_SLIPS else 1,
            limit=None,
        )
        # Asked last, so that most messages never wait for the dictionary.
        if not near or is_english(word):
            return ()
        ranked = sorted(
            (slips, len(set(word) ^ set(known)), -english().get(known, 0), known)
            for known, slips, _ in near
            # Two extra letters make another word: "Blinkit" is no blini.
            if len(known) > len(word) - 2 or len(known) >= _ALLOWS_TWO_SLIPS
        )
        return tuple(known for *_, known in ranked)
