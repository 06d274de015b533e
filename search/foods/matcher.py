"""Finds foods' names among words. Messages and recipes share it, so they agree on what a food is."""

from collections.abc import Sequence
from typing import NamedTuple

import spacy
from spacy.matcher import PhraseMatcher
from spacy.tokens import Doc

from search.foods.lexicon import Food, Lexicon

_OTHER_WORD = "_"


class Mention(NamedTuple):
    start: int
    end: int
    food: Food


class Matcher:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._vocab = spacy.blank("en").vocab
        # Only spellings are compared, so shapes and stop-word flags would be wasted work.
        self._vocab.lex_attr_getters = {}
        self.words = {word: word for name in lexicon.names for word in name}
        hashes = {word: self._vocab[word].orth for word in (*self.words, _OTHER_WORD)}
        self._phrases = PhraseMatcher(self._vocab)
        patterns = [tuple(hashes[word] for word in name) for name in lexicon.names]
        self._phrases.add("food", patterns)  # type: ignore[arg-type]

    def find(self, tokens: Sequence[str]) -> list[Mention]:
        """Names that do not overlap, in order. The longer wins, then the later: the head noun."""
        # Masking other words keeps spaCy's vocabulary from growing with whatever people type.
        known = self.words.get
        doc = Doc(self._vocab, words=[known(token, _OTHER_WORD) for token in tokens])
        spans = sorted(((end - start, start) for _, start, end in self._phrases(doc)), reverse=True)
        taken = bytearray(len(tokens))
        found = []
        for length, start in spans:
            end = start + length
            if not (taken[start] or taken[end - 1]):
                taken[start:end] = b"\1" * length
                found.append(Mention(start, end, self.lexicon.names[tuple(tokens[start:end])]))
        found.sort()
        return found
