"""The anchors' files, as written: ours, and the operator's on top. See docs/categories.md."""

import hashlib
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec

from search.foods.entries import LexiconError
from search.foods.lexicon import Food, Lexicon
from search.foods.text import words
from search.labels.naming import stems

# Each takes a bit in every row of the index.
MOST_OF_THEIR_OWN = 40
# A name has to fit in a button's payload.
LONGEST_NAME = 24
_FOLDER = Path(__file__).parent

CourseName = Literal["meal", "side", "sweet", "drink", "component"]
Phrases = tuple[str, ...]
Share = Annotated[float, msgspec.Meta(gt=0, le=1)]


class AnchorsError(LexiconError):
    """An anchors file is wrong; the message says where."""


class Label(msgspec.Struct, forbid_unknown_fields=True):
    names: Phrases = ()
    titles: Phrases = ()
    foods: Phrases = ()


class Category(Label):
    course: CourseName | None = None
    savoury_course: CourseName | None = None
    within: Phrases = ()
    sweet_titles: Phrases = ()
    savoury_titles: Phrases = ()
    anywhere: Phrases = ()
    hints: Phrases = ()
    served_with: Phrases = ()
    steps: Phrases = ()
    needs: Phrases = ()
    made_of: Phrases = ()
    share: Share | None = None
    liquid: Share | None = None


class Cuisine(Label):
    not_titles: Phrases = ()
    often: Phrases = ()
    sometimes: Phrases = ()


_FOOD_KEYS = ("foods", "needs", "made_of", "often", "sometimes")
_SINGLE_KEYS = ("course", "savoury_course", "share", "liquid")


class Anchors(NamedTuple):
    categories: dict[str, Category]
    cuisines: dict[str, Cuisine]
    # Of the operator's file.
    version: str

    @classmethod
    def load(cls, lexicon: Lexicon, own_file: Path | None = None) -> Anchors:
        categories: dict[str, Category] = {}
        cuisines: dict[str, Cuisine] = {}
        ours = _FOLDER / "categories.toml", _FOLDER / "cuisines.toml"
        _add(categories, Category, _tables(ours[0]), ours[0], lexicon)
        _add(cuisines, Cuisine, _tables(ours[1]), ours[1], lexicon)
        if not (own_file and own_file.exists() and (own := _tables(own_file))):
            return cls(categories, cuisines, "")

        built_in = len(categories) + len(cuisines)
        version = hashlib.sha256(repr(own).encode()).hexdigest()[:16]
        _add(cuisines, Cuisine, own.pop("cuisine", {}), own_file, lexicon)
        _add(categories, Category, own, own_file, lexicon)
        if (added := len(categories) + len(cuisines) - built_in) > MOST_OF_THEIR_OWN:
            raise AnchorsError(
                f"{own_file.name} adds {added} categories and cuisines; "
                f"the most is {MOST_OF_THEIR_OWN}."
            )
        for name, category in categories.items():
            if unknown := [broad for broad in category.within if broad not in categories]:
                raise AnchorsError(f"{own_file.name}: [{name}]: no category is {unknown[0]!r}")
        return cls(categories, cuisines, version)


def foods_named(phrase: str, lexicon: Lexicon) -> frozenset[Food]:
    """The foods of "rice" or of "rice + saffron"."""
    return frozenset(lexicon[name.strip()] for name in phrase.split("+"))


def _tables(path: Path) -> dict[str, Any]:
    try:
        raw = path.read_bytes()
        # What Notepad and PowerShell write.
        is_wide = raw.startswith((b"\xff\xfe", b"\xfe\xff"))
        return tomllib.loads(raw.decode("utf-16" if is_wide else "utf-8-sig"))
    except UnicodeDecodeError as error:
        raise AnchorsError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise AnchorsError(f"{path.name}: {error}") from error
    except OSError as error:
        raise AnchorsError(f"Cannot read {path}: {error.strerror}") from error


def _add[Kind: Label](
    labels: dict[str, Kind], kind: type[Kind], tables: object, path: Path, lexicon: Lexicon
) -> None:
    if not isinstance(tables, dict):
        raise AnchorsError(f"{path.name}: a cuisine is written as [cuisine.NAME]")
    for written, table in tables.items():
        name = " ".join(written.lower().split())
        # [Soups] adds to soup.
        name = next((known for known in labels if stems(known) == stems(name)), name)
        try:
            label = _read(name, table, kind)
            _check_foods(label, lexicon)
        except (msgspec.ValidationError, ValueError) as error:
            raise AnchorsError(f"{path.name}: [{written}]: {error}") from error
        if name in labels:
            _amend(labels[name], label)
        else:
            labels[name] = label


def _read[Kind: Label](name: str, table: object, kind: type[Kind]) -> Kind:
    if not isinstance(table, dict):
        raise ValueError('put it under a heading, as in [pancake] and then titles = ["pancake"]')
    is_plain = all(letter.isalnum() or letter in " -'" for letter in name)
    if not (is_plain and words(name) and len(name.encode()) <= LONGEST_NAME):
        raise ValueError(f"a name is 1 to {LONGEST_NAME} letters, digits, spaces and hyphens")
    return msgspec.convert({key: _listed(key, value) for key, value in table.items()}, kind)


def _check_foods(label: Label, lexicon: Lexicon) -> None:
    for key in _FOOD_KEYS:
        for phrase in getattr(label, key, ()):
            try:
                foods_named(phrase, lexicon)
            except KeyError as error:
                raise ValueError(f"{error} is no known food; add it to foods.toml") from None


def _listed(key: str, value: object) -> object:
    """A list may be written as one string with commas."""
    if isinstance(value, str) and key not in _SINGLE_KEYS:
        return [phrase.strip() for phrase in value.split(",") if phrase.strip()]
    return value


def _amend(label: Label, changes: Label) -> None:
    for field in label.__struct_fields__:
        change = getattr(changes, field)
        if isinstance(change, tuple):
            setattr(label, field, getattr(label, field) + change)
        elif change is not None:
            setattr(label, field, change)
