"""Splits a phrase at its commas, brackets and conjunctions, and tells its body from its remarks."""

from dataclasses import dataclass

from search.foods import vocabulary
from search.foods.lexicon import Food
from search.foods.matcher import Mention
from search.foods.units import UNIT_BY_NAME

_JOINERS = {"or": "or", "/": "or", "and": "and", "+": "and", ",": ",", ";": ","}
_BREAKS = frozenset({*_JOINERS, *"()[]:*", *vocabulary.REMARK_OPENERS})


@dataclass(slots=True)
class Part:
    """A run of words between joiners."""

    joiner: str
    is_remark: bool
    start: int
    end: int
    mentions: list[Mention]
    food: Food | None = None
    # Inside brackets.
    is_aside: bool = False


def split(tokens: list[str], mentions: list[Mention], named: set[int]) -> list[Part]:
    """`named` are the positions inside a name, where "and" or "of" joins nothing."""
    if _BREAKS.isdisjoint(tokens):
        return [Part("", False, 0, len(tokens), mentions)] if tokens else []
    starts = {mention.start: mention for mention in mentions}
    part = Part("", False, 0, 0, [])
    parts = [part]
    depth = 0
    in_remark = has_food = False
    for at, token in enumerate(tokens):
        has_food = has_food or (token in _BREAKS and _ends_in_equipment(tokens, part))
        is_word = token in vocabulary.REMARK_OPENERS and not has_food
        if at in named or token not in _BREAKS or is_word:
            part.end = at + 1
            if at in starts:
                part.mentions.append(starts[at])
                has_food = has_food or not part.is_remark
            continue
        joiner = _JOINERS.get(token, "")
        if token in "([":
            depth += 1
            is_remark = True
        elif token in ")]":
            depth = max(depth - 1, 0)
            is_remark = in_remark or depth > 0 or has_food
        elif joiner:
            # "(or margarine)" offers an alternative; "cored and sliced" does not.
            offers = token == "or" and part.start == part.end and has_food and not in_remark
            offers = offers and (not depth or tokens[at - 1] in "([" or not parts[-2].is_remark)
            is_remark = (in_remark or (depth > 0 and part.is_remark)) and not offers
        else:
            in_remark = in_remark or (has_food and depth == 0)
            is_remark = has_food or depth > 0
        part = Part(joiner, is_remark, at + 1, at + 1, [], None, depth > 0)
        parts.append(part)
    parts = [part for part in parts if part.start < part.end]
    _close_at_comma(tokens, parts)
    return parts


def _ends_in_equipment(tokens: list[str], part: Part) -> bool:
    last = tokens[part.end - 1] if part.start < part.end else ""
    return last in vocabulary.EQUIPMENT and last not in UNIT_BY_NAME and not part.is_remark


def _close_at_comma(tokens: list[str], parts: list[Part]) -> None:
    """Once the food is named, a comma opens a remark unless a bare list of foods goes on."""
    has_food = closed = False
    for part in parts:
        if has_food and not part.is_remark:
            if (part.joiner == "," or part.is_aside) and not _is_an_item(tokens, part):
                closed = closed or part.joiner == ","
                part.is_remark = part.joiner == "," or not part.mentions
            elif closed:
                part.is_remark = not (part.joiner == "or" and _is_an_item(tokens, part))
            elif _is_of_the_food(tokens, part):
                part.is_remark = True
        is_named = bool(part.mentions) or _ends_in_equipment(tokens, part)
        has_food = has_food or (is_named and not part.is_remark)


def _is_an_item(tokens: list[str], part: Part) -> bool:
    if not part.mentions or _is_of_the_food(tokens, part):
        return False
    before = tokens[part.start : part.mentions[0].start]
    described = [word for word in before if word.isalpha() and word not in UNIT_BY_NAME]
    ends_in_food = part.mentions[-1].end == part.end or part.joiner == "or"
    return ends_in_food and len(described) <= (3 if part.joiner == "or" else 2)


def _is_of_the_food(tokens: list[str], part: Part) -> bool:
    """Whether all that it names is a piece of the food before it: "1 lemon, zest and juice"."""
    return bool(part.mentions) and all(
        mention.end - mention.start == 1
        and tokens[mention.start] in vocabulary.PARTS
        and (part.joiner != "or" or tokens[mention.start] not in ("oil", "syrup", "fat"))
        and not (tokens[mention.start] == "oil" and part.end - part.start == 1)
        for mention in part.mentions
    )


def group(body: list[Part]) -> tuple[tuple[Food, ...], ...]:
    """One entry per ingredient; any food within an entry will do."""
    needs: list[list[Food]] = []
    joiner = ""
    for at, part in enumerate(body):
        joiner = part.joiner if joiner in ("", ",") else joiner
        if not part.food:
            joiner = joiner if needs else ""
            continue
        if joiner == ",":
            joiner = next((other.joiner for other in body[at:] if other.joiner != ","), "and")
        if needs and needs[-1][-1].is_a(part.food) and joiner != "or":
            pass  # "cheddar, shredded cheese"
        elif needs and joiner != "and":
            needs[-1].append(part.food)
        else:
            needs.append([part.food])
        joiner = ""
    return tuple(tuple(dict.fromkeys(need)) for need in needs)
