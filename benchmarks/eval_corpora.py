"""Reads the evaluation data. Even rows are for tuning and odd rows for the reported figures."""

import csv
import gzip
import hashlib
import json
from pathlib import Path
from typing import Any

from search.recipe import Recipe

LABELS = Path(__file__).parent / "data"
Row = dict[str, Any]


def json_rows(path: Path) -> list[Row]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def csv_rows(path: Path) -> list[Row]:
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def recipe_of(row: Row) -> Recipe:
    return Recipe(row["title"], row["ingredients"] or [], row["directions"] or [])


def digest(text: str) -> str:
    """Names a row without quoting it."""
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def report(measure: str, figure: str, target: str = "") -> None:
    print(f"{measure:<62} {figure:<26} {target and f'target {target}'}".rstrip())


def share(part: float, whole: float) -> str:
    return f"{part / whole:.1%} of {whole:,}"
