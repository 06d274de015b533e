"""The label that a person means by everyday words."""

from collections.abc import Iterable
from functools import cached_property, lru_cache

from search.foods.spelling import Speller
from search.foods.text import plural, singular, words

Stems = tuple[str, ...]
Meanings = Iterable[tuple[str, str]]

_FILLER = frozenset({"recipe", "dish", "food", "cuisine", "cooking", "style", "some", "something"})


def stems(text: str) -> Stems:
    return tuple(map(singular, words(text)))


def _table(meanings: Meanings) -> dict[Stems, str]:
    """A phrase keeps its first meaning."""
    return {key: label for phrase, label in reversed(list(meanings)) if (key := stems(phrase))}


class Names:
    def __init__(self, meanings: Meanings, if_asked: Meanings = ()) -> None:
        """Takes (phrase, label) pairs. `if_asked` count only where a label is expected."""
        self._labels = _table(meanings)
        self._every = _table(if_asked) | self._labels
        self._known = {word for phrase in self._every for word in phrase} | _FILLER
        self.as_tag = lru_cache(4096)(self._as_tag)

    def exactly(self, text: str) -> str | None:
        return self._labels.get(stems(text))

    def loosely(self, text: str) -> str | None:
        """Allows for slips of the finger, and for "Thai food" and "soup recipes"."""
        mended = tuple(map(self._mended, words(text)))
        bare = tuple(word for word in mended if word not in _FILLER)
        return self._every.get(mended) or self._every.get(bare)

    def _as_tag(self, tag: str) -> str | None:
        phrase = stems(tag)
        bare = tuple(word for word in phrase if word not in ("recipe", "cuisine"))
        return self._labels.get(phrase) or self._labels.get(bare)

    @cached_property
    def _speller(self) -> Speller:
        return Speller(self._known | set(map(plural, self._known)))

    def _mended(self, word: str) -> str:
        if singular(word) in self._known:
            return singular(word)
        return singular(next(iter(self._speller.guesses(word)), word))
