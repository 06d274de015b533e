"""Ingredient lines: `python -m benchmarks.eval_lines DATA_FOLDER`."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.eval_corpora import LABELS, csv_rows, digest, json_rows, recipe_of, report, share
from search.foods.lexicon import Lexicon
from search.foods.lines import Line
from search.foods.quantities import NUMBER, number
from search.foods.text import fold, singular, words
from search.foods.units import UNIT_BY_NAME
from search.labels.profile import Analyst


class Reading(NamedTuple):
    """The first food, quantity and unit of a line."""

    food: str
    quantity: float | None
    unit: str | None


def report_halves(data: Path) -> dict[str, list[list[str]]]:
    """The odd rows of each corpus, as lists of lines."""
    recipenlg = csv_rows(data / "recipes/recipenlg_999.csv")
    recipenlg += csv_rows(data / "recipes/recipenlg_short.csv.gz")
    corpora = {
        "web": [row["ingredients"] or [] for row in json_rows(data / "recipes/web.jsonl.gz")],
        "RecipeNLG": [json.loads(row["ingredients"]) for row in recipenlg],
        "Wikibooks": [row["ingredients"] for row in json_rows(data / "recipes/wikibooks.jsonl.gz")],
        "BBC": [[row["input"]] for row in csv_rows(data / "labelled/lines/bbc.csv.gz")],
    }
    return {name: recipes[1::2] for name, recipes in corpora.items()}


def foods_of(line: Line) -> str:
    return " + ".join("|".join(food.name for food in need) for need in line.phrase.needs)


def resolved(analyst: Analyst, corpora: dict[str, list[list[str]]]) -> None:
    for name, recipes in corpora.items():
        read = [analyst.lines.read_all(texts) for texts in recipes]
        every = [line for lines in read for line in lines]
        lines = [line for line in every if line.is_ingredient]
        figure = share(sum(line.understood for line in lines), len(lines))
        report(f"Lines resolved: {name}", figure, "99%" if name == "web" else "97%")
        report("  left out as headings, notes or equipment", f"{1 - len(lines) / len(every):.1%}")
        if name != "BBC":  # its lines come without their recipes
            withheld = sum(not all(line.understood for line in lines) for lines in read)
            report("  recipes with a line not understood", share(withheld, len(read)))


def right_food(analyst: Analyst, corpora: dict[str, list[list[str]]]) -> None:
    """A verdict holds only for the foods that were judged; a line read otherwise is wrong."""
    verdicts = {row["line"]: row for row in csv_rows(LABELS / "line_verdicts.csv")}
    texts = {text for recipes in corpora.values() for texts in recipes for text in texts}
    judged = [(text, verdicts[key]) for text in texts if (key := digest(text)) in verdicts]
    same = [row for text, row in judged if foods_of(analyst.lines.read(text)) == row["foods"]]
    right = sum(row["right"] == "yes" for row in same)
    report("Resolved to the right food (model-labelled)", share(right, len(judged)), "98%")
    report("  read otherwise since they were judged", str(len(judged) - len(same)))


def _first_number(text: str) -> float | None:
    match = re.search(NUMBER, " ".join(fold(text).split()))
    return number(match[0]) if match else None


def _unit(text: str) -> str | None:
    last = "".join(words(text)[-1:])
    return UNIT_BY_NAME.get(last, singular(last)) or None


def tasteset(data: Path) -> Iterator[tuple[str, Reading]]:
    for row in json_rows(data / "labelled/tasteset.jsonl.gz")[1::2]:
        start = 0
        for text in row["text"].split("\n"):
            inside = [span for span in row["spans"] if start <= span["start"] < start + len(text)]
            first = {span["type"]: span["entity"] for span in reversed(inside)}
            start += len(text) + 1
            if "FOOD" in first:
                quantity = _first_number(first.get("QUANTITY", ""))
                yield text, Reading(first["FOOD"], quantity, _unit(first.get("UNIT", "")))


def our_reader() -> Callable[[str], list[Reading]]:
    reader = Analyst(Lexicon.load()).lines

    def read(text: str) -> list[Reading]:
        line = reader.read(text)
        name = line.phrase.name or " ".join(line.phrase.unknown_words)
        if not line.quantity:
            return [Reading(name, None, None)]
        amount, _, each, equals, _, counts = line.quantity
        units = [amount.unit or counts, *(other.unit for other in (each, equals) if other)]
        return [Reading(name, amount.quantity, unit) for unit in units[:2]]

    return read


def their_reader() -> Callable[[str], list[Reading]]:
    from ingredient_parser import parse_ingredient  # noqa: PLC0415 - optional, and slow to load

    def read(text: str) -> list[Reading]:
        parsed = parse_ingredient(text, string_units=True)
        name = parsed.name[0].text if parsed.name else ""
        amounts = [part for one in parsed.amount for part in getattr(one, "amounts", [one])]
        if not amounts:
            return [Reading(name, None, None)]
        first = amounts[0].quantity
        quantity = _first_number(first) if isinstance(first, str) else float(first)
        return [Reading(name, quantity, _unit(str(each.unit))) for each in amounts[:2]]

    return read


def _same_food(found: str, labelled: str) -> bool:
    """Whether one name's words are all in the other: the two parsers cut names differently."""
    ours, theirs = ({singular(word) for word in words(name)} for name in (found, labelled))
    return bool(ours) and (ours <= theirs or theirs <= ours)


def score(name: str, read: Callable[[str], list[Reading]], gold: dict[str, Reading]) -> float:
    """Prints accuracy and returns seconds per line. No line comes twice, so no cache answers."""
    read("1 cup warm water")
    started = time.process_time()
    found = [read(text) for text in gold]
    seconds = (time.process_time() - started) / len(gold)
    food = quantity = unit = 0
    for readings, truth in zip(found, gold.values(), strict=True):
        food += _same_food(readings[0].food, truth.food)
        quantity += abs((readings[0].quantity or 0) - (truth.quantity or 0)) < 0.01
        unit += any(reading.unit == truth.unit for reading in readings)
    figures = " / ".join(f"{right / len(gold):.1%}" for right in (food, quantity, unit))
    report(f"TASTEset food / quantity / unit: {name}", figures, "as accurate" * (name == "ours"))
    report(f"  time per line, {len(gold):,} lines", f"{seconds * 1e6:.0f} µs")
    return seconds


def speed(data: Path) -> None:
    recipes = [recipe_of(row) for row in json_rows(data / "recipes/web.jsonl.gz")[1::2]]
    started = time.process_time()
    analyst = Analyst(Lexicon.load())
    loaded = time.process_time()
    for recipe in recipes:
        analyst.profile(recipe)
    each = (time.process_time() - loaded) / len(recipes)
    report("Loading the lexicon and matcher", f"{loaded - started:.2f} s", "0.4 s")
    report("Profiling a web recipe, from cold caches", f"{each * 1e6:.0f} µs", "450 µs")


def main(data: Path) -> None:
    speed(data)
    analyst, corpora = Analyst(Lexicon.load()), report_halves(data)
    resolved(analyst, corpora)
    right_food(analyst, corpora)
    gold = dict(tasteset(data))
    ours = score("ours", our_reader(), gold)
    try:
        theirs = score("ingredient-parser-nlp", their_reader(), gold)
    except (ImportError, LookupError) as error:
        print(f"ingredient-parser-nlp cannot run ({type(error).__name__}); see docs/accuracy.md.")
    else:
        report("Times as fast as ingredient-parser-nlp", f"{theirs / ours:.1f}", "10")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
