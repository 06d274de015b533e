"""Servings and times as recipe files state them. What is absurd or unclear counts as unstated."""

import re

from search.foods.quantities import number
from search.foods.text import fold

MOST_SERVINGS = 500
MOST_MINUTES = 60 * 24 * 60
_LONGEST = 100

_NUMBER = r"\d+ \d+/[1-9]\d*|\d+/[1-9]\d*|\d*\.\d+|\d+"
_TO = r" ?(?:-|to|or) ?"
_SERVINGS = re.compile(
    rf"(?:^|\b(?:serves|feeds|servings|for|makes|yields?)\b:? ?)(?:about )?({_NUMBER})"
    rf"(?:{_TO}\d+)?(?=$| ?[(,;]|\.$| as\b)"
    rf"|(?<![\d./-])({_NUMBER})(?:{_TO}\d+)? ?(?:[a-z-]+ )?(?:serv|portion|people|person)"
)
_CLOCK = re.compile(r"(\d+) ?[:h] ?(\d\d)(?::\d\d)?")
_ISO = re.compile(r"p(?:0y)?(?:0m)?(?=[\dt])([\d.dw]*)t?([\d.hms]*)")
_PART = re.compile(
    rf"(?<![\d./])({_NUMBER}|\ban?\b)(?:{_TO}({_NUMBER}))?\+? ?"
    r"(weeks?|w|days?|d|hours?|hrs?|h|minutes?|mins?|m|seconds?|secs?|s)(?![a-z])"
)
_TOTAL = re.compile(r"total(?: time)?\W+(\d.*?)(?=$|[(<;:]|prep|cook|bak|active)")
# As in "45 min - 1 hour".
_BETWEEN_ENDS = re.compile(r"(?<=[a-z]) ?(?:-| to | or ) ?(?=\d)")
_MINUTES_IN = {"w": 7 * 24 * 60, "d": 24 * 60, "h": 60, "m": 1, "s": 1 / 60}


def servings(value: object) -> float | None:
    """Of a range, the lower end. "2 loaves" is a yield, and no number of servings."""
    if isinstance(value, str):
        match = _SERVINGS.search(_plain(value))
        value = match and number(match[1] or match[2])
    return _within(value, 0.5, MOST_SERVINGS)


def minutes(value: object) -> float | None:
    """Of a range, the upper end. A bare number is minutes."""
    if isinstance(value, str):
        value = _written_minutes(_plain(value))
    return _within(value, 0.5, MOST_MINUTES)


def total_minutes(total: object, *parts: object) -> float | None:
    """The stated total, or else the sum of the preparing, cooking and waiting."""
    return minutes(total) or sum(minutes(part) or 0 for part in parts) or None


def _written_minutes(text: str) -> float:
    if bare := re.fullmatch(rf"(?:\d+{_TO})?({_NUMBER})", text):
        return number(bare[1])
    if clock := _CLOCK.fullmatch(text):
        return int(clock[1]) * 60 + int(clock[2])
    if iso := _ISO.fullmatch(text):
        text = iso[1] + iso[2]
    text = text.replace("half an hour", "30 min").replace("overnight", "8 h")
    if stated_total := _TOTAL.search(text):
        text = stated_total[1]
    total = 0.0
    for count, upper, unit in _PART.findall(_BETWEEN_ENDS.split(text)[-1]):
        total += (1 if count[0] == "a" else number(upper or count)) * _MINUTES_IN[unit[0]]
    return total


def _plain(text: str) -> str:
    if len(text) > _LONGEST:
        return ""
    if re.fullmatch(r"\d(?:\.\d+)?[eE][+-]\d\d", text):
        return f"{float(text):f}"
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", " ".join(fold(text).split()))
    return re.sub(r"(?<=\d),(?=\d)", ".", text)


def _within(value: object, least: float, most: float) -> float | None:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return float(value) if least <= value <= most else None
