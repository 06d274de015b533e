"""/plan: several dinners that use perishables first and share their purchases."""

import asyncio
import math
from dataclasses import replace

from bot import limits, purchases, queries, restrictions
from bot.actions import Card, Reroll, Run
from bot.features import card, shopping
from bot.features.pantry import with_amounts
from bot.limits import Refusal
from bot.messages import Reply
from bot.state import Dish, Kitchen
from bot.text import bold, capitalized, in_rows, lines, listing, paragraphs
from bot.turn import STALE, Replies, Turn, on_press
from search.foods.quantities import read_quantity
from search.index.query import Filters, Query
from search.recommend.planning import plan_dinners

_USUAL_DINNERS = 5
_MOST_PASSED_OVER = 50


async def _query(turn: Turn) -> Query:
    await turn.open_cookbooks(for_all_to_see=True)
    filters = Filters(await restrictions.binding(turn, True), queries.DINNER_CATEGORIES)
    return queries.build(turn, [turn.kitchen(True)], filters)


def _suiting(turn: Turn, query: Query, dishes: list[Dish]) -> list[Dish]:
    profiles = ((dish, turn.index.profile(dish.id)) for dish in dishes)
    return [dish for dish, p in profiles if p and not p.conflicts(query.filters.restrictions)]


def _choose(
    turn: Turn, query: Query, kept: list[Dish], count: int, passed: list[str]
) -> list[Dish]:
    """New dishes to go with those kept. What was cooked lately or re-rolled stays out."""
    out = [*passed, *queries.cooked_lately(turn, turn.kitchen(True))]
    query = replace(query, nudges={**query.nudges, **dict.fromkeys(out, -math.inf)})
    saved = [dish.id for dish in _suiting(turn, query, turn.kitchen(True).saved[-20:])]
    hits = plan_dinners(turn.index, query, count, [dish.id for dish in kept], saved)
    return [Dish(hit.id, hit.title) for hit in hits]


async def command(turn: Turn, argument: str) -> Replies:
    query, current = await _query(turn), turn.kitchen(True).plan
    if argument == "shop":
        return await shopping.add(turn, await asyncio.to_thread(_to_buy, turn, query), "plan")
    if current and not argument:
        return await _show(turn, query)
    quantity, _ = read_quantity(argument.lower())
    count = int(quantity.amount.quantity) if quantity else len(current) or _USUAL_DINNERS
    count = limits.PLAN_DINNERS if "week" in argument.lower() and not quantity else count
    if not 1 <= count <= limits.PLAN_DINNERS:
        raise Refusal(f"I can plan 1 to {limits.PLAN_DINNERS} dinners, as in “/plan 4”.")
    passed = [dish.id for dish in current] if argument == "new" else []
    dishes = await asyncio.to_thread(_choose, turn, query, [], count, passed)
    if not dishes:
        raise Refusal("I found no dinners to plan that fit the diets and allergies.")

    def store(kitchen: Kitchen) -> None:
        kitchen.plan, kitchen.passed_over = dishes, passed

    await turn.once(turn.owner(True), store)
    return await _show(turn, query)


@on_press(Reroll)
async def _reroll(turn: Turn, action: Reroll) -> Replies:
    kitchen, query = turn.kitchen(True), await _query(turn)
    old = next((dish for dish in kitchen.plan if dish.id == action.recipe), None)
    if not old:
        raise Refusal(STALE)
    others = await asyncio.to_thread(_suiting, turn, query, [d for d in kitchen.plan if d != old])
    passed = [*kitchen.passed_over, old.id][-_MOST_PASSED_OVER:]
    new = await asyncio.to_thread(_choose, turn, query, others, 1, passed)
    if not new:
        raise Refusal("I have no other dinner to put in its place.")

    def swap(kitchen: Kitchen) -> None:
        if old not in kitchen.plan or new[0] in kitchen.plan:
            raise Refusal(STALE)
        kitchen.plan[kitchen.plan.index(old)], kitchen.passed_over = new[0], passed

    await turn.once(turn.owner(True), swap)
    return [replace(reply, kind="update") for reply in await _show(turn, query)]


def _to_buy(turn: Turn, query: Query) -> purchases.Purchases:
    kitchen = turn.kitchen(True)
    profiles = filter(None, (turn.index.profile(d.id) for d in _suiting(turn, query, kitchen.plan)))
    scaled = [(p, card.factor_for(p, card.servings_for(turn, True, p, 0))) for p in profiles]
    return purchases.needed(turn, [kitchen], queries.coverage(turn, query), scaled)


async def _show(turn: Turn, query: Query) -> Replies:
    return [await asyncio.to_thread(_view, turn, query)]


def _view(turn: Turn, query: Query) -> Reply:
    kitchen, coverage = turn.kitchen(True), queries.coverage(turn, query)
    suiting, due = _suiting(turn, query, kitchen.plan), turn.stock(kitchen).due_soon()
    numbered = list(enumerate(kitchen.plan, 1))
    hits = {dish: hit for dish in suiting if (hit := turn.index.explain(dish.id, coverage))}
    entries = [
        queries.describe(turn, number, hits[dish], 0, due)
        if dish in hits
        else f"{number}. ⚠️ {dish.title} no longer fits, or has left the cookbook. Re-roll it."
        for number, dish in numbered
    ]
    to_buy = _to_buy(turn, query)
    bill = listing(with_amounts(name, amounts) for name, amounts in to_buy.items())
    return turn.reply(
        paragraphs(
            bold(f"{capitalized(turn.whose(True))} plan"),
            lines(*entries),
            f"To buy for all of it: {bill}." if to_buy else "Nothing to buy.",
        ),
        *in_rows([Card(turn.has_home, dish.id).button(str(n)) for n, dish in numbered]),
        *in_rows([Reroll(dish.id).button(f"Re-roll {n}") for n, dish in numbered]),
        [
            Run("plan", "shop").button("Add to list") if to_buy else None,
            Run("plan", "new").button("New plan"),
        ],
        recipes=queries.offers(hits.values()),
    )
