"""The part of an ingredient line after its quantity: which foods it asks for."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

from search.foods import vocabulary
from search.foods.lexicon import Food
from search.foods.matcher import Matcher, Mention
from search.foods.text import WORD
from search.foods.units import UNIT_BY_NAME

_TOKEN = re.compile(rf"{WORD}|[,;:()\[\]/+*]")
_OPTIONAL = re.compile(
    r"\b(?:optional(?:ly)?|opt|if (?:desired|liked|using|wanted|available|you (?:like|wish|want))"
    r"|garnish(?:es|ing)?|(?:to|for) (?:serve|serving|decorate|decoration|decorating)"
    r"|accompaniments?)\b"
)
# "1 cup parsley, plus more to garnish" is not optional.
_EXTRA = re.compile(r"\b(?:plus|and (?:more|extra|some)|reserv\w+|(?:a few|some) for|with)\b|\+")
_COOKED = frozenset({"cooked", "canned", "tinned", "leftover", "boiled", "steamed", "precooked"})
_DRIED = frozenset({"dried", "dry", "uncooked", "raw"})
_SAME_AS = {"tinned": "canned", "can": "canned", "cans": "canned", "dry": "dried"}
_SAYS_KIND = frozenset({"canned", "dried", "ground", "smoked"})
_JOINERS = {"or": "or", "/": "or", "and": "and", "&": "and", "+": "and", ",": ",", ";": ","}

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


@dataclass(slots=True)
class _Part:
    """A run of words between joiners."""

    joiner: str
    is_remark: bool
    start: int
    end: int
    mentions: list[Mention]
    food: Food | None = None


def tokenize(folded: str) -> list[str]:
    return _TOKEN.findall(folded.replace("'", "").replace("&", " and "))


def is_named_only(tokens: list[str], mention: Mention) -> bool:
    """Whether the words around a food say that it is not used: "not butter", "nut-free"."""
    return (
        mention.start > 0 and tokens[mention.start - 1] in vocabulary.NOT_AN_INGREDIENT_AFTER
    ) or (mention.end < len(tokens) and tokens[mention.end] in vocabulary.NOT_AN_INGREDIENT_BEFORE)


def head_of(tokens: list[str], run: list[Mention]) -> Mention:
    """Which of several names in a row is the food: the last, unless it only classes another."""
    head = run[-1]
    for before in reversed(run[:-1]):
        adjacent = before.end == head.start
        only_a_form = head.end - head.start == 1 and tokens[head.start] in vocabulary.FORMS
        is_chili = tokens[head.start].startswith("pepper") and "chili" in before.food.name
        if before.food.is_a(head.food) or (adjacent and (only_a_form or is_chili)):
            head = before
        elif adjacent and head.end - head.start == 1 and head.food.entry.broad:
            head = before
    return head


class PhraseReader:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher = matcher
        self._names = matcher.lexicon.names
        self._implied = {
            word: [matcher.lexicon[name] for name in names]
            for word, names in vocabulary.IMPLIED.items()
        }

    def read(self, folded: str, canned: bool = False) -> Phrase:
        tokens = tokenize(folded)
        every_mention = self._matcher.find(tokens)
        mentions = [mention for mention in every_mention if not is_named_only(tokens, mention)]
        named = {at for mention in every_mention for at in range(mention.start, mention.end)}
        parts = _split(tokens, mentions)
        body = [part for part in parts if not part.is_remark]
        if _is_equipment(tokens, body, named):
            return Phrase(is_equipment=True)
        if not any(part.mentions for part in body):
            # "Toppings, such as olives": the remark is all there is.
            body += [part for part in parts if part.mentions][:1]

        said = {_SAME_AS.get(token, token) for token in tokens}
        kind_words = [] if "fresh" in said else sorted(said & _SAYS_KIND)
        for part in body:
            self._choose(tokens, part, ["canned"] * canned + kind_words * (len(body) == 1))
        traces = [mention.food for mention in mentions if not _is_a_form(tokens, mention, parts)]
        for at in range(len(body) - 2, -1, -1):
            if replaced := self._share_head(tokens, body[at], body[at + 1 :]):
                traces = [food for food in traces if food is not replaced]
        needs = _group(body)
        for at, token in enumerate(tokens):
            if token in self._implied and at not in named:
                traces += self._implied[token]

        wanted = [food for need in needs for food in need]
        optional = _OPTIONAL.search(folded)
        first = next((part for part in body if part.mentions), None)
        head = head_of(tokens, first.mentions) if first else None
        return Phrase(
            needs=needs,
            traces=tuple(dict.fromkeys(t for t in traces if not any(f.is_a(t) for f in wanted))),
            unknown_words=_unknown_words(tokens, parts, body, named),
            optional=bool(optional and not _EXTRA.search(folded, 0, optional.start())),
            state="dried" if said & _DRIED else "cooked" if canned or said & _COOKED else None,
            name=" ".join(tokens[head.start : head.end]) if head else "",
        )

    def _choose(self, tokens: list[str], part: _Part, kind_words: list[str]) -> None:
        """Sets the part's food, joining words that stand apart: "ground lean beef"."""
        if not part.mentions:
            return
        head = head_of(tokens, part.mentions)
        part.food = head.food
        name = tuple(tokens[head.start : head.end])
        before = [_SAME_AS.get(word, word) for word in reversed(tokens[part.start : head.start])]
        for word in before + kind_words:
            if longer := self._names.get((word, *name)):
                if longer is not head.food:
                    part.food = longer
                    part.mentions = [*part.mentions, head._replace(food=longer)]
                    return
            elif word in _SAYS_KIND and (
                longer := self._matcher.lexicon.find(f"{word} {head.food.name}")
            ):
                part.food = longer
                return

    def _share_head(self, tokens: list[str], part: _Part, later: list[_Part]) -> Food | None:
        """Reads "chicken or beef stock" as two stocks. Returns the food that it no longer means."""
        if later[0].joiner == "," and not any(other.joiner == "or" for other in later):
            return None
        donor = next((other for other in later if other.joiner != "," and other.mentions), None)
        if not donor or not donor.food or part.start == part.end:
            return None
        was = part.food
        if was and was.role == donor.food.role and was.role in ("fat", "sweet"):
            return None  # "butter or olive oil" asks for no butter oil
        head = donor.mentions[-1]
        if head.end - donor.start < 2 or (was and donor.joiner == "and"):
            return None
        for start in range(max(part.start, part.end - 3), part.end):
            for cut in range(max(head.start, donor.start + 1), head.end):
                if food := self._names.get((*tokens[start : part.end], *tokens[cut : head.end])):
                    part.food = food
                    return was
        return None


def _split(tokens: list[str], mentions: list[Mention]) -> list[_Part]:
    starts = {mention.start: mention for mention in mentions}
    parts = [_Part("", False, 0, 0, [])]
    depth = at = 0
    in_remark = has_food = False
    while at < len(tokens):
        token, part = tokens[at], parts[-1]
        if mention := starts.get(at):
            part.mentions.append(mention)
            has_food = has_food or not part.is_remark
            at = part.end = mention.end
            continue
        at += 1
        if token in "([":
            depth += 1
            parts.append(_Part("", True, at, at, []))
        elif token in ")]":
            depth = max(depth - 1, 0)
            parts.append(_Part("", in_remark or depth > 0 or has_food, at, at, []))
        elif token in _JOINERS:
            is_empty = part.start == part.end
            # "(or margarine)" offers an alternative; "cored and sliced" does not.
            offers = token == "or" and is_empty and has_food and not in_remark
            is_remark = (in_remark or depth > 0) and not offers
            parts.append(_Part(_JOINERS[token], is_remark, at, at, []))
        elif token in ":*" or (token in vocabulary.REMARK_OPENERS and has_food):
            in_remark = in_remark or (has_food and depth == 0)
            parts.append(_Part("", has_food or depth > 0, at, at, []))
        else:
            part.end = at
    parts = [part for part in parts if part.start < part.end]

    # Once the food is named, a comma opens a remark unless a bare list of foods goes on.
    has_food = closed = False
    for part in parts:
        if has_food and not part.is_remark:
            is_food = bool(part.mentions) and part.mentions[-1].end == part.end
            opens_with_food = bool(part.mentions) and part.mentions[0].start <= part.start + 1
            if part.joiner == "," and not (is_food and opens_with_food):
                closed = True
            part.is_remark = closed and not (part.joiner == "or" and part.mentions)
        has_food = has_food or (bool(part.mentions) and not part.is_remark)
    return parts


def _is_a_form(tokens: list[str], mention: Mention, parts: list[_Part]) -> bool:
    """Whether a name is only part of another food: "tuna steak", "chile, seeds removed"."""
    if mention.end - mention.start > 1:
        return False
    part = next(part for part in parts if mention in part.mentions)
    word = tokens[mention.start]
    follows_a_food = any(other.end <= mention.start for p in parts for other in p.mentions)
    if part.is_remark and follows_a_food:
        return word in vocabulary.FORMS or word in vocabulary.PARTS
    return word in vocabulary.FORMS and len(part.mentions) > 1 and part.food is not mention.food


def _is_equipment(tokens: list[str], body: list[_Part], named: set[int]) -> bool:
    if not body or any(part.mentions and part.mentions[-1].end == part.end for part in body):
        return False
    return any(
        tokens[at] in vocabulary.EQUIPMENT and at not in named
        for part in body
        for at in range(part.mentions[-1].end if part.mentions else part.start, part.end)
    ) and not any(
        part.mentions and tokens[part.end - 1] not in vocabulary.EQUIPMENT for part in body
    )


def _group(body: list[_Part]) -> tuple[tuple[Food, ...], ...]:
    needs: list[list[Food]] = []
    joiner = ""
    for at, part in enumerate(body):
        joiner = part.joiner if joiner in ("", ",") else joiner
        if not part.food:
            joiner = joiner if needs else ""
            continue
        if joiner == ",":
            joiner = next((other.joiner for other in body[at:] if other.joiner != ","), "and")
        if needs and (joiner != "and" or needs[-1][-1].is_a(part.food)):
            needs[-1].append(part.food)
        else:
            needs.append([part.food])
        joiner = ""
    return tuple(tuple(dict.fromkeys(need)) for need in needs)


def _unknown_words(
    tokens: list[str], parts: list[_Part], body: list[_Part], named: set[int]
) -> tuple[str, ...]:
    """Words that may name a food: in the phrase itself, or added to it by "with"."""
    added = [part for part in parts if part.start and tokens[part.start - 1] == "with"]
    return tuple(
        token
        for part in body + added
        for at in range(part.start, part.end)
        if at not in named
        and (token := tokens[at]) not in vocabulary.PLAIN_WORDS
        and token not in UNIT_BY_NAME
        and token not in vocabulary.IMPLIED
        and token.isalpha()
    )
