"""JSON and JSON Lines. Each object's shape tells which app wrote it."""

import io
import json
from collections.abc import Callable, Iterator
from typing import TextIO

from search.sources import mealie, paprika, rows, schema_org, stated, tandoor, wikibooks
from search.sources.nodes import Node, listed, node
from search.sources.rows import Fields, MalformedError, Place, Row, SourceError

_Shape = Callable[[Node], Fields]

# Python and pandas write a missing number as NaN.
_decode = json.JSONDecoder(parse_constant=lambda _name: None, strict=False).decode
# What is left of an array that has one object a line.
_NO_ROW = ("", "[", "]")
_NOT_AN_OBJECT = "not one JSON object on one line"
_TOO_DEEP = "nested too deeply"
# Where an API's answer keeps its list.
_WRAPPERS = ("recipes", "recipe", "items", "results", "data")


def read_lines(file: TextIO, longest_document: int = 0) -> Iterator[Row]:
    opening = ""
    for number, line in enumerate(rows.bounded_lines(file), 1):
        if line is None:
            yield number, rows.TOO_LONG
            continue
        # Files joined end to end keep their byte-order marks.
        text = line.lstrip("\ufeff").strip().removesuffix(",")
        if text == "{" and opening in ("", "[") and longest_document:
            # It is indented JSON, under the wrong name.
            yield from read(f"{opening}{{{file.read(longest_document)}")
            return
        opening = (opening + text)[:2]
        if text in _NO_ROW:
            continue
        try:
            written = _decode(text)
        except ValueError, RecursionError:
            written = None
        if written is None and text.startswith("{") and not rows.ends_line(line):
            raise rows.cut_short(number)
        if rows.is_undecodable(text):
            yield number, rows.NOT_UTF8
        elif (found := _found(written)) or isinstance(written, dict):
            for shape, recipe in found or [(_plain, node(written))]:
                yield _row(number, shape, recipe)
        else:
            yield number, _NOT_AN_OBJECT


def read(text: str) -> Iterator[Row]:
    """Yields nothing for JSON that is about something else."""
    try:
        written = _decode(text)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            yield from read_lines(io.StringIO(text))
            return
        if error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated"):
            raise rows.cut_short(error.lineno) from error
        raise SourceError(f"it is not valid JSON, at line {error.lineno}") from error
    except (ValueError, RecursionError) as error:
        raise SourceError(f"it is {_TOO_DEEP}, or has an endless number") from error
    yield from recipes_in(written)


def recipes_in(written: object) -> Iterator[Row]:
    found = _found(written)
    for number, (shape, recipe) in enumerate(found, 1):
        yield _row(f"recipe {number}" if len(found) > 1 else "", shape, recipe)


def _row(place: Place, shape: _Shape, recipe: Node) -> Row:
    try:
        return place, shape(recipe)
    except MalformedError as error:
        return place, str(error)
    except RecursionError:
        return place, _TOO_DEEP


def _found(written: object) -> list[tuple[_Shape, Node]]:
    try:
        return list(_shaped(written))
    except RecursionError as error:
        raise SourceError(f"it is {_TOO_DEEP}") from error
    except MalformedError as error:
        raise SourceError(f"it has {error}") from error


def _shaped(written: object) -> Iterator[tuple[_Shape, Node]]:
    if isinstance(written, list):
        for item in written:
            yield from _shaped(item)
        return
    thing = node(written)
    if "title" in thing and "ingredients" in thing:
        yield _plain, thing
    elif mealie.is_backup(thing):
        yield from ((mealie.fields, recipe) for recipe in mealie.backed_up(thing))
    elif app := next((app for app in _APPS if app.is_recipe(thing)), None):
        yield app.fields, thing
    elif "ingredients" in thing or "directions" in thing:
        yield _plain, thing
    elif thing:
        yield from ((schema_org.fields, recipe) for recipe in schema_org.within(thing))
        yield from _shaped([thing[name] for name in _WRAPPERS if name in thing])


_APPS = (mealie, schema_org, tandoor, paprika, wikibooks)


def _plain(recipe: Node) -> Fields:
    """The form that `recipes export` prints, and its usual synonyms."""
    get = recipe.get
    return {
        "title": get("title") or get("name"),
        "ingredients": get("ingredients"),
        "directions": get("directions") or get("instructions") or get("steps") or get("method"),
        "url": get("url") or get("link") or get("sourceurl"),
        "tags": get("tags") or listed(get("categories") if "foods" not in recipe else None),
        "servings": get("servings") or get("serves") or get("yield"),
        "total_time": stated.total_minutes(get("totaltime"), get("preptime"), get("cooktime")),
        "notes": get("notes"),
        "image": get("image"),
        "credit": get("credit"),
        "named_foods": get("namedfoods") or get("ner"),
        "key": get("id") or get("key"),
    }
