"""Paprika's recipe: JSON in which the ingredients and the directions are each one text."""

import re
from collections.abc import Iterator

from search.sources import stated
from search.sources.nodes import Node, listed, text
from search.sources.rows import Fields
from search.sources.subrecipes import Link, linked

_LINK = re.compile(r"\[recipe:([^\[\]\n]+)\]")
_PHOTO = re.compile(r"\[photo:[^\[\]\n]*\]")


def is_recipe(recipe: Node) -> bool:
    return "name" in recipe and not recipe.keys().isdisjoint(("uid", "photodata", "photohash"))


def fields(recipe: Node) -> Fields:
    directions = _PHOTO.sub("", text(recipe.get("directions")))
    in_steps = [Link((name,), name) for name in _LINK.findall(directions)]
    return {
        "title": recipe.get("name"),
        "ingredients": [*_ingredients(recipe.get("ingredients")), *in_steps],
        "directions": _LINK.sub(r"\1", directions),
        "url": recipe.get("sourceurl"),
        "tags": recipe.get("categories"),
        "servings": recipe.get("servings"),
        "total_time": stated.total_minutes(
            recipe.get("totaltime"), recipe.get("preptime"), recipe.get("cooktime")
        ),
        "notes": [text(recipe.get("description")), text(recipe.get("notes"))],
        "image": recipe.get("imageurl"),
        "credit": recipe.get("source"),
        "key": recipe.get("uid"),
        "aliases": [recipe.get("name")],
    }


def _ingredients(written: object) -> Iterator[object]:
    for line in written.splitlines() if isinstance(written, str) else listed(written):
        yield from linked(line, _LINK)
