import csv
import gzip
import io
import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from search.recipe import Recipe
from search.sources import rows
from search.sources.files import RecipeFile
from search.sources.rows import SourceError

HEADER = ["", "title", "ingredients", "directions", "link", "source", "NER"]
RECIPES = [
    Recipe(title, ["2 c. crème fraîche", '1" ginger, grated'], ["Mix."], f"http://example.com/{n}")
    for n, title in enumerate(["Crème, plain", 'The "best" dip', "Third"])
]
FORMATS = ["a.csv", "a.jsonl"]


def as_csv(recipes=RECIPES, order=lambda row: row, lists=json.dumps, **dialect):
    text = io.StringIO()
    table = [
        [n, r.title, lists(r.ingredients), lists(r.directions), r.url[7:], "Gathered", "[]"]
        for n, r in enumerate(recipes)
    ]
    csv.writer(text, lineterminator="\n", **dialect).writerows(map(order, [HEADER, *table]))
    return text.getvalue()


def as_jsonl(recipes=RECIPES):
    names = ("title", "ingredients", "directions", "url")
    objects = [{name: getattr(recipe, name) for name in names} for recipe in recipes]
    return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in objects)


def sample(name, recipes=RECIPES):
    return as_csv(recipes) if ".csv" in name else as_jsonl(recipes)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")

    def recipes_and_skipped(name, content):
        data = content.encode(errors="surrogateescape") if isinstance(content, str) else content
        (folder / name).write_bytes(data)
        file = RecipeFile(folder / name)
        return list(file.recipes()), dict(file.skipped.first_places)

    return recipes_and_skipped


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(
    "save",
    [
        str,
        str.rstrip,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\n" + text.replace("\n", "\n \n"),
    ],
)
def test_line_ends_marks_and_blank_lines_change_nothing(read, name, save):
    assert read(name, save(sample(name))) == (RECIPES, {})


@pytest.mark.parametrize("name", FORMATS)
def test_files_may_be_gzipped_and_joined_end_to_end(read, name):
    data = gzip.compress(sample(name).encode("utf-8-sig"))
    assert read(f"{name.upper()}.gz", data * 2) == (RECIPES * 2, {})


@pytest.mark.parametrize(
    "text",
    [
        as_csv(delimiter=";"),
        as_csv(delimiter="\t"),
        as_csv(quoting=csv.QUOTE_ALL),
        as_csv(order=lambda row: row[::-1]),
        as_csv(order=lambda row: [*row, "", ""]),
        as_csv(lists=repr),
        "sep=,\nMy recipes\n\n" + as_csv().replace("title,ingredients", " Title ,INGREDIENTS"),
    ],
)
def test_a_table_reads_the_same_after_a_spreadsheet_or_pandas_saved_it(read, text):
    assert read("a.csv", text) == (RECIPES, {})


def test_the_ner_column_is_kept(read):
    [recipe], _ = read("a.csv", 'title,ingredients,NER\nDip,"[""1 c. oleo""]","[""oleo""]"\n')
    assert recipe.named_foods == ["oleo"]


def test_json_as_python_writes_it_is_read(read):
    text = '[\n{"id": 7, "Title": "Dip", "ingredients": ["egg"], "servings": NaN},\n]'
    assert read("a.jsonl", text) == ([Recipe("Dip", ["egg"], key="7")], {})


@pytest.mark.parametrize(
    ("name", "line", "reason"),
    [
        ("a.csv", "1,Dip", "number of columns"),
        ("a.csv", "1,Dip,[],[],,,[],extra", "number of columns"),
        ("a.csv", '1,"Never closed,[],[],,,[]', "quotation mark"),
        ("a.csv", "1,Dip,[egg,[],,,[]", "ingredients is not a list"),
        ("a.csv", "1,Dip,[],[],,,[]", "no ingredients"),
        ("a.csv", "1,Cr\udce8me,['egg'],[],,,[]", "UTF-8"),
        ("a.jsonl", '{"title": "Dip", ', "JSON object"),
        ("a.jsonl", "[1, 2]", "JSON object"),
        ("a.jsonl", "{}", "no title"),
        ("a.jsonl", '{"title": "Cr\udce8me", "ingredients": ["egg"]}', "UTF-8"),
        ("a.jsonl", '{"title": "\\ud83d", "ingredients": ["egg"]}', "UTF-8"),
        pytest.param("a.jsonl", "[" * 100_000, "JSON object", id="deep"),
        *(pytest.param(n, "a" * (rows.LONGEST_ROW * 2), "row over", id=n) for n in FORMATS),
    ],
)
def test_a_malformed_row_is_skipped_by_line_number_and_takes_no_other(read, name, line, reason):
    lines = sample(name).splitlines()
    recipes, skipped = read(name, "\n".join([*lines[:2], line, *lines[2:]]))
    [(found, numbers)] = skipped.items()
    assert (recipes, numbers) == (RECIPES, [3])
    assert reason in found


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", as_csv([]), "empty"),
        ("a.jsonl", "\n \n", "empty"),
        ("a.jsonl.gz", "", "empty"),
        ("a.csv", "name,price\nrice,2\n", "title and ingredients"),
        ("a.csv", as_csv().encode("utf-16"), "UTF-8"),
        ("a.jsonl", as_jsonl().encode("utf-16"), "UTF-8"),
        ("a.jsonl", '{"name": "Dip"}\n', r"no ingredients: 1 \(line 1\)"),
        ("a.csv.gz", as_csv(), "not gzipped"),
        ("a.csv.gz", gzip.compress(as_csv().encode(), mtime=0)[:-4], "truncated"),
        ("a.pdf", "%PDF", r"must end in one of \.csv"),
    ],
)
def test_an_unusable_file_gets_an_error_that_names_the_cause(read, name, content, cause):
    with pytest.raises(SourceError, match=cause):
        read(name, content)


def test_a_missing_file_is_refused_before_any_work(tmp_path):
    with pytest.raises(SourceError, match="no such file"):
        RecipeFile(tmp_path / "a.csv")


@given(st.sampled_from(FORMATS), st.data())
def test_a_file_cut_inside_its_last_row_is_called_truncated(read, name, data):
    whole = sample(name).encode()
    last_row = whole.rindex(b"\n", 0, -1) + 1
    cut = data.draw(st.integers(last_row + 1, len(whole) - len(b",[]\n")))
    with pytest.raises(SourceError, match="truncated"):
        read(name, whole[:cut])


@given(st.sampled_from(FORMATS), st.integers(0, 500), st.binary(max_size=8))
def test_stray_bytes_cost_a_row_or_two_or_get_an_error(read, name, at, junk):
    whole = sample(name, RECIPES * 3).encode()
    try:
        recipes, _ = read(name, whole[:at] + junk + whole[at:])
    except SourceError as error:
        assert name in str(error)
    else:
        assert len(recipes) >= 7


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_is_never_held_in_memory(tmp_path, name):
    long = Recipe("Stew", ["1 onion"], ["Stir. " * 800], "http://example.com")
    (path := tmp_path / name).write_text(sample(name, [long] * 1000), encoding="utf-8")
    tracemalloc.start()
    count = sum(1 for _ in RecipeFile(path).recipes())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 1000
    assert peak < path.stat().st_size / 10


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize("indent", [None, 2])
def test_json_and_json_lines_are_read_under_either_name(read, name, indent):
    array = json.dumps([*map(json.loads, as_jsonl().splitlines())], indent=indent)
    assert read(name, array) == read(name, as_jsonl()) == (RECIPES, {})
