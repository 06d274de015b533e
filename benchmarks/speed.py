"""Speed and memory at three sizes: `python -m benchmarks.speed DATA_FOLDER`. See docs/speed.md."""

import gc
import random
from argparse import ArgumentParser
from pathlib import Path
from statistics import median
from tempfile import gettempdir

import numpy as np

from benchmarks import speed_engines, speed_messages, speed_plot
from benchmarks.corpus import RECIPENLG_SIZE, write_corpora
from benchmarks.eval_corpora import report
from benchmarks.food_lists import FoodLists
from benchmarks.speed_build import built
from benchmarks.speed_engines import BM25S, OURS, Engine
from benchmarks.speed_messages import BRIDGE, COOK, MANY_SEARCHES, PEER, USUAL_SIZE
from benchmarks.startup import LAUNCHES, first_reply
from search.index.library import Library

PLOT = Path(__file__).parents[1] / "docs" / "speed.png"
STEPS = ("build", "retrieval", "messages", "launch")
# Within the work folder.
STARTER, WEB, TENTH, FULL = "starter", "web", "tenth", "data"


def report_builds(data: Path, work: Path, recipes: int) -> None:
    corpora = {TENTH: work / "tenth.csv", FULL: work / "corpus.csv"}
    write_corpora(data, {corpora[TENTH]: recipes // 10, corpora[FULL]: recipes})
    starter = Library(work / STARTER)
    starter.open()
    stamp, cpu_per_recipe = starter.sources()[0].stamp, {}
    for name, corpus in ({WEB: data / "recipes" / "web.jsonl.gz"} | corpora).items():
        build = built(corpus, work / name, stamp)
        size = sum(source.count for source in Library(work / name).sources())
        cpu_per_recipe[name] = build.cpu_seconds / size
        taken = f"{build.wall_seconds:,.0f} s, {build.cpu_seconds:,.0f} CPU s"
        report(f"Build of {size:,} recipes", taken, "20 min on two cores" * (name == FULL))
        report("  peak memory", f"{build.peak_megabytes:,.0f} MB", "4,000 MB" * (name == FULL))
    growth = cpu_per_recipe[FULL] / cpu_per_recipe[TENTH]
    report("CPU time a recipe, against a tenth of the size", f"{growth:.2f}x", "1x")


def report_retrieval(engines: dict[str, Engine], lists: FoodLists, chance: random.Random) -> None:
    plotted = {}
    for (size, filtered), times in speed_engines.time_retrieval(engines, lists, chance).items():
        medians = {name: median(times[name]) for name in engines if name in times}
        lead = f"{medians[BM25S] / medians[OURS]:.1f}x bm25s"
        report(f"Retrieval, {size} foods{', filtered' * filtered}", lead, "2x")
        for name, taken in medians.items():
            report(f"  {name}", f"{taken:,.2f} ms")
        if not filtered:
            plotted[size] = medians
    speed_plot.draw(plotted, len(lists), PLOT)


def report_messages(folder: Path, chance: random.Random, peer: Engine | None = None) -> None:
    index = Library(folder).open()
    lists = FoodLists(index)
    for channel in speed_messages.CHANNELS:
        its_peer = peer if channel == BRIDGE else None
        times, memory = speed_messages.time_messages(channel, folder, lists, chance, its_peer)
        report(f"{channel}, {index.size:,} recipes, {USUAL_SIZE} foods", "median")
        for message in [*speed_messages.MESSAGES, *[PEER] * bool(its_peer)]:
            report(f"  {message}", f"{median(times[message, USUAL_SIZE]):.1f} ms")
        if channel == BRIDGE:
            usual = median(times[COOK, USUAL_SIZE])
            for left_out in ((), MANY_SEARCHES):
                kept = [ms for (name, _), ms in times.items() if name not in (PEER, *left_out)]
                slow = np.percentile(np.concatenate(kept), 99)
                which = f"without {' and '.join(left_out)}" if left_out else "3 to 300 foods"
                figure = f"{slow:.1f} ms, {slow / usual:.1f}x {COOK}"
                report(f"  99th percentile, {which}", figure, "10x")
            report("  private memory", f"{memory:.0f} MB", "500 MB")


def report_launches(work: Path) -> None:
    pairs = [[first_reply(work / name) for name in (STARTER, FULL)] for _ in range(LAUNCHES)]
    small, large = np.median(pairs, axis=0)
    report("Launch to first reply, starter cookbook", f"{small:.2f} s")
    report("Launch to first reply, full size", f"{large:.2f} s, {large / small:.2f}x", "1.5x")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "--work",
        type=Path,
        default=Path(gettempdir()) / "pantrybot-bench",
        help="keeps the corpora and their indexes between runs (default: %(default)s)",
    )
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    parser.add_argument("--recipes", type=int, default=RECIPENLG_SIZE, help="for a new corpus")
    arguments = parser.parse_args()
    work, steps, chance = arguments.work.resolve(), arguments.steps, random.Random()
    work.mkdir(parents=True, exist_ok=True)
    if "build" in steps or not all((work / name).exists() for name in (STARTER, WEB, FULL)):
        report_builds(arguments.data, work, arguments.recipes)
    peer = None
    if "retrieval" in steps:
        index = Library(work / FULL).open()
        engines = speed_engines.engines(index, lists := FoodLists(index))
        # Or each collection would walk the peers' millions of objects.
        gc.freeze()
        report_retrieval(engines, lists, chance)
        peer = engines[BM25S]
    if "messages" in steps:
        for name in (STARTER, WEB, FULL):
            report_messages(work / name, chance, peer if name == FULL else None)
    if "launch" in steps:
        report_launches(work)


if __name__ == "__main__":
    main()
