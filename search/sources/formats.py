"""Chooses a file's reader by its name. A heavy library is imported when its format is met."""

import io
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO, NamedTuple, TextIO

from search.sources import archives, cooklang, delimited, documents, pasted, rows
from search.sources.archives import MB, Budget, Entry
from search.sources.rows import LimitError, MalformedError, Row, SourceError

LONGEST_PAGE = 20 * MB

_KINDS = {
    "table": ".csv .tsv",
    "workbook": ".xlsx",
    "lines": ".jsonl .ndjson",
    "json": ".json .jsonld",
    "page": ".html .htm",
    "cooklang": ".cook",
    "text": ".txt .md",
    "zip": ".zip .paprikarecipes",
    "tar": ".tar",
}
_KIND_OF = {ending: kind for kind, endings in _KINDS.items() for ending in endings.split()}
# Gzipped, though their names do not say so.
_SHORT_FOR = {".paprikarecipe": ".json.gz", ".tgz": ".tar.gz"}
UNKNOWN = (
    "it is in no format that I know; its name must end in one of .csv, .tsv, .xlsx, .json, "
    ".jsonl, .html, .cook, .txt, .md, .zip, .tar.gz or .paprikarecipes"
)


class Format(NamedTuple):
    kind: str
    is_gzipped: bool
    # The name without its folders and endings.
    stem: str


def format_of(name: str) -> Format | None:
    path = PurePosixPath(name)
    if longer := _SHORT_FOR.get(path.suffix.lower()):
        path = PurePosixPath(path.stem + longer)
    is_gzipped = path.suffix.lower() == ".gz"
    if is_gzipped:
        path = PurePosixPath(path.stem)
    kind = _KIND_OF.get(path.suffix.lower())
    # A bare tar does not show whether it is whole.
    return Format(kind, is_gzipped, path.stem) if kind and (kind != "tar" or is_gzipped) else None


def is_wanted(name: str) -> bool:
    """In an archive or a folder, where a text file is more often a README than a recipe."""
    found = format_of(name)
    return found is not None and found.kind != "text" and not archives.is_litter(name)


def read(name: str, file: IO[bytes], budget: Budget, depth: int = 0) -> Iterator[Row]:
    if not (found := format_of(name)):
        raise SourceError(UNKNOWN)
    kind, most = found.kind, budget.limits.document
    if kind in ("zip", "tar") and depth >= archives.MOST_NESTED:
        raise LimitError(f"it has archives nested over {archives.MOST_NESTED} deep")
    with archives.naming_damage():
        if found.is_gzipped:
            file = archives.gunzipped(file, budget)
        if kind == "table":
            yield from delimited.read(_text(file))
        elif kind == "lines":
            yield from documents.read_lines(_text(file), most)
        elif kind == "tar":
            for entry in archives.in_tar(file, budget, is_wanted):
                yield from read_entry(entry, budget, depth + 1)
        elif kind == "zip":
            if depth or found.is_gzipped:
                file = io.BytesIO(archives.whole(file, most))
            for entry in archives.in_zip(file, budget, is_wanted):
                yield from read_entry(entry, budget, depth + 1)
        elif kind == "page":
            yield from read_page(archives.whole(file, min(most, LONGEST_PAGE)))
        else:
            yield from _read_document(kind, name, archives.whole(file, most), budget)


def read_entry(entry: Entry, budget: Budget, depth: int) -> Iterator[Row]:
    """A file with no recipe to give is skipped. One that fails part-way stops everything."""
    # Tandoor packs each recipe in a zip that is named by its id.
    path = PurePosixPath(entry.name)
    number = path.stem if path.suffix == ".zip" and path.stem.isdigit() else None
    has_given = False
    try:
        with entry.open() as file:
            for place, fields in read(entry.name, file, budget, depth):
                has_given = True
                if number and isinstance(fields, dict):
                    fields["key"] = fields.get("key") or number
                inner = f"line {place}" if isinstance(place, int) else place
                yield f"{entry.name} {inner}".strip(), fields
    except LimitError:
        raise
    except SourceError as error:
        if has_given:
            raise LimitError(f"in {entry.name}, {error}") from error
        yield entry.name, str(error)


def read_page(content: bytes, address: str | None = None) -> Iterator[Row]:
    from search.sources import pages  # noqa: PLC0415

    return pages.read(content, address)


def _read_document(kind: str, name: str, content: bytes, budget: Budget) -> Iterator[Row]:
    if kind == "workbook":
        from search.sources import workbook  # noqa: PLC0415

        # A workbook is a zip, and is held whole once unpacked.
        limits = budget.limits._replace(unpacked=budget.limits.document)
        archives.in_zip(io.BytesIO(content), Budget(limits, len(content)), bool)
        archives.in_zip(io.BytesIO(content), budget, lambda part: part.endswith(".xml"))
        yield from workbook.read(content)
        return
    text = _text(io.BytesIO(content)).read()
    if rows.is_undecodable(text):
        raise SourceError(f"it is {rows.NOT_UTF8}")
    if not text.strip():
        raise SourceError("it is empty")
    if kind == "json":
        yield from documents.read(text)
    elif kind == "cooklang":
        yield "", cooklang.fields(text, name.removesuffix(".gz"))
    else:
        try:
            yield "", pasted.fields(text)
        except MalformedError as error:
            raise SourceError(
                f"it is no recipe, or in an unknown format: it has {error}"
            ) from error


def _text(file: IO[bytes]) -> TextIO:
    return io.TextIOWrapper(file, "utf-8-sig", "surrogateescape")
