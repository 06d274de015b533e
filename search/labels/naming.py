"""The label that a person means by everyday words."""

from collections.abc import Iterable

from search.foods.spelling import Speller
from search.foods.text import plural, singular, words

Stems = tuple[str, ...]

_FILLER = frozenset({"recipe", "dish", "food", "cuisine", "cooking", "style", "some", "something"})


def stems(text: str) -> Stems:
    return tuple(map(singular, words(text)))


class Names:
    def __init__(self, meanings: Iterable[tuple[str, str]]) -> None:
        """Takes (phrase, label) pairs. A phrase keeps its first meaning."""
        self._labels: dict[Stems, str] = {}
        for phrase, label in meanings:
            self._labels.setdefault(stems(phrase), label)
        self._labels.pop((), None)
        known = {word for phrase in self._labels for word in phrase}
        self._known = known | _FILLER
        self._speller = Speller(known | set(map(plural, known)))

    def exactly(self, text: str) -> str | None:
        return self._labels.get(stems(text))

    def loosely(self, text: str) -> str | None:
        """Allows for slips of the finger, and for "Thai food" and "soup recipes"."""
        mended = tuple(map(self._mended, words(text)))
        bare = tuple(word for word in mended if word not in _FILLER)
        return self._labels.get(mended) or self._labels.get(bare)

    def _mended(self, word: str) -> str:
        if singular(word) in self._known:
            return singular(word)
        return singular(next(iter(self._speller.guesses(word)), word))
