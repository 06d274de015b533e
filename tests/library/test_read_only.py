import shutil

from search.index.library import Library
from search.index.query import Query


def test_an_index_opens_where_no_lock_can_be_taken(library, index, tmp_path):
    """As on a read-only volume. Permissions would not stop root."""
    shutil.copytree(library.folder, tmp_path / "recipes")
    [titles] = tmp_path.glob("recipes/*/titles")
    lock = titles / ".tantivy-meta.lock"
    lock.unlink(missing_ok=True)
    lock.mkdir()
    found = [each.find("soup", Query(()), 5) for each in (Library(tmp_path).open(), index)]
    assert [hit.id for hit in found[0]] == [hit.id for hit in found[1]] != []
