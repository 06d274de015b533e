"""Whose diets, allergies and dislikes bind a suggestion."""

from collections.abc import Iterable

from bot.messages import User
from bot.state import Kitchen
from bot.text import listing
from bot.turn import Turn
from bot.understand.meaning import Avoided
from search.foods.lexicon import Lexicon
from search.foods.text import fold
from search.labels.diets import DIETS, GROUPS, Restrictions


def names_of(avoided: Iterable[Avoided]) -> list[str]:
    """As they are stored: "nuts" becomes "peanut" and "tree nut"."""
    return list(dict.fromkeys(name for item in avoided for name in item.tags or (item.name,)))


def resolve(lexicon: Lexicon, names: Iterable[str], diets: Iterable[str] = ()) -> Restrictions:
    tags = {tag for diet in diets for tag in DIETS[diet]}
    foods, words = set(), set()
    for name in names:
        if name in GROUPS:
            tags.update(GROUPS[name])
        elif food := lexicon.find(name):
            foods.add(food)
        else:
            words.add(fold(name))
    return Restrictions(frozenset(tags), frozenset(foods), frozenset(words))


def of(lexicon: Lexicon, *kitchens: Kitchen) -> Restrictions:
    return resolve(
        lexicon,
        (name for kitchen in kitchens for name in (*kitchen.allergies, *kitchen.dislikes)),
        (diet for kitchen in kitchens for diet in kitchen.diets),
    )


async def binding(turn: Turn, ours: bool) -> Restrictions:
    """The asker's; and for the household's pantry, its own and all its members'."""
    kitchens = [turn.me]
    if ours and turn.has_home:
        home = turn.kitchen(True)
        kitchens += [home, *await turn.read(User(turn.platform, id).owner for id in home.members)]
    return of(turn.index.lexicon, *kitchens)


def describe(lexicon: Lexicon, kitchen: Kitchen) -> list[str]:
    avoided = [
        f"“{name}” (by that word only)" if resolve(lexicon, [name]).words else name
        for name in (*kitchen.allergies, *kitchen.dislikes)
    ]
    return [*kitchen.diets, *([f"no {listing(avoided, 'or')}"] if avoided else [])]
