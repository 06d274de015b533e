"""Streams the recipes out of the operator's file, archive or folder."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from search.recipe import Recipe
from search.sources import archives, formats
from search.sources.archives import MB, Budget, Entry, Limits
from search.sources.rows import Row, SourceError
from search.sources.tally import Skipped, recipes_of

# RecipeNLG's own zip unpacks to 2.3 GB.
LIMITS = Limits(unpacked=4_000 * MB, document=250 * MB, entries=100_000)

_Advance = Callable[[int], object]


class RecipeFile:
    """Refuses a missing or unknown file at once, before a long job can start."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.skipped = Skipped()
        with self._naming_the_cause():
            self._is_folder = path.is_dir()
            if self._is_folder:
                self._paths = archives.in_folder(path, LIMITS, formats.is_wanted)
                self.stem = path.resolve().name
            else:
                path.stat()
                if not (found := formats.format_of(path.name)):
                    raise SourceError(formats.UNKNOWN)
                self._paths, self.stem = [path], found.stem
            self.size = sum(each.stat().st_size for each in self._paths)

    def recipes(self, advance: _Advance = lambda _bytes: None) -> Iterator[Recipe]:
        """Raises SourceError, perhaps at the very end, if none of it should be used."""
        with self._naming_the_cause():
            yield from recipes_of(self._rows(advance), self.skipped)

    def _rows(self, advance: _Advance) -> Iterator[Row]:
        for path in self._paths:
            budget = Budget(LIMITS, path.stat().st_size if path.is_file() else LIMITS.unpacked)
            with io.BufferedReader(_Reported(path, advance), 1 << 16) as file:
                if self._is_folder:
                    yield from _in_folder(path.relative_to(self.path).as_posix(), file, budget)
                else:
                    yield from formats.read(path.name, file, budget)

    @contextmanager
    def _naming_the_cause(self) -> Iterator[None]:
        try:
            yield
        except (SourceError, OSError) as error:
            cause = (error.strerror or "").lower() if isinstance(error, OSError) else ""
            raise SourceError(
                f"Cannot read {self.path}: {cause or error}. Nothing was added."
            ) from error


def _in_folder(name: str, file: IO[bytes], budget: Budget) -> Iterator[Row]:
    try:
        yield from formats.read_entry(Entry(name, lambda: file), budget, 0)
    except SourceError as error:
        raise SourceError(error if name in str(error) else f"in {name}, {error}") from error


class _Reported(io.FileIO):
    def __init__(self, path: Path, advance: _Advance) -> None:
        super().__init__(path)
        self._advance = advance

    def readinto(self, buffer: Any) -> int:
        size = super().readinto(buffer) or 0
        self._advance(size)
        return size
