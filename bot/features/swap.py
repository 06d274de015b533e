"""/swap, and a card's "Swap": what can stand in for a food."""

import asyncio

from bot import queries, restrictions
from bot.actions import Action, ref
from bot.features import cook
from bot.limits import Refusal
from bot.messages import Button, Reply
from bot.text import bold, clipped, in_rows, lines, listing, paragraphs, quoted, text
from bot.turn import STALE, Replies, Turn, on_press, referred
from search.foods.lexicon import Food
from search.foods.text import plural, singular
from search.foods.units import Amount, System
from search.index.query import Filters, Query
from search.labels.profile import Profile
from search.recommend.swapping import Swap, amount_in, measured_name, swaps_for

_SHOWN, _MOST_ASKED, _MOST_BUTTONS = 5, 3, 15
_EXAMPLE = "/swap buttermilk"


class Swaps(Action, frozen=True):
    """With no food, asks which of the recipe's."""

    ours: bool
    recipe: str
    # By how much the card is scaled.
    factor: float = 1
    food: str = ""


def button(ours: bool, recipe_id: str, factor: float = 1) -> Button:
    return Swaps(ours, recipe_id, round(factor, 3)).button("Swap ...")


async def command(turn: Turn, argument: str) -> Replies:
    if not argument:
        return [turn.reply(text("What do you need to replace? For example: ", bold(_EXAMPLE)))]
    meaning = await turn.understand(argument, "ask")
    items = [*meaning.asked, *meaning.must_use, *meaning.have, *meaning.gone]
    foods = [item.food for item in items if item.food]
    amounts = {item.food: item.amount for item in items}
    foods += [doubt.options[0] for doubt in meaning.ambiguous]
    foods = foods or [avoided.food for avoided in meaning.without if avoided.food]
    if not foods:
        unknown = quoted(meaning.unknown or [argument], "or")
        words = text(f"I don't know {unknown}. Check the spelling, or try ", bold(_EXAMPLE), ".")
        return [turn.reply(words, pairings=())]
    ours = cook.default_kitchen(turn)
    barred = await restrictions.binding(turn, ours) | restrictions.resolve(
        turn.index.lexicon, restrictions.names_of(meaning.without), meaning.wishes.diets
    )
    query = queries.build(turn, [turn.kitchen(ours)], Filters(barred))
    return [
        await asyncio.to_thread(_answer, turn, ours, food, query, None, amounts.get(food))
        for food in list(dict.fromkeys(foods))[:_MOST_ASKED]
    ]


@on_press(Swaps)
async def _pressed(turn: Turn, action: Swaps) -> Replies:
    if not 0 < action.factor <= 1000:
        raise Refusal(STALE)
    ours, profile = action.ours, await turn.profile(action.recipe)
    barred = await restrictions.binding(turn, ours)
    query = queries.build(turn, [turn.kitchen(ours)], Filters(barred))
    by_name = {need.foods[0].name: need for need in profile.needs if need.foods}

    def answer() -> Reply:
        food = by_name[referred(action.food, by_name)].foods[0]
        amount = amount_in(turn.index.lexicon, profile, food)
        return _answer(turn, ours, food, query, profile, amount and amount.times(action.factor))

    def replaceable() -> list[str]:
        """What is lacking comes first."""
        coverage = queries.coverage(turn, query)
        needs = [n for n in by_name.values() if swaps_for(turn.index, n.foods[0], query)]
        covers = {need.foods[0].name: coverage.cover(need.foods) for need in needs}
        return sorted(covers, key=lambda name: cover.match if (cover := covers[name]) else 0)

    if action.food:
        return [await asyncio.to_thread(answer)]
    names = (await asyncio.to_thread(replaceable))[:_MOST_BUTTONS]
    if not names:
        raise Refusal("I know no swaps for anything in this recipe.")
    buttons = [Swaps(ours, action.recipe, action.factor, ref(name)).button(name) for name in names]
    return [turn.reply("Which do you want to replace?", *in_rows(buttons, 3))]


def _answer(
    turn: Turn, ours: bool, food: Food, query: Query, recipe: Profile | None, amount: Amount | None
) -> Reply:
    system = turn.settings(ours).units
    swaps = swaps_for(turn.index, food, query, recipe, amount)[:_SHOWN]
    said = [_line(food, swap, system, amount) for swap in swaps]
    if not swaps:
        fits = " that fits the filters" * bool(query.filters.restrictions)
        words = f"I know no good stand-in for {food.name}{fits}."
        return turn.reply(f"{words} “/cook without {food.name}” leaves it out.", pairings=())
    title = f"Instead of {_measured(food, amount, system)}"
    title += f" in {clipped(recipe.recipe.title, 120)}" if recipe else ""
    key = f"✓ is in {turn.whose(ours)} pantry." * any(not swap.missing for swap in swaps)
    names = dict.fromkeys(m.food.name for swap in swaps for m in swap.use if m.food.name != "water")
    return turn.reply(paragraphs(lines(bold(title), *said), key), pairings=tuple(names))


def _measured(food: Food, amount: Amount | None, system: System | None) -> str:
    if not amount:
        return food.name
    amount = amount.in_system(system) if system else amount
    *first, last = measured_name(food).split()
    if not amount.unit and amount.quantity > 1.06 and singular(last) == last:
        last = plural(last)
    return " ".join([str(amount), *first, last])


def _line(food: Food, swap: Swap, system: System | None, wanted: Amount | None) -> str:
    said = " + ".join(_measured(other, amount, system) for other, amount in swap.use)
    if swap.replaces and swap.replaces != wanted:
        said += f" for {_measured(food, swap.replaces, system)}"
    notes = [f"for {swap.only}" if swap.only else "", swap.note]
    if remark := "; ".join(filter(None, notes)):
        said += f" ({remark})"
    if swap.missing and len(swap.missing) < sum(m.food.name != "water" for m in swap.use):
        said += f". Needs {listing(lacking.name for lacking in swap.missing)}"
    return f"{'○' if swap.missing else '✓'} {said}"
