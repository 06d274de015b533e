"""Spans as Discord markdown, in which their text stays text."""

import re
from collections.abc import Iterable
from urllib.parse import quote

from adapters.splitting import utf16_length
from bot.messages import Span

# discord.utils.escape_markdown leaves mentions, timestamps, emoji codes and numbered lists live.
# A colon starts an emoji code or makes an address a link, unless a space follows it.
_MARKUP = re.compile(r"[\\*_~|`\[\]<>#@]|:(?!\s)")
_LIST_MARKER = re.compile(r"^([^\S\n]*\d*)([-+.)])", re.MULTILINE)
# Discord honours no escape in a link's label, and refuses a label that looks like an address.
_SAFE_LABEL = re.compile(r"(?:[^\W_]|[ ,'’&!?-])+")
_MARKS = {"plain": "", "bold": "**", "italic": "*", "code": ""}
# Keeps the marks of neighbouring spans from being read as one mark.
_ZERO_WIDTH_SPACE = "\u200b"


def markdown(spans: Iterable[Span]) -> str:
    """No span may run past the end of its line, and none that `split` returns does."""
    parts: list[str] = []
    for part in filter(None, map(_marked, spans)):
        if parts and part[0] in "*`" and parts[-1][-1] == part[0]:
            parts.append(_ZERO_WIDTH_SPACE)
        parts.append(part)
    return "".join(parts).strip()


def size(span: Span) -> int:
    """The most that a span adds to a message."""
    return utf16_length(_marked(span)) + (span.style != "plain")


def _marked(span: Span) -> str:
    words = span.text.strip()
    if not words:
        return span.text
    # A mark only counts when it touches a word.
    before, _, after = span.text.partition(words)
    mark = _MARKS[span.style]
    if span.url.lower().startswith(("http://", "https://")):
        return before + _link(words, span.url, mark) + after
    if span.style == "code" and "`" not in words:
        return f"{before}`{words}`{after}"
    return before + mark + _escape(words) + mark + after


def _link(label: str, url: str, mark: str) -> str:
    address = quote(url, safe="%/:?#=&@+,;!$", errors="replace")
    if label == url:
        return f"<{address}>"
    if _SAFE_LABEL.fullmatch(label):
        return f"[{mark}{label}{mark}]({address})"
    return f"{mark}{_escape(label)}{mark} (<{address}>)"


def _escape(text: str) -> str:
    return _LIST_MARKER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", text))
