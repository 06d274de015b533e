"""Seconds from launch to the first dishes: `python -m benchmarks.startup`."""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

TARGET_SECONDS = 3
LAUNCHES = 7
MESSAGE = {"user": "u1", "text": "I have rice, chicken, lemon"}
COMMAND = [sys.executable, "-m", "adapters.cli"]


def environment_for(folder: Path) -> dict[str, str]:
    outside = {name: v for name, v in os.environ.items() if not name.startswith("PANTRYBOT_")}
    return outside | {
        "PANTRYBOT_DATA_DIR": str(folder.resolve()),
        "PANTRYBOT_MESSAGES_PER_MINUTE": "0",
        "PYTHONPATH": str(Path(__file__).parents[1]),
    }


def first_reply(folder: Path, **variables: str) -> float:
    """Runs in `folder`, away from any .env."""
    started = time.perf_counter()
    with subprocess.Popen(
        [*COMMAND, "chat", "--jsonl"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=folder,
        env=environment_for(folder) | variables,
        text=True,
    ) as bot:
        print(json.dumps(MESSAGE), file=bot.stdin, flush=True)
        answer = bot.stdout.readline()
        seconds = time.perf_counter() - started
    if not answer or not any(reply.get("recipes") for reply in json.loads(answer)["replies"]):
        sys.exit(f"The first reply offered no dishes: {answer!r}")
    return seconds


def in_new_folder(*, compiled: bool = True) -> float:
    with TemporaryDirectory() as folder:
        return first_reply(Path(folder), **({} if compiled else {"NUMBA_CACHE_DIR": folder}))


def main() -> None:
    with TemporaryDirectory() as folder:
        first_reply(Path(folder))
        launches = {"once set up": [first_reply(Path(folder)) for _ in range(LAUNCHES)]}
    launches["new data folder"] = [in_new_folder() for _ in range(LAUNCHES)]
    launches["new data folder, nothing compiled"] = [in_new_folder(compiled=False)]
    for case, seconds in launches.items():
        print(f"{case}: median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s")
    is_met = statistics.median(launches["once set up"]) <= TARGET_SECONDS
    print(f"target of {TARGET_SECONDS} s once set up: {'met' if is_met else 'missed'}")


if __name__ == "__main__":
    main()
