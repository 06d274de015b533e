"""Changes to a pantry, and how they are reported."""

from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from bot.actions import Have, Keep, OutOf, Run, SetDate, Shelf, ref
from bot.features import cook, pantry, shopping
from bot.limits import Refusal
from bot.messages import Button, Reply
from bot.state import Kitchen, Search, Settings
from bot.stock import Stock
from bot.text import capitalized, day_name, listing, quoted
from bot.turn import STALE, Replies, Turn, on_press, referred
from bot.understand.meaning import Item, Meaning
from search.foods.units import UNITS, Amount


class Restocked(NamedTuple):
    ours: bool
    words: str
    undo: Button | None
    others_remain: bool
    further: Replies


@dataclass(slots=True)
class _Report:
    added: list[str] = field(default_factory=list)
    had: list[str] = field(default_factory=list)
    counted: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    ticked: list[str] = field(default_factory=list)


def changes_pantry(meaning: Meaning) -> bool:
    return bool(meaning.have or meaning.bought or meaning.gone or meaning.moved)


def _is_about_ours(turn: Turn, meaning: Meaning) -> bool:
    """In a group, "the milk expires tomorrow" is about whichever pantry has milk."""
    if not turn.group or meaning.bought or any(not item.dates for item in meaning.have):
        return False
    items = (*meaning.have, *meaning.gone, *meaning.moved)
    own, shared = (
        any(_held_as(turn, turn.stock(kitchen), item) for item in items)
        for kitchen in (turn.me, turn.kitchen(True))
    )
    return shared and not own


async def apply(turn: Turn, meaning: Meaning, search: Search | None = None) -> Restocked:
    # What is bought from a group's list is the group's.
    is_from_list = turn.has_home and any(
        shopping.listed_as(turn, turn.kitchen(True), item.name) for item in meaning.bought
    )
    ours = turn.means_ours(meaning.is_ours or is_from_list or _is_about_ours(turn, meaning))

    def restock(kitchen: Kitchen) -> _Report:
        stock, report = turn.stock(kitchen), _Report()
        for item in meaning.gone:
            _take_out(turn, kitchen, item, report)
        for item in meaning.have:
            _declare(turn, stock, item, report)
        for item in meaning.bought:
            _add(turn, kitchen, item, report)
        for item in meaning.moved:
            name = stock.name_of(item.name)
            if not stock.move(name, item.storage or "frozen"):
                report.notes.append(
                    f"⚠️ The {name} is past its date; freezing doesn't make it safe."
                )
                continue
            use = ", so use it within two days" if item.storage == "thawed" else ""
            report.notes.append(f"The {name} is {item.storage or 'frozen'}{use}.")
        if search:
            cook.keep_search(kitchen, search, turn.now)
        return report

    report, undo = await turn.change(ours, restock)
    held = turn.stock(turn.kitchen(ours))
    named = {held.name_of(item.name) for item in (*meaning.have, *meaning.bought)}
    further = [
        _ask_date(turn, ours, i) for i in (*meaning.have, *meaning.bought) if len(i.dates) > 1
    ]
    if is_from_list:
        further += await shopping.updates(turn)
    words = _in_words(turn, ours, report, meaning)
    return Restocked(ours, words, undo, not named.issuperset(held.lots), further)


def _shown(item: Item, amounts: list[Amount]) -> str:
    guess = f" (for “{item.guessed_from}”)" if item.guessed_from else ""
    return pantry.with_amounts(item.name, amounts) + guess


def _sure_date(item: Item) -> date | None:
    return item.dates[0] if len(item.dates) == 1 else None


def _note_date(turn: Turn, item: Item, report: _Report) -> None:
    if due := _sure_date(item):
        verb = "was due" if due < turn.today else "is due"
        report.notes.append(f"The {item.name} {verb} {day_name(due, turn.today)}.")


def _declare(turn: Turn, stock: Stock, item: Item, report: _Report) -> None:
    name = stock.name_of(item.name)
    is_new = name not in stock.lots or name in stock.expired()
    stock.declare(name, item.amount, _sure_date(item), item.storage)
    if item.amount and not is_new and item.storage != "leftover":
        report.counted.append(_shown(item, [item.amount]))
    elif is_new or item.amount or item.storage:
        report.added.append(_shown(item, [item.amount] if item.amount else []))
    elif not item.dates:
        report.had.append(_shown(item, []))
    _note_date(turn, item, report)


def _add(turn: Turn, kitchen: Kitchen, item: Item, report: _Report) -> None:
    stock = turn.stock(kitchen)
    name, amounts = stock.name_of(item.name), [item.amount] if item.amount else []
    if listed := shopping.listed_as(turn, kitchen, item.name):
        amounts = amounts or shopping.amounts_of(turn, kitchen, listed)
        if rest := shopping.settle(turn, kitchen, listed, item.amount):
            report.notes.append(f"Still to buy: {pantry.with_amounts(listed, [rest])}.")
        else:
            report.ticked.append(listed)
    had_some = bool(stock.amounts(name))
    stock.add(name, amounts, _sure_date(item), item.storage)
    report.added.append(_shown(item, amounts))
    # In a group, a total would show what is in someone's own pantry.
    if amounts and had_some and not (turn.group and not kitchen.members):
        report.notes.append(f"That makes {pantry.with_amounts(name, stock.amounts(name))}.")
    _note_date(turn, item, report)


def _held_as(turn: Turn, stock: Stock, item: Item) -> list[str]:
    """Rice means the basmati too, and basmati means what was stored as rice."""
    if dishes := stock.leftovers_of(item.dish):
        return dishes
    lexicon = turn.index.lexicon
    kinds = [
        held
        for held in stock.lots
        if item.food and (food := lexicon.find(held)) and food.is_a(item.food)
    ]
    if not kinds and item.food and item.food.parent and not item.food.entry.distinct:
        kinds = [held for held in stock.lots if lexicon.find(held) is item.food.parent]
    return kinds or [held for held in [stock.name_of(item.name)] if held in stock.lots]


def _take_out(turn: Turn, kitchen: Kitchen, item: Item, report: _Report) -> None:
    stock = turn.stock(kitchen)
    name, names = stock.name_of(item.name), _held_as(turn, stock, item)
    if item.amount and names:
        first = name if name in names else names[0]
        if stock.take(first, item.amount) is None:
            report.notes.append(f"I don't know how much {first} there was, so it stays.")
        else:
            report.removed.append(_shown(item, [item.amount]))
    elif names:
        for held in names:
            stock.remove(held, leftovers_first=bool(item.dish) or item.storage == "leftover")
        report.removed += [_shown(item, [])] if turn.group or names == [name] else names
    elif name in stock.staples:
        report.notes.append(f"I assume {name}, as a staple. “/staples remove {name}” changes that.")
    else:
        report.absent.append(_shown(item, []))


def _in_words(turn: Turn, ours: bool, report: _Report, meaning: Meaning) -> str:
    is_plain = not turn.group and not ours
    place = f"{turn.whose(ours)} pantry"
    if turn.group and not ours:
        # Whether it was there already is not the group's business.
        report.added += report.had + report.counted
        report.had, report.counted = [], []
        report.removed, report.absent = report.removed + report.absent, []
    said = []
    if report.added:
        said.append(f"Added {listing(report.added)}" + ("." if is_plain else f" to {place}."))
    if report.counted:
        subject = "You now have" if is_plain else f"{capitalized(place)} now has"
        said.append(f"{subject} {listing(report.counted)}.")
    if report.had:
        subject = "You" if is_plain else capitalized(place)
        said.append(f"{subject} already had {listing(report.had)}.")
    if report.removed:
        said.append(f"Removed {listing(report.removed)}" + ("." if is_plain else f" from {place}."))
    if report.absent:
        said.append(f"{capitalized(place)} had no {listing(report.absent, 'or')}.")
    if report.ticked:
        said.append(f"Ticked {listing(report.ticked)} off the list.")
    said += report.notes if said or is_plain else [f"In {place}:", *report.notes]
    unknown = [item for item in (*meaning.have, *meaning.bought) if not item.food]
    kept = [item.name for item in unknown if not item.name.startswith("leftover ")]
    if kept:
        said.append(f"I don't know {quoted(kept, 'or')}, so I kept that as you typed it.")
    gone = {item.name for item in meaning.gone}
    if skipped := [words for words in meaning.unknown if words not in kept and words not in gone]:
        said.append(f"I didn't recognise {quoted(skipped, 'or')}.")
    return " ".join(said)


def ask_which(turn: Turn, meaning: Meaning) -> Replies:
    ours = turn.means_ours(meaning.is_ours)
    replies = []
    for doubt in meaning.ambiguous:
        amount = doubt.amount or Amount(0)
        buttons = [
            Have(ours, ref(food.name), round(amount.quantity, 3), amount.unit or "").button(
                capitalized(food.name)
            )
            for food in doubt.options[:5]
        ]
        replies.append(turn.reply(f"Which do you mean by “{doubt.word}”?", buttons))
    return replies


def _ask_date(turn: Turn, ours: bool, item: Item) -> Reply:
    first, second = item.dates[:2]
    buttons = [
        # The order that a person means once is the order that they mean always.
        SetDate(ours, ref(item.name), day.isoformat(), day.day == _first_number(item)).button(
            f"{day.day} {day:%B}"
        )
        for day in (first, second)
    ]
    return turn.reply(f"Which date do you mean for the {item.name}?", buttons)


def _first_number(item: Item) -> int:
    """The reader gives the day-first reading first."""
    return item.dates[0].day


def _item(turn: Turn, ours: bool, reference: str) -> Item:
    lexicon = turn.index.lexicon
    name = referred(reference, [*turn.kitchen(ours).pantry, *(food.name for food in lexicon.foods)])
    return Item(name, lexicon.find(name))


async def _report(turn: Turn, meaning: Meaning) -> Replies:
    done = await apply(turn, meaning)
    return [
        turn.reply(done.words, [Run("cook").button("What can I cook?"), done.undo]),
        *done.further,
    ]


@on_press(Have)
async def _have(turn: Turn, action: Have) -> Replies:
    item = _item(turn, action.ours, action.food)
    is_amount = 0 < action.quantity < 1e9 and (not action.unit or action.unit in UNITS)
    amount = Amount(action.quantity, action.unit or None) if is_amount else None
    return await _report(
        turn, Meaning(have=[Item(item.name, item.food, amount)], is_ours=action.ours)
    )


@on_press(OutOf)
async def _out_of(turn: Turn, action: OutOf) -> Replies:
    item = _item(turn, action.ours, action.food)
    return await _report(turn, Meaning(gone=[item], is_ours=action.ours))


@on_press(SetDate)
async def _set_date(turn: Turn, action: SetDate) -> Replies:
    name = referred(action.food, turn.kitchen(action.ours).pantry)
    try:
        item = Item(name, turn.index.lexicon.find(name), dates=(date.fromisoformat(action.day),))
    except ValueError:
        raise Refusal(STALE) from None

    def learn(kitchen: Kitchen) -> None:
        kitchen.settings = kitchen.settings or Settings()
        kitchen.settings.day_first = action.day_first

    await turn.ensure(turn.person.owner, learn)
    return await _report(turn, Meaning(have=[item], is_ours=action.ours))


@on_press(Keep)
async def _keep_only(turn: Turn, action: Keep) -> Replies:
    def keep(kitchen: Kitchen) -> Search:
        search = kitchen.searches.get(action.search)
        if not search or not search.only_named or action.search != next(reversed(kitchen.searches)):
            raise Refusal(STALE)
        kept = set(map(turn.stock(kitchen).name_of, search.named))
        kitchen.pantry = {name: lots for name, lots in kitchen.pantry.items() if name in kept}
        return search

    search, undo = await turn.change(action.ours, keep)
    place = capitalized(turn.whose(action.ours))
    return [turn.reply(f"{place} pantry now holds only {listing(search.named)}.", [undo])]


async def offer_removal(turn: Turn) -> Replies:
    return await pantry.shelf(turn, Shelf(turn.means_ours(False), 0))
