"""The ingredient lines that were not understood among the recipes being added."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator

from search.foods.lines import LineReader
from search.recipe import Recipe

SAMPLE_SIZE = 2_000
_SHOWN = 10
_LONGEST_SHOWN = 80


class Unread:
    """Keeps an even sample, so that a huge source is not read through twice."""

    def __init__(self, size: int = SAMPLE_SIZE) -> None:
        self._size, self._seen = size, 0
        self._sample: list[list[str]] = []
        self._chance = random.Random(0)

    def watching(self, recipes: Iterable[Recipe]) -> Iterator[Recipe]:
        for recipe in recipes:
            self._seen += 1
            if len(self._sample) < self._size:
                self._sample.append(recipe.ingredients)
            elif (at := self._chance.randrange(self._seen)) < self._size:
                self._sample[at] = recipe.ingredients
            yield recipe

    def report(self, reader: LineReader) -> Iterator[str]:
        # Counted by the unknown words, as "1 cup zorblax" and "2 cups zorblax" have one cure.
        counts: Counter[str] = Counter()
        examples: dict[str, str] = {}
        withheld = 0
        for lines in map(reader.read_all, self._sample):
            unread = {
                " ".join(line.phrase.unknown_words) or line.text: line.text
                for line in lines
                if not line.understood
            }
            withheld += bool(unread)
            counts.update(unread.keys())
            for words, text in unread.items():
                examples.setdefault(words, text)
        if not withheld:
            return
        among = f"{len(self._sample):,}" + " sampled" * (self._seen > self._size)
        yield (
            f"Lines not understood, in {withheld:,} of {among} recipes. Those recipes are "
            "withheld from people with a diet or an allergy. The commonest:"
        )
        for words, count in counts.most_common(_SHOWN):
            yield f"{count:>6} × {examples[words][:_LONGEST_SHOWN]}"
