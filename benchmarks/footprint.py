"""Does it fit a Raspberry Pi? `python -m benchmarks.footprint [--wheels] RECIPE_FILE`."""

import json
import subprocess
import sys
import time
from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import psutil

from benchmarks.startup import COMMAND, environment_for

TARGET_MB = 500
MESSAGES = (
    "I have rice, chiken, lemon, 6 eggs, milk until Friday, onions, flour and butter",
    "/category soup",
    "/find chocolate cake",
    "/plan",
    "/list 2 leeks",
    "/pair lemon",
    "/swap butter",
    "/foryou",
    "/import Toast\nIngredients\n2 slices bread\n1 tbsp butter\nDirections\nToast and butter it.",
    "/cook",
    "/export",
)
# `pantrybot run` holds these as well as all that the bridge does.
WITH_PLATFORMS = [
    sys.executable,
    "-c",
    "import sys, adapters.cli.run, adapters.telegram.runner, adapters.discord.runner;"
    "sys.exit(adapters.cli.main())",
]
# The image's Debian 12 has glibc 2.36.
ARM_PLATFORM = "aarch64-manylinux_2_36"
# Published only as source, which is one Python file and needs no compiler.
PURE_PYTHON = "jstyleson"


def peak_mb(command: list[str], folder: Path, typed: str = "") -> tuple[float, str]:
    """Resident memory of the process and its children together, and what it printed."""
    environment = environment_for(folder) | {"NUMBA_CACHE_DIR": str(folder / "numba")}
    with TemporaryFile("w+") as given, TemporaryFile("w+") as printed:
        given.write(typed)
        given.seek(0)
        process = psutil.Popen(command, stdin=given, stdout=printed, cwd=folder, env=environment)
        peak = 0
        while process.poll() is None:
            with suppress(psutil.Error, OSError):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(map(_high_water_mark, family)))
            time.sleep(0.02)
        if process.returncode:
            sys.exit(f"{command[-2:]} failed.")
        printed.seek(0)
        return peak / 1e6, printed.read()


def _high_water_mark(process: psutil.Process) -> int:
    """Linux keeps the peak, so none is missed between two samples."""
    status = Path(f"/proc/{process.pid}/status")
    for line in status.read_text().splitlines() if status.exists() else ():
        if line.startswith("VmHWM:"):
            return int(line.split()[1]) * 1024
    return process.memory_info().rss


def memory(recipes: Path) -> bool:
    lines = "".join(json.dumps({"user": "u1", "text": text}) + "\n" for text in MESSAGES)
    with TemporaryDirectory() as name:
        folder, peaks = Path(name), {}
        add = [*COMMAND, "recipes", "add", str(recipes.resolve())]
        peaks["recipes add"], added = peak_mb(add, folder)
        print(added.splitlines()[-1])
        for case in ("serving, nothing compiled", "serving, once compiled"):
            peaks[case], answers = peak_mb([*WITH_PLATFORMS, "chat", "--jsonl"], folder, lines)
            if not any(r.get("recipes") for r in json.loads(answers.splitlines()[0])["replies"]):
                sys.exit("The first reply offered no dishes.")
        peaks["backup"], _ = peak_mb([*COMMAND, "backup", "backup.tar.gz"], folder)
    for case, megabytes in peaks.items():
        print(f"{case}: {megabytes:.0f} MB")
    is_met = max(peaks.values()) < TARGET_MB
    print(f"target of {TARGET_MB} MB: {'met' if is_met else 'missed'}")
    return is_met


def arm_wheels() -> bool:
    """Has uv resolve the pinned core dependencies from wheels alone. It needs the package index."""
    options = ["--python-version", "3.14", "--python-platform", ARM_PLATFORM, "--quiet"]
    options += [
        "--only-binary",
        ":all:",
        "--no-binary",
        PURE_PYTHON,
        "--no-header",
        "--no-annotate",
    ]
    resolved = subprocess.run(
        ["uv", "pip", "compile", "pyproject.toml", "--constraint", "constraints.txt", *options],
        cwd=Path(__file__).parents[1],
        stdout=subprocess.PIPE,
        text=True,
    )
    if not resolved.returncode:
        count = resolved.stdout.count("==")
        print(f"of {count} core packages, all but {PURE_PYTHON} have a wheel for {ARM_PLATFORM}")
    return not resolved.returncode


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("recipes", nargs="?", type=Path, help="about 1,000 recipes")
    parser.add_argument("--wheels", action="store_true", help="check for 64-bit Arm wheels")
    arguments = parser.parse_args()
    if not (arguments.recipes or arguments.wheels):
        parser.error("give a recipe file, --wheels, or both")
    results = [arm_wheels()] if arguments.wheels else []
    results += [memory(arguments.recipes)] if arguments.recipes else []
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
