"""Records changes and reverses them. An undo reverses its own change, not whatever came later."""

from typing import TypeVar

from msgspec.structs import replace

from bot import limits
from bot.state import Change, Kitchen, Lot, Want
from search.foods.units import Amount

V = TypeVar("V")
Part = TypeVar("Part", bound=Lot | Want)


def snapshot(kitchen: Kitchen) -> Kitchen:
    return Kitchen(
        pantry=dict(kitchen.pantry),
        shopping=dict(kitchen.shopping),
        staples=dict(kitchen.staples),
        meals=list(kitchen.meals),
        never=list(kitchen.never),
    )


def record(kitchen: Kitchen, before: Kitchen, change: Change) -> bool:
    """Fills in what differs from `before`, and keeps it if anything does."""
    change.pantry = _differences(before.pantry, kitchen.pantry, ())
    change.shopping = _differences(before.shopping, kitchen.shopping, ())
    change.staples = {
        name: (not is_staple, is_staple)
        for name, is_staple in kitchen.staples.items()
        if before.staples.get(name) != is_staple
    }
    change.meals = [meal for meal in kitchen.meals if meal not in before.meals]
    change.never = [recipe for recipe in kitchen.never if recipe not in before.never]
    if not (change.pantry or change.shopping or change.staples or change.meals or change.never):
        return False
    kitchen.history = [*kitchen.history, change][-limits.UNDO_STEPS :]
    return True


def reverse(kitchen: Kitchen, change: Change) -> None:
    kitchen.history.remove(change)
    _reverse_parts(kitchen.pantry, change.pantry)
    _reverse_parts(kitchen.shopping, change.shopping)
    kitchen.staples |= {name: before for name, (before, _) in change.staples.items()}
    kitchen.meals = [meal for meal in kitchen.meals if meal not in change.meals]
    kitchen.never = [recipe for recipe in kitchen.never if recipe not in change.never]


def _differences(before: dict[str, V], after: dict[str, V], absent: V) -> dict[str, tuple[V, V]]:
    pairs = {name: (before.get(name, absent), after.get(name, absent)) for name in before | after}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def _reverse_parts(
    held: dict[str, tuple[Part, ...]], changes: dict[str, tuple[tuple[Part, ...], tuple[Part, ...]]]
) -> None:
    for name, (before, after) in changes.items():
        now = held.get(name, ())
        parts = before if now == after else _without_change(now, before, after)
        if parts:
            held[name] = parts
        else:
            held.pop(name, None)


def _without_change(
    now: tuple[Part, ...], before: tuple[Part, ...], after: tuple[Part, ...]
) -> tuple[Part, ...]:
    """For a food that has changed again since: takes out just the difference that was made."""
    added = [part for part in after if part not in before]
    removed = [part for part in before if part not in after]
    if not now or not added:
        return now and (*removed, *now)
    if all(part in now for part in added):
        return (*removed, *(part for part in now if part not in added))
    for at, part in enumerate(now):
        if not (held := part.amount):
            continue
        amounts = [other.amount and other.amount.to(held.unit) for other in (*added, *removed)]
        known = [amount.quantity for amount in amounts if amount]
        if len(known) == len(amounts):
            left = held.quantity - sum(known[: len(added)]) + sum(known[len(added) :])
            rest = (replace(part, amount=Amount(left, held.unit)),) if left > 0 else ()
            return (*now[:at], *rest, *now[at + 1 :])
    return now
