"""/list: the shopping list. In a group it is the household's, and one live message."""

import re
from collections.abc import Iterable

from bot import limits, purchases
from bot.actions import Run, Shop, Tick, ref
from bot.features import card, pantry
from bot.limits import Refusal
from bot.messages import Button, Reply
from bot.state import Kitchen, Want
from bot.stock import add_amounts
from bot.text import bold, capitalized, in_rows, lines, listing, paragraphs, quoted, text
from bot.turn import Replies, Turn, on_press
from search.foods.units import Amount

LIVE = "list"
_PAGE = 16
_VERB = re.compile(r"(?:(add)|(remove|delete|drop)|(clear|empty)$|page (\d{1,2})$)\b\s*", re.I)
_NEARLY_ALL = 0.85
_FROM_THE_TAP = frozenset({"water", "ice"})


def amounts_of(turn: Turn, kitchen: Kitchen, name: str) -> list[Amount]:
    lexicon = turn.index.lexicon
    known = [want.amount for want in kitchen.shopping[name] if want.amount]
    return add_amounts(lexicon, lexicon.find(name), known)


def listed_as(turn: Turn, kitchen: Kitchen, name: str) -> str | None:
    """The entry that buying this settles: basmati settles rice, and rice settles basmati."""
    find = turn.index.lexicon.find
    if name in kitchen.shopping or not (food := find(name)):
        return name if name in kitchen.shopping else None
    fitting = (
        listed
        for listed in kitchen.shopping
        if (other := find(listed)) and (food.is_a(other) or other in food.ordinary_kinds)
    )
    return next(fitting, None)


def settle(turn: Turn, kitchen: Kitchen, name: str, bought: Amount | None) -> Amount | None:
    """Takes a purchase off the list. Returns what is left to buy, if it was only a part."""
    wanted = amounts_of(turn, kitchen, name)
    del kitchen.shopping[name]
    same = bought and len(wanted) == 1 and bought.to(wanted[0].unit)
    if not same or same.quantity >= wanted[0].quantity * _NEARLY_ALL:
        return None
    rest = Amount(wanted[0].quantity - same.quantity, same.unit)
    kitchen.shopping[name] = (Want(rest),)
    return rest


def _buy(turn: Turn, kitchen: Kitchen, name: str) -> str:
    stock = turn.stock(kitchen)
    stock.add(stock.name_of(name), amounts_of(turn, kitchen, name))
    del kitchen.shopping[name]
    return name


async def _buy_all(turn: Turn) -> Replies:
    names, undo = await turn.change(
        turn.has_home, lambda kitchen: [_buy(turn, kitchen, name) for name in [*kitchen.shopping]]
    )
    if not names:
        return [_view(turn)]
    words = f"Moved {listing(names)} from the list to {turn.whose(True)} pantry."
    return [turn.reply(words, [Run("cook").button("What can I cook?"), undo]), *await updates(turn)]


async def command(turn: Turn, argument: str) -> Replies:
    if argument.lower() == "bought":
        return await _buy_all(turn)
    verb = _VERB.match(argument)
    if not argument or (verb and verb[4]):
        return [_view(turn, page=int(verb[4]) if verb else 0, update=bool(verb) and turn.is_press)]
    ours = turn.has_home
    if verb and verb[3]:
        _, undo = await turn.change(ours, lambda kitchen: kitchen.shopping.clear())
        return [turn.reply(f"Cleared {_name(turn)}.", [undo]), *await updates(turn)]

    meaning = await turn.understand(argument[verb.end() if verb else 0 :], "have")
    items = [(item.name, item.amount) for item in (*meaning.have, *meaning.bought, *meaning.gone)]
    items += [(doubt.word, doubt.amount) for doubt in meaning.ambiguous]
    if not items:
        raise Refusal(f"I found nothing to buy in {quoted([argument])}. Try “/list 2 leeks, milk”.")
    if verb and verb[2]:

        def remove(kitchen: Kitchen) -> list[str]:
            listed = dict.fromkeys(listed_as(turn, kitchen, name) for name, _ in items)
            return [name for name in listed if name and kitchen.shopping.pop(name)]

        removed, undo = await turn.change(ours, remove)
        words = (
            f"Took {listing(removed)} off {_name(turn)}." if removed else "That isn't on the list."
        )
        return [turn.reply(words, [undo]), *await updates(turn)]
    wanted: purchases.Purchases = {}
    for name, amount in items:
        if name not in _FROM_THE_TAP:
            wanted.setdefault(name, []).extend([amount] if amount else [])
    return await add(turn, wanted)


async def add(turn: Turn, wanted: purchases.Purchases, reason: str = "") -> Replies:
    """What one recipe or plan asked for before is replaced, so a second tap doubles nothing."""
    if not wanted:
        return [turn.notice("There's nothing to buy for that.")]
    lexicon = turn.index.lexicon

    def put(kitchen: Kitchen) -> None:
        for name, amounts in wanted.items():
            wants = kitchen.shopping.get(name, ())
            if not reason:
                typed = [want.amount for want in wants if want.amount and not want.reason]
                amounts = add_amounts(lexicon, lexicon.find(name), [*typed, *amounts])
            others = [want for want in wants if want.reason != reason]
            new = [Want(amount, reason) for amount in amounts] or [Want(None, reason)]
            kitchen.shopping[name] = (*others, *new)
            limits.check_size(len(kitchen.shopping[name]), limits.LIST_ITEMS, "entries for a food")
        limits.check_size(len(kitchen.shopping), limits.LIST_ITEMS, "things on one list")

    _, undo = await turn.change(turn.has_home, put)
    added = listing(pantry.with_amounts(name, amounts) for name, amounts in wanted.items())
    words = f"Put {added} on {_name(turn)}." if undo else f"That's on {_name(turn)} already."
    if turn.group:
        return [turn.reply(words, [undo]), _view(turn)]
    return [_view(turn, lead=words, also=[undo])]


def _name(turn: Turn) -> str:
    return f"{turn.whose(True)} shopping list"


def _view(
    turn: Turn,
    page: int = 0,
    lead: str = "",
    also: Iterable[Button | None] = (),
    update: bool = False,
) -> Reply:
    kitchen = turn.kitchen(True)
    aisles = pantry.by_aisle(turn.index.lexicon, kitchen.shopping)
    names = [name for listed in aisles.values() for name in listed]
    pages = -(-len(names) // _PAGE)
    page = max(min(page, pages - 1), 0)
    sections = [
        text(
            bold(f"{capitalized(aisle)}: "),
            ", ".join(pantry.with_amounts(n, amounts_of(turn, kitchen, n)) for n in listed),
        )
        for aisle, listed in aisles.items()
    ]
    body = (
        lines(
            bold(capitalized(_name(turn))),
            *sections,
            "Tap what you've bought: it moves to the pantry.",
        )
        if names
        else f"{capitalized(_name(turn))} is empty. Add to it from a recipe, or “/list 2 leeks”."
    )
    ticks = [Tick(ref(name), page).button(f"✓ {name}") for name in names[page * _PAGE :][:_PAGE]]
    controls = [Run("list", f"page {n}").button(label) for label, n in pantry.pager(page, pages)]
    return turn.reply(
        paragraphs(lead, body),
        *in_rows(ticks, 4 if len(ticks) > 12 else 3),
        [*controls, *also],
        kind="update" if update else "message",
        # A live message is drawn from state alone, and always shows the first page.
        live=LIVE if turn.group and not page else "",
    )


async def updates(turn: Turn) -> Replies:
    return [_view(turn, update=True)] if turn.group else []


async def redraw(turn: Turn, _live: str) -> Reply:
    return _view(turn, update=True)


@on_press(Tick)
async def _tick(turn: Turn, action: Tick) -> Replies:
    def move(kitchen: Kitchen) -> str:
        name = next((name for name in kitchen.shopping if ref(name) == action.food), None)
        if name is None:
            raise Refusal("That's already off the list.")
        return _buy(turn, kitchen, name)

    name, undo = await turn.change(turn.has_home, move)
    words = f"Moved {name} to {turn.whose(True)} pantry."
    if not turn.group:
        return [_view(turn, action.page, words, [undo], update=True)]
    return [turn.notice(f"{words} /undo takes it back."), _view(turn, action.page, update=True)]


@on_press(Shop)
async def _shop(turn: Turn, action: Shop) -> Replies:
    """The list is the household's wherever there is one, so its pantry decides what is lacking."""
    ours = action.ours or (turn.has_home and not turn.group)
    profile, coverage, _ = await card.covered(turn, ours, action.recipe)
    factor = card.factor_for(profile, card.servings_for(turn, ours, profile, action.servings))
    wanted = purchases.needed(turn, [turn.kitchen(ours)], coverage, [(profile, factor)])
    return await add(turn, wanted, action.recipe)
