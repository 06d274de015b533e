"""An ingredient line: its quantity, its foods, and whether it is an ingredient at all."""

import html
import re
from functools import lru_cache
from typing import NamedTuple

from search.foods import vocabulary
from search.foods.lexicon import Food
from search.foods.matcher import Matcher
from search.foods.phrases import Phrase, PhraseReader
from search.foods.quantities import (
    CAPITAL_T,
    CONTAINERS,
    Quantity,
    lost_fraction,
    read_quantity,
    with_remarks,
)
from search.foods.text import fold, singular
from search.foods.units import UNIT_BY_NAME, UNITS, Amount

# A longer line is prose, and is left not understood.
LONGEST_LINE = 600

_MARKUP = re.compile(r"</?[a-z][^<>]*>")
BULLET = re.compile(r"(?:[-*•·▢□◦>]+ ?|\d{1,2}[.)] (?=\D|\d+ ))")
_LABEL = re.compile(r"([a-z][a-z '/&-]{2,40}(?:\([a-z ]+\))?):\** ?(?=\S)")
_NOT_FOOD_LABEL = re.compile(r"equipment|tools?\b|^(?:\w+'s )?notes?$|info$|^tips?$|^glassware")
_FOR_THE = re.compile(r"(?:for|to make) (?:the )?[a-z '&-]+$")
_FOOTNOTE = re.compile(
    r"\*+ ?[^\d].*\b(?:available|sold|found|look for)\b"
    r"|\*+ ?(?:available|see|if)\b|available (?:at|in|from) |[\W_]*$"
)
_PART_OF = re.compile(
    r"(?:(?:the|finely|freshly|fresh|grated|squeezed|strained|pared) ){0,4}(juice|zest|rind|peel)"
    r"(?: (?:and|&) (?:(?:finely|grated) ){0,2}(?:juice|zest|rind|peel))? (?:of|from) "
)
_TRAILING_QUANTITY = re.compile(r"(?:[-:,] ?| \(?)(?=\d)")
_BY_MEASURE = frozenset({*vocabulary.BY_THE_TEASPOON, *vocabulary.BY_THE_CUP})
_FRESH = re.compile(r"fresh|chopped|minced|grated|diced|sliced|lea[fv]|peeled|root")
_SPICE = re.compile(r"ground|grind|cracked|taste|salt|coarse|turn|twist|shake")
_NOT_EATEN = re.compile(
    r"(?:wood|hickory|mesquite|oak|smoke|smoking) (?:chips|chunks|logs|pellets)|pie weights"
)
_DECORATED = re.compile(r"(?:==|--|\*\*|\[).*(?:==|--|\*\*|\])")
_NAMES_NOTHING = re.compile(
    r"(?:\W*(?:optional|ingredients|garnish(?:es)?|accompaniments?"
    r"|to serve|to decorate|if desired|etc))+\W*"
    r"|(?:makes|serves) .*"
)
_TELLING_UNITS = frozenset({"can", "stick", "cube", "sheet"})
# Nobody measures equipment in these.
_FOOD_UNITS = frozenset({"tsp", "tbsp", "g", "kg", "lb", "ml", "pinch", "dash", "handful", "can"})


class Line(NamedTuple):
    text: str
    quantity: Quantity | None = None
    phrase: Phrase = Phrase()
    # Headings, equipment and footnotes are not.
    is_ingredient: bool = True
    is_heading: bool = False
    optional: bool = False

    @property
    def understood(self) -> bool:
        return not self.is_ingredient or bool(self.phrase.needs and not self.phrase.unknown_words)

    @property
    def food(self) -> Food | None:
        """The food that the quantity measures."""
        return self.phrase.needs[0][0] if self.phrase.needs else None


class LineReader:
    def __init__(self, matcher: Matcher) -> None:
        self._lexicon = matcher.lexicon
        self._phrase = lru_cache(100_000)(PhraseReader(matcher).read)
        self._short_line = lru_cache(100_000)(self._read)

    def read(self, text: str) -> Line:
        return self._short_line(text) if len(text) <= LONGEST_LINE else Line(text)

    def read_all(self, texts: list[str]) -> list[Line]:
        """A recipe's lines. Those under "Garnish:" or "Optional:" are optional."""
        lines = [self.read(text) for text in texts]
        in_optional_section = False
        for at, line in enumerate(lines):
            if not line.quantity and _heads_a_section(line, lines[at + 1 : at + 2]):
                line = lines[at] = _heading(line.text, line.phrase)
            if line.is_heading:
                in_optional_section = line.optional
            elif in_optional_section:
                lines[at] = line._replace(optional=True)
        return lines

    def _read(self, text: str) -> Line:
        folded = html.unescape(_MARKUP.sub(" ", text) if "<" in text else text)
        folded = " ".join(fold(CAPITAL_T.sub(" tbsp", folded) if "T" in text else folded).split())
        if not folded[:1].isdigit() and _FOOTNOTE.match(folded):
            return Line(text, is_ingredient=False)
        if bullet := BULLET.match(folded):
            folded = folded[bullet.end() :]
        label = _LABEL.match(folded) if ":" in folded else None
        if not label:
            return self._unlabelled(text, folded)
        if _NOT_FOOD_LABEL.search(label[1]):
            return Line(text, is_ingredient=False)
        about, line = self._phrase(label[1], None), self._unlabelled(text, folded[label.end() :])
        if about.needs and not line.food:
            return self._unlabelled(text, folded)  # "Flour: 200 g"
        if line.is_ingredient and about.needs and not _is_a_section(label[1]):
            named = (*(food for need in about.needs for food in need), *about.traces)
            line = line._replace(phrase=line.phrase._replace(traces=line.phrase.traces + named))
        return line._replace(optional=line.optional or about.optional)

    def _unlabelled(self, text: str, folded: str) -> Line:
        part = _PART_OF.match(folded)
        quantity, at = read_quantity(folded, part.end() if part else 0)
        unit = quantity and quantity.amount.unit
        phrase = self._phrase(folded[at:], unit if unit in _TELLING_UNITS else None)
        if not quantity:
            if _is_heading(text, folded, phrase):
                return _heading(text, phrase)
            quantity = _trailing_quantity(folded)
        else:
            quantity, phrase = self._with_whole_name(folded, at, quantity, phrase)
            quantity = _mend_lost_slash(with_remarks(quantity, folded[at:]), phrase)
        if (phrase.is_equipment and unit not in _FOOD_UNITS) or _NOT_EATEN.search(
            folded, 0, at + 30
        ):
            return Line(text, is_ingredient=False)
        if quantity and (phrase.name in _BY_MEASURE):
            phrase = self._as_measured(phrase, quantity, folded)
        if part and phrase.needs:
            phrase = self._part_of(phrase, part[1])
        return Line(text, quantity, phrase, True, False, phrase.optional)

    def _with_whole_name(
        self, folded: str, at: int, quantity: Quantity, phrase: Phrase
    ) -> tuple[Quantity, Phrase]:
        """Gives back a number or unit that is part of the name: "7 up", "4 cloves"."""
        unit = quantity.amount.unit
        is_measured = unit and (UNITS[unit].pint or unit in CONTAINERS)
        if is_measured and phrase.needs:
            return quantity, phrase
        if unit:
            before = folded[:at].removesuffix("of ").rstrip()
            start = before.rfind(" ") + 1
            word, count = before[start:], quantity._replace(amount=Amount(quantity.amount.quantity))
            if word not in UNIT_BY_NAME:
                return quantity, phrase
            whole = self._phrase(folded[start:], None)
            is_longer = whole.name.startswith(word) and whole.needs != phrase.needs
            if is_longer or (whole.is_equipment and not phrase.unknown_words):
                return count, whole
        elif not phrase.needs or folded.startswith(("5 spice", "5-spice")) or folded[0].isalpha():
            whole = self._phrase(folded, None)
            if len(whole.name) > at and folded.replace("-", " ").startswith(whole.name):
                return Quantity(Amount(1)), whole
        return quantity, phrase

    def _as_measured(self, phrase: Phrase, quantity: Quantity, folded: str) -> Phrase:
        """ "1 tsp red pepper" is a spice, and "1 pepper" a vegetable."""
        unit = quantity.amount.unit
        if unit in ("tsp", "pinch", "dash"):
            name = not _FRESH.search(folded) and vocabulary.BY_THE_TEASPOON.get(phrase.name)
        else:
            is_bulky = unit in (None, "cup", "can", "bottle", "l", "lb", "fl oz")
            name = is_bulky and not _SPICE.search(folded) and vocabulary.BY_THE_CUP.get(phrase.name)
        if not name or phrase.needs[0][0] is not self._lexicon.find(phrase.name):
            return phrase
        return phrase._replace(
            needs=((self._lexicon[name], *phrase.needs[0][1:]), *phrase.needs[1:])
        )

    def _part_of(self, phrase: Phrase, part: str) -> Phrase:
        """ "Juice of 1 lemon" counts lemons, but bottled juice will do as well."""
        fruit = phrase.needs[0][0]
        extracted = self._phrase(f"{fruit.name} {part}", None)
        if not extracted.needs or fruit not in extracted.needs[0][0].holds:
            return phrase
        either = tuple(dict.fromkeys((*phrase.needs[0], *extracted.needs[0])))
        return phrase._replace(needs=(either, *phrase.needs[1:]))


def _heading(text: str, phrase: Phrase) -> Line:
    return Line(text, None, phrase, False, True, phrase.optional)


def _is_a_section(label: str) -> bool:
    return label.startswith("for ") or label.rpartition(" ")[2] in vocabulary.HEADINGS


def _is_heading(text: str, folded: str, phrase: Phrase) -> bool:
    if folded.rstrip("*").endswith(":") or _FOR_THE.match(folded):
        return True
    if phrase.needs or phrase.is_equipment or len(folded) > 40:
        return False
    is_decorated = text.lstrip().startswith("#") or bool(_DECORATED.fullmatch(text.strip()))
    return is_decorated or bool(_NAMES_NOTHING.fullmatch(folded))


def _heads_a_section(line: Line, following: list[Line]) -> bool:
    is_a_title = line.text.strip(" *#=-[]()").lower() in vocabulary.HEADINGS
    return is_a_title and bool(following and following[0].quantity)


def _trailing_quantity(folded: str) -> Quantity | None:
    """The amount in "flour - 200 g"."""
    if trailing := _TRAILING_QUANTITY.search(folded):
        found, end = read_quantity(folded, trailing.end())
        if folded[end:] in ("", ")"):
            return found
    return None


def _mend_lost_slash(quantity: Quantity, phrase: Phrase) -> Quantity:
    """ "12 onion" is half of one; twelve would be "onions"."""
    if quantity.amount.unit or quantity.each or not phrase.needs:
        return quantity
    fraction = lost_fraction(quantity.amount.quantity)
    entry = phrase.needs[0][0].entry
    last = phrase.name.rpartition(" ")[2]
    if fraction and singular(last) == last and entry.aisle == "produce" and (entry.piece or 0) > 55:
        return Quantity(Amount(fraction))
    return quantity
