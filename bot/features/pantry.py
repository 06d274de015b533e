"""/pantry and /clear."""

from collections.abc import Iterable
from typing import get_args

from bot.actions import Run, Shelf, ref
from bot.features import freshness
from bot.messages import Button, Reply, Text
from bot.state import Kitchen
from bot.stock import Stock
from bot.text import bold, capitalized, counted, day_name, in_rows, lines, listing, paragraphs, text
from bot.turn import Replies, Turn, on_press, referred
from search.foods.entries import Aisle
from search.foods.lexicon import Lexicon
from search.foods.text import plural, singular
from search.foods.units import Amount

_PAGE = 16
_DATES_SHOWN_DAYS = 7
_OTHER = "other"


def with_amounts(name: str, amounts: list[Amount]) -> str:
    """ "6 eggs", "700 g flour", "mozzarella (2 + 125 g)"."""
    if len(amounts) != 1:
        return f"{name} ({' + '.join(map(str, amounts))})" if amounts else name
    [amount] = amounts
    name = name.removeprefix("canned ") if amount.unit == "can" else name
    start, space, last = name.rpartition(" ")
    if amount.unit is None and amount.quantity > 1 and singular(last) == last and last[-1] != "s":
        name = start + space + plural(last)
    return f"{amount} {name}"


def by_aisle(lexicon: Lexicon, names: Iterable[str]) -> dict[str, list[str]]:
    aisles: dict[str, list[str]] = {aisle: [] for aisle in (*get_args(Aisle), _OTHER)}
    for name in sorted(names, key=str.lower):
        food = lexicon.find(name)
        aisles[(food and food.entry.aisle) or _OTHER].append(name)
    return {aisle: names for aisle, names in aisles.items() if names}


def page_asked(argument: str, items: int, per_page: int) -> tuple[int, int]:
    """The page that a command's argument names, counted from 0, and how many there are."""
    pages = -(-items // per_page)
    asked = int(argument) - 1 if argument.isdecimal() and len(argument) < 4 else 0
    return max(min(asked, pages - 1), 0), pages


def pager(page: int, pages: int) -> list[tuple[str, int]]:
    return [
        (label, n) for label, n in (("Previous", page - 1), ("Next", page + 1)) if 0 <= n < pages
    ]


async def show(turn: Turn, argument: str) -> Replies:
    """In a group: the household's for all to see, and the asker's own in private."""
    if turn.group and turn.sender:
        has_ours = bool(turn.kitchen(True).pantry)
        kitchens = [True] * has_ours + [False] * (bool(turn.me.pantry) or not has_ours)
    else:
        kitchens = [turn.has_home]
    replies = []
    for ours in kitchens:
        answer = await _answer(turn, ours, argument) if argument else None
        replies += [answer or _listing(turn, ours), *await freshness.ask(turn, ours)]
    return replies


def _say(
    turn: Turn, ours: bool, words: Text, *rows: Iterable[Button | None], update: bool = False
) -> Reply:
    send = turn.reply if ours else turn.privately
    return send(words, *rows, kind="update" if update else "message")


def _title(turn: Turn, ours: bool) -> str:
    return f"{capitalized(turn.whose(ours))} pantry" if ours and turn.has_home else "Your pantry"


async def _answer(turn: Turn, ours: bool, question: str) -> Reply | None:
    stock, lexicon = turn.stock(turn.kitchen(ours)), turn.index.lexicon
    said = []
    for item in (await turn.understand(question, "ask")).asked:
        held = [
            _entry(turn, stock, name)
            for name in stock.lots
            if name == item.name or (item.food and (f := lexicon.find(name)) and f.is_a(item.food))
        ]
        said.append(f"{_title(turn, ours)} has {listing(held) if held else 'no ' + item.name}.")
    return _say(turn, ours, lines(*said), [Shelf(ours, -1).button("See it all")]) if said else None


def _entry(turn: Turn, stock: Stock, name: str) -> str:
    lots = stock.lots[name]
    remarks: list[str] = sorted(
        {lot.storage for lot in lots if lot.storage and lot.storage not in name}
    )
    due = stock.due(name, lots[0])
    if due and due.day < turn.today:
        if stock.perishes(name, lots[0]) or not due.is_estimate:
            remarks.append("probably past its date" if due.is_estimate else "past its date")
    elif due and (not due.is_estimate or (due.day - turn.today).days <= _DATES_SHOWN_DAYS):
        about = "est. " if due.is_estimate else ""
        remarks.append(f"{about}due {day_name(due.day, turn.today)}")
    shown = with_amounts(name, stock.amounts(name))
    return f"{shown} ({', '.join(remarks)})" if remarks else shown


def _listing(turn: Turn, ours: bool, update: bool = False) -> Reply:
    stock = turn.stock(turn.kitchen(ours))
    if not stock.lots:
        start = "We have" if ours and turn.group else "I have"
        words = text(f"{_title(turn, ours)} is empty. Try ", bold(f"{start} rice, chicken, lemon"))
        return _say(turn, ours, words, update=update)
    aisles = [
        text(bold(f"{capitalized(aisle)}: "), ", ".join(_entry(turn, stock, n) for n in names))
        for aisle, names in by_aisle(turn.index.lexicon, stock.lots).items()
    ]
    soon = stock.due_soon()
    words = paragraphs(
        text(bold(_title(turn, ours)), f" · {counted(len(stock.lots), 'food')}"),
        lines(*aisles),
        f"Use soon: {listing(soon)}." if soon else "",
    )
    buttons = [Run("cook").button("What can I cook?"), Shelf(ours, 0).button("Remove by tap")]
    return _say(turn, ours, words, buttons, update=update)


@on_press(Shelf)
async def shelf(turn: Turn, action: Shelf) -> Replies:
    ours, lead, undo = action.ours, "", None
    if action.remove:
        name = referred(action.remove, turn.kitchen(ours).pantry)
        _, undo = await turn.change(ours, lambda kitchen: kitchen.pantry.pop(name, None))
        lead = f"Removed {name}. "
    names = [
        n
        for names in by_aisle(turn.index.lexicon, turn.kitchen(ours).pantry).values()
        for n in names
    ]
    if action.page < 0 or not (names or lead):
        return [_listing(turn, ours, turn.is_press)]
    pages = -(-len(names) // _PAGE)
    page = max(min(action.page, pages - 1), 0)
    foods = [Shelf(ours, page, ref(n)).button(f"✕ {n}") for n in names[page * _PAGE :][:_PAGE]]
    controls = [Shelf(ours, number).button(label) for label, number in pager(page, pages)]
    words = text(f"{lead}Tap what is gone from {turn.whose(ours) if ours else 'your'} pantry.")
    last_row = [*controls, undo, Shelf(ours, -1).button("Done")]
    rows = in_rows(foods, 4 if len(foods) > 12 else 3)
    return [_say(turn, ours, words, *rows, last_row, update=turn.is_press)]


async def clear(turn: Turn, _argument: str) -> Replies:
    ours = turn.means_ours(False)

    def empty(kitchen: Kitchen) -> None:
        kitchen.pantry, kitchen.searches = {}, {}

    _, undo = await turn.change(ours, empty)
    return [turn.reply(f"{capitalized(turn.whose(ours))} pantry is empty now.", [undo])]
