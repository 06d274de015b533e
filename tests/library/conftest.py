import shutil

import pytest

from search.index.library import Library
from search.index.manifest import Manifest


class PreloadedLibrary(Library):
    """Borrows the session's lexicon while it has no files of its own, as loading one is slow."""

    def __init__(self, data_dir, analyst, **options):
        super().__init__(data_dir, **options)
        self._borrowed = analyst

    @property
    def unfitted(self):
        has_own = self.own_foods.exists() or self.own_anchors.exists()
        return super().unfitted if has_own else self._borrowed


@pytest.fixture
def open_library(tmp_path, library, analyst):
    """Opens a folder of this test's own, which begins with the starter cookbook."""
    library.sources()
    shutil.copytree(library.folder, tmp_path / "recipes")
    return lambda **options: PreloadedLibrary(tmp_path, analyst, **options)


@pytest.fixture
def own(open_library):
    return open_library()


@pytest.fixture
def empty(tmp_path, analyst):
    """As after the starter cookbook is removed."""
    library = PreloadedLibrary(tmp_path, analyst)
    library.folder.mkdir()
    Manifest(library.folder).publish([])
    return library
