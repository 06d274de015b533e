"""Foods that a recipe's title and directions use although its ingredient lines do not list them.

A name counts unless there is a reason to think that it is no new food: it is short for a listed
one, it is the dish being made, it is a verb, or it is only compared with.
"""

import re
import string
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile

from search.foods import vocabulary
from search.foods.lexicon import Food
from search.foods.lines import Line
from search.foods.matcher import Matcher, Mention
from search.foods.phrases import head_of, is_named_only
from search.foods.text import fold, singular
from search.foods.unknown import own_words

# Sentence marks become one token and commas another; digits and the rest only separate words.
_SPACED = bytes(
    byte
    if chr(byte) in string.ascii_lowercase + ",."
    else ord(".")
    if chr(byte) in ";:!?()"
    else 32
    for byte in range(256)
)
_REFERS_BACK = frozenset({"the", "remaining", "reserved", "prepared", "each", "this", "these"})
_BRINGS_IN = frozenset({"with", "over", "on", "alongside", "atop", "in"})
_SERVES = frozenset(
    {"serve", "served", "serving", "accompany", "accompanied", "enjoy", "good", "great", "eat"}
    | {"delicious", "grease", "greased", "dust", "dot", "garnish"}
)
_A_LITTLE = frozenset(
    {"some", "little", "splash", "knob", "pat", "dollop", "spoonful", "dash", "handful", "drizzle"}
    | {"scoop", "regular", "real", "dairy", "cows"}
)
_SEQUENCE = frozenset({"and", "then", "to", "lightly", "gently", "bowl", ",", "or", "will", "not"})
_AFTER_THE_DISH = frozenset({"with", "for", "in", "on", "recipe", "i", "ii", "iii", "iv", ".", ","})
# A recipe named after such a food makes it; one named after a starch or a meat may only use it.
_COOKED_UP = frozenset({"condiment", "sweet", "seasoning", "liquid", "drink", "vegetable"})
_ON_THE_SIDE = ["on", "the", "side"]
_RIBBED = ("pepper", "chili", "celery", "kale", "chard", "collard", "cabbage", "romaine")
_NOT_USED = re.compile(
    r"(?:(?:instead|place|size|consistency|texture|thickness|color|colour|shape|free) of"
    r"|(?:looks?|looking|tastes?|feels?|smells?|sounds?|shaped?|just|much|is|are|be) like"
    r"|as (?:you would|for|if)(?: for| with)?|thick as|rather than|(?:similar|alternative) to"
    r"|resembl\w+|(?:replaces|replacement for|substitute for|in for)|no need for|(?:dont|not) need)"
    r"(?: (?:a|an|the|any|small|large|coarse|fine|thick|thin|soft|softly|wet|heavy|real|very))*$"
)


def _tokens(text: str) -> list[str]:
    plain = fold(text).replace("'", "").replace("&", " and ").replace("-like", " style")
    spaced = plain.encode().translate(_SPACED).decode()
    return spaced.replace(".", " . ").replace(",", " , ").split()


class _Listing:
    """What a recipe's title and lines already account for."""

    def __init__(self, title: list[str], lines: list[Line]) -> None:
        self._title = title
        self._lines = lines
        self._used = [line for line in lines if line.is_ingredient]
        self.needs = {food for line in self._used for need in line.phrase.needs for food in need}
        self.foods = self.needs.union(*[line.phrase.traces for line in self._used])

    @cached_property
    def _named(self) -> set[tuple[Food, str]]:
        return {
            (food, line.phrase.name)
            for line in self._used
            for need in line.phrase.needs
            for food in need
        }

    @cached_property
    def tags(self) -> frozenset[str]:
        return frozenset().union(*[food.tags for food in self.foods])

    @cached_property
    def dish_words(self) -> set[str]:
        headings = " ".join(line.text for line in self._lines if line.is_heading)
        return set(map(singular, self._title + _tokens(headings)))

    @cached_property
    def dish_name(self) -> list[str]:
        """The title up to "with" or "for"."""
        return list(takewhile(lambda word: word not in _AFTER_THE_DISH, self._title))

    @cached_property
    def denied_tags(self) -> set[str]:
        """What a title such as "Vegan bacon" says the dish is without."""
        title = f" {' '.join(self._title)} "
        return {t for said, tags in vocabulary.CLAIMS.items() if f" {said} " in title for t in tags}

    def abbreviates(self, name: list[str], food: Food) -> bool:
        """Whether a name is short for a listed food: "the milk" of a recipe with coconut milk."""
        last = singular(name[-1])
        adds_nothing = food.tags <= self.tags
        for listed, written in self._named:
            known = own_words(listed)
            if last in known and all(singular(word) in known for word in name[:-1]):
                ends = (written, listed.name.lower())
                if adds_nothing or any(last in end[-len(last) - 2 :] for end in ends):
                    return True
            if len(name) == 1 and _is_called(listed, last):
                return True
            if adds_nothing and _are_related(listed, food):
                return True
        return False

    def could_make(self, word: str, food: Food) -> bool:
        if singular(word) in self.dish_words or not food.tags.isdisjoint(self.tags):
            return True
        bases = ("fat", "condiment", "liquid") if food.role in ("condiment", "liquid") else ()
        return any(listed.role in bases or listed.name.endswith("flour") for listed in self.needs)

    def has_the_makings_of(self, sources: list[Food]) -> bool:
        """Whether the lines have the first thing that a food is made from."""
        return any(
            source in listed.holds or source.is_a(listed) or _are_alike(source, listed)
            for source in sources[:1]
            for listed in self.foods
        )


def _are_related(listed: Food, food: Food) -> bool:
    """Whether a food is a kind, a cut or a part of a listed one: the yolks of its eggs."""
    if listed in food.ancestors or (
        food.parent and food.parent is listed.parent and food.role == "protein"
    ):
        return True
    return len(food.entry.made_from) == 1 and not food.holds.isdisjoint((listed, listed.parent))


def _are_alike(one: Food, other: Food) -> bool:
    if one.name.endswith("flour"):
        return other.name.endswith(("flour", "mix", "wrapper"))
    return one.role == other.role == "protein" and "meat" in one.tags & other.tags


def _is_called(food: Food, word: str) -> bool:
    """Whether cooks use the word for any such food: "the meat", "the noodles"."""
    if word in ("meat", "steak", "rib", "bone", "wing"):
        is_an_animal = food.role == "protein" and not food.tags.isdisjoint(("meat", "fish"))
        has_ribs = (
            word == "rib" and food.role == "vegetable" and not own_words(food).isdisjoint(_RIBBED)
        )
        return is_an_animal or has_ribs or food.entry.aisle == "seafood"
    if word in ("pasta", "noodle"):
        return not own_words(food).isdisjoint(("pasta", "noodle", "spaghetti", "gnocchi"))
    if word == "nut":
        return not food.tags.isdisjoint(("peanut", "tree nut")) and food.role == "nut"
    return word in ("stock", "broth") and not own_words(food).isdisjoint(("stock", "bouillon"))


class StepReader:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher

    def unlisted(self, title: str, steps: list[str], lines: list[Line]) -> list[Food]:
        title_tokens = _tokens(title)
        asides = [line.text for line in lines if not line.is_ingredient]
        tokens = [".", *title_tokens, ".", *_tokens(" . ".join([*steps, *asides])), ".", "."]
        listing = _Listing(title_tokens, lines)
        known = listing.foods.union(*[food.ancestors for food in listing.needs])
        found = []
        names = self._matcher.lexicon.names
        mentions = self._matcher.find(tokens)
        for at, mention in enumerate(mentions):
            if mention.food in known or _only_classes(tokens, mentions, at):
                continue
            if names.get(tuple(tokens[mention.start : mention.end + 1])) in known:
                continue  # the "crab" of "crab apple jelly"
            for food in self._new_foods(tokens, mention, listing):
                if food not in known:
                    known.add(food)
                    found.append(food)
        return found

    def _new_foods(self, tokens: list[str], mention: Mention, listing: _Listing) -> Iterator[Food]:
        start, end, food = mention
        if _is_unused(tokens, start, end):
            return
        if _is_brought_in(tokens, start, end):
            yield food
        elif listing.abbreviates(tokens[start:end], food):
            return
        elif not self._is_the_dish(tokens[start:end], food, listing):
            yield food
        elif end - start > 1:
            # A "peanut sauce" made here still has peanuts.
            for first, last, inner in self._matcher.find(tokens[start : end - 1]):
                within = Mention(start + first, start + last, inner)
                if tokens[within.start] not in vocabulary.VERBS:
                    yield from self._new_foods(tokens, within, listing)

    def _is_the_dish(self, name: list[str], food: Food, listing: _Listing) -> bool:
        last = name[-1]
        if len(name) == 1 and last in vocabulary.MADE_IN_STEPS:
            return last not in vocabulary.BOUGHT_UNLESS_MADE or listing.could_make(last, food)
        if (*name[:-1], singular(last)) in vocabulary.MADE_IN_STEPS_PHRASES:
            return True
        is_titled = singular(last) in listing.dish_words
        if is_titled and not listing.denied_tags.isdisjoint(food.tags):
            return True
        is_a_dish = last in vocabulary.MADE_IN_STEPS or last in vocabulary.MADE_OR_BOUGHT
        kind = next((kind for kind in (food, *food.ancestors) if kind.entry.made_from), food)
        sources = self._matcher.lexicon.referred(kind, kind.entry.made_from)
        is_the_title = listing.dish_name[-len(name) :] == name
        is_cooked_up = len(sources) > 1 and (
            food.role in _COOKED_UP or name[0] in vocabulary.CLAIMS
        )
        if is_the_title and (is_a_dish or is_cooked_up):
            return True
        may_be_made = is_titled or (is_a_dish and last not in ("sauce", "paste"))
        return (
            may_be_made and (len(sources) > 1 or is_a_dish) and listing.has_the_makings_of(sources)
        )


def _only_classes(tokens: list[str], mentions: list[Mention], at: int) -> bool:
    """Whether a name only says what form the one before it has: "tuna steak"."""
    if not at or mentions[at - 1].end != mentions[at].start:
        return False
    return head_of(tokens, mentions[at - 1 : at + 1]) is not mentions[at]


def _is_unused(tokens: list[str], start: int, end: int) -> bool:
    if end - start == 1 and tokens[start] in vocabulary.VERBS:
        before, after = tokens[start - 1], tokens[end]
        if after in ("can", "may", "is", "makes", "works") or tokens[end : end + 3] == _ON_THE_SIDE:
            return False
        is_followed = after not in (".", ",", "and", "or")
        opens = before in _SEQUENCE and is_followed
        if (before == "." and start > 1) or opens or after in ("the", "it", "them"):
            return True
    if is_named_only(tokens, start, end):
        return True
    if tokens[start].startswith("crust") and tokens[start - 1] in ("a", "brown", "nice", "golden"):
        return tokens[start - 2] not in ("in", "into")
    return bool(_NOT_USED.search(" ".join(tokens[max(start - 6, 0) : start])))


def _is_brought_in(tokens: list[str], start: int, end: int) -> bool:
    """Whether the sentence adds the food: "serve with bread", "butter a dish", "a little milk"."""
    word = tokens[start]
    is_a_verb = tokens[start - 1] in (".", "lightly", "generously") or tokens[start - 2] == "grease"
    if word in ("butter", "flour") and is_a_verb and tokens[end] in ("a", "an", "the", "and"):
        return True
    before = tokens[max(start - 9, 0) : start]
    while "." in before:
        before = before[before.index(".") + 1 :]
    if not _REFERS_BACK.isdisjoint(before[-2:]):
        return False
    if end - start == 1 and word in vocabulary.MADE_IN_STEPS:
        if word not in vocabulary.SERVED_BESIDE:
            return False
    elif word not in vocabulary.MADE_OR_BOUGHT and not _A_LITTLE.isdisjoint(before[-2:]):
        return True
    return not (_BRINGS_IN.isdisjoint(before[-4:]) or _SERVES.isdisjoint(before))
