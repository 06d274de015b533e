"""Finds foods' names among words, for messages and recipes alike."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from spacy.matcher import PhraseMatcher
from spacy.tokens import Doc
from spacy.vocab import Vocab

from search.foods.lexicon import Food, Lexicon


class Mention(NamedTuple):
    start: int
    end: int
    food: Food


class Matcher:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        # Only spellings are compared, so a language's tokenizer and word flags would be wasted.
        self._vocab = Vocab()
        self.words = {word: word for name in lexicon.names for word in name}
        hashes = {word: self._vocab[word].orth for word in self.words}
        self._phrases = PhraseMatcher(self._vocab)
        patterns = [tuple(hashes[word] for word in name) for name in lexicon.names]
        self._phrases.add("food", patterns)  # type: ignore[arg-type]
        self._first_words = frozenset(name[0] for name in lexicon.names)
        self._neighbours = frozenset(pair for name in lexicon.names for pair in pairwise(name))
        self._in_run = lru_cache(50_000)(self._match)

    def find(self, tokens: Sequence[str]) -> list[Mention]:
        """Names that do not overlap, in order. The longer wins, then the later: the head noun."""
        # A name cannot span two words that are neighbours in no name, so the text falls into short
        # runs. Those recur, and spaCy sees each once, and never a word outside the lexicon.
        found = []
        first_words, neighbours = self._first_words, self._neighbours
        end, count = 0, len(tokens)
        for start in [at for at, token in enumerate(tokens) if token in first_words]:
            if start < end:
                continue
            end = start + 1
            while end < count and (tokens[end - 1], tokens[end]) in neighbours:
                end += 1
            for first, last, food in self._in_run(tuple(tokens[start:end])):
                found.append(Mention(start + first, start + last, food))
        return found

    def _match(self, run: tuple[str, ...]) -> list[Mention]:
        matches = self._phrases(Doc(self._vocab, words=list(run)))
        spans = sorted(((end - start, start) for _, start, end in matches), reverse=True)
        taken = bytearray(len(run))
        found = []
        for length, start in spans:
            end = start + length
            if not (taken[start] or taken[end - 1]):
                taken[start:end] = b"\1" * length
                found.append(Mention(start, end, self.lexicon.names[run[start:end]]))
        return sorted(found)
