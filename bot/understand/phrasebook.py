"""The words and phrasings in data/, ready to look up."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from search.foods import vocabulary

_DATA = Path(__file__).with_name("data")
_GAP = "_"
_SHARED = re.compile(r"\{([a-z]+)\}")
_CHOICE = re.compile(r"\(([^()]*)\)")


@cache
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
LISTED_SLIPS = _listed("listed_slips")
OFTEN_MISSPELT = _listed("often_misspelt")
OFTEN_MISSPELT_PAIRS = [pair.split() for pair in _WORDS["often_misspelt_pairs"].split(",")]
FIRST_NAMES = _listed("first_names")
COLOURS = _listed("colours")
AFTER_IS = _listed("after_is")
AFTER_HAS = _listed("after_has")
CARRIERS = _listed("carriers")
AMBIGUOUS: dict[str, list[str]] = vocabulary.AMBIGUOUS | _WORDS["ambiguous"]
SHORTHAND: dict[str, str] = _WORDS["shorthand"]
STORAGE: dict[str, str] = _WORDS["storage"]
ALLERGEN_NAMES: dict[str, str] = _WORDS["allergen_names"]
GRAMMAR = PREPOSITIONS | VERBS | PEOPLE | (UNREAL - CHATTER) | QUESTION_OPENERS | NEGATIONS


def pattern_words() -> list[str]:
    tables = (*load("commands").values(), *load("senses").values())
    return re.findall("[a-z]{4,}", " ".join(lines for table in tables for lines in table.values()))


def any_line(lines: str, shared: dict[str, str]) -> str:
    """One regular expression for whole words that match any line; only "<<...>>" captures."""
    either = "|".join(lines.strip().splitlines())
    while _SHARED.search(either):
        either = _SHARED.sub(lambda match: shared[match[1]], either)
    either = re.sub(r"\((?!\?)", "(?:", either).replace("<<", "(").replace(">>", ")")
    return rf"(?<![^ ])(?:{either})(?![^ ])"


@dataclass(slots=True)
class Cue:
    """What a phrase says. Its fields are the tables of cues.toml."""

    before: str = ""
    after: str = ""
    wish: str = ""
    diet: str = ""
    condition: str = ""
    other: str = ""


# What is left of a phrase: its parts, each a choice of wordings, and the table and key it is under.
_Parts = tuple[tuple[tuple[str, ...], ...], ...]
_Tail = tuple[_Parts, str, str]


def _steps(parts: _Parts) -> Iterator[tuple[str, _Parts]]:
    """Each word that can come next and what follows it; no word where the phrase can end."""
    if not parts:
        yield "", ()
    for wording in parts[0] if parts else ():
        if wording:
            yield wording[0], ((wording[1:],), *parts[1:])
        else:
            yield from _steps(parts[1:])


class _Node:
    """A trie that grows as it is walked: spelling out every phrase would delay the first reply."""

    def __init__(self, tails: list[_Tail]) -> None:
        self._tails = tails

    @cached_property
    def next(self) -> dict[str, _Node]:
        following = defaultdict(list)
        for parts, table, meaning in self._tails:
            for word, rest in _steps(parts):
                following[word].append((rest, table, meaning))
        return {word: _Node(tails) for word, tails in following.items()}

    @cached_property
    def cue(self) -> Cue | None:
        ended = self.next.get("")
        return Cue(**{table: meaning for _, table, meaning in ended._tails}) if ended else None


class Cues:
    def __init__(self) -> None:
        self.words: set[str] = set()
        tables, tails = dict(load("cues")), []
        shared = tables.pop("shared")
        for table, meanings in tables.items():
            for meaning, written in meanings.items():
                patterns = written.format_map(shared)
                self.words.update(re.findall(r"[^\s()|;]+", patterns))
                for pattern in filter(str.strip, re.split("[;\n]", patterns)):
                    parts = tuple(
                        tuple(tuple(wording.split()) for wording in part.split("|"))
                        for part in _CHOICE.split(pattern)
                        if part.strip()
                    )
                    tails.append((parts, table, meaning))
        self._root = _Node(tails)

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
