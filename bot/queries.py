"""From kitchens to a search, and from its hits to words, for every feature that suggests dishes."""

import math
from collections.abc import Iterable, Sequence

from bot.messages import Offer, Text
from bot.state import Kitchen
from bot.stock import Due
from bot.text import bold, clipped, day_name, duration, joined, lines, listing, text
from bot.turn import Turn
from search.foods.coverage import Coverage
from search.index.query import Filters, Hit, Query

DINNER_CATEGORIES = ("main", "soup")
_RECENT_DAYS = 10
_JUST_COOKED, _SAVED = -10.0, 0.6
# So that a pantry that stays the same is not offered the same dish every evening.
FAMILIAR_DAYS, _FAMILIAR = 21, -3.0
_MOST_NAMED = 6
_TITLE_CHARACTERS = 120
# True of so many dishes that naming them says nothing.
_TOO_BROAD = frozenset({"main", "meat", "fish", "baked goods"})


def build(
    turn: Turn,
    kitchens: Sequence[Kitchen],
    filters: Filters,
    named: Iterable[str] = (),
    only_named: bool = False,
) -> Query:
    """Pools the kitchens' pantries. The first one's staples apply."""
    find = turn.index.lexicon.find
    stocks, named = [turn.stock(kitchen) for kitchen in kitchens], list(named)
    held = [] if only_named else [name for stock in stocks for name in stock.usable()]
    foods = {name: find(name) for name in (*named, *held)}
    urgent = [name for stock in stocks for name in stock.due_soon()]
    return Query(
        foods=tuple(dict.fromkeys(filter(None, foods.values()))),
        staples=tuple(filter(None, map(find, stocks[0].staples))),
        typed=tuple(name for name, food in foods.items() if not food),
        named=frozenset(filter(None, map(find, named))),
        urgent=frozenset(filter(None, map(foods.get, urgent))),
        filters=filters,
        nudges=_nudges(turn, kitchens, wants_a_change=not named),
        rotation=turn.today.toordinal(),
    )


def _nudges(turn: Turn, kitchens: Sequence[Kitchen], wants_a_change: bool) -> dict[str, float]:
    nudges = {dish.id: _SAVED for kitchen in kitchens for dish in kitchen.saved}
    today = turn.today
    for recipe, day in kitchens[0].led_on.items() if wants_a_change else ():
        if 0 < (age := (today - day).days) < FAMILIAR_DAYS:
            nudges[recipe] = nudges.get(recipe, 0) + _FAMILIAR * (1 - age / (3 * FAMILIAR_DAYS))
    for kitchen in kitchens:
        for meal in kitchen.meals:
            if (age := (today - meal.day).days) < _RECENT_DAYS:
                nudges[meal.dish.id] = _JUST_COOKED * (1 - age / (2 * _RECENT_DAYS))
    return nudges | {recipe: -math.inf for kitchen in kitchens for recipe in kitchen.never}


def cooked_lately(turn: Turn, kitchen: Kitchen) -> list[str]:
    return [meal.dish.id for meal in kitchen.meals if (turn.today - meal.day).days < _RECENT_DAYS]


def coverage(turn: Turn, query: Query) -> Coverage:
    return turn.index.ranking(query).coverage


def offers(hits: Iterable[Hit]) -> tuple[Offer, ...]:
    return tuple(Offer(h.id, h.title, tuple(h.uses), tuple(h.missing)) for h in hits)


def heading(number: int, hit: Hit) -> Text:
    title = hit.title
    kinds = [name for name in hit.categories if name not in _TOO_BROAD][:1]
    kinds = [name for name in kinds if " and " not in name and name not in title.lower()]
    about = "" if hit.is_timed else "~"
    first = bold(f"{number}. {clipped(title, _TITLE_CHARACTERS)}")
    return joined(" · ", [first, *kinds, about + duration(hit.minutes)])


def some(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {more} more" if more > 1 else ", ".join(names)


def describe(
    turn: Turn,
    number: int,
    hit: Hit,
    pantry_size: int,
    due: dict[str, Due] | None = None,
    too_little: Iterable[str] = (),
) -> Text:
    said, lacking = [], [*hit.missing, *(f"more {name}" for name in too_little)]
    if hit.uses:
        is_all = len(hit.uses) == pantry_size > 2
        said.append(f"Uses all {pantry_size}." if is_all else f"Uses {some(hit.uses)}.")
    if hit.swaps:
        said.append(f"Swap in {listing(f'{have} for {want}' for have, want in hit.swaps)}.")
    said.append(f"Needs {some(lacking)}." if lacking else "You have everything.")
    saves = [
        f"the {name} ({'est. ' * when.is_estimate}due {day_name(when.day, turn.today)})"
        for name, when in (due or {}).items()
        if name in hit.uses
    ]
    why = f"   Uses up {listing(saves[:3])}." if saves else ""
    return lines(heading(number, hit), text("   ", " ".join(said)), why)
