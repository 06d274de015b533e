import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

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
