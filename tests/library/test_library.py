import json
import resource
import shutil
import signal
import subprocess
import sys
from collections import Counter
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from search.index.identity import settle_ids, show_id
from search.index.library import ALREADY_THERE, LibraryError
from search.index.query import Filters, Query
from search.labels.diets import Restrictions
from search.recipe import Recipe
from search.sources import starter

SOUP = Recipe("Leek soup", ["2 leeks", "1 potato"], ["Simmer."], url="https://example.com/soup")
PASTA = Recipe("Pesto pasta", ["200 g pasta", "3 tbsp pesto"], ["Toss."], key="0b7c-41d2-9e55-a1")
SALAD = Recipe("Carrot salad", ["3 carrots", "1 lemon"], ["Grate."])
THREE = [SOUP, PASTA, SALAD]


def add(library, name, recipes, **options):
    return library.add(name, recipes, Counter(), **options)


def ids(library, name):
    return {r.title: show_id(number) for number, r in library.recipes(library.source(name))}


def counts(library):
    return {source.name: source.count for source in library.sources()}


def titles_served(library, food, restrictions=None):
    index = library.open()
    query = Query((index.lexicon[food],), filters=Filters(restrictions or Restrictions()))
    return [hit.recipe.title for hit in index.search(query, 5)]


def litter(library):
    named = {part for source in library.sources() for part in (source.shelf, source.derived)}
    return {path.name for path in library.folder.iterdir() if path.is_dir()} - named


def edited(recipe):
    return replace(recipe, directions=["Do it differently."])


def edit_manifest(library, change):
    path = library.folder / "manifest.json"
    manifest = json.loads(path.read_text())
    change(manifest)
    path.write_text(json.dumps(manifest))


def test_ids_survive_a_reordering_a_rebuild_and_a_new_source_name(empty):
    add(empty, "mine", THREE)
    before = ids(empty, "mine")
    empty.remove("mine")
    add(empty, "renamed", THREE[::-1])
    empty.rebuild()
    assert ids(empty, "renamed") == before
    assert empty.open().profile(before["Leek soup"]).recipe == SOUP


@pytest.mark.parametrize("whole_source", [False, True])
def test_an_edited_recipe_keeps_the_id_that_its_address_or_key_gives_it(empty, whole_source):
    add(empty, "mine", THREE)
    before, edits = ids(empty, "mine"), [edited(SOUP), edited(PASTA)]
    add(empty, "mine", edits, replace=whole_source)
    assert counts(empty) == {"mine": 2 if whole_source else 3}
    assert [empty.open().profile(before[recipe.title]).recipe for recipe in edits] == edits


def test_an_edited_export_takes_the_place_of_its_original(empty):
    add(empty, "mine", [SALAD])
    [recipe_id] = ids(empty, "mine").values()
    add(empty, "mine", [replace(SALAD, title="Slaw", key=recipe_id)])
    assert ids(empty, "mine") == {"Slaw": recipe_id}


def test_recipes_that_share_an_address_or_a_row_number_are_all_kept(empty):
    add(empty, "mine", [SOUP, replace(SALAD, key="1")])
    add(empty, "mine", [SOUP, edited(SOUP), replace(PASTA, key="1")])
    add(empty, "mine", [replace(SOUP, title="Another from that page")])
    assert len({number for number, _ in empty.recipes(empty.source("mine"))}) == 5


@given(st.lists(st.integers(0, 9)), st.sets(st.integers(1, 9)), st.randoms())
def test_ids_are_unique_whatever_recipes_claim(claims, taken, random):
    content = random.sample(range(1, len(claims) + 9), len(claims))
    arrays = (np.array(list(numbers), np.uint64) for numbers in (claims, content, taken))
    settled = settle_ids(*arrays).tolist()
    assert len({*settled, *taken}) == len(claims) + len(taken)


def test_the_same_recipe_is_kept_once_within_and_across_sources(empty):
    skipped = Counter()
    assert empty.add("mine", [SOUP, SOUP, PASTA], skipped) == 2
    assert empty.add("mine", [SOUP], skipped) == 0
    assert empty.add("other", [PASTA, SALAD], skipped) == 1
    assert skipped == {ALREADY_THERE: 3}
    assert (counts(empty), litter(empty)) == ({"mine": 2, "other": 1}, set())


def test_a_source_added_beside_another_does_not_rebuild_it(own):
    before = own.source("starter"), own.fingerprint()
    add(own, "mine", [SOUP])
    assert own.source("starter") == before[0]
    assert own.fingerprint() != before[1]


def test_an_open_index_serves_on_after_its_source_is_removed(empty):
    add(empty, "mine", THREE)
    index = empty.open()
    empty.remove("mine")
    assert [hit.recipe for hit in index.find("leek soup", Query(()), 1)] == [SOUP]
    assert titles_served(empty, "leek") == []


def test_the_starter_stays_removed_until_it_is_asked_back(open_library, library):
    open_library().remove("starter")
    own = open_library()
    assert counts(own) == {}
    own.restore_starter()
    assert ids(own, "starter") == ids(library, "starter")


def test_an_upgrade_brings_the_new_starter_and_relabels_the_rest(own):
    add(own, "mine", THREE)
    before = ids(own, "starter"), ids(own, "mine")

    def age(manifest):
        manifest["sources"][0]["starter_version"] = manifest["sources"][1]["stamp"] = "older"

    edit_manifest(own, age)
    own.open()
    assert own.source("starter").starter_version == starter.version()
    assert own.source("mine").stamp == own.source("starter").stamp
    assert (ids(own, "starter"), ids(own, "mine")) == before


@pytest.mark.parametrize("name", ["starter", "", " ", "a\x1b", "a" * 101])
def test_a_reserved_or_unprintable_name_is_refused(own, name):
    with pytest.raises(LibraryError, match="--name"):
        add(own, name, THREE, replace=True)


def test_a_corrected_allergen_applies_at_the_next_opening(empty):
    add(empty, "mine", THREE)
    no_sesame = Restrictions(tags=frozenset({"sesame"}))
    assert titles_served(empty, "pasta", no_sesame) == ["Pesto pasta"]
    before = empty.fingerprint()
    empty.own_foods.write_text('[pesto]\ncontains = ["sesame"]\n')
    assert empty.fingerprint() != before
    assert titles_served(empty, "pasta", no_sesame) == []
    assert titles_served(empty, "pasta") == ["Pesto pasta"]


KILLED_WHILE_INDEXING = """
import collections, contextlib, os, pathlib, sys
from search.index.library import Library
from search.recipe import Recipe
die = lambda *_: contextlib.nullcontext(lambda _: os.kill(os.getpid(), 9))
new = [Recipe("Leek pie", ["2 leeks"])]
Library(pathlib.Path(sys.argv[1]), die).add("mine", new, collections.Counter(), replace=True)
"""


def test_a_killed_build_leaves_the_old_index_and_the_next_run_tidies(empty, tmp_path, request):
    add(empty, "mine", THREE)
    command = [sys.executable, "-c", KILLED_WHILE_INDEXING, tmp_path]
    assert subprocess.run(command, cwd=request.config.rootpath).returncode == -signal.SIGKILL
    assert litter(empty)
    assert titles_served(empty, "leek") == ["Leek soup"]
    assert not litter(empty)


def test_a_first_build_that_died_is_finished_by_the_next(open_library, library):
    def interrupt(*_):
        raise KeyboardInterrupt

    shutil.rmtree(open_library().folder)
    with pytest.raises(KeyboardInterrupt):
        open_library(progress=interrupt).open()
    assert (counts(open_library()), litter(open_library())) == (counts(library), set())


@contextmanager
def no_file_beyond(size):
    """Writes fail as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("room", [0, 300, 5000], ids=["shelf", "titles", "arrays"])
def test_a_full_disk_leaves_the_old_index_and_no_litter(empty, room):
    add(empty, "mine", [SOUP])
    with pytest.raises(LibraryError, match="free space"), no_file_beyond(room):
        add(empty, "mine", [SALAD], replace=True)
    assert not litter(empty)
    assert titles_served(empty, "leek") == ["Leek soup"]


def test_a_newer_format_is_refused_and_left_as_it_is(own):
    edit_manifest(own, lambda manifest: manifest.update(format=2, sources={"a new": "layout"}))
    before = own.fingerprint(), sorted(own.folder.rglob("*"))
    for attempt in (own.open, own.rebuild, own.restore_starter, lambda: add(own, "a", THREE)):
        with pytest.raises(LibraryError, match="newer"):
            attempt()
    assert (own.fingerprint(), sorted(own.folder.rglob("*"))) == before


@pytest.mark.parametrize("text", [None, "", '{"format": 1}'])
def test_a_missing_or_damaged_manifest_never_costs_recipes(empty, text):
    add(empty, "mine", THREE)
    before, manifest = ids(empty, "mine"), empty.folder / "manifest.json"
    manifest.unlink() if text is None else manifest.write_text(text)
    for attempt in (empty.open, lambda: add(empty, "other", [edited(SALAD)])):
        with pytest.raises(LibraryError, match="recipes rebuild"):
            attempt()
    empty.rebuild()
    assert (counts(empty), ids(empty, "mine")) == ({"mine": 3}, before)


def test_an_older_manifest_put_back_never_costs_recipes(empty):
    add(empty, "mine", [SOUP])
    older = (empty.folder / "manifest.json").read_bytes()
    add(empty, "mine", [SALAD])
    (empty.folder / "manifest.json").write_bytes(older)
    with pytest.raises(LibraryError, match="recipes rebuild"):
        empty.open()
    empty.rebuild()
    assert counts(empty) == {"mine": 2}


def test_a_damaged_index_is_rebuilt_from_the_stored_recipes(empty):
    add(empty, "mine", THREE)
    (empty.folder / empty.source("mine").derived / "rows.npy").write_bytes(b"")
    with pytest.raises(LibraryError, match="recipes rebuild"):
        empty.open()
    empty.rebuild()
    assert titles_served(empty, "leek") == ["Leek soup"]


def test_damaged_stored_recipes_are_named_and_can_be_replaced(empty):
    add(empty, "mine", THREE)
    (empty.folder / empty.source("mine").shelf / "recipes.zst").write_bytes(b"x" * 999)
    with pytest.raises(LibraryError, match="'mine' are damaged"):
        empty.rebuild()
    assert add(empty, "mine", THREE, replace=True) == 3
