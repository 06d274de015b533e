"""What every reader yields and raises."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from typing import TextIO

LONGEST_ROW = 1_000_000
TOO_LONG = f"a row over {LONGEST_ROW:,} characters"
NOT_UTF8 = "not UTF-8 text (save the file as UTF-8)"

# The line on which a recipe starts, or else the file or item that holds it.
Place = int | str
# Under Recipe's names, and as yet unchecked.
Fields = dict[str, object]
# With its fields, or else why it has none.
Row = tuple[Place, Fields | str]

_NOT_IN_A_NAME = re.compile(r"[\W_]+")
_SURROGATE = re.compile("[\ud800-\udfff]")


class SourceError(Exception):
    """A whole file cannot be used. The message names the cause."""


class LimitError(SourceError):
    """Stops the whole archive or folder, and not only the file in which it was met."""


class MalformedError(Exception):
    """One row cannot be used. The message is the reason that it is counted under."""


def cut_short(line_number: int) -> SourceError:
    return SourceError(f"it is truncated, in the middle of line {line_number}")


def bounded_lines(file: TextIO, limit: int = LONGEST_ROW) -> Iterator[str | None]:
    """Lines with their ends. One over the limit is never held whole, and comes as None."""
    while line := file.readline(limit + 1):
        if len(line) <= limit or ends_line(line):
            yield line
            continue
        while line and not ends_line(line):
            line = file.readline(limit)
        yield None


def ends_line(text: str) -> bool:
    return text.endswith("\n")


def is_undecodable(text: str) -> bool:
    """Whether text read with errors="surrogateescape" held bytes that are not UTF-8."""
    return not text.isascii() and bool(_SURROGATE.search(text))


def field_name(heading: str) -> str:
    """The same for "Total Time", "total_time" and "totalTime"."""
    return _NOT_IN_A_NAME.sub("", heading).lower()


def title_key(title: object) -> str:
    """For a recipe with no id. Short, so that it counts only within its own source."""
    name = " ".join(str(title).casefold().split())
    return hashlib.sha256(ascii(unicodedata.normalize("NFC", name)).encode()).hexdigest()[:10]
