"""What can stand in for a food: what the pantry has first, then what suits the recipe."""

import tomllib
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
import numpy as np

from search.foods.coverage import Coverage, Match, ordinary_ancestors
from search.foods.lexicon import Food, Lexicon
from search.foods.units import METRIC, Amount, System
from search.foods.weights import convert
from search.index.index import Index
from search.index.query import Query
from search.labels.diets import Restrictions
from search.labels.makeup import Course
from search.labels.profile import Analyst, Profile
from search.recommend.matrices import Weights
from search.recommend.pairing import Pairings
from search.recommend.traits import may_suggest

FILE = Path(__file__).with_name("swaps.toml")
# Drying leaves a herb about three times as strong.
_FRESH, _DRIED = Amount(1, "tbsp"), Amount(1, "tsp")
# Against one step down the lexicon's order: a food to buy, and each doubling of a food's odds
# beside the recipe's other foods.
_TO_BUY, _FIT, _MOST_DOUBLINGS = 30.0, 1.0, 2.0
_FAINT_SHARE, _UNUSUAL_SHARE = 0.004, 0.001
_LEAST_POURED_ML, _MOST_SPOONED_ML = 60, 110
_BATTERS = frozenset({"baked goods", "breakfast"})


class Measure(NamedTuple):
    food: Food
    # None if it goes in measure for measure.
    amount: Amount | None = None


class Swap(NamedTuple):
    use: tuple[Measure, ...]
    # The amount of the lacking food that they replace.
    replaces: Amount | None = None
    note: str = ""
    only: Literal["baking", "cooking"] | None = None
    # Of `use`, what the pantry lacks.
    missing: tuple[Food, ...] = ()


class _Written(msgspec.Struct, forbid_unknown_fields=True, rename={"replaces": "for"}):
    replaces: str
    use: list[str]
    note: str = ""
    only: Literal["baking", "cooking"] | None = None


@lru_cache(2)
def mixtures(analyst: Analyst) -> dict[Food, list[Swap]]:
    def measure(text: str) -> Measure:
        line = analyst.lines.read(text)
        if not (line.food and line.quantity and line.understood):
            raise ValueError(f"{FILE.name}: {text!r} is not an amount of a known food")
        return Measure(line.food, line.quantity.total)

    tables = tomllib.loads(FILE.read_text(encoding="utf-8"))
    return {
        analyst.lexicon[name]: [
            Swap(tuple(map(measure, w.use)), measure(f"{w.replaces} {name}").amount, w.note, w.only)
            for w in listed
        ]
        for name, listed in msgspec.convert(tables, dict[str, list[_Written]]).items()
    }


def swaps_for(
    index: Index,
    food: Food,
    query: Query,
    recipe: Profile | None = None,
    amount: Amount | None = None,
) -> list[Swap]:
    """Best first, and none that the restrictions bar. With an amount, they are scaled to it."""
    barred, lexicon = query.filters.restrictions, index.lexicon
    # Whoever asks has none, whatever the pantry says.
    pantry = [f for f in query.foods if f is not food and not barred.bars(f)]
    coverage = Coverage(index.reach, pantry, [f for f in query.staples if f is not food])
    fit = _fit(index, food, recipe) if recipe else np.zeros(len(lexicon.foods))
    ranked: dict[tuple[Food, ...], tuple[float, Swap]] = {}
    for step, swap in _candidates(index, food, pantry, barred.bars(food)):
        swap = _stocked(swap, coverage, partial(_buyable, index, barred, food))
        foods = tuple(measure.food for measure in swap.use)
        if not all(may_suggest(each, barred) for each in foods):
            continue
        step += index.recipes_with[foods[0].number] < _UNUSUAL_SHARE * index.size
        score = _FIT * fit[foods[0].number] - step - _TO_BUY * bool(swap.missing)
        # The first way of using a food is the one with amounts.
        ranked.setdefault(foods, (score - len(swap.missing), swap))
    measured = {swap.use[0].food for _, swap in ranked.values() if _is_diluted(swap)}
    best = sorted(ranked.values(), key=lambda item: -item[0])
    swaps = [s for _, s in best if s.replaces or s.use[0].food not in measured]
    if recipe:
        use = "baking" if _is_batter(recipe) else "cooking"
        swaps = [swap._replace(only=None) for swap in swaps if swap.only in (None, use)]
    return [_scaled(lexicon, food, swap, amount) for swap in swaps]


def _buyable(index: Index, barred: Restrictions, lacking: Food, food: Food) -> Food:
    """No shop sells "plant milk", so its commonest allowed kind is named."""
    kinds = food.kinds if food.entry.broad else ()
    allowed = [kind for kind in kinds if kind is not lacking and may_suggest(kind, barred)]
    return max(allowed, key=lambda kind: index.recipes_with[kind.number], default=food)


def _is_diluted(swap: Swap) -> bool:
    return bool(swap.replaces) and all(measure.food.name == "water" for measure in swap.use[1:])


def _is_batter(recipe: Profile) -> bool:
    is_floury = any(food.entry.aisle == "baking" and food.role == "starch" for food in recipe.foods)
    return is_floury and (
        recipe.course is Course.SWEET or not _BATTERS.isdisjoint(recipe.categories)
    )


def _candidates(
    index: Index, food: Food, pantry: Sequence[Food], is_barred: bool
) -> Iterator[tuple[float, Swap]]:
    """Each with how many steps it is from the best."""
    lexicon, line = index.lexicon, [food, *ordinary_ancestors(food)]
    for depth, kind in enumerate(line):
        for at, swap in enumerate(mixtures(index.analyst).get(kind, ())):
            if swap.use[0].food is not food:
                yield 2 * depth + at / 2 + 0.25, swap
    related = [(0.0, other) for other in _other_states(lexicon, food)]
    for depth, kind in enumerate(line):
        listed = lexicon.referred(kind, kind.entry.swaps)
        related += [(2 * depth + at, other) for at, other in enumerate(listed)]
    kin = [*line[-1].ordinary_kinds] if len(line) > 1 else []
    kin.sort(key=lambda other: -index.recipes_with[other.number])
    related += [(1.5 + at, other) for at, other in enumerate(kin[:3]) if other not in line]
    if is_barred:
        # Vegan butter for butter; gluten-free pasta for pasta.
        free = [k for kind in line for k in kind.kinds if k.entry.distinct and k.entry.free_of]
        related += [(0.0, other) for other in free]
    for held in pantry:
        numbers, matches = index.reach.of(held)
        if food.number in numbers:
            related.append((0.0 if matches[numbers == food.number][0] > Match.SWAP else 3.0, held))
    related += [(4.0, other) for other in _swapped_for(lexicon).get(food, ())]
    for step, other in related:
        if other is not food:
            yield step, _plain(lexicon, food, other)


@lru_cache(2)
def _swapped_for(lexicon: Lexicon) -> dict[Food, list[Food]]:
    """For a food with no swaps of its own, the like foods that it stands in for."""
    reverse: dict[Food, list[Food]] = {}
    for food in lexicon.foods:
        for other in lexicon.referred(food, food.entry.swaps[:1]):
            is_alike = (other.role, other.entry.aisle) == (food.role, food.entry.aisle)
            if is_alike and not other.entry.swaps and not other.ordinary_kinds:
                reverse.setdefault(other, []).append(food)
    return reverse


def _is_dried_herb(food: Food) -> bool:
    return food.role == "seasoning" and food.name.startswith("dried ") and _is_herb(food)


def _is_herb(food: Food) -> bool:
    return any(above.name == "herbs" for above in food.ancestors)


def measured_name(food: Food) -> str:
    """A spoonful of "oregano" could be taken for dried."""
    has_dried_kind = any(map(_is_dried_herb, food.kinds))
    return f"fresh {food.name}" if has_dried_kind or food.name == "ginger" else food.name


def _other_states(lexicon: Lexicon, food: Food) -> list[Food]:
    if _is_dried_herb(food):
        return [food.parent] if food.parent else []
    kinds = [kind for above in (food, *ordinary_ancestors(food)) for kind in above.kinds]
    return list(filter(_is_dried_herb, kinds))


def _plain(lexicon: Lexicon, food: Food, other: Food) -> Swap:
    if _is_herb(food) and _is_herb(other) and _is_dried_herb(food) != _is_dried_herb(other):
        if _is_dried_herb(other):
            return Swap((Measure(other, _DRIED),), _FRESH)
        return Swap((Measure(other, _FRESH),), _DRIED, "add it near the end")
    is_source = any(food.is_a(part) for part in lexicon.referred(other, other.entry.yields))
    return Swap((Measure(other),), note=f"it gives you {food.name}" * is_source)


def _stocked(swap: Swap, coverage: Coverage, buyable: Callable[[Food], Food]) -> Swap:
    """In the pantry's own words, if it has a kind of the food: oat milk for "plant milk"."""
    use, missing = [], []
    for food, amount in swap.use:
        cover = coverage.cover([food])
        # Fresh parsley is not dried parsley here, since the amounts differ.
        is_held = cover and cover.match > Match.SWAP
        is_held = is_held and cover and _is_dried_herb(cover.by) == _is_dried_herb(food)
        food = food if is_held else buyable(food)
        use.append(Measure(cover.by if cover and is_held and cover.by.is_a(food) else food, amount))
        missing += [] if is_held else [food]
    return swap._replace(use=tuple(use), missing=tuple(missing))


def _fit(index: Index, food: Food, recipe: Profile) -> Weights:
    """By food number, how much likelier it is beside the recipe's other foods, in doublings."""
    others = tuple(need.foods[0] for need in recipe.needs if need.foods and food not in need.foods)
    shares, _, usual = Pairings(index, Query(others)).votes()
    doublings = np.log2((shares + _FAINT_SHARE) / (usual + _FAINT_SHARE))
    return doublings.clip(-_MOST_DOUBLINGS, _MOST_DOUBLINGS)


def amount_in(lexicon: Lexicon, recipe: Profile, food: Food) -> Amount | None:
    """All that the recipe takes, if its lines say."""
    lines = [line for line in recipe.lines if line.is_ingredient and line.food is food]
    amounts = [line.quantity.total for line in lines if line.quantity]
    same = [convert(lexicon, food, amount, amounts[0].unit) for amount in amounts]
    if not amounts or not all(same):
        return None
    return Amount(sum(amount.quantity for amount in same if amount), amounts[0].unit)


def _scaled(lexicon: Lexicon, food: Food, swap: Swap, amount: Amount | None) -> Swap:
    if not (
        swap.replaces and amount and (own := convert(lexicon, food, amount, swap.replaces.unit))
    ):
        return swap
    factor = own.quantity / swap.replaces.quantity
    system: System = "metric" if amount.unit in METRIC else "us"

    def scaled(part: Amount) -> Amount:
        """Six tablespoons are easier to measure than three eighths of a cup."""
        shown = part.times(factor).in_system(system)
        if (
            part.unit in ("tsp", "tbsp")
            and _LEAST_POURED_ML < (shown.millilitres or 0) < _MOST_SPOONED_ML
        ):
            return shown.to("tbsp") or shown
        return shown

    use = tuple(Measure(other, part and scaled(part)) for other, part in swap.use)
    return swap._replace(use=use, replaces=amount)
