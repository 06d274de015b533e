"""A card's "Cooked it" and "Never again"."""

from bot import limits, purchases
from bot.actions import Cooked, Never, OutOf, ref
from bot.features import card, pantry, rate
from bot.limits import Refusal
from bot.state import Dish, Kitchen, Meal
from bot.text import in_rows, lines, listing
from bot.turn import Replies, Turn, on_press

# One dish rarely finishes these, so they are not asked about.
_LASTING_ROLES = frozenset({"seasoning", "baking", "condiment", "sweet"})
_MOST_ASKED = 12


@on_press(Cooked)
async def _cooked(turn: Turn, action: Cooked) -> Replies:
    ours = action.ours
    profile, coverage, _ = await card.covered(turn, ours, action.recipe)
    factor = card.factor_for(profile, card.servings_for(turn, ours, profile, action.servings))
    meal = Meal(Dish(action.recipe, profile.recipe.title), turn.today)

    def cook(kitchen: Kitchen) -> tuple[list[str], list[str]]:
        if meal in kitchen.meals:
            raise Refusal("I already have that as cooked today. /undo takes it back.")
        kitchen.meals = [*kitchen.meals, meal][-limits.MEALS_REMEMBERED :]
        kitchen.plan = [dish for dish in kitchen.plan if dish.id != action.recipe]
        stock, taken, unknown = turn.stock(kitchen), {}, {}
        for need, held, amounts in purchases.uses(coverage, profile, factor):
            if held is None or (name := stock.name_of(held)) not in stock.lots:
                continue
            # Whether an optional food went in is also unknown.
            shortfalls = [] if need.optional else [stock.take(name, a) for a in amounts]
            if shortfalls and all(shortfalls):
                taken[name] = True
            elif not need.foods or need.foods[0].role not in _LASTING_ROLES:
                unknown[name] = True
        return list(taken), [name for name in unknown if name in stock.lots]

    (taken, unknown), undo = await turn.change(ours, cook)
    await turn.taste.refitter.note_change()
    stock = turn.stock(turn.kitchen(ours))
    gone = [name for name in taken if name not in stock.lots]
    left = [pantry.with_amounts(name, stock.amounts(name)) for name in taken if name in stock.lots]
    place = f"{turn.whose(ours)} pantry"
    words = lines(
        f"Enjoy! I noted {meal.dish.title} as cooked.",
        f"Used up from {place}: {listing(gone)}." if gone else "",
        f"Left in {place}: {listing(left)}." if left else "",
        f"Did that finish the {listing(unknown, 'or')}? Tap what is gone." if unknown else "",
    )
    buttons = [OutOf(ours, ref(name)).button(f"Out of {name}") for name in unknown[:_MOST_ASKED]]
    rows = [*in_rows(buttons, 3 if len(buttons) <= 9 else 4), rate.stars(action.recipe)]
    return [(turn.reply if ours else turn.privately)(words, *rows, [undo])]


@on_press(Never)
async def _never(turn: Turn, action: Never) -> Replies:
    profile = await turn.profile(action.recipe)

    def ban(kitchen: Kitchen) -> None:
        kitchen.never = [*dict.fromkeys([*kitchen.never, action.recipe])][-limits.NEVER_AGAIN :]

    _, undo = await turn.change(action.ours, ban)
    await turn.taste.refitter.note_change()
    whom = turn.whose(True) if action.ours and turn.has_home else "you"
    words = f"I won't suggest {profile.recipe.title} to {whom} again. /find still has it."
    return [(turn.reply if action.ours else turn.privately)(words, [undo])]
