"""Foods that a recipe's title and directions use although its ingredient lines do not list them."""

import re
from collections.abc import Iterator

from search.foods import vocabulary
from search.foods.lexicon import Food
from search.foods.lines import Line
from search.foods.matcher import Matcher, Mention
from search.foods.phrases import head_of, is_named_only
from search.foods.text import fold, singular

_TOKEN = re.compile(r"[a-z]+|[.,;:!()]")
_SENTENCE_MARKS = frozenset(".;:!(")
_REFERS_BACK = frozenset({"the", "remaining", "reserved", "prepared", "your", "each", "this", "of"})
_ADDS = frozenset({"with", "over", "on", "alongside", "atop"})
_SERVES = frozenset({"serve", "served", "serving", "accompany", "accompanied", "enjoy", "good"})
_COATS = frozenset({"grease", "greased", "brush", "dust", "dot", "garnish"})
_SEQUENCE = frozenset({"and", "then", "to", "lightly", "generously", "gently", "bowl", ","})
# A title with one of these names foods that the dish only imitates.
_IMITATES = re.compile(r"\b(?:veg|mock|faux|fake|free|no|not|for|\w+less)")


class StepReader:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher

    def unlisted(self, title: str, steps: list[str], lines: list[Line]) -> list[Food]:
        listed = [
            food
            for line in lines
            if line.is_ingredient
            for foods in (*line.phrase.needs, line.phrase.traces)
            for food in foods
        ]
        folded_title = fold(title).replace("'", "")
        text = fold(" . ".join(steps)).replace("'", "").replace("&", " and ")
        title_tokens = _TOKEN.findall(folded_title)
        tokens = [*title_tokens, ".", *_TOKEN.findall(text), "."]
        is_listed = {kind for food in listed for kind in (food, *food.ancestors)}
        short_forms: set[str] | None = None
        found: dict[Food, None] = {}
        for mention, is_modifier in self._mentions(tokens):
            food = mention.food
            if food in is_listed or food in found or is_named_only(tokens, mention.start, mention.end):
                continue
            word = tokens[mention.end - 1]
            is_one_word = mention.end - mention.start == 1
            if is_one_word and word in vocabulary.VERBS and _starts_a_clause(tokens, mention):
                continue
            if short_forms is None:
                short_forms = _short_forms(lines)
            if not _is_added(tokens, mention):
                if all(singular(w) in short_forms for w in tokens[mention.start : mention.end]):
                    continue  # "the milk" of a recipe with coconut milk
                is_prepared = bool(food.entry.made_from) and food.role != "protein"
                if (is_prepared and word in title_tokens) or _is_the_dish(tokens, mention):
                    continue
                if word in title_tokens and _IMITATES.search(folded_title):
                    continue
                if (
                    is_one_word
                    and word in vocabulary.FORMS
                    or any(k in listed for k in food.ancestors)
                ):
                    continue
                if is_modifier and mention.start > len(title_tokens) and word in title_tokens:
                    continue
            found[food] = None
        return list(found)

    def _mentions(self, tokens: list[str]) -> Iterator[tuple[Mention, bool]]:
        """Each name, and whether it only describes the next one."""
        mentions = self._matcher.find(tokens)
        for at, mention in enumerate(mentions):
            if at and mentions[at - 1].end == mention.start:
                pair = mentions[at - 1 : at + 1]
                if head_of(tokens, pair) is not mention:
                    continue
            yield mention, at + 1 < len(mentions) and mentions[at + 1].start == mention.end


def _short_forms(lines: list[Line]) -> set[str]:
    forms = set()
    for line in lines:
        if line.is_ingredient or line.is_heading:
            forms.update(_TOKEN.findall(fold(line.text).replace("'", "")))
        for need in line.phrase.needs:
            for food in need:
                forms.update(fold(food.name).split())
                if food.role == "protein":
                    forms.add("meat")
                elif food.role == "nut":
                    forms.add("nut")
                elif food.entry.aisle == "grains and pasta":
                    forms.update(("pasta", "noodle"))
                elif food.role == "liquid" and "stock" in food.name:
                    forms.add("broth")
    return {singular(form) for form in forms}


def _starts_a_clause(tokens: list[str], mention: Mention) -> bool:
    before = tokens[mention.start - 1]
    is_followed = tokens[mention.end] not in _SENTENCE_MARKS and tokens[mention.end] != ","
    return before in _SENTENCE_MARKS or (before in _SEQUENCE and is_followed)


def _is_the_dish(tokens: list[str], mention: Mention) -> bool:
    return tokens[mention.end - 1] in vocabulary.MADE_IN_STEPS and (
        mention.end - mention.start == 1 or tokens[mention.start - 1] in _REFERS_BACK
    )


def _is_added(tokens: list[str], mention: Mention) -> bool:
    """Whether the sentence brings the food in: "serve with bread", "butter a dish"."""
    start = mention.start
    if tokens[start] in ("butter", "flour") and tokens[mention.end] in ("a", "an", "the", "and"):
        if tokens[start - 1] in _SENTENCE_MARKS or tokens[start - 1] in ("lightly", "generously"):
            return True
    before = tokens[max(start - 9, 0) : start]
    while "." in before:
        before = before[before.index(".") + 1 :]
    if _REFERS_BACK.intersection(before[-2:]) - {"of"} or not _ADDS.intersection(before[-4:]):
        return False
    if tokens[start] in vocabulary.MADE_IN_STEPS and tokens[start] not in vocabulary.SERVED_BESIDE:
        return False
    return bool(_SERVES.intersection(before) or _COATS.intersection(before))
