"""Builds a data folder as an operator would, and records what that took."""

import json
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.startup import COMMAND, environment_for
from search.index.library import Library

_RECORD = "build.json"


class Build(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    # Of the command and its workers together.
    peak_megabytes: float


def built(corpus: Path, folder: Path, stamp: str) -> Build:
    """Builds `folder`, unless an earlier run has and its index bears the current `stamp`."""
    record = folder / _RECORD
    if not record.exists() or any(source.stamp != stamp for source in Library(folder).sources()):
        folder.mkdir(parents=True, exist_ok=True)
        build = _measured(folder, "recipes", "add", str(corpus.resolve()), "--name", corpus.stem)
        record.write_text(json.dumps(build))
    return Build(*json.loads(record.read_text()))


def _measured(folder: Path, *arguments: str) -> Build:
    started, cpu_before, peak = time.perf_counter(), _children_cpu(), 0
    command = [*COMMAND, *arguments]
    with subprocess.Popen(command, cwd=folder, env=environment_for(folder)) as build:
        while build.poll() is None:
            with suppress(psutil.Error):
                parent = psutil.Process(build.pid)
                family = [parent, *parent.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in family))
            time.sleep(0.2)
    if build.returncode:
        raise SystemExit(f"The build in {folder} failed.")
    return Build(time.perf_counter() - started, _children_cpu() - cpu_before, peak / 1e6)


def _children_cpu() -> float:
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system
