"""`pantrybot recipes ...`."""

import sys
from argparse import Namespace
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import msgspec

from adapters.cli.cookbook import library_of, progress
from adapters.settings import Settings
from adapters.terminal.text import printable
from search.index.identity import show_id
from search.index.library import Library, LibraryError, Source
from search.labels.profile import Profile
from search.recipe import Recipe
from search.sources import hub, wikibooks
from search.sources.export import as_schema_org, exported, write_cookbook
from search.sources.files import RecipeFile
from search.sources.unread import Unread


def add(settings: Settings, arguments: Namespace) -> None:
    replace = arguments.name is not None
    by_source: defaultdict[str, list[RecipeFile]] = defaultdict(list)
    for file in map(RecipeFile, arguments.paths):
        by_source[arguments.name if replace else file.stem].append(file)
    _add(library_of(settings), by_source, replace)


def fetch(settings: Settings, _arguments: Namespace) -> None:
    add_download(library_of(settings), hub.WIKIBOOKS)


def add_download(library: Library, download: hub.Download, endpoint: str | None = None) -> None:
    with TemporaryDirectory() as folder:
        file = RecipeFile(hub.fetched(download, Path(folder), endpoint))
        print(f"Downloaded recipes by {wikibooks.CREDIT}.")
        _add(library, {"wikibooks": [file]}, replace=True)


def _add(library: Library, by_source: Mapping[str, list[RecipeFile]], replace: bool) -> None:
    repeated: Counter[str] = Counter()
    unread = Unread()
    batches = {name: unread.watching(_recipes(files)) for name, files in by_source.items()}
    added = library.add_all(batches, repeated, replace)

    for line in unread.report(library.analyst.lines) if added else ():
        print(printable(line))
    files = [file for its_files in by_source.values() for file in its_files]
    for file in files:
        for description in file.skipped.descriptions():
            print(printable(f"{file.path.name or file.stem}: {description}"))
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
    profiles = _profiles(library, sources)
    path: Path | None = arguments.output
    ending = path.suffix.lower() if path else ""
    if ending == ".zip" and arguments.format != "schema-org":
        raise LibraryError("A zip is for other apps: add --format schema-org.")
    with _output(path) as file:
        if arguments.format == "jsonl":
            file.writelines(msgspec.json.encode(exported(*each)) + b"\n" for each in profiles)
            return
        recipes = (as_schema_org(profile, recipe_id) for profile, recipe_id, _ in profiles)
        if ending == ".zip":
            write_cookbook(recipes, file)
            return
        # One a line, so that an array of any size is written, and can be read, as a stream.
        file.write(b"[")
        file.writelines(
            b"," * bool(n) + b"\n" + msgspec.json.encode(r) for n, r in enumerate(recipes)
        )
        file.write(b"\n]\n")


def _profiles(library: Library, sources: list[Source]) -> Iterator[tuple[Profile, str, str]]:
    # All are opened first, as a writer may tidy them away during a long export.
    shelves = [(source, library.recipes(source)) for source in sources]
    analyst = library.analyst
    for source, recipes in shelves:
        with progress(f"Exporting {source.name}", source.count) as advance:
            for recipe_id, recipe in recipes:
                yield analyst.profile(recipe), show_id(recipe_id), source.name
                advance(1)


@contextmanager
def _output(path: Path | None) -> Iterator[IO[bytes]]:
    """An earlier export is replaced only by a whole one."""
    if path is None:
        yield sys.stdout.buffer
        return
    try:
        if path.exists() and not path.is_file():
            with path.open("wb") as device:
                yield device
            return
        target = path.resolve()
        with TemporaryDirectory(dir=target.parent, prefix=".") as folder:
            with (draft := Path(folder, target.name)).open("wb") as file:
                yield file
            draft.replace(target)
    except OSError as error:
        raise LibraryError(f"Cannot write {path}: {error.strerror or error}.") from error


def rebuild(settings: Settings, arguments: Namespace) -> None:
    library_of(settings).rebuild()
    list_sources(settings, arguments)


def restore_starter(settings: Settings, arguments: Namespace) -> None:
    library_of(settings).restore_starter()
    list_sources(settings, arguments)
