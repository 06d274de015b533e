"""Tandoor's recipe.json, in which each step has its own ingredients."""

import re
from collections.abc import Iterator
from functools import partial

from search.sources import stated
from search.sources.nodes import (
    Node,
    amount,
    heading,
    in_order,
    ingredient_line,
    listed,
    name_of,
    node,
    text,
)
from search.sources.rows import Fields
from search.sources.subrecipes import Link

_TEMPLATE = re.compile(r"\{\{ ?(?:ingredients\[(\d{1,3})\](?:\.(\w+))?|scale\(([\d.]+)\)) ?\}\}")


def is_recipe(recipe: Node) -> bool:
    return "steps" in recipe and ("workingtime" in recipe or "waitingtime" in recipe)


def fields(recipe: Node) -> Fields:
    ingredients: list[object] = []
    directions = []
    for step in in_order(recipe.get("steps"), "order"):
        lines = in_order(step.get("ingredients"), "order")
        ingredients += _ingredients(step, lines)
        instruction = _TEMPLATE.sub(partial(_filled, lines), text(step.get("instruction")))
        directions.append(": ".join(filter(None, [text(step.get("name")), instruction])))
    servings = f"{amount(recipe.get('servings'))} {text(recipe.get('servingstext'))}".strip()
    return {
        "title": recipe.get("name"),
        "ingredients": ingredients,
        "directions": directions,
        "url": recipe.get("sourceurl"),
        "tags": [*map(name_of, listed(recipe.get("keywords")))],
        # A bare 1 is what Tandoor has when nobody has said.
        "servings": None if servings == "1" else servings,
        "total_time": stated.total_minutes(
            None, recipe.get("workingtime"), recipe.get("waitingtime")
        ),
        "notes": text(recipe.get("description")),
        "image": recipe.get("image"),
        "key": recipe.get("id"),
        "aliases": [recipe.get("name")],
    }


def _ingredients(step: Node, lines: list[Node]) -> Iterator[object]:
    for line in lines:
        parts = _parts(line)
        written = ingredient_line(*parts.values()) or text(line.get("originaltext"))
        if line.get("isheader"):
            yield written and heading(parts["note"] or written)
        elif used := name_of(node(line.get("food")).get("recipe")):
            yield Link((used,), used, ingredient_line(parts["amount"], parts["unit"], ""))
        else:
            # The export leaves out which foods are recipes, but such a food has its recipe's name.
            yield written and Link((parts["food"],), parts["food"], guessed_from=written)
    if inner := node(step.get("steprecipedata")):
        name = text(inner.get("name"))
        yield Link((name,), name, embedded=fields(inner))


def _parts(line: Node) -> dict[str, str]:
    quantity = "" if line.get("noamount") else amount(line.get("amount"))
    return {
        "amount": quantity,
        "unit": name_of(line.get("unit")) if quantity else "",
        "food": name_of(line.get("food")),
        "note": text(line.get("note")),
    }


def _filled(lines: list[Node], template: re.Match[str]) -> str:
    index, part, number = template.groups()
    if number or int(index) >= len(lines):
        return number or template[0]
    parts = _parts(lines[int(index)])
    return parts.get(part) or ingredient_line(parts["amount"], parts["unit"], parts["food"])
