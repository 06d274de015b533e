"""Writes a data folder and its backup, in this release's formats, from one long conversation.

Run `python -m tests.hosting.make_fixture NEW_FOLDER` once for each new format, and leave the older
folders as they are. The recipes are the starter cookbook's, so they are model-written.
"""

import asyncio
import json
import os
import shutil
import sys
from collections import Counter
from itertools import islice
from pathlib import Path

import msgspec

from adapters.cli import main as pantrybot
from adapters.storage.sqlite import SqliteStore
from bot.cookbook import Cookbook
from bot.messages import Migrated, StartCode
from bot.state import Kitchen
from search.index.identity import show_id
from search.index.library import Library
from search.sources import starter
from tests.doubles.chat import World

FOODS = '["quay chutney"]\nis = "chutney"\nfrom = ["apple", "walnuts"]\n'
ANCHORS = '["quay supper"]\ntitles = ["quay supper"]\n'
MELT = """Harbour tuna melt
Serves 2
Ingredients
1 can tuna
2 slices bread
50 g cheddar
Directions
Pile the tuna and cheddar on the bread. Grill for 5 minutes."""
STOCK = "rice, 500 g chicken, 3 onions, garlic, pasta, tomatoes, 6 eggs, potatoes and butter"


async def invited(world, name, owner):
    [code] = [p.code for p in (await owner.says("/invite"))[0].text if isinstance(p, StartCode)]
    person = world.person(name)
    await person.says(f"/start {code}")
    return person


async def alone(ann):
    await ann.says(f"I have {STOCK}", "I have quay chutney", "milk expires tomorrow", "/cook")
    await ann.says("froze the chicken", "cream till 3/4", "/staples add flour")
    await ann.says("/settings metric", "/settings servings 2", "/settings timezone Paris")
    await ann.says("/remind 17:30", "/list 2 leeks, 200 g sugar", "I have leftover couscous")
    for number, label in enumerate(("Save", "Add to list", "Cooked it", "Never again"), 1):
        offer = (await ann.says("/cook")).recipes[number - 1]
        await ann.presses(str(number))
        await ann.presses(label)
        await ann.says(f"/rate {offer.id} {6 - number}")
    await ann.says("/plan 2")
    await ann.presses("Re-roll 1")
    await ann.says("/allergy peanuts", "/diet pescatarian", "/dislike olives", f"/import {MELT}")
    await ann.opens("Harbour tuna melt")
    await ann.says("something quick with rice and no garlic", "/foryou", "/pair rice", "/swap milk")


async def together(world, ann, bob):
    home, cabin, work = world.group("home"), world.group("cabin", community="c"), world.group("old")
    await ann.at(home).says("/invite", f"we have {STOCK}", "/list bread", f"/import {MELT}")
    await bob.at(home).says("/settings timezone Tokyo", "/household join")
    await bob.says("/remind 08:00")

    cook = ann.at(work)
    await cook.says("/invite", f"we have {STOCK}", "/dinner")
    for label in ("I'm in", "1 👍", "Decide", "I'll cook"):
        await cook.presses(label)
    await world.deliver(None, work, Migrated("work"))

    annex = world.group("annex", community="c")
    command = (await ann.at(cabin).says("/invite", "/household share")).text.splitlines()[-1]
    await ann.at(annex).says("/invite", command)
    await ann.at(cabin).says("/household share")
    return home


async def converse(world):
    ann = world.person("Ann")
    await ann.says(f"/start {await world.bot.claim_code(world.platform)}")
    bob = await invited(world, "Bob", ann)
    await alone(ann)
    home = await together(world, ann, bob)
    await world.wait(days=2, hours=6)
    await ann.says("/pantry")

    diner = bob.at(home)
    await diner.says("/dinner 30 min")
    for label in ("I'm in", "1 👍", "Veto 2"):
        await diner.presses(label)
    await diner.says("I can bring mushrooms")
    await ann.says("yogurt expires in 2 days", "/invite", "/category soup", "/cuisine italian")
    await bob.says("/import", "/forget")
    await world.bot.claim_code("discord")


async def fill(data):
    library = Library(data)
    library.remove(starter.NAME)
    library.add("family", islice(starter.recipes(), 0, None, 15), Counter())
    store = await SqliteStore.open(data / "state.sqlite3")
    async with World(store, Cookbook(library), "telegram") as world:
        await converse(world)
        stored = await world.stored()
    await store.close()

    used = {field for raw in stored.values() for field in json.loads(raw)["data"]}
    print("Fields that no kitchen uses:", sorted(set(Kitchen.__struct_fields__) - used))
    recipes = {show_id(id): recipe for id, recipe in library.recipes(library.source("family"))}
    return {"now": world.now, "documents": len(stored), "recipes": msgspec.to_builtins(recipes)}


def as_an_older_release_left_it(data):
    """With an index that is out of date, which can therefore be left out."""
    path = data / "recipes" / "manifest.json"
    manifest = json.loads(path.read_text())
    shelves = {source["shelf"] for source in manifest["sources"]}
    for source in manifest["sources"]:
        source["stamp"] = "an older release's"
    path.write_text(json.dumps(manifest, indent=2) + "\n")
    for part in path.parent.iterdir():
        if part.is_dir() and part.name not in shelves:
            shutil.rmtree(part)
    for lock in data.rglob("*lock"):
        lock.unlink()


def make(folder):
    data = folder / "data"
    data.mkdir(parents=True)
    (data / "foods.toml").write_text(FOODS)
    (data / "anchors.toml").write_text(ANCHORS)
    (folder / "expected.json").write_text(json.dumps(asyncio.run(fill(data))) + "\n")
    os.chdir(data)
    os.environ |= {"PANTRYBOT_DATA_DIR": str(data), "PANTRYBOT_REDIS_URL": ""}
    assert pantrybot(["backup", str(folder / "backup.tar.gz")]) == 0
    as_an_older_release_left_it(data)


if __name__ == "__main__":
    make(Path(sys.argv[1]).resolve())
