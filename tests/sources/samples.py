"""Writes dishes as each app would export them, for the tests, the benchmark and the fuzzer."""

import csv
import gzip
import io
import json
import random
import tarfile
import uuid
import zipfile
from typing import NamedTuple

FOODS = ["rice", "chicken", "onion", "carrot", "crème fraîche", "lentils", "spinach", "flour"]
STEPS = ["Chop it all.", "Simmer, then serve."]


class Dish(NamedTuple):
    number: int
    title: str
    # Grams of each food.
    parts: list[tuple[int, str]]
    uses: Dish | None = None

    @property
    def lines(self):
        return [f"{grams} g {food}" for grams, food in self.parts]

    @property
    def url(self):
        return f"https://example.com/{self.number}"

    @property
    def uuid(self):
        return str(uuid.UUID(int=self.number + 1))


def dishes(count):
    chance = random.Random(0)
    return [
        Dish(n, f"Stew {n}", [(chance.randint(1, 500), food) for food in chance.sample(FOODS, 5)])
        for n in range(count)
    ]


def zipped(files, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), as_bytes(content), method)
    return packed.getvalue()


def tarred(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(as_bytes(content))
            archive.addfile(member, io.BytesIO(as_bytes(content)))
    return gzip.compress(packed.getvalue(), mtime=0)


def as_bytes(content):
    text = content if isinstance(content, str | bytes) else json.dumps(content, ensure_ascii=False)
    return text if isinstance(text, bytes) else text.encode()


def photo(dish, size=2_000):
    return random.Random(dish.number).randbytes(size)


def mealie_recipe(dish):
    blank = {"title": None, "note": "", "unit": None, "food": None, "referenced_recipe": None}
    lines = [
        blank | {"quantity": float(grams), "unit": {"name": "g"}, "food": {"name": food}}
        for grams, food in dish.parts
    ]
    if dish.uses:
        lines.insert(0, blank | {"quantity": 1.0, "referenced_recipe": mealie_recipe(dish.uses)})
    return {
        "id": dish.uuid,
        "name": dish.title,
        "slug": f"dish-{dish.number}",
        "image": "x7Qa",
        "recipe_servings": 4.0,
        "recipe_yield_quantity": 0.0,
        "recipe_yield": "",
        "total_time": None,
        "prep_time": "10 minutes",
        "perform_time": "20 minutes",
        "description": "",
        "recipe_category": [],
        "tags": [{"id": "t", "name": "Quick", "slug": "quick"}],
        "org_url": dish.url,
        "recipe_ingredient": lines,
        "recipe_instructions": [{"title": "", "summary": "", "text": step} for step in STEPS],
        "notes": [{"title": "", "text": "Keeps well."}],
    }


def mealie(some):
    files = {}
    for dish in some:
        folder = f"recipes/dish-{dish.number}"
        files[f"{folder}/dish-{dish.number}.json"] = mealie_recipe(dish)
        files[f"{folder}/images/original.webp"] = photo(dish)
        files[f"{folder}/assets/costs.csv"] = "item,price\n"
    return zipped(files)


def mealie_2021(some):
    files = {"tags/tags.json": [{"name": "Quick", "slug": "quick", "recipes": []}]}
    for dish in some:
        lines = [{"note": line, "disable_amount": True, "quantity": 1} for line in dish.lines]
        old = {"id": dish.number, "tags": ["Quick"], "recipe_yield": "4 servings"}
        recipe = mealie_recipe(dish) | old | {"recipe_ingredient": lines, "recipe_servings": None}
        files[f"mealie/recipes/{dish.number}/{dish.number}.json"] = recipe
        files[f"__MACOSX/mealie/recipes/{dish.number}/._{dish.number}.json"] = b"\0\5\26\7"
    return zipped(files)


def mealie_tables(some):
    def id_of(dish):
        return dish.uuid.replace("-", "")

    nested = ("recipe_ingredient", "recipe_instructions", "notes", "tags", "recipe_category")
    foods = {food for dish in some for _, food in dish.parts}
    return {
        "alembic_version": [{"version_num": "0"}],
        "recipes": [
            {name: v for name, v in mealie_recipe(dish).items() if name not in nested}
            | {"id": id_of(dish)}
            for dish in some
        ],
        "ingredient_foods": [{"id": food, "name": food} for food in sorted(foods)],
        "ingredient_units": [{"id": "u", "name": "g"}],
        "recipes_ingredients": [
            {"recipe_id": id_of(d), "position": at, "quantity": n, "unit_id": "u", "food_id": food}
            for d in some
            for at, (n, food) in reversed(list(enumerate(d.parts)))
        ]
        + [{"recipe_id": id_of(d), "referenced_recipe_id": id_of(d.uses)} for d in some if d.uses],
        "recipe_instructions": [
            {"recipe_id": id_of(dish), "position": at, "text": step}
            for dish in some
            for at, step in enumerate(STEPS)
        ],
        "tags": [{"id": "t", "name": "Quick"}],
        "recipes_to_tags": [{"recipe_id": id_of(dish), "tag_id": "t"} for dish in some],
        "notes": [{"recipe_id": id_of(dish), "text": "Keeps well."} for dish in some],
    }


def mealie_backup(some):
    photos = {f"data/recipes/{dish.uuid}/images/original.webp": photo(dish) for dish in some}
    return zipped({"database.json": mealie_tables(some)} | photos)


def tandoor_recipe(dish):
    parts = [*dish.parts, *([(50, dish.uses.title)] if dish.uses else [])]
    lines = [{"amount": n, "unit": {"name": "g"}, "food": {"name": food}} for n, food in parts]
    return {
        "name": dish.title,
        "description": "Keeps well.",
        "keywords": [{"name": "Quick"}],
        "steps": [
            {"instruction": STEPS[1], "ingredients": lines[2:], "order": 1},
            {"instruction": STEPS[0], "ingredients": lines[:2], "order": 0},
        ],
        "working_time": 10,
        "waiting_time": 20,
        "servings": 4,
        "servings_text": "",
        "source_url": dish.url,
    }


def tandoor(some):
    def packed(dish):
        return zipped({"recipe.json": tandoor_recipe(dish), "image.jpg": photo(dish)})

    return zipped({f"{dish.number}.zip": packed(dish) for dish in some})


def paprika_recipe(dish):
    link = [f"1 cup [recipe:{dish.uses.title}]"] if dish.uses else []
    return {
        "uid": dish.uuid,
        "name": dish.title,
        "ingredients": "\n".join(link + dish.lines),
        "directions": "\n\n".join(STEPS),
        "servings": "Serves 4",
        "prep_time": "10 min",
        "cook_time": "20 min",
        "total_time": "",
        "categories": ["Quick"],
        "notes": "Keeps well.",
        "source_url": dish.url,
        "photo_data": photo(dish, 50).hex(),
    }


def paprika(some):
    def packed(dish):
        return gzip.compress(as_bytes(paprika_recipe(dish)), mtime=0)

    return zipped({f"{dish.title}.paprikarecipe": packed(dish) for dish in some})


def schema_recipe(dish):
    return {
        "@context": "https://schema.org",
        "@type": "Recipe",
        "id": str(dish.number),
        "name": dish.title,
        "description": "Keeps well.",
        "url": dish.url,
        "keywords": "Quick",
        "recipeYield": 4,
        "prepTime": "PT0H10M0S",
        "cookTime": "PT20M",
        "recipeIngredient": dish.lines + ([f"#r/{dish.uses.number}"] if dish.uses else []),
        "recipeInstructions": [{"@type": "HowToStep", "text": step} for step in STEPS],
    }


def nextcloud(some):
    return zipped({f"{dish.title}/recipe.json": schema_recipe(dish) for dish in some})


def page(dish):
    graph = json.dumps({"@graph": [{"@type": "WebSite", "name": "Stews"}, schema_recipe(dish)]})
    return f'<html><script type="application/ld+json">{graph}</script><p>A story.</p></html>'


def cooklang_recipe(dish):
    marks = ", ".join(f"@{food}{{{grams}%g}}" for grams, food in dish.parts)
    link = f" Add @./{dish.uses.title}{{1%cup}}." if dish.uses else ""
    about = f"servings: 4\ntime: 30 min\ntags: [Quick]\nsource: {dish.url}"
    return f"---\n{about}\n---\n> Keeps well.\n\nChop {marks}.{link}\n\n{STEPS[1]}\n"


def table(some):
    header = [
        "Recipe Name",
        "Ingredients",
        "Method",
        "Serves",
        "Time (min)",
        "Tags",
        "Notes",
        "URL",
    ]
    rest = ["\n".join(STEPS), 4, 30, "Quick", "Keeps well."]
    return [header, *([dish.title, "\n".join(dish.lines), *rest, dish.url] for dish in some)]


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def as_xlsx(rows):
    import openpyxl  # noqa: PLC0415

    book, packed = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(packed)
    return packed.getvalue()


def plain_recipe(dish):
    stated = {"servings": 4, "total_time": 30, "tags": ["Quick"], "notes": "Keeps well."}
    recipe = {"title": dish.title, "ingredients": dish.lines, "directions": STEPS}
    return recipe | stated | {"url": dish.url}


def wikibooks_page(dish):
    lines = [(None, "p", "A stew."), *(("Ingredients", "ul", line) for line in dish.lines)]
    lines += [*(("Procedure", "ol", step) for step in STEPS), ("Notes", "ul", "Keeps well.")]
    box = {"category": "/wiki/Category:Quick_recipes", "servings": "4", "time": "30 minutes"}
    return {
        "recipe_data": {
            "title": dish.title,
            "url": dish.url,
            "infobox": box | {"difficulty": None},
            "text_lines": [{"section": s, "line_type": k, "text": t} for s, k, t in lines],
        }
    }


# By the name that such a file might have.
WRITERS = {
    "mealie.zip": mealie,
    "mealie-2021.zip": mealie_2021,
    "mealie-backup.zip": mealie_backup,
    "tandoor.zip": tandoor,
    "paprika.paprikarecipes": paprika,
    "nextcloud.zip": nextcloud,
    "schema-org.json": lambda some: as_bytes([*map(schema_recipe, some)]),
    "pages.zip": lambda some: zipped({f"{dish.title}.html": page(dish) for dish in some}),
    "cooklang.tar.gz": lambda some: tarred({f"{d.title}.cook": cooklang_recipe(d) for d in some}),
    "table.csv": lambda some: as_csv(table(some)),
    "table.xlsx": lambda some: as_xlsx(table(some)),
    "lines.jsonl": lambda some: b"\n".join(as_bytes(plain_recipe(dish)) for dish in some),
    "wikibooks.json": lambda some: as_bytes([*map(wikibooks_page, some)]),
}
