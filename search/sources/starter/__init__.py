"""The built-in cookbook."""

import hashlib
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import msgspec

from search.recipe import Recipe

NAME = "starter"
CREDIT = "pantrybot's starter cookbook: model-written and untested"


def _files() -> list[Path]:
    return sorted(Path(__file__).parent.glob("*.toml"))


@cache
def version() -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in _files())).hexdigest()[:16]


def recipes() -> Iterator[Recipe]:
    for path in _files():
        for table in tomllib.loads(path.read_text(encoding="utf-8"))["recipe"]:
            extras = {"credit": CREDIT, "key": f"starter:{table['title']}"}
            yield msgspec.convert(table | extras, Recipe)
