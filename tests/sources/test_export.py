import io
import json
import zipfile
from contextlib import suppress

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.recipe import Recipe
from search.sources.cleaning import clean
from search.sources.export import as_schema_org, exported, write_cookbook
from search.sources.rows import MalformedError
from search.sources.uploads import read_upload

ID = "00112233aabbccdd"
PIECES = [
    "rice",
    "1/2 ",
    "<b>",
    "&amp;",
    "&lt;",
    "#r/1",
    "## ",
    "text",
    "é",
    ",",
    ";",
    '"',
    "/",
    ".",
]
TEXT = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join) | st.text(max_size=8)
ADDRESS = st.sampled_from([None, "example.com/a b", "https://example.com/a?b=1#c"])
FIELDS = st.fixed_dictionaries(
    {
        "title": TEXT,
        "ingredients": st.lists(TEXT, min_size=1, max_size=4),
        "directions": st.lists(TEXT, max_size=3),
        "tags": st.lists(TEXT, max_size=3),
        "servings": st.none() | st.integers(1, 100).map(lambda halves: halves / 2),
        "total_time": st.none() | st.integers(1, 6000).map(lambda halves: halves / 2),
        "notes": st.lists(TEXT, max_size=2),
        "credit": TEXT,
        "url": ADDRESS,
        "image": ADDRESS,
    }
)


def cookbook(recipes):
    write_cookbook(recipes, file := io.BytesIO())
    return file.getvalue()


@given(FIELDS)
def test_what_is_exported_reads_back_in_as_it_was(library, fields):
    recipe = Recipe("Rice", ["rice"], key=ID)
    with suppress(MalformedError):
        recipe = clean(fields | {"key": ID})
    profile = library.analyst.profile(recipe)
    files = {
        "a.jsonl": msgspec.json.encode(exported(profile, ID, "mine")),
        "a.json": msgspec.json.encode([as_schema_org(profile, ID)]),
        "a.zip": cookbook([as_schema_org(profile, ID)]),
    }
    assert {n: read_upload(n, c).recipes for n, c in files.items()} == {n: [recipe] for n in files}


@pytest.mark.parametrize("steps", [[], ["Check the texture."]])
def test_the_export_has_what_tandoors_importer_insists_on(library, steps):
    node = as_schema_org(library.analyst.profile(Recipe("Rice", ["1 cup rice"], steps)), ID)
    assert isinstance(node["description"], str) and node["recipeYield"] >= 1
    assert node["recipeInstructions"] and "text" not in "".join(node["recipeInstructions"])


def test_an_edit_made_in_another_app_wins_over_what_was_exported(library):
    node = as_schema_org(library.analyst.profile(Recipe("Rice", ["rice"], tags=["a, b"])), ID)
    edited = json.dumps(node | {"recipeYield": 17, "keywords": "c"})
    [recipe] = read_upload("a.json", edited.encode()).recipes
    assert (recipe.servings, recipe.tags, recipe.key) == (17, ["c"], ID)


def test_every_recipe_gets_a_folder_of_its_own_inside_the_zip():
    titles = ["Rice", "rice", "../..", "a/b_files"]
    nodes = [{"name": title, "pantrybot": {"id": n}} for n, title in enumerate(titles)]
    names = zipfile.ZipFile(io.BytesIO(cookbook(nodes))).namelist()
    assert names == [f"{folder}/recipe.json" for folder in ("Rice", "rice 1", "2", "a b files")]
