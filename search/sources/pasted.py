"""A recipe as people paste it.

Every line ends up in the recipe. One in doubt counts as an ingredient, since an ingredient that
is not understood keeps the recipe from people with restrictions, and a lost one would not.
"""

import re
from collections.abc import Iterator
from enum import Enum
from itertools import zip_longest

from search.recipe import Recipe
from search.sources import runon, stated
from search.sources.cleaning import LONGEST_RECIPE, clean, one_line
from search.sources.nodes import heading
from search.sources.rows import Fields, MalformedError, SourceError


class _Part(Enum):
    INGREDIENTS = r"ingredients?(?: list| needed)?|(?:what )?you(?:['’]ll| will)? need"
    STEPS = r"method|directions?|instructions?|steps|preparation|procedure|how to make(?: it)?"
    NOTES = r"(?:(?:cook|chef)['’]?s |recipe )?(?:notes?|tips?)|nutrition(?: facts)?|equipment"


_HEADINGS = {
    part: re.compile(
        rf"\W{{0,6}}(?:{part.value})(?P<aside> ?\([^()]{{1,40}}\)| for [^:.]{{1,40}})?"
        r"(?:[^\w:]{0,6}$|[*_ ]{0,3}(?::|[-–—] )[*_ ]*(?P<rest>.*))",
        re.I,
    )
    for part in _Part
}
_MORE_INGREDIENTS = re.compile(r"[#* ]{0,6}(?:[^\W\d]+ ){1,2}ingredients[:* ]{0,4}", re.I)
_ANY_HEADING = "|".join(part.value for part in _Part)
# With no line break to mark it, a heading needs a colon or a capital.
_INLINE_HEADING = re.compile(
    rf"(?<![\w'’])[*_#]{{0,3}}(?:(?i:({_ANY_HEADING}))[*_]{{0,3}} ?:[*_]{{0,3}}"
    r"|(?=[A-Z])(?i:(ingredients|method|directions|instructions|steps|procedure))\b[*_]{0,3})"
)
_RANGE = r"\d{1,3}(?: ?(?:-|–|to) ?\d{1,3})?"
_DURATION = r"(?:\d[\d./ –-]{0,8}(?:hours?|hrs?|h|minutes?|mins?|m)\b\.? ?){1,2}"
_FACT = re.compile(
    rf"\b(?:(?:serves|servings|serving:|feeds|portions|yields?|makes)\W{{0,4}}(?P<serves>{_RANGE})"
    r"(?: (?:people|servings|portions))?"
    rf"|(?:for )?(?P<people>{_RANGE}) (?:servings|portions|people)"
    rf"|(?P<kind>prep(?:aration)?|cook(?:ing)?|total|ready in|takes|time)(?: time)?\W{{1,4}}"
    rf"(?P<time>{_DURATION}))",
    re.I,
)
_ASIDE = re.compile(r"(?:makes|yields?|adapted from|(?:recipe|photo\w*) by|by)\b", re.I)
_ADDRESS = re.compile(r"(?:(?:source|from|link|url):? )?<?(https?://[^\s<>]+)>?", re.I)
_BULLET = re.compile(r"(?:[-*+–—] |-(?=\w)|[•·▪-◿☀-➿🌀-🫿▢□]\ufe0f? ?|\[[ x]?\] )+")
_NUMBERED = re.compile(r"(?:step ?\d{1,2}\b[.):]? ?|\d{1,2}[.)](?: |$|(?=[^\W\d])))", re.I)
_AMOUNT = re.compile(rf"[\d{runon.FRACTIONS}]")
_BARE_AMOUNT = re.compile(rf"[\d{runon.FRACTIONS}][\d{runon.FRACTIONS}/., ]*(?:g|ml|cups?|tb?sp)?")
# A title may start with a number too: "3 bean salad", "15 minute pasta".
_SURELY_AN_INGREDIENT = re.compile(
    rf"[\d{runon.FRACTIONS}][\d{runon.FRACTIONS}/. ]*"
    r"(?:k?g|ml|oz|lbs?|cups?|tb?sp|eggs|cans?|large|small|cloves|\w+spoons?)\b"
)
_ORDER = (
    r"(?:(?:gently|lightly|slowly|first|next|now),? )?"
    r"(?:after|once|when|while|using|repeat|refrigerate|freeze|prepare|make|set|turn"
    r"|add|arrange|bake|beat|blend|blitz|boil|bring|brush|chill|chop|combine|cook|cover|cut|dice"
    r"|drain|drizzle|enjoy|fold|fry|grate|grease|grill|heat|knead|leave|let|marinate|mash|melt|mix"
    r"|peel|place|pour|preheat|put|reduce|remove|rinse|roll|saut[eé]|season|serve|shake|sift|simmer"
    r"|slice|soak|spread|sprinkle|stir|toss|transfer|wash|whisk|store|then|meanwhile|finally|in an?"
    r"|(?:roast|toast|brown|cream|steam|top|garnish) (?:the|it|them|with|for|until))"
    r"\b(?!-| of\b| from\b)"
)
_STARTS_AN_ORDER = re.compile(_ORDER, re.I)
_FIRST_ORDER = re.compile(rf"(?<=[.!] )(?i:{_ORDER})|(?<= )(?:1[.)] )?(?=[A-Z])(?i:{_ORDER})")
# Rules, empty check boxes, and a page's buttons for scaling.
_NO_WORDS = re.compile(r"[\W_]*|(?:[\d/.]{1,3}x ?){1,5}", re.I)
# A page puts each figure under its label.
_LABEL_ALONE = re.compile(
    r"^((?:serves|servings|yield|(?:prep|cook|total)(?: time)?):?)\n(?=\d)", re.I | re.M
)
_INLINE_BULLET = re.compile(r"(?:^| )[-*–] (?=\S)")

_LAYOUT = "Put its name first, then each ingredient on a line of its own, then the steps."


def read_pasted(text: str) -> Recipe:
    try:
        return clean(fields(text))
    except MalformedError as error:
        raise SourceError(f"I cannot read that recipe: it has {error}. {_LAYOUT}") from error


def fields(text: str) -> Fields:
    if len(text) > LONGEST_RECIPE:
        raise MalformedError(f"over {LONGEST_RECIPE:,} characters")
    lines = [line for line in text.replace("```", "").splitlines() if line.strip()]
    if len(lines) == 1:
        lines = list(_with_breaks(lines[0]))
    plain = "\n".join(line for line in map(one_line, lines) if not _NO_WORDS.fullmatch(line))
    return _Draft(_LABEL_ALONE.sub(r"\1 ", plain).splitlines()).fields()


def _with_breaks(line: str) -> Iterator[str]:
    """Puts back the line breaks that a one-line box took out."""
    title, *rest = _INLINE_HEADING.split(line)
    if not rest:
        title, colon, listed = line.partition(":")
        if not colon or len(runon.ingredients(listed)) < 2:
            raise MalformedError('no line breaks, and no "Ingredients:" to show where they start')
        rest = ["Ingredients", "", listed]
    yield title
    sections = [(a or b, body) for a, b, body in zip(*[iter(rest)] * 3, strict=True)]
    has_method = any(_HEADINGS[_Part.STEPS].fullmatch(name) for name, _ in sections)
    for name, body in sections:
        yield name
        if not _HEADINGS[_Part.INGREDIENTS].fullmatch(name):
            yield from runon.steps(body)
            continue
        order = None if has_method else _FIRST_ORDER.search(body)
        end = order.start() if order else len(body)
        yield from (match[0] for match in _FACT.finditer(body[:end]))
        yield from _run_on_ingredients(_FACT.sub(" ", body[:end]))
        if order:
            yield from ["Method", *runon.steps(body[end:])]


def _run_on_ingredients(line: str) -> list[str]:
    line = line.strip(" .")
    if _INLINE_BULLET.match(line):
        return _INLINE_BULLET.split(line)
    if len(numbered := runon.steps(line)) > 1:
        return numbered
    return runon.unpunctuated(line)


def _section(line: str) -> tuple[_Part, re.Match[str]] | None:
    matches = ((part, pattern.fullmatch(line)) for part, pattern in _HEADINGS.items())
    return next(((part, match) for part, match in matches if match), None)


def _is_measured(line: str) -> bool:
    """ "2 tbsp peanut butter", and not "5 minutes before serving, add the peas."."""
    is_time = re.match(r"[\d -]+(?:min|hour|hr|sec|day)", line)
    return bool(_AMOUNT.match(line)) and not is_time and len(line.split()) <= 12


def _is_prose(line: str) -> bool:
    if _AMOUNT.match(line) or line.endswith(":"):
        return False
    is_a_sentence = line.rstrip(')"”')[-1:] in ".!" and len(line.split()) > 5
    return is_a_sentence or ". " in line[20:] or bool(_STARTS_AN_ORDER.match(line))


class _Draft:
    def __init__(self, lines: list[str]) -> None:
        self._headed = {found[0] for line in lines if (found := _section(line))}
        self._part: _Part | None = None
        self._lines: dict[_Part, list[str]] = {part: [] for part in _Part}
        self._title = self._url = self._amount = ""
        self._servings: float | None = None
        self._times: dict[str, str] = {}
        self._has_a_list = False
        self._next = ""
        for line, self._next in zip_longest(lines, lines[1:], fillvalue=""):
            self._take(line)
        if self._amount:
            self._lines[_Part.NOTES].append(self._amount)

    def fields(self) -> Fields:
        ingredients, steps, notes = self._lines.values()
        if len(ingredients) == 1:
            ingredients = runon.ingredients(ingredients[0])
        is_a_recipe = self._headed or self._has_a_list or (steps and len(ingredients) > 1)
        if not ingredients or not is_a_recipe:
            raise MalformedError("no ingredients that I can find")
        if not self._title:
            raise MalformedError("no name")
        parts = [self._times.pop(kind, None) for kind in ("prep", "cook")]
        return {
            "title": self._title,
            "ingredients": ingredients,
            "directions": steps,
            "notes": notes,
            "url": self._url,
            "servings": self._servings,
            "total_time": stated.total_minutes(next(iter(self._times.values()), None), *parts),
        }

    def _take(self, line: str) -> None:
        if not self._url and (address := _ADDRESS.fullmatch(line)):
            self._url = address[1]
        elif not any(map(str.isalnum, _FACT.sub("", line))):
            self._note_facts(line)
        elif section := _section(line):
            self._open(line, *section)
        elif not self._title and self._part is None and not self._lines[_Part.INGREDIENTS]:
            self._name(line)
        elif _MORE_INGREDIENTS.fullmatch(line):
            self._part = _Part.INGREDIENTS
            self._lines[self._part].append(heading(line.strip("#* ")))
        elif _ASIDE.match(line) and len(line.split()) < 8:
            self._lines[_Part.NOTES].append(line)
        else:
            self._place(line)

    def _note_facts(self, line: str) -> None:
        for fact in _FACT.finditer(line):
            if fact["kind"]:
                self._times[fact["kind"][:4].lower()] = fact["time"]
            else:
                self._servings = stated.servings(fact["serves"] or fact["people"])

    def _open(self, line: str, part: _Part, match: re.Match[str]) -> None:
        aside, rest = (match["aside"] or "").strip(" ()"), match["rest"]
        if part is _Part.NOTES and rest:
            # One remark in passing: what follows it goes on as before.
            self._lines[part].append(line)
            return
        self._part = part
        if servings := stated.servings(aside):
            self._servings = servings
        if aside and not re.fullmatch(r"(?i)(?:for|serves)?[\d –-]*(?:servings|people)?", aside):
            self._lines[part].append(heading(aside[0].upper() + aside[1:]))
        if rest:
            split = _run_on_ingredients if part is _Part.INGREDIENTS else runon.steps
            for item in filter(None, split(rest)):
                self._place(item)

    def _name(self, line: str) -> None:
        if _BULLET.match(line) or _SURELY_AN_INGREDIENT.match(line):
            self._place(line)
            return
        self._note_facts(line)
        title = re.sub(r"(?i)^(?:title|name|recipe)\s?:|\(\W*\)", "", _FACT.sub("", line))
        self._title = title.strip(" #*_:,.|–—-")

    def _place(self, written: str) -> None:
        line = _BULLET.sub("", written, 1) if _BULLET.match(written) else written
        number = _NUMBERED.match(line)
        is_bulleted, line = line != written, line[number.end() if number else 0 :]
        if re.fullmatch(r"#+ .+|\*\*[^*]+\*\*", line) and not _AMOUNT.match(line.strip("#* ")):
            line = heading(line.strip("#* ")) if not is_bulleted else line.strip("*")
        if not line:
            return
        if self._part is not _Part.STEPS and not self._amount and _BARE_AMOUNT.fullmatch(line):
            # Copied from a table, with the food in the next cell.
            self._amount = line
            return
        line, self._amount = f"{self._amount} {line}".strip(), ""
        part = self._part_of(line, bool(number), is_bulleted)
        if part is _Part.INGREDIENTS:
            self._has_a_list |= is_bulleted or _is_measured(line)
        self._lines[part].append(line)

    def _part_of(self, line: str, is_numbered: bool, is_bulleted: bool) -> _Part:
        ingredients, steps, _ = self._lines.values()
        if self._part is _Part.NOTES:
            is_amid_the_list = ingredients and not steps and _Part.STEPS in self._headed
            return _Part.INGREDIENTS if is_amid_the_list and _is_measured(line) else _Part.NOTES
        if self._part is _Part.STEPS:
            is_listed = _is_measured(line) and not is_numbered and line[-1] not in ".!"
            return _Part.INGREDIENTS if is_listed else _Part.STEPS
        if self._part is None and _Part.INGREDIENTS in self._headed:
            return _Part.INGREDIENTS if _is_measured(line) else _Part.NOTES
        if self._part is _Part.INGREDIENTS and _Part.STEPS in self._headed:
            return _Part.INGREDIENTS
        if is_numbered and steps and not _is_measured(line):
            return _Part.STEPS
        if not _is_prose(line) or (is_bulleted and not _STARTS_AN_ORDER.match(line)):
            return _Part.INGREDIENTS
        is_order = _STARTS_AN_ORDER.match(line)
        list_goes_on = _is_measured(self._next) and not _NUMBERED.match(self._next)
        if is_order and (steps or line[-1] in ".!"):
            list_goes_on = False
        if ingredients and (list_goes_on or _Part.STEPS in self._headed):
            return _Part.INGREDIENTS
        return _Part.STEPS if ingredients or is_order else _Part.NOTES
