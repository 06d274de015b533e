"""Recall of a hidden food: `python -m benchmarks.eval_pairing DATA_FOLDER [INDEX_FOLDER]`.

INDEX_FOLDER keeps the web corpus's index between runs.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.eval_corpora import report
from benchmarks.eval_ranking import web_index
from search.foods.coverage import DEFAULT_STAPLES
from search.index.index import Index
from search.index.query import Query
from search.recommend.pairing import Pairings
from search.recommend.sample import SAMPLE_SIZE, Sample

TOP, LEAST_FOODS = 10, 3
# The recipes past the bot's sample are held out: the first of them for tuning.
TUNING, REPORTED = slice(SAMPLE_SIZE, SAMPLE_SIZE + 1500), slice(SAMPLE_SIZE + 1500, None)
EASE_PENALTY, EASE_LEAST_RECIPES = 100, 5
OURS, PUBLISHED = "pantrybot, as shown", "co-occurrence"
EXAMPLES = ("rhubarb", "bacon, almonds", "lamb")


def ease(foods):
    """Steck's linear autoencoder, as weights from each food to each other."""
    gram = (foods.T @ foods).toarray()
    kept = np.ix_(*[np.flatnonzero(gram.diagonal() >= EASE_LEAST_RECIPES)] * 2)
    inverse = np.linalg.inv(gram[kept] + EASE_PENALTY * np.eye(len(kept[0])))
    weights = np.zeros_like(gram)
    weights[kept] = -inverse / inverse.diagonal()
    return weights


def trials(known: Sample, held_out: Sample) -> Iterator[tuple[list[int], int]]:
    """A recipe's foods less one, and that one. Copies of known recipes would be too easy."""
    chance = np.random.default_rng(0)

    def lists(sample: Sample) -> list[np.ndarray]:
        return np.split(sample.foods.indices, sample.foods.indptr[1:-1])

    seen = {foods.tobytes() for foods in lists(known)}
    for foods in lists(held_out):
        if len(foods) >= LEAST_FOODS and foods.tobytes() not in seen:
            hidden, *given = chance.permutation(foods).tolist()
            yield given, hidden


def recalls(index: Index, part: slice) -> tuple[dict[str, float], int]:
    [segment], lexicon = index.segments, index.lexicon
    by_id = segment.arrays["row_by_id"]
    known = Sample(index.reach, segment, np.sort(by_id[:SAMPLE_SIZE]))
    staples = tuple(lexicon[name] for name in DEFAULT_STAPLES)
    weights, popularity = ease(known.foods), known.foods.sum(axis=0)
    found, count = Counter[str](), 0
    for given, hidden in trials(known, Sample(index.reach, segment, by_id[part])):
        query = Query(tuple(lexicon.foods[number] for number in given), staples)
        pairings = Pairings(index, query, [known])
        baselines = {
            "popularity": popularity.copy(),
            PUBLISHED: (known.by_food[:, given].sum(axis=1)) @ known.foods,
            "co-occurrence, with kinds (Surprise me)": pairings.cooccurrence(),
            "EASE": weights[given].sum(axis=0),
        }
        for name, scores in baselines.items():
            scores[given] = -np.inf
            found[name] += hidden in np.argpartition(-scores, TOP)[:TOP]
        found[OURS] += lexicon.foods[hidden] in pairings.best(TOP)
        count += 1
    return {name: hits / count for name, hits in found.items()}, count


def main(data: str, kept: str = "") -> None:
    with TemporaryDirectory() as scratch:
        index = web_index(Path(data), Path(kept or scratch))
        rates, count = recalls(index, REPORTED)
        for name, rate in rates.items():
            report(f"Recall at {TOP}, {name}", f"{rate:.3f} of {count:,}")
        report("Recall against co-occurrence", f"{rates[OURS] / rates[PUBLISHED]:.2f}x", "1.5x")
        for names in EXAMPLES:
            query = Query(tuple(index.lexicon[name] for name in names.split(", ")))
            print(f"{names}: {', '.join(food.name for food in Pairings(index, query).best(TOP))}")


if __name__ == "__main__":
    main(*sys.argv[1:])
