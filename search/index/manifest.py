"""The recipes folder on disk. One manifest, replaced atomically, lists the sources.

Every other file is written once, in a folder of its own, before the manifest names it. So a build
that dies changes nothing, and whatever the manifest does not name is litter for the next writer.
"""

import os
import shutil
import uuid
from contextlib import suppress
from pathlib import Path

import msgspec
from filelock import FileLock

FORMAT = 1
_NAME = "manifest.json"
_PART = "[0-9a-f]" * 32


class LibraryError(Exception):
    """The message says what is wrong and what to do."""


class DamagedManifestError(LibraryError):
    pass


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
    # The folder of the model that labelled it, if any. All sources have the same.
    model: str = ""


class _Contents(msgspec.Struct):
    format: int
    sources: list[Source]


class Manifest:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / _NAME

    def lock(self, timeout: float = -1) -> FileLock:
        """Held by the one writer. Readers need none."""
        return FileLock(self.folder / "lock", timeout=timeout)

    def read(self) -> list[Source] | None:
        """None if the folder has never held recipes."""
        if not self.path.exists() and not self._labels():
            return None
        try:
            return _decode(self.path)
        except (FileNotFoundError, msgspec.MsgspecError, KeyError, TypeError) as error:
            state = "missing" if isinstance(error, FileNotFoundError) else "damaged"
            raise DamagedManifestError(
                f"{self.path} is {state}. Run `pantrybot recipes rebuild`."
            ) from error

    def publish(self, sources: list[Source]) -> None:
        draft = self.new_part() / _NAME
        _write(draft, sources)
        sync(draft)
        sync(self.folder)
        draft.replace(self.path)
        sync(self.folder)

    def new_part(self) -> Path:
        part = self.folder / uuid.uuid4().hex
        part.mkdir()
        return part

    def label(self, source: Source) -> None:
        """Makes a finished shelf durable, and able to say what it is if the manifest is lost."""
        shelf = self.folder / source.shelf
        sync_tree(shelf)
        _write(shelf / "source.json", [source])
        sync_tree(shelf)

    def from_labels(self) -> list[Source]:
        """The newest shelf of each name."""
        newest: dict[str, Source] = {}
        for path in sorted(self._labels(), key=lambda path: path.stat().st_mtime_ns):
            with suppress(msgspec.MsgspecError):
                newest |= {source.name: source for source in _decode(path)}
        return list(newest.values())

    def litter(self, sources: list[Source]) -> list[Path]:
        if not all((self.folder / source.shelf).is_dir() for source in sources):
            # This manifest is from another time, so what it does not name may be the only copy.
            return []
        named = {part for each in sources for part in (each.shelf, each.derived, each.model)}
        return [path for path in self.folder.glob(_PART) if path.name not in named]

    def tidy(self) -> None:
        """Only while holding the lock."""
        for path in self.litter(self.read() or []):
            shutil.rmtree(path, ignore_errors=True)

    def _labels(self) -> list[Path]:
        return list(self.folder.glob(f"{_PART}/source.json"))


def _decode(path: Path) -> list[Source]:
    contents = msgspec.json.decode(path.read_bytes())
    if contents["format"] > FORMAT:
        raise LibraryError(f"{path} was written by a newer pantrybot. Upgrade this one.")
    return msgspec.convert(contents, _Contents).sources


def _write(path: Path, sources: list[Source]) -> None:
    path.write_bytes(msgspec.json.format(msgspec.json.encode(_Contents(FORMAT, sources))))


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def sync_tree(folder: Path) -> None:
    for path in (*folder.rglob("*"), folder):
        sync(path)
