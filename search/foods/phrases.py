"""The part of an ingredient line after its quantity: which foods it asks for."""

import re
from functools import cache
from typing import Literal, NamedTuple

from search.foods import vocabulary
from search.foods.lexicon import Food
from search.foods.matcher import Matcher, Mention
from search.foods.parts import Part, group, split
from search.foods.text import WORD, singular, words
from search.foods.units import UNIT_BY_NAME
from search.foods.unknown import ADDS, is_equipment, own_words, unknown_words

_TOKEN = re.compile(rf"{WORD}|[,;:()\[\]/+*]")
_STAR_IN_A_NAME = re.compile(r"(?<=[a-z])\*(?=[a-z])")
_OPTIONAL = re.compile(
    r"\b(?:optional(?:ly)?|opt|if (?:desired|liked|using|wanted|available|you (?:like|wish|want))"
    r"|garnish(?:es|ing)?|(?:to|for) (?:serve|serving|decorate|decoration|decorating)"
    r"|accompaniments?)\b"
)
_MAY_BE_OPTIONAL = frozenset(
    {"optional", "optionally", "opt", "if", "garnish", "garnishes", "garnishing", "to", "for"}
    | {"accompaniment", "accompaniments"}
)
# "1 cup parsley, plus more to garnish" is not optional.
_EXTRA = re.compile(r"\b(?:plus|and (?:more|extra|some)|reserv\w+|(?:a few|some) for|with)\b|\+")
_COOKED = frozenset({"cooked", "canned", "tinned", "leftover", "boiled", "steamed", "precooked"})
_DRIED = frozenset({"dried", "dry", "uncooked", "raw"})
_SAME_AS = {"tinned": "canned", "can": "canned", "cans": "canned", "dry": "dried"}
_SAYS_KIND = frozenset({"canned", "dried", "ground", "smoked"})
_BRAND_STARTS = frozenset(brand[0] for brand in vocabulary.BRANDS)
_LONGEST_BRAND = max(map(len, vocabulary.BRANDS))
_FREE_FROM_WORDS = frozenset(said.split()[-1] for said in vocabulary.CLAIMS)
_STAND_INS = ("vegetarian", "dairy-free", "vegan", "plant-based", "gluten-free")
# After these the word before describes the food: "eggs free range", "beef shaped into balls".
_GOES_ON = frozenset(
    {"range", "with", "of", "from", "into", "fried", "seared", "roasted", "toasted"}
)

State = Literal["cooked", "dried"] | None


class Phrase(NamedTuple):
    # One entry per ingredient; any food within an entry will do.
    needs: tuple[tuple[Food, ...], ...] = ()
    # Foods in remarks and compounds ("rum raisin ice cream"). They count for allergies.
    traces: tuple[Food, ...] = ()
    unknown_words: tuple[str, ...] = ()
    optional: bool = False
    state: State = None
    is_equipment: bool = False
    # The words that name the first food.
    name: str = ""


def tokenize(folded: str) -> list[str]:
    return _TOKEN.findall(folded.replace("'", "").replace("&", " and "))


def is_named_only(tokens: list[str], start: int, end: int) -> bool:
    """Whether the words around a food say that it is not used: "not butter", "nut-free"."""
    if start and tokens[start - 1] in vocabulary.NOT_AN_INGREDIENT_AFTER:
        return True
    if start and end - start == 1 and tokens[start - 1] in vocabulary.PREFIXES:
        return True
    of = start - 2 if start and tokens[start - 1] in ("a", "an") else start - 1
    if of > 0 and tokens[of] == "of" and tokens[of - 1] in ("instead", "place", "size"):
        return True
    if end >= len(tokens):
        return False
    last, after = tokens[end - 1], tokens[end]
    if last == "1":
        return after.isdigit() or after == "/" or after in UNIT_BY_NAME  # "a 1/4-oz" is no A1 sauce
    if after in vocabulary.NOT_AN_INGREDIENT_BEFORE:
        return _GOES_ON.isdisjoint(tokens[end + 1 : end + 2])
    return (last, singular(after)) in vocabulary.UTENSILS


def head_of(tokens: list[str], run: list[Mention]) -> Mention:
    """Which of several names in a row is the food: the last, unless it only classes another."""
    head = run[-1]
    for before in reversed(run[:-1]):
        word = tokens[head.start] if head.end - head.start == 1 else ""
        is_chili = word.startswith("pepper") and "chili" in before.food.name
        is_a_blend = (
            before.food.role == "seasoning" == head.food.role
            and tuple(tokens[head.start : head.end]) in vocabulary.MADE_IN_STEPS_PHRASES
            and len(before.food.entry.made_from) > 1
        )
        is_a_class = (
            is_a_blend
            or word in vocabulary.FORMS
            or is_chili
            or _classes(head.food, before.food, word)
        )
        if before.food.is_a(head.food) or (before.end == head.start and is_a_class):
            head = before
    return head


def _classes(family: Food, food: Food, word: str) -> bool:
    """ "Pecan nuts" are pecans, but "kiwi juice" is no kiwi."""
    return bool(word and family.entry.broad) and family.role == food.role


@cache
def _name_of(food: Food) -> tuple[str, ...]:
    return words(food.name)


class PhraseReader:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self._lexicon = matcher.lexicon
        self._names = matcher.lexicon.names
        self._implied = {
            word: [matcher.lexicon[name] for name in names]
            for word, names in vocabulary.IMPLIED.items()
        }

    def read(self, folded: str, unit: str | None = None) -> Phrase:
        """The unit can change the food: a can of tomatoes, a stick of cinnamon."""
        tokens = tokenize(_STAR_IN_A_NAME.sub(" ", folded) if "*" in folded else folded)
        mentions, named = self._mentions(tokens)
        parts = split(tokens, mentions, named)
        body = [part for part in parts if not part.is_remark]
        if is_equipment(tokens, body, named):
            return Phrase(is_equipment=True)
        if not any(part.mentions for part in body):
            # "Toppings, such as olives": the remark is all there is.
            body += [part for part in parts if part.mentions][:1]
        first = next((part for part in body if part.mentions), None)
        head = head_of(tokens, first.mentions) if first else None

        said = set(tokens)
        unmeant, doubtful = self._choose_foods(tokens, body, named, unit)
        needs = group(body)
        wanted = [food for need in needs for food in need]
        traces = [
            self._as_a_kind(tokens, mention, part, head)
            for part in parts
            for mention in part.mentions
            if mention not in unmeant and not _is_a_piece(tokens, mention, part, mentions[0])
        ]
        if not said.isdisjoint(self._implied):
            traces += self._implied_by(tokens, named, wanted)
        optional = not said.isdisjoint(_MAY_BE_OPTIONAL) and _OPTIONAL.search(folded)
        is_cooked = unit == "can" or not said.isdisjoint(_COOKED)
        return Phrase(
            needs,
            tuple(dict.fromkeys(t for t in traces if not any(_covers(f, t) for f in wanted))),
            (*doubtful, *unknown_words(tokens, parts, named, wanted)),
            bool(optional and not _EXTRA.search(folded, 0, optional.start())),
            "dried" if not said.isdisjoint(_DRIED) else "cooked" if is_cooked else None,
            False,
            " ".join(tokens[head.start : head.end]) if head else "",
        )

    def _mentions(self, tokens: list[str]) -> tuple[list[Mention], set[int]]:
        """The foods used, and the positions of all names, brands and unused foods among them."""
        found = self._matcher.find(tokens)
        named = {at for start, end, _ in found for at in range(start, end)}
        if not _BRAND_STARTS.isdisjoint(tokens):
            for start, end in _brands(tokens):
                named.update(range(start, end))
                # "Honey Maid" has no honey in it.
                found = [
                    m
                    for m in found
                    if not (start <= m.start and m.end <= end and m.end - m.start < end - start)
                ]
        return [mention for mention in found if _is_used(tokens, mention)], named

    def _choose_foods(
        self, tokens: list[str], body: list[Part], named: set[int], unit: str | None
    ) -> tuple[set[Mention], list[str]]:
        """Sets each part's food. Returns names that are part of another's, and doubtful ones."""
        unmeant, unknown = set(), []
        with_food = [part for part in body if part.mentions]
        kind_words = ["canned"] if unit == "can" else []
        if len(with_food) == 1 and "fresh" not in tokens:
            # "Thyme, dried" says what kind it is; "cherries, the best you can find" does not.
            own = tokens[: tokens.index("or")] if "or" in tokens else tokens
            ends = {*own[: body[0].end], *own[body[0].end : body[0].end + 2]}
            kind_words += sorted({_SAME_AS.get(word, word) for word in ends} & _SAYS_KIND)
        for part in with_food:
            head = head_of(tokens, part.mentions)
            part.food = self._joined(tokens, part, head, kind_words, named) or head.food
            if unit in ("stick", "cube", "sheet") and part.food is head.food:
                part.food = self._names.get((*tokens[head.start : head.end], unit), head.food)
            if not _FREE_FROM_WORDS.isdisjoint(tokens):
                part.food = self._free_from(tokens[part.start : head.start], part.food)
            if part.food is not head.food:
                # With another food before it the join is a guess: "almond-flavored milk".
                unmeant.update([head] if len(part.mentions) == 1 else [])
            elif _is_another_product(tokens, part, head):
                unknown.append(tokens[head.start])
        for at in range(len(body) - 1):
            unmeant.update(self._share_head(tokens, body[at], body[at + 1 :]))
            unmeant.update(self._share_modifier(tokens, body[at], body[at + 1]))
        return unmeant, unknown

    def _joined(
        self, tokens: list[str], part: Part, head: Mention, kind_words: list[str], named: set[int]
    ) -> Food | None:
        """A longer name whose words stand apart: "ground lean beef", "taco spice mix"."""
        name = tuple(tokens[head.start : head.end])
        for at in range(head.end, part.end):
            longer = self._names.get((*name, tokens[at]))
            if longer and tokens[at] in vocabulary.PRODUCTS:
                named.add(at)
                return longer
        before = [
            _SAME_AS.get(tokens[at], tokens[at])
            for at in range(head.start - 1, part.start - 1, -1)
            if not is_named_only(tokens, at, at + 1) and not tokens[at + 1].startswith("flavo")
        ]
        for word in before + kind_words:
            longer = self._names.get((word, *name)) or self._names.get((word, *_name_of(head.food)))
            if longer and longer is not head.food and not head.food.is_a(longer):
                return longer
        return None

    def _free_from(self, before: list[str], food: Food) -> Food:
        """The lexicon's stand-in for "vegan cheddar" or "gluten-free penne", if it has one."""
        said = f" {' '.join(before)} "
        denied = {
            t for claim, tags in vocabulary.CLAIMS.items() if f" {claim} " in said for t in tags
        }
        kinds = [food, *(above for above in food.ancestors if not above.entry.broad)]
        for name in (f"{prefix} {kind.name}" for kind in kinds for prefix in _STAND_INS):
            other = self._lexicon.find(name)
            # It must lose what is denied and nothing else: vegetarian cheddar keeps its milk.
            if other and food.tags - other.tags == food.tags & denied != set():
                return other
        return food

    def _share_head(self, tokens: list[str], part: Part, later: list[Part]) -> list[Mention]:
        """Reads "chicken or beef stock" as two stocks. Returns the names it no longer means."""
        if later[0].joiner == "," and not any(other.joiner == "or" for other in later):
            return []
        donor = next((other for other in later if other.joiner != "," and other.mentions), None)
        if not donor or not donor.food or donor.is_aside:
            return []
        was, head = part.food, donor.mentions[-1]
        if was and (donor.joiner == "and" or _stands_alone(was, donor.food)):
            return []
        if tokens[donor.start].isdigit():
            return []
        for start in range(max(part.start, part.end - 3), part.end):
            for cut in range(max(head.start, donor.start + 1), head.end):
                if food := self._names.get((*tokens[start : part.end], *tokens[cut : head.end])):
                    part.food = food
                    return [mention for mention in part.mentions if mention.start >= start]
        return []

    def _share_modifier(self, tokens: list[str], part: Part, after: Part) -> list[Mention]:
        """Reads "chicken breast or thighs" as two cuts of chicken."""
        if not part.mentions or after.joiner not in ("or", "and") or after.end - after.start > 2:
            return []
        last = tokens[after.end - 1]
        is_a_cut = last in vocabulary.FORMS or last in vocabulary.PARTS
        if after.food and not is_a_cut and last not in ("broth", "stock", "bouillon"):
            return []
        start, end, _ = part.mentions[-1]
        for cut in range(end - 1, start, -1):
            if food := self._names.get((*tokens[start:cut], *tokens[after.start : after.end])):
                after.food = food
                return after.mentions
        return []

    def _as_a_kind(
        self, tokens: list[str], mention: Mention, part: Part, head: Mention | None
    ) -> Food:
        """The "oyster" of "mushrooms, such as oyster" is a mushroom."""
        if not head or part.food or mention.end < part.end or not ADDS.isdisjoint(tokens):
            return mention.food
        last = tokens[head.end - 1]
        return self._names.get((*tokens[mention.start : mention.end], last), mention.food)

    def _implied_by(self, tokens: list[str], named: set[int], wanted: list[Food]) -> list[Food]:
        return [
            food
            for at, token in enumerate(tokens)
            if token in self._implied
            and at not in named
            and not is_named_only(tokens, at, at + 1)
            and not any(token in own_words(food) for food in wanted)
            for food in self._implied[token]
        ]


def _is_used(tokens: list[str], mention: Mention) -> bool:
    start, end, _ = mention
    name = tuple(tokens[start:end])
    if name == ("meat",) and tokens[end : end + 1] == ["from"]:
        return False
    if name in vocabulary.MAKERS and vocabulary.MAKERS[name] in tokens and "or" not in tokens:
        return tokens[end : end + 1] in (["and"], [","])
    return not is_named_only(tokens, start, end)


def _brands(tokens: list[str]) -> list[tuple[int, int]]:
    return [
        (start, end)
        for start, token in enumerate(tokens)
        if token in _BRAND_STARTS
        for end in range(start + 1, min(start + _LONGEST_BRAND, len(tokens)) + 1)
        if tuple(tokens[start:end]) in vocabulary.BRANDS
    ]


def _is_another_product(tokens: list[str], part: Part, head: Mention) -> bool:
    """Whether the name's last word is all that the lexicon knows of it: "pecan flour"."""
    if head.end - head.start > 1 or tokens[head.start] not in vocabulary.MADE_OF_ANYTHING:
        return False
    return any(
        end == head.start and food not in head.food.holds and not food.is_a(head.food)
        for _, end, food in part.mentions
    )


def _stands_alone(food: Food, other: Food) -> bool:
    """ "Butter or olive oil" asks for no butter oil."""
    return food.role == other.role and food.role in ("fat", "sweet", "dairy", "liquid")


def _covers(food: Food, trace: Food) -> bool:
    """Whether naming the trace beside the food only classes it: "pecan nuts"."""
    return food is trace or (
        trace in food.ancestors and (trace.entry.broad or trace.tags <= food.tags)
    )


def _is_a_piece(tokens: list[str], mention: Mention, part: Part, first: Mention) -> bool:
    """Whether a name is only a piece of another food: "tuna steak", "chile, seeds removed"."""
    if mention.end - mention.start > 1 or part.food is mention.food:
        return False
    word, tags = tokens[mention.start], mention.food.tags
    if word not in vocabulary.FORMS and word not in vocabulary.PARTS:
        return False
    if not part.is_remark:
        return word in vocabulary.FORMS and any(m.end == mention.start for m in part.mentions)
    if mention is first:
        return False
    is_added = tokens[part.start - 1] in ("with", "and", "plus")
    is_a_stalk = word.startswith("rib") and first.food.role == "vegetable"
    is_a_cut = first.food.entry.aisle in ("meat", "seafood") or is_a_stalk
    is_generic = not tags or bool(mention.food.entry.broad and "meat" not in tags)
    return is_generic or not tags.isdisjoint(first.food.tags) or (is_a_cut and not is_added)
