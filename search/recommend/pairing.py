"""Which foods go with some others. The recipes nearest to those foods vote for their own."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from search.foods.coverage import Coverage, Match, stems
from search.foods.lexicon import Food
from search.index import rowsets
from search.index.index import Index
from search.index.masks import allowed
from search.index.query import Filters, Query
from search.recommend.matrices import Numbers, Weights, columns_of
from search.recommend.sample import Sample, sample_of
from search.recommend.traits import family, may_suggest

_NEIGHBOURS = 400
# How far a kind or a yield of a food speaks for that food.
_AS_KIND = 0.7
# A neighbour's vote is its likeness to this power. A long recipe is less like a few foods.
_SHARPNESS = 6
# A food's share of the vote is divided by its share of all recipes to this power: a little to
# complete a recipe, and more to say what is particular about a food or two.
_COMPLETING, _PARTICULAR = 0.15, 0.45
_RARE_SHARE = 0.004
# A particular pairing is this much likelier beside the given foods than anywhere.
_LEAST_LIFT = 1.3
_FEW_FOODS = 3
_DOUBT = 2
# With fewer recipes than this to go by, a food is rare.
_ENOUGH_RECIPES = 12
# They go with everything, so they are news only to someone who is writing out a recipe.
_BASICS = (
    "sugar", "brown sugar", "powdered sugar", "flour", "baking powder", "baking soda", "yeast",
    "cornstarch", "vanilla extract", "butter", "margarine", "shortening", "stock", "ice",
)  # fmt: skip
_HEARTY = frozenset({"protein", "vegetable", "fruit"})


class Votes(NamedTuple):
    """By food number: its share of the neighbours' votes, how many have it, and its usual share."""

    shares: Weights
    voters: Weights
    usual: Weights


class Pairings:
    """What goes with a query's foods, among the recipes that its filters allow."""

    def __init__(self, index: Index, query: Query, samples: Sequence[Sample] = ()) -> None:
        """With `samples`, one for each segment, no other recipe is consulted."""
        self._index, self._query = index, query
        self._foods = index.lexicon.foods
        is_assumed = index.ranking(Query(())).statistics.is_assumed
        self._given = [food for food in dict.fromkeys(query.foods) if not is_assumed[food.number]]
        self._basics = {family(index.lexicon[name]) for name in _BASICS}
        self._usual = np.zeros(len(self._foods))
        # For each sample, and each given food, how strongly its allowed recipes have that food.
        self._found: list[tuple[Sample, list[tuple[Numbers, Weights]]]] = []
        size = 0
        self._masks = [allowed(segment, query.filters, is_assumed) for segment in index.segments]
        for at, (segment, mask) in enumerate(zip(index.segments, self._masks, strict=True)):
            sample = samples[at] if samples else sample_of(index.reach, segment)
            self._usual += np.diff(sample.by_food.indptr)
            size += len(sample)
            counts = self._consult(sample, mask)
            rare = [
                food for food, n in zip(self._given, counts, strict=True) if n < _ENOUGH_RECIPES
            ]
            if rare and len(sample) < len(segment) and not samples:
                # A sample says little of a rare food; the index knows all its recipes.
                having = segment.serves.union(food.number for food in rare) & mask
                rows = rowsets.rows_of(having).astype(np.uint32)
                rows = rows[:: len(rows) // _NEIGHBOURS + 1]
                rows = rows[~np.isin(rows, sample.rows, kind="table")]
                self._consult(Sample(index.reach, segment, rows), mask)
        self._size = max(size, 1)
        self._usual /= self._size
        # By given food, how many recipes there are to go by.
        self.evidence = {
            food: sum(len(found[at][0]) for _, found in self._found)
            for at, food in enumerate(self._given)
        }

    def _consult(self, sample: Sample, mask: rowsets.Bitmap) -> list[int]:
        is_allowed, found = rowsets.holds(mask, sample.rows), []
        for food in self._given:
            strengths = np.zeros(len(sample), np.float32)
            for number, strength in self._spoken_for(food):
                strengths[columns_of(sample.by_food, number)] = strength
            having = np.flatnonzero((strengths > 0) & is_allowed)
            found.append((having, strengths[having]))
        self._found.append((sample, found))
        return [len(having) for having, _ in found]

    def _spoken_for(self, food: Food) -> list[tuple[int, float]]:
        """Weakest first, so that a recipe keeps its strongest."""
        numbers, matches = (part.tolist() for part in self._index.reach.of(food))
        vague = {above.number for above in food.ancestors if above.entry.broad}
        same = [n for n, match in zip(numbers, matches, strict=True) if match == Match.KIND]
        same += [kind.number for kind in food.all_kinds if food.entry.broad]
        kinds = [(number, _AS_KIND) for number in same if number not in vague]
        return [*kinds, (food.number, 1.0)]

    def _overlaps(self, weights: Iterable[float]) -> list[Weights]:
        """For each sample's recipes, the weight of the given foods that they have."""
        overlaps, weights = [], list(weights)
        for sample, found in self._found:
            overlap = np.zeros(len(sample), np.float32)
            for (having, strengths), weight in zip(found, weights, strict=True):
                overlap[having] += strengths * weight
            overlaps.append(overlap)
        return overlaps

    def votes(self) -> Votes:
        rarity = (np.log(2 + self._size / (n + 1)) ** 0.5 for n in self.evidence.values())
        nearest = []
        for (sample, _), overlap in zip(self._found, self._overlaps(rarity), strict=True):
            places = np.flatnonzero(overlap)
            lengths = np.diff(sample.foods.indptr)[places]
            likeness = overlap[places] / np.sqrt(lengths + 1)
            if len(self._given) == 1:
                # Every recipe with the one food is as near as any other.
                likeness = overlap[places] ** (1 / _SHARPNESS)
            elif len(places) > _NEIGHBOURS:
                best = np.argpartition(-likeness, _NEIGHBOURS)[:_NEIGHBOURS]
                places, likeness = places[best], likeness[best]
            nearest.append((sample.foods[places], likeness.astype(np.float64) ** _SHARPNESS))
        shares, voters = np.zeros((2, len(self._foods)))
        for foods, weights in nearest:
            shares += weights @ foods
            voters += np.bincount(foods.indices, minlength=len(voters))
        total = sum(weights.sum() for _, weights in nearest) or 1
        return Votes(shares / total, voters, self._usual)

    def best(self, count: int, is_pantry: bool = False) -> list[Food]:
        shares, voters, usual = self.votes()
        has_basics = not self._basics.isdisjoint(map(family, self._given))
        is_recipe = not is_pantry and len(self._given) > (1 if has_basics else _FEW_FOODS)
        scores = shares / (usual + _RARE_SHARE) ** (_COMPLETING if is_recipe else _PARTICULAR)
        # One author's whim is no pairing.
        scores *= voters / (voters + _DOUBT)
        if not is_recipe:
            # In a cookbook of one kind of dish, nothing is likelier than usual.
            scores[shares < _LEAST_LIFT * usual] *= 1e-3
        return list(islice(self._suggestions(scores, is_recipe), count))

    def cooccurrence(self) -> Weights:
        """The given foods' rows of the co-occurrence matrix, added up, less those foods."""
        counts = np.zeros(len(self._foods))
        overlaps = self._overlaps(1.0 for _ in self._given)
        for (sample, _), overlap in zip(self._found, overlaps, strict=True):
            counts += overlap @ sample.foods
        counts[[food.number for food in self._given]] = 0
        return counts

    def surprise(self, count: int, seed: int) -> list[Food]:
        """Draws from the normalised co-occurrence counts, without replacement."""
        return self._drawn(self.cooccurrence(), count, seed)

    def any_food(self, seed: int) -> list[Food]:
        """One that could be the heart of a dish, if the filters allow any."""
        counts = np.zeros(len(self._foods))
        for segment, mask in zip(self._index.segments, self._masks, strict=True):
            sample = sample_of(self._index.reach, segment)
            counts += rowsets.holds(mask, sample.rows).astype(np.float32) @ sample.foods
        return self._drawn(counts * [food.role in _HEARTY for food in self._foods], 1, seed)

    def _drawn(self, counts: Weights, count: int, seed: int) -> list[Food]:
        # In a race of exponential clocks, each finishes first in proportion to its rate.
        speeds = counts / np.random.default_rng(seed).exponential(size=len(counts))
        return list(islice(self._suggestions(speeds, False), count))

    def _suggestions(self, scores: Weights, with_basics: bool) -> Iterator[Food]:
        """Best first: one of each family, and none that the asker has named or must not eat."""
        query = self._query
        match = Coverage(self._index.reach, query.foods, query.staples).match
        seen = set() if with_basics else self._basics | set(map(family, query.foods))
        earlier = [] if with_basics else [*query.foods, *map(family, query.foods)]
        scored = np.flatnonzero(scores > 0)
        for number in scored[np.argsort(-scores[scored], kind="stable")]:
            food = self._foods[number]
            if match[number] > Match.SWAP or not may_suggest(food, query.filters.restrictions):
                continue
            if family(food) in seen or any(_echoes(food, other) for other in earlier):
                continue
            seen.add(family(food))
            earlier += [] if with_basics else [food]
            yield food


def _echoes(food: Food, other: Food) -> bool:
    """Strawberry jam is no new idea beside strawberries, nor a lemon beside lemon zest."""
    return any(
        part in whole.holds and stems(part.name) in stems(whole.name)
        for part, whole in ((food, other), (other, food))
    )


def stand_in(index: Index, food: Food, filters: Filters) -> Food | None:
    """The nearest food that has recipes, for one that has none."""
    near = [*index.lexicon.referred(food, food.entry.swaps), *food.ancestors]
    near = [other for other in near if may_suggest(other, filters.restrictions)]
    evidence = Pairings(index, Query(tuple(near), filters=filters)).evidence
    return next((other for other, count in evidence.items() if count), None)
