"""What the data folder holds that cannot be derived: the sources' shelves and the operator's files.

Shelves are copied as they are, so every recipe keeps its id.
"""

from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

from zstandard import ZstdError

from adapters.backup import archive
from adapters.backup.errors import BackupError
from search.index.intake import ids_on
from search.index.manifest import DamagedManifestError, LibraryError, Manifest, Source, sync_tree
from search.index.shelf import Shelf

# What numpy and zstandard raise on a file that is missing or not as it was written.
DAMAGE = (OSError, ValueError, EOFError, ZstdError)


def manifest_in(data_dir: Path) -> Manifest:
    return Manifest(data_dir / archive.RECIPES)


def verify_shelf(manifest: Manifest, source: Source) -> None:
    """Raises one of DAMAGE."""
    shelf = manifest.folder / source.shelf
    Shelf(shelf).verify()
    if len(ids_on([shelf])) != source.count:
        raise ValueError("its ids and its recipes differ in number")


def save(data_dir: Path, writer: archive.Writer) -> int:
    """Returns how many recipes it wrote. Takes no lock, so the folder may be read-only."""
    for name in archive.OWN_FILES:
        with suppress(FileNotFoundError):
            writer.add(name, (data_dir / name).read_bytes())
    manifest = manifest_in(data_dir)
    while (sources := manifest.read()) is not None:
        with ExitStack() as stack:
            files = _open_all(manifest, sources, stack)
            # Or else a writer has been at work, and may have tidied some of them away.
            if manifest.read() == sources:
                for path, file in files.items():
                    writer.add(path.relative_to(data_dir).as_posix(), file)
                return sum(source.count for source in sources)
    return 0


def _open_all(manifest: Manifest, sources: list[Source], stack: ExitStack) -> dict[Path, IO[bytes]]:
    """An open file outlasts its removal."""
    files: dict[Path, IO[bytes]] = {manifest.path: stack.enter_context(manifest.path.open("rb"))}
    for source in _shelved(sources):
        try:
            for path in sorted((manifest.folder / source.shelf).iterdir()):
                files[path] = stack.enter_context(path.open("rb"))
            verify_shelf(manifest, source)
        except DAMAGE as error:
            if manifest.read() == sources:
                raise BackupError(
                    f"The stored recipes of {source.name!r} cannot be read ({error}), so no backup "
                    "was made. `pantrybot doctor` names the fix; `--only state` leaves them out."
                ) from error
    return files


def _shelved(sources: list[Source]) -> list[Source]:
    """A new folder's starter cookbook is listed before it has a shelf."""
    return [source for source in sources if source.shelf]


def _own_shelves(sources: list[Source] | None) -> set[str]:
    return {source.shelf for source in sources or () if not source.starter_version}


class SavedRecipes:
    """The recipes and files of an unpacked backup, on the same file system as the data folder."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._manifest = folder, manifest_in(folder)
        self._files = [name for name in archive.OWN_FILES if (folder / name).exists()]
        try:
            self._sources = self._manifest.read()
        except DamagedManifestError as error:
            raise archive.damaged("its list of sources cannot be read") from error
        except LibraryError as error:
            raise archive.newer() from error
        unpacked = {path.name for path in self._manifest.folder.glob("*")}
        for source in _shelved(self._sources or []):
            try:
                if source.shelf not in unpacked:
                    raise ValueError("they are missing")
                verify_shelf(self._manifest, source)
            except DAMAGE as error:
                raise archive.damaged(f"the recipes of {source.name!r}: {error}") from error
        self.count = sum(source.count for source in self._sources or ())

    def require_room(self, data_dir: Path) -> None:
        """The folder may hold these very recipes, as it does in a move from SQLite to Redis."""
        others = [
            name
            for name in self._files
            if (data_dir / name).exists()
            and (data_dir / name).read_bytes() != (self._folder / name).read_bytes()
        ]
        held = _own_shelves(manifest_in(data_dir).read())
        if self._sources is not None and held and held != _own_shelves(self._sources):
            others.append("recipes")
        if others:
            raise BackupError(
                f"{data_dir} holds its own {' and '.join(others)}. Nothing was changed. Restore "
                "into a new PANTRYBOT_DATA_DIR, or add `--only state` to keep what is there."
            )

    def restore(self, data_dir: Path) -> None:
        sync_tree(self._folder)
        manifest = manifest_in(data_dir)
        manifest.folder.mkdir(exist_ok=True)
        with manifest.lock():
            self.require_room(data_dir)
            for name in self._files:
                if not (data_dir / name).exists():
                    (self._folder / name).rename(data_dir / name)
            if self._sources is not None and not _own_shelves(manifest.read()):
                self._shelve(manifest, self._sources)

    def _shelve(self, manifest: Manifest, sources: list[Source]) -> None:
        if manifest.read() is None:
            # Shelves with no manifest would count as damage, and stop a second try.
            manifest.publish([])
        manifest.tidy()
        for source in _shelved(sources):
            if not (manifest.folder / source.shelf).exists():
                (self._manifest.folder / source.shelf).rename(manifest.folder / source.shelf)
        manifest.publish([underived(source) for source in sources])
        manifest.tidy()


def underived(source: Source) -> Source:
    return Source(source.name, source.count, source.shelf, starter_version=source.starter_version)
