"""Writes the recipes that a recipe uses into it, so that their allergens become its own.

A reader puts a `Link` among the ingredients, and lists under "aliases" what links may call a row.
"""

import re
import unicodedata
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from search.sources.cleaning import MOST_LINES
from search.sources.nodes import heading, listed, text
from search.sources.rows import Fields, Place, Row

# Words that name no food, so the line is not understood and its recipe is never called safe.
NOT_FOUND = "Unfound sub-recipe"


class Link(NamedTuple):
    # The first that some row answers to decides.
    aliases: tuple[str, ...]
    name: str
    amount: str = ""
    # The copy that the export put inside the recipe that uses it.
    embedded: Fields | None = None
    # Set where only the name suggests a link: the ingredient's own line, which then stays.
    guessed_from: str = ""


def linked(line: object, link: re.Pattern[str]) -> list[object]:
    """A line as it is, or else the links in it. The pattern's group is the alias."""
    if not isinstance(line, str) or not (names := link.findall(line)):
        return [line]
    before, *others = (part.strip() for part in link.split(line)[::2])
    links: list[object] = [Link((name,), name) for name in names[1:]]
    # Whatever else the line says stays in sight, in the heading.
    return [Link((names[0],), names[0], " ".join([before, *others]).strip()), *links]


def resolved(rows: Iterable[Row]) -> Iterator[Row]:
    """Rows with links come last, as what they point to may be anywhere."""
    shelf = _Shelf()
    waiting: list[tuple[Place, Fields]] = []
    for place, fields in rows:
        if isinstance(fields, str) or "aliases" not in fields:
            yield place, fields
            continue
        shelf.add(fields)
        if any(isinstance(line, Link) for line in listed(fields.get("ingredients"))):
            waiting.append((place, fields))
        else:
            yield place, fields
    for place, fields in waiting:
        yield place, _whole(fields, shelf)


class _Shelf:
    def __init__(self) -> None:
        self._by_alias: dict[str, list[Fields]] = {}

    def add(self, fields: Fields) -> None:
        for alias in filter(None, map(text, listed(fields["aliases"]))):
            self._by_alias.setdefault(_folded(alias), []).append(fields)

    def find(self, link: Link) -> list[Fields]:
        """Every recipe of that name, since any of them may be the one with the allergen."""
        for alias in link.aliases:
            if found := self._by_alias.get(_folded(alias)):
                return found[: MOST_LINES + 1]
        return [link.embedded] if link.embedded else []


def _folded(alias: str) -> str:
    return unicodedata.normalize("NFC", alias).casefold()


def _whole(recipe: Fields, shelf: _Shelf) -> Fields:
    lines: list[object] = []
    steps: list[object] = []
    notes: list[object] = []
    seen = {id(recipe)}
    parts: deque[tuple[Fields, Link | None]] = deque([(recipe, None)])
    # Past the limit, cleaning refuses the recipe.
    while parts and len(lines) <= MOST_LINES and len(notes) <= MOST_LINES:
        part, via = parts.popleft()
        own: list[object] = []
        for line in listed(part.get("ingredients")):
            if not isinstance(line, Link):
                own.append(line)
                continue
            found = [each for each in shelf.find(line) if each.get("ingredients")]
            if line.guessed_from:
                own.append(line.guessed_from)
            elif not found:
                own.append(f"{NOT_FOUND} {line.name}, {line.amount}".strip(", "))
            guess = line.guessed_from or (via.guessed_from if via else "")
            parts += [(e, line._replace(guessed_from=guess)) for e in found if id(e) not in seen]
            seen.update(map(id, found))

        title, its_steps = text(part.get("title")), listed(part.get("directions"))
        if via and via.guessed_from:
            notes.append(f"This cookbook's {title} is made with {'; '.join(map(text, own))}.")
            continue
        if via:
            lines.append(heading(f"For the {title}" + f" ({via.amount})" * bool(via.amount)))
            its_steps = [heading(f"For the {title}"), *its_steps] if its_steps else []
        lines += own
        steps += its_steps
        notes += filter(None, listed(part.get("notes")))
    return recipe | {"ingredients": lines, "directions": steps, "notes": notes}
