"""Foods and how they relate: kinds, yields, swaps and what each contains."""

import csv
import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import NamedTuple, get_args

from search.foods import vocabulary
from search.foods.entries import (
    DATA,
    Allergen,
    Entry,
    LexiconError,
    Written,
    builtin_files,
    read_entries,
)
from search.foods.text import plural, singular, words

_INHERITED = (
    "role", "aisle", "keeps", "dear", "usda", "usda_cooked", "usda_dried", "cup", "piece", "units",
)  # fmt: skip


class Nutrients(NamedTuple):
    """Per 100 g, with the weight of a US cup where SR28 gives one."""

    calories: float
    fat: float
    carbs: float
    protein: float
    cup: float | None


@dataclass(eq=False, slots=True, repr=False)
class Food:
    number: int
    name: str
    entry: Entry
    parent: Food | None = None
    kinds: list[Food] = field(default_factory=list)
    # The parent first, then its parent.
    ancestors: tuple[Food, ...] = ()
    # Itself and every food that it is a kind of, is made from or is covered by.
    holds: frozenset[Food] = frozenset()
    tags: frozenset[str] = frozenset()

    def __repr__(self) -> str:
        return f"Food({self.name!r})"

    @property
    def role(self) -> str:
        return self.entry.role or "condiment"

    @property
    def ordinary_kinds(self) -> list[Food]:
        """The kinds that someone who has this food is taken to have."""
        if self.entry.broad:
            return []
        near = [kind for kind in self.kinds if not kind.entry.distinct]
        return near + [far for kind in near for far in kind.ordinary_kinds]

    @property
    def all_kinds(self) -> list[Food]:
        return self.kinds + [far for kind in self.kinds for far in kind.all_kinds]

    def is_a(self, other: Food) -> bool:
        return other is self or other in self.ancestors


class Lexicon:
    def __init__(self, written: Iterable[Written], version: str = "") -> None:
        self.version = version
        self.written = list(written)
        self.foods = [Food(n, item.name, item.entry) for n, item in enumerate(self.written)]
        self.names = _name_table(self.foods)
        self._by_name = {food.name: food for food in self.foods}
        self._link()
        self._cover()

    @classmethod
    def load(cls, own_file: Path | None = None) -> Lexicon:
        """The built-in foods, extended by the operator's file if it exists."""
        written = [item for path in builtin_files() for item in read_entries(path)]
        sources = sorted(path for path in DATA.rglob("*") if path.is_file())
        if own_file and own_file.exists():
            _extend(written, read_entries(own_file))
            sources.append(own_file)
        digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources))
        return cls(written, digest.hexdigest()[:16])

    def find(self, name: str) -> Food | None:
        return self._by_name.get(name) or self.names.get(words(name))

    def __getitem__(self, name: str) -> Food:
        if food := self.find(name):
            return food
        raise KeyError(name)

    @cached_property
    def nutrients(self) -> dict[str, Nutrients]:
        with (DATA / "nutrients.csv").open(newline="") as file:
            _, *rows = csv.reader(file)
        return {
            number: Nutrients(float(kcal), float(fat), float(carbs), float(protein), _float(cup))
            for number, kcal, fat, carbs, protein, cup in rows
        }

    def referred(self, food: Food, names: Iterable[str]) -> list[Food]:
        try:
            return [self[name] for name in names]
        except KeyError as error:
            where = self.written[food.number].file
            raise LexiconError(f"{where}: [{food.name}] refers to unknown {error}") from None

    def _link(self) -> None:
        sources: dict[Food, list[Food]] = {}
        for food in self.foods:
            if food.entry.parent:
                [food.parent] = self.referred(food, [food.entry.parent])
                food.parent.kinds.append(food)
            self.referred(food, food.entry.yields + food.entry.swaps)
            sources[food] = self.referred(food, food.entry.made_from)

        for food in _in_order({food: [food.parent] if food.parent else [] for food in self.foods}):
            donors = [self.written[food.number].defaults]
            if parent := food.parent:
                food.ancestors = (parent, *parent.ancestors)
                if not parent.entry.broad:
                    donors.insert(0, parent.entry)
                    sources[food] = sources[food] or sources[parent]
            _inherit(food.entry, donors)

        def contents(food: Food) -> list[Food]:
            return sources[food] + (food.kinds if food.entry.broad else [])

        def inherits_from(food: Food) -> list[Food]:
            return [above for above in food.ancestors[:1] if not above.entry.broad]

        for food in _in_order({food: contents(food) + inherits_from(food) for food in self.foods}):
            tags: set[str] = set(food.entry.contains)
            if food.parent and food.parent.entry.broad:
                tags.update(tag for above in food.ancestors for tag in above.entry.contains)
            tags.update(*(other.tags for other in contents(food) + inherits_from(food)))
            food.tags = frozenset(tags.difference(food.entry.free_of))
            held = {food, *food.ancestors}.union(*(other.holds for other in contents(food)))
            food.holds = frozenset(held)

    def _cover(self) -> None:
        """Adds the families that cut across kinds: a potato is a nightshade."""
        allergens = set(get_args(Allergen))
        members = {
            family: self.referred(family, set(family.entry.covers) - allergens)
            for family in self.foods
            if family.entry.covers
        }
        for family in filter(members.__contains__, _in_order(members)):
            tags, covered = allergens.intersection(family.entry.covers), set(members[family])
            for food in self.foods:
                if not (covered.isdisjoint(food.holds) and tags.isdisjoint(food.tags)):
                    food.holds |= {family, *family.ancestors}


def _float(text: str) -> float | None:
    return float(text) if text else None


def _in_order(after: dict[Food, list[Food]]) -> list[Food]:
    try:
        return list(TopologicalSorter(after).static_order())
    except CycleError as error:
        circle = " <- ".join(food.name for food in error.args[1])
        raise LexiconError(f"These foods are defined in a circle: {circle}") from None


def _inherit(entry: Entry, donors: list[Entry]) -> None:
    if entry.usda:
        # Another food's cooked or dried number would not fit this one's.
        inherited = [name for name in _INHERITED if not name.startswith("usda")]
    else:
        inherited = list(_INHERITED)
    for donor in donors:
        for name in inherited:
            if getattr(entry, name) is None:
                setattr(entry, name, getattr(donor, name))


def _extend(written: list[Written], own: Iterator[Written]) -> None:
    owners = {
        spelling: item
        for item in written
        for name in (item.name, *item.entry.names)
        for spelling in spellings(words(name))
    }
    for item in own:
        if existing := owners.get(words(item.name)):
            existing.entry.amend(item.entry)
        else:
            existing = item
            written.append(item)
        for name in item.entry.names:
            if (other := owners.setdefault(words(name), existing)) is not existing:
                raise LexiconError(f"{item.file}: {name!r} is already a name of [{other.name}]")


def spellings(name: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    if not name:
        return
    yield name
    *first, last = name
    one = singular(last)
    other = plural(last) if one == last else one
    # "greens" is a food and "green" is not.
    if first or other not in vocabulary.PLAIN_WORDS:
        yield (*first, other)


def _name_table(foods: list[Food]) -> dict[tuple[str, ...], Food]:
    names = [(name, words(name), food) for food in foods for name in (*food.entry.names, food.name)]
    written = {key: food for _, key, food in names}
    # "Lay's" is no plural of "lay".
    inflected = {
        form: food for name, key, food in names if name[-2:] != "'s" for form in spellings(key)
    }
    written.pop((), None)
    return inflected | written
