"""JSON Lines: one recipe object a line, as `recipes export` prints them."""

from collections.abc import Iterator
from typing import Any, TextIO

import msgspec

from search.sources import rows
from search.sources.rows import Row

_decode = msgspec.json.Decoder(dict[str, Any]).decode


def read(file: TextIO) -> Iterator[Row]:
    for number, line in enumerate(rows.bounded_lines(file), 1):
        if line is None:
            yield number, rows.TOO_LONG
        elif rows.is_undecodable(line):
            if not rows.ends_line(line) and not line.rstrip().endswith("}"):
                raise rows.cut_short(number)
            yield number, rows.NOT_UTF8
        elif line.strip():
            yield number, _fields(line, number)


def _fields(line: str, number: int) -> dict[str, object] | str:
    try:
        # Files joined end to end keep their byte-order marks.
        written = _decode(line.lstrip("\ufeff"))
    except (msgspec.DecodeError, RecursionError):
        text = line.strip()
        if not rows.ends_line(line) and text.startswith("{") and not text.endswith("}"):
            raise rows.cut_short(number) from None
        return "not one JSON object on one line"
    fields = {rows.field_name(name): value for name, value in written.items()}
    return fields | {"key": fields.get("id")}
