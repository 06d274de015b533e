"""How good the top five are: `python -m benchmarks.eval_ranking DATA_FOLDER [INDEX_FOLDER]`.

INDEX_FOLDER keeps the web corpus's index between runs.
"""

import random
import string
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np
from rank_bm25 import BM25Okapi

from benchmarks.eval_corpora import LABELS, csv_rows, digest, report, share
from benchmarks.food_lists import FoodLists
from search.foods.lexicon import Food
from search.index.index import Index
from search.index.library import Library
from search.index.query import Hit
from search.index.titles import telling_words
from search.sources import starter
from search.sources.files import RecipeFile

TOP = 5
# By the size of a pantry, how many of its foods a good answer uses.
LEAST_USED = {3: 2, 6: 3, 12: 4, 25: 5}
MOST_MISSING = 2
PANTRIES_PER_SIZE = TITLES = 300
# Lower seeds are for tuning.
REPORT_SEED = 2
OURS, CEILING = "pantrybot", "ceiling"


def web_index(data: Path, folder: Path) -> Index:
    library = Library(folder)
    if [source.name for source in library.sources()] == [starter.NAME]:
        library.remove(starter.NAME)
        recipes = RecipeFile(data / "recipes" / "web.jsonl.gz").recipes(lambda _size: None)
        library.add("web", recipes, Counter())
    return library.open()


def good_answer_rates(index: Index, seed: int) -> dict[str, dict[int, float]]:
    """By rule and pantry size. A kind, a yield or a swap earns nothing here."""
    lists, chance = FoodLists(index), random.Random(seed)
    bm25, by_food = BM25Okapi(lists.names()), lists.matrix.tocsc()
    # Every count is 1, so a score is its foods' idf times what one food scores in that recipe.
    per_idf = (bm25.k1 + 1) / (1 + bm25.k1 * (1 - bm25.b + bm25.b * lists.lengths / bm25.avgdl))
    ties = np.random.default_rng(seed).random(len(lists)) * 1e-6
    rates: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for size, least in LEAST_USED.items():
        for _ in range(PANTRIES_PER_SIZE):
            pantry = lists.pantry(size, chance)
            held = by_food[:, [food.number for food in pantry]]
            used = held @ np.ones(size)
            missing = lists.lengths - used
            is_good = (used >= least) & (missing <= MOST_MISSING)
            scores = {
                "BM25": held @ np.array([bm25.idf[food.name] for food in pantry]) * per_idf,
                "fewest missing": np.where(used, used - 100 * missing, -np.inf),
                "most used": 100 * used - missing,
                CEILING: is_good,
            }
            tops = {rule: np.argpartition(-(s + ties), TOP)[:TOP] for rule, s in scores.items()}
            hits = index.search(lists.query(pantry), TOP)
            tops[OURS] = [index.locate(hit.id)[1] for hit in hits]
            for rule, rows in tops.items():
                rates[rule][size] += is_good[rows].sum() / TOP / PANTRIES_PER_SIZE
    return rates


def report_good_answers(index: Index, seed: int) -> None:
    means = {}
    for rule, by_size in good_answer_rates(index, seed).items():
        means[rule] = fmean(by_size.values())
        each = ", ".join(f"{rate:.2f}" for rate in by_size.values())
        report(f"Good answers, {rule} ({each})", f"{means[rule]:.3f}")
    best = max(rate for rule, rate in means.items() if rule not in (OURS, CEILING))
    report("Good answers, against the best other rule", f"{means[OURS] / best:.2f}x", "2x")


def everyday_answers(index: Index, part: str) -> Iterator[tuple[str, list[Hit]]]:
    lists = FoodLists(index)
    for line in (LABELS / f"pantries_{part}.txt").read_text(encoding="utf-8").splitlines():
        pantry: list[Food] = [index.lexicon[name] for name in line.split(", ")]
        yield line, index.search(lists.query(pantry), TOP)


def verdict_key(pantry: str, hit: Hit) -> tuple[str, str]:
    return digest(pantry), digest("\n".join([hit.title, *hit.recipe.ingredients]))


def report_verdicts(index: Index) -> None:
    """A change to the lexicon or the ranking brings answers that have no verdict yet."""
    rows = csv_rows(LABELS / "ranking_verdicts.csv")
    verdicts = {(row["pantry"], row["recipe"]): row["verdict"] for row in rows}
    found = Counter(
        verdicts.get(verdict_key(pantry, hit), "unlabelled")
        for pantry, hits in everyday_answers(index, "report")
        for hit in hits
    )
    unlabelled = found.pop("unlabelled", 0)
    report("Sensible, distinct meals (model-labelled)", share(found["good"], found.total()), "90%")
    report("  answers with no verdict", str(unlabelled))


def mistyped(title: str, chance: random.Random) -> str:
    """With a letter dropped, doubled, replaced or transposed in one of its longer words."""
    words = title.split()
    which = chance.choice([at for at, word in enumerate(words) if len(word) > 4])
    word = words[which]
    at = chance.randrange(1, len(word) - 1)
    slips = ["", word[at] * 2, chance.choice(string.ascii_lowercase)]
    typos = [word[:at] + slip + word[at + 1 :] for slip in slips]
    words[which] = chance.choice([*typos, word[:at] + word[at + 1] + word[at] + word[at + 2 :]])
    return " ".join(words)


def title_trials(index: Index, seed: int) -> Iterator[tuple[str, str]]:
    """Titles of up to four words, as people would type them, each with a mistyped copy."""
    segment, chance = max(index.segments, key=len), random.Random(seed)
    while True:
        title = segment.recipes[chance.randrange(len(segment))].title.lower()
        words = title.split()
        if len(words) <= 4 and all(map(str.isalpha, words)) and max(map(len, words)) > 4:
            yield title, mistyped(title, chance)


def report_finding(index: Index, seed: int) -> None:
    query, found = FoodLists(index).query([]), Counter[str]()
    for _, (title, typo) in zip(range(TITLES), title_trials(index, seed), strict=False):
        for case, typed in (("as written", title), ("with a typo", typo)):
            titles = [telling_words(hit.title) for hit in index.find(typed, query, TOP)]
            found[case] += telling_words(title) in titles
    for case, count in found.items():
        report(f"/find has the title in its top five, {case}", share(count, TITLES))


def main(data: str, kept: str = "") -> None:
    with TemporaryDirectory() as scratch:
        index = web_index(Path(data), Path(kept or scratch))
        report_good_answers(index, REPORT_SEED)
        report_finding(index, REPORT_SEED)
        report_verdicts(index)


if __name__ == "__main__":
    main(*sys.argv[1:])
