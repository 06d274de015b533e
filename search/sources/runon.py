"""Finds the items of a list that is written on one line."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from search.foods.text import words

if TYPE_CHECKING:
    from search.foods.matcher import Matcher

FRACTIONS = "¼-¾⅐-⅞"

_SEPARATOR = re.compile(r"[;|•▪▢◦●·]")
# Not a decimal comma.
_COMMA = re.compile(r"(?<!\d),|,(?!\d)")
_DONE_TO_IT = (
    r"(?:(?:\w+ly|very|well) ){0,2}"
    r"(?:\w{2,}[^e\W]ed|beaten|ground|torn|cut|split|frozen|fresh|cold|warm|hot|optional)"
)
_REMARK = re.compile(
    rf"{_DONE_TO_IT}(?: (?:and|or|then) {_DONE_TO_IT})*(?: (?:\w+ly|\w+wise|fine|small|thin))?\W*$"
    rf"|(?:and )?{_DONE_TO_IT} (?:in|into|to|with|for|at|on|overnight)\b"
    r"|(?:to (?:taste|serve|garnish)|for|plus|or|at|about|such as|if|as|preferably|room temp\w*)\b"
    r"|(?:\w+ ){1,3}(?:removed|discarded|reserved|only|on|off)\W*$",
    re.I,
)
_UNFINISHED = re.compile(r"\b(?:boneless|skinless|large|small|medium|ripe|firm|bone-in)$", re.I)
_NUMBER = re.compile(rf"(?<=[^\W\d]|[).]) (?=[\d{FRACTIONS}])")
_LEADS_TO_A_NUMBER = re.compile(
    r"\b(?:to|or|and|of|x|about|into|in|plus|from|for|at|than|least|by|every|approx\.?|no\.)$", re.I
)
_JOINS_FOODS = frozenset(
    ["and", "or", "with", "in", "of", "for", "from", "as", "like", "on", "into", "plus", "flavored"]
)
# Foods that also count another: "2 garlic cloves".
_ALSO_UNITS = frozenset(["clove", "cloves", "rib", "ribs", "fillet", "fillets", "steak", "steaks"])
_STEP_NUMBER = re.compile(r"(?:^|(?<=\s))(?:step )?(\d{1,2})[.):] ", re.I)


def ingredients(line: str) -> list[str]:
    """No word is lost. "1 onion, chopped, 2 eggs" has two."""
    parts = _outside_brackets(_SEPARATOR, line)
    if len(parts) > 1:
        return parts
    items: list[str] = []
    for part in _outside_brackets(_COMMA, line):
        if items and (_REMARK.match(part) or _UNFINISHED.search(items[-1][-12:])):
            items[-1] += f", {part}"
        else:
            items.append(part.removeprefix("and ") if items else part)
    return items


def unpunctuated(line: str) -> list[str]:
    """As `ingredients`, but there may be nothing between items: "2 eggs 1 leek salt"."""
    if _SEPARATOR.search(line):
        return ingredients(line)
    measured = _before_numbers(line)
    items = [item for part in measured for item in ingredients(part)]
    if len(measured) == 1 and len(items) > 1:
        return items
    return [part for item in items for part in _between_foods(item)]


def _between_foods(item: str) -> Iterator[str]:
    """On one line, "flour peanuts" would be read as a kind of peanut, and the flour lost."""
    spans = [*re.finditer(r"(?:\([^()]*\)|\S)+", item)]
    tokens = [(word, span) for span in spans if "(" not in span[0] for word in words(span[0])]
    plain = [word for word, _ in tokens]
    foods = [m for m in _matcher().find(plain) if plain[m.start] not in _ALSO_UNITS]
    start = 0
    for first, second in pairwise(foods):
        before, after = tokens[first.end - 1][1], tokens[second.start][1]
        if before is after or not _JOINS_FOODS.isdisjoint(plain[first.end : second.start]):
            continue
        # The words between describe the second, unless they are a remark on the first.
        is_remark = item[before.end() - 1 : before.end() + 2].endswith("(") or "," in before[0]
        yield item[start : (start := after.start() if is_remark else before.end())].strip()
    yield item[start:].strip()


@cache
def _matcher() -> Matcher:
    """Takes a second or two, so only a list that needs it pays."""
    from search.foods.lexicon import Lexicon  # noqa: PLC0415
    from search.foods.matcher import Matcher  # noqa: PLC0415

    return Matcher(Lexicon.load())


def _before_numbers(line: str) -> list[str]:
    items: list[str] = []
    for part in _outside_brackets(_NUMBER, line):
        if items and _LEADS_TO_A_NUMBER.search(items[-1][-12:]):
            items[-1] += f" {part}"
        else:
            items.append(part)
    return items


def steps(line: str) -> list[str]:
    """Parted at numbers that count up from one, so that "gas mark 4. " parts nothing."""
    starts: list[re.Match[str]] = []
    for match in _STEP_NUMBER.finditer(line):
        if int(match[1]) == len(starts) + 1:
            starts.append(match)
    if len(starts) < 2:
        return [line]
    return [*_between(line, starts)]


def _outside_brackets(separator: re.Pattern[str], line: str) -> list[str]:
    masked = re.sub(r"(?<=\()[^()]*(?=\))", lambda match: "_" * len(match[0]), line)
    return [*_between(line, [*separator.finditer(masked)])]


def _between(line: str, separators: list[re.Match[str]]) -> Iterator[str]:
    starts = [0, *(match.end() for match in separators)]
    ends = [*(match.start() for match in separators), len(line)]
    return filter(None, (line[start:end].strip() for start, end in zip(starts, ends, strict=True)))
