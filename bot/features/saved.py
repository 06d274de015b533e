"""/saved: favourites. Those saved in a group are the household's."""

import asyncio

from bot import limits, queries, restrictions
from bot.actions import Card, Run, Save
from bot.features import pantry
from bot.messages import Text
from bot.state import Dish, Kitchen
from bot.text import bold, capitalized, lines, paragraphs, text
from bot.turn import Replies, Turn, on_press
from search.index.query import Filters, Hit

_PAGE = 5


async def command(turn: Turn, argument: str) -> Replies:
    ours = bool(turn.group)
    dishes = turn.kitchen(ours).saved[::-1]
    title = f"{capitalized(turn.whose(ours))} favourites"
    if not dishes:
        return [turn.reply(f"{title} are empty. Tap Save on any recipe.")]
    page, pages = pantry.page_asked(argument, len(dishes), _PAGE)
    numbered = list(enumerate(dishes, 1))[page * _PAGE :][:_PAGE]
    barred = await restrictions.binding(turn, turn.has_home)
    coverage = queries.coverage(turn, queries.build(turn, [turn.kitchen(True)], Filters(barred)))

    def entry(number: int, dish: Dish) -> tuple[Text, Hit | None]:
        hit, profile = turn.index.explain(dish.id, coverage), turn.index.profile(dish.id)
        if hit and profile and not profile.conflicts(barred):
            return queries.describe(turn, number, hit, 0), hit
        why = "⚠️ Doesn't fit the diets or allergies now." if hit else "No longer in the cookbook."
        return text(bold(f"{number}. {dish.title}"), f"\n   {why}"), None

    entries = await asyncio.to_thread(lambda: [entry(*item) for item in numbered])
    return [
        turn.reply(
            paragraphs(bold(title), lines(*(words for words, _ in entries))),
            [Card(turn.has_home, dish.id).button(str(number)) for number, dish in numbered],
            [Save(dish.id, False).button(f"✕ {number}") for number, dish in numbered],
            [Run("saved", str(n + 1)).button(label) for label, n in pantry.pager(page, pages)],
            recipes=queries.offers(hit for _, hit in entries if hit),
        )
    ]


@on_press(Save)
async def _save(turn: Turn, action: Save) -> Replies:
    ours = bool(turn.group)
    new = (
        [Dish(action.recipe, (await turn.profile(action.recipe)).recipe.title)]
        if action.keep
        else []
    )

    def save(kitchen: Kitchen) -> None:
        kitchen.saved = [dish for dish in kitchen.saved if dish.id != action.recipe] + new
        limits.check_size(len(kitchen.saved), limits.SAVED_RECIPES, "saved recipes")

    await turn.ensure(turn.owner(ours), save)
    await turn.taste.refitter.note_change()
    place = f"{turn.whose(ours)} favourites"
    return [
        turn.notice(f"Saved to {place}. /saved lists them." if new else f"Removed from {place}.")
    ]
