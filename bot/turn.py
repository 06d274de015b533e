"""One event being answered: who is speaking, where, and the state that they may touch."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from bot import history, limits
from bot.actions import Action, Undo, ref
from bot.cookbook import Cookbook
from bot.documents import Documents
from bot.limits import Refusal
from bot.messages import Attachment, Button, File, Group, Reply, User
from bot.state import Change, Kitchen, Settings, kitchen_key
from bot.stock import Stock
from bot.taste import Tastes
from bot.text import Part, keyboard, text
from bot.understand.meaning import Assume, Meaning
from search.index.index import Index
from search.labels.profile import Profile

# Gets a public page, or raises SourceError.
Fetch = Callable[[str], Awaitable[File]]

_MONTH_FIRST_ZONES = (
    "America/New_York", "America/Chicago", "America/Denver", "America/Los_Angeles",
    "America/Phoenix", "America/Anchorage", "America/Detroit", "Pacific/Honolulu", "US/",
)  # fmt: skip


class Replayed(Exception):
    """This event has already made its change."""


class Changed[T](NamedTuple):
    result: T
    # None if there is nothing to undo.
    undo: Button | None


@dataclass(slots=True)
class Turn:
    documents: Documents
    cookbook: Cookbook
    # The library, and once they are opened, the own cookbooks within reach.
    index: Index
    fetch: Fetch
    taste: Tastes
    now: float
    platform: str
    sender: User | None = None
    group: Group | None = None
    event_id: str = ""
    message_id: str = ""
    is_edit: bool = False
    attachments: tuple[Attachment, ...] = ()
    is_press: bool = False
    # Whether the bot is open to all.
    is_public: bool = False
    # The household within reach: the group's, or in private the one that the sender has joined.
    home_owner: str | None = None
    # By owner, as last read or written.
    kitchens: dict[str, Kitchen] = field(default_factory=dict)

    async def load(self) -> None:
        owners = [party.owner for party in (self.sender, self.group) if party]
        await self.read(owners)
        if self.group:
            self.home_owner = self.room.shares or self.group.owner
            await self.read([self.home_owner])
        elif self.sender and (household := self.me.household):
            [home] = await self.read([household])
            member = home.members.get(self.sender.id)
            self.home_owner = household if member and member.joined else None

    async def open_cookbooks(self, for_all_to_see: bool = False) -> None:
        """A person's own recipes stay out of whatever a household sees."""
        is_alone = self.sender and not self.group and not (for_all_to_see and self.has_home)
        owners = [self.owner(ours) for ours in [False] * bool(is_alone) + [True] * self.has_home]
        editions = {owner: self.kitchens[owner].cookbook_edition for owner in owners}
        self.index = await self.cookbook.with_own(
            self.documents, {owner: edition for owner, edition in editions.items() if edition}
        )

    async def read(self, owners: Iterable[str]) -> list[Kitchen]:
        owners = list(owners)
        new = [owner for owner in owners if owner not in self.kitchens]
        found = await self.documents.read_all([kitchen_key(owner) for owner in new], Kitchen)
        self.kitchens.update(zip(new, found, strict=True))
        return [self.kitchens[owner] for owner in owners]

    @property
    def person(self) -> User:
        if not self.sender:
            raise Refusal("I can't tell who an anonymous sender is. Send that under your own name.")
        return self.sender

    @property
    def me(self) -> Kitchen:
        return self.kitchens[self.sender.owner] if self.sender else Kitchen()

    @property
    def room(self) -> Kitchen:
        """The group's own document, which is also its household unless it shares another's."""
        return self.kitchens[self.group.owner] if self.group else Kitchen()

    @property
    def has_home(self) -> bool:
        return self.home_owner is not None

    def means_ours(self, said_we: bool) -> bool:
        """Whether the household's kitchen is meant. Those who joined one use it in private too."""
        return self.has_home and (said_we or not self.group or not self.sender)

    def owner(self, ours: bool) -> str:
        return self.home_owner if ours and self.home_owner else self.person.owner

    def kitchen(self, ours: bool) -> Kitchen:
        return self.kitchens[self.owner(ours)]

    def stock(self, kitchen: Kitchen) -> Stock:
        return Stock(kitchen, self.index.lexicon, self.today)

    def whose(self, ours: bool) -> str:
        if ours and self.has_home:
            title = self.kitchen(ours).title
            return "the household" if self.group or not title else f"the {title} household"
        return f"{self.person.name}'s" if self.group and self.person.name else "your"

    def settings(self, ours: bool = True) -> Settings:
        """The sender's, with the household's filling the gaps; in a group, the other way round."""
        mine = self.me.settings or Settings()
        if not (ours and self.has_home and (home := self.kitchen(True).settings)):
            return mine
        first, second = (home, mine) if self.group else (mine, home)
        pairs = ((getattr(first, n), getattr(second, n)) for n in Settings.__struct_fields__)
        return Settings(*(other if value is None else value for value, other in pairs))

    @property
    def local_time(self) -> datetime:
        """In the server's zone until the user gives their own."""
        zone = self.settings().timezone
        return datetime.fromtimestamp(self.now, ZoneInfo(zone) if zone else None)

    @property
    def today(self) -> date:
        return self.local_time.date()

    async def understand(self, words: str, assume: Assume | None = None) -> Meaning:
        settings = self.settings()
        day_first = settings.day_first
        if day_first is None and settings.timezone:
            day_first = not settings.timezone.startswith(_MONTH_FIRST_ZONES)
        return await asyncio.to_thread(
            self.cookbook.reader.read, words, self.today, assume=assume, day_first=day_first
        )

    async def profile(self, recipe_id: str) -> Profile:
        if profile := await asyncio.to_thread(self.index.profile, recipe_id):
            return profile
        raise Refusal("That recipe is no longer in the cookbook. /cook finds others.")

    async def ensure[T](self, owner: str, change: Callable[[Kitchen], T]) -> T:
        """Makes a change that is harmless to make twice."""
        self.kitchens[owner], result = await self.documents.update(
            kitchen_key(owner), Kitchen, change
        )
        return result

    async def once[T](self, owner: str, change: Callable[[Kitchen], T]) -> T:
        """Makes a change and records the event in the same write; a redelivery raises Replayed."""

        def guarded(kitchen: Kitchen) -> T:
            if self.event_id in kitchen.events:
                raise Replayed
            kitchen.events = [*kitchen.events, self.event_id][-limits.EVENTS_REMEMBERED :]
            return change(kitchen)

        return await self.ensure(owner, guarded)

    async def change[T](self, ours: bool, change: Callable[[Kitchen], T]) -> Changed[T]:
        """Makes a change that can be undone. An edited message replaces its original's."""
        change_id, by = ref(self.event_id), self.sender.id if self.sender else ""
        message = self.message_id and f"{self.group.id if self.group else ''}:{self.message_id}"

        def recorded(kitchen: Kitchen) -> Changed[T]:
            for earlier in reversed(kitchen.history[:] if self.is_edit else ()):
                if message and earlier.message == message:
                    history.reverse(kitchen, earlier)
            before = history.snapshot(kitchen)
            result = change(kitchen)
            is_kept = history.record(kitchen, before, Change(change_id, by, self.now, message))
            return Changed(result, Undo(ours, change_id).button("Undo") if is_kept else None)

        return await self.once(self.owner(ours), recorded)

    def reply(self, words: Part, *rows: Iterable[Button | None], **fields: Any) -> Reply:
        return Reply(text(words), keyboard(*rows), **fields)

    def privately(self, words: Part, *rows: Iterable[Button | None], **fields: Any) -> Reply:
        return self.reply(words, *rows, to=self.person if self.group else None, **fields)

    def notice(self, words: str) -> Reply:
        return self.reply(words, kind="notice" if self.is_press else "message")


Replies = list[Reply]
type Handler[A: Action] = Callable[[Turn, A], Awaitable[Replies]]
PRESS_HANDLERS: dict[type[Action], Handler[Any]] = {}
STALE = "That button no longer applies. Nothing changed."


def on_press[A: Action](*kinds: type[A]) -> Callable[[Handler[A]], Handler[A]]:
    def register(handler: Handler[A]) -> Handler[A]:
        PRESS_HANDLERS.update(dict.fromkeys(kinds, handler))
        return handler

    return register


def referred(reference: str, names: Iterable[str]) -> str:
    """The name that a button stands for."""
    for name in names:
        if ref(name) == reference:
            return name
    raise Refusal(STALE)
