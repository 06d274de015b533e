"""Time and servings, read from a recipe's steps when it does not state them."""

import re

from search.foods.quantities import number

_AMOUNT = r"\d{1,3}(?: \d/[1-9]|/[1-9]|\.\d)?"
_DURATION = re.compile(
    rf"({_AMOUNT}|\ban?|\bone|\btwo|\bseveral) ?(min|hour|hr|days?\b)|(overnight)"
)
_STORAGE = re.compile(r"\b(?:up to|ahead|keeps?|store|within|every|advance|after|last)\b")
_SERVINGS = re.compile(
    r"\b(?:serves|feeds) (?:about )?(\d{1,2})\b|\b(\d{1,2})(?: to \d+)? (?:servings|portions)\b"
)
_MINUTES = {"min": 1, "hour": 60, "hr": 60, "day": 1440, "days": 1440}
_OVERNIGHT = 480
_MINUTES_PER_LINE = 1.2
_MINUTES_AT_LEAST = 4
# For steps that name a slow method and no time.
_UNTIMED = re.compile(
    r"\b(?:(slow cooker|crock|rise|freeze)|(bake|roast|simmer|chill)|(cook|boil|fry|grill))"
)
_UNTIMED_MINUTES = (180, 35, 12)


def estimate_minutes(steps: str, line_count: int) -> int:
    """From lower-cased steps: the times they name, plus preparation."""
    waiting = 0.0
    for match in _DURATION.finditer(steps):
        start = steps.rfind(".", 0, match.start()) + 1
        if _STORAGE.search(steps, start, match.end() + 16):
            continue
        if match[3]:
            waiting += _OVERNIGHT * (" or " not in steps[match.start() - 5 : match.start()])
        else:
            count = {"a": 1, "an": 1, "several": 3}.get(match[1]) or number(match[1])
            waiting += count * _MINUTES[match[2]]
    if not waiting:
        methods = [match.lastindex or 1 for match in _UNTIMED.finditer(steps)]
        waiting = _UNTIMED_MINUTES[min(methods) - 1] if methods else 0
    return 5 * round((_MINUTES_AT_LEAST + waiting + _MINUTES_PER_LINE * line_count) / 5)


def stated_servings(steps: str) -> int | None:
    match = _SERVINGS.search(steps[-200:])
    return (int(match[1] or match[2]) or None) if match else None
