"""/rate, and the stars on cards. Only their owner ever sees them."""

import asyncio
import re

from bot import limits, queries, restrictions
from bot.actions import Action, Card, Run
from bot.limits import Refusal
from bot.messages import Button
from bot.state import Kitchen
from bot.text import bold, clipped, counted, italic, lines, paragraphs, quoted
from bot.turn import STALE, Replies, Turn, on_press
from search.index.identity import parse_id
from search.index.query import Filters, Query
from search.recommend.classics import Classic, classics

DISHES = 10
_TELLING_SHARE = 0.02
_STARS = range(1, 6)
_RECIPE_AND_STARS = re.compile(
    r"(.*?)[\s,:]+(?:(-?\d+(?:[.,]\d+)?) ?(?:/ ?5|stars?|[★⭐*]\ufe0f?)?|([★⭐*\ufe0f]+)|off)", re.S
)
_USAGE = "Give 1 to 5 whole stars, or 0 to take a rating back: /rate <recipe id> 4"


class Rate(Action, frozen=True):
    recipe: str
    stars: int


class RateNext(Action, frozen=True):
    """Rates one of the ten dishes, or with no stars skips it, and shows the next."""

    recipe: str
    stars: int
    # Where among the classics to go on from, and how many of the ten are done.
    place: int
    done: int


def stars(recipe_id: str) -> list[Button]:
    return [Rate(recipe_id, count).button(f"{count}★") for count in _STARS]


async def command(turn: Turn, argument: str) -> Replies:
    if not argument:
        return await _ask(turn, 0, 0)
    words = argument.lower()
    match = _RECIPE_AND_STARS.fullmatch(words)
    recipe = (match[1] if match else words).strip("<>")
    if parse_id(recipe.split()[0] if recipe.strip() else "") is None:
        return await _by_name(turn, recipe)
    if parse_id(recipe) is None:
        raise Refusal(_USAGE)
    if not match:
        title = (await turn.profile(recipe)).recipe.title
        return [turn.privately(f"How many stars for {title}?", stars(recipe))]
    typed = match[2] or str(len((match[3] or "").replace("\ufe0f", "")))
    if typed not in ("0", *map(str, _STARS)):
        raise Refusal(_USAGE)
    said = await _rate(turn, recipe, int(typed))
    return [turn.privately(said, [Run("foryou").button("Dishes for me")])]


async def _by_name(turn: Turn, title: str) -> Replies:
    """A name may fit several recipes, so it takes a tap to rate one."""
    found = await asyncio.to_thread(turn.index.find, title[:100], await _query(turn), 1)
    if not found:
        raise Refusal(f"I found no recipe called {quoted([title])}. /rate alone offers ten dishes.")
    [hit] = found
    words = f"How many stars for {hit.title}?"
    see = Card(turn.means_ours(False), hit.id).button("See the recipe")
    return [turn.privately(words, stars(hit.id), [see], recipes=queries.offers(found))]


async def _rate(turn: Turn, recipe: str, count: int) -> str:
    """With 0 stars, takes the rating back, even if the recipe is gone."""
    title = (await turn.profile(recipe)).recipe.title if count else ""

    def rate(kitchen: Kitchen) -> None:
        others = [item for item in kitchen.ratings.items() if item[0] != recipe]
        kitchen.ratings = dict([*others, *[(recipe, count)] * bool(count)][-limits.RATINGS :])

    await turn.once(turn.person.owner, rate)
    await turn.taste.refitter.note_change()
    if not count:
        return "That recipe has no rating from you now."
    return f"You gave {clipped(title, 120)} {counted(count, 'star')}."


@on_press(Rate)
async def _rate_pressed(turn: Turn, action: Rate) -> Replies:
    if action.stars not in _STARS:
        raise Refusal(STALE)
    return [turn.notice(f"{await _rate(turn, action.recipe, action.stars)} /foryou has more.")]


@on_press(RateNext)
async def _rate_next(turn: Turn, action: RateNext) -> Replies:
    if action.stars in _STARS:
        await _rate(turn, action.recipe, action.stars)
    return await _ask(turn, max(action.place, 0), max(action.done, 0), is_update=True)


async def _query(turn: Turn) -> Query:
    ours = turn.means_ours(False)
    filters = Filters(await restrictions.binding(turn, ours))
    return queries.build(turn, [turn.kitchen(ours)], filters)


async def _ask(turn: Turn, place: int, done: int, is_update: bool = False) -> Replies:
    rated, query = turn.kitchens[turn.person.owner].ratings, await _query(turn)
    kind = "update" if is_update else "message"

    def upcoming() -> Classic | None:
        unrated = (dish for dish in classics(turn.index, query, place) if dish.hit.id not in rated)
        return next(unrated, None)

    found = await asyncio.to_thread(upcoming)
    for_me = Run("foryou").button("Dishes for me")
    if not found or done >= DISHES:
        said = "That's ten." if done >= DISHES else "I have no more well-known dishes to ask about."
        so_far = f"You've rated {counted(len(rated), 'recipe')}. Every recipe's card has stars too."
        more = RateNext("", 0, place, 0).button("Ten more") if found else None
        return [turn.privately(f"{said} {so_far}", [for_me, more], kind=kind)]
    place, hit, _ = found
    profile = await turn.profile(hit.id)
    heaviest = sorted(
        (need for need in profile.needs if need.foods and need.share > _TELLING_SHARE),
        key=lambda need: -need.share,
    )
    words = paragraphs(
        "" if done else "Rate ten dishes and I'll learn your taste. Nobody else sees your stars.",
        lines(
            bold(f"{done + 1} of {DISHES}: {clipped(hit.title, 120)}"),
            italic(", ".join(need.name for need in heaviest[:5])) if heaviest else "",
            "How much would you like it?",
        ),
    )

    def button(count: int, label: str) -> Button:
        return RateNext(hit.id, count, place + 1, done + 1).button(label)

    see = Card(turn.means_ours(False), hit.id).button("See the recipe")
    return [
        turn.privately(
            words,
            [button(count, f"{count}★") for count in _STARS],
            [button(0, "Skip"), see, for_me if rated else None],
            kind=kind,
            recipes=queries.offers([hit]),
        )
    ]
