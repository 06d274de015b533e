import gzip
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.sources import uploads
from search.sources.files import RecipeFile
from search.sources.rows import SourceError
from search.sources.uploads import read_upload
from tests.sources import samples
from tests.sources.samples import WRITERS, tarred, zipped

RICE = {"Rice.cook": "Boil @rice."}
PACKED = {
    n: WRITERS[n](samples.dishes(2)) for n in WRITERS if n.endswith(("zip", "gz", "sx", "es"))
}


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth > 1 else RICE)


def locked():
    content = bytearray(zipped(RICE))
    content[content.index(b"PK\1\2") + 8] |= 1
    return bytes(content)


BOMB = bytes(15_000_000)
REFUSED = {
    "nested over 3 deep": lambda: ("a.zip", nested(4)),
    "200 times its size": lambda: ("a.zip", zipped(RICE | {"a.csv": BOMB})),
    "unpacks to over": lambda: ("a.zip", zipped({"a.paprikarecipe": gzip.compress(BOMB)})),
    "times its size": lambda: ("a.tgz", tarred(RICE | {"a.jpg": BOMB})),
    "to over 200 times": lambda: ("a.xlsx", zipped({"xl/sharedStrings.xml": BOMB})),
    "password": lambda: ("a.zip", locked()),
    "unusual method": lambda: ("a.zip", zipped(RICE, zipfile.ZIP_BZIP2)),
    "over 20,000 files": lambda: ("a.zip", zipped(dict.fromkeys(map(str, range(20_001)), ""), 0)),
    "over 25 MB": lambda: ("a.json", bytes(uploads.LARGEST + 1)),
    "over 5,000 recipes": lambda: ("a.jsonl", b"7\n" * 5_001),
    "no recipe in a format": lambda: ("a.zip", zipped({"a.jpg": "", "a.json": {"theme": "dark"}})),
    "no format that I know": lambda: ("a.pdf", b"%PDF"),
    "not an xlsx": lambda: ("a.xlsx", zipped(RICE)),
    "truncated": lambda: ("a.json", b'[{"title": "Rice", "ingredients": ["ri'),
    "not valid JSON, at line 2": lambda: ("a.json", b'[\n{"title" "Rice"}]'),
    "nested too deeply": lambda: ("a.json", b"[" * 100_000),
    "in b.jsonl, it is truncated": lambda: (
        "a.zip",
        zipped({"b.jsonl": WRITERS["lines.jsonl"](samples.dishes(2))[:-9]}),
    ),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_an_upload_past_a_limit_or_of_no_use_is_refused_by_its_cause(cause):
    with pytest.raises(SourceError, match=f"^I cannot read that file: .*{cause}"):
        read_upload(*REFUSED[cause]())


def test_archives_may_be_nested_up_to_the_limit():
    assert read_upload("a.zip", nested(3)).recipes[0].title == "Rice"


@given(st.sampled_from(sorted(PACKED)), st.data())
def test_an_archive_cut_short_gives_nothing(name, data):
    cut = data.draw(st.integers(1, len(PACKED[name]) - 1))
    with pytest.raises(SourceError, match=r"truncated|damaged"):
        read_upload(name, PACKED[name][:cut])


def test_a_stored_zip_cut_short_is_not_mistaken_for_the_last_zip_inside_it():
    content = zipped({"1.zip": zipped(RICE), "2.zip": zipped(RICE), "3.jpg": bytes(99)}, 0)
    with pytest.raises(SourceError, match="truncated"):
        read_upload("a.zip", content[: content.index(b"3.jpg")])


def test_one_bad_file_in_an_archive_is_skipped_by_name():
    recipes, skipped = read_upload("a.zip", zipped(RICE | {"x/b.json": "{", "c.cook": "Boil."}))
    assert len(recipes) == 1
    assert sorted(skipped.first_places.values()) == [["c.cook"], ["x/b.json"]]


def test_a_folder_is_read_with_its_archives_and_without_its_litter(tmp_path):
    files = {"Crème.cook": b"Whip @cream.", "deep/er/a.zip": zipped(RICE), "README.md": b"Hello"}
    files |= dict.fromkeys([".git/a.json", "._a.cook", "~$a.xlsx", "page_files/ad.html"], b"\xff")
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    (tmp_path / "loop").symlink_to(tmp_path)
    folder = RecipeFile(tmp_path)
    assert [recipe.title for recipe in folder.recipes()] == ["Crème", "Rice"]
    assert folder.skipped.total == 0


def test_no_heavy_library_is_imported_before_its_format_is_met(request):
    heavy = {"openpyxl", "extruct", "recipe_scrapers", "yaml", "huggingface_hub", "spacy"}
    imports = "search.sources.files, search.sources.uploads, search.sources.hub"
    code = f"import sys, {imports}; print({heavy} & sys.modules.keys())"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=request.config.rootpath)
    assert printed.strip() == b"set()"
