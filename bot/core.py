"""Incoming in, Replies out."""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from bot import actions, commands, limits
from bot.cookbook import Cookbook
from bot.documents import Documents, NewerFormatError
from bot.faults import log_fault
from bot.features import (
    access,
    dinner,
    follow_up,
    household,
    importing,
    membership,
    remind,
    shopping,
)
from bot.limits import Refusal
from bot.messages import File, Group, Incoming, Left, Migrated, Pressed, Reply, Said, User
from bot.ratelimit import RateLimit
from bot.store import Store, StoreError
from bot.taste import Tastes
from bot.text import text
from bot.turn import PRESS_HANDLERS, STALE, Fetch, Replayed, Replies, Turn
from search.index.index import Index
from search.index.library import Library

log = logging.getLogger(__name__)

STORE_DOWN = Reply(text("I can't reach my storage right now. Please try again in a moment."))
_TIMER_LEASE_SECONDS = 60
_TIMERS_AT_ONCE = 100
_MOST_SUGGESTIONS = 25


async def _no_links(_url: str) -> File:
    raise Refusal("I can't open links here. Paste the recipe, or attach the page.")


@dataclass(frozen=True, slots=True)
class Options:
    public: bool = False
    fetch: Fetch = _no_links
    # Per user; 0 is unlimited.
    messages_per_minute: int = 60


class Bot:
    def __init__(
        self, store: Store, cookbook: Cookbook, options: Options, clock: Callable[[], float]
    ) -> None:
        self.documents = Documents(store)
        self._cookbook, self._options, self._clock = cookbook, options, clock
        self.taste = Tastes(self.documents, cookbook, clock)
        self._rate = RateLimit(options.messages_per_minute)
        self._recent = follow_up.Recent()
        self._warming: asyncio.Task[None] | None = None

    @classmethod
    async def start(
        cls,
        store: Store,
        library: Library,
        options: Options,
        clock: Callable[[], float] = time.time,
    ) -> Self:
        return cls(store, await asyncio.to_thread(Cookbook, library), options, clock)

    async def close(self) -> None:
        await self.taste.refitter.close()
        if self._warming:
            await self._warming

    @property
    def index(self) -> Index:
        return self._cookbook.index

    async def handle(self, incoming: Incoming) -> Replies:
        """Returns once any change is stored. Only StoreError escapes, and a retry is safe."""
        party = incoming.sender or incoming.group
        assert party, "an event comes from someone or somewhere"
        turn = self._turn(party.platform, incoming.sender, incoming.group)
        turn.event_id, turn.is_press = incoming.event_id, isinstance(incoming.body, Pressed)
        try:
            replies = await self._answer(turn, incoming.body, party.owner)
            self._recent.note(turn, replies)
            return replies
        except Refusal as refusal:
            return [turn.notice(str(refusal))]
        except Replayed:
            return [turn.notice("Already done.")]
        except NewerFormatError:
            return [turn.notice("A newer pantrybot saved your data. Ask the owner to upgrade me.")]
        except StoreError:
            raise
        except Exception as error:
            log_fault(error)
            return [turn.notice("Something went wrong on my side. Please try that again.")]
        finally:
            # Only now, so that it does not hold up the very first reply.
            self._warming = self._warming or asyncio.create_task(
                asyncio.to_thread(self._cookbook.warm_up)
            )

    async def due(self, platform: str) -> Replies:
        now, store = self._clock(), self.documents.store
        until = now + _TIMER_LEASE_SECONDS
        await self.taste.refitter.start_if_due()
        replies: Replies = []
        while names := await store.claim_timers(platform, now, until, _TIMERS_AT_ONCE):
            for name in names:
                try:
                    replies += await self._fire(platform, name)
                    await store.end_timer(platform, name, until)
                except Refusal, StoreError, NewerFormatError:
                    log.warning("A timer must wait; it will be tried again")
                    return replies
                except Exception as error:
                    log_fault(error)
                    await store.end_timer(platform, name, until)
        return replies

    async def redraw(self, group: Group, live: str) -> Reply | None:
        turn = await self._loaded(self._turn(group.platform, None, group))
        return await (shopping.redraw if live == shopping.LIVE else dinner.redraw)(turn, live)

    async def suggest(
        self, sender: User, group: Group | None, command: str, typed: str
    ) -> list[str]:
        turn = self._turn(sender.platform, sender, group)
        await turn.load()
        if not await access.admits(turn):
            return []
        return commands.suggest(turn, command, typed)[:_MOST_SUGGESTIONS]

    async def claim_code(self, platform: str) -> str | None:
        return None if self._options.public else await access.claim_code(self.documents, platform)

    def _turn(self, platform: str, sender: User | None, group: Group | None) -> Turn:
        return Turn(
            self.documents,
            self._cookbook,
            self.index,
            self._options.fetch,
            self.taste,
            self._clock(),
            platform,
            sender,
            group,
            is_public=self._options.public,
        )

    async def _loaded(self, turn: Turn) -> Turn:
        await self._cookbook.refresh()
        if not turn.kitchens:
            await turn.load()
        await turn.open_cookbooks()
        return turn

    async def _answer(
        self, turn: Turn, body: Said | Pressed | Left | Migrated, who: str
    ) -> Replies:
        if isinstance(body, Said | Pressed) and not self._rate.allows(who, turn.now):
            if turn.platform != access.LOCAL and not self._rate.must_warn(who, turn.now):
                return []
            raise Refusal("That's a lot at once. Give me a few seconds, then try again.")
        await turn.load()
        if isinstance(body, Left):
            return await membership.left(turn)
        if isinstance(body, Migrated):
            return await membership.migrate(turn, body.new_id)

        command, argument = commands.split(body.text) if isinstance(body, Said) else (None, "")
        if welcome := await access.check(turn, command, argument):
            return welcome
        await self._loaded(turn)
        await household.note_member(turn)
        if isinstance(body, Pressed):
            action = actions.decode(body.button_id)
            if not action:
                raise Refusal(STALE)
            return await PRESS_HANDLERS[type(action)](turn, action)
        turn.message_id, turn.is_edit = body.message_id, body.is_edit
        turn.attachments = body.attachments
        most = limits.PASTED_CHARACTERS
        if len(body.text) <= most and not command and importing.is_meant(turn, body.text):
            command, argument = "import", body.text
        if len(body.text) > (most := most if command == "import" else limits.MESSAGE_CHARACTERS):
            raise Refusal(f"That's too long: I read up to {most:,} characters. Send it in parts.")
        if command is None:
            followed = await self._recent.answer(turn, body.text)
            return followed or await commands.converse(turn, body.text)
        return await commands.run(turn, command, argument)

    async def _fire(self, platform: str, name: str) -> Replies:
        kind, _, id = name.partition(":")
        if kind == remind.TIMER:
            return await remind.fire(
                await self._loaded(self._turn(platform, User(platform, id), None))
            )
        return await dinner.fire(
            await self._loaded(self._turn(platform, None, Group(platform, id)))
        )
