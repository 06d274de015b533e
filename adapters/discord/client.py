"""The discord.py client: takes events to the bot, and its replies back."""

import asyncio
import logging
import time
import uuid
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import discord
from discord.ext import tasks

from adapters import monitoring
from adapters.discord import events, menu
from adapters.discord.logs import log_failure
from adapters.discord.outbox import Outbox, Outcome
from adapters.discord.responder import Responder
from adapters.lanes import Lanes, Work
from adapters.settings import Shards
from adapters.waiting import Backoff
from bot.core import STORE_DOWN, Bot
from bot.messages import Group, Incoming, Left, Reply, User
from bot.store import StoreError

log = logging.getLogger(__name__)

# Several people can write in a channel faster than Discord lets the bot answer.
MOST_WAITING_MESSAGES = 100


@dataclass(frozen=True, slots=True)
class Pace:
    """In seconds."""

    # Discord voids an interaction after 3, which must also cover the trip here and back.
    defer_after: float = 1.5
    between_edits: float = 1.0
    between_timer_polls: float = 3.0
    # Docker kills a container 10 after asking it to stop.
    to_finish: float = 8.0


def identify_backoffs(
    clock: Callable[[], float] = time.monotonic,
) -> defaultdict[int | None, Backoff]:
    """By shard. Discord resets the token at 1,000 IDENTIFYs a day; this allows under 300."""
    return defaultdict(lambda: Backoff(5, 300, clock))


class PantryClient(discord.AutoShardedClient):
    def __init__(
        self,
        bot: Bot,
        shards: Shards | None = None,
        pace: Pace | None = None,
        identifies: defaultdict[int | None, Backoff] | None = None,
    ) -> None:
        super().__init__(
            intents=discord.Intents(guilds=True, guild_messages=True, dm_messages=True),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
        )
        if shards and shards.total:
            self.shard_count = shards.total
            self.shard_ids = list(shards.ids) if shards.ids else None
        self.connected = asyncio.Event()
        self._bot, self._pace = bot, pace or Pace()
        self._identifies = identify_backoffs() if identifies is None else identifies
        self._lanes = Lanes(log_failure)
        self._outbox = Outbox(self, bot, self._pace.between_edits, self._lanes)
        self._finishing = False
        self._timers = tasks.loop(seconds=self._pace.between_timer_polls)(self._poll_timers)

    async def setup_hook(self) -> None:
        await menu.sync(self)
        self._timers.start()

    async def finish(self) -> None:
        """Takes no more events, and waits for those in hand."""
        self._finishing = True
        self._timers.cancel()
        self._outbox.live.hurry()
        if dropped := await self._lanes.finish(self._pace.to_finish):
            log.warning("Stopped with %d Discord events unanswered", dropped)

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        await super().before_identify_hook(shard_id, initial=initial)
        await self._identifies[shard_id].wait()

    async def on_connect(self) -> None:
        self.connected.set()
        monitoring.set_connected(events.PLATFORM, True)

    async def on_resumed(self) -> None:
        await self.on_connect()

    async def on_disconnect(self) -> None:
        self.connected.clear()
        monitoring.set_connected(events.PLATFORM, False)

    async def on_message(self, message: discord.Message) -> None:
        if self._finishing or not (self.user and events.is_for_bot(message, self.user)):
            return
        if self._lanes.length(channel := str(message.channel.id)) < MOST_WAITING_MESSAGES:
            self._lanes.add(channel, partial(self._answer_message, message))
        else:
            log.warning("A flooded Discord channel's message was dropped")

    async def on_raw_message_edit(self, edit: discord.RawMessageUpdateEvent) -> None:
        if events.is_newly_edited(edit.message):
            await self.on_message(edit.message)

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        match interaction.type:
            case discord.InteractionType.autocomplete:
                self._begin(partial(self._suggest, interaction))
            case discord.InteractionType.application_command | discord.InteractionType.component:
                self._begin(partial(self._answer_interaction, interaction))

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        if group := events.group_of(channel):
            self._begin(partial(self._leave, group))

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        for channel in guild.channels:
            await self.on_guild_channel_delete(channel)

    def _begin(self, work: Work) -> None:
        if not self._finishing:
            self._lanes.start(work)

    async def _handle(self, event: Incoming) -> list[Reply]:
        try:
            return await monitoring.handle(self._bot, events.PLATFORM, event)
        except StoreError as error:
            log.warning("%s", error)
            return [STORE_DOWN]

    async def _answer_message(self, message: discord.Message) -> None:
        event = await events.from_message(self, message)
        await self._outbox.answer(event, await self._handle(event))

    async def _answer_interaction(self, interaction: discord.Interaction) -> None:
        event = events.from_interaction(interaction)
        responder = Responder(interaction, event, self._outbox)
        turn = self._lanes.turn(str(interaction.channel_id))
        async with responder.in_time(self._pace.defer_after), turn:
            await responder.answer(await self._handle(event))

    async def _suggest(self, interaction: discord.Interaction) -> None:
        sender, group = events.user_of(interaction.user), events.group_around(interaction)
        try:
            # Autocomplete cannot be deferred.
            async with asyncio.timeout(self._pace.defer_after):
                values = await self._bot.suggest(sender, group, *events.command_of(interaction))
        except StoreError, TimeoutError:
            values = []
        await interaction.response.autocomplete(menu.choices(values))

    async def _leave(self, place: User | Group) -> None:
        sender, group = (place, None) if isinstance(place, User) else (None, place)
        async with self._lanes.turn(place.id):
            # Discord gives these no id, and the bot may come back and leave again.
            await self._bot.handle(Incoming(f"left:{uuid.uuid4().hex}", sender, group, Left()))

    async def _poll_timers(self) -> None:
        # A timer is sent at most once, so one that is claimed while Discord is down is lost.
        if self.connected.is_set():
            # Apart from the loop, so that a stop cannot come between claiming and sending.
            await asyncio.wait([self._lanes.start(self._fire_timers)])

    async def _fire_timers(self) -> None:
        for reply in await monitoring.due(self._bot, events.PLATFORM):
            self._lanes.start(partial(self._send_due, reply))

    async def _send_due(self, reply: Reply) -> None:
        assert reply.to
        async with self._lanes.turn(reply.to.id):
            outcome = await self._outbox.send(reply.to, reply)
        if outcome is Outcome.UNREACHABLE:
            await self._leave(reply.to)
