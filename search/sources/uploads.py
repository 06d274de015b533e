"""A file that someone sent in a chat, or a page that they linked to."""

import io
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from search.recipe import Recipe
from search.sources import formats
from search.sources.archives import MB, Budget, Limits
from search.sources.rows import Row, SourceError
from search.sources.tally import Skipped, recipes_of

LARGEST = 25 * MB
LIMITS = Limits(unpacked=100 * MB, document=LARGEST, entries=20_000)
MOST_RECIPES = 5_000


class Parsed(NamedTuple):
    recipes: list[Recipe]
    skipped: Skipped


def read_upload(name: str, content: bytes) -> Parsed:
    """`name` is the file's name, or the address that it came from. May take seconds."""
    is_link = name.lower().startswith(("http://", "https://"))
    skipped = Skipped()
    try:
        if len(content) > LARGEST:
            raise SourceError(f"it is over {LARGEST // MB} MB")
        rows = _linked(name, content) if is_link else _attached(name, content)
        return Parsed(list(recipes_of(_counted(rows), skipped)), skipped)
    except SourceError as error:
        raise SourceError(
            f"I cannot read that {'link' if is_link else 'file'}: {error}."
        ) from error


def _attached(name: str, content: bytes) -> Iterator[Row]:
    return formats.read(name, io.BytesIO(content), Budget(LIMITS, len(content)))


def _linked(address: str, content: bytes) -> Iterator[Row]:
    name = unquote(urlsplit(address).path).rpartition("/")[2]
    # A site may well show a page about a file, at an address that ends as the file's name does.
    opening = content[:100].lstrip(b"\xef\xbb\xbf \t\r\n")[:1]
    found = formats.format_of(name)
    if opening == b"<" or (not found and opening not in (b"{", b"[")):
        return formats.read_page(content, address)
    rows = list(_counted(_attached(name if found else "link.json", content)))
    if len(rows) == 1 and isinstance(fields := rows[0][1], dict):
        fields["url"] = fields.get("url") or address
    return iter(rows)


def _counted(rows: Iterator[Row]) -> Iterator[Row]:
    for count, row in enumerate(rows, 1):
        if count > MOST_RECIPES:
            raise SourceError(f"it has over {MOST_RECIPES:,} recipes")
        yield row
