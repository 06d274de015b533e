"""A Reply as the messages that carry it, within Discord's limits."""

import io
from dataclasses import dataclass, replace
from typing import Any

import discord

from adapters.discord import markup
from adapters.splitting import shorten, split
from bot.messages import Button, File, Reply, Span, StartCode, plain

DESCRIPTION_LENGTH = 4096
ALL_EMBEDS_LENGTH = 6000
LABEL_LENGTH = 80
UPLOAD_BYTES = 10 * 2**20

_COLOUR = discord.Colour(0x5B9A3C)
_CUT = "\n…"
_TOO_LARGE = Span(
    f"\nThe file is over Discord's limit of {UPLOAD_BYTES >> 20} MB, so it is left out."
)


@dataclass(frozen=True, slots=True)
class Page:
    """One message."""

    # The markdown of each embed.
    texts: tuple[str, ...] = ()
    buttons: tuple[tuple[Button, ...], ...] = ()
    file: File | None = None

    def to_send(self) -> dict[str, Any]:
        """Arguments for any of discord.py's ways to send. A file can be read once, so ask anew."""
        arguments: dict[str, Any] = {"embeds": self._embeds()}
        if self.buttons:
            arguments["view"] = self._view()
        if self.file:
            arguments["files"] = self._files()
        return arguments

    def to_edit(self) -> dict[str, Any]:
        """Arguments that leave nothing of the message as it was."""
        view = self._view() if self.buttons else None
        return {"embeds": self._embeds(), "view": view, "attachments": self._files()}

    def _embeds(self) -> list[discord.Embed]:
        return [discord.Embed(description=text, colour=_COLOUR) for text in self.texts]

    def _files(self) -> list[discord.File]:
        return [discord.File(io.BytesIO(self.file.content), self.file.name)] if self.file else []

    def _view(self) -> discord.ui.View:
        view = discord.ui.View(timeout=None)
        for row, buttons in enumerate(filter(None, self.buttons)):
            for button in buttons:
                label = shorten(button.label.strip(), LABEL_LENGTH) or "…"
                view.add_item(discord.ui.Button(label=label, custom_id=button.id, row=row))
        # discord.py keeps no stopped view. A press is routed by its custom id alone.
        view.stop()
        return view


def note(text: str) -> Reply:
    """A line of the adapter's own."""
    return Reply((Span(text),))


def paginate(reply: Reply) -> list[Page]:
    """As many messages as the text needs, with the buttons and the file on the last."""
    spans, file = _spans(reply), reply.file
    if file and len(file.content) > UPLOAD_BYTES:
        spans, file = [*spans, _TOO_LARGE], None
    pages = [Page((text,)) for text in _texts(spans, DESCRIPTION_LENGTH)]
    if reply.buttons or file:
        last = pages.pop() if pages else Page()
        pages.append(replace(last, buttons=reply.buttons, file=file))
    return pages


def one_page(reply: Reply) -> Page:
    """As much as one message holds, for a message that is edited in place."""
    spans = _spans(reply)
    texts = _texts(spans, DESCRIPTION_LENGTH)
    if len(texts) > 1:
        first, second, *rest = _texts(spans, ALL_EMBEDS_LENGTH // 2 - len(_CUT))
        texts = [first, second + _CUT if rest else second]
    return Page(tuple(texts), reply.buttons)


def _spans(reply: Reply) -> list[Span]:
    return [Span(plain(p), "code") if isinstance(p, StartCode) else p for p in reply.text]


def _texts(spans: list[Span], limit: int) -> list[str]:
    return [markup.markdown(part) for part in split(spans, limit, markup.size)]
