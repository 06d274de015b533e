"""Time and servings, read from a recipe's steps when it does not state them."""

import re

from search.foods.quantities import number

_UNIT = re.compile(r"min(?:ute)?s?\b|hours?\b|hrs?\b|days?\b|overnight")
_COUNT_BEFORE = re.compile(
    r"\b(\d{1,3}(?: \d/[1-9]|/[1-9]|\.\d)?|half an|an?|one|two|three|four|five|ten|several|few)"
    r"[ -]?(?:more |additional |further )?$"
)
_VAGUE_COUNTS = {"a": 1, "an": 1, "several": 3, "few": 3}
_STORAGE = re.compile(r"\b(?:up to|ahead|keeps?|store|within|every|advance|after|last|halfway)\b")
_SERVINGS = re.compile(
    r"\b(?:serves|feeds) (?:about )?(\d{1,2})\b|\b(\d{1,2})(?: to \d+)? (?:servings|portions)\b"
)
_MINUTES = {"m": 1, "h": 60, "d": 1440}
_OVERNIGHT = 480
_LOOK_BACK = 40
_MINUTES_PER_LINE = 1
_MINUTES_AT_LEAST = 7
# For steps that name a slow method and no time.
_UNTIMED = re.compile(
    r"\b(?:(slow.cook|crock|rise|freeze)"
    r"|(bake|roast|simmer|chill|braise|stew\b|oven|cooker|cook slowly|cover and cook"
    # Some recipes stop before the oven.
    r"|top crust|unbaked|pastry.lined)"
    r"|(cook|boil|fry|grill))"
)
# An order to cook slowly, as against "baked ham" and "bring to a simmer".
_SLOW_STEP = re.compile(
    r"(?:^|[.,;] |\b(?:and|then|let) )(?:(slow.cook)|(bake|roast|simmer|braise))\b"
)
_UNTIMED_MINUTES = (180, 35, 12)


def estimate_minutes(steps: str, line_count: int) -> int:
    """From lower-cased steps: the times they name, plus preparation."""
    units = list(_UNIT.finditer(steps))
    waiting = sum(_minutes(steps, unit) for unit in units)
    if not waiting:
        methods = [match.lastindex or 1 for match in _UNTIMED.finditer(steps)]
        waiting = _UNTIMED_MINUTES[min(methods) - 1] if methods else 0
    elif slow := _SLOW_STEP.search(steps, max(steps.find(". ", units[-1].end()), 0) or len(steps)):
        # "Brown for 5 minutes. Bake until done."
        waiting = max(waiting, _UNTIMED_MINUTES[(slow.lastindex or 1) - 1])
    return 5 * round((_MINUTES_AT_LEAST + waiting + _MINUTES_PER_LINE * line_count) / 5)


def _minutes(steps: str, unit: re.Match[str]) -> float:
    """How long the cook waits at one mention of time."""
    at = unit.start()
    before = steps[max(at - _LOOK_BACK, 0) : at]
    after = steps[unit.end() : unit.end() + 14].partition(".")[0]
    if unit[0] == "overnight":
        return 0 if "or " in before[-10:] or "up to" in before[-10:] else _OVERNIGHT
    count = _COUNT_BEFORE.search(before, max(len(before) - 20, 0))
    if not count or _STORAGE.search(before.rpartition(". ")[2][-30:] + after):
        return 0
    sides = 2 if " side" in after else 1
    return sides * (_VAGUE_COUNTS.get(count[1]) or number(count[1])) * _MINUTES[unit[0][0]]


def stated_servings(steps: str) -> int | None:
    match = _SERVINGS.search(steps[-200:])
    return (int(match[1] or match[2]) or None) if match else None
