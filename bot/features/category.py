"""/category and /cuisine: filters that stand for a few hours."""

import asyncio
import re
from collections.abc import Callable

from msgspec import structs

from bot import limits
from bot.actions import Choices, Narrow, ref
from bot.features import cook
from bot.limits import Refusal
from bot.state import Facet, Kitchen, Search, Standing
from bot.text import capitalized, in_rows, listing, quoted
from bot.turn import Replies, Turn, on_press, referred

_OFF = frozenset({"off", "none", "clear", "all", "any", "anything", "reset", "no"})
_SEPARATOR = re.compile(r"\s*(?:[,;/+&]|\bor\b|\band\b)\s*", re.I)
_MOST_OFFERED = 20
_COMMANDS: dict[Facet, str] = {"categories": "category", "cuisines": "cuisine"}


def choices(turn: Turn, facet: Facet) -> tuple[str, ...]:
    labels = turn.index.analyst.labels
    return labels.cuisines if facet == "cuisines" else labels.categories


def read(turn: Turn, words: str, facet: Facet = "categories") -> tuple[str, ...]:
    labels = turn.index.analyst.labels
    named: Callable[..., str | None] = (
        labels.cuisine_named if facet == "cuisines" else labels.category_named
    )
    if whole := named(words, typos=False):
        return (whole,)
    found: dict[str, str | None] = {}
    for part in filter(None, _SEPARATOR.split(words)):
        each = {word: named(word, typos=False) for word in part.split()}
        is_a_list = all(each.values()) and not named(part, typos=False)
        found |= each if is_a_list else {part: named(part)}
    if not found or not all(found.values()):
        unknown = quoted([part for part, name in found.items() if not name][:3] or [words], "or")
        kind = _COMMANDS[facet]
        raise Refusal(f"I have no {kind} {unknown}. /{kind} shows the choices.")
    return tuple(dict.fromkeys(filter(None, found.values())))


async def category(turn: Turn, argument: str) -> Replies:
    return await _command(turn, argument, "categories")


async def cuisine(turn: Turn, argument: str) -> Replies:
    return await _command(turn, argument, "cuisines")


async def _command(turn: Turn, argument: str, facet: Facet) -> Replies:
    ours = cook.default_kitchen(turn)
    names = () if not argument or argument.lower() in _OFF else read(turn, argument, facet)
    search = cook.with_foods_just_named(turn, ours, Search())
    if not argument:
        await cook.remember(turn, ours, search)
        return await _offer(turn, Choices(ours, cook.key_of(search), facet))
    return await _narrow_to(turn, ours, search, facet, names)


async def _narrow_to(
    turn: Turn, ours: bool, search: Search, facet: Facet, names: tuple[str, ...]
) -> Replies:
    search = structs.replace(search, wishes=structs.replace(search.wishes, **{facet: ()}))

    def narrow(kitchen: Kitchen) -> None:
        kitchen.standing.pop(facet, None)
        if names:
            kitchen.standing[facet] = Standing(names, turn.now + limits.CATEGORY_SECONDS)
        if search != Search():
            cook.keep_search(kitchen, search, turn.now)

    await turn.ensure(turn.owner(ours), narrow)
    return await cook.show(turn, ours, search)


@on_press(Narrow)
async def _narrow(turn: Turn, action: Narrow) -> Replies:
    names = (referred(action.name, choices(turn, action.facet)),) if action.name else ()
    search = cook.recalled(turn, action.ours, action.search)
    return await _narrow_to(turn, action.ours, search, action.facet, names)


@on_press(Choices)
async def _offer(turn: Turn, action: Choices) -> Replies:
    ours, key, facet = action.ours, action.search, action.facet
    query = await cook.query_for(turn, ours, cook.recalled(turn, ours, key))
    count = turn.index.cuisine_counts if facet == "cuisines" else turn.index.category_counts
    if not (counts := await asyncio.to_thread(count, query)):
        lead = f"No dish that fits has a {_COMMANDS[facet]} that I know."
        return await cook.show(turn, ours, cook.recalled(turn, ours, key), lead)
    buttons = [
        Narrow(ours, key, facet, ref(name)).button(f"{capitalized(name)} ({count:,})")
        for name, count in list(counts.items())[:_MOST_OFFERED]
    ]
    question = "Which cuisine?" if facet == "cuisines" else "Which kind of dish?"
    words = f"{question} {', '.join(f'{name} {count:,}' for name, count in counts.items())}."
    standing = listing(cook.standing(turn, ours, facet), "or")
    clear = Narrow(ours, key, facet).button(f"✕ {capitalized(standing)}") if standing else None
    other = Choices(ours, key, "cuisines").button("Cuisines") if facet == "categories" else None
    return [turn.reply(words, *in_rows(buttons, max(-(-len(buttons) // 4), 3)), [clear, other])]
