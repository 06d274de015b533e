"""/buy: the one to three purchases that open the most recipes."""

import asyncio

from bot import queries, restrictions
from bot.actions import Action, Card, Run, ref
from bot.features import cook, shopping
from bot.state import Search
from bot.text import bold, capitalized, counted, lines, listing, paragraphs, text
from bot.turn import Replies, Turn, on_press, referred
from search.recommend.buying import Basket, best_baskets

_SEPARATOR = ","


class Buy(Action, frozen=True):
    # References to foods, joined.
    foods: str


async def command(turn: Turn, argument: str) -> Replies:
    ours, search = cook.default_kitchen(turn), Search()
    if argument:
        meaning = await turn.understand(argument, "ask")
        if meaning.asked or meaning.have or meaning.bought:
            # "/buy milk" is meant for the list.
            return await shopping.command(turn, argument)
        search = Search(
            without=tuple(restrictions.names_of(meaning.without)), wishes=meaning.wishes
        )
    query = await cook.query_for(turn, ours, search)
    baskets = await asyncio.to_thread(best_baskets, turn.index, query)
    in_force = cook.filters_note(turn, ours, search, query)
    if not baskets:
        said = "No three purchases would complete a new recipe. Tell me more of what you have."
        again = Run("cook").button("What can I cook?")
        return [turn.reply(paragraphs(said, in_force), [again], pairings=(), recipes=())]
    *smaller, best = baskets
    place = f"{turn.whose(ours)} pantry"
    start = (
        f"With {place}, that"
        if query.foods or query.typed
        else f"{capitalized(place)} is empty. That"
    )
    words = paragraphs(
        lines(
            bold(f"Buy {listing(_names(best))}"),
            f"{start} opens {_opened(best)} with nothing else to buy, such as:",
        ),
        lines(*(queries.describe(turn, n, hit, 0) for n, hit in enumerate(best.examples, 1))),
        lines(*(text(f"Or just {listing(_names(b))}: {_opened(b)}.") for b in reversed(smaller))),
        in_force,
    )
    return [
        turn.reply(
            words,
            [Card(ours, hit.id).button(str(n)) for n, hit in enumerate(best.examples, 1)],
            [_listing(_names(best)).button("Add to list")],
            [_listing(_names(b)).button(f"Just {listing(_names(b))}") for b in reversed(smaller)],
            pairings=tuple(_names(best)),
            recipes=queries.offers(best.examples),
        )
    ]


def _names(basket: Basket) -> list[str]:
    return [food.name for food in basket.foods]


def _opened(basket: Basket) -> str:
    return "at least " * basket.is_at_least + counted(basket.opens, "recipe")


def _listing(names: list[str]) -> Buy:
    return Buy(_SEPARATOR.join(map(ref, names)))


@on_press(Buy)
async def _buy(turn: Turn, action: Buy) -> Replies:
    known = [food.name for food in turn.index.lexicon.foods]
    return await shopping.add(
        turn, {referred(r, known): [] for r in action.foods.split(_SEPARATOR)}
    )
