"""Answers one slash command or button press: in time, and in private where it must be."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from enum import Enum, auto

import discord

from adapters.discord.logs import CALL_FAILED, cause
from adapters.discord.outbox import MAY_NOT_POST, Outbox, target_of
from adapters.discord.pages import Page, paginate
from bot.messages import Group, Incoming, Reply, User

log = logging.getLogger(__name__)

_ALREADY_ACKNOWLEDGED = 40060
_PLACEHOLDER = Page(("…",))


class _Stage(Enum):
    UNANSWERED = auto()
    # A deferred slash command shows "thinking" until its response is filled in or deleted.
    THINKING = auto()
    ANSWERED = auto()
    # The interaction's token no longer works, so only ordinary messages can.
    LOST = auto()
    # Another delivery of the same event has answered it.
    DUPLICATE = auto()


class Responder:
    def __init__(self, interaction: discord.Interaction, event: Incoming, outbox: Outbox) -> None:
        self._interaction, self._event, self._outbox = interaction, event, outbox
        self._pressed = interaction.message
        self._in_group = event.group is not None
        self._from_ephemeral = bool(self._pressed and self._pressed.flags.ephemeral)
        self._stage = _Stage.UNANSWERED
        # Whether @original is the pressed message, as it is unless the response was a new one.
        self._can_update = self._pressed is not None
        self._turn = asyncio.Lock()

    @asynccontextmanager
    async def in_time(self, seconds: float) -> AsyncIterator[None]:
        """Defers if nothing is sent within `seconds`, and leaves no interaction unanswered."""
        timer = asyncio.create_task(self._defer_after(seconds))
        try:
            yield
        finally:
            async with self._attempt():
                timer.cancel()
                await self._defer()
                if self._stage is _Stage.THINKING:
                    await self._interaction.delete_original_response()

    async def answer(self, replies: list[Reply]) -> None:
        elsewhere = []
        # Once a new message has answered a press, the pressed one is out of reach.
        for reply in sorted(replies, key=lambda reply: reply.kind != "update"):
            target = target_of(reply, self._event)
            if isinstance(target, Group) and reply.live:
                is_barred = (
                    reply.kind == "message" and self._is_here(target) and not self._may_post()
                )
                if not (is_barred and await self._show(MAY_NOT_POST, private=True)):
                    elsewhere.append(reply)
            elif not (self._is_here(target) and await self._show(reply, self._is_private(reply))):
                elsewhere.append(reply)
        if self._stage is not _Stage.DUPLICATE:
            await self._outbox.answer(self._event, [self._addressed(reply) for reply in elsewhere])

    def _is_here(self, target: User | Group | None) -> bool:
        here = self._event.group if isinstance(target, Group) else self._event.sender
        return bool(target and here and target.owner == here.owner)

    def _is_private(self, reply: Reply) -> bool:
        if reply.to:
            return isinstance(reply.to, User)
        # What follows from a message that only the presser sees is theirs alone too.
        return reply.kind == "notice" or (self._from_ephemeral and not reply.live)

    def _addressed(self, reply: Reply) -> Reply:
        """The reply as an ordinary message that is no more public than it would have been."""
        return (
            replace(reply, to=reply.to or self._event.sender) if self._is_private(reply) else reply
        )

    def _may_post(self) -> bool:
        allowed = self._interaction.app_permissions
        in_thread = isinstance(self._interaction.channel, discord.Thread)
        may_send = allowed.send_messages_in_threads if in_thread else allowed.send_messages
        return allowed.view_channel and allowed.embed_links and may_send

    async def _show(self, reply: Reply, private: bool) -> bool:
        """False if it has to go as an ordinary message."""
        ephemeral = private and (self._in_group or reply.kind == "notice")
        # An edit is seen by whoever sees the pressed message.
        replaces = reply.kind == "update" and (
            ephemeral == self._from_ephemeral or not self._in_group
        )
        for page in paginate(self._outbox.with_hint(reply) if self._in_group else reply):
            async with self._attempt():
                if self._stage in (_Stage.LOST, _Stage.DUPLICATE):
                    break
                if not (replaces and await self._update(page)):
                    await self._send(page, ephemeral)
                replaces = False
        return self._stage is not _Stage.LOST

    async def _update(self, page: Page) -> bool:
        if not self._can_update:
            return False
        if self._stage is _Stage.UNANSWERED:
            await self._interaction.response.edit_message(**page.to_edit())
            self._stage = _Stage.ANSWERED
            return True
        try:
            await self._interaction.edit_original_response(**page.to_edit())
        except discord.NotFound:
            return False
        return True

    async def _send(self, page: Page, ephemeral: bool) -> None:
        interaction = self._interaction
        if self._stage is _Stage.UNANSWERED:
            await interaction.response.send_message(**page.to_send(), ephemeral=ephemeral)
            self._can_update = False
        elif self._stage is _Stage.ANSWERED:
            await interaction.followup.send(**page.to_send(), ephemeral=ephemeral)
        elif ephemeral or not self._in_group:
            await interaction.edit_original_response(**page.to_edit())
        else:
            # While the hidden response is still "thinking", a follow-up would only fill it in.
            await interaction.edit_original_response(**_PLACEHOLDER.to_edit())
            await interaction.followup.send(**page.to_send())
            with suppress(*CALL_FAILED):
                await interaction.delete_original_response()
        self._stage = _Stage.ANSWERED

    async def _defer_after(self, seconds: float) -> None:
        await asyncio.sleep(seconds)
        async with self._attempt():
            await self._defer()

    async def _defer(self) -> None:
        if self._stage is _Stage.UNANSWERED:
            # Hidden in a group: that cannot be changed later, and the answer may be private.
            await self._interaction.response.defer(ephemeral=self._in_group)
            self._stage = _Stage.ANSWERED if self._pressed else _Stage.THINKING

    @asynccontextmanager
    async def _attempt(self) -> AsyncIterator[None]:
        async with self._turn:
            try:
                yield
            except CALL_FAILED as error:
                if isinstance(error, discord.HTTPException) and error.code == _ALREADY_ACKNOWLEDGED:
                    self._stage = _Stage.DUPLICATE
                else:
                    log.warning("Discord did not take a response (%s)", cause(error))
                    self._stage = _Stage.LOST
