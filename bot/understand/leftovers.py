"""Tells cooked leftovers, which keep for days, from the same foods as they are sold."""

import re
from dataclasses import replace

from bot.understand import phrasebook as words
from bot.understand.entries import Entry
from search.foods.text import singular

_COOKED = frozenset({"cooked", "boiled", "steamed", "roast", "roasted", "grilled", "fried"})
_UNCOOKED = frozenset({"raw", "uncooked"})
_DISHES = frozenset({"soup", "chili", "curry", "casserole", "stir-fry", "pizza", "salad", "main"})
_NEW_SUBJECT = words.GRAMMAR | {".", ":", "have", "got", "bought"}
_FILLING = ("protein", "starch")
# What is left of these is only the rest of the packet: flour, bread, eggs.
_EATEN_AS_SOLD = ("baking", "bakery", "dairy and eggs", "snacks and sweets")
_AFTER = re.compile(
    r"leftovers?($| from| in| and| [,.])|(left over )?from (yesterday|last night|dinner|lunch)"
)


def join_dishes(entries: list[Entry], said: list[str], is_losing: bool) -> list[Entry]:
    """ "Leftover chicken curry" and "ate the chicken curry" name one dish, and no chicken."""
    joined: list[Entry] = []
    for entry in entries:
        last = joined[-1] if joined else None
        follows = last and last.name.end == entry.name.start and not entry.joint
        is_dish = follows and entry.name.category in _DISHES
        is_eaten = last and is_losing and said[last.name.start - 1] in ("the", "my", "our")
        if last and is_dish and (_is_called_leftover(last, said) or is_eaten):
            text = f"{last.name.text} {entry.name.text}"
            name = replace(entry.name, start=last.name.start, text=text, food=None, tags=())
            joined[-1] = replace(last, name=name, dates=entry.dates, storage=entry.storage)
        else:
            joined.append(entry)
    return joined


def is_leftover(entry: Entry, said: list[str]) -> bool:
    food, before = entry.food, {*entry.lead[-3:], *entry.name.text.split()}
    if before & _UNCOOKED or entry.storage in ("canned", "dried"):
        return False
    can_be_cooked = not food or food.role in (*_FILLING, "vegetable")
    if "cooked" in before and can_be_cooked:
        return True
    start, end, is_a_spice = entry.name.start, entry.name.end, food and food.role == "seasoning"
    is_eaten = not {"ate", "eaten"}.isdisjoint(said[:start][-4:]) and is_a_spice
    if is_a_dish(entry) and (is_eaten or said[end : end + 2] == ["left", "over"]):
        return True
    if not _is_called_leftover(entry, said):
        return False
    if not food or may_be_a_dish(entry) or (before & _COOKED and can_be_cooked):
        return True
    return food.role in _FILLING and food.entry.aisle not in _EATEN_AS_SOLD


def is_a_dish(entry: Entry) -> bool:
    """Whether the food of that name, if any, is something else: curry powder, frozen pizza."""
    food, text = entry.food, entry.name.text
    if not food:
        return entry.name.category in _DISHES
    if food.name.startswith("frozen ") and food.entry.made_from:
        return True
    is_an_ingredient = food.role == "protein" or text != singular(text)
    return entry.name.category in _DISHES and not is_an_ingredient


def may_be_a_dish(entry: Entry) -> bool:
    """Tomato soup comes from a pan as well as from a can."""
    return is_a_dish(entry) or entry.name.text.rpartition(" ")[2] in _DISHES


def _is_called_leftover(entry: Entry, said: list[str]) -> bool:
    start, end = entry.name.start, entry.name.end
    if {"leftover", "leftovers", "yesterdays"} & {*entry.lead[-4:], said[start]}:
        return True
    if entry.lead[-2:] == ("last", "nights"):
        return True
    # "Leftovers: rice, dal."
    heading = said[: said.index(":")] if ":" in said[: min(start, 6)] else []
    is_headed = "leftovers" in heading and _NEW_SUBJECT.isdisjoint(said[len(heading) + 1 : start])
    return is_headed or bool(_AFTER.match(" ".join(said[end : end + 5])))
