"""A pantry's arithmetic: amounts, dates and what still counts as owned."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

from msgspec.structs import replace

from bot import limits
from bot.state import Kitchen, Lot, Lots
from bot.understand.meaning import Storage
from search.foods.coverage import DEFAULT_STAPLES
from search.foods.lexicon import Food, Lexicon
from search.foods.units import Amount
from search.foods.weights import convert

# After USDA FoodKeeper's shorter figures.
_DAYS_STORED: dict[Storage, int] = {"frozen": 120, "canned": 730, "dried": 365}
# These start a short life, whatever the food.
_DAYS_LEFT: dict[str | None, int] = {"thawed": 2, "leftover": 3}
_FRESH_AISLES = frozenset({"produce", "meat", "seafood", "dairy and eggs", "chilled", "bakery"})
_PERISHABLE_DAYS = 60
_RISKY_DAYS = 14
SOON_DAYS = 2
_NOTHING_LEFT = 1e-6


class Due(NamedTuple):
    day: date
    is_estimate: bool


def add_amounts(lexicon: Lexicon, food: Food | None, amounts: Iterable[Amount]) -> list[Amount]:
    """Weights and volumes add up. Counts stay apart: 2 mozzarella and 125 g is not 127 g."""
    totals: list[Amount] = []
    for amount in amounts:
        for at, total in enumerate(totals):
            are_measures = all(a.grams or a.millilitres for a in (amount, total))
            if same := convert(lexicon, food if are_measures else None, amount, total.unit):
                summed = Amount(total.quantity + same.quantity, total.unit)
                totals[at] = summed if amount.unit == total.unit else summed.tidy()
                break
        else:
            totals.append(amount)
    return totals


class Stock:
    """A view of a kitchen's pantry on one day. Its changes go straight into the kitchen."""

    def __init__(self, kitchen: Kitchen, lexicon: Lexicon, today: date) -> None:
        self.lots, self._kitchen = kitchen.pantry, kitchen
        self._lexicon, self._today = lexicon, today

    def name_of(self, name: str) -> str:
        """The name that it is stored under, which an older lexicon may have given it."""
        food = self._lexicon.find(name)
        if name in self.lots or not food:
            return name
        return next((held for held in self.lots if self._lexicon.find(held) is food), food.name)

    @property
    def staples(self) -> list[str]:
        chosen = dict.fromkeys(DEFAULT_STAPLES, True) | self._kitchen.staples
        return [name for name, is_staple in chosen.items() if is_staple]

    def usable(self) -> list[str]:
        return [name for name, lots in self.lots.items() if self._fresh(name, lots)]

    def expired(self) -> list[str]:
        return [
            name for name, lots in self.lots.items() if len(self._fresh(name, lots)) < len(lots)
        ]

    def due_soon(self) -> dict[str, Due]:
        """An estimate makes nothing urgent on the day that it was bought."""
        soon: dict[str, Due] = {}
        for name, lots in self.lots.items():
            for lot in lots:
                due = self.due(name, lot)
                is_new = lot.since >= self._today and lot.storage != "thawed"
                is_near = due and 0 <= (due.day - self._today).days <= SOON_DAYS
                if due and is_near and not (due.is_estimate and is_new):
                    soon[name] = min(due, soon.get(name, due))
        return dict(sorted(soon.items(), key=lambda item: item[1]))

    def due(self, name: str, lot: Lot) -> Due | None:
        if lot.due:
            return Due(lot.due, False)
        food = self._lexicon.find(name)
        days = food.entry.keeps if food else None
        if lot.storage in _DAYS_LEFT:
            days = _DAYS_LEFT[lot.storage]
        elif lot.storage:
            days = max(days or 0, _DAYS_STORED[lot.storage])
        return Due(lot.since + timedelta(days), True) if days else None

    def perishes(self, name: str, lot: Lot) -> bool:
        """Dry rice past its date is still rice."""
        if lot.storage:
            return lot.storage in _DAYS_LEFT
        food = self._lexicon.find(name)
        if not food:
            return True
        return food.entry.aisle in _FRESH_AISLES and (food.entry.keeps or 0) <= _PERISHABLE_DAYS

    def is_risky(self, name: str) -> bool:
        if any(lot.storage == "leftover" for lot in self.lots.get(name, ())):
            return True
        food = self._lexicon.find(name)
        if not food or food.entry.aisle in ("produce", "bakery"):
            return False
        return food.role == "protein" or (food.entry.keeps or 0) <= _RISKY_DAYS

    def leftovers_of(self, dish: str) -> list[str]:
        """ "The curry" is the leftover chicken curry; of several curries, the plainest-named."""
        ending = f" {dish}"
        cooked = [
            name
            for name, lots in self.lots.items()
            if f" {name}".endswith(ending) and any(lot.storage == "leftover" for lot in lots)
        ]
        return sorted(cooked, key=len)[:1]

    def remove(self, name: str, leftovers_first: bool) -> None:
        """Eating up the cooked rice leaves the dry."""
        lots = self.lots[name]
        uncooked = [lot for lot in lots if lot.storage != "leftover"]
        self._put(name, uncooked if leftovers_first and len(uncooked) < len(lots) else [])

    def amounts(self, name: str) -> list[Amount]:
        known = [lot.amount for lot in self.lots.get(name, ()) if lot.amount]
        return add_amounts(self._lexicon, self._lexicon.find(name), known)

    def declare(
        self, name: str, amount: Amount | None, due: date | None, storage: Storage | None
    ) -> None:
        """ "I have": says how much there is in all, or dates the oldest of it."""
        fresh = self._fresh(name, self.lots.get(name, ()))
        if due and not fresh:
            fresh = list(self.lots.get(name, ()))
        if storage == "leftover":
            # Cooked rice stands beside the dry, and does not replace it.
            rest = [lot for lot in fresh if lot.storage != storage]
            self._put(name, [Lot(self._today, amount, due, storage), *rest])
            return
        first, *others = fresh or [Lot(self._today)]
        if storage and storage != first.storage:
            first = Lot(self._today, first.amount, None, storage)
        first = replace(first, amount=amount or first.amount, due=due or first.due)
        self._put(name, [first] if amount else [first, *others])

    def add(
        self,
        name: str,
        amounts: list[Amount],
        due: date | None = None,
        storage: Storage | None = None,
    ) -> None:
        lots = [Lot(self._today, amount, due, storage) for amount in amounts]
        for lot in lots or [Lot(self._today, None, due, storage)]:
            self._add_lot(name, lot)

    def _add_lot(self, name: str, new: Lot) -> None:
        lots = self._fresh(name, self.lots.get(name, ()))
        for at, lot in enumerate(lots):
            is_alike = replace(lot, amount=None) == replace(new, amount=None)
            if is_alike or at == limits.LOTS_PER_FOOD - 1:
                known = [a for a in (lot.amount, new.amount) if a]
                total = add_amounts(self._lexicon, self._lexicon.find(name), known)
                if len(total) <= 1 or at == limits.LOTS_PER_FOOD - 1:
                    lots[at] = replace(lot, amount=total[0] if len(total) == 1 else None)
                    break
        else:
            lots.append(new)
        self._put(name, lots)

    def take(self, name: str, amount: Amount) -> Amount | None:
        """Uses the soonest due first. Returns the shortfall, or None if the amount is unknown."""
        food, every = self._lexicon.find(name), self.lots.get(name, ())
        fresh = self._fresh(name, every)
        kept = [lot for lot in every if lot not in fresh]
        wanted: Amount | None = amount
        for lot in fresh:
            needed = None
            if wanted and wanted.quantity and lot.amount:
                needed = convert(self._lexicon, food, wanted, lot.amount.unit)
            if wanted and needed and lot.amount:
                left = lot.amount.quantity - needed.quantity
                wanted = wanted.times(max(-left, 0) / needed.quantity)
                if left > _NOTHING_LEFT:
                    kept.append(replace(lot, amount=Amount(round(left, 6), lot.amount.unit)))
            else:
                wanted = wanted if wanted and not wanted.quantity else None
                kept.append(lot)
        self._put(name, kept)
        return wanted

    def move(self, name: str, storage: Storage) -> bool:
        """Freezing or thawing starts a new shelf life, unless a stated date has passed."""
        lots = self.lots.get(name) or (Lot(self._today),)
        sound = [lot for lot in lots if not lot.due or self._fresh(name, (lot,))]
        frozen = [lot for lot in sound if lot.storage == "frozen" and storage == "thawed"]
        moving = frozen or sound
        moved = [Lot(self._today, lot.amount, None, storage) for lot in moving]
        self._put(name, [*moved, *(lot for lot in lots if lot not in moving)])
        return bool(moving)

    def settle_expired(self, name: str, is_kept: bool) -> None:
        """Its owner has looked: it is gone, or good for a little longer."""
        lots, fresh = self.lots.get(name, ()), self._fresh(name, self.lots.get(name, ()))
        grace = self._today + timedelta(1 if self.is_risky(name) else 4)
        renewed = [replace(lot, due=grace) for lot in lots if lot not in fresh and is_kept]
        self._put(name, renewed + fresh)

    def _fresh(self, name: str, lots: Lots) -> list[Lot]:
        return [
            lot
            for lot in lots
            if not (
                (due := self.due(name, lot)) and due.day < self._today and self.perishes(name, lot)
            )
        ]

    def _put(self, name: str, lots: list[Lot]) -> None:
        if not lots:
            self.lots.pop(name, None)
            return
        if name not in self.lots:
            limits.check_size(len(self.lots) + 1, limits.PANTRY_FOODS, "foods in one pantry")
        never = Due(date.max, True)
        self.lots[name] = tuple(sorted(lots, key=lambda lot: self.due(name, lot) or never))
