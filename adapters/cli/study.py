"""`pantrybot recipes topics` and `pantrybot recipes report`."""

import logging
import os
import sys
import warnings
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

from adapters.cli.cookbook import library_of, progress
from adapters.errors import StartError
from adapters.settings import Settings
from adapters.terminal.text import printable
from search.index.library import Library
from search.recipe import Recipe
from search.study.comparison import HEADINGS, Comparison, compare
from search.study.embedding import MODEL
from search.study.errors import MissingExtraError, StudyError
from search.study.fitting import fit, saved_fit
from search.study.methods import METHODS, Setup
from search.study.page import render
from search.study.sample import document, draw
from search.study.storage import Storage, write_whole
from search.study.survey import survey

_SEEDS = range(2**32)
_NAMED_TOPICS = 8


def topics(settings: Settings, arguments: Namespace) -> None:
    chosen = _chosen_methods(arguments.methods)
    if arguments.sample < 1:
        raise StartError("--sample is a number of recipes, 1 or more.")
    if arguments.seed not in _SEEDS:
        raise StartError(f"--seed is a number from 0 to {_SEEDS[-1]}.")
    library, storage = library_of(settings), Storage(settings.data_dir)
    total = _count(library)
    sample = draw(_every_recipe(library), arguments.sample, arguments.seed)
    analyst, documents = library.analyst, []
    with progress("Finding foods", len(sample)) as advance:
        for recipe in sample:
            documents.append(document(recipe, analyst))
            advance(1)
    setup = Setup(documents, arguments.seed, arguments.model or MODEL, analyst, storage)
    print(f"A sample of {len(sample):,} of {total:,} recipes, with seed {setup.seed}.")

    with _running():
        if not _fit_all(chosen or list(METHODS), setup, reuse=not chosen):
            raise StartError("No method ran.")
        comparison = compare(setup, total)
        comparison.save(storage)
    _show(comparison, settings.data_dir / "anchors.toml")


def report(settings: Settings, arguments: Namespace) -> None:
    output: Path = arguments.output
    if output.is_dir() or not output.parent.is_dir():
        raise StartError(f"Cannot write {output}. Give --output a file in a folder that exists.")
    with _running():
        try:
            from search.study.charts import draw_all  # noqa: PLC0415 - needs the extra
        except ModuleNotFoundError as error:
            raise StartError(f"No report: {MissingExtraError()}") from error
        library = library_of(settings)
        _count(library)
        surveyed = survey(_every_recipe(library), library.analyst)
        comparison = Comparison.saved(Storage(settings.data_dir))
        write_whole(output, render(surveyed, comparison, draw_all(surveyed, comparison)).encode())
    print(f"Wrote {output}.")


def _chosen_methods(listed: str | None) -> list[str]:
    names = (listed or "").lower().replace(",", " ").split()
    for name in names:
        if not any(name in (method, _family(method)) for method in METHODS):
            raise StartError(f"There is no method {name!r}. Choose from: {', '.join(METHODS)}.")
    # "top2vec" stands for both of its kinds, while "corex" is a method itself.
    families = set(names) - set(METHODS)
    return [method for method in METHODS if method in names or _family(method) in families]


def _family(method: str) -> str:
    return method.partition("-")[0]


def _count(library: Library) -> int:
    if total := sum(source.count for source in library.sources()):
        return total
    raise StartError("No recipes. Use `pantrybot recipes add PATH` or `pantrybot recipes starter`.")


def _every_recipe(library: Library) -> Iterator[tuple[int, Recipe]]:
    # All are opened first, as a writer may tidy them away during a long pass.
    shelves = [(source, library.recipes(source)) for source in library.sources()]
    for source, recipes in shelves:
        with progress(f"Reading {source.name}", source.count) as advance:
            for pair in recipes:
                yield pair
                advance(1)


@contextmanager
def _running() -> Iterator[None]:
    """Keeps the libraries' warnings and retries for the debug log level."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    with warnings.catch_warnings():
        if not logging.root.isEnabledFor(logging.DEBUG):
            warnings.simplefilter("ignore")
            logging.disable(logging.WARNING)
        try:
            yield
        except StudyError as error:
            raise StartError(str(error)) from error
        finally:
            logging.disable(logging.NOTSET)


def _fit_all(names: list[str], setup: Setup, reuse: bool) -> bool:
    """Whether any has a result."""
    any_ran, lacking = False, []
    for name in names:
        title = METHODS[name].title
        try:
            if reuse and saved_fit(name, setup):
                print(f"{title}: kept from an earlier run.", flush=True)
            else:
                with _status(f"{title}: running..."):
                    seconds = fit(name, setup).seconds
                print(f"{title}: done in {seconds.wall:.0f} s.", flush=True)
            any_ran = True
        except MissingExtraError:
            lacking.append(name)
        except StudyError as error:
            print(printable(" ".join(f"Skipped {name}: {error}".split())), flush=True)
    if lacking:
        print(f"Skipped {', '.join(lacking)}: {MissingExtraError()}")
    return any_ran


@contextmanager
def _status(text: str) -> Iterator[None]:
    """Shown only on a terminal."""
    with tqdm(desc=text, bar_format="{desc}", leave=False, disable=None):
        yield


def _show(comparison: Comparison, anchors: Path) -> None:
    rows = [list(HEADINGS), *(result.cells for result in comparison.results)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print()
    for method, *figures in rows:
        print(method.ljust(widths[0]), *map(str.rjust, figures, widths[1:], strict=True), sep="  ")
    print(
        "\nConcentration is the median topic's; Random is that of random groups of the same sizes."
    )
    print("Lower is tighter, and a Ratio of 1 is chance. For NPMI and Tags, higher is better.")
    print("\nThe largest topics (`pantrybot recipes report` lists them all):")
    for result in comparison.results:
        largest = (f"{topic.name} ({topic.size})" for topic in result.topics[:_NAMED_TOPICS])
        print(printable(f"  {result.method}: {', '.join(largest)}"))
    if comparison.gaps:
        print(f"\n# No category covers these clusters. To make one a category, add it to {anchors}")
        for gap in comparison.gaps:
            print(f"\n{printable(gap.entry)}")
    else:
        print("\nNo well-named cluster lacks a category.")
