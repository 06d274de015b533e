"""The lexicon's files, as written. docs/foods.md describes the format."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import msgspec

DATA = Path(__file__).parent / "data"

Allergen = Literal[
    "peanut", "tree nut", "milk", "egg", "gluten", "soy", "fish", "crustacean", "mollusc",
    "sesame", "celery", "mustard", "sulphite", "lupin",
]  # fmt: skip
Tag = Literal[Allergen, "meat", "animal", "rennet", "alcohol"]
Role = Literal[
    "protein", "starch", "vegetable", "fruit", "dairy", "nut", "sweet", "fat", "liquid", "drink",
    "condiment", "seasoning", "baking",
]  # fmt: skip
Aisle = Literal[
    "produce", "meat", "seafood", "dairy and eggs", "chilled", "bakery", "grains and pasta",
    "cans and jars", "sauces and oils", "spices", "baking", "snacks and sweets", "frozen", "drinks",
]  # fmt: skip
Portion = Literal[
    "can", "package", "jar", "bottle", "slice", "clove", "head", "bunch", "stalk", "sprig", "leaf",
    "stick", "cube", "sheet", "envelope", "loaf", "ear", "fillet", "square", "bar", "scoop", "rack",
    "inch",
]  # fmt: skip
Grams = Annotated[float, msgspec.Meta(gt=0)]
UsdaNumber = Annotated[str, msgspec.Meta(pattern=r"^\d{5}$")]


class LexiconError(ValueError):
    """A foods file is wrong; the message says where."""


class Entry(
    msgspec.Struct, forbid_unknown_fields=True, rename={"parent": "is", "made_from": "from"}
):
    names: tuple[str, ...] = ()
    parent: str | None = None
    distinct: bool | None = None
    broad: bool | None = None
    yields: tuple[str, ...] = ()
    swaps: tuple[str, ...] = ()
    made_from: tuple[str, ...] = ()
    covers: tuple[str, ...] = ()
    contains: tuple[Tag, ...] = ()
    free_of: tuple[Tag, ...] = ()
    role: Role | None = None
    aisle: Aisle | None = None
    keeps: Annotated[int, msgspec.Meta(gt=0)] | None = None
    dear: bool | None = None
    usda: UsdaNumber | None = None
    usda_cooked: UsdaNumber | None = None
    usda_dried: UsdaNumber | None = None
    cup: Grams | None = None
    piece: Grams | None = None
    units: dict[Portion, Grams] | None = None

    def amend(self, changes: Entry) -> None:
        for field in self.__struct_fields__:
            change = getattr(changes, field)
            if isinstance(change, tuple):
                setattr(self, field, getattr(self, field) + change)
            elif change is not None:
                setattr(self, field, change)


class Written(msgspec.Struct):
    """An entry and where it stands."""

    name: str
    entry: Entry
    file: str
    defaults: Entry


def builtin_files() -> list[Path]:
    return sorted((DATA / "foods").glob("*.toml"))


def read_entries(path: Path) -> Iterator[Written]:
    name = "defaults"
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        defaults = msgspec.convert(tables.pop(name, {}), Entry)
        for name, table in tables.items():
            yield Written(name, msgspec.convert(table, Entry), path.name, defaults)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise LexiconError(f"{path.name}: {error}") from error
    except msgspec.ValidationError as error:
        raise LexiconError(f"{path.name}: [{name}]: {error}") from error
