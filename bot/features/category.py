"""/category: a filter that stands for a few hours."""

import asyncio
import re

from msgspec import structs
from rapidfuzz import fuzz, process

from bot import limits
from bot.actions import Categories, Narrow
from bot.features import cook
from bot.limits import Refusal
from bot.state import Kitchen, Search
from bot.text import capitalized, in_rows, listing, quoted
from bot.turn import STALE, Replies, Turn, on_press
from bot.understand.meaning import Wishes
from search.labels.categories import CATEGORIES, category_named

_OFF = frozenset({"off", "none", "clear", "all", "any", "anything", "reset", "no"})
_SEPARATOR = re.compile(r"\s*(?:[,;/+&]|\bor\b|\band\b)\s*", re.I)
_MOST_OFFERED = 20


def _named(words: str) -> str | None:
    near = process.extractOne(words.lower(), list(CATEGORIES), score_cutoff=75, scorer=fuzz.ratio)
    return category_named(words) or (near[0] if near else None)


def read_categories(words: str) -> tuple[str, ...]:
    if whole := category_named(words):
        return (whole,)
    parts = [part for part in _SEPARATOR.split(words) if part]
    parts = [word for part in parts for word in ([part] if _named(part) else part.split())]
    found = {part: _named(part) for part in parts}
    if not found or not all(found.values()):
        unknown = quoted([part for part, name in found.items() if not name][:3] or [words], "or")
        raise Refusal(f"I have no category {unknown}. /category shows the choices.")
    return tuple(dict.fromkeys(filter(None, found.values())))


async def command(turn: Turn, argument: str) -> Replies:
    ours = cook.default_kitchen(turn)
    categories = () if not argument or argument.lower() in _OFF else read_categories(argument)
    # Any wish marks it as a follow-up, which keeps the foods just named.
    search = cook.continuing(turn, ours, Search(wishes=Wishes(categories=("main",))))
    if not argument:
        await cook.remember(turn, ours, search := _without_categories(search))
        return await _offer(turn, Categories(ours, cook.key_of(search)))
    return await _narrow_to(turn, ours, search, categories)


def _without_categories(search: Search) -> Search:
    return structs.replace(search, wishes=structs.replace(search.wishes, categories=()))


async def _narrow_to(
    turn: Turn, ours: bool, search: Search, categories: tuple[str, ...]
) -> Replies:
    search = _without_categories(search)

    def narrow(kitchen: Kitchen) -> None:
        kitchen.categories = categories
        kitchen.categories_until = turn.now + limits.CATEGORY_SECONDS if categories else 0
        if search != Search():
            cook.keep_search(kitchen, search, turn.now)

    await turn.ensure(turn.owner(ours), narrow)
    return await cook.show(turn, ours, search)


@on_press(Narrow)
async def _narrow(turn: Turn, action: Narrow) -> Replies:
    if action.category and action.category not in CATEGORIES:
        raise Refusal(STALE)
    search = cook.recalled(turn, action.ours, action.search)
    return await _narrow_to(turn, action.ours, search, (action.category,) * bool(action.category))


@on_press(Categories)
async def _offer(turn: Turn, action: Categories) -> Replies:
    ours, key = action.ours, action.search
    query = await cook.query_for(turn, ours, cook.recalled(turn, ours, key))
    counts = await asyncio.to_thread(turn.index.category_counts, query)
    if not counts:
        return await cook.show(turn, ours, cook.recalled(turn, ours, key))
    buttons = [
        Narrow(ours, key, name).button(f"{capitalized(name)} ({count:,})")
        for name, count in list(counts.items())[:_MOST_OFFERED]
    ]
    standing = cook.standing_categories(turn, ours)
    words = "Which kind of dish? " + ", ".join(f"{name} {n:,}" for name, n in counts.items()) + "."
    clear = (
        Narrow(ours, key).button(f"✕ {capitalized(listing(standing, 'or'))}") if standing else None
    )
    return [turn.reply(words, *in_rows(buttons, max(-(-len(buttons) // 4), 3)), [clear])]
