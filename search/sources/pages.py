"""Web pages: their schema.org markup, and recipe-scrapers for the sites that it knows."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import extruct
from bs4 import UnicodeDammit
from extruct.jsonld import JsonLdExtractor
from extruct.utils import parse_html

from search.sources import documents
from search.sources.nodes import listed, text
from search.sources.rows import Fields, Row, SourceError

_OWN_ADDRESS = '//link[@rel="canonical"]/@href | //meta[@property="og:url"]/@content'
_SCRAPED = {
    "title": "title",
    "ingredients": "ingredients",
    "directions": "instructions_list",
    "servings": "yields",
    "total_time": "total_time",
    "image": "image",
    "credit": "author",
}


def read(content: bytes, address: str | None = None) -> Iterator[Row]:
    """`address` is where it was fetched from. A saved page may say so itself."""
    markup = UnicodeDammit(content, user_encodings=["utf-8"], is_html=True).unicode_markup or ""
    found: list[Row] = []
    own_address = None
    # Pages are broken in endless ways, and these libraries raise whatever each way leads to.
    with suppress(Exception):
        tree = parse_html(markup.encode(), "utf-8")
        own_address = next((str(url) for url in tree.xpath(_OWN_ADDRESS) if "://" in url), None)
        found = _marked_up(tree)

    recipes = [fields for _, fields in found if isinstance(fields, dict)]
    for recipe in recipes:
        recipe["url"] = address or recipe.get("url") or own_address
    if len(found) < 2 and (url := address or own_address):
        marked = recipes[0] if recipes else {}
        scraped = _scraped(markup, url)
        # A site has its own scraper where its markup is missing or leaves things out.
        if _count(scraped) > _count(marked):
            found = [("", marked | scraped | {"url": url})]
    if not found:
        raise SourceError("the page has no recipe that is marked up as one")
    yield from found


def _marked_up(tree: Any) -> list[Row]:
    things: list[object] = []
    # One at a time, so that a broken block does not hide a sound one.
    for script in tree.iter("script"):
        with suppress(ValueError, RecursionError):
            things += JsonLdExtractor().extract_items(script)
    found = list(documents.recipes_in(things))
    if not any(isinstance(fields, dict) and _count(fields) for _, fields in found):
        items = extruct.extract(tree, syntaxes=["microdata"], uniform=True, errors="ignore")
        found = list(documents.recipes_in(items.get("microdata"))) or found
    # Teasers for other recipes have no ingredients, and two plug-ins may each describe this one.
    fullest: dict[str, Row] = {}
    for row in sorted(found, key=lambda row: -_count(row[1])):
        if isinstance(row[1], dict) and _count(row[1]):
            fullest.setdefault(text(row[1].get("title")), row)
    return list(fullest.values()) or found[:1]


def _count(fields: Fields | str) -> int:
    lines = [] if isinstance(fields, str) else listed(fields.get("ingredients"))
    return sum(len(line.splitlines()) if isinstance(line, str) else 1 for line in lines)


def _scraped(markup: str, url: str) -> Fields:
    # It takes seconds to import its hundreds of sites.
    from recipe_scrapers import scrape_html  # noqa: PLC0415

    fields: Fields = {}
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        scraper = scrape_html(markup, url)
        for name, method in _SCRAPED.items():
            with suppress(Exception):
                if value := getattr(scraper, method)():
                    fields[name] = value
    return fields
