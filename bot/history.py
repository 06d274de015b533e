"""Records changes and reverses them. An undo reverses its own change, not whatever came later."""

from msgspec.structs import replace

from bot import limits
from bot.state import Change, Kitchen, Lot, Want
from search.foods.units import Amount

_RESTRICTIONS = ("diets", "dislikes", "allergies")


def snapshot(kitchen: Kitchen) -> Kitchen:
    return Kitchen(
        pantry=dict(kitchen.pantry),
        shopping=dict(kitchen.shopping),
        staples=dict(kitchen.staples),
        meals=list(kitchen.meals),
        never=list(kitchen.never),
        diets=list(kitchen.diets),
        dislikes=list(kitchen.dislikes),
        allergies=list(kitchen.allergies),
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
    for field in _RESTRICTIONS:
        was, now = getattr(before, field), getattr(kitchen, field)
        if was != now:
            added, removed = [n for n in now if n not in was], [n for n in was if n not in now]
            change.restrictions[field] = (added, removed)
    stock = change.pantry or change.shopping or change.staples
    if not (stock or change.meals or change.never or change.restrictions):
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
    for field, (added, removed) in change.restrictions.items():
        # Only a confirmation lifts an allergy.
        kept = [n for n in getattr(kitchen, field) if n not in added or field == "allergies"]
        setattr(kitchen, field, list(dict.fromkeys(kept + removed)))


def _differences[V](before: dict[str, V], after: dict[str, V], absent: V) -> dict[str, tuple[V, V]]:
    pairs = {name: (before.get(name, absent), after.get(name, absent)) for name in before | after}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def _reverse_parts[Part: Lot | Want](
    held: dict[str, tuple[Part, ...]], changes: dict[str, tuple[tuple[Part, ...], tuple[Part, ...]]]
) -> None:
    for name, (before, after) in changes.items():
        now = held.get(name, ())
        parts = before if now == after else _without_change(now, before, after)
        if parts:
            held[name] = parts
        else:
            held.pop(name, None)


def _without_change[Part: Lot | Want](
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
