"""/foryou: five dishes that someone should like, and why. In a group it answers in private."""

import asyncio
from collections.abc import Iterator
from itertools import islice

from bot import limits, queries, restrictions
from bot.actions import Action, Card, Run
from bot.features import cook
from bot.limits import Refusal
from bot.state import Kitchen, Search
from bot.text import clipped, lines, listing, paragraphs, text
from bot.turn import Replies, Turn, on_press
from search.index.index import Index
from search.index.query import Hit, Query
from search.recommend.classics import classics
from search.recommend.taste import Pick, Taste

_MOST_RESULTS = limits.RESULTS // 4
_ENOUGH_RATINGS = 30


class ForYou(Action, frozen=True):
    search: str
    skip: int


async def command(turn: Turn, argument: str) -> Replies:
    search = Search()
    if argument:
        meaning = await turn.understand(argument, "ask")
        search = Search(
            must_use=tuple(item.name for item in (*meaning.asked, *meaning.must_use) if item.food),
            without=tuple(restrictions.names_of(meaning.without)),
            wishes=meaning.wishes,
        )
        await cook.remember(turn, turn.means_ours(False), search)
    is_lost = bool(argument) and search == Search()
    return await _show(turn, search, 0, "I didn't get that, so I left it out." * is_lost)


@on_press(ForYou)
async def _more(turn: Turn, action: ForYou) -> Replies:
    search = cook.recalled(turn, turn.means_ours(False), action.search)
    return await _show(turn, search, min(max(action.skip, 0), _MOST_RESULTS))


async def _show(turn: Turn, search: Search, skip: int, lead: str = "") -> Replies:
    if not turn.index.size:
        raise Refusal("The cookbook is empty, so I have nothing to suggest.")
    me, ours = turn.kitchens[turn.person.owner], turn.means_ours(False)
    home = turn.kitchen(True) if ours else None
    query, taste = (
        await cook.query_for(turn, ours, search),
        await turn.taste.of(turn.index, me, home),
    )

    def page() -> list[tuple[Hit, str]]:
        every = _suggestions(turn.index, query, taste, me)
        return list(islice(every, skip, skip + cook.PAGE + 1))

    found = await asyncio.to_thread(page)
    shown = list(enumerate(found[: cook.PAGE], skip + 1))
    rate = Run("rate").button("Rate more dishes" if me.ratings else "Rate ten dishes")
    if not shown:
        said = "That's all I found." if skip else "I have nothing new that fits the filters."
        words = paragraphs(lead, said, cook.filters_note(turn, ours, search, query))
        return [turn.privately(words, [rate, Run("category").button("Categories")], recipes=())]
    opening = "For you:"
    if not taste.has_likes:
        opening = "I don't know what you like yet, so here are some favourites. /rate teaches me."
    entries = [
        lines(queries.heading(number, hit), text("   ", f"{reason} {_needs(hit, query)}".strip()))
        for number, (hit, reason) in shown
    ]
    has_more = len(found) > cook.PAGE and skip + cook.PAGE < _MOST_RESULTS
    more = ForYou(cook.key_of(search), skip + cook.PAGE).button("More") if has_more else None
    in_force = cook.filters_note(turn, ours, search, query)
    return [
        turn.privately(
            paragraphs(lead, "" if skip else opening, lines(*entries), in_force),
            [Card(ours, hit.id).button(str(number)) for number, (hit, _) in shown],
            [more, rate if len(me.ratings) < _ENOUGH_RATINGS else None],
            recipes=queries.offers(hit for _, (hit, _) in shown),
        )
    ]


def _suggestions(
    index: Index, query: Query, taste: Taste, me: Kitchen
) -> Iterator[tuple[Hit, str]]:
    """When taste runs out, or there is none to go by, well-known dishes follow."""
    seen = set()
    for pick in taste.picks(query):
        seen.add(pick.hit.id)
        yield pick.hit, _reason(index, pick, taste, me)
    for classic in classics(index, query):
        if classic.hit.id not in seen and taste.would_try(classic.hit):
            yield classic.hit, "A classic." if classic.is_well_known else "Something new to try."


def _reason(index: Index, pick: Pick, taste: Taste, me: Kitchen) -> str:
    if not (place := index.locate(pick.like)):
        return "People who like what you like enjoy it." if taste.has_likes else "Well liked here."
    why = "which was on your table"
    if pick.like in me.ratings:
        why = f"which you gave {me.ratings[pick.like]}★"
    elif any(dish.id == pick.like for dish in me.saved):
        why = "which you saved"
    elif any(meal.dish.id == pick.like for meal in me.meals):
        why = "which you cooked"
    shared = listing(food.name for food in pick.shared)
    title = clipped(place[0].recipe(place[1]).title, 60)
    opening = f"Has {shared}, like" if shared else "Like"
    return f"{opening} {title}, {why}."


def _needs(hit: Hit, query: Query) -> str:
    """With no pantry, everything is missing, which says nothing."""
    if not query.foods:
        return ""
    return f"Needs {queries.some(hit.missing)}." if hit.missing else "You have everything."
