"""Cuts text into messages that fit a platform, before any markup is added."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from bot.messages import Span


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def shorten(text: str, limit: int) -> str:
    if utf16_length(text) <= limit:
        return text
    return text.encode("utf-16-le", "replace")[: 2 * limit - 2].decode("utf-16-le", "ignore") + "…"


def split(spans: Iterable[Span], limit: int, size: Callable[[Span], int]) -> list[list[Span]]:
    """Messages whose spans' sizes add up to `limit` at most, cut between lines where possible."""
    messages: list[list[Span]] = [[]]
    room = limit
    for line in _lines(spans):
        if sum(map(size, line)) > room and messages[-1]:
            messages.append([])
            room = limit
        for piece in (piece for span in line for piece in _pieces(span, limit, size)):
            if size(piece) > room:
                messages.append([])
                room = limit
            messages[-1].append(piece)
            room -= size(piece)
    return [message for message in messages if any(span.text.strip() for span in message)]


def _lines(spans: Iterable[Span]) -> Iterator[list[Span]]:
    line: list[Span] = []
    for span in spans:
        for text in span.text.splitlines(keepends=True):
            line.append(replace(span, text=text))
            if text.endswith("\n"):
                yield line
                line = []
    yield line


def _pieces(span: Span, limit: int, size: Callable[[Span], int]) -> Iterator[Span]:
    if size(span) <= limit:
        yield span
    elif span.url:
        yield from _pieces(replace(span, url=""), limit, size)
    else:
        middle = len(span.text) // 2
        cut = span.text.rfind(" ", middle // 2, middle) + 1 or middle
        for text in (span.text[:cut], span.text[cut:]):
            yield from _pieces(replace(span, text=text), limit, size)
