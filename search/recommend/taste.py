"""One person's taste: content and crowd, blended. It picks dishes, and nudges searches."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from search.foods.lexicon import Food
from search.index import hits, picking, rowsets
from search.index.identity import Ids, parse_id, show_id
from search.index.index import Index
from search.index.query import Hit, Query
from search.index.ranking import Ranking
from search.index.rowsets import Rows
from search.index.segment import Segment
from search.index.shortlist import Scored, Shortlist
from search.index.standing import Quality
from search.labels.makeup import Course
from search.recommend.content import Background, Palate
from search.recommend.crowd import Crowd
from search.recommend.matrices import Sparse, Weights, columns_of, places_in
from search.recommend.refit import CATALOGUE, Job, Verdicts
from search.recommend.sample import sample_of
from search.recommend.traits import FOODS, MAINS, family, traits

# Less than one more pantry food earns a recipe, or a missing main ingredient costs it.
MOST_NUDGE = 0.6
# Scores: one that earns half of that, and one that is low enough to be a dislike.
_CLEAR, _AVERSE = 0.2, -0.1
# At a shared table, the rest of the say goes to the mean.
_LEAST_HAPPY_SAY = 0.75
# The content model's cost is cubic in these. The latest are kept.
_MOST_VERDICTS = 300
# Puts scores on the scale of a search's, against which picking weighs variety.
_AS_RANK = 8
_SLIGHT_COST, _COMPONENT_COST = 0.05, 0.1
_CROWD_CANDIDATES = 400
_BATCH, _MOST_PICKS = 20, 60
# A pick waits this many places for each earlier one with its reason, and if it shares no food.
_REPEAT, _VAGUE = 5, 8
# A recipe's likeness to itself is about 1. From here on, a cook would call two recipes alike.
_ALIKE = 0.25
# A food is a reason if the model credits it this much, beside its best main ingredient.
_TELLING = 0.6
_EVERYWHERE = frozenset({"onion", "flour", "sugar", "milk"})
_TELLING_ROLES = frozenset({"protein", "starch", "vegetable", "fruit", "nut", "dairy", "sweet"})


class Pick(NamedTuple):
    hit: Hit
    # The liked recipe that it resembles, and the telling foods that they share. With no such
    # recipe, it is the crowd's choice.
    like: str = ""
    shared: Sequence[Food] = ()


def _background(index: Index) -> Background:
    return sample_of(index.reach, max(index.segments, key=len)).background


def _rows_of(segment: Segment, ids: Ids) -> Rows:
    rows: Rows = segment.arrays["row_by_id"][places_in(segment.arrays["sorted_ids"], ids)[1]]
    return rows


def traits_of(index: Index, ids: Ids) -> tuple[Ids, Sparse]:
    """Of those recipes that the index has, source by source."""
    parts = [(segment, segment.rows.take(_rows_of(segment, ids))) for segment in index.segments]
    return np.concatenate([records["id"] for _, records in parts]), traits(index.lexicon, parts)


def job_for(index: Index, verdicts: Verdicts) -> Job:
    ids, rows = traits_of(index, verdicts.most_liked(CATALOGUE, 1)[0])
    ids, order = np.unique(ids, return_index=True)
    return Job(verdicts, ids, rows[order], _background(index))


class Taste:
    def __init__(self, index: Index, verdicts: Mapping[str, float], crowd: Crowd | None) -> None:
        """`verdicts` are by recipe id, the latest last, from -1 to 1. The index is not empty."""
        self._index, self._crowd = index, crowd
        by_number = {parse_id(recipe) or 0: verdict for recipe, verdict in verdicts.items()}
        ids = np.array(list(by_number), np.uint64)
        self._ids = np.sort(ids)
        self._verdicts = np.array(list(by_number.values()), np.float32)[ids.argsort()]
        # Those that the content model learns from.
        self._judged, self._judged_traits = traits_of(index, ids[-_MOST_VERDICTS:])
        self._judgements = self._verdicts[self._ids.searchsorted(self._judged)]
        self.has_likes = bool((self._verdicts > 0).any())
        # For each of the crowd's recipes. Someone who likes nothing yet gets the best liked.
        self._appeals: Weights = np.zeros(0, np.float32)
        if crowd and self.has_likes:
            self._appeals = crowd.weight * crowd.appeals(self._ids, self._verdicts)
        elif crowd:
            self._appeals = crowd.likers / crowd.likers.max(initial=1)
        # However much the crowd has to say, the best scores stay below 1.
        self._scale = 1 / (1 + float(self._appeals.max(initial=0)))

    @cached_property
    def _palate(self) -> Palate:
        return Palate(_background(self._index), self._judged_traits, self._judgements)

    def _crowd_scores(self, ids: Ids) -> Weights:
        scores = np.zeros(len(ids), np.float32)
        if self._crowd:
            is_known, places = places_in(self._crowd.ids, ids)
            scores[is_known] = self._appeals[places]
        return scores

    def scores(self, ids: Ids, recipes: Sparse) -> Weights:
        """Above 0 for what they should like. Their own verdict on a recipe stands."""
        content = self._palate.scores(recipes)
        scores = (content + self._crowd_scores(ids)) * self._scale
        if (self._verdicts < 0).any():
            # However many love lamb, someone who has said that they don't, doesn't.
            scores = np.where(content < _AVERSE, content, scores)
        is_judged, places = places_in(self._ids, ids)
        scores[is_judged] = self._verdicts[places]
        return scores

    def picks(self, query: Query) -> Iterator[Pick]:
        """Different dishes that they have not judged and should like, within the filters."""
        if not (self.has_likes or self._crowd):
            return
        index, ranking = self._index, self._index.ranking(query)
        shortlists: list[Shortlist] = [_Liked(ranking, own, self) for own in index.segments]
        offers = hits.Offers(index.analyst, ranking.coverage, query.filters)
        found = picking.different_dishes(shortlists, offers)
        waiting: list[tuple[int, Pick]] = []
        places, reasons, is_all = count(), Counter[str](), False

        def turn(item: tuple[int, Pick]) -> int:
            place, pick = item
            is_vague = pick.like and not pick.shared
            return place + _REPEAT * reasons[pick.like] * bool(pick.like) + _VAGUE * bool(is_vague)

        for _ in range(_MOST_PICKS):
            if len(waiting) < _BATCH // 2 and not is_all:
                batch = hits.page(found, _BATCH, 0)
                waiting += zip(places, self._explained(batch), strict=False) if batch else ()
                is_all = len(batch) < _BATCH
            if waiting:
                waiting.remove(best := min(waiting, key=turn))
                reasons[best[1].like] += 1
                yield best[1]

    def would_try(self, hit: Hit) -> bool:
        """Whether it is new to them, and not like what they dislike."""
        if not len(self._judged):
            return True
        _, recipes = traits_of(self._index, np.array([parse_id(hit.id)], np.uint64))
        return self._would_try(hit, self._palate.likeness(recipes)[0])

    def candidates(self, segment: Segment) -> tuple[Rows, Weights]:
        """Its sample, and the crowd's best from beyond that. A judged recipe scores 0."""
        sample = sample_of(self._index.reach, segment)
        rows, ids, scores = sample.rows, sample.ids, self._palate.scores(sample.traits)
        if crowd := self._crowd:
            best = np.sort(crowd.ids[np.argsort(-self._appeals)[:_CROWD_CANDIDATES]])
            if len(more := _rows_of(segment, best[best > ids[-1]])):
                records = segment.rows.take(more)
                own = self._palate.scores(traits(self._index.lexicon, [(segment, records)]))
                rows, ids = np.append(rows, more), np.append(ids, records["id"])
                scores = np.append(scores, own)
            is_candidate, places = places_in(ids, crowd.ids)
            scores[places] += self._appeals[is_candidate]
        scores[places_in(ids, self._ids)[1]] = 0
        return rows, scores * self._scale

    def _explained(self, found: list[Hit]) -> Iterator[Pick]:
        """Leaves out those for which there is no reason."""
        numbers = [parse_id(hit.id) for hit in found]
        ids, recipes = traits_of(self._index, np.array(numbers, np.uint64))
        likeness, content = self._palate.likeness(recipes), self._palate.scores(recipes)
        from_crowd = self._crowd_scores(ids)
        for hit, at in zip(found, map(ids.tolist().index, numbers), strict=True):
            if len(self._judged) and not self._would_try(hit, likeness[at]):
                continue
            support = likeness[at] * np.sqrt(self._judgements.clip(0))
            nearest = support.max(initial=0)
            if from_crowd[at] > max(content[at], 0) and nearest < 2 * _ALIKE:
                yield Pick(hit)
            elif nearest > _ALIKE / 2:
                liked = int(support.argmax())
                shared = self._shared_foods(set(columns_of(recipes, at).tolist()), liked)
                yield Pick(hit, show_id(self._judged[liked]), shared)

    def _would_try(self, hit: Hit, likeness: Weights) -> bool:
        of_liked = likeness[self._judgements > 0].max(initial=_ALIKE)
        if likeness[self._judgements < 0].max(initial=0) > of_liked:
            return False
        # Another site's lasagna is no news to someone who has rated lasagna.
        return self._title(hit.id) != self._title(show_id(self._judged[likeness.argmax()]))

    def _title(self, recipe_id: str) -> tuple[int, frozenset[int]]:
        place = self._index.locate(recipe_id)
        assert place, "it has traits"
        record = place[0].rows[place[1]]
        return int(record["serial"]), frozenset(record["title"].tolist())

    def _shared_foods(self, columns: set[int], liked: int) -> list[Food]:
        """Those that the model credits most."""
        foods, weights = self._index.lexicon.foods, self._palate.weights
        worth: Counter[Food] = Counter()
        names, mains = {}, set()
        for column in sorted(columns.intersection(columns_of(self._judged_traits, liked).tolist())):
            block, number = divmod(column, len(foods))
            kin = family(foods[number])
            if block <= FOODS and kin.role in _TELLING_ROLES and kin.name not in _EVERYWHERE:
                worth[kin] += weights[column]
                names[kin] = foods[number]
                mains |= {kin} if block == MAINS else set()
        # The spinach of a liked dish says little if a disliked one had it too.
        least = _TELLING * weights[MAINS * len(foods) :][: len(foods)].max()
        return [names[kin] for kin, its in worth.most_common() if kin in mains and its > least][:2]


class _Liked(Shortlist):
    """A segment's rows by taste, in place of by pantry."""

    def __init__(self, ranking: Ranking, segment: Segment, taste: Taste) -> None:
        super().__init__(ranking, segment)
        rows, scores = taste.candidates(segment)
        liked = np.flatnonzero(scores > 0)
        liked = liked[rowsets.holds(self.mask, rows[liked])]
        course, quality = np.divmod(segment.arrays["grade"][rows[liked]], len(Quality))
        costs = _SLIGHT_COST * (quality == Quality.SLIGHT)
        costs += _COMPONENT_COST * (course == Course.COMPONENT)
        is_sound = quality != Quality.POOR
        self._rows, self._scores = rows[liked][is_sound], (scores[liked] - costs)[is_sound]

    def best(self, limit: int) -> tuple[Scored, bool]:
        is_all = len(self._rows) <= limit
        best = slice(None) if is_all else np.argpartition(-self._scores, limit)[:limit]
        scored = self.score(self._rows[best], 0)
        # Of dishes that they would like as much, the pantry decides.
        scores = _AS_RANK * self._scores[best] + np.tanh(scored.scores / 10) / 2
        return scored._replace(scores=np.where(scored.scores > -np.inf, scores, -np.inf)), is_all


def nudged(index: Index, query: Query, tastes: Sequence[Taste]) -> Query:
    """The query with its leading recipes moved a little towards what these people like."""
    parts = [(s.segment, s.best(picking.FIRST_ROUND)[0].records) for s in index.shortlists(query)]
    ids = np.concatenate([records["id"] for _, records in parts])
    recipes = traits(index.lexicon, parts)
    scores = np.array([taste.scores(ids, recipes) for taste in tastes])
    liking = scores / (np.abs(scores) + _CLEAR)
    together = _LEAST_HAPPY_SAY * liking.min(axis=0) + (1 - _LEAST_HAPPY_SAY) * liking.mean(axis=0)
    nudges = dict(query.nudges)
    for number, nudge in zip(ids.tolist(), (MOST_NUDGE * together).tolist(), strict=True):
        recipe = show_id(number)
        nudges[recipe] = round(nudges.get(recipe, 0.0) + nudge, 3)
    return replace(query, nudges=nudges)
