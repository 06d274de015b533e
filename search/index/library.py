"""The recipes in the data folder: adds and removes sources, and keeps their index current."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cache
from pathlib import Path
from zipfile import BadZipFile

from msgspec.structs import replace as changed
from zstandard import ZstdError

from search.index import build
from search.index.index import Index
from search.index.intake import Intake, ids_on, shelved
from search.index.labelling import Knowledge, model_to_keep, sampled
from search.index.manifest import DamagedManifestError, LibraryError, Manifest, Source, sync_tree
from search.index.segment import Segment, map_arrays
from search.index.shelf import Shelf
from search.index.titles import Titles
from search.labels.model import Model
from search.labels.profile import Analyst
from search.recipe import Recipe
from search.sources import starter

__all__ = ["ALREADY_THERE", "Library", "LibraryError", "Source"]

ALREADY_THERE = "already in the cookbook"
LONGEST_NAME = 100

# Given what is being done and to how many recipes, yields a function that advances it.
Progress = Callable[[str, int], AbstractContextManager[Callable[[int], object]]]

# Stands for the starter cookbook until it is shelved, as no release has this version of it.
_STARTER_TO_COME = Source(starter.NAME, 0, "", starter_version="to come")
# What numpy, tantivy and zstandard raise on a file that is missing or not as it was written.
_DAMAGE = (OSError, ValueError, KeyError, EOFError, ZstdError, BadZipFile)


@cache
def _code_version() -> str:
    """Any change to what labels a recipe counts, so no release can forget to say so."""
    root = Path(__file__).parents[1]
    paths = [*root.glob("foods/*.py"), *root.glob("labels/*.py"), *root.glob("labels/*.toml")]
    layout = ("build", "columns", "rowsets", "segment", "standing", "titles")
    paths += [root / "index" / f"{name}.py" for name in layout]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(paths))).hexdigest()[:16]


def _no_progress(_doing: str, _total: int) -> AbstractContextManager[Callable[[int], object]]:
    return nullcontext(lambda _count: None)


class Library:
    def __init__(self, data_dir: Path, progress: Progress = _no_progress) -> None:
        self.folder = data_dir / "recipes"
        self.own_foods = data_dir / "foods.toml"
        self.own_anchors = data_dir / "anchors.toml"
        self._manifest = Manifest(self.folder)
        self._progress = progress
        self._loaded: tuple[object, Analyst] | None = None
        self._fitted: tuple[object, Analyst] | None = None

    def fingerprint(self) -> tuple[object, object]:
        """Changes whenever `open` would give something new."""
        return _file_version(self._manifest.path), self._own_version()

    @property
    def analyst(self) -> Analyst:
        """Labels a recipe as the index would."""
        while True:
            before, unfitted = self.fingerprint(), self.unfitted
            with self._reporting():
                sources = self._manifest.read() or []
            current = [source for source in sources if source.stamp == _stamp(unfitted)]
            try:
                return self._with_model(unfitted, _model_of(current))
            except _DAMAGE as error:
                if self.fingerprint() == before:
                    raise self._damaged(error) from error

    @property
    def unfitted(self) -> Analyst:
        version = self._own_version()
        if not self._loaded or self._loaded[0] != version:
            self._loaded = version, Knowledge(self.own_foods, self.own_anchors).analyst()
        return self._loaded[1]

    def sources(self) -> list[Source]:
        """The sources as they stand; the first call on a new folder adds the starter cookbook."""
        while True:
            with self._reporting():
                sources = self._manifest.read()
            if sources is not None and _STARTER_TO_COME not in sources:
                return sources
            self._bring_up_to_date()

    def source(self, name: str) -> Source:
        return _named(name, self.sources())

    def recipes(self, source: Source) -> Iterator[tuple[int, Recipe]]:
        return shelved(self.folder / source.shelf)

    def open(self) -> Index:
        """Rebuilds first whatever an upgrade or the operator's files have outdated."""
        while True:
            before, analyst, sources = self.fingerprint(), self.unfitted, self.sources()
            if any(
                source.stamp != _stamp(analyst) or _is_old_starter(source) for source in sources
            ):
                self._bring_up_to_date()
                continue
            try:
                analyst = self._with_model(analyst, _model_of(sources))
                index = Index(analyst, [self._segment(source) for source in sources])
            except _DAMAGE as error:
                # A writer may have replaced the manifest and tidied up since it was read.
                if self.fingerprint() == before:
                    raise self._damaged(error) from error
                continue
            if self._manifest.litter(sources):
                # Not if a writer is at work, or the folder is read-only.
                with suppress(OSError), self._manifest.lock(timeout=0):
                    self._manifest.tidy()
            return index

    def add(
        self, name: str, recipes: Iterable[Recipe], skipped: Counter[str], replace: bool = False
    ) -> int:
        """Adds to the source of that name, or replaces it. Returns how many recipes came in."""
        return self.add_all({name: recipes}, skipped, replace)

    def add_all(
        self, batches: Mapping[str, Iterable[Recipe]], skipped: Counter[str], replace: bool = False
    ) -> int:
        """As `add` for each name, and all or nothing."""
        for name in batches:
            _check_name(name)
        added = 0
        with self._writing() as sources:
            for name, recipes in batches.items():
                others = [source for source in sources if source.name != name]
                old = [source for source in sources if source.name == name and not replace]
                intake = Intake(name, self._shelves(others), *self._shelves(old))
                source = self._shelve(Source(name, 0, ""), intake, recipes)
                if intake.added:
                    sources[:] = [*others, source]
                added += intake.added
                skipped += Counter({ALREADY_THERE: intake.repeated})
        return added

    def remove(self, name: str) -> None:
        with self._writing() as sources:
            sources.remove(_named(name, sources))

    def restore_starter(self) -> None:
        with self._writing() as sources:
            if all(source.name != starter.NAME for source in sources):
                sources[:] = self._with_current_starter([_STARTER_TO_COME, *sources])

    def rebuild(self) -> None:
        """Derives everything again from the stored recipes, the manifest too if need be."""
        with self._reporting(), self._locked():
            try:
                shelves = self._shelves(self._manifest.read() or [])
                is_sound = all(shelf.is_dir() for shelf in shelves)
            except DamagedManifestError:
                is_sound = False
            if not is_sound:
                self._manifest.publish(self._manifest.from_labels())
        with self._writing() as sources:
            sources[:] = [changed(source, stamp="") for source in sources]

    def _bring_up_to_date(self) -> None:
        with self._writing():
            pass

    @contextmanager
    def _writing(self) -> Iterator[list[Source]]:
        """Yields the sources to change, then derives what is stale and publishes them."""
        with self._reporting(), self._locked():
            if (before := self._manifest.read()) is None:
                # Before any shelf, so that shelves with no manifest are never taken for litter.
                self._manifest.publish(before := [_STARTER_TO_COME])
            self._manifest.tidy()
            try:
                sources = self._with_current_starter(before)
                yield sources
                sources = self._labelled(before, sources)
                if sources != before:
                    self._manifest.publish(sources)
            finally:
                self._manifest.tidy()

    def _locked(self) -> AbstractContextManager[object]:
        self.folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        self.folder.mkdir(exist_ok=True)
        return self._manifest.lock()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise LibraryError(
                f"Cannot use {self.folder}: {error.strerror or error}. The recipes are as they "
                "were. Check its permissions and free space, or set PANTRYBOT_DATA_DIR."
            ) from error

    def _with_current_starter(self, sources: list[Source]) -> list[Source]:
        if not any(map(_is_old_starter, sources)):
            return list(sources)
        others = [source for source in sources if not source.starter_version]
        blank = changed(_STARTER_TO_COME, starter_version=starter.version())
        current = self._shelve(blank, Intake(blank.name, self._shelves(others)), starter.recipes())
        return [current, *others] if current.count else others

    def _shelve(self, blank: Source, intake: Intake, recipes: Iterable[Recipe]) -> Source:
        shelf = self._manifest.new_part()
        source = changed(blank, count=intake.write(shelf, recipes), shelf=shelf.name)
        if intake.added:
            self._manifest.label(source)
        return source

    def _labelled(self, before: list[Source], sources: list[Source]) -> list[Source]:
        """All by one analyst and one model."""
        analyst = self.unfitted
        if (model := model_to_keep(before, sources, _stamp(analyst))) is None:
            model = self._fit(analyst, sources)
        return [self._derived(source, analyst, model) for source in sources]

    def _fit(self, analyst: Analyst, sources: list[Source]) -> str:
        ids, shelves = [], []
        for source, shelf in zip(sources, self._shelves(sources), strict=True):
            with _reading(source):
                ids.append(ids_on([shelf]))
                shelves.append(Shelf(shelf))
        places = sampled(ids)

        def sample(advance: Callable[[int], object]) -> Iterator[Recipe]:
            for owner, position in places:
                with _reading(sources[owner]):
                    recipe = shelves[owner][position]
                yield recipe
                advance(1)

        folder = self._manifest.new_part()
        with self._progress("Learning categories", len(places)) as advance:
            analyst.fit(sample(advance)).save(folder)
        sync_tree(folder)
        return folder.name

    def _derived(self, source: Source, analyst: Analyst, model: str) -> Source:
        if (source.stamp, source.model) == (_stamp(analyst), model):
            return source
        shelf, folder = self.folder / source.shelf, self._manifest.new_part()
        with _reading(source):
            ids = ids_on([shelf])
            Shelf(shelf).verify()
        try:
            analyst = self._with_model(analyst, model)
        except _DAMAGE as error:
            raise self._damaged(error) from error
        saved = self.folder / model if model else None
        knowledge = Knowledge(self.own_foods, self.own_anchors, saved)
        with self._progress(f"Indexing {source.name}", source.count) as advance:
            build.derive(shelf, ids, folder, analyst, knowledge, advance)
        sync_tree(folder)
        return changed(source, derived=folder.name, stamp=_stamp(analyst), model=model)

    def _with_model(self, analyst: Analyst, model: str) -> Analyst:
        if not model:
            return analyst
        if not self._fitted or self._fitted[0] != (analyst, model):
            self._fitted = (analyst, model), analyst.with_model(Model.load(self.folder / model))
        return self._fitted[1]

    def _own_version(self) -> object:
        return _file_version(self.own_foods), _file_version(self.own_anchors)

    def _damaged(self, error: Exception) -> LibraryError:
        return LibraryError(
            f"The recipe index in {self.folder} is damaged ({error}). "
            "Run `pantrybot recipes rebuild`."
        )

    def _shelves(self, sources: list[Source]) -> list[Path]:
        return [self.folder / source.shelf for source in sources]

    def _segment(self, source: Source) -> Segment:
        derived = self.folder / source.derived
        shelf = Shelf(self.folder / source.shelf)
        return Segment(source.name, shelf, Titles(derived / build.TITLES), map_arrays(derived))


def _stamp(analyst: Analyst) -> str:
    return f"{analyst.version}-{_code_version()}"


def _model_of(sources: list[Source]) -> str:
    return next((source.model for source in sources), "")


@contextmanager
def _reading(source: Source) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise LibraryError(
            f"The stored recipes of {source.name!r} are damaged ({error}). Add its file again "
            f"with --name, or run `pantrybot recipes remove` on it."
        ) from error


def _is_old_starter(source: Source) -> bool:
    return source.starter_version not in ("", starter.version())


def _named(name: str, sources: list[Source]) -> Source:
    for source in sources:
        if source.name == name:
            return source
    known = ", ".join(source.name for source in sources) or "none"
    raise LibraryError(f"There is no source named {name!r}. The sources are: {known}.")


def _check_name(name: str) -> None:
    if name == starter.NAME:
        raise LibraryError(f"The built-in cookbook is named {name!r}. Choose another with --name.")
    if not name.strip() or not name.isprintable() or len(name) > LONGEST_NAME:
        raise LibraryError(
            f"A source's name is 1 to {LONGEST_NAME} printable characters. Give one with --name."
        )


def _file_version(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
