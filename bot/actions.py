"""What buttons ask for. A button carries its whole request, so it works after any restart.

A payload gives no authority: every action is checked against the presser's own state.
"""

from typing import Any, ClassVar

import msgspec
from xxhash import xxh32_hexdigest

from bot.messages import BUTTON_ID_BYTES, Button
from bot.state import Facet
from bot.text import clipped

_SEPARATOR = "|"
_LABEL_CHARACTERS = 40


def ref(name: str) -> str:
    """Stands for a name, which might not fit a button."""
    return xxh32_hexdigest(name.encode(errors="replace"))


class Action(msgspec.Struct, frozen=True):
    _by_name: ClassVar[dict[str, type[Action]]] = {}

    def __init_subclass__(cls) -> None:
        Action._by_name[cls.__name__] = cls

    def button(self, label: str) -> Button:
        values = (int(v) if isinstance(v, bool) else v for v in msgspec.structs.astuple(self))
        body = _SEPARATOR.join([type(self).__name__, *map(str, values)])
        payload = body + _SEPARATOR + _checksum(type(self), body)
        if len(payload.encode()) > BUTTON_ID_BYTES:
            raise ValueError(f"{type(self).__name__} has outgrown a button")
        return Button(clipped(label, _LABEL_CHARACTERS), payload)


def _checksum(kind: type[Action], body: str) -> str:
    """Covers the field names too, so a button from a release with other fields is just stale."""
    return ref(f"{kind.__struct_fields__}{body}")[:5]


def decode(payload: str) -> Action | None:
    body, _, checksum = payload.rpartition(_SEPARATOR)
    name, *values = body.split(_SEPARATOR)
    kind = Action._by_name.get(name)
    if not kind or len(payload) > BUTTON_ID_BYTES or checksum != _checksum(kind, body):
        return None
    try:
        fields: dict[str, Any] = dict(zip(kind.__struct_fields__, values, strict=True))
        return msgspec.convert(fields, kind, strict=False)
    except ValueError:
        return None


# In what follows, `ours` says that the household's kitchen is meant, not the presser's own.


class Run(Action, frozen=True):
    """A slash command, for those who would rather tap."""

    command: str
    argument: str = ""


class Results(Action, frozen=True):
    ours: bool
    search: str = ""
    skip: int = 0
    # Of the query that gave the earlier pages.
    digest: str = ""


class Loosen(Action, frozen=True):
    ours: bool
    search: str
    wish: str


class Narrow(Action, frozen=True):
    """Sets a standing filter; with no name, clears it."""

    ours: bool
    search: str
    facet: Facet
    name: str = ""


class Choices(Action, frozen=True):
    ours: bool
    search: str
    facet: Facet


class Card(Action, frozen=True):
    ours: bool
    recipe: str
    # 0 and "" are the defaults of whoever opens it.
    servings: int = 0
    units: str = ""


class Rescale(Card, frozen=True):
    pass


class Correct(Action, frozen=True):
    """Offers a recipe's foods, to say which of them one has after all, or lacks."""

    ours: bool
    recipe: str
    has: bool


class Have(Action, frozen=True):
    ours: bool
    food: str
    quantity: float = 0
    unit: str = ""


class OutOf(Action, frozen=True):
    ours: bool
    food: str


class StillHave(Action, frozen=True):
    ours: bool
    food: str
    has: bool


class SetDate(Action, frozen=True):
    ours: bool
    food: str
    day: str
    day_first: bool


class Keep(Action, frozen=True):
    """Leaves only a search's foods in the pantry."""

    ours: bool
    search: str


class Shelf(Action, frozen=True):
    """A page of the pantry to remove from by tap; page -1 is the plain listing."""

    ours: bool
    page: int
    remove: str = ""


class Undo(Action, frozen=True):
    ours: bool
    change: str


class Lift(Action, frozen=True):
    ours: bool
    name: str
    # Empty until the user has been asked.
    confirmation: str = ""


class Forget(Action, frozen=True):
    confirmation: str


class Cancel(Action, frozen=True):
    pass


class Revoke(Action, frozen=True):
    is_group: bool
    id: str


class Cooked(Action, frozen=True):
    ours: bool
    recipe: str
    servings: int


class Never(Action, frozen=True):
    ours: bool
    recipe: str


class Save(Action, frozen=True):
    recipe: str
    keep: bool = True


class Shop(Action, frozen=True):
    ours: bool
    recipe: str
    servings: int


class Tick(Action, frozen=True):
    food: str
    page: int = 0


class Reroll(Action, frozen=True):
    recipe: str


class Dismiss(Action, frozen=True):
    """Takes someone out of a household."""

    member: str


class Dine(Action, frozen=True):
    ballot: str
    verb: str
    argument: str = ""
