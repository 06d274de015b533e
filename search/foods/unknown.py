"""Judges the words of a phrase that name no known food: could one of them hide a food?"""

from functools import cache

from search.foods import vocabulary
from search.foods.lexicon import Food
from search.foods.parts import Part
from search.foods.text import singular, words
from search.foods.units import UNIT_BY_NAME

ADDS = frozenset({"with", "plus", "in"})
_DEPENDS_ON_THE_FOOD = vocabulary.PRODUCTS | vocabulary.SHAPES
_HARMLESS = (vocabulary.PLAIN_WORDS - _DEPENDS_ON_THE_FOOD).union(UNIT_BY_NAME, vocabulary.IMPLIED)
# Words in a remark that tell how, not what.
_MANNER = ("ed", "ly", "ing", "en", "wise", "able", "ful")


@cache
def own_words(food: Food) -> frozenset[str]:
    """The words in the names of a food and of what it is a kind of."""
    kinds = [food, *(above for above in food.ancestors if not above.entry.broad)]
    names = " ".join(name for kind in kinds for name in (kind.name, *kind.entry.names))
    return frozenset(map(singular, words(names)))


def is_equipment(tokens: list[str], body: list[Part], named: set[int]) -> bool:
    """Whether it names a utensil and, before that, nothing that could be a food."""
    if vocabulary.EQUIPMENT.isdisjoint(tokens) or any(part.mentions for part in body):
        return False
    for at in (at for part in body for at in range(part.start, part.end)):
        token = tokens[at]
        if token in vocabulary.EQUIPMENT and token not in UNIT_BY_NAME:
            return True
        is_known = at in named or token in _HARMLESS or token in vocabulary.PRODUCTS
        if token.isalpha() and not is_known:
            return False
    return bool(body) and body[0].end > 1 and tokens[body[0].end - 1] in vocabulary.EQUIPMENT


def unknown_words(
    tokens: list[str], parts: list[Part], named: set[int], wanted: list[Food]
) -> tuple[str, ...]:
    """Words that may name a food: in the phrase itself, or added to it by a remark."""
    unknown = []
    for part in parts:
        for at in range(part.start, part.end):
            token = tokens[at]
            if token in _HARMLESS or at in named or not token.isalpha():
                continue
            if part.is_remark and not _may_add(tokens, part, at):
                continue
            if token in _DEPENDS_ON_THE_FOOD:
                describes = part.mentions and at < part.mentions[-1].start
                if describes or any(_is_already(food, token) for food in wanted):
                    continue
            elif token in vocabulary.AFTER_A_FOOD and (at - 1 in named or part.is_remark):
                continue
            unknown.append(token)
    return tuple(unknown)


def _is_already(food: Food, product: str) -> bool:
    """Whether a word such as "sauce" only repeats what the food is: "sumac powder"."""
    if food.role in ("protein", "dairy", "fruit") and product in vocabulary.SHAPES:
        return True
    if food.role in ("seasoning", "baking") and product == "powder":
        return True
    is_a_blend = food.role == "seasoning" and len(food.entry.made_from) > 1
    if is_a_blend and product in ("blend", "seasoning", "mix", "rub"):
        return True
    return singular(product) in own_words(food)


def _may_add(tokens: list[str], part: Part, at: int) -> bool:
    """Whether a word in a remark could be one more ingredient: "with ...", or next in a list."""
    token = tokens[at]
    if token in vocabulary.EQUIPMENT or token.endswith(_MANNER):
        return False
    if part.start and tokens[part.start - 1] in ADDS:
        return part.end - part.start <= 4 and tokens[part.start] not in ("a", "an", "the", "your")
    if part.joiner and tokens[part.start].isdigit() and tokens[at - 1] in UNIT_BY_NAME:
        return tokens[at - 1] not in ("inch", "inches") and not part.is_aside
    return bool(part.joiner) and not part.is_aside and part.end - part.start == 1
