"""Recipes in a table with ordinary column names: one a row, or one ingredient a row."""

import ast
import re
import unicodedata
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import msgspec

from search.sources import rows, runon, stated
from search.sources.cleaning import one_line
from search.sources.nodes import amount, ingredient_line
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
_NO_VALUE = re.compile(r"(?i)nan|n/?a|null|none|-?inf(?:inity)?|#[\w/]+[!?]?|-")
_GROUPED = re.compile(r"(?P<whole>\d{1,3}([.,\s])\d{3})(?!\2)[.,](?P<part>\d+)")
_LONGEST_HEADING = 100


@dataclass(slots=True)
class _Group:
    """The rows of one recipe."""

    place: Place
    rows: list[list[str]]
    fault: str = ""


class Columns:
    def __init__(self, header: list[str]) -> None:
        self._header = [cell.strip().lstrip("\ufeff")[:_LONGEST_HEADING] for cell in header]
        names = [rows.field_name(_ASIDE.sub("", _narrow(cell))) for cell in self._header]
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
        # With one ingredient a row, a sort may have scattered a recipe, so all must be held.
        held: dict[str, _Group] = {}
        group: _Group | None = None
        for place, cells in records:
            if isinstance(cells, str):
                if group and self._is_open(group.rows[0]):
                    group.fault = "a row that may be one of its ingredients is unreadable"
                yield place, cells
                continue
            cells += [""] * (self.count - len(cells))
            if self._repeats_the_header(cells):
                continue
            if self._is_itemised:
                if (title := self._plain_title(cells)) or not group:
                    group = held.setdefault(title, _Group(place, []))
                group.rows.append(cells)
            elif group and self._continues(group.rows[0], cells):
                group.rows.append(cells)
            else:
                if group:
                    yield self._row(group)
                group = _Group(place, [cells])
        yield from map(self._row, held.values() or filter(None, [group]))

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
        is_titled = bool(self._cell(cells, "title"))
        if self._is_open(first) and not cells[self._gathered["ingredients"][0]].startswith("["):
            return not is_titled or self._plain_title(cells) == self._plain_title(first)
        # An untitled row with no more than an ingredient or a step is no recipe of its own.
        return not is_titled and sum(bool(cell.strip()) for cell in cells) == 1

    def _plain_title(self, cells: list[str]) -> str:
        """Typed twice, a title may differ in its case, spaces and punctuation."""
        title = self._cell(cells, "title")
        plain = title if rows.is_undecodable(title) else one_line(title)
        return rows.field_name(plain) or plain

    def _cell(self, cells: list[str], field: str) -> str:
        return cells[self._at[field]].strip() if field in self._at else ""

    def _row(self, group: _Group) -> Row:
        if any(rows.is_undecodable(cell) for cells in group.rows for cell in cells):
            return group.place, rows.NOT_UTF8
        try:
            return group.place, group.fault or self._fields(group.rows)
        except MalformedError as error:
            return group.place, str(error)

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
        quantity, unit = (_quantity(self._cell(cells, field)) for field in ("quantity", "unit"))
        for at in self._gathered["ingredients"]:
            cell = cells[at].strip()
            if _LIST.match(cell):
                yield from _list(cell, "ingredients")
            elif "\n" in cell or self._has_one_a_column:
                yield cell
            elif cell and (quantity or unit):
                yield ingredient_line(quantity, unit, cell)
            else:
                yield from [cell] if row_count > 1 else runon.ingredients(cell)


def _narrow(heading: str) -> str:
    return unicodedata.normalize("NFKC", heading)


def _quantity(cell: str) -> str:
    """Only what is beyond doubt is rewritten: whether "1.000" is a thousand is not ours to say."""
    if _NO_VALUE.fullmatch(cell):
        return ""
    if grouped := _GROUPED.fullmatch(cell):
        return amount(re.sub(r"\D", "", grouped["whole"]) + f".{grouped['part']}")
    return amount(cell) if re.fullmatch(r"(?i)[\d.]+e[+-]?\d+|\d+\.0|0", cell) else cell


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
    except msgspec.DecodeError, RecursionError:
        pass
    try:
        # pandas writes a list that it has parsed back in Python's notation.
        with warnings.catch_warnings(action="ignore"):
            return msgspec.convert(ast.literal_eval(cell), list[object])
    except ValueError, TypeError, SyntaxError, RecursionError, MemoryError, msgspec.MsgspecError:
        raise MalformedError(f'{heading} is not a list such as ["a", "b"]') from None
