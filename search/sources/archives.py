"""The files in an archive or a folder. Nothing is unpacked to disk, and all is under limits."""

import gzip
import io
import os
import re
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from search.sources.rows import LimitError

MB = 1_000_000
MOST_NESTED = 3
# Recipes pack to about a fifth. Only a bomb packs like this.
MOST_RATIO = 200
_ALWAYS_ALLOWED = 10 * MB

_LITTER = re.compile(
    r"(?:^|/)(?:\.[^./]|__MACOSX/|~\$)"  # Hidden files, macOS's forks, Excel's locks.
    r"|_files/"  # What a browser saves beside a page.
    r"|(?:^|/)recipes/[^/]+/(?:assets|images)/"  # Mealie's attachments.
)
_DAMAGE = (
    zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, struct.error
)  # fmt: skip


class Limits(NamedTuple):
    # Bytes unpacked from one archive, in all. Photos in a zip are never unpacked.
    unpacked: int
    # Bytes of one file that has to be held whole: any but CSV and JSON Lines.
    document: int
    entries: int


class Entry(NamedTuple):
    name: str
    open: Callable[[], IO[bytes]]


class Budget:
    """What one archive, with all that is nested in it, may still use."""

    def __init__(self, limits: Limits, packed_size: int) -> None:
        self.limits = limits
        self._most = min(limits.unpacked, _ALWAYS_ALLOWED + MOST_RATIO * packed_size)
        self._unpacked = self._entries = 0

    def unpack(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > self._most:
            is_ratio = self._most < self.limits.unpacked
            limit = f"{MOST_RATIO} times its size" if is_ratio else f"{self._most // MB:,} MB"
            raise LimitError(f"it unpacks to over {limit}")

    def count(self, entries: int) -> None:
        self._entries += entries
        if self._entries > self.limits.entries:
            raise LimitError(f"it holds over {self.limits.entries:,} files")


def whole(file: IO[bytes], most: int) -> bytes:
    pieces, size = [], 0
    while piece := file.read(MB):
        pieces.append(piece)
        if (size := size + len(piece)) > most:
            raise LimitError(f"it is or holds a file of over {most // MB:,} MB")
    return b"".join(pieces)


@contextmanager
def naming_damage() -> Iterator[None]:
    """Damage is never one file's own affair: what else is missing cannot be known."""
    try:
        yield
    except EOFError as error:
        raise LimitError("it is truncated; download or copy it again") from error
    except _DAMAGE as error:
        kind = "gzipped" if isinstance(error, gzip.BadGzipFile) else "an archive"
        raise LimitError(f"it is truncated or damaged, or not {kind} as its name says") from error


def gunzipped(file: IO[bytes], budget: Budget | None) -> IO[bytes]:
    return io.BufferedReader(_Metered(gzip.GzipFile(fileobj=file, mode="rb"), budget), 1 << 16)


class _Metered(io.RawIOBase):
    def __init__(self, file: gzip.GzipFile, budget: Budget | None) -> None:
        self._file, self._budget = file, budget

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._file.readinto(buffer)
        if self._budget:
            self._budget.unpack(size)
        return size


def in_zip(file: IO[bytes], budget: Budget, is_wanted: Callable[[str], bool]) -> list[Entry]:
    """Refuses by the stated sizes, before any work. zipfile never gives more than was stated."""
    with _as_damage():
        archive = zipfile.ZipFile(file)
    budget.count(len(archive.infolist()))
    # In a zip of zips that is cut short, zipfile finds the last whole one and takes it for all.
    if min((member.header_offset for member in archive.infolist()), default=0) not in (0, 4):
        raise zipfile.BadZipFile
    entries = []
    for member in archive.infolist():
        name = _zip_name(member)
        if name.endswith("/") or not is_wanted(name):
            continue
        if member.flag_bits & 1:
            raise LimitError("it is locked with a password")
        # The other methods unpack without bound.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise LimitError("it is packed by an unusual method; make an ordinary zip of it")
        budget.unpack(member.file_size)
        entries.append(Entry(name, partial(_opened, archive, member)))
    return sorted(entries, key=lambda entry: entry.name)


def _zip_name(member: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 and does not say so. A Cooklang file's name is its title."""
    name = member.filename.replace("\\", "/")
    return (
        name
        if member.flag_bits & 0x800
        else name.encode("cp437", "replace").decode(errors="replace")
    )


def _opened(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    with _as_damage():
        return archive.open(member)


@contextmanager
def _as_damage() -> Iterator[None]:
    """What zipfile and tarfile raise on a header that makes no sense."""
    try:
        yield
    except (ValueError, NotImplementedError, OverflowError, IndexError, RecursionError) as error:
        raise zipfile.BadZipFile from error


def in_tar(file: IO[bytes], budget: Budget, is_wanted: Callable[[str], bool]) -> Iterator[Entry]:
    with _as_damage(), tarfile.open(fileobj=file, mode="r|") as archive:
        for member in archive:
            budget.count(1)
            if member.size < 0 or member.issparse():
                raise tarfile.ReadError
            if (
                member.isfile()
                and is_wanted(member.name)
                and (inner := archive.extractfile(member))
            ):
                yield Entry(member.name, partial(io.BytesIO, whole(inner, budget.limits.document)))
    # Only its last bytes show that it is whole.
    while file.read(MB):
        pass


def in_folder(folder: Path, limits: Limits, is_wanted: Callable[[str], bool]) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise error

    paths: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not is_litter(f"{name}/")]
        here = (Path(parent, name) for name in names)
        paths += [p for p in here if is_wanted(p.relative_to(folder).as_posix()) and p.is_file()]
        if len(paths) > limits.entries:
            raise LimitError(f"it holds over {limits.entries:,} files")
    return sorted(paths)


def is_litter(name: str) -> bool:
    return bool(_LITTER.search(name))
