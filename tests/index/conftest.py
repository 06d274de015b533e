from collections import Counter

import pytest

from search.foods.coverage import DEFAULT_STAPLES
from search.index.library import Library
from search.index.manifest import Manifest
from search.index.query import Filters, Query


@pytest.fixture(scope="session")
def index_of(tmp_path_factory, analyst):
    """An index of these recipes alone, built as any other is."""

    class Preloaded(Library):
        pass

    Preloaded.unfitted = analyst

    def build(recipes):
        library = Preloaded(tmp_path_factory.mktemp("index"))
        library.folder.mkdir()
        Manifest(library.folder).publish([])
        library.add("ours", recipes, Counter())
        return library.open()

    return build


@pytest.fixture(scope="session")
def ask(lexicon):
    def foods(names):
        return tuple(lexicon[name] for name in names.split(", ") if name)

    def query(pantry, named="", urgent="", must_use="", typed=(), **filters):
        return Query(
            foods(pantry),
            tuple(lexicon[name] for name in DEFAULT_STAPLES),
            typed,
            frozenset(foods(named)),
            frozenset(foods(urgent)),
            Filters(must_use=foods(must_use), **filters),
        )

    return query
