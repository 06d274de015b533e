"""What adapters hand to the bot, and what they get back. Nothing here knows a platform."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Literal

# Telegram's limit on a button's payload, the tightest of any platform.
BUTTON_ID_BYTES = 64


@dataclass(frozen=True, slots=True)
class User:
    platform: str
    id: str
    name: str = ""

    @property
    def owner(self) -> str:
        return f"user:{self.platform}:{self.id}"


@dataclass(frozen=True, slots=True)
class Group:
    """A Telegram group, or a Discord channel with its threads."""

    platform: str
    id: str
    title: str = ""
    # The forum topic or thread that the conversation is in.
    topic: str = ""
    # Discord's server. Only channels of one server can share a household.
    community: str = ""

    @property
    def owner(self) -> str:
        return f"group:{self.platform}:{self.id}"

    @classmethod
    def owning(cls, owner: str) -> Group:
        _, platform, id = owner.split(":", 2)
        return cls(platform, id)


@dataclass(frozen=True, slots=True)
class File:
    name: str
    content: bytes


class DownloadError(Exception):
    """The platform would not hand over an attachment."""


@dataclass(frozen=True, slots=True)
class Attachment:
    """Downloaded only when it is wanted, so that a stranger's costs nothing."""

    name: str
    size: int
    read: Callable[[], Awaitable[bytes]]


@dataclass(frozen=True, slots=True)
class Said:
    """Text addressed to the bot: plain words, or "/command argument" with no @name."""

    text: str
    # The platform's id of the message, so that an edit can take back what the original changed.
    message_id: str = ""
    is_edit: bool = False
    attachments: tuple[Attachment, ...] = ()


@dataclass(frozen=True, slots=True)
class Pressed:
    button_id: str


@dataclass(frozen=True, slots=True)
class Left:
    """The sender left the group; with no group, they blocked the bot; with no sender, it left."""


@dataclass(frozen=True, slots=True)
class Migrated:
    """The group now has another id."""

    new_id: str


@dataclass(frozen=True, slots=True)
class Incoming:
    # The same for every delivery of one event, and for no other event.
    event_id: str
    # None for someone who posts anonymously in a group.
    sender: User | None
    # None in a private chat.
    group: Group | None
    body: Said | Pressed | Left | Migrated


@dataclass(frozen=True, slots=True)
class Span:
    """Literal text. Adapters escape it, last of all."""

    text: str
    style: Literal["plain", "bold", "italic", "code"] = "plain"
    # An http(s) address that the text links to.
    url: str = ""


@dataclass(frozen=True, slots=True)
class StartCode:
    """Shown as the platform's way to send "/start CODE" to the bot: a link, or the command."""

    code: str


Text = tuple[Span | StartCode, ...]


@dataclass(frozen=True, slots=True)
class Button:
    label: str
    id: str


@dataclass(frozen=True, slots=True)
class Offer:
    """A recipe that a reply offers, for programs."""

    id: str
    title: str
    uses: tuple[str, ...]
    missing: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Reply:
    text: Text
    # At most 25 different buttons, in at most 5 rows of 5.
    buttons: tuple[tuple[Button, ...], ...] = ()
    file: File | None = None
    # None is where the event came from. A User is that person alone, in private.
    to: User | Group | None = None
    # "message" is a new one. "notice" is a line that only the presser needs to see, briefly.
    # "update" takes the place of the private message whose button was pressed.
    kind: Literal["message", "notice", "update"] = "message"
    # Names a message that a whole group works on, such as a ballot. As a "message" it is posted
    # anew and the name moves to it; as an "update" the message of that name is edited.
    live: str = ""
    # Whether it asks for a typed answer, which in a group must come as a reply to it.
    asks: bool = False
    recipes: tuple[Offer, ...] | None = None
    pairings: tuple[str, ...] | None = None

    @property
    def plain_text(self) -> str:
        return "".join(map(plain, self.text))


def plain(part: Span | StartCode) -> str:
    if isinstance(part, StartCode):
        return f"/start {part.code}"
    return f"{part.text} ({part.url})" if part.url and part.url != part.text else part.text
