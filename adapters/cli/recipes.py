"""`pantrybot recipes ...`."""

import sys
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator

import msgspec

from adapters.cli.cookbook import library_of, progress
from adapters.settings import Settings
from adapters.terminal.text import printable
from search.index.identity import show_id
from search.recipe import Recipe
from search.sources.export import exported
from search.sources.files import RecipeFile


def add(settings: Settings, arguments: Namespace) -> None:
    files = [RecipeFile(path) for path in arguments.paths]
    replace = arguments.name is not None
    by_source: defaultdict[str, list[RecipeFile]] = defaultdict(list)
    for file in files:
        by_source[arguments.name if replace else file.stem].append(file)
    repeated: Counter[str] = Counter()
    batches = {name: _recipes(its_files) for name, its_files in by_source.items()}
    added = library_of(settings).add_all(batches, repeated, replace)

    for file in files:
        for description in file.skipped.descriptions():
            print(printable(f"{file.path.name}: {description}"))
    for reason, count in repeated.items():
        print(f"{count} {reason}")
    print(f"{added} added, {repeated.total() + sum(file.skipped.total for file in files)} skipped")


def _recipes(files: list[RecipeFile]) -> Iterator[Recipe]:
    for file in files:
        with progress(f"Reading {file.path.name}", file.size, "B") as advance:
            yield from file.recipes(advance)


def list_sources(settings: Settings, _arguments: Namespace) -> None:
    sources = library_of(settings).sources()
    width = max((len(source.name) for source in sources), default=0)
    for source in sources:
        print(f"{source.name:{width}}  {source.count} recipe{'s' * (source.count != 1)}")
    if not sources:
        print("No recipes. Use `pantrybot recipes add PATH` or `pantrybot recipes starter`.")


def remove(settings: Settings, arguments: Namespace) -> None:
    library_of(settings).remove(arguments.name)
    print(f"Removed {arguments.name}.")


def export(settings: Settings, arguments: Namespace) -> None:
    library = library_of(settings)
    sources = library.sources() if arguments.name is None else [library.source(arguments.name)]
    # All are opened first, as a writer may tidy them away during a long export.
    shelves = [(source, library.recipes(source)) for source in sources]
    analyst = library.analyst
    for source, recipes in shelves:
        with progress(f"Exporting {source.name}", source.count) as advance:
            for recipe_id, recipe in recipes:
                fields = exported(analyst.profile(recipe), show_id(recipe_id), source.name)
                sys.stdout.buffer.write(msgspec.json.encode(fields) + b"\n")
                advance(1)


def rebuild(settings: Settings, arguments: Namespace) -> None:
    library_of(settings).rebuild()
    list_sources(settings, arguments)


def restore_starter(settings: Settings, arguments: Namespace) -> None:
    library_of(settings).restore_starter()
    list_sources(settings, arguments)
