"""Puts one reply into one chat, as messages, a file or an edit."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any

from telegram import ForceReply, InputFile, ReplyParameters
from telegram.constants import FileSizeLimit, ParseMode
from telegram.error import BadRequest, TelegramError

from adapters.lanes import Lanes
from adapters.telegram.api import (
    Client,
    had_no_effect,
    is_transient,
    probably_had_no_effect,
    says,
)
from adapters.telegram.markup import CAPTION_LIMIT, keyboard, render, render_one
from adapters.telegram.pacing import Pacer
from adapters.telegram.updates import Place
from bot.messages import Reply, Span

_NO_PREVIEW = {"is_disabled": True}
_HOW_TO_ANSWER = Span("\n\nTo type your answer, reply to this message.", "italic")
_TOO_LARGE = Span("\n\nThe file is over Telegram's 50 MB limit, so I cannot send it.")

_Request = Callable[..., Awaitable[int]]


class Sender:
    """Raises the library's errors once retrying is useless or unsafe."""

    def __init__(self, client: Client, pacer: Pacer) -> None:
        self._client, self._pacer = client, pacer
        self._lanes = Lanes()

    async def send(
        self, place: Place, reply: Reply, *, personal: bool = False, at_most_once: bool = False
    ) -> int | None:
        """The id of the last message, which has the buttons.

        `personal` says that the quoted message is by the person whom the reply is for.
        `at_most_once` would rather lose a message than repeat it, as for a reminder.
        """
        markup: object = keyboard(reply)
        if reply.asks and place.is_group and markup:
            # A message has buttons or a forced reply, never both.
            reply = replace(reply, text=(*reply.text, _HOW_TO_ANSWER))
        elif reply.asks and place.is_group:
            markup = ForceReply(selective=personal)
        requests, sent = self._requests(reply), None
        retry_if = had_no_effect if at_most_once else probably_had_no_effect
        async with self._lanes.turn(place.chat):
            for request in requests:
                is_last = request is requests[-1]
                sent = await self._post(
                    place, partial(request, reply_markup=markup if is_last else None), retry_if
                )
        return sent

    def fits_an_edit(self, reply: Reply) -> bool:
        return not reply.file and len(render(reply.text, self._client.username)) == 1

    async def edit(self, chat: int, message_id: int, reply: Reply) -> bool:
        """False if the message is gone or cannot be edited."""
        request = partial(
            self._client.post_message,
            "editMessageText",
            text=render_one(reply.text, self._client.username),
            chat_id=chat,
            message_id=message_id,
            parse_mode=ParseMode.HTML,
            reply_markup=keyboard(reply),
            link_preview_options=_NO_PREVIEW,
        )
        try:
            async with self._lanes.turn(chat):
                await self._pacer.call(chat, request, is_transient)
        except BadRequest as error:
            return says(error, "message is not modified")
        return True

    def _requests(self, reply: Reply) -> list[_Request]:
        client, file = self._client, reply.file
        message = partial(client.post_message, "sendMessage", link_preview_options=_NO_PREVIEW)
        if reply.live:
            return [partial(message, text=render_one(reply.text, client.username))]
        if file and len(file.content) > FileSizeLimit.FILESIZE_UPLOAD:
            return self._requests(replace(reply, text=(*reply.text, _TOO_LARGE), file=None))
        texts: list[_Request] = [
            partial(message, text=part) for part in render(reply.text, client.username)
        ]
        if not file:
            return texts
        upload = InputFile(file.content, file.name)
        document = partial(client.post_message, "sendDocument", document=upload)
        captions = render(reply.text, client.username, CAPTION_LIMIT)
        if len(captions) == 1:
            return [partial(document, caption=captions[0])]
        return [*texts, document]

    async def _post(
        self, place: Place, request: _Request, retry_if: Callable[[TelegramError], bool]
    ) -> int:
        options: dict[str, Any] = {"parse_mode": ParseMode.HTML, "message_thread_id": place.topic}
        if place.quote:
            options["reply_parameters"] = ReplyParameters(
                place.quote, allow_sending_without_reply=True
            )
        try:
            return await self._pacer.call(
                place.chat, partial(request, chat_id=place.chat, **options), retry_if
            )
        except BadRequest as error:
            if place.topic and says(error, "thread not found", "topic_closed", "topic_deleted"):
                return await self._post(Place(place.chat), request, retry_if)
            raise
