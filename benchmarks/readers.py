"""Each reader at a usual size and at ten times it: `python -m benchmarks.readers`."""

import sys
import time
import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory

from search.sources.files import RecipeFile
from tests.sources import samples

USUAL = 400
# Ten times the input, with room for noise.
MOST_GROWTH = 15
_RUNS = 3


def count(path: Path) -> int:
    return sum(1 for _ in RecipeFile(path).recipes())


def measured(path: Path, size: int) -> tuple[float, float]:
    """The least CPU seconds of a few runs, and the peak megabytes that Python allocated."""
    path.write_bytes(samples.WRITERS[path.name](samples.dishes(size)))
    seconds = []
    for _ in range(_RUNS):
        started = time.process_time()
        if count(path) != size:
            sys.exit(f"{path.name} did not come in whole")
        seconds.append(time.process_time() - started)
    tracemalloc.start()
    count(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return min(seconds), peak / 1e6


def main() -> None:
    print(f"| File | {USUAL} recipes | {USUAL * 10:,} recipes |\n|---|---|---|")
    too_steep = []
    with TemporaryDirectory() as folder:
        for name in samples.WRITERS:
            usual, large = (measured(Path(folder, name), size) for size in (USUAL, USUAL * 10))
            cells = (
                f"{seconds:.2f} s, {megabytes:.1f} MB" for seconds, megabytes in (usual, large)
            )
            print(f"| {name} | {' | '.join(cells)} |", flush=True)
            if any(big > MOST_GROWTH * small for small, big in zip(usual, large, strict=True)):
                too_steep.append(name)
    print(f"Growing faster than the input: {', '.join(too_steep) or 'none'}")


if __name__ == "__main__":
    main()
