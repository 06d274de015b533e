"""A Discord to talk to the bot in: the real discord.py and the real bot, under simcord.

async with simulated_discord(lambda: Bot.start(store, library, Options(public=True))) as discord:
    ann = discord.person("ann")
    seen = await ann.says("I have rice")                  # in her DMs
    seen = await ann.runs("/dinner", discord.kitchen)     # in a channel
    await discord.restart()
    seen = await ann.presses("I'm in", discord.kitchen)
    assert "ann" in seen.text and "Decide" in seen.buttons
"""

import re
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import simcord
from discord import Intents

from adapters.discord.client import Pace, PantryClient
from adapters.discord.menu import OPTION
from adapters.settings import Shards
from tests.doubles.seen import Seen, changes

_EPHEMERAL = 64
_NO_WAIT_BETWEEN_EDITS = Pace(between_edits=0)


@dataclass(frozen=True)
class Shown:
    """A message of the bot's, as it stood at one moment."""

    id: int
    channel_id: int
    markdown: str
    buttons: tuple[str, ...]
    button_ids: tuple[str, ...]
    files: dict[str, bytes]
    ephemeral: bool
    stored: object = field(compare=False, repr=False)

    @property
    def text(self):
        """As it reads, without escapes and marks."""
        return re.sub(r"\\(.)|[*`\u200b]", lambda match: match[1] or "", self.markdown)


class Person:
    """Each action is in a channel, or else in DMs, and returns what it made new or changed."""

    def __init__(self, discord, name, **traits):
        self._discord = discord
        self.user = discord.env.create_user(name, **traits)
        self.member = discord.server.add_member(self.user)
        self.id = str(self.user.id)
        self.dms = self.user.dm_channel
        self.last_said = self.last_interaction = None

    async def says(self, text, channel=None, *, mention=True):
        with changes(self._all) as seen:
            if channel:
                text = f"{self._discord.mention} {text}" if mention else text
                self.last_said = await self.member.send(channel, text)
            else:
                self.last_said = await self.user.send_dm(text)
        return seen

    async def attaches(self, name, content, channel):
        with changes(self._all) as seen:
            await self.member.send(channel, self._discord.mention, attachments=[(name, content)])
        return seen

    async def edits(self, text):
        """Rewrites the last thing they said."""
        await self._discord.wait(1)
        in_dms = self.last_said.channel.id == self.dms.id
        with changes(self._all) as seen:
            await (self.user if in_dms else self.member).edit(self.last_said, text)
        return seen

    async def runs(self, command, channel=None):
        """A slash command, such as "/category soup"."""
        name, _, argument = command.removeprefix("/").partition(" ")
        options = {OPTION: argument} if argument else {}
        if channel:
            return await self._interact(self.member.slash(channel, name, **options))
        return await self._interact(self.user.slash(name, **options))

    async def is_offered(self, command):
        """The autocomplete values for a half-typed command, such as "/category so"."""
        name, _, typed = command.removeprefix("/").partition(" ")
        return [choice["value"] for choice in await self.user.autocomplete(name, OPTION, typed)]

    async def presses(self, label, channel=None):
        """The newest button with that label that they can see there."""
        message, button_id = self.sees(channel).button(label)
        target = simcord.ResponseMessage(self._discord.env, message.stored)
        actor = self.member if channel else self.user
        return await self._interact(actor.click(target, custom_id=button_id))

    def sees(self, channel=None):
        return self._discord.messages(channel or self.dms, self.user.id)

    async def _interact(self, action):
        with changes(self._all) as seen:
            self.last_interaction = await action
        assert self.last_interaction.acknowledged, "Discord would say that the interaction failed"
        return seen

    def _all(self):
        channels = [self.dms, *self._discord.channels]
        return sorted((m for channel in channels for m in self.sees(channel)), key=lambda m: m.id)


class SimulatedDiscord:
    """One server, with the channel #kitchen. `env` is simcord's, for whatever is not here."""

    def __init__(self, env, bot, start_bot, pace):
        self.env, self.bot, self._start_bot, self._pace = env, bot, start_bot, pace
        self.server = env.create_guild("Home")
        self.channels = []
        self.kitchen = self.channel("kitchen")
        self.mention = f"<@{env.backend.bot_user.id}>"

    def person(self, name, **traits):
        return Person(self, name, **traits)

    def channel(self, name, **settings):
        self.channels.append(self.server.create_text_channel(name, **settings))
        return self.channels[-1]

    def thread(self, channel, name):
        self.env.backend.create_thread(channel.id, name, self.server.owner.id)
        self.channels.append(channel.threads[-1])
        return self.channels[-1]

    def messages(self, channel, viewer_id=None):
        """The bot's messages in a channel. With no viewer, those that everyone sees."""
        backend = self.env.backend
        return Seen(
            self._shown(message)
            for message in backend.messages.get(channel.id, {}).values()
            if message.author_id == backend.bot_user.id and message.visible_to(viewer_id)
        )

    async def restart(self):
        """A new bot and a new client, so that only the store is left of the old ones."""
        await self.env.settle()
        await self.bot.close()
        self.bot = await self._start_bot()
        await self.env.restart_bot(_client(self.bot, self._pace))

    async def wait(self, seconds):
        """Moves Discord's clock and runs the timer polls. The bot's own clock is the caller's."""
        await self.env.advance_time(seconds)

    def last_event(self, kind):
        """The payload of the last gateway event of a kind that a person caused."""
        return next(
            payload
            for source, name, payload in reversed(self.env.backend.transcript)
            if (source, name) == ("GATEWAY", kind) and not payload.get("author", {}).get("bot")
        )

    async def deliver_again(self, kind):
        self.env.backend.emit(kind, self.last_event(kind))
        await self.env.settle()

    def _shown(self, message):
        buttons = [button for row in message.components for button in row["components"]]
        cdn = self.env.backend.cdn
        return Shown(
            message.id,
            message.channel_id,
            "\n".join(embed["description"] for embed in message.embeds),
            tuple(button["label"] for button in buttons),
            tuple(button["custom_id"] for button in buttons),
            {file["filename"]: cdn.get(file["url"]) for file in message.attachments},
            bool(message.flags & _EPHEMERAL),
            message,
        )


@asynccontextmanager
async def simulated_discord(start_bot, pace=_NO_WAIT_BETWEEN_EDITS):
    """`start_bot` gives a Bot, now and at each restart. No privileged intent is granted."""
    bot = await start_bot()
    # Not simcord.run, which must end in the task that began it, as a fixture does not.
    env = simcord.Env(_client(bot, pace), approved_intents=Intents.default(), settle_timeout=120)
    await env.start()
    discord = SimulatedDiscord(env, bot, start_bot, pace)
    try:
        await env.settle()
        yield discord
    finally:
        await discord.bot.close()
        await env.shutdown()
    env.raise_errors()


def _client(bot, pace):
    return PantryClient(bot, Shards(1), pace)
