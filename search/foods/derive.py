"""Writes data/nutrients.csv from USDA SR28: `python -m search.foods.derive SR28_FOLDER`."""

import csv
import gzip
import sys
from collections.abc import Iterator
from pathlib import Path

from search.foods.entries import DATA, builtin_files, read_entries
from search.foods.quantities import read_quantity
from search.foods.units import Amount

# SR28's numbers for energy in kcal, fat, carbohydrate and protein.
_NUTRIENTS = ("208", "204", "205", "203")


def _rows(path: Path) -> Iterator[dict[str, str]]:
    with gzip.open(path, "rt", newline="") as file:
        yield from csv.DictReader(file)


def _cup_weights(folder: Path) -> dict[str, float]:
    """From each food's first portion that is a volume."""
    cups: dict[str, float] = {}
    for row in _rows(folder / "weights.csv.gz"):
        measure = row["measure"].lower()
        quantity, _ = read_quantity(f"1 {measure}")
        if quantity and "yields" not in measure and "whipped" not in measure:
            volume = Amount(float(row["amount"]), quantity.amount.unit).to("cup")
            if volume and volume.quantity:
                cups.setdefault(row["ndb"], round(float(row["grams"]) / volume.quantity, 1))
    return cups


def main(folder: Path) -> None:
    entries = [item.entry for path in builtin_files() for item in read_entries(path)]
    wanted = {n for e in entries for n in (e.usda, e.usda_cooked, e.usda_dried) if n}
    per_100g = {
        (row["ndb"], row["nutrient"]): row["per_100g"] for row in _rows(folder / "nutrients.csv.gz")
    }
    cups = _cup_weights(folder)
    with (DATA / "nutrients.csv").open("w", newline="") as file:
        out = csv.writer(file, lineterminator="\n")
        out.writerow(["usda", "calories", "fat", "carbs", "protein", "cup"])
        for number in sorted(wanted):
            out.writerow([number, *(per_100g[number, n] for n in _NUTRIENTS), cups.get(number, "")])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
