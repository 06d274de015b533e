"""Breaks real bots in mid-traffic, and compares the store with the clients' ledgers. Linux only."""

import argparse
import asyncio
import sys
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.faults import scenarios
from benchmarks.faults.hostile import hostile
from benchmarks.faults.processes import use_cookbook
from benchmarks.faults.world import World, world_in

_MOST_SHOWN = 10


class Scenario(NamedTuple):
    play: Callable[[World, int], Awaitable[None]]
    size: int
    short_size: int
    redis_nodes: int = 0
    replicas: int = 0


SCENARIOS = {
    "kill-sqlite": Scenario(scenarios.kill_bot, 200, 4),
    "kill-redis": Scenario(scenarios.kill_bot, 200, 4, redis_nodes=1),
    "redis-restart": Scenario(scenarios.kill_redis, 20, 1, redis_nodes=1),
    "disk-sqlite": Scenario(scenarios.fill_disk, 5, 1),
    "disk-redis": Scenario(scenarios.fill_disk, 5, 1, redis_nodes=1),
    "platforms": Scenario(scenarios.upset_platforms, 15, 1),
    "replicas": Scenario(scenarios.replicas, 20, 1, redis_nodes=1, replicas=2),
    "cluster": Scenario(scenarios.replicas, 20, 1, redis_nodes=3, replicas=2),
    "hostile": Scenario(hostile, 10_000, 300),
}


async def passes(name: str, arguments: argparse.Namespace) -> bool:
    scenario, started = SCENARIOS[name], time.monotonic()
    play, disk = scenario.play, None
    if play is scenarios.fill_disk and (disk := arguments.small_disk):
        play = partial(play, small_disk=disk)
    with TemporaryDirectory(dir=disk) as folder:
        layout = scenario.redis_nodes, scenario.replicas
        async with world_in(Path(folder), arguments.seed, *layout) as world:
            await play(world, scenario.short_size if arguments.short else scenario.size)
    verdict = f"FAILED {len(world.failures)} times" if world.failures else "passed"
    counts = ", ".join(f"{count:,} {what}" for what, count in world.counts.items())
    print(f"{name}: {verdict} in {time.monotonic() - started:.0f} s; {counts}", flush=True)
    for failure in list(dict.fromkeys(world.failures))[:_MOST_SHOWN]:
        print(f"  {failure}", flush=True)
    return not world.failures


async def all_pass(arguments: argparse.Namespace) -> bool:
    names = arguments.names or SCENARIOS
    if arguments.short:
        # Short ones mostly wait for a restart.
        return all(await asyncio.gather(*(passes(name, arguments) for name in names)))
    return all([await passes(name, arguments) for name in names])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.faults", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SCENARIO", help=", ".join(SCENARIOS))
    parser.add_argument("--short", action="store_true", help="a few faults of each kind")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--small-disk",
        type=Path,
        metavar="FOLDER",
        help="a small file system to fill; without it, a file size limit makes writes fail",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - SCENARIOS.keys():
        parser.error(f"no such scenario: {', '.join(unknown)}")
    with TemporaryDirectory() as folder:
        use_cookbook(Path(folder))
        sys.exit(not asyncio.run(all_pass(arguments)))


if __name__ == "__main__":
    main()
