"""What is stored. Foods go by display name and recipes by id, which both outlive an index."""

from datetime import date
from typing import Literal

from msgspec import Struct

from bot.documents import Document
from bot.store import Key
from bot.understand.meaning import Storage, Wishes
from search.foods.units import Amount, System
from search.recipe import Recipe


class Lot(Struct, frozen=True, omit_defaults=True):
    """One purchase of a food."""

    # When it was bought, frozen or thawed: shelf life counts from here.
    since: date
    amount: Amount | None = None
    # The date that its owner gave.
    due: date | None = None
    storage: Storage | None = None


class Want(Struct, frozen=True, omit_defaults=True):
    amount: Amount | None = None
    # The recipe or plan that put it on the list, so that a second tap does not double it.
    reason: str = ""


class Dish(Struct, frozen=True):
    id: str
    # Kept, so that it can still be named after its source is removed.
    title: str


class Meal(Struct, frozen=True):
    dish: Dish
    day: date


Lots = tuple[Lot, ...]
Wants = tuple[Want, ...]


class Change(Struct, omit_defaults=True):
    """What one request changed, as (before, after)."""

    id: str
    by: str
    at: float
    message: str = ""
    pantry: dict[str, tuple[Lots, Lots]] = {}
    shopping: dict[str, tuple[Wants, Wants]] = {}
    staples: dict[str, tuple[bool, bool]] = {}
    meals: list[Meal] = []
    never: list[str] = []
    # By the kitchen's field, as (added, removed).
    restrictions: dict[str, tuple[list[str], list[str]]] = {}


class Search(Struct, frozen=True, omit_defaults=True):
    """A request for dishes, beyond what the pantry and the standing filters say."""

    # Foods that count for more than the rest, whether or not the pantry has them.
    named: tuple[str, ...] = ()
    only_named: bool = False
    must_use: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    wishes: Wishes = Wishes()
    title: str = ""


# The names of the fields that Wishes and Filters share.
Facet = Literal["categories", "cuisines"]


class Standing(Struct, frozen=True):
    """A filter that applies to every search until it lapses."""

    names: tuple[str, ...]
    until: float


class Settings(Struct, omit_defaults=True):
    units: System | None = None
    servings: int | None = None
    timezone: str | None = None
    day_first: bool | None = None


class Reminders(Struct, omit_defaults=True):
    # Minutes after midnight.
    minute: int
    last_sent: date | None = None
    # By food, the date that it was already announced for.
    announced: dict[str, date] = {}


class Member(Struct, omit_defaults=True):
    name: str = ""
    # Whether they chose to use the household from their private chat.
    joined: bool = False


class Diner(Struct, omit_defaults=True):
    name: str
    # Only "I'm in" shares a pantry; a vote alone does not.
    shares_pantry: bool = False
    brings: list[str] = []
    votes: list[str] = []


class Ballot(Struct, omit_defaults=True):
    id: str
    opened: float
    topic: str = ""
    diners: dict[str, Diner] = {}
    dishes: list[Dish] = []
    # Dishes that were on it and made way for better ones; a vote that was under way still counts.
    earlier: list[Dish] = []
    rejected: list[str] = []
    categories: tuple[str, ...] = ()
    deadline: float | None = None
    is_closed: bool = False
    winner: Dish | None = None
    cook: str | None = None


class Kitchen(Document):
    """All that one owner, a person or a group, has. It is the unit of atomicity."""

    pantry: dict[str, Lots] = {}
    # Departures from the default staples.
    staples: dict[str, bool] = {}
    shopping: dict[str, Wants] = {}
    diets: list[str] = []
    allergies: list[str] = []
    dislikes: list[str] = []
    settings: Settings | None = None

    plan: list[Dish] = []
    # Dishes re-rolled out of the plan, so that they do not come straight back.
    passed_over: list[str] = []
    saved: list[Dish] = []
    never: list[str] = []
    meals: list[Meal] = []
    # By recipe id, the last day on which it led the answer to a plain /cook.
    led_on: dict[str, date] = {}

    # Changes with every change to the owner's OwnRecipes, so that they need not be read each time.
    cookbook_edition: str = ""
    # Until then, a link or a pasted text answers /import.
    importing_until: float = 0

    standing: dict[Facet, Standing] = {}
    # By the key that their buttons carry, the latest last.
    searches: dict[str, Search] = {}
    searched_at: float = 0
    asked_about_dates: date | None = None
    history: list[Change] = []
    events: list[str] = []
    # What a confirmation button must carry.
    confirmation: str = ""

    # A person's.
    groups: list[str] = []
    household: str | None = None
    reminders: Reminders | None = None
    # Stars by recipe id, the latest last.
    ratings: dict[str, int] = {}
    was_told_to_check_labels: bool = False

    # A group's.
    title: str = ""
    community: str = ""
    members: dict[str, Member] = {}
    ballot: Ballot | None = None
    # The group whose household this one uses, and the code that lets another do so with this one.
    shares: str | None = None
    share_code: str = ""
    # The ids it had before Telegram made it a supergroup.
    former_ids: list[str] = []


class OwnRecipes(Document):
    """What one owner imported, as its source gave it."""

    # By id, the latest last.
    recipes: dict[str, Recipe] = {}


class Access(Document):
    """Who may use the bot on one platform."""

    owner: str | None = None
    claim_code: str = ""
    # Code -> expiry.
    invitations: dict[str, float] = {}
    # Id -> name.
    people: dict[str, str] = {}
    groups: dict[str, str] = {}


def kitchen_key(owner: str) -> Key:
    return Key(owner, "kitchen")


def cookbook_key(owner: str) -> Key:
    return Key(owner, "cookbook")


def access_key(platform: str) -> Key:
    return Key(f"platform:{platform}", "access")
