"""The backup file: a gzipped tar, written and read in one pass. docs/hosting.md has its layout."""

import gzip
import io
import os
import re
import shutil
import tarfile
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import msgspec

from adapters.backup.errors import BackupError

FORMAT = 1
STATE, RECIPES = "state", "recipes"
OWN_FILES = ("foods.toml", "anchors.toml")

_FIRST, _LAST = "pantrybot.json", "end.json"
_MEMBER = re.compile(rf"{STATE}/\d{{1,12}}|{RECIPES}/(manifest\.json|[0-9a-f]{{32}}/\w[\w.-]*)")
_CHUNK = 1 << 20
_LONGEST_NOTE = 10_000
_DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, tarfile.TarError, msgspec.MsgspecError)


class _First(msgspec.Struct):
    format: int


class _Last(msgspec.Struct):
    members: int


class Writer:
    def __init__(self, tar: tarfile.TarFile) -> None:
        self._tar = tar
        self.members = 0

    def add(self, name: str, content: bytes | IO[bytes]) -> None:
        file = io.BytesIO(content) if isinstance(content, bytes) else content
        member = tarfile.TarInfo(name)
        member.size, member.mode, member.mtime = file.seek(0, os.SEEK_END), 0o600, int(time.time())
        file.seek(0)
        self._tar.addfile(member, file)
        self.members += 1


@contextmanager
def writing(file: IO[bytes]) -> Iterator[Writer]:
    """A backup that fails half-way lacks its last member, however cleanly the stream is closed."""
    # The recipes are most of it, and are compressed already.
    with (
        gzip.GzipFile("", "wb", compresslevel=1, fileobj=file) as stream,
        tarfile.open(fileobj=stream, mode="w|") as tar,
    ):
        writer = Writer(tar)
        writer.add(_FIRST, msgspec.json.encode(_First(FORMAT)))
        yield writer
        writer.add(_LAST, msgspec.json.encode(_Last(writer.members)))


def damaged(cause: object) -> BackupError:
    return BackupError(
        f"The backup is damaged or cut short ({cause}). Nothing was changed. Use another copy."
    )


def newer() -> BackupError:
    return BackupError(
        "The backup holds data of a newer pantrybot. Nothing was changed. Upgrade this one."
    )


def unpack(file: IO[bytes], folder: Path) -> None:
    """Returns only if the whole file is as it was written."""
    try:
        with gzip.GzipFile(mode="rb", fileobj=file) as stream:
            with _opened(stream) as tar:
                _extract(tar, folder)
            # The checksum comes after the last member.
            while stream.read(_CHUNK):
                pass
    except _DAMAGE as error:
        raise damaged(error) from error


def _opened(stream: gzip.GzipFile) -> tarfile.TarFile:
    try:
        return tarfile.open(fileobj=stream, mode="r|")
    except (gzip.BadGzipFile, tarfile.ReadError) as error:
        raise _foreign() from error


def _foreign() -> BackupError:
    return BackupError(
        "That is not a pantrybot backup, or its start is damaged. Nothing was changed. Give a "
        "file as `pantrybot backup` wrote it; in a container, make it without a terminal (no -t)."
    )


def _extract(tar: tarfile.TarFile, folder: Path) -> None:
    for number, member in enumerate(tar):
        content = tar.extractfile(member) if member.isfile() else None
        if number == 0:
            if not content or member.name != _FIRST:
                raise _foreign()
            if msgspec.json.decode(content.read(_LONGEST_NOTE), type=_First).format > FORMAT:
                raise newer()
        elif content and member.name == _LAST:
            if msgspec.json.decode(content.read(_LONGEST_NOTE), type=_Last).members != number:
                raise damaged("a part is missing")
            return
        elif content and (member.name in OWN_FILES or _MEMBER.fullmatch(member.name)):
            path = folder / member.name
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as copy:
                shutil.copyfileobj(content, copy, _CHUNK)
        else:
            raise damaged(f"it should not hold {member.name[:60]!r}")
    raise damaged("it has no end")
