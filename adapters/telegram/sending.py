"""Puts one reply into one chat, as messages, a file or an edit."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from telegram import ForceReply, InlineKeyboardMarkup, LinkPreviewOptions, Message, ReplyParameters
from telegram.constants import FileSizeLimit, ParseMode
from telegram.error import BadRequest

from adapters.telegram.api import Client, Pacer, says
from adapters.telegram.markup import CAPTION_LIMIT, keyboard, render
from adapters.telegram.timing import Timing
from adapters.telegram.updates import Place
from bot.messages import Reply, Span

_NO_PREVIEW = LinkPreviewOptions(is_disabled=True)
_HOW_TO_ANSWER = Span("\n\nTo type your answer, reply to this message.", "italic")
_TOO_LARGE = Span("\n\nThe file is over Telegram's 50 MB limit, so I cannot send it.")

_Request = Callable[..., Awaitable[Message]]


class Sender:
    """Raises the library's errors once retrying is useless or unsafe."""

    def __init__(self, client: Client, timing: Timing) -> None:
        self._client, self._pacer = client, Pacer(timing)
        self._turns: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self._newest_edits: dict[tuple[int, int], Reply] = {}

    async def send(self, place: Place, reply: Reply, personal: bool = False) -> int | None:
        """The id of the last message, which has the buttons.

        `personal` says that the quoted message is by the person whom the reply is for.
        """
        markup: InlineKeyboardMarkup | ForceReply | None = keyboard(reply)
        if reply.asks and place.is_group and markup:
            # A message has buttons or a forced reply, never both.
            reply = replace(reply, text=(*reply.text, _HOW_TO_ANSWER))
        elif reply.asks and place.is_group:
            markup = ForceReply(selective=personal)
        requests, sent = self._requests(reply), None
        async with self._turn(place.chat):
            for request in requests:
                is_last = request is requests[-1]
                sent = await self._post(
                    place, partial(request, reply_markup=markup if is_last else None)
                )
        return sent.message_id if sent else None

    def fits_an_edit(self, reply: Reply) -> bool:
        return not reply.file and len(render(reply.text, self._client.username)) == 1

    async def edit(self, chat: int, message_id: int, reply: Reply) -> bool:
        """False if the message is gone or cannot be edited. Of waiting edits, the newest is made."""
        self._newest_edits[chat, message_id] = reply
        async with self._turn(chat):
            if not (newest := self._newest_edits.pop((chat, message_id), None)):
                return True
            request = partial(
                self._client.edit_message_text,
                # The last part is the one that has the buttons.
                render(newest.text, self._client.username)[-1],
                chat,
                message_id,
                parse_mode=ParseMode.HTML,
                reply_markup=keyboard(newest),
                link_preview_options=_NO_PREVIEW,
            )
            try:
                await self._pacer.call(chat, request, repeatable=True)
            except BadRequest as error:
                return says(error, "message is not modified")
        return True

    def _turn(self, chat: int) -> asyncio.Lock:
        return self._turns.setdefault(chat, asyncio.Lock())

    def _requests(self, reply: Reply) -> list[_Request]:
        client, file = self._client, reply.file
        if file and len(file.content) > FileSizeLimit.FILESIZE_UPLOAD:
            return self._requests(replace(reply, text=(*reply.text, _TOO_LARGE), file=None))
        texts: list[_Request] = [
            partial(client.send_message, text=part, link_preview_options=_NO_PREVIEW)
            for part in render(reply.text, client.username)
        ]
        if not file:
            return texts
        document = partial(client.send_document, document=file.content, filename=file.name)
        captions = render(reply.text, client.username, CAPTION_LIMIT)
        if len(captions) == 1:
            return [partial(document, caption=captions[0])]
        return [*texts, document]

    async def _post(self, place: Place, request: _Request) -> Message:
        options: dict[str, Any] = {"parse_mode": ParseMode.HTML, "message_thread_id": place.topic}
        if place.quote:
            options["reply_parameters"] = ReplyParameters(
                place.quote, allow_sending_without_reply=True
            )
        try:
            return await self._pacer.call(
                place.chat, partial(request, chat_id=place.chat, **options), repeatable=False
            )
        except BadRequest as error:
            if place.topic and says(error, "thread not found", "topic_closed", "topic_deleted"):
                return await self._post(Place(place.chat), request)
            raise
