"""RecipeNLG's CSV layout: a header, then rows whose lists are JSON arrays."""

import ast
import csv
import warnings
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import TextIO

import msgspec

from search.sources import rows
from search.sources.rows import MalformedError, Row, SourceError

# A spreadsheet saves with any of these, by its locale.
_DELIMITERS = ",;\t|"
_MOST_LINES_ABOVE_HEADER = 20
# Bounds what a quote that is never closed can swallow.
_MOST_LINES_IN_ROW = 200
_RENAMED = {"link": "url", "ner": "named_foods"}
_LISTS = {"ingredients": "ingredients", "directions": "directions", "named_foods": "NER"}

_Lines = Iterator[tuple[int, str | None]]


def read(file: TextIO) -> Iterator[Row]:
    lines = enumerate(rows.bounded_lines(file), 1)
    if not (header := _header(lines)):
        return
    delimiter, names = header
    # Files joined end to end repeat their header.
    title = names.index("title")
    csv.field_size_limit(rows.LONGEST_ROW)
    for number, cells in _records(_Feed(lines), delimiter, names):
        try:
            if isinstance(cells, str):
                yield number, cells
            elif cells[title].strip().lower() != "title" or _names(cells) != names:
                yield number, _fields(names, cells)
        except MalformedError as error:
            yield number, str(error)


def _header(lines: _Lines) -> tuple[str, list[str]] | None:
    """None if there is no text at all."""
    above = ""
    for _, line in islice(lines, _MOST_LINES_ABOVE_HEADER):
        above += line or "?"
        for delimiter in _DELIMITERS:
            names = _names(next(csv.reader([(line or "")[:10_000]], delimiter=delimiter), []))
            if "title" in names and "ingredients" in names:
                return delimiter, names
    if not above.strip():
        return None
    if rows.is_undecodable(above):
        raise SourceError(f"it is {rows.NOT_UTF8}")
    raise SourceError("it has no header row with the columns title and ingredients")


def _names(cells: list[str]) -> list[str]:
    return [_RENAMED.get(name, name) for name in map(rows.field_name, cells)]


class _Feed:
    """Gives lines to the CSV reader, and can give again those that a broken row swallowed."""

    def __init__(self, lines: _Lines) -> None:
        self._lines = lines
        self._again: deque[tuple[int, str | None]] = deque()
        self.taken: list[tuple[int, str | None]] = []

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        self.taken.append(self._again.popleft() if self._again else next(self._lines))
        line = self.taken[-1][1]
        if line is None or len(self.taken) > _MOST_LINES_IN_ROW:
            raise csv.Error
        return line

    def give_back_all_but_first(self) -> None:
        self._again.extendleft(reversed(self.taken[1:]))


def _records(
    feed: _Feed, delimiter: str, names: list[str]
) -> Iterator[tuple[int, list[str] | str]]:
    # Columns with no heading may be left off the end.
    width = max(at for at, name in enumerate(names, 1) if name)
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
            if len(cells) >= width and not any(map(str.strip, cells[len(names) :])):
                yield feed.taken[0][0], cells
                continue
            is_short, reason = len(cells) < width, "the wrong number of columns"
        (number, first), (last_number, last) = feed.taken[0], feed.taken[-1]
        if is_short and last and not rows.ends_line(last):
            raise rows.cut_short(last_number)
        feed.give_back_all_but_first()
        yield number, rows.TOO_LONG if first is None else reason


def _fields(names: list[str], cells: list[str]) -> dict[str, object]:
    if any(map(rows.is_undecodable, cells)):
        raise MalformedError(rows.NOT_UTF8)
    fields: dict[str, object] = dict(zip(names, cells, strict=False))
    for name, heading in _LISTS.items():
        if cell := str(fields.get(name, "")).strip():
            fields[name] = _list(cell, heading)
    return fields


def _list(cell: str, heading: str) -> list[object]:
    try:
        return msgspec.json.decode(cell, type=list[object])
    except (msgspec.DecodeError, RecursionError):
        pass
    try:
        # pandas writes a list that it has parsed back in Python's notation.
        with warnings.catch_warnings(action="ignore"):
            return msgspec.convert(ast.literal_eval(cell), list[object])
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError, msgspec.MsgspecError):
        raise MalformedError(f'{heading} is not a list such as ["a", "b"]') from None
