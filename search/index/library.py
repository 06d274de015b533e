"""The recipes in the data folder. One manifest, replaced atomically, lists the sources.

Every other file is written once, in a folder of its own, before the manifest names it. So a build
that dies changes nothing, and whatever the manifest does not name is litter for the next writer.
"""

import hashlib
import os
import shutil
import uuid
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from filelock import FileLock, Timeout

from search.foods.lexicon import Lexicon
from search.index import build
from search.index.identity import Ids, claimed_id, content_id, settle_ids
from search.index.index import Index
from search.index.segment import Segment, map_arrays
from search.index.shelf import Shelf, write_shelf
from search.index.titles import Titles
from search.labels.profile import Analyst
from search.recipe import Recipe
from search.sources import starter

FORMAT = 1
ALREADY_THERE = "already in the cookbook"

# Given what is being done and to how many recipes, yields a function that advances it.
Progress = Callable[[str, int], AbstractContextManager[Callable[[int], object]]]


class LibraryError(Exception):
    """The message says what is wrong and what to do."""


class Source(msgspec.Struct, frozen=True):
    name: str
    count: int
    # The folders of its recipes and of what is derived from them.
    shelf: str
    derived: str = ""
    # Of the lexicon and code that derived it.
    stamp: str = ""
    # Set for the built-in cookbook, which follows upgrades.
    starter_version: str = ""


class Manifest(msgspec.Struct):
    format: int
    sources: list[Source] = []


@cache
def _code_version() -> str:
    """Any change to what labels a recipe counts, so no release can forget to say so."""
    root = Path(__file__).parents[1]
    paths = [*root.glob("foods/*.py"), *root.glob("labels/*.*")]
    paths += [root / "index" / f"{name}.py" for name in ("columns", "segment", "rowsets", "titles")]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(paths))).hexdigest()[:16]


def _no_progress(_doing: str, _total: int) -> AbstractContextManager[Callable[[int], object]]:
    return nullcontext(lambda _count: None)


class Library:
    def __init__(self, data_dir: Path, progress: Progress = _no_progress) -> None:
        self.folder = data_dir / "recipes"
        self.own_foods = data_dir / "foods.toml"
        self._manifest = self.folder / "manifest.json"
        self._progress = progress
        self._loaded: tuple[object, Analyst] | None = None

    def fingerprint(self) -> tuple[object, object]:
        """Changes whenever `open` would give something new."""
        return _file_version(self._manifest), _file_version(self.own_foods)

    @property
    def analyst(self) -> Analyst:
        version = _file_version(self.own_foods)
        if not self._loaded or self._loaded[0] != version:
            self._loaded = version, Analyst(Lexicon.load(self.own_foods))
        return self._loaded[1]

    def sources(self) -> list[Source]:
        """The sources as they stand; the first call on a new folder adds the starter cookbook."""
        if not self._manifest.exists():
            with self._writing():
                pass
        return self._read()

    def open(self) -> Index:
        """Rebuilds first whatever an upgrade or the operator's foods have outdated."""
        while True:
            before, analyst, sources = self.fingerprint(), self.analyst, self.sources()
            if any(self._is_stale(source) for source in sources):
                with self._writing():
                    continue
            try:
                index = Index(analyst, [self._segment(source) for source in sources])
            except (OSError, ValueError, KeyError) as error:
                # A writer may have replaced the manifest and tidied up since it was read.
                if self.fingerprint() == before:
                    raise LibraryError(
                        f"The recipe index in {self.folder} is damaged ({error}). "
                        "Run `pantrybot recipes rebuild`."
                    ) from error
                continue
            self._tidy_if_idle(sources)
            return index

    def add(
        self, name: str, recipes: Iterable[Recipe], skipped: Counter[str], replace: bool = False
    ) -> int:
        """Adds to the source of that name, or replaces it. Returns how many recipes came in."""
        with self._writing() as sources:
            old = next((source for source in sources if source.name == name), None)
            others = [source for source in sources if source is not old]
            kept = None if replace else old
            if kept and kept.starter_version:
                raise LibraryError(f"The name {name!r} is taken. Choose another with --name.")
            source, added = self._shelve(name, recipes, others, kept, skipped)
            if added:
                sources[:] = [*others, source]
        return added

    def remove(self, name: str) -> None:
        with self._writing() as sources:
            if all(source.name != name for source in sources):
                known = ", ".join(source.name for source in sources) or "none"
                raise LibraryError(f"There is no source named {name!r}. The sources are: {known}.")
            sources[:] = [source for source in sources if source.name != name]

    def restore_starter(self) -> None:
        with self._writing() as sources:
            sources[:] = [self._starter(), *(s for s in sources if s.name != starter.NAME)]

    def rebuild(self) -> None:
        with self._writing() as sources:
            sources[:] = [msgspec.structs.replace(source, stamp="") for source in sources]

    def recipes(self, source: Source) -> Iterator[tuple[int, Recipe]]:
        return zip(map(int, self._ids(source)), Shelf(self.folder / source.shelf), strict=True)

    def _read(self) -> list[Source]:
        try:
            manifest = msgspec.json.decode(self._manifest.read_bytes())
            if manifest["format"] > FORMAT:
                raise LibraryError(f"{self.folder} was written by a newer pantrybot. Upgrade it.")
            return msgspec.convert(manifest, Manifest).sources
        except (msgspec.MsgspecError, KeyError, TypeError) as error:
            raise LibraryError(f"{self._manifest} is damaged. Restore it from a backup.") from error

    def _stamp(self) -> str:
        return f"{self.analyst.lexicon.version}-{_code_version()}"

    def _is_stale(self, source: Source) -> bool:
        return source.stamp != self._stamp() or source.starter_version not in (
            "",
            starter.version(),
        )

    def _segment(self, source: Source) -> Segment:
        derived = self.folder / source.derived
        shelf = Shelf(self.folder / source.shelf)
        return Segment(source.name, shelf, Titles(derived / build.TITLES), map_arrays(derived))

    @contextmanager
    def _writing(self) -> Iterator[list[Source]]:
        """Yields the sources to change, then derives what is stale and publishes them."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "lock"):
            exists = self._manifest.exists()
            # A first build that died leaves only the starter's shelf; more are someone's recipes.
            if not exists and len(list(self.folder.glob("*/ids.npy"))) > 1:
                raise LibraryError(f"{self._manifest} is missing. Restore it from a backup.")
            before = self._read() if exists else []
            self._tidy(before)
            try:
                if not exists:
                    self._publish(before := [self._starter()])
                sources = list(before)
                yield sources
                sources = [self._refreshed(source) for source in sources]
                if sources != before:
                    self._publish(sources)
            finally:
                self._tidy(self._read() if self._manifest.exists() else [])

    def _starter(self) -> Source:
        source, _ = self._shelve(starter.NAME, starter.recipes(), [], None, Counter())
        return msgspec.structs.replace(source, starter_version=starter.version())

    def _refreshed(self, source: Source) -> Source:
        if not self._is_stale(source):
            return source
        if source.starter_version not in ("", starter.version()):
            source = self._starter()
        folder, stamp = self._new_folder(), self._stamp()
        with self._progress(f"Indexing {source.name}", source.count) as advance:
            shelf, ids = self.folder / source.shelf, self._ids(source)
            build.derive(shelf, ids, folder, self.analyst, self.own_foods, advance)
        _sync_tree(folder)
        return msgspec.structs.replace(source, derived=folder.name, stamp=stamp)

    def _shelve(
        self,
        name: str,
        recipes: Iterable[Recipe],
        others: list[Source],
        kept: Source | None,
        skipped: Counter[str],
    ) -> tuple[Source, int]:
        """Stores the new recipes and, after them, those of `kept` that they do not supersede."""
        seen = set(self._joined("content", [*others, *filter(None, [kept])]).tolist())
        claimed, content = array("Q"), array("Q")
        kept_ids = array("Q")
        edits: set[tuple[int, str]] = set()

        def unique() -> Iterator[Recipe]:
            for recipe in recipes:
                if (digest := content_id(recipe)) in seen:
                    skipped[ALREADY_THERE] += 1
                    continue
                seen.add(digest)
                claimed.append(claimed_id(recipe, name))
                content.append(digest)
                if kept:
                    edits.add(_edit_key(recipe, claimed[-1]))
                yield recipe
            for recipe_id, recipe in self.recipes(kept) if kept and claimed else ():
                if _edit_key(recipe, recipe_id) not in edits:
                    kept_ids.append(recipe_id)
                    content.append(content_id(recipe))
                    yield recipe

        folder = self._new_folder()
        write_shelf(folder, unique())
        old_ids, digests = np.array(kept_ids, np.uint64), np.array(content, np.uint64)
        taken = np.concatenate([self._joined("ids", others), old_ids])
        new_ids = settle_ids(np.array(claimed, np.uint64), digests[: len(claimed)], taken)
        np.save(folder / "content.npy", digests)
        np.save(folder / "ids.npy", np.concatenate([new_ids, old_ids]))
        _sync_tree(folder)
        return Source(name, len(content), folder.name), len(claimed)

    def _ids(self, source: Source) -> Ids:
        return self._joined("ids", [source])

    def _joined(self, column: str, sources: list[Source]) -> Ids:
        parts = [np.load(self.folder / source.shelf / f"{column}.npy") for source in sources]
        return np.concatenate([np.empty(0, np.uint64), *parts])

    def _new_folder(self) -> Path:
        folder = self.folder / uuid.uuid4().hex
        folder.mkdir()
        return folder

    def _publish(self, sources: list[Source]) -> None:
        draft = self._new_folder() / self._manifest.name
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(Manifest(FORMAT, sources))))
        _sync(draft)
        draft.replace(self._manifest)
        _sync(self.folder)

    def _litter(self, sources: list[Source]) -> list[Path]:
        named = {folder for source in sources for folder in (source.shelf, source.derived)}
        return [path for path in self.folder.glob("[0-9a-f]" * 32) if path.name not in named]

    def _tidy(self, sources: list[Source]) -> None:
        for path in self._litter(sources):
            shutil.rmtree(path, ignore_errors=True)

    def _tidy_if_idle(self, sources: list[Source]) -> None:
        if self._litter(sources):
            with suppress(Timeout, OSError), FileLock(self.folder / "lock", timeout=0):
                self._tidy(self._read())


def _edit_key(recipe: Recipe, recipe_id: int) -> tuple[int, str]:
    """An address may be a whole cookbook's, so without a key the title must match too."""
    return recipe_id, "" if recipe.key and len(recipe.key) >= 12 else recipe.title


def _file_version(path: Path) -> object:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _sync_tree(folder: Path) -> None:
    for path in (*folder.rglob("*"), folder):
        _sync(path)
