"""The Wikibooks Cookbook, as the data set that `recipes fetch` downloads has it."""

import re
from urllib.parse import unquote

from search.sources.nodes import Node, listed, node, text
from search.sources.rows import Fields

CREDIT = "Wikibooks Cookbook editors, CC BY-SA 4.0"

_INGREDIENTS = re.compile(r"ingredient", re.I)
_STEPS = re.compile(r"procedure|direction|instruction|method|preparation|steps", re.I)
_NOTES = re.compile(r"note|tip|variation|warning", re.I)
_NO_FOOD = re.compile(r"equipment|utensil|tool|see also|reference|link|source|nutrition", re.I)


def is_recipe(page: Node) -> bool:
    return "recipedata" in page


def fields(page: Node) -> Fields:
    recipe = node(page["recipedata"])
    box = node(recipe.get("infobox"))
    ingredients: list[str] = []
    steps: list[str] = []
    notes: list[str] = []
    for line in map(node, listed(recipe.get("textlines"))):
        section, kind = text(line.get("section")), line.get("linetype")
        said = " ".join(text(line.get("text")).split())
        if _INGREDIENTS.search(section):
            is_listed = kind != "p" or said.endswith(":") or said[:1].isdigit()
            (ingredients if is_listed else notes).append(said)
        elif _STEPS.search(section):
            steps.append(said)
        elif _NOTES.search(section):
            notes.append(said)
        elif section and not _NO_FOOD.search(section):
            # A part with a heading of its own, such as "Sauce".
            (
                steps if kind == "ol" else ingredients if kind == "ul" and not steps else notes
            ).append(said)
    category = unquote(text(box.get("category"))).rpartition(":")[2].replace("_", " ")
    return {
        "title": text(recipe.get("title")).removeprefix("Cookbook:"),
        "ingredients": ingredients,
        "directions": steps,
        "url": recipe.get("url"),
        "tags": [re.sub(r"(?i)^recipes (?:for|using) | recipes$", "", category)],
        "servings": box.get("servings"),
        "total_time": box.get("time"),
        "notes": notes,
        "credit": CREDIT,
    }
