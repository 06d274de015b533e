"""What is known of a recipe when it is labelled."""

import re
import string
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from search.foods.lexicon import Food
from search.labels.naming import Stems, stems

_IDIOM = re.compile(
    r"melt.in.(?:your|the).mouth|to.die.for|(?:made.)?from.scratch|in.a.(?:jar|mug|cup|bag)\b"
    r"|all.in.one|for.(?:two|one|a.crowd)\b|\b[ivx]+$|\brecipe\b|\b\w+.style\b",
    re.I,
)
_ASIDE = re.compile(r"[(\[:;|]| [-–—]+ |--|—")
_ACCOMPANIMENT = re.compile(
    r" (?:with|w/|in(?! (?:a blanket|the hole))|on|over|for|from|using|without|a la|à la|al|alla)"
    r"(?: |(?<=/))",
    re.I,
)
_NOT_LETTERS = (string.punctuation + string.digits).encode()
_ONLY_LETTERS = bytes.maketrans(_NOT_LETTERS, b" " * len(_NOT_LETTERS))
_LONGEST_TITLE, _LONGEST_STEPS = 200, 4000


def plain_words(text: str) -> list[str]:
    """Far quicker than `words`, and good enough for the steps."""
    return text.encode(errors="ignore").translate(_ONLY_LETTERS).decode().split()


class Evidence:
    def __init__(
        self, title: str, steps: str, tags: list[str], shares: dict[Food, float], wetness: float
    ) -> None:
        """`shares` are of the weight without water and stock; `wetness` is theirs, of it all."""
        self.tags, self.shares, self.wetness, self.steps = tags, shares, wetness, steps
        title = title[:_LONGEST_TITLE]
        self.title = stems(title)
        # What the title calls the dish, then its asides: "Doro wat (chicken stew)".
        self.headings = [
            stems(_ACCOMPANIMENT.split(part, 1)[0]) for part in _ASIDE.split(_IDIOM.sub("", title))
        ]
        self.roles: dict[str, float] = defaultdict(float)
        # The share of each food together with its kinds.
        self.families: dict[Food, float] = {}
        for food, share in shares.items():
            self.roles[food.role] += share
            for family in (food, *food.ancestors):
                self.families[family] = self.families.get(family, 0) + share

    def share_of(self, foods: frozenset[Food]) -> float:
        return sum(self.families[food] for food in foods.intersection(self.families))

    @cached_property
    def step_words(self) -> list[str]:
        # The end of the steps says most: how it is served.
        return plain_words(self.steps[-_LONGEST_STEPS:])


class Phrasebook[Meaning]:
    """Finds phrases among a title's words."""

    def __init__(self, meanings: Iterable[tuple[str, Meaning]]) -> None:
        self._meanings: dict[Stems, list[Meaning]] = {}
        self._longest: dict[str, int] = {}
        for text, meaning in meanings:
            if phrase := stems(text):
                self._meanings.setdefault(phrase, []).append(meaning)
                self._longest[phrase[-1]] = max(self._longest.get(phrase[-1], 0), len(phrase))

    def __len__(self) -> int:
        return len(self._meanings)

    def ending(self, words: Stems, end: int) -> Iterator[tuple[int, list[Meaning]]]:
        """The start and meanings of each phrase that ends there, longest first."""
        if longest := self._longest.get(words[end - 1]):
            for start in range(max(end - longest, 0), end):
                if meanings := self._meanings.get(words[start:end]):
                    yield start, meanings

    def within(self, words: Stems) -> list[Meaning]:
        return [
            meaning
            for end, word in enumerate(words, 1)
            if word in self._longest
            for _, meanings in self.ending(words, end)
            for meaning in meanings
        ]
