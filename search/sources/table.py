"""Recipes in a table with ordinary column names: one a row, or one ingredient a row."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import chain

import msgspec

from search.sources import rows, runon, stated
from search.sources.nodes import ingredient_line
from search.sources.rows import Fields, MalformedError, Place, Row

MOST_ROWS_ABOVE_HEADER = 20
NO_HEADER = "it has no header row with the columns title and ingredients"

# Its cells, or else why it has none.
Record = tuple[Place, list[str] | str]

# Of two headings for one field, the earlier here wins. Each is as `field_name` gives it.
_HEADINGS = {
    "title": "title recipetitle recipename recipe dishname dish name meal",
    "url": "url link sourceurl recipeurl recipelink website",
    "source": "source",
    "credit": "credit author",
    "servings": "servings serves portions numberofservings recipeyield yield yields makes",
    "total": "totaltime time totalminutes minutes readyin duration",
    "prep": "preptime preparationtime prep",
    "cook": "cooktime cookingtime cook",
    "image": "image imageurl photo photourl picture",
    "named_foods": "ner namedfoods",
    "key": "id recipeid uid uuid",
    "quantity": "quantity qty amount",
    "unit": "unit units measure",
}
# These may have several columns each.
_GATHERED = {
    "ingredients": re.compile(
        r"(?!n$|n(?:um|o|b)?(?:ber)?(?:of)?ingr|main|key|total|cleaned|parsed|missing)"
        r"[a-z]*ingredients?(?:list|lines|name|needed|for[a-z]+)?\d*"
    ),
    "directions": re.compile(
        r"(?:recipe|cooking)?(?:directions?|instructions?|method|steps?|preparation|procedure)\d*"
    ),
    "tags": re.compile(r"(?:recipe)?(?:tags?|keywords|category|categories|course|cuisine)"),
    "notes": re.compile(r"description|notes?|comments?|tips"),
}
_ASIDE = re.compile(r"[(\[][^()\[\]]*[)\]]|[ _](?:in[ _])?(?:min(?:ute)?s?|hours|hrs)\s*$", re.I)
_IN_HOURS = re.compile(r"(?<![a-z])(?:hours?|hrs?|h)(?![a-z:])", re.I)
_LIST = re.compile(r"""\[\s*(?:["'\]]|[^\]]*$)""")
_HAS_SEPARATORS = re.compile(r"[\n\r;|]|^\[")
_LONGEST_HEADING = 100


class Columns:
    def __init__(self, header: list[str]) -> None:
        self._header = [cell.strip().lstrip("\ufeff")[:_LONGEST_HEADING] for cell in header]
        names = [rows.field_name(_ASIDE.sub("", cell)) for cell in self._header]
        self._at = {
            field: names.index(found)
            for field, headings in _HEADINGS.items()
            if (found := next((name for name in headings.split() if name in names), None))
        }
        self._gathered = {
            field: [at for at, name in enumerate(names) if pattern.fullmatch(name)]
            for field, pattern in _GATHERED.items()
        }
        listed = [names[at] for at in self._gathered["ingredients"]]
        self.is_header = "title" in self._at and bool(listed)
        self._is_itemised = len(listed) == 1 and (
            listed[0] in ("ingredient", "ingredientname") or "quantity" in self._at
        )
        self._has_one_a_column = any(name[-1].isdigit() for name in listed)
        self.count = len(names)
        # Columns with no heading, or none that is read, may be left off the end of a row.
        self.needed = 1 + max(chain([-1], self._at.values(), *self._gathered.values()))

    def recipes(self, records: Iterable[Record]) -> Iterator[Row]:
        place: Place = 0
        group: list[list[str]] = []
        fault = ""
        for next_place, cells in records:
            if isinstance(cells, str):
                if group and self._is_open(group[0]):
                    fault = "a row that may be one of its ingredients is unreadable"
                yield next_place, cells
                continue
            cells += [""] * (self.count - len(cells))
            if self._repeats_the_header(cells):
                continue
            if group and self._continues(group[0], cells):
                group.append(cells)
                continue
            if group:
                yield place, fault or self._fields_or_reason(group)
            place, group, fault = next_place, [cells], ""
        if group:
            yield place, fault or self._fields_or_reason(group)

    def _repeats_the_header(self, cells: list[str]) -> bool:
        """As files joined end to end do."""
        return all(
            cells[at].strip().lstrip("\ufeff").lower() == self._header[at].lower()
            for at in (self._at["title"], self._gathered["ingredients"][0])
        )

    def _is_open(self, first: list[str]) -> bool:
        """Whether the recipe that starts with this row may go on in the next."""
        cell = first[self._gathered["ingredients"][0]].strip()
        if self._is_itemised or self._has_one_a_column:
            return self._is_itemised
        return not _HAS_SEPARATORS.search(cell) and len(runon.ingredients(cell)) < 2

    def _continues(self, first: list[str], cells: list[str]) -> bool:
        title = self._cell(cells, "title")
        if title and title.lower() != self._cell(first, "title").lower():
            return False
        at = self._gathered["ingredients"][0]
        if self._is_open(first):
            return self._is_itemised or not cells[at].startswith("[")
        # An untitled row with no more than an ingredient or a step is no recipe of its own.
        return not title and sum(bool(cell.strip()) for cell in cells) == 1

    def _cell(self, cells: list[str], field: str) -> str:
        return cells[self._at[field]].strip() if field in self._at else ""

    def _fields_or_reason(self, group: list[list[str]]) -> Fields | str:
        if any(rows.is_undecodable(cell) for cells in group for cell in cells):
            return rows.NOT_UTF8
        try:
            return self._fields(group)
        except MalformedError as error:
            return str(error)

    def _fields(self, group: list[list[str]]) -> Fields:
        one: dict[str, str] = {}
        for cells in reversed(group):
            one |= {field: cell for field, at in self._at.items() if (cell := cells[at].strip())}
        source = one.get("source", "") if "named_foods" not in self._at else ""
        is_address = "://" in source or source.startswith("www.")
        url = one.get("url") or (source if is_address else None)
        times = (self._time(one, field) for field in ("total", "prep", "cook"))
        ner = one.get("named_foods", "")
        return {
            "title": one.get("title"),
            "ingredients": [line for cells in group for line in self._lines(cells, len(group))],
            "directions": [
                step for cell in self._all(group, "directions") for step in _steps(cell)
            ],
            "url": url,
            "tags": [tag for cell in self._all(group, "tags") for tag in _tags(cell)],
            "servings": one.get("servings"),
            "total_time": stated.total_minutes(*times),
            "notes": self._all(group, "notes"),
            "image": one.get("image"),
            "credit": one.get("credit") or (None if is_address else source),
            "named_foods": _list(ner, "NER") if _LIST.match(ner) else runon.ingredients(ner),
            "key": _key(one.get("key", ""), one.get("title"), url),
        }

    def _all(self, group: list[list[str]], field: str) -> list[str]:
        """A cell that is repeated on each of a recipe's rows counts once."""
        found = (cells[at].strip() for cells in group for at in self._gathered[field])
        return [*filter(None, dict.fromkeys(found))]

    def _time(self, one: dict[str, str], field: str) -> str | None:
        time = one.get(field)
        if time and time[-1].isdigit() and _IN_HOURS.search(self._header[self._at[field]]):
            return time if ":" in time else f"{time} h"
        return time

    def _lines(self, cells: list[str], row_count: int) -> Iterator[object]:
        for at in self._gathered["ingredients"]:
            cell = cells[at].strip()
            if _LIST.match(cell):
                yield from _list(cell, "ingredients")
            elif "\n" in cell or self._has_one_a_column:
                yield cell
            elif cell and (self._cell(cells, "quantity") or self._cell(cells, "unit")):
                yield ingredient_line(
                    self._cell(cells, "quantity"), self._cell(cells, "unit"), cell
                )
            else:
                yield from [cell] if row_count > 1 else runon.ingredients(cell)


def _key(given: str, title: object, url: object) -> str | None:
    """Sorting a sheet may renumber its rows, so a short id is worth less than the title."""
    is_row_number = len(given) < 12
    return given if not is_row_number else None if url else rows.title_key(title)


def _steps(cell: str) -> list[object]:
    if _LIST.match(cell):
        return _list(cell, "directions")
    return [cell] if "\n" in cell else [s for part in cell.split("|") for s in runon.steps(part)]


def _tags(cell: str) -> list[object]:
    return _list(cell, "tags") if _LIST.match(cell) else [*re.split("[,;|\n]", cell)]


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
