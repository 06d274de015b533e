"""What a message in plain words asks for."""

from dataclasses import dataclass, field
from datetime import date
from typing import Literal

import msgspec

from search.foods.lexicon import Food
from search.foods.units import Amount

Storage = Literal["frozen", "thawed", "canned", "dried", "leftover"]
# How to take foods that no words introduce: the argument of /add, /remove, /cook, /allergy ...
Assume = Literal["have", "gone", "ask", "allergy", "dislike"]


@dataclass(frozen=True, slots=True)
class Item:
    # The food's display name; for an unknown food, the words as typed, in lower case.
    name: str
    food: Food | None
    amount: Amount | None = None
    # The misspelling that it was guessed from.
    guessed_from: str = ""
    storage: Storage | None = None
    # Its date; two if "3/4" could be either, the day-first reading first.
    dates: tuple[date, ...] = ()
    # The words as typed, if they can name a cooked dish: "curry" may be no curry powder.
    dish: str = ""


@dataclass(frozen=True, slots=True)
class Avoided:
    """An allergen group (a key of search.labels.diets.GROUPS gives `tags`), a food, or neither."""

    name: str
    tags: tuple[str, ...] = ()
    food: Food | None = None
    guessed_from: str = ""


@dataclass(frozen=True, slots=True)
class Ambiguity:
    """A word in a list of what someone has that could be several foods."""

    word: str
    options: tuple[Food, ...]
    amount: Amount | None = None


class Wishes(msgspec.Struct, frozen=True, omit_defaults=True):
    """Filters for one search."""

    categories: tuple[str, ...] = ()
    diets: tuple[str, ...] = ()
    cuisines: tuple[str, ...] = ()
    most_minutes: int | None = None
    most_calories: int | None = None
    high_protein: bool = False
    most_missing: int | None = None


@dataclass(slots=True)
class Meaning:
    # A command in plain words, and its argument as the slash command takes it. It may come with
    # other parts: "I'm out of milk, show my pantry".
    command: str | None = None
    argument: str = ""

    # "I have 6 eggs" sets the amount. "Milk expires Friday" is here too, with its date.
    have: list[Item] = field(default_factory=list)
    # "Bought 6 eggs" and "6 more eggs" add to it.
    bought: list[Item] = field(default_factory=list)
    # With an amount, that much was used; without, none is left.
    gone: list[Item] = field(default_factory=list)
    # "Froze the mince", "thawed the mince".
    moved: list[Item] = field(default_factory=list)
    ambiguous: list[Ambiguity] = field(default_factory=list)
    # "All I have is ...".
    is_everything: bool = False
    # "We have ...", "we're vegetarian": in a group, the household's.
    is_ours: bool = False

    # Whether it asks for dishes; any food in `asked` or `must_use`, or any wish, implies it.
    wants_ideas: bool = False
    # Foods to search with that the pantry does not gain: "what can I make with leeks?"
    asked: list[Item] = field(default_factory=list)
    must_use: list[Item] = field(default_factory=list)
    without: list[Avoided] = field(default_factory=list)
    wishes: Wishes = field(default_factory=Wishes)

    # Kept for good.
    allergies: list[Avoided] = field(default_factory=list)
    # It speaks of an allergy or intolerance without saying plainly to what, so none was stored.
    has_unclear_allergy: bool = False
    dislikes: list[Avoided] = field(default_factory=list)
    diets: list[str] = field(default_factory=list)
    # "I'm not allergic to eggs any more", "I like olives now", "I'm no longer vegan".
    lifted: list[Avoided] = field(default_factory=list)
    lifted_diets: list[str] = field(default_factory=list)

    # Every phrase that stood where a food would and is none that the lexicon knows, whether or not
    # it was kept as an Item or Avoided.
    unknown: list[str] = field(default_factory=list)
    # For small talk, so that the reply can fit.
    pleasantry: Literal["greeting", "thanks"] | None = None
