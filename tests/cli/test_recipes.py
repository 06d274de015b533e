import hashlib
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from adapters.cli.recipes import add_download
from search.index.identity import show_id
from search.index.library import Library
from search.sources import hub
from search.sources.files import RecipeFile
from search.sources.rows import SourceError
from search.sources.unread import Unread
from search.sources.uploads import read_upload
from tests.sources import samples

SATAY = {
    "title": "Satay soup",
    "ingredients": ["1 lb chicken", "1/2 cup peanut butter", "4 cups water"],
    "directions": ["Simmer for 20 minutes."],
    "url": "https://example.com/satay",
    "tags": ["soup"],
    "servings": 4,
    "total_time": 30,
}
MYSTERY = {"title": "Mystery", "ingredients": ["1 cup zorblax"], "notes": "Ask Gran."}


def write(name, *rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return name


def listed(pantrybot):
    return [line.split()[:2] for line in pantrybot("recipes", "list").out.splitlines()[1:]]


def test_adding_ends_with_the_counts_and_says_why_rows_were_skipped(pantrybot, data_dir):
    added = pantrybot("recipes", "add", write("mine.jsonl", SATAY, {}, 7, SATAY, {}))
    assert added.out.splitlines() == [
        "mine.jsonl: no title: 2 (lines 2, 5)",
        "mine.jsonl: not one JSON object on one line: 1 (line 3)",
        "1 already in the cookbook",
        "1 added, 4 skipped",
    ]
    assert (added.status, added.err) == (0, "")


def test_a_file_adds_to_the_source_of_its_name_and_a_given_name_replaces(pantrybot, data_dir):
    pantrybot("recipes", "add", write("mine.jsonl", SATAY))
    pantrybot("recipes", "add", write("mine.jsonl", MYSTERY))
    assert listed(pantrybot) == [["mine", "2"]]
    pantrybot("recipes", "add", write("newer.jsonl", SATAY), "--name", "mine")
    assert listed(pantrybot) == [["mine", "1"]]


@pytest.mark.parametrize(("rest", "cause"), [(None, "no such file"), ('{"title": "', "truncated")])
def test_one_bad_file_leaves_the_index_as_it_was(pantrybot, data_dir, rest, cause):
    before = sorted(data_dir.glob("recipes/*"))
    if rest:
        Path("bad.jsonl").write_text(json.dumps(MYSTERY) + "\n" + rest)
    assert cause in pantrybot("recipes", "add", write("good.jsonl", SATAY), "bad.jsonl").failure
    assert sorted(data_dir.glob("recipes/*")) == before


def test_an_export_has_every_field_and_reads_back_in_as_it_was(pantrybot, data_dir):
    pantrybot("recipes", "add", write("mine.jsonl", SATAY, MYSTERY))
    satay, mystery = first = pantrybot("recipes", "export", "mine").objects
    assert satay.items() >= SATAY.items()
    assert (satay["source"], satay["cuisine"], satay["allergens"]) == ("mine", None, ["peanut"])
    assert "chicken" in satay["foods"] and "chicken" in satay["main"]
    assert "soup" in satay["categories"] and "dairy-free" in satay["diets"]
    assert list(satay["nutrition"]) == ["calories", "fat", "carbs", "protein"]
    assert (mystery["unresolved"], mystery["diets"]) == (["1 cup zorblax"], [])

    assert pantrybot("recipes", "remove", "mine").out == "Removed mine.\n"
    pantrybot("recipes", "add", write("mine.jsonl", *first))
    assert pantrybot("recipes", "export", "mine").objects == first


def test_an_export_into_a_closed_pipe_ends_quietly(data_dir, request):
    command = [sys.executable, "-m", "adapters.cli", "recipes", "export"]
    environment = os.environ | {"PYTHONPATH": str(request.config.rootpath)}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment
    ) as process:
        assert json.loads(process.stdout.readline())["source"] == "starter"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_the_starter_can_be_removed_and_brought_back(pantrybot, data_dir):
    pantrybot("recipes", "remove", "starter")
    assert "recipes starter" in pantrybot("recipes", "rebuild").out
    assert pantrybot("recipes", "starter").out.startswith("starter ")


@pytest.mark.parametrize("action", ["remove", "export"])
def test_an_unknown_source_gets_the_list_of_real_ones(pantrybot, data_dir, action):
    assert "The sources are: starter" in pantrybot("recipes", action, "other").failure


def test_a_mistake_in_the_operators_foods_is_named_in_one_line(pantrybot, data_dir):
    (data_dir / "foods.toml").write_text("[pesto\n")
    assert "foods.toml" in pantrybot("recipes", "rebuild").failure


def test_a_huge_source_is_sampled_from_end_to_end(library):
    rows = "\n".join(map(json.dumps, [SATAY] * 100 + [MYSTERY] * 100))
    unread = Unread(20)
    assert len(list(unread.watching(read_upload("a.jsonl", rows.encode()).recipes))) == 200
    summary, line = unread.report(library.analyst.lines)
    assert "of 20 sampled" in summary and 4 < int(line.split()[0]) < 16


def test_an_imported_recipe_is_found_at_once_and_unread_lines_are_listed(pantrybot, data_dir):
    rows = ['Plain tuna,"1 can tuna, drained"', "Air,", "A,2 frobs; 3 zorblax", "B,1 cup zorblax"]
    Path("mine.csv").write_text("\n".join(["Name,Ingredients", *rows]))
    summary, *lines = map(str.strip, pantrybot("recipes", "add", "mine.csv").out.splitlines())
    assert "2 of 3 recipes" in summary and "withheld" in summary
    assert lines == [
        "2 × 3 zorblax",
        "1 × 2 frobs",
        "mine.csv: no ingredients: 1 (line 3)",
        "3 added, 1 skipped",
    ]
    [answer] = pantrybot("chat", "--jsonl", lines=[{"user": "u", "text": "I have tuna"}]).objects
    offered = [recipe for reply in answer["replies"] for recipe in reply.get("recipes", [])]
    assert "Plain tuna" in [recipe["title"] for recipe in offered]


@pytest.mark.parametrize("name", ["out.zip", "out.json"])
def test_a_schema_org_export_reads_back_in_with_the_same_ids(pantrybot, data_dir, name):
    library = Library(data_dir)
    stored = {show_id(n): r.ingredients for n, r in library.recipes(library.source("starter"))}
    pantrybot("recipes", "export", "--format", "schema-org", "--output", name)
    assert {r.key: r.ingredients for r in RecipeFile(Path(name)).recipes()} == stored


def test_an_output_that_cannot_be_written_is_named(pantrybot, data_dir):
    assert (
        "Cannot write no/a.jsonl"
        in pantrybot("recipes", "export", "--output", "no/a.jsonl").failure
    )
    assert "schema-org" in pantrybot("recipes", "export", "--output", "a.zip").failure


COOKBOOK = samples.WRITERS["wikibooks.json"](samples.dishes(3))
DOWNLOAD = hub.WIKIBOOKS._replace(sha256=hashlib.sha256(COOKBOOK).hexdigest())


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        pinned = f"/datasets/{DOWNLOAD.repository}/resolve/{DOWNLOAD.revision}/{DOWNLOAD.file}"
        self.send_response(200 if self.path == pinned else 404)
        self.send_header("X-Repo-Commit", DOWNLOAD.revision)
        self.send_header("ETag", '"1"')
        self.send_header("Content-Length", str(len(COOKBOOK)))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(COOKBOOK)


@pytest.fixture
def hub_url(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT", 1_500_000_000)
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_fetched_cookbook_carries_its_credit_and_licence(data_dir, hub_url, capsys):
    add_download(library := Library(data_dir), DOWNLOAD, hub_url)
    assert "3 added, 0 skipped" in capsys.readouterr().out
    credits = [recipe.credit for _, recipe in library.recipes(library.source("wikibooks"))]
    assert credits == ["Wikibooks Cookbook editors, CC BY-SA 4.0"] * 3


@pytest.mark.parametrize(
    ("download", "cause"),
    [(hub.WIKIBOOKS, "wrong checksum"), (DOWNLOAD._replace(file="a.json"), "Cannot download")],
)
def test_a_download_that_fails_or_differs_adds_nothing(data_dir, hub_url, download, cause):
    with pytest.raises(SourceError, match=cause):
        add_download(Library(data_dir), download, hub_url)
    assert [source.name for source in Library(data_dir).sources()] == ["starter"]
