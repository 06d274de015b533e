"""How many chat messages are understood exactly, and whether idle talk changes a pantry.

Usage: python -m benchmarks.eval_messages DATA_FOLDER [--misses]
"""

import argparse
import csv
import json
import statistics
import time
from datetime import date
from pathlib import Path

from bot.understand.reader import Reader
from bot.understand.summary import summarize
from search.foods.lexicon import Lexicon
from search.foods.text import fold
from search.labels.diets import GROUPS
from search.labels.profile import Analyst

MESSAGES = Path(__file__).with_name("data")
TODAY = date(2027, 3, 1)
CHANGING = {
    "add", "remove", "clear", "undo", "forget", "list", "staples", "allergy", "dislike", "diet",
}  # fmt: skip


def resolved(analyst, name):
    """A label's food, by its name or else as an ingredient line; or the label, if unknown."""
    if food := analyst.lexicon.find(name):
        return food.name
    needs = analyst.lines.read(name).phrase.needs
    return needs[0][0].name if needs else fold(name)


def expected(analyst, row):
    return {
        "intent": row["intent"],
        "have": {resolved(analyst, name) for name in row["have"]},
        "gone": {resolved(analyst, name) for name in row["gone"]},
        "avoid": {
            each for name in row["avoid"] for each in GROUPS.get(name) or [resolved(analyst, name)]
        },
    }


def understood(analyst, meaning):
    """A food kept as typed counts under that name, and one asked about as its usual sense."""
    summary = summarize(meaning)
    asked_about = {resolved(analyst, each.word) for each in meaning.ambiguous}
    return {
        "intent": summary["intent"],
        "have": {name_of(item) for item in meaning.have + meaning.bought} | asked_about,
        "gone": {name_of(item) for item in meaning.gone},
        "avoid": set(summary["avoid"]),
    }


def name_of(item):
    return item.name if item.food else fold(item.name)


def score(analyst, reader, part, show_misses):
    lines = (MESSAGES / f"messages_{part}.jsonl").read_text(encoding="utf-8").splitlines()
    right, seconds = 0, []
    for row in map(json.loads, lines):
        started = time.perf_counter()
        meaning = reader.read(row["text"], TODAY)
        seconds.append(time.perf_counter() - started)
        want, got = expected(analyst, row), understood(analyst, meaning)
        right += want == got
        if show_misses and want != got:
            print(repr(row["text"]), {k: (want[k], got[k]) for k in want if want[k] != got[k]})
    print(
        f"Messages understood exactly, {part}: {right} of {len(lines)} ({right / len(lines):.1%});"
        f" median {statistics.median(seconds) * 1000:.2f} ms"
    )


def score_out_of_scope(reader, folder):
    with (folder / "labelled" / "intents.csv").open(encoding="utf-8", newline="") as file:
        texts = [row["text"] for row in csv.DictReader(file) if row["intent"] == "oos"]
    intents = [summarize(reader.read(text, TODAY))["intent"] for text in texts]
    changed = sum(intent in CHANGING for intent in intents)
    print(
        "CLINC150 out-of-scope messages that change a pantry, a list or a restriction:"
        f" {changed} of {len(texts)}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--misses", action="store_true", help="print the tuning part's misses")
    arguments = parser.parse_args()
    analyst = Analyst(Lexicon.load())
    reader = Reader(analyst)
    reader.warm_up()
    score(analyst, reader, "tune", arguments.misses)
    score(analyst, reader, "report", show_misses=False)
    score_out_of_scope(reader, arguments.data)


if __name__ == "__main__":
    main()
