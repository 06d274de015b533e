"""Turns structured text into Telegram's HTML, in parts that fit its limits."""

import html
import math
import re
from collections.abc import Iterable

from telegram.constants import MessageLimit

from adapters.splitting import split, utf16_length
from bot.commands import COMMANDS
from bot.messages import Reply, Span, StartCode, Text

TEXT_LIMIT = int(MessageLimit.MAX_TEXT_LENGTH)
CAPTION_LIMIT = int(MessageLimit.CAPTION_LENGTH)
_MARKUP_BYTES = 32_768
# Invisible, and Telegram sees no mention or command through it.
WORD_JOINER = "\u2060"
# The bot's own commands stay one tap away.
_OURS = rf"(?:{'|'.join(command.name for command in COMMANDS)})(?![\w@])"
# What Telegram links by itself. At the edge of a span, the next one might complete it.
_AUTO_LINKED = re.compile(rf"@(?=\w|\Z)|(?<![^\W_]|/)/(?!{_OURS})(?=\w|\Z)|(?<=\b(?i:tg)):(?=//)")
_WEB_ADDRESS = re.compile(r"https?://[^\s/]\S*", re.IGNORECASE)
_UNSENDABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff]")
_TAGS = {"bold": "b", "italic": "i", "code": "code"}


def start_link(username: str, code: str) -> str:
    return f"https://t.me/{username}?start={code}"


def render(text: Text, username: str, limit: int = TEXT_LIMIT) -> list[str]:
    """The HTML of each message. There is none for blank text."""
    spans = [span for part in text if (span := _sendable(part, username)).text]
    # Most replies fit with their tags counted in, and measuring each span is slow.
    whole = _html(spans)
    if utf16_length(whole) <= limit and whole.count("</") <= MessageLimit.MESSAGE_ENTITIES:
        return [whole] if any(span.text.strip() for span in spans) else []
    return [_html(message) for message in split(spans, limit, _size)]


def render_one(text: Text, username: str) -> str:
    """For a message that is edited in place, and so cannot be several."""
    first, *rest = render(text, username, TEXT_LIMIT - 1) or ["…"]
    return first + "…" * bool(rest)


def keyboard(reply: Reply) -> dict[str, object] | None:
    rows = [
        [{"text": clean(button.label), "callback_data": button.id} for button in row]
        for row in reply.buttons
        if row
    ]
    return {"inline_keyboard": rows} if rows else None


def clean(text: str) -> str:
    return _UNSENDABLE.sub(" ", text)


def _sendable(part: Span | StartCode, username: str) -> Span:
    if isinstance(part, StartCode):
        # Spelled out, so that it survives being copied into another app.
        link = start_link(username, part.code)
        return Span(link, url=link)
    url = part.url if _WEB_ADDRESS.fullmatch(clean(part.url)) else ""
    # Telegram allows no code inside a link.
    style = "plain" if url and part.style == "code" else part.style
    return Span(clean(part.text), style, url)


def _shown(span: Span) -> str:
    if "@" not in span.text and "/" not in span.text:
        return span.text
    return _AUTO_LINKED.sub(rf"\g<0>{WORD_JOINER}", span.text)


def _html(spans: Iterable[Span]) -> str:
    return "".join(map(_tagged, spans))


def _tagged(span: Span) -> str:
    text = html.escape(_shown(span), quote=False)
    if tag := _TAGS.get(span.style):
        text = f"<{tag}>{text}</{tag}>"
    return f'<a href="{_attribute(span.url)}">{text}</a>' if span.url else text


def _attribute(url: str) -> str:
    return html.escape(url, quote=False).replace('"', "&quot;")


def _size(span: Span) -> int:
    """The span's largest share of any limit (length, bytes, entities), in characters."""
    entities = (span.style != "plain") + bool(span.url)
    return max(
        utf16_length(_shown(span)),
        math.ceil(len(_tagged(span).encode()) * TEXT_LIMIT / _MARKUP_BYTES),
        math.ceil(entities * TEXT_LIMIT / MessageLimit.MESSAGE_ENTITIES),
    )
