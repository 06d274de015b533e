"""The words and phrasings in data/, ready to look up."""

import re
import tomllib
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from search.foods import vocabulary

_DATA = Path(__file__).with_name("data")
_GAP = "_"
_CHOICE = re.compile(r"\(([^()]*)\)")


def load(name: str) -> dict[str, Any]:
    return tomllib.loads((_DATA / f"{name}.toml").read_text(encoding="utf-8"))


_WORDS = load("words")


def _listed(name: str) -> frozenset[str]:
    return frozenset(_WORDS[name].split())


ADVERBS = _listed("adverbs")
CHATTER = _listed("chatter") | _listed("politeness") | ADVERBS
POLITENESS = _listed("politeness")
DESCRIPTIONS = _listed("descriptions")
PREPOSITIONS = _listed("prepositions")
VERBS = _listed("verbs")
PEOPLE = _listed("people")
PRONOUNS = _listed("pronouns")
UNREAL = _listed("unreal")
QUESTION_OPENERS = _listed("question_openers")
NEGATIONS = _listed("negations")
THINGS = _listed("things")
OTHER_ALLERGENS = _listed("other_allergens")
DISHES_FIRST = _listed("dishes_first")
DIET_KEEPING = _listed("diet_keeping")
DIET_AFTER = _listed("diet_after")
DIET_ENDINGS = _listed("diet_endings")
DIET_WISHES = _listed("diet_wishes")
GUESTS = _listed("guests")
MORE = _listed("more")
OURS = _listed("ours")
OTHERS = _listed("others")
HOUSEHOLD = _listed("household")
PETS = _listed("pets")
DOUBLE_MEANINGS = _listed("double_meanings")
KITCHEN = _listed("kitchen")
NOT_OWNING = _listed("not_owning")
HEADINGS = _listed("headings")
MEALS = _listed("meals")
REQUESTS = _listed("requests")
NOT_REQUESTS = _listed("not_requests")
TWO_FOODS = frozenset(pair.strip() for pair in _WORDS["two_foods"].split(","))
OFTEN_MISSPELT = _listed("often_misspelt")
AMBIGUOUS: dict[str, list[str]] = vocabulary.AMBIGUOUS | _WORDS["ambiguous"]
SHORTHAND: dict[str, str] = _WORDS["shorthand"]
STORAGE: dict[str, str] = _WORDS["storage"]
ALLERGEN_NAMES: dict[str, str] = _WORDS["allergen_names"]
GRAMMAR = PREPOSITIONS | VERBS | PEOPLE | UNREAL | QUESTION_OPENERS | NEGATIONS


@dataclass(slots=True)
class Cue:
    """What a phrase says. Its fields are the tables of cues.toml."""

    before: str = ""
    after: str = ""
    wish: str = ""
    diet: str = ""
    condition: str = ""
    other: str = ""


@dataclass(slots=True, eq=False)
class _Node:
    next: dict[str, "_Node"] = field(default_factory=dict)
    cue: Cue | None = None


def _spelt_out(pattern: str) -> Iterator[list[str]]:
    """Every phrase that "(ran|run|) out of" stands for."""
    for choice in product(*(part.split("|") for part in _CHOICE.split(pattern))):
        if phrase := "".join(choice).split():
            yield phrase


class Cues:
    def __init__(self) -> None:
        self._root = _Node()
        self.words: set[str] = set()
        tables = load("cues")
        shared = tables.pop("shared")
        for table, meanings in tables.items():
            for meaning, patterns in meanings.items():
                for pattern in re.split("[;\n]", patterns.format_map(shared)):
                    for phrase in _spelt_out(pattern):
                        setattr(self._add(phrase), table, meaning)

    def _add(self, phrase: list[str]) -> Cue:
        self.words.update(phrase)
        node = self._root
        for word in phrase:
            node = node.next.get(word) or node.next.setdefault(word, _Node())
        node.cue = node.cue or Cue()
        return node.cue

    def at(self, words: Sequence[str], start: int, fixed: Container[int]) -> list[tuple[int, Cue]]:
        """The phrases that begin here and their ends, longest first.

        Adverbs may interrupt them, and a gap takes any words but those at the `fixed` places.
        """
        first = self._root.next.get(words[start])
        if not first:
            return []
        nodes = [first]
        found = [(start + 1, first.cue)] if first.cue else []
        for at in range(start + 1, min(start + 12, len(words))):
            word = ":" if words[at] == "-" else words[at]
            reached = [node.next[word] for node in nodes if word in node.next]
            if at not in fixed:
                reached += [node.next[_GAP] for node in nodes if _GAP in node.next]
            found += [(at + 1, node.cue) for node in reached if node.cue][:1]
            nodes = list(dict.fromkeys(reached + nodes)) if word in ADVERBS else reached
            if not nodes:
                break
        return found[::-1]


@cache
def cues() -> Cues:
    return Cues()
