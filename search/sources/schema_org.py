"""schema.org's Recipe, as web pages and Nextcloud Cookbook write it."""

import html
import re
from collections.abc import Iterator

from search.sources import stated
from search.sources.nodes import Node, heading, ingredient_line, listed, name_of, node, text
from search.sources.rows import Fields, MalformedError, title_key
from search.sources.subrecipes import linked

# What our own export adds, so that it reads back in exactly.
OURS = "pantrybot"

_HOLDERS = ("graph", "mainentity", "mainentityofpage", "itemlistelement", "item", "haspart")
_BREAK = re.compile(r"</?(?:br|p|li|div|tr|h\d)\b[^<>]*>", re.I)
# By name, so that "<peanuts>" and "<5 min" stay.
_TAG = re.compile(
    r"</?(?:a|b|i|u|em|strong|span|su[bp]|[ou]l|img|font|small|t[dh]|tbody|table)(?:[\s/][^<>]*)?>",
    re.I,
)
# Nextcloud's link to another recipe.
_LINK = re.compile(r"(#r/\d+)")


def is_recipe(thing: Node) -> bool:
    kinds = (re.split("[/:]", text(kind))[-1].lower() for kind in listed(thing.get("type")))
    return "recipe" in kinds or "recipeingredient" in thing


def within(thing: Node) -> Iterator[Node]:
    """The recipes that a graph, a page or a list holds."""
    for holder in _HOLDERS:
        for inner in map(node, _flat(thing.get(holder))):
            if is_recipe(inner):
                yield inner
            else:
                yield from within(inner)


def fields(recipe: Node) -> Fields:
    ours = node(recipe.get(OURS))
    plain = str if OURS in recipe else _without_markup
    title = plain(_value(recipe.get("name")) or _value(recipe.get("headline")))
    lines = [*map(plain, _ingredients(recipe.get("recipeingredient") or recipe.get("ingredients")))]
    steps = _steps(recipe.get("recipeinstructions") or recipe.get("instructions"))
    cooking = recipe.get("cooktime") or recipe.get("performtime")
    times = map(_value, (recipe.get("totaltime"), recipe.get("preptime"), cooking))
    number = text(recipe.get("id"))
    return {
        "title": title,
        "ingredients": lines if ours else [part for line in lines for part in linked(line, _LINK)],
        "directions": [*map(plain, steps)],
        "url": _address(recipe.get("url"), recipe.get("mainentityofpage"), number.split("#")[0]),
        "tags": _tags(recipe, ours),
        "servings": _servings(recipe, ours),
        "total_time": stated.total_minutes(*times),
        "notes": plain(_value(recipe.get("description"))),
        "image": _address(recipe.get("image"), recipe.get("imageurl"), recipe.get("thumbnailurl")),
        "credit": _value(recipe.get("credittext"))
        or ", ".join(filter(None, map(name_of, listed(recipe.get("author"))))),
        "key": ours.get("id") or (number if number.isdigit() else title_key(title)),
        "aliases": [f"#r/{number}"] if number.isdigit() else [],
    }


def _without_markup(written: str) -> str:
    if "&lt;" in written:
        written = html.unescape(written)
    return _TAG.sub("", _BREAK.sub("\n", written)) if "<" in written else written


def _flat(value: object) -> Iterator[object]:
    for item in listed(value):
        if isinstance(item, list):
            yield from _flat(item)
        elif item is not None:
            yield item


def _value(value: object) -> str:
    """Any property may be a list, and any value an object."""
    first = next(_flat(value), None)
    inner = node(first)
    return text(inner.get("value") or inner.get("maxvalue") or inner.get("name") or first)


def _ingredients(value: object) -> Iterator[str]:
    for item in _flat(value):
        thing = node(item)
        if isinstance(item, str):
            # Nextcloud's heading.
            yield heading(item.lstrip("#")) if item.startswith("## ") else item
        elif inner := thing.get("itemlistelement") or thing.get("item") or thing.get("ingredients"):
            if name := text(thing.get("name")):
                yield heading(name)
            yield from _ingredients(inner)
        elif food := text(thing.get("text")) or text(thing.get("name")):
            quantity = thing.get("value") or thing.get("requiredquantity") or thing.get("amount")
            unit = thing.get("unittext") or thing.get("unitcode") or thing.get("unit")
            yield ingredient_line(_value(quantity), text(unit), food)
        elif thing and all(name.isdigit() for name in thing):
            # PHP writes a list with a gap in it as an object.
            yield from _ingredients([*thing.values()])
        elif line := text(thing.get("value")) or text(item):
            yield line
        elif thing:
            raise MalformedError("ingredients of an unknown shape")


def _steps(value: object) -> Iterator[str]:
    for item in _flat(value):
        step = node(item)
        name, said = _value(step.get("name")), _value(step.get("text") or step.get("description"))
        if inner := step.get("itemlistelement"):
            yield said or (name and heading(name))
            yield from _steps(inner)
        elif step and all(position.isdigit() for position in step):
            yield from _steps([*step.values()])
        else:
            yield said or name or text(item)


def _address(*values: object) -> str | None:
    for item in _flat(list(values)):
        thing = node(item)
        written = text(thing.get("url") or thing.get("contenturl") or thing.get("id") or item)
        if written.lower().startswith(("http://", "https://", "//", "www.")):
            return "https:" * written.startswith("//") + written
    return None


def _tags(recipe: Node, ours: Node) -> list[object]:
    # A tag may have a comma in it. But the keywords may have been edited since the export.
    exact = listed(ours.get("tags"))
    if exact and ",".join(map(text, exact)) == recipe.get("keywords"):
        return exact
    given = _flat([recipe.get(name) for name in ("recipecategory", "recipecuisine", "keywords")])
    return [tag for item in given for tag in html.unescape(name_of(item)).split(",")]


def _servings(recipe: Node, ours: Node) -> float | None:
    given = recipe.get("recipeyield") or recipe.get("yield") or recipe.get("servings")
    # Nextcloud, which numbers its recipes, has a yield of 1 when nobody has said.
    if given == ours.get("assumedyield") or (given == 1 and text(recipe.get("id")).isdigit()):
        return None
    # Of ["24", "24 cookies"], the number is what the page divides its nutrition by.
    return next(filter(None, (stated.servings(_value(item)) for item in _flat(given))), None)
