"""Amounts: their units, conversion and spelling."""

import tomllib
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from search.foods.entries import DATA
from search.foods.text import plural

if TYPE_CHECKING:
    import pint

System = Literal["metric", "us"]


class _Unit(msgspec.Struct):
    names: str
    pint: str | None = None
    grams: float | None = None


UNITS = msgspec.convert(
    tomllib.loads((DATA / "units.toml").read_text(encoding="utf-8")), dict[str, _Unit]
)
UNIT_BY_NAME = {name: unit for unit, about in UNITS.items() for name in about.names.split()}
METRIC = frozenset({"g", "kg", "ml", "cl", "dl", "l"})
_SYMBOLS = METRIC | {"oz", "lb", "tsp", "tbsp", "fl oz"}


@cache
def _registry() -> pint.UnitRegistry[Any]:
    import pint  # noqa: PLC0415 - a sixth of a second that most starts never need

    return pint.UnitRegistry()


@cache
def _size(unit: str | None, base: str) -> float | None:
    """How many of the base unit make one of this, if they measure the same thing."""
    definition = UNITS[unit].pint if unit in UNITS else None
    if definition is None:
        return None
    one: pint.Quantity[Any] = _registry().Quantity(definition)
    return float(one.to(base).magnitude) if one.is_compatible_with(base) else None


class Amount(msgspec.Struct, frozen=True, array_like=True):
    """A quantity; with no unit, a count."""

    quantity: float
    unit: str | None = None

    @property
    def grams(self) -> float | None:
        size = _size(self.unit, "gram")
        return None if size is None else size * self.quantity

    @property
    def millilitres(self) -> float | None:
        size = _size(self.unit, "milliliter")
        return None if size is None else size * self.quantity

    def times(self, factor: float) -> Amount:
        return Amount(self.quantity * factor, self.unit)

    def to(self, unit: str | None) -> Amount | None:
        """The same amount in another unit, where that needs no knowledge of the food."""
        if unit == self.unit:
            return self
        for base in ("gram", "milliliter"):
            if (mine := _size(self.unit, base)) and (other := _size(unit, base)):
                return Amount(self.quantity * mine / other, unit)
        return None

    def in_system(self, system: System) -> Amount:
        """In the unit that a cook would choose. Spoons are spoons everywhere."""
        ladder: list[tuple[str, float]] = []
        if self.grams is not None:
            ladder = [("kg", 1), ("g", 0)] if system == "metric" else [("lb", 1), ("oz", 0)]
        elif self.millilitres is not None:
            spoons = [("tbsp", 0.99), ("tsp", 0.0)]
            if system == "us":
                ladder = [("quart", 4), ("cup", 0.249), *spoons]
            elif self.unit in METRIC or self.millilitres > 58:
                ladder = [("l", 1), ("ml", 0)]
            else:
                ladder = spoons
        for unit, least in ladder:
            if (converted := self.to(unit)) and converted.quantity >= least:
                return converted
        return self

    def tidy(self) -> Amount:
        return self.in_system("metric" if self.unit in METRIC else "us")

    @property
    def number(self) -> str:
        return _decimal(self.quantity) if self.unit in METRIC else _fraction(self.quantity)

    @property
    def unit_name(self) -> str:
        if self.unit and self.quantity > 1.06 and self.unit not in _SYMBOLS:
            return plural(self.unit)
        return self.unit or ""

    def __str__(self) -> str:
        return f"{self.number} {self.unit_name}".rstrip()


def _decimal(quantity: float) -> str:
    return f"{round(quantity) if quantity >= 20 else round(quantity, 2):.10g}"


def _fraction(quantity: float) -> str:
    """The nearest number that measuring cups can show."""
    if quantity >= 10:
        return f"{round(quantity * 2) / 2:.10g}"
    nearest = min(
        (Fraction(round(quantity * parts), parts) for parts in (2, 3, 4, 8 if quantity < 1 else 1)),
        key=lambda candidate: abs(candidate - quantity),
    )
    if nearest == 0:
        return f"{quantity:.1g}"
    whole, part = divmod(nearest, 1)
    return " ".join(str(piece) for piece in (whole, part) if piece)
