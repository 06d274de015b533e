"""/cookbook: the recipes that a person or a household imported, which nobody else sees."""

import asyncio
import secrets
from collections.abc import Callable

import msgspec

from bot.actions import Action, Cancel, Card, Run
from bot.features import pantry
from bot.limits import Refusal
from bot.messages import File
from bot.state import Kitchen, OwnRecipes, cookbook_key
from bot.text import bold, capitalized, clipped, counted, lines, paragraphs
from bot.turn import STALE, Replies, Turn, on_press
from search.index.identity import PERSONAL
from search.recipe import Recipe
from search.sources.export import exported

_PAGE = 10
_TITLE_CHARACTERS = 120


class Discard(Action, frozen=True):
    # With none, the whole cookbook.
    recipe: str = ""
    # The edition that was confirmed; empty until the user has been asked.
    edition: str = ""


def is_ours(turn: Turn) -> bool:
    return bool(turn.group)


def name(turn: Turn) -> str:
    return f"{turn.whose(is_ours(turn))} cookbook"


async def read(turn: Turn, owner: str) -> dict[str, Recipe]:
    return (await turn.documents.read(cookbook_key(owner), OwnRecipes)).recipes


async def edit[T](turn: Turn, owner: str, change: Callable[[OwnRecipes], T]) -> T:
    """`change` must be harmless to repeat, as a retry may find only the first step done."""
    _, result = await turn.documents.update(cookbook_key(owner), OwnRecipes, change)
    edition = secrets.token_hex(4)

    def publish(kitchen: Kitchen) -> None:
        kitchen.cookbook_edition = edition

    await turn.ensure(owner, publish)
    return result


async def move(turn: Turn, old_owner: str, new_owner: str) -> None:
    if recipes := await read(turn, old_owner):
        await edit(turn, new_owner, lambda own: own.recipes.update(recipes))
        await turn.documents.update(cookbook_key(old_owner), OwnRecipes, OwnRecipes.reset)


async def export(turn: Turn, ours: bool) -> Replies:
    if not (recipes := await read(turn, turn.owner(ours))):
        return []

    def write() -> bytes:
        profile = turn.index.analyst.profile
        rows = [exported(profile(recipe), id, PERSONAL) for id, recipe in recipes.items()]
        return msgspec.json.Encoder().encode_lines(rows)

    file = File("pantrybot-recipes.jsonl", await asyncio.to_thread(write))
    words = f"{counted(len(recipes), 'imported recipe')}. /import reads this file back in."
    return [(turn.reply if ours else turn.privately)(words, file=file)]


async def command(turn: Turn, argument: str) -> Replies:
    ours = is_ours(turn)
    recipes = await read(turn, turn.owner(ours))
    if not recipes:
        return [turn.reply(f"{capitalized(name(turn))} is empty. /import adds a recipe.")]
    if argument.lower() == "export":
        return await export(turn, ours)
    page, pages = pantry.page_asked(argument, len(recipes), _PAGE)
    numbered = list(enumerate(reversed(recipes), 1))[page * _PAGE :][:_PAGE]
    titles = [f"{n}. {clipped(recipes[id].title, _TITLE_CHARACTERS)}" for n, id in numbered]
    cards = [Card(turn.has_home, id).button(str(n)) for n, id in numbered]
    discards = [Discard(id).button(f"✕ {n}") for n, id in numbered]
    pager = [Run("cookbook", str(n + 1)).button(label) for label, n in pantry.pager(page, pages)]
    heading = bold(f"{capitalized(name(turn))} · {counted(len(recipes), 'recipe')}")
    return [
        turn.reply(
            paragraphs(heading, lines(*titles)),
            *(cards[:5], cards[5:], discards[:5], discards[5:]),
            [*pager, Run("cookbook", "export").button("Export"), Discard().button("Delete all")],
        )
    ]


@on_press(Discard)
async def _discard(turn: Turn, action: Discard) -> Replies:
    """These may exist nowhere else, so it asks first."""
    owner = turn.owner(is_ours(turn))
    recipes, edition = await read(turn, owner), turn.kitchens[owner].cookbook_edition
    doomed = [id for id in recipes if action.recipe in ("", id)]
    if not doomed or action.edition not in ("", edition):
        raise Refusal(STALE)
    what = recipes[doomed[0]].title if len(doomed) == 1 else f"all {len(doomed):,} recipes"
    if not action.edition:
        buttons = [Discard(action.recipe, edition).button("Yes, delete"), Cancel().button("Cancel")]
        return [turn.reply(f"Delete {what} from {name(turn)}? This can't be undone.", buttons)]

    def delete(own: OwnRecipes) -> None:
        for id in doomed:
            own.recipes.pop(id, None)

    await edit(turn, owner, delete)
    return [turn.reply(f"Deleted {what} from {name(turn)}.", kind="update")]
