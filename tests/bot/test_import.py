import json

import pytest

from bot import limits
from bot.messages import Attachment, DownloadError, File, Migrated
from search.sources.rows import SourceError
from tests.doubles.chat import World

TUNA = """Harbour tuna melt
Serves 2

Ingredients
1 can tuna, drained
4 slices bread
100 g cheddar

Method
1. Pile the tuna and cheese on the bread.
2. Grill for 5 minutes, until it bubbles."""
SATAY = TUNA.replace("Harbour tuna melt", "Tuna satay").replace("cheddar", "satay sauce")
PAGE = b"""<html><script type="application/ld+json">{"@type": "Recipe", "name": "Quay leek pie",
"recipeIngredient": ["3 leeks", "1 sheet puff pastry", "100 g cheddar"],
"recipeInstructions": "Wrap the leeks and cheese in the pastry. Bake for 30 minutes."}</script>"""


def attached(name, content, size=None):
    async def read():
        if content is None:
            raise DownloadError
        return content

    return {"attachments": (Attachment(name, size or len(content), read),)}


def rows(*titles):
    lines = [
        {"title": t, "ingredients": ["1 leek", "2 potatoes"] * bool(t), "directions": ["Boil."]}
        for t in titles
    ]
    return "\n".join(
        json.dumps(line | {"title": line["title"] or "Bare"}) for line in lines
    ).encode()


@pytest.mark.parametrize("messages", [[f"/import {TUNA}"], ["/import", TUNA], [TUNA]])
async def test_a_pasted_recipe_is_shown_saved_and_found_at_once(ann, messages):
    shown = (await ann.says(*messages)).text
    assert "Foods: canned tuna, bread, cheddar" in shown and "Saved to your cookbook" in shown
    assert await ann.pantry() == []
    assert "Harbour tuna melt" in (await ann.says("I have tuna and bread")).titles
    assert (await ann.says("/find harbor tuna melt")).titles[0] == "Harbour tuna melt"
    assert "Grill for 5 minutes" in (await ann.presses("1")).text


async def test_an_own_recipe_ranks_first_among_equals(small):
    ann = small.person("Ann")
    await ann.says(
        "/import Nan's supper\nIngredients\n600 g chicken\n1 lemon\n300 g rice\n1 tbsp oil\n"
        "Method\nPrepare everything.\nCook for 20 minutes, season and serve."
    )
    for _ in range(3):
        assert (await ann.says("I have chicken, lemon, rice")).titles[0] == "Nan's supper"
        await small.wait(days=1)


async def test_nobody_else_sees_a_persons_recipe(world, ann):
    card = (await ann.says(TUNA)).button("Open")
    await ann.at(world.group()).says("we have tuna, bread, cheddar", "/household join")
    for person in (world.person("Bob"), ann.at(world.group())):
        for message in ("/find harbour", "/cookbook", "/dinner", "/plan 3", "I have tuna"):
            assert "Harbour" not in (await person.says(message)).text
        assert "no longer" in (await person.presses(card)).text
    assert "Harbour" not in (await ann.says("/plan 7")).text


async def test_a_groups_recipe_takes_part_in_its_dinner_and_follows_a_migration(world, ann):
    home = world.group()
    await ann.at(home).says("we have tuna, bread, cheddar", f"/import {TUNA}")
    await world.deliver(None, home, Migrated("bigger"))
    bob = world.person("Bob", world.group("bigger"))
    for message in ("/dinner", "/plan 2", "/find harbour"):
        assert "Harbour tuna melt" in (await bob.says(message)).titles
    assert "Harbour" not in (await ann.at(world.group("work")).says("/find harbour")).text


async def test_an_imported_satay_never_reaches_a_peanut_allergy(ann):
    assert "doesn't fit" in (await ann.says("/allergy peanuts", SATAY)).text
    for message in ("I have tuna and bread", "/find tuna satay", "/plan 7"):
        assert "Tuna satay" not in (await ann.says(message)).titles


async def test_a_line_that_is_not_understood_is_named(ann):
    answer = await ann.says(TUNA.replace("cheddar", "zorblat"))
    assert "I don't understand “100 g zorblat”" in answer.text


async def test_a_file_reports_what_was_skipped_and_twice_keeps_one_copy(ann):
    file = attached("mine.jsonl", rows("Soup one", "Soup two", "", "Soup three"))
    first, second = [(await ann.says("here you go", **file)).text for _ in range(2)]
    assert "3 added, 1 skipped" in first and "ingredients" in first
    assert "0 added, 4 skipped" in second
    assert "3 recipes" in (await ann.says("/cookbook")).text
    answer = await ann.says("/import", **attached("notes.bin", b"\x00\x01\x02"))
    assert "I cannot read that file" in answer.text and "Nothing changed" in answer.text

    export = (await ann.says("/export"))[1].file
    bob = ann.world.person("Bob")
    assert "3 added, 0" in (await bob.says("/import", **attached(export.name, export.content))).text


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (attached("big.zip", None, limits.UPLOAD_BYTES + 1), "more than 20 MB"),
        (attached("gone.zip", None, 10), "couldn't download"),
        (attached("dinner.jpg", None, 10), "can't read pictures"),
    ],
)
async def test_a_file_that_cannot_be_had_names_the_cause(world, ann, file, cause):
    assert cause in (await ann.says("/import", **file)).text
    assert await world.stored() == {}


async def test_a_photo_beside_a_list_of_foods_is_no_import(ann):
    await ann.says("I have leeks", **attached("fridge.png", None, 10))
    assert await ann.pantry() == ["leek"]


async def test_a_link_is_fetched_and_an_edited_page_replaces_its_recipe(store, starter_cookbook):
    pages = {"https://www.example.org/pie": PAGE}

    async def fetch(url):
        if url not in pages:
            raise SourceError("I cannot open that link.")
        return File(url, pages[url])

    async with World(store, starter_cookbook, fetch=fetch) as world:
        ann = world.person("Ann")
        card = (await ann.says("<https://www.example.org/pie>")).button("Open")
        assert "already" in (await ann.says("/import Quay leek pie www.example.org/pie")).text
        pages["https://www.example.org/pie"] = PAGE.replace(b"3 leeks", b"4 leeks")
        assert "Updated" in (await ann.says("https://www.example.org/pie")).text
        assert "4 leeks" in (await ann.presses(card)).text
        assert "cannot open" in (await ann.says("https://www.example.org/none")).text


async def test_a_cookbook_past_the_limit_is_refused_whole(ann, monkeypatch):
    monkeypatch.setattr(limits, "OWN_RECIPES", 1)
    assert "more than 1 recipes" in (await ann.says(TUNA, SATAY)).text
    assert "Tuna satay" not in (await ann.says("/cookbook")).text


async def test_deleting_asks_first_and_forget_deletes_the_rest(world, ann):
    await ann.says(TUNA, SATAY, "/cookbook")
    await ann.presses("✕ 1")
    assert "Tuna satay" in (await ann.says("/find satay")).titles
    assert "Deleted Tuna satay" in (await ann.presses("Yes, delete")).text
    assert "Tuna satay" not in (await ann.says("/find satay")).titles
    await ann.says("/forget")
    await ann.presses("Yes, delete it all")
    assert await world.stored() == {}
