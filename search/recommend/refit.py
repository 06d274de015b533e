"""Fits the crowd's model. As a program, it reads a pickled Job and writes the model."""

import os
import pickle
import sys
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from search.index.identity import Ids
from search.recommend.content import Background, Palate
from search.recommend.crowd import LEAST_LIKERS, Crowd, confidences
from search.recommend.matrices import Flags, Numbers, Sparse, Weights, places_in, sparse

_FACTORS, _ITERATIONS = 48, 40
# Of the likes' largest singular value, so that it suits five people as well as fifty thousand.
_REGULARISATION = 0.42
# Bounds the stored model, at about 2 MB.
_MOST_RECIPES = 20_000
# Validation ranks this many recipes, for this many people, and hides a few likes of each.
CATALOGUE, _MOST_VALIDATORS, _MOST_HIDDEN = 7000, 1500, 4
_WEIGHTS = (0.0, 0.5, 1.0, 2.0, 4.0, 8.0)
# Until there are enough hidden likes to tell.
_USUAL_WEIGHT, _ENOUGH_HIDDEN = 1.0, 100
# A hidden like scores 1 / (this + the recipes ranked above it): a smooth hit rate.
_PAGE = 5


class Verdicts(NamedTuple):
    """Side by side: a person's number, in order, a recipe's id, and a verdict from -1 to 1."""

    people: Numbers
    recipes: Ids
    values: Weights

    def where(self, kept: Flags | slice) -> Verdicts:
        return Verdicts(self.people[kept], self.recipes[kept], self.values[kept])

    def of(self, person: int) -> Verdicts:
        start, end = self.people.searchsorted([person, person + 1])
        return self.where(slice(start, end))

    def most_liked(self, most: int, least_likers: int) -> tuple[Ids, Numbers]:
        """In order of id, with how many like each."""
        ids, likers = np.unique(self.recipes[self.values > 0], return_counts=True)
        best = np.sort(np.argsort(-likers, kind="stable")[:most])
        best = best[likers[best] >= least_likers]
        return ids[best], likers[best]


class Job(NamedTuple):
    verdicts: Verdicts
    # The recipes that validation ranks, in order of id, and their traits.
    catalogue: Ids
    traits: Sparse
    background: Background


def fit(job: Job, seed: int = 0) -> Crowd:
    return replace(factorise(job.verdicts, seed), weight=_validated_weight(job, seed))


def factorise(verdicts: Verdicts, seed: int = 0) -> Crowd:
    ids, likers = verdicts.most_liked(_MOST_RECIPES, LEAST_LIKERS)
    if not len(ids):
        return Crowd(ids, np.zeros((0, 1), np.float32), likers, 1.0, 0.0)
    from implicit.cpu.als import AlternatingLeastSquares  # noqa: PLC0415 - only a refit needs it
    from scipy.sparse import csr_matrix  # noqa: PLC0415
    from threadpoolctl import threadpool_limits  # noqa: PLC0415

    verdicts = verdicts.where(verdicts.values != 0)
    is_known, places = places_in(ids, verdicts.recipes)
    known = verdicts.where(is_known)
    shape = int(known.people[-1]) + 1, len(ids)
    matrix = csr_matrix(sparse(known.people, places, confidences(known.values), shape))
    with threadpool_limits(1):
        regularisation = _REGULARISATION * _largest_singular_value(matrix > 0)
        model = AlternatingLeastSquares(
            _FACTORS, regularisation, iterations=_ITERATIONS, num_threads=1, random_state=seed
        )
        model.fit(matrix, show_progress=False)
    return Crowd(ids, model.item_factors, likers, regularisation, _USUAL_WEIGHT)


def _largest_singular_value(matrix: Sparse) -> float:
    vector = np.ones(matrix.shape[1])
    for _ in range(10):
        vector = matrix.T @ (matrix @ (vector / np.linalg.norm(vector)))
    return float(np.linalg.norm(vector) ** 0.5)


def _hidden(verdicts: Verdicts, seed: int) -> dict[int, Numbers]:
    """By person, the places of the likes that validation hides."""
    chance, hidden = np.random.default_rng(seed), {}
    likes = np.flatnonzero(verdicts.values > 0)
    by_person = np.split(likes, np.flatnonzero(np.diff(verdicts.people[likes])) + 1)
    able = [own for own in by_person if len(own) >= 5]
    for at in chance.permutation(len(able))[:_MOST_VALIDATORS]:
        own = chance.permutation(able[at])
        hidden[int(verdicts.people[own[0]])] = own[: min(len(own) // 5, _MOST_HIDDEN)]
    return hidden


def _validated_weight(job: Job, seed: int) -> float:
    """The weight under which hidden likes rank best. At 0, content alone serves."""
    hidden = _hidden(job.verdicts, seed)
    if sum(map(len, hidden.values())) < _ENOUGH_HIDDEN:
        return _USUAL_WEIGHT
    is_shown = np.ones(len(job.verdicts.values), np.bool_)
    is_shown[np.concatenate(list(hidden.values()))] = False
    shown = job.verdicts.where(is_shown)
    crowd = factorise(shown, seed)
    is_ranked, crowd_places = places_in(job.catalogue, crowd.ids)
    totals, weights = np.zeros(len(_WEIGHTS)), np.array(_WEIGHTS, np.float32)[:, None]
    for person, its_hidden in hidden.items():
        own = shown.of(person)
        is_judged, judged = places_in(job.catalogue, own.recipes)
        content = Palate(job.background, job.traits[judged], own.values[is_judged]).scores(
            job.traits
        )
        content[judged] = -np.inf
        appeals = np.zeros_like(content)
        appeals[crowd_places] = crowd.appeals(own.recipes, own.values)[is_ranked]
        blends = content + weights * appeals
        for place in places_in(job.catalogue, job.verdicts.recipes[its_hidden])[1]:
            totals += 1 / (_PAGE - 1 + np.count_nonzero(blends >= blends[:, [place]], axis=1))
    return _WEIGHTS[int(totals.argmax())] if totals.any() else _USUAL_WEIGHT


def _main() -> None:
    if hasattr(os, "nice"):
        os.nice(10)
    sys.stdout.buffer.write(fit(pickle.load(sys.stdin.buffer)).to_bytes())


if __name__ == "__main__":
    _main()
