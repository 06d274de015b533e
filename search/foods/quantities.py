"""Reads the amount at the start of a phrase, in recipe lines and in messages alike."""

import re
from functools import lru_cache
from typing import NamedTuple

from search.foods.units import UNIT_BY_NAME, UNITS, Amount

_NUMBER_WORDS = {
    "a couple of": 2, "a couple": 2, "couple of": 2, "half a": 0.5, "half an": 0.5, "a half": 0.5,
    "half of a": 0.5, "half": 0.5, "a quarter of a": 0.25, "a quarter": 0.25, "one half": 0.5,
    "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8,
    "nine": 9, "ten": 10, "eleven": 11, "twelve": 12, "fifteen": 15, "sixteen": 16, "twenty": 20,
}  # fmt: skip
# RecipeNLG dropped the slash from many fractions.
_LOST_SLASHES = {"12": 1 / 2, "13": 1 / 3, "14": 1 / 4, "18": 1 / 8, "23": 2 / 3, "34": 3 / 4}
_NEVER_A_DOZEN_OF = frozenset({"cup", "teaspoon", "tablespoon", "tsp", "tbsp", "lb", "pound"})
_WEIGHS_A_DOZEN = re.compile(r"\b(?:whole turkey|turkey(?:,|$| \()|whole ham|brisket)")
CONTAINERS = frozenset({"can", "package", "jar", "bottle", "envelope", "bar", "square"})


def _any_of(options: dict[str, float] | dict[str, str]) -> str:
    return "|".join(sorted(options, key=len, reverse=True))


_FRACTION = r"\d{1,3} ?/ ?[1-9]\d?(?!\d)"
_DIGITS = (
    rf"\d{{1,4}}(?: +| ?- ?| and | & ){_FRACTION}|{_FRACTION}|\d{{0,6}}[.,]\d{{1,6}}|\d{{1,6}}"
)
NUMBER = rf"(?:(?:{_DIGITS})(?!\d)|(?:{_any_of(_NUMBER_WORDS)})\b(?![ -](?:and|&|n)[ -]half))"
_RANGE = rf"({NUMBER})(?: ?(?:-|to|or|- to) ?({NUMBER}))?"
_UNIT = rf"(fl\.? ?oz|fluid[ -]ounces?|{_any_of(UNIT_BY_NAME)})(?![\w']|-bone|-grain)\.?"
_ADJECTIVES = (
    r"(?:(?:small|medium|large|big|sm|med|lg|heaping|heaped|level|scant|generous|rounded|good|thin"
    r"|thick|packed|whole|full|us)\.? ){0,3}"
)

# Only its case tells a tablespoon from a teaspoon, so this applies before folding.
CAPITAL_T = re.compile(r"(?<=[\d ])T\.?(?= )")
_HEDGE = re.compile(r"(?:about|approx\.?|approximately|around|roughly|scant|generous|up to|~) ?")
_COUNT = re.compile(
    rf"(?:{_RANGE}|an?\b(?=\s))(?! ?%)( ?(?:dozen|doz)\b\.?)?(?: ?x\b| ?x(?=\d))? ?"
)
_LOST_MIXED = re.compile(
    rf"(\d) ({_any_of(_LOST_SLASHES)}) (?=(?:cup|teaspoon|tablespoon|tsp|tbsp|lb|pound|quart|c\.)"
    r"|ounces (?!can|p[ak]|bag|bo[xt]|jar|cont))"
)
_SIZE = re.compile(
    rf"{_ADJECTIVES}(?:\((?:about |approx\.? )?{_RANGE}[ -]*{_UNIT}[^()]{{0,25}}\)"
    rf"|{_RANGE}[ -]*{_UNIT}(?: ?/ ?{NUMBER} ?{_UNIT})?) ?"
)
_MEASURE = re.compile(rf"-?({_ADJECTIVES}){_UNIT}(?:\(s\))? ?")
_SAME_AGAIN = re.compile(
    rf"(?:/ ?{_RANGE} ?{_UNIT}(?: {NUMBER} ?oz)?"
    rf"|\((?:about |approx\.? )?{_RANGE}[ -]*{_UNIT}[^()]{{0,25}}\)|\(\)) ?"
)
_PLUS = re.compile(rf"(?:plus|\+|and) ({NUMBER}) ?{_UNIT} ?")
_MEASURE_IN_REMARK = re.compile(
    rf"[(,;] ?(?:(?:each|weighing|about|approx\.?|approximately) ){{0,3}}{_RANGE}[ -]*"
    r"(ounces?|oz|pounds?|lbs?|grams?|g|kg|cups?)\b\.?(?: each| apiece)?"
)
_PORTION_AFTER = re.compile(
    r"[a-z' -]+? (cloves?|slices?|strips?|rashers?|sprigs?|leaf|leaves|stalks?|cubes?|wedges?"
    r"|spears?|sheets?|sticks?|strands?|threads?)(?:$|[,;]| \(| or | for )"
)
_OF = re.compile(r"of (?:the |an? )?")
_WHOLE_AND_FRACTION = re.compile(r"(?:(\d+)(?: +| ?- ?| and | & ))?(\d+) ?/ ?(\d+)")


class Quantity(NamedTuple):
    amount: Amount
    # The upper end of "2-3".
    most: float | None = None
    # What one of them holds: the 15 oz of "2 (15 oz) cans".
    each: Amount | None = None
    # The whole amount again in another unit: the 680 g of "1 1/2 lb (680 g)".
    equals: Amount | None = None
    # What else stands between the number and the food: "heaping", "9-inch".
    size: str = ""
    # A portion named after the food: the cloves of "2 garlic cloves".
    counts: str | None = None

    @property
    def total(self) -> Amount:
        """The most exact statement of how much it is, taking the middle of a range."""
        count = (self.amount.quantity + (self.most or self.amount.quantity)) / 2
        if self.each:
            return self.each.times(count)
        if self.equals and self.equals.grams and not self.amount.grams:
            return self.equals
        return Amount(count, self.amount.unit)


@lru_cache(4096)
def number(text: str) -> float:
    if text in _NUMBER_WORDS:
        return _NUMBER_WORDS[text]
    if match := _WHOLE_AND_FRACTION.fullmatch(text):
        return int(match[1] or 0) + int(match[2]) / int(match[3])
    is_thousands = re.fullmatch(r"[1-9]\d{0,2},\d{3}", text)
    return float(text.replace(",", "" if is_thousands else "."))


def lost_fraction(quantity: float) -> float | None:
    return _LOST_SLASHES.get(f"{quantity:g}")


def _unit(name: str) -> str:
    return "fl oz" if name.startswith("fl") else UNIT_BY_NAME[name]


def _measured(match: re.Match[str]) -> Amount | None:
    """The amount in a pattern that has two (low, high, unit) alternatives."""
    low, high, unit = match.group(1, 2, 3) if match[1] else match.group(4, 5, 6)
    if not low:
        return None
    return Amount((number(low) + number(high or low)) / 2, _unit(unit))


def read_quantity(text: str, at: int = 0) -> tuple[Quantity | None, int]:
    """The quantity that starts at `at` in folded text, and where the rest begins."""
    start = at
    if hedge := _HEDGE.match(text, at):
        at = hedge.end()
    low, most, is_article, at = _read_count(text, at)
    each, size = None, ""
    if sized := _SIZE.match(text, at):
        each, at, low = _measured(sized), sized.end(), low or 1
        if each and each.unit == "inch":
            each, size = None, sized[0].strip()
    quantity = Quantity(Amount(1 if low is None else low), most, each, None, size)

    measure = _MEASURE.match(text, at)
    # With no number, "pinch of salt" is an amount, but "c" or "bar" alone is not.
    if measure and (low is not None or (len(measure[2]) > 2 and measure.end() < len(text))):
        quantity, at = _read_measure(quantity, measure)
    elif low is None or (is_article and not sized):
        return None, start
    if quantity.most is not None and quantity.most <= quantity.amount.quantity:
        quantity = quantity._replace(most=None)
    of = _OF.match(text, at)
    return quantity, of.end() if of else at


def _read_count(text: str, at: int) -> tuple[float | None, float | None, bool, int]:
    """Both ends of a range, whether it is only "a", and where it ends."""
    if mixed := _LOST_MIXED.match(text, at):
        return int(mixed[1]) + _LOST_SLASHES[mixed[2]], None, False, mixed.end()
    count = _COUNT.match(text, at)
    if not count:
        return None, None, False, at
    dozens = 12 if count[3] else 1
    low = dozens * (number(count[1]) if count[1] else 1)
    most = dozens * number(count[2]) if count[2] else None
    return low, most, not (count[1] or count[3]), count.end()


def _read_measure(counted: Quantity, measure: re.Match[str]) -> tuple[Quantity, int]:
    text, at, unit = measure.string, measure.end(), _unit(measure[2])
    low, most, each, equals = counted.amount.quantity, counted.most, counted.each, None
    if measure[2] in _NEVER_A_DOZEN_OF and low > 11 and not _WEIGHS_A_DOZEN.search(text):
        low = lost_fraction(low) or low
        most = most and (lost_fraction(most) or most)
    if (plus := _PLUS.match(text, at)) and (
        extra := Amount(number(plus[1]), _unit(plus[2])).to(unit)
    ):
        low, at = low + extra.quantity, plus.end()
    if again := _SAME_AGAIN.match(text, at):
        equals, at = _measured(again), again.end()
        if "each" in again[0] or (unit in CONTAINERS and "total" not in again[0]):
            each, equals = each or equals, None
    holder = _MEASURE.match(text, at) if UNITS[unit].pint and not each else None
    if holder and _unit(holder[2]) in CONTAINERS and not holder[2].endswith("s"):
        # "400 g can of beans" is one can.
        return Quantity(Amount(1, _unit(holder[2])), each=Amount(low, unit)), holder.end()
    size = f"{counted.size} {measure[1]}".strip()
    return Quantity(Amount(low, unit), most, each, equals, size), at


def with_remarks(quantity: Quantity, rest: str) -> Quantity:
    """Adds what the words after the quantity say: "garlic cloves", "fillets (6 oz each)"."""
    if not quantity.amount.unit and (portion := _PORTION_AFTER.match(rest)):
        quantity = quantity._replace(counts=UNIT_BY_NAME[portion[1]])
    if quantity.each or quantity.equals or not (match := _MEASURE_IN_REMARK.search(rest)):
        return quantity
    measure = Amount((number(match[1]) + number(match[2] or match[1])) / 2, _unit(match[3]))
    if "each" in match[0] or "apiece" in match[0]:
        return quantity._replace(each=measure)
    return quantity._replace(equals=measure)
