"""Streams the recipes out of a file, whichever format it is in."""

import gzip
import io
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from search.recipe import Recipe
from search.sources import jsonl, recipenlg
from search.sources.cleaning import clean
from search.sources.rows import MalformedError, Row, SourceError

# By a file name's ending, before any ".gz".
READERS: dict[str, Callable[[TextIO], Iterator[Row]]] = {
    ".csv": recipenlg.read,
    ".tsv": recipenlg.read,
    ".jsonl": jsonl.read,
    ".ndjson": jsonl.read,
    ".json": jsonl.read,
}

_LINE_NUMBERS_SHOWN = 10
_ROWS_BETWEEN_REPORTS = 500


class Skipped:
    """The rows left out, by reason."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.first_lines: defaultdict[str, list[int]] = defaultdict(list)

    @property
    def total(self) -> int:
        return self.counts.total()

    def note(self, reason: str, line_number: int) -> None:
        self.counts[reason] += 1
        if self.counts[reason] <= _LINE_NUMBERS_SHOWN:
            self.first_lines[reason].append(line_number)

    def descriptions(self) -> Iterator[str]:
        for reason, count in self.counts.most_common():
            lines = ", ".join(map(str, self.first_lines[reason]))
            more = ", ..." * (count > _LINE_NUMBERS_SHOWN)
            yield f"{reason}: {count} (line{'s' * (count > 1)} {lines}{more})"


class RecipeFile:
    """Refuses a missing or unknown file at once, before a long job can start."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.skipped = Skipped()
        self._is_gzipped = path.suffix.lower() == ".gz"
        inner = Path(path.stem) if self._is_gzipped else path
        self.stem = inner.stem
        with self._naming_the_cause():
            self.size = path.stat().st_size
            if path.is_dir():
                raise SourceError("it is a folder; name the files in it")
            if inner.suffix.lower() not in READERS:
                raise SourceError(f"its name must end in one of {', '.join(READERS)}, then any .gz")
        self._read = READERS[inner.suffix.lower()]

    def recipes(self, advance: Callable[[int], object] = lambda _bytes: None) -> Iterator[Recipe]:
        """Raises SourceError, perhaps at the very end, if none of it should be used."""
        has_any = False
        with self._naming_the_cause():
            for number, fields in self._rows(advance):
                try:
                    if isinstance(fields, str):
                        raise MalformedError(fields)
                    recipe = clean(fields)
                except MalformedError as error:
                    self.skipped.note(str(error), number)
                else:
                    has_any = True
                    yield recipe
            if not has_any:
                reasons = "; ".join(self.skipped.descriptions())
                raise SourceError(f"no row is a recipe: {reasons}" if reasons else "it is empty")

    def _rows(self, advance: Callable[[int], object]) -> Iterator[Row]:
        with self.path.open("rb") as raw:
            binary = gzip.GzipFile(fileobj=raw) if self._is_gzipped else raw
            reported = 0
            with io.TextIOWrapper(binary, "utf-8-sig", "surrogateescape") as text:
                for count, row in enumerate(self._read(text)):
                    yield row
                    if count % _ROWS_BETWEEN_REPORTS == 0 and raw.seekable():
                        advance(raw.tell() - reported)
                        reported = raw.tell()

    @contextmanager
    def _naming_the_cause(self) -> Iterator[None]:
        try:
            yield
        except (SourceError, OSError, EOFError, zlib.error) as error:
            cause = _cause(error)
            raise SourceError(f"Cannot read {self.path}: {cause}. Nothing was added.") from error


def _cause(error: Exception) -> str:
    if isinstance(error, EOFError):
        return "it is truncated; download or copy it again"
    if isinstance(error, gzip.BadGzipFile | zlib.error):
        return "it is damaged, or not gzipped as its name says"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror.lower()
    return str(error)
