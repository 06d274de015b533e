"""Lines in from standard input and out to standard output."""

import io
import re
import sys
from collections.abc import Iterator

import msgspec

from search.sources.rows import bounded_lines, is_undecodable

LONGEST_LINE = 100_000
# What could move the cursor, retitle the window or reorder what is shown.
_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class BadLineError(Exception):
    """The message says what is wrong with the line."""


def printable(text: str) -> str:
    return _CONTROLS.sub("", text)


def use_utf8() -> None:
    """Whatever the locale. Undecodable bytes come through, so that only their line is refused."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="surrogateescape")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")


def input_lines() -> Iterator[str | None]:
    """None stands for a line that is too long."""
    return bounded_lines(sys.stdin, LONGEST_LINE)


def checked(line: str | None) -> str:
    if line is None:
        raise BadLineError(f"The line is longer than {LONGEST_LINE:,} characters.")
    if is_undecodable(line):
        raise BadLineError("The line is not UTF-8 text.")
    return line.strip()


def decoded[T](line: str | None, decoder: msgspec.json.Decoder[T]) -> T:
    try:
        return decoder.decode(checked(line))
    except msgspec.ValidationError as error:
        raise BadLineError(f"{error}.") from None
    except msgspec.DecodeError, RecursionError:
        raise BadLineError("The line is not one JSON object.") from None


def write_json(value: object) -> None:
    line = msgspec.json.encode(value)
    if not line.isascii():
        # Some readers take these for line ends.
        for mark in "\x85\u2028\u2029":
            line = line.replace(mark.encode(), b"\\u%04x" % ord(mark))
    sys.stdout.buffer.write(line + b"\n")
    sys.stdout.buffer.flush()
