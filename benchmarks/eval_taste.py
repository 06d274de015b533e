"""How well taste is predicted: `python -m benchmarks.eval_taste DATA_FOLDER [INDEX_FOLDER]`.

INDEX_FOLDER keeps the liked recipes' index between runs.
"""

import asyncio
import os
import sqlite3
import sys
import time
from collections import Counter, defaultdict
from contextlib import closing
from datetime import date
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from adapters.storage.sqlite import SqliteStore
from benchmarks.eval_corpora import csv_rows, json_rows, report
from bot.cookbook import Cookbook
from bot.documents import encode
from bot.messages import Said, User
from bot.state import Dish, Kitchen, Meal, kitchen_key
from bot.taste_refit import PERIOD_SECONDS
from search.index.identity import show_id, text_hash
from search.index.index import Index
from search.index.library import Library
from search.recipe import Recipe
from search.recommend import refit
from search.recommend.refit import Verdicts
from search.recommend.taste import Taste, job_for, traits_of
from search.sources import starter
from tests.doubles.chat import World

TOP, KNOWN_LIKES = 10, 10
# Seeds from 100 were for tuning.
SEEDS = range(10)
# Factors, regularisation, alpha and iterations: a published start, and the best found in tuning.
PLAIN_ALS = {"ALS, published settings": (64, 30, 2, 15), "ALS, tuned": (48, 50, 4, 40)}
# A like is compared with recipes this near it in the order of popularity.
NEAR, COMPARISONS = 20, 5
XGBOOST_PEOPLE, XGBOOST_OTHERS = 200, 200
OURS = "pantrybot"


def liked_library(data: Path, folder: Path) -> Library:
    library = Library(folder)
    if [source.name for source in library.sources()] == [starter.NAME]:
        library.remove(starter.NAME)
        steps = ["The data set has no directions, and a recipe without any is never offered."]
        recipes = [
            Recipe(
                r["title"], r["ingredients"], steps, tags=r["course"], key=show_id(r["recipe_id"])
            )
            for r in json_rows(data / "labelled" / "liked_recipes.jsonl.gz")
        ]
        library.add("liked", recipes, Counter())
    return library


class Likes:
    """Each person's likes, as places among all the recipes."""

    def __init__(self, data: Path, index: Index) -> None:
        self.index = index
        self.ids, self.traits = traits_of(index, index.segments[0].arrays["sorted_ids"])
        by_person = defaultdict(list)
        for row in csv_rows(data / "labelled" / "liked.csv.gz"):
            by_person[int(row["user"])].append(int(row["recipe_id"]))
        self.lists = [self.ids.searchsorted(np.array(ids, np.uint64)) for ids in by_person.values()]

    def taste(self, liked, crowd=None) -> Taste:
        return Taste(self.index, dict.fromkeys(map(show_id, self.ids[liked].tolist()), 1.0), crowd)


def hit_rates(likes: Likes, seed: int) -> tuple[dict[str, float], float]:
    """One like of each person is hidden, and every recipe that they have not liked is ranked."""
    chance = np.random.default_rng(seed)
    shuffled = [chance.permutation(liked) for liked in likes.lists]
    people = np.arange(len(shuffled)).repeat([len(liked) - 1 for liked in shuffled])
    places = np.concatenate([liked[1:] for liked in shuffled])
    ones = np.ones(len(places), np.float32)
    crowd = refit.fit(job_for(likes.index, Verdicts(people, likes.ids[places], ones)), seed)
    matrix = csr_matrix((ones, (people, places)), (len(shuffled), len(likes.ids)))
    models = {}
    for name, (factors, penalty, alpha, iterations) in PLAIN_ALS.items():
        models[name] = AlternatingLeastSquares(
            factors, penalty, alpha, iterations=iterations, num_threads=1, random_state=seed
        )
        models[name].fit(matrix, show_progress=False)
    popularity = np.bincount(places, minlength=len(likes.ids)) + chance.random(len(likes.ids))
    found = Counter[str]()
    for person, liked in enumerate(shuffled):
        taste = likes.taste(liked[1:], crowd)
        rankings = {
            "popularity": popularity.copy(),
            **{name: m.item_factors @ m.user_factors[person] for name, m in models.items()},
            OURS: taste.scores(likes.ids, likes.traits),
        }
        for name, scores in rankings.items():
            scores[liked[1:]] = -np.inf
            found[name] += np.count_nonzero(scores >= scores[liked[0]]) <= TOP
    return {name: hits / len(shuffled) for name, hits in found.items()}, crowd.weight


def report_hit_rates(likes: Likes) -> None:
    splits, weights = zip(*(hit_rates(likes, seed) for seed in SEEDS), strict=True)
    means = {name: fmean(rates[name] for rates in splits) for name in splits[0]}
    for name, mean in means.items():
        ratios = [rates[name] / rates["popularity"] for rates in splits]
        spread = f"{mean / means['popularity']:.3f}x ({min(ratios):.2f}-{max(ratios):.2f})"
        target = "1.15x, and no lower than ALS" * (name == OURS)
        report(f"Hit rate at {TOP}, {name}", f"{mean:.4f}, {spread}", target)
    report("  the crowd's weight, by split", " ".join(f"{weight:g}" for weight in weights))


def xgboost_scores(likes: Likes, known, chance):
    """Trees that tell a person's likes from random recipes, on the traits of those likes."""
    import xgboost  # noqa: PLC0415 - the other figures do without it

    rows = np.append(known, chance.choice(len(likes.ids), XGBOOST_OTHERS))
    recipes = csr_matrix(likes.traits[:, np.unique(likes.traits[known].indices)])
    settings = {
        "objective": "binary:logistic", "max_depth": 3, "eta": 0.1, "colsample_bytree": 0.3,
        "scale_pos_weight": XGBOOST_OTHERS / KNOWN_LIKES, "nthread": 1,
    }  # fmt: skip
    examples = xgboost.DMatrix(recipes[rows], np.arange(len(rows)) < len(known), nthread=1)
    return xgboost.train(settings, examples, 60).inplace_predict(recipes)


def report_content(likes: Likes, part: slice = slice(1, None, 2)) -> None:
    """Even people were for tuning."""
    chance, count = np.random.default_rng(0), len(likes.ids)
    popularity = np.bincount(np.concatenate(likes.lists), minlength=count)
    order = np.lexsort((chance.random(count), popularity))
    rank, aucs, seconds = np.argsort(order), defaultdict(list), Counter[str]()
    models = {
        "linear": lambda known: likes.taste(known).scores(likes.ids, likes.traits),
        "XGBoost": lambda known: xgboost_scores(likes, known, np.random.default_rng(0)),
        "popularity": lambda _known: popularity,
    }
    for liked in (liked for liked in likes.lists[part] if len(liked) >= KNOWN_LIKES + 5):
        known, others = np.split(chance.permutation(liked), [KNOWN_LIKES])
        steps = chance.integers(-NEAR, NEAR + 1, (len(others), COMPARISONS))
        rivals = order[np.clip(rank[others, None] + steps, 0, count - 1)]
        for name, model in models.items():
            if name != "XGBoost" or len(aucs[name]) < XGBOOST_PEOPLE:
                start = time.process_time()
                scores = model(known)
                seconds[name] += time.process_time() - start
                wins = (1 + np.sign(scores[others, None] - scores[rivals])) / 2
                aucs[name].append(wins[~np.isin(rivals, liked)].mean())
    for name, each in aucs.items():
        figure = f"{fmean(each):.3f}, {seconds[name] / len(each) * 1000:.1f} ms each"
        measure = f"Content AUC from ten likes, {name}, {len(each)} people"
        report(measure, figure, "0.57" * (name == "linear"))
    report("  linear, on XGBoost's people", f"{fmean(aucs['linear'][:XGBOOST_PEOPLE]):.3f}")


def stock_store(data: Path, index: Index, path: Path) -> int:
    """Everyone in stars.csv.gz as a kitchen. It has no recipes, so the most rated borrow ours."""
    rows = csv_rows(data / "labelled" / "stars.csv.gz")
    items = [item for item, _ in Counter(row["item"] for row in rows).most_common()]
    ids = {item: show_id(text_hash(item)) for item in items}
    ids.update(zip(items, map(show_id, index.segments[0].rows["id"].tolist()), strict=False))
    kitchens: dict[str, Kitchen] = defaultdict(Kitchen)
    for row in rows:
        kitchen, recipe = kitchens[row["user"]], ids[row["item"]]
        if stars := int(row["rating"]):
            kitchen.ratings[recipe] = stars
        else:
            kitchen.meals.append(Meal(Dish(recipe, ""), date(2020, 1, 1)))
    # In one transaction: through the store, each of 25,000 writes would wait for the disk.
    with closing(sqlite3.connect(path)) as database, database:
        database.executemany(
            "INSERT INTO documents VALUES (?, ?, ?, NULL)",
            [(*kitchen_key(User("local", id).owner), encode(k)) for id, k in kitchens.items()],
        )
    return len(rows)


async def report_refit(data: Path, library: Library, scratch: Path) -> None:
    """The bot's own refit, from the store and back, while someone keeps sending /cook."""
    store = await SqliteStore.open(scratch / "state.sqlite3")
    async with World(store, Cookbook(library)) as world:
        count = stock_store(data, world.bot.index, scratch / "state.sqlite3")
        person, refitter = world.person("cook"), world.bot.taste.refitter

        async def reply_times(is_over) -> list[float]:
            times: list[float] = []
            while not is_over(times):
                await asyncio.sleep(0.05)
                start = time.perf_counter()
                await world.deliver(person.user, None, Said("/cook"))
                times.append((time.perf_counter() - start) * 1000)
            return times

        await person.says("I have rice, chicken, lemon", "/foryou")
        before = await reply_times(lambda times: len(times) == 200)
        await refitter.note_change()
        start, cpu = time.perf_counter(), os.times().children_user
        await world.wait(minutes=PERIOD_SECONDS / 60)
        refitting = asyncio.ensure_future(refitter.finish())
        during = await reply_times(lambda _times: refitting.done())
        seconds, cpu = time.perf_counter() - start, os.times().children_user - cpu
        report(f"Refit on {count:,} ratings", f"{seconds:.0f} s, {cpu:.0f} s of CPU", "about 60 s")
        for name, times in (("before", before), ("during", during)):
            figures = " / ".join(f"{ms:.0f}" for ms in np.percentile(times, [50, 99, 100]))
            report(f"  /cook {name} it: median / 99th percentile / worst", f"{figures} ms")
        crowd = await refitter.crowd()
        size = f"{len(crowd.ids):,} recipes, {len(crowd.to_bytes()) / 1e6:.1f} MB"
        report(f"  its model, with weight {crowd.weight:g}", size)
    await store.close()


def main(data: str, kept: str = "") -> None:
    with TemporaryDirectory() as scratch, threadpool_limits(1):
        library = liked_library(Path(data), Path(kept or scratch))
        likes = Likes(Path(data), library.open())
        report_content(likes)
        report_hit_rates(likes)
        asyncio.run(report_refit(Path(data), library, Path(scratch)))


if __name__ == "__main__":
    main(*sys.argv[1:])
