"""An ingredient line: its quantity, its foods, and whether it is an ingredient at all."""

import re
from functools import lru_cache
from typing import NamedTuple

from search.foods.lexicon import Food
from search.foods.matcher import Matcher
from search.foods.phrases import Phrase, PhraseReader
from search.foods.quantities import Quantity, lost_fraction, read_quantity, with_weight_in_remark
from search.foods.text import fold, singular
from search.foods.units import Amount

_BULLET = re.compile(r"^(?:[-*•·▢□◦>]+ ?|\d{1,2}[.)] (?=\D|\d+ ))")
_CAPITAL_T = re.compile(r"(?<=[\d ])T\.?(?= )")
_LABEL = re.compile(r"([a-z][a-z ()'/&-]{2,40}): ?(?=\S)")
_NOT_FOOD_LABEL = re.compile(r"equipment|tools?\b|^notes?$|^info|^tips?$|you(?:'ll| will) need")
_FOR_THE = re.compile(r"(?:for|to make) (?:the )?[a-z '&-]+$")
_FOOTNOTE = re.compile(r"\*+ ?(?:available|sold|can be|found|see|look for)\b|^[\W_]*$")
_PART_OF = re.compile(
    r"(?:(?:the|finely|freshly|fresh|grated|squeezed|strained) )*(juice|zest|rind|peel)"
    r"(?: (?:and|&) (?:(?:finely|grated) )*(?:juice|zest|rind|peel))? (?:of|from) "
)
_TRAILING_QUANTITY = re.compile(r"(?:[-:,] ?| )(?=\d)")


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
        self._phrase = lru_cache(100_000)(PhraseReader(matcher).read)
        self.read = lru_cache(100_000)(self._read)

    def read_all(self, texts: list[str]) -> list[Line]:
        """A recipe's lines. Those under "Garnish:" or "Optional:" are optional."""
        lines = []
        in_optional_section = False
        for text in texts:
            line = self.read(text)
            if line.is_heading:
                in_optional_section = line.optional
            lines.append(line._replace(optional=True) if in_optional_section else line)
        return lines

    def _read(self, text: str) -> Line:
        folded = " ".join(fold(_CAPITAL_T.sub(" tbsp", text) if "T" in text else text).split())
        if _FOOTNOTE.match(folded):
            return Line(text, is_ingredient=False)
        folded = _BULLET.sub("", folded)
        optional = False
        if ":" in folded and (label := _LABEL.match(folded)):
            about = self._phrase(label[1])
            if _NOT_FOOD_LABEL.search(label[1]):
                return Line(text, is_ingredient=False)
            if not about.needs or self._phrase(folded[label.end() :]).needs:
                optional, folded = about.optional, folded[label.end() :]

        part = _PART_OF.match(folded)
        quantity, at = read_quantity(folded, part.end() if part else 0)
        rest = folded[at:]
        phrase = self._phrase(rest, bool(quantity and quantity.amount.unit == "can"))
        if quantity and at and (not phrase.needs or self._starts_a_name(folded, rest, phrase)):
            # The number or unit was part of the name: "7 up", "4 cloves", "five-spice powder".
            whole = self._phrase(folded.lstrip("0123456789/.- ") if not phrase.needs else folded)
            if whole.needs:
                phrase, quantity = whole, Quantity(Amount(quantity.amount.quantity))
        if not quantity and self._is_heading(text, folded, phrase):
            return Line(text, None, phrase, False, True, phrase.optional)
        if phrase.is_equipment:
            return Line(text, is_ingredient=False)

        if quantity:
            quantity = _mend_lost_slash(with_weight_in_remark(quantity, rest), phrase)
            if part and phrase.needs:
                phrase = self._part_of(phrase, part[1])
        elif trailing := _TRAILING_QUANTITY.search(folded):
            found, end = read_quantity(folded, trailing.end())
            quantity = found if end == len(folded) else None
        return Line(text, quantity, phrase, optional=optional or phrase.optional)

    def _starts_a_name(self, folded: str, rest: str, phrase: Phrase) -> bool:
        if folded[0].isdigit() and not folded.startswith(("5 spice", "5-spice", "7 up", "7-up")):
            return False
        name = self._phrase(folded).name
        return len(name) > len(phrase.name) and name.split()[0] not in rest and name[0] == folded[0]

    def _part_of(self, phrase: Phrase, part: str) -> Phrase:
        """ "Juice of 1 lemon" counts lemons, but bottled juice will do as well."""
        fruit = phrase.needs[0][0]
        extracted = self._phrase(f"{fruit.name} {part}")
        if not extracted.needs or fruit not in extracted.needs[0][0].holds:
            return phrase
        either = tuple(dict.fromkeys((*phrase.needs[0], *extracted.needs[0])))
        return phrase._replace(needs=(either, *phrase.needs[1:]))

    @staticmethod
    def _is_heading(text: str, folded: str, phrase: Phrase) -> bool:
        if folded.endswith(":") or _FOR_THE.match(folded):
            return True
        if phrase.needs or len(folded) > 40:
            return False
        is_decorated = text.lstrip().startswith(("#", "==", "--", "**", "["))
        return is_decorated or (not phrase.unknown_words and not phrase.is_equipment)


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
