"""Reading decoded JSON whose shape no one has checked."""

import math
from fractions import Fraction
from functools import lru_cache

from search.sources.rows import MalformedError, field_name

# An object, with its names as `field_name` gives them.
Node = dict[str, object]

_name = lru_cache(1_000)(field_name)


def node(value: object) -> Node:
    """Empty for anything but an object."""
    return {_name(name): item for name, item in value.items()} if isinstance(value, dict) else {}


def listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [] if value is None else [value]


def text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    return str(value) if type(value) in (int, float) else ""


def name_of(value: object) -> str:
    """Apps give a tag, a food or a unit now as text and now as an object."""
    return text(node(value).get("name") if isinstance(value, dict) else value)


def in_order(value: object, position: str) -> list[Node]:
    """A list of objects, by the number that each has under the given name."""
    items = listed(value)
    if not all(isinstance(item, dict) for item in items):
        raise MalformedError("ingredients or steps of an unknown shape")
    return sorted(map(node, items), key=lambda item: _number(item.get(position)) or 0)


def amount(value: object) -> str:
    """As a cook writes it: 0.333 is "1/3". Nothing for zero."""
    number = _number(value)
    if number is None:
        return text(value)
    if number <= 0:
        return ""
    whole, part = divmod(Fraction(number).limit_denominator(8), 1)
    if part.denominator in (2, 3, 4, 8) and number < 10 and abs(whole + part - number) < 0.005:
        return f"{whole or ''} {part}".strip()
    return f"{number:.4f}".rstrip("0").rstrip(".")


def ingredient_line(quantity: str, unit: str, food: str, note: str = "") -> str:
    line = ", ".join(filter(None, [food, note]))
    return " ".join(f"{quantity} {unit} {line}".split())


def heading(title: str) -> str:
    """In the form that marks a line as no ingredient."""
    return " ".join(title.replace(":", " ").split()) + ":"


def _number(value: object) -> float | None:
    try:
        number = float(text(value))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
