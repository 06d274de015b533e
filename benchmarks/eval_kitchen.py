"""Plans, and three weeks at home: `python -m benchmarks.eval_kitchen DATA_FOLDER [INDEX_FOLDER]`.

Both drive the bot by messages and buttons, on the web corpus.
"""

import asyncio
import random
import sys
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path
from statistics import mean

from adapters.storage.sqlite import SqliteStore
from benchmarks.eval_ranking import web_index
from bot.cookbook import Cookbook
from bot.stock import Stock
from search.foods.coverage import DEFAULT_STAPLES
from search.index.index import Index
from search.index.library import Library
from tests.doubles.chat import Answer, World

PANTRIES, PANTRY_SIZES = 100, (6, 12, 25)
# Seed 0 is for tuning.
REPORT_SEED = 1000
EVENINGS, HOUSEHOLDS, WEEKLY_FOODS = 21, 10, 12


def draw_pantry(index: Index, chance: random.Random, size: int) -> list[str]:
    """Up to three foods from each of several random recipes."""
    [segment], foods = index.segments, dict[str, None]()
    while len(foods) < size:
        profile = index.analyst.profile(segment.recipe(chance.randrange(len(segment))))
        names = [food.name for food in profile.foods if food.name not in DEFAULT_STAPLES]
        foods |= dict.fromkeys(chance.sample(names, min(len(names), 3)))
    return list(islice(foods, size))


def _tally(answer: Answer) -> tuple[int, int]:
    bought = {name for offer in answer.recipes for name in offer.missing}
    return len(bought), len({name for offer in answer.recipes for name in offer.uses})


async def compare_plans(world: World, seed: int) -> None:
    chance, rows = random.Random(seed), []
    for number in range(PANTRIES):
        person = world.person(f"Planner{number}")
        pantry = draw_pantry(world.bot.index, chance, PANTRY_SIZES[number % len(PANTRY_SIZES)])
        cooked = await person.says(f"/add {', '.join(pantry)}", "/cook")
        rows.append((*_tally(cooked), *_tally(await person.says("/plan 5"))))
    cook_buys, cook_uses, plan_buys, plan_uses = map(mean, zip(*rows, strict=True))
    print(f"Top five of /cook: {cook_buys:.2f} purchases, {cook_uses:.2f} pantry foods used")
    print(f"A five-dinner plan: {plan_buys:.2f} purchases, {plan_uses:.2f} pantry foods used")
    print(f"Fewer purchases: {1 - plan_buys / cook_buys:.1%} (target 30%)")
    met = mean(row[2] <= 0.7 * row[0] and row[3] >= row[1] for row in rows)
    print(f"Pantries that meet both conditions by themselves: {met:.0%}")


async def live_three_weeks(world: World, seed: int) -> tuple[int, int]:
    """How many different first suggestions there were, and how many used expired food."""
    chance, index = random.Random(seed), world.bot.index
    person = world.person(f"Cook{seed}")
    # A household buys much the same every week, which is the hard case for variety.
    usual = draw_pantry(index, chance, WEEKLY_FOODS)
    firsts, spoiled = Counter[str](), 0
    for evening in range(EVENINGS):
        if evening % 7 == 0:
            await person.says(f"bought {', '.join(usual + draw_pantry(index, chance, 3))}")
        first = (await person.says("/cook")).recipes[0]
        firsts[first.title.lower()] += 1
        stock = Stock(await world.kitchen(person.user), index.lexicon, world.today)
        spoiled += not set(stock.usable()).issuperset(first.uses)
        if evening % 2 == 0:
            await person.presses("1")
            await person.presses("Cooked it")
        await world.wait(days=1)
    return len(firsts), spoiled


async def main(data: Path, index_folder: Path | None = None, seed: int = REPORT_SEED) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        web_index(data, folder := index_folder or Path(scratch))
        store = await SqliteStore.open(Path(scratch) / "state.sqlite3")
        async with World(store, Cookbook(Library(folder))) as world:
            await compare_plans(world, seed)
            weeks = [await live_three_weeks(world, seed + n) for n in range(HOUSEHOLDS)]
        await store.close()
    different, spoiled = zip(*weeks, strict=True)
    print(f"Different first suggestions in {EVENINGS} evenings: {sorted(different)} (target 15)")
    print(f"First suggestions that rely on expired food: {sum(spoiled)} (target 0)")


if __name__ == "__main__":
    asyncio.run(main(*map(Path, sys.argv[1:])))
