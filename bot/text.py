"""Builds a reply's text and buttons."""

from collections.abc import Iterable, Sequence
from datetime import date

from bot.messages import Button, Span, StartCode, Text

Part = str | Span | StartCode | Text
_BUTTONS_PER_ROW = 5


def text(*parts: Part) -> Text:
    return joined("", parts)


def joined(separator: str, parts: Iterable[Part]) -> Text:
    """Empty parts leave no gap."""
    spans: list[Span | StartCode] = []
    between = Span(separator) if separator else None
    for part in parts:
        if part and (not isinstance(part, Span) or part.text):
            if between and spans:
                spans.append(between)
            if isinstance(part, tuple):
                spans += part
            else:
                spans.append(Span(part) if isinstance(part, str) else part)
    return tuple(spans)


def lines(*parts: Part) -> Text:
    return joined("\n", parts)


def paragraphs(*parts: Part) -> Text:
    return joined("\n\n", parts)


def bold(words: str) -> Span:
    return Span(words, "bold")


def italic(words: str) -> Span:
    return Span(words, "italic")


def listing(names: Iterable[str], conjunction: str = "and") -> str:
    *first, last = [*names] or [""]
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def quoted(names: Iterable[str], conjunction: str = "and") -> str:
    return listing((f"“{clipped(name, 60)}”" for name in names), conjunction)


def counted(count: float, noun: str, plural: str = "") -> str:
    return f"{count:,g} {noun if count == 1 else plural or noun + 's'}"


def clipped(words: str, most: int) -> str:
    return words if len(words) <= most else words[: most - 1].rstrip() + "…"


def capitalized(words: str) -> str:
    return words[:1].upper() + words[1:]


def duration(minutes: int) -> str:
    hours, rest = divmod(minutes, 60)
    if hours >= 3 or (hours and not rest):
        return f"{round(minutes / 60)} h"
    return f"{hours} h {rest} min" if minutes >= 90 else f"{minutes} min"


def day_name(day: date, today: date) -> str:
    ahead = (day - today).days
    near = {-1: "yesterday", 0: "today", 1: "tomorrow"}
    if ahead in near or 0 < ahead < 7:
        return near.get(ahead) or f"{day:%A}"
    return f"{day.day} {day:%b}" + (f" {day.year}" if abs(ahead) > 300 else "")


def in_rows(buttons: Sequence[Button], width: int = _BUTTONS_PER_ROW) -> list[list[Button]]:
    return [list(buttons[at : at + width]) for at in range(0, len(buttons), width)]


def keyboard(*rows: Iterable[Button | None]) -> tuple[tuple[Button, ...], ...]:
    present = (tuple(button for button in row if button) for row in rows)
    return tuple(row for row in present if row)
