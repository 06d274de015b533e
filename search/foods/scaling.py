"""An ingredient line for another number of servings, or in other units."""

import html
import re
import unicodedata

from search.foods.lexicon import Lexicon
from search.foods.lines import BULLET, LONGEST_LINE, Line
from search.foods.quantities import CAPITAL_T, Quantity, read_quantity
from search.foods.text import fold, plural, singular
from search.foods.units import METRIC, UNITS, Amount, System
from search.foods.weights import grams_of, is_poured

_VULGAR_FRACTION = re.compile(" ?([¼-¾⅐-⅞])")
_WORD_START = re.compile(r"(?<![\w/.,-])\w|(?<![\w.])\.\d")
# A bare number in a remark counts the food only after one of these: "(about 2 lemons)".
_BEFORE_A_COUNT = re.compile(r"(?:\(|\b(?:about|approx\.?|approximately|from|or|plus|and|of) )$")
_NOT_A_COUNT = re.compile(r"%|°|-|/|\"|(?:deg|percent|proof|min|hour|day|cm|mm|in\b|[fx]\b|per\b)")
_HEDGE = re.compile(r"(?:about|approx\S*|around|roughly|up to) ")
_IN_FIGURES = re.compile(rf"(?:{_HEDGE.pattern})?\.?\d")
_SIZE_OF_ONE = re.compile(r"(?:each|apiece|per|pieces?|portions?|chunks?)\b")
_SMALLEST_WEIGHED_ML = 58


def scaled_line(lexicon: Lexicon, line: Line, factor: float, system: System | None) -> str:
    """The line's own words with every amount multiplied; with no system, in its own units."""
    if not line.is_ingredient or len(line.text) > LONGEST_LINE or (factor == 1 and not system):
        return line.text
    text = _with_plain_numbers(html.unescape(line.text))
    # Letter for letter, so that a position in one is a position in the other.
    folded = "".join(plain if len(plain := fold(letter)) == 1 else letter for letter in text)
    pieces: list[str] = []
    bullet = BULLET.match(folded)
    done = bullet.end() if bullet else 0
    main = line.quantity
    for word in _WORD_START.finditer(folded):
        start = word.start()
        found, end = read_quantity(folded, start) if start >= done else (None, start)
        if not found:
            continue
        if main and not folded.startswith(line.phrase.name or "\n", start):
            end = _before_the_food(folded, start, end, found, main)
            quantity = _as_written(main, found)
            amount = _spell(lexicon, line, quantity, factor, system)
            text = _agreeing(text, folded, end, line, quantity, factor)
            main = None
        elif system and found.amount.grams and _SIZE_OF_ONE.match(folded, end):
            amount = _spell(lexicon, None, found, 1, system)
        elif _is_scaled_in_remark(folded, start, end, found):
            amount = _spell(lexicon, None, found, factor, system)
        else:
            continue
        hedge = _HEDGE.match(folded, start)
        joint = " of " if folded.endswith(" of ", 0, end) else " " * folded.endswith(" ", 0, end)
        pieces += [text[done : hedge.end() if hedge else start], amount, joint]
        done = end
    return "".join([bullet[0] if bullet else "", *pieces, text[done:]]) if pieces else line.text


def _with_plain_numbers(text: str) -> str:
    spaced = _VULGAR_FRACTION.sub(lambda m: " " + unicodedata.normalize("NFKD", m[1]), text)
    return " ".join(CAPITAL_T.sub(" tbsp", spaced).replace("( ", "(").replace("⁄", "/").split())


def _before_the_food(folded: str, start: int, end: int, found: Quantity, main: Quantity) -> int:
    """In "4 cloves" the unit is the food, and stays."""
    if found.amount.unit and not main.amount.unit:
        return folded.rfind(" ", start, end - 1) + 1 or end
    return end


def _as_written(main: Quantity, found: Quantity) -> Quantity:
    """The line's quantity without a weight taken from a remark, which is scaled where it stands."""
    return main._replace(each=found.each, equals=found.equals)


def _is_scaled_in_remark(folded: str, start: int, end: int, found: Quantity) -> bool:
    unit = found.amount.unit
    if not _IN_FIGURES.match(folded, start) or unit == "inch":
        return False
    if _SIZE_OF_ONE.match(folded, end) or folded.endswith(("each ", "into "), 0, start):
        return False
    if unit and (UNITS[unit].pint or unit not in ("piece", "slice", "cube", "square")):
        return not re.search(r"\d-[a-z]", folded[start:end]) or bool(found.each)
    opens = _BEFORE_A_COUNT.search(folded, max(start - 15, 0), start) or folded[start] == "a"
    return bool(opens) and not _NOT_A_COUNT.match(folded, end) and not found.size


def _agreeing(
    text: str, folded: str, at: int, line: Line, quantity: Quantity, factor: float
) -> str:
    """The text with "1 onion" as "2 onions", where that moves nothing that is still to scale."""
    count = quantity.most or quantity.amount.quantity
    last = line.phrase.name.rpartition(" ")[2]
    if quantity.amount.unit or not last or (count > 1) == (count * factor > 1):
        return text
    match = re.compile(rf"\b{re.escape(last)}\b(?=$|,| \(| or | for )").search(folded, at)
    if not match or any(letter.isdigit() for letter in folded[match.end() :]):
        return text
    word = text[match.start() : match.end()]
    one = singular(word)
    agreed = one if count > 1 else plural(one) if one == word else word
    return text[: match.start()] + agreed + text[match.end() :]


def _spell(
    lexicon: Lexicon, line: Line | None, quantity: Quantity, factor: float, system: System | None
) -> str:
    amount = quantity.amount.times(factor)
    equals = quantity.equals and quantity.equals.times(factor)
    shown, each = amount, quantity.each
    if system:
        each = each and each.in_system(system)
        if each or (amount.grams is None and amount.millilitres is None):
            equals = equals and _converted(lexicon, line, equals, None, system)
        else:
            shown, equals = _converted(lexicon, line, amount, equals, system), None
    upper = shown.times(quantity.most / (quantity.amount.quantity or 1)) if quantity.most else shown
    number = "-".join(dict.fromkeys((shown.number, upper.number)))
    size = quantity.size if shown.unit == amount.unit else ""
    parts = (number, each and f"({each})", size, upper.unit_name, equals and f"({equals})")
    return " ".join(part for part in parts if part)


def _converted(
    lexicon: Lexicon, line: Line | None, amount: Amount, equals: Amount | None, system: System
) -> Amount:
    if (amount.unit in METRIC) == (system == "metric"):
        return amount.in_system(system)
    is_measure = equals and (equals.grams is not None or equals.millilitres is not None)
    if equals and is_measure and (equals.unit in METRIC) == (system == "metric"):
        return equals.in_system(system)
    food = line and line.food
    if system == "metric" and line and food and (amount.millilitres or 0) > _SMALLEST_WEIGHED_ML:
        grams = grams_of(lexicon, food, amount, line.phrase.state)
        if grams and not is_poured(food):
            amount = Amount(grams, "g")
    converted = amount.in_system(system)
    if converted.unit in ("g", "ml") and converted.quantity > 50:
        return Amount(5 * round(converted.quantity / 5), converted.unit)
    return converted
