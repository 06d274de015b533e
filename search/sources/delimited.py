"""CSV and TSV, RecipeNLG's file among them. A broken row takes no other with it."""

import csv
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import TextIO

from search.sources import rows
from search.sources.rows import Row, SourceError
from search.sources.table import MOST_ROWS_ABOVE_HEADER, NO_HEADER, Columns, Record

# A spreadsheet saves with any of these, by its locale.
_DELIMITERS = ",;\t|"
# Bounds what a quote that is never closed can swallow.
_MOST_LINES_IN_ROW = 600

_Lines = Iterator[tuple[int, str | None]]


def read(file: TextIO) -> Iterator[Row]:
    lines = enumerate(rows.bounded_lines(file), 1)
    csv.field_size_limit(rows.LONGEST_ROW)
    delimiter, columns = _header(lines)
    yield from columns.recipes(_records(_Feed(lines), delimiter, columns))


def _header(lines: _Lines) -> tuple[str, Columns]:
    above = ""
    for _, line in islice(lines, MOST_ROWS_ABOVE_HEADER):
        above += line or "?"
        if "\0" in above:
            raise SourceError(f"it is {rows.NOT_UTF8}")
        for delimiter in _DELIMITERS:
            cells = csv.reader([(line or "")[:10_000]], delimiter=delimiter, skipinitialspace=True)
            if (columns := Columns(next(cells, []))).is_header:
                return delimiter, columns
    if rows.is_undecodable(above):
        raise SourceError(f"it is {rows.NOT_UTF8}")
    raise SourceError(NO_HEADER if above.strip() else "it is empty")


class _Feed:
    """Gives lines to the CSV reader, and can give again those that a broken row swallowed."""

    def __init__(self, lines: _Lines) -> None:
        self._lines = lines
        self._again: deque[tuple[int, str | None]] = deque()
        self.taken: list[tuple[int, str | None]] = []

    def __iter__(self) -> _Feed:
        return self

    def __next__(self) -> str:
        self.taken.append(self._again.popleft() if self._again else next(self._lines))
        line = self.taken[-1][1]
        if line is None or len(self.taken) > _MOST_LINES_IN_ROW:
            raise csv.Error
        return line

    def give_back_all_but_first(self) -> None:
        self._again.extendleft(reversed(self.taken[1:]))


def _records(feed: _Feed, delimiter: str, columns: Columns) -> Iterator[Record]:
    width = columns.needed
    reader = csv.reader(feed, delimiter=delimiter, strict=True, skipinitialspace=True)
    while True:
        feed.taken.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            is_short, reason = "end of data" in str(error), "a misplaced quotation mark"
        else:
            if not any(map(str.strip, cells)):
                continue
            if len(cells) >= width and not any(map(str.strip, cells[columns.count :])):
                yield feed.taken[0][0], cells
                continue
            is_short, reason = len(cells) < width, "the wrong number of columns"
        (number, first), (last_number, last) = feed.taken[0], feed.taken[-1]
        if is_short and last and not rows.ends_line(last):
            raise rows.cut_short(last_number)
        feed.give_back_all_but_first()
        yield number, rows.TOO_LONG if first is None else reason
