"""The study's files in the data folder. A damaged one counts as absent, and is made again."""

import os
from pathlib import Path

import msgspec

from search.study.errors import StudyError


def write_whole(path: Path, content: bytes) -> None:
    """A failure or an interruption leaves the earlier file as it was."""
    partial = path.parent / f".{path.name}.{os.getpid()}"
    try:
        try:
            partial.write_bytes(content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise StudyError(f"Cannot write {path}: {error.strerror}.") from error


class Storage:
    def __init__(self, data_dir: Path) -> None:
        self.folder = data_dir / "study"

    def save(self, name: str, value: object) -> None:
        try:
            self.folder.mkdir(exist_ok=True)
        except OSError as error:
            raise StudyError(f"Cannot make {self.folder}: {error.strerror}.") from error
        write_whole(self.folder / f"{name}.msgpack", msgspec.msgpack.encode(value))

    def load[T](self, name: str, kind: type[T]) -> T | None:
        try:
            return msgspec.msgpack.decode((self.folder / f"{name}.msgpack").read_bytes(), type=kind)
        except OSError, ValueError, msgspec.DecodeError:
            return None
