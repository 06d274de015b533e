"""Mealie: a recipe as any version exports it, and the tables of a backup's database.json."""

from collections import defaultdict
from collections.abc import Iterator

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
from search.sources.rows import Fields, MalformedError
from search.sources.subrecipes import Link


def is_recipe(recipe: Node) -> bool:
    return "slug" in recipe and "recipeingredient" in recipe and "type" not in recipe


def is_backup(document: Node) -> bool:
    return "recipes" in document and "recipesingredients" in document


def fields(recipe: Node) -> Fields:
    key = _id(recipe.get("id"))
    tags = [*listed(recipe.get("recipecategory") or recipe.get("categories"))]
    cooking = recipe.get("performtime") or recipe.get("cooktime")
    notes = map(node, listed(recipe.get("notes")))
    return {
        "title": recipe.get("name"),
        "ingredients": list(_ingredients(recipe)),
        "directions": [*map(_step, listed(recipe.get("recipeinstructions")))],
        "url": recipe.get("orgurl"),
        "tags": [*map(name_of, tags + listed(recipe.get("tags")))],
        "servings": stated.servings(recipe.get("recipeservings")) or _yield(recipe),
        "total_time": stated.total_minutes(
            recipe.get("totaltime"), recipe.get("preptime"), cooking
        ),
        "notes": [text(recipe.get("description")), *map(_titled, notes)],
        # Otherwise it names a file on Mealie's own disk.
        "image": image if "://" in (image := text(recipe.get("image"))) else None,
        "key": key,
        "aliases": [key, text(recipe.get("slug"))],
    }


def backed_up(tables: Node) -> Iterator[Node]:
    """Joins the tables into recipes of the shape that an export has."""

    def by_id(table: str) -> dict[str, Node]:
        return {_id(row.get("id")): row for row in map(node, listed(tables.get(table)))}

    def by_recipe(table: str) -> defaultdict[str, list[Node]]:
        grouped = defaultdict(list)
        for row in in_order(tables.get(table), "position"):
            grouped[_id(row.get("recipeid"))].append(row)
        return grouped

    recipes, foods, units = by_id("recipes"), by_id("ingredientfoods"), by_id("ingredientunits")
    tags, categories = by_id("tags"), by_id("categories")
    lines, steps = by_recipe("recipesingredients"), by_recipe("recipeinstructions")
    tagged, filed = by_recipe("recipestotags"), by_recipe("recipestocategories")
    notes = by_recipe("notes")

    def joined(line: Node) -> Node:
        food, used = _id(line.get("foodid")), _id(line.get("referencedrecipeid"))
        return line | {
            "food": food and (foods.get(food) or {"id": food}),
            "unit": units.get(_id(line.get("unitid"))),
            "referencedrecipe": used and {"id": used, "name": recipes.get(used, {}).get("name")},
        }

    for key, recipe in recipes.items():
        yield recipe | {
            "recipeingredient": [*map(joined, lines[key])],
            "recipeinstructions": steps[key],
            "notes": notes[key],
            "tags": [tags.get(_id(row.get("tagid"))) for row in tagged[key]],
            "recipecategory": [categories.get(_id(row.get("categoryid"))) for row in filed[key]],
        }


def _id(value: object) -> str:
    """SQLite's backups leave the hyphens out of a UUID."""
    return text(value).replace("-", "")


def _yield(recipe: Node) -> str:
    return f"{amount(recipe.get('recipeyieldquantity'))} {text(recipe.get('recipeyield'))}"


def _ingredients(recipe: Node) -> Iterator[object]:
    for item in listed(recipe.get("recipeingredient")):
        if not isinstance(item, dict):
            yield item
            continue
        line = node(item)
        if title := text(line.get("title")):
            yield heading(title)
        yield _ingredient(line)


def _ingredient(line: Node) -> str | Link:
    quantity, unit = amount(line.get("quantity")), name_of(line.get("unit"))
    food, note = name_of(line.get("food")), text(line.get("note"))
    if used := node(line.get("referencedrecipe")):
        aliases = (_id(used.get("id")), text(used.get("slug")))
        how_much = ingredient_line(quantity, unit, "", note)
        return Link(aliases, text(used.get("name")), how_much, fields(used))
    if food:
        if quantity not in ("", "1") and not unit:
            food = text(node(line.get("food")).get("pluralname")) or food
        return ingredient_line(quantity, unit if quantity else "", food, note)
    written = text(line.get("originaltext")) or text(line.get("display"))
    if line.get("food") and not written:
        raise MalformedError("an ingredient whose food has no name")
    if line.get("food") or not note:
        # A row left blank shows its default quantity.
        return "" if written == quantity else written
    # Mealie gives a quantity of 1 to a line that is all text.
    is_all_text = line.get("disableamount") or (quantity == "1" and not unit)
    return ingredient_line("", "", note) if is_all_text else ingredient_line(quantity, unit, note)


def _step(step: object) -> object:
    return _titled(node(step)) if isinstance(step, dict) else step


def _titled(part: Node) -> str:
    texts = (text(part.get(name)).rstrip(":") for name in ("title", "summary"))
    return ": ".join(filter(None, [*texts, text(part.get("text"))]))
