"""The one place where what a reader found becomes a Recipe. Cleaning twice changes nothing."""

import html
import re
import unicodedata
from collections.abc import Mapping

from search.recipe import Recipe
from search.sources import stated
from search.sources.rows import NOT_UTF8, MalformedError, is_undecodable

LONGEST_TITLE = 300
LONGEST_LINE = 2_000
LONGEST_STEP = 10_000
LONGEST_RECIPE = 50_000
MOST_LINES = 200
MOST_STEPS = 200
_LONGEST_URL = 2_000
_MOST_TAGS, _LONGEST_TAG = 100, 100

_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]{0,20}m|"  # A terminal's colour codes.
    "[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
)
_ENTITY = re.compile(r"&(?:amp;)*#?\w{1,10};")
# str.title() leaves "Ball'S" and "I'Ll"; "O'Brien" and "MOM'S" are as they should be.
_TITLE_CASED = re.compile(r"(?:(?<=[^\W\dA-Z_]['’])[STDM]|(?<=\w['’])(?:Ll|Re|Ve))(?![\w'’])")
_URL = re.compile(r"(https?://)?(?(1)[^\s/]+|[\w-]+(?:\.[\w-]+)*\.[a-z]{2,})(?:[/?#].*)?", re.I)


def clean(fields: Mapping[str, object]) -> Recipe:
    """A row past a limit is refused whole: cutting it short could hide an allergen."""
    title = _TITLE_CASED.sub(lambda match: match[0].lower(), one_line(fields.get("title")))
    if not title:
        raise MalformedError("no title")
    if len(title) > LONGEST_TITLE:
        raise MalformedError(f"a title over {LONGEST_TITLE} characters")
    ingredients = _lines(fields.get("ingredients"), "ingredient line", MOST_LINES, LONGEST_LINE)
    if not ingredients:
        raise MalformedError("no ingredients")
    directions = _lines(fields.get("directions"), "step", MOST_STEPS, LONGEST_STEP)
    notes = "\n".join(_lines(fields.get("notes"), "note", MOST_STEPS, LONGEST_STEP))
    if sum(map(len, ingredients)) + sum(map(len, directions)) + len(notes) > LONGEST_RECIPE:
        raise MalformedError(f"a recipe over {LONGEST_RECIPE:,} characters")
    return Recipe(
        title=title,
        ingredients=ingredients,
        directions=directions,
        url=_url(fields.get("url")),
        tags=_tags(fields.get("tags")),
        servings=stated.servings(fields.get("servings")),
        total_time=stated.minutes(fields.get("total_time")),
        notes=notes or None,
        image=_url(fields.get("image")),
        credit=one_line(fields.get("credit"))[:LONGEST_TITLE].rstrip() or None,
        named_foods=_lines(fields.get("named_foods"), "NER item", MOST_LINES, LONGEST_LINE),
        key=one_line(fields.get("key"))[:_LONGEST_URL] or None,
    )


def one_line(value: object) -> str:
    """On one line, with single spaces and nothing invisible. Empty if it is no text or number."""
    if not isinstance(value, str):
        return str(value) if type(value) in (int, float) else ""
    if value.isascii() and value.isprintable() and "&" not in value and "  " not in value:
        return value.strip()
    if is_undecodable(value):
        raise MalformedError(NOT_UTF8)
    # Undoing one disguise can reveal another. Real text needs two rounds at most.
    for _ in range(4):
        plain = _ENTITY.sub(_unescaped, _INVISIBLE.sub("", value))
        if plain == value:
            break
        value = plain
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", value).split()))


def _unescaped(entity: re.Match[str]) -> str:
    return html.unescape(re.sub("^&(?:amp;)+", "&", entity[0]))


def _lines(value: object, what: str, most: int, longest: int) -> list[str]:
    """From a list, or from text with one a line."""
    if value is None:
        return []
    lines = []
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, str):
            lines += [line for part in item.splitlines() if (line := one_line(part))]
        elif item is not None:
            raise MalformedError(f"{what}s that are not text")
    if len(lines) > most:
        raise MalformedError(f"over {most} {what}s")
    if lines and max(map(len, lines)) > longest:
        raise MalformedError(f"{what}s over {longest:,} characters")
    return lines


def _tags(value: object) -> list[str]:
    items = re.split("[,;\n]", value) if isinstance(value, str) else value
    if not isinstance(items, list):
        return []
    tags = dict.fromkeys(tag for item in items if 0 < len(tag := one_line(item)) <= _LONGEST_TAG)
    return list(tags)[:_MOST_TAGS]


def _url(value: object) -> str | None:
    """Only an http(s) address. RecipeNLG's have no scheme, and some of its sites have no https."""
    text = one_line(value).replace(" ", "%20")
    if len(text) > _LONGEST_URL or not (match := _URL.fullmatch(text)):
        return None
    scheme = match[1] or ""
    url = (scheme.lower() or "http://") + text[len(scheme) :]
    return url if len(url) <= _LONGEST_URL else None
