"""Ordinary messages: to a channel, to a person's DMs, and the live ones that are edited later."""

import logging
from dataclasses import replace
from enum import Enum, auto

import discord

from adapters.discord.logs import CALL_FAILED, cause
from adapters.discord.pages import Page, note, one_page, paginate
from adapters.lanes import Lanes
from adapters.live import LiveMessages
from bot.core import Bot
from bot.messages import Group, Incoming, Reply, Span, User
from bot.store import StoreError

log = logging.getLogger(__name__)

# Discord's JSON error codes.
_NO_SUCH_CHANNEL = {10003, 50001}
_NO_SUCH_DM = {10013, 50007, 50278}
_THREAD_ARCHIVED = 50083

MAY_NOT_POST = note(
    "I may not post in that channel. Ask its admin to let me view it, send messages, "
    "embed links and attach files there."
)


class Outcome(Enum):
    SENT = auto()
    # The person takes no DMs from the bot, or the channel is gone or closed to it.
    UNREACHABLE = auto()
    FORBIDDEN = auto()
    FAILED = auto()


class Outbox:
    """Sends by id alone, so it reaches channels that are on another process's shards."""

    def __init__(
        self, client: discord.Client, bot: Bot, seconds_between_edits: float, lanes: Lanes
    ) -> None:
        self._client = client
        self.live = LiveMessages(bot, self, seconds_between_edits, lanes)

    async def answer(self, event: Incoming, replies: list[Reply]) -> None:
        """Delivers an event's replies. If some cannot be, says so once, without their content."""
        excuses: dict[User | Group, Reply] = {}
        for reply in replies:
            if not (target := target_of(reply, event)):
                continue
            outcome = await self.send(target, reply)
            if isinstance(target, User) and event.group and outcome is Outcome.UNREACHABLE:
                excuses[event.group] = _dms_are_closed(target)
            elif target == event.group and event.sender and outcome is Outcome.FORBIDDEN:
                excuses[event.sender] = MAY_NOT_POST
        for target, excuse in excuses.items():
            await self.send(target, excuse)

    async def send(self, target: User | Group, reply: Reply) -> Outcome:
        if isinstance(target, Group) and reply.live:
            return await self._show_live(target, reply)
        pages = paginate(self.with_hint(reply) if isinstance(target, Group) else reply)
        try:
            for page in pages:
                await self._send_page(target, page)
        except CALL_FAILED as error:
            return _outcome_of(error)
        return Outcome.SENT

    def with_hint(self, reply: Reply) -> Reply:
        """The reply as a group should see it, where the bot hears only what mentions it."""
        if not (reply.asks and self._client.user):
            return reply
        hint = Span(f"Mention @{self._client.user.display_name} in your answer.", "italic")
        return replace(reply, text=(*reply.text, Span("\n"), hint))

    async def post(self, group: Group, reply: Reply) -> str:
        message = await self._send_page(group, one_page(self.with_hint(reply)))
        # With its channel, since the next change may come from another of the group's threads.
        return f"{message.channel.id}/{message.id}"

    async def edit(self, group: Group, message_id: str, reply: Reply) -> bool:
        channel, message = map(int, message_id.split("/"))
        posted = self._client.get_partial_messageable(channel).get_partial_message(message)
        try:
            page = one_page(self.with_hint(reply))
            await posted.edit(**page.to_edit(), allowed_mentions=discord.AllowedMentions.none())
        except CALL_FAILED as error:
            if isinstance(error, discord.NotFound) or _code(error) == _THREAD_ARCHIVED:
                return False
            log.warning("Discord did not take an edit (%s)", cause(error))
        return True

    async def _show_live(self, group: Group, reply: Reply) -> Outcome:
        try:
            await self.live.show(group, reply)
        except CALL_FAILED as error:
            return _outcome_of(error)
        except StoreError as error:
            # The change itself is stored, so nobody is told to make it again.
            log.warning("%s", error)
            return Outcome.FAILED
        return Outcome.SENT

    async def _send_page(self, target: User | Group, page: Page) -> discord.Message:
        if isinstance(target, User):
            direct = await self._client.create_dm(discord.Object(target.id))
            return await direct.send(**page.to_send())
        try:
            channel = self._client.get_partial_messageable(int(target.topic or target.id))
            return await channel.send(**page.to_send())
        except discord.HTTPException as error:
            if not target.topic or error.code not in _NO_SUCH_CHANNEL:
                raise
        # The group outlives any one of its threads.
        return await self._send_page(replace(target, topic=""), page)


def target_of(reply: Reply, event: Incoming) -> User | Group | None:
    if reply.to:
        return reply.to
    if reply.kind == "notice":
        return event.sender
    return event.group or event.sender


def _dms_are_closed(user: User) -> Reply:
    return note(
        f"{user.name or 'Someone here'}, I can't message you in private. Allow direct messages "
        "in this server's Privacy Settings, or use a slash command: only you see private answers."
    )


def _outcome_of(error: Exception) -> Outcome:
    log.warning("Discord did not take a message (%s)", cause(error))
    if _code(error) in _NO_SUCH_CHANNEL | _NO_SUCH_DM:
        return Outcome.UNREACHABLE
    return Outcome.FORBIDDEN if isinstance(error, discord.Forbidden) else Outcome.FAILED


def _code(error: Exception) -> int:
    return error.code if isinstance(error, discord.HTTPException) else 0
