"""Every release opens, whole, what each earlier format wrote. Never regenerate a kept folder."""

import asyncio
import json
import shutil

import msgspec
import pytest

from adapters.storage.sqlite import SqliteStore
from bot.cookbook import Cookbook
from bot.documents import decode
from bot.state import Access, Kitchen, OwnRecipes
from search.index.identity import show_id
from search.index.library import Library
from tests.doubles.chat import World
from tests.hosting.folders import FIRST, FORMATS, documents_in, expected, files_in, using

KINDS = {"kitchen": Kitchen, "cookbook": OwnRecipes, "access": Access}
each_format = pytest.mark.parametrize("kept", FORMATS, ids=lambda path: path.name)


def lost(written, read, path=""):
    """The places at which `read` lacks what `written` has."""
    if isinstance(written, dict) and isinstance(read, dict):
        return [p for k, v in written.items() for p in lost(v, read.get(k), f"{path}/{k}")]
    if isinstance(written, list) and isinstance(read, list) and len(written) == len(read):
        return [p for pair in zip(written, read, strict=True) for p in lost(*pair, path)]
    return [] if written == read else [path]


def as_json(value):
    return json.loads(msgspec.json.encode(value))


def recipes_in(data):
    library = Library(data)
    return {show_id(i): r for source in library.sources() for i, r in library.recipes(source)}


@each_format
def test_no_field_of_a_kept_store_is_dropped(kept, data):
    documents = using(shutil.copytree(kept / "data", data), documents_in)
    assert len(documents) == expected(kept)["documents"]
    for key, raw in documents.items():
        assert not lost(json.loads(raw)["data"], as_json(decode(raw, KINDS[key.name]))), key


@each_format
async def test_a_kept_folder_is_indexed_again_and_the_bot_carries_on(kept, data):
    shutil.copytree(kept / "data", data)
    store = await SqliteStore.open(data / "state.sqlite3")
    async with World(store, await asyncio.to_thread(Cookbook, Library(data)), "telegram") as world:
        world.now = expected(kept)["now"]
        ann, bob = world.person("Ann"), world.person("Bob")
        assert "quay chutney" in (await ann.says("/pantry")).text
        assert "leek" in (await ann.says("/list")).text
        assert "Harbour tuna melt" in (await ann.says("/cookbook")).text
        hers = await world.kitchen(ann.user)
        assert hers.saved[0].title in (await ann.says("/saved")).text
        named = {*hers.ratings, *hers.never, *(dish.id for dish in hers.saved + hers.plan)}
        assert all(map(world.bot.index.profile, named))
        assert "potato" in (await bob.says("/pantry")).text
        assert "private bot" in (await world.person("Stranger").says("/pantry")).text
        assert [reply.to.id for reply in await world.wait(hours=1)][:1] == ["home"]
        assert "yogurt" in (await world.wait(days=1)).text
    await store.close()
    assert not lost(expected(kept)["recipes"], as_json(recipes := recipes_in(data)))
    assert len(recipes) == len(expected(kept)["recipes"])


@each_format
def test_a_kept_backup_restores_the_same_data_and_builds_its_index(kept, data, pantrybot, tmp_path):
    assert pantrybot("restore", kept / "backup.tar.gz").status == 0
    original = shutil.copytree(kept / "data", tmp_path / "original")
    assert using(data, documents_in) == using(original, documents_in)
    assert as_json(recipes_in(data)) == expected(kept)["recipes"]
    assert [(source.name, bool(source.stamp)) for source in Library(data).sources()] == [
        ("family", True)
    ]
    for name in ("foods.toml", "anchors.toml"):
        assert (data / name).read_bytes() == (original / name).read_bytes()


@pytest.mark.parametrize("command", ["list", "rebuild", "starter", "remove family"])
def test_recipes_of_a_newer_format_are_refused_and_left_alone(command, data, pantrybot):
    manifest = shutil.copytree(FIRST / "data", data) / "recipes" / "manifest.json"
    manifest.write_text('{"format": 99, "shelves": {}}')
    before = files_in(data)
    assert "newer pantrybot" in pantrybot("recipes", *command.split()).failure
    assert before.items() <= files_in(data).items()
