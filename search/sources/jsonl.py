"""JSON Lines: one recipe object a line, as `recipes export` prints them."""

import json
from collections.abc import Iterator
from typing import TextIO

from search.sources import rows
from search.sources.rows import Row

# Python and pandas write a missing number as NaN.
_decode = json.JSONDecoder(parse_constant=lambda _name: None, strict=False).decode
# What is left of an array that has one object a line.
_NO_ROW = ("", "[", "]")
_NOT_AN_OBJECT = "not one JSON object on one line"


def read(file: TextIO) -> Iterator[Row]:
    for number, line in enumerate(rows.bounded_lines(file), 1):
        if line is None:
            yield number, rows.TOO_LONG
            continue
        # Files joined end to end keep their byte-order marks.
        text = line.lstrip("\ufeff").strip().removesuffix(",")
        if text in _NO_ROW:
            continue
        fields = _fields(text)
        if fields is None and text.startswith("{") and not rows.ends_line(line):
            raise rows.cut_short(number)
        yield number, rows.NOT_UTF8 if rows.is_undecodable(text) else fields or _NOT_AN_OBJECT


def _fields(text: str) -> dict[str, object] | None:
    try:
        written = _decode(text)
    except (ValueError, RecursionError):
        return None
    if not isinstance(written, dict):
        return None
    fields = {rows.field_name(name): value for name, value in written.items()}
    return fields | {"key": fields.get("id")}
