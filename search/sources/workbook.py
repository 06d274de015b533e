"""Excel's xlsx. Every visible sheet with a header row is read."""

import datetime
import io
import warnings
from collections.abc import Iterator
from itertools import islice

import openpyxl

from search.sources.nodes import amount
from search.sources.rows import Row, SourceError
from search.sources.table import MOST_ROWS_ABOVE_HEADER, NO_HEADER, Columns, Record

MOST_COLUMNS = 256
_MOST_ROWS = 1_048_576


def read(content: bytes) -> Iterator[Row]:
    has_header = False
    for records in map(iter, _sheets(content)):
        for _, cells in islice(records, MOST_ROWS_ABOVE_HEADER):
            if isinstance(cells, list) and (columns := Columns(cells)).is_header:
                has_header = True
                yield from columns.recipes(records)
                break
    if not has_header:
        raise SourceError(NO_HEADER)


def _sheets(content: bytes) -> list[list[Record]]:
    sheets: list[list[Record]] = []
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            for sheet in book.worksheets:
                if sheet.sheet_state != "visible":
                    continue
                # Some programs state a sheet's size wrongly.
                sheet.reset_dimensions()
                table = islice(sheet.iter_rows(values_only=True), _MOST_ROWS)
                texts = ([*map(_text, row[:MOST_COLUMNS])] for row in table)
                filled = ((n, cells) for n, cells in enumerate(texts, 1) if any(cells))
                sheets.append([(f"{sheet.title[:31]} row {n}", cells) for n, cells in filled])
    # openpyxl lets through whatever its XML and zip libraries raise.
    except Exception as error:
        raise SourceError("it is damaged, or not an xlsx workbook") from error
    return sheets


def _text(value: object) -> str:
    if isinstance(value, datetime.timedelta):
        return f"{value.total_seconds() / 60:g} min"
    if isinstance(value, datetime.time):
        return f"{value:%H:%M}"
    if isinstance(value, datetime.date):
        # What Excel makes of "1/2" or "4-6". In words, it can pass for no number.
        return f"(date: {value:%B} {value.day})"
    if isinstance(value, float):
        return amount(value)
    return "" if value is None else str(value).replace("_x000D_", "").strip()
