"""What cooking takes out of a pantry, and so what has to be bought."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bot import history
from bot.state import Kitchen
from bot.stock import add_amounts
from bot.turn import Turn
from search.foods.coverage import Coverage, Match
from search.foods.lexicon import Food
from search.foods.units import METRIC, Amount, System
from search.index.query import Hit
from search.labels.profile import Need, Profile

Purchases = dict[str, list[Amount]]

# A shortfall this small is within the error of converting cups to grams.
_TOLERANCE = 0.05
_BOUGHT_WHOLE = frozenset({None, "can", "package", "jar", "bottle", "bunch", "head", "loaf"})


class Use(NamedTuple):
    need: Need
    # The pantry's name for what serves; None if nothing does.
    held: str | None
    # Empty where the recipe gives none, or none that measures the pantry's food.
    amounts: list[Amount]


def uses(coverage: Coverage, profile: Profile, factor: float) -> Iterator[Use]:
    """Every need that is not a staple's to meet."""
    for need in profile.needs:
        cover = coverage.cover(need.foods)
        if cover and cover.match == Match.STAPLE:
            continue
        held = cover.by.name if cover else coverage.typed_in(need.lines[0].text)
        amounts = [
            line.quantity.total.times(factor)
            for line in need.lines
            if line.quantity and (not cover or _measures(cover.by, need.foods[0], cover.match))
        ]
        yield Use(need, held, amounts)


def _measures(held: Food, wanted: Food, match: Match) -> bool:
    """Two spoons of juice say little about how many lemons are left."""
    return match == Match.SWAP or held.is_a(wanted) or wanted.is_a(held)


def needed(
    turn: Turn,
    kitchens: Sequence[Kitchen],
    coverage: Coverage,
    dishes: Iterable[tuple[Profile, float]],
) -> Purchases:
    """What the kitchens lack for all the dishes together, and what they have too little of."""
    stocks = [turn.stock(history.snapshot(kitchen)) for kitchen in kitchens]
    wanted: Purchases = {}
    for profile, factor in dishes:
        for need, held, amounts in uses(coverage, profile, factor):
            if need.optional:
                continue
            if held is None:
                name = need.foods[0].name if need.foods else need.name
                wanted.setdefault(name, []).extend(amounts)
                continue
            is_promised = not any(turn.stock(k).name_of(held) in k.pantry for k in kitchens)
            for amount in [] if is_promised else amounts:
                short: Amount | None = amount
                for stock in stocks:
                    short = short and stock.take(stock.name_of(held), short)
                if short and short.quantity > _TOLERANCE * amount.quantity:
                    wanted.setdefault(held, []).append(short)
    lexicon = turn.index.lexicon
    totals = {name: add_amounts(lexicon, lexicon.find(name), each) for name, each in wanted.items()}
    is_metric = any(amount.unit in METRIC for amounts in totals.values() for amount in amounts)
    system = turn.settings().units or ("metric" if is_metric else "us")
    return {name: [_to_buy(total, system) for total in amounts] for name, amounts in totals.items()}


def too_little(
    turn: Turn, kitchen: Kitchen, coverage: Coverage, hit: Hit, factor: float = 1
) -> list[str]:
    """The foods that a dish uses and that the kitchen is known not to have enough of."""
    if not any(lot.amount for name in hit.uses for lot in kitchen.pantry.get(name, ())):
        return []
    profile = turn.index.profile(hit.id)
    wanted = needed(turn, [kitchen], coverage, [(profile, factor)]) if profile else {}
    return [name for name in wanted if name in hit.uses]


def _to_buy(amount: Amount, system: System) -> Amount:
    if amount.unit in _BOUGHT_WHOLE:
        return Amount(math.ceil(amount.quantity - _TOLERANCE) or 1, amount.unit)
    return amount.in_system(system)
