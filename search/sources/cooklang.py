"""Cooklang: steps in which "@olive oil{2%tbsp}" marks an ingredient."""

import posixpath
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import PurePosixPath

from search.sources import stated
from search.sources.nodes import Node, heading, ingredient_line, listed, node, text
from search.sources.rows import Fields, SourceError, field_name, title_key
from search.sources.subrecipes import Link

LONGEST = 100_000

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.S | re.M)
_COMMENT = re.compile(r"\\.|\[-(?:(?!\[-).)*?-\]|(?<!-)--(?!-)[^\n]*", re.S)
_MARK = re.compile(
    r"\\(?P<escaped>.)"
    r"|(?P<sign>[@#~])(?P<modifiers>[@&?+-]{0,4})(?:\([=~\d]{1,5}\))?"
    r"(?:(?P<name>(?:[^\s@#~{}][^@#~{}]{0,200})?)\{(?P<amount>[^{}]{0,200})\}"
    r"|(?P<word>(?:\.\.?/[\w/]*)?\w+(?:['’-]\w+)*))"
    r"(?:\((?P<note>[^()@]{0,200})\))?"
)
# How recipes pointed to each other before the language had "@./Pesto{}".
_FILE_NAMED = re.compile(r"(?<![@\w.])(\.\.?/[^@{}.]{1,200})\.cook\b")


def fields(written: str, path: str) -> Fields:
    """`path` is the file's, within its folder or archive."""
    if len(written) > LONGEST:
        raise SourceError(f"it is over {LONGEST:,} characters, too long for one recipe")
    about, body = _front_matter(written)
    body = _COMMENT.sub(lambda match: match[0] if match[0][0] == "\\" else "", body)
    file = PurePosixPath(path)
    ingredients: list[object] = []
    steps, notes = [], []
    for kind, block in _blocks(body):
        if kind == ">>":
            name, _, value = block.partition(":")
            about[field_name(name)] = value.strip()
        elif kind == ">":
            notes.append(block)
        elif kind == "=":
            steps.append(block and heading(block))
        else:
            steps.append(_MARK.sub(_in_words, block))
            ingredients += _ingredients(block, str(file.parent))

    get, source = about.get, node(about.get("source"))
    origin = text(get("sourceurl") or source.get("url") or get("source") or get("url"))
    is_address = "://" in origin or origin.startswith("www.")
    times = node(get("time"))
    tags = [get(name) for name in ("tags", "course", "category", "cuisine")]
    return {
        "title": get("title") or file.stem,
        "ingredients": ingredients,
        "directions": steps,
        "url": origin if is_address else None,
        "tags": [tag for each in tags for item in listed(each) for tag in text(item).split(",")],
        # "2|4" offers two sizes, and each quantity then has two values.
        "servings": text(get("servings") or get("serves") or get("yield")).split("|")[0],
        "total_time": stated.total_minutes(
            get("time") or get("timerequired") or get("duration") or get("totaltime"),
            get("preptime") or get("timeprep") or times.get("prep"),
            get("cooktime") or get("timecook") or times.get("cook"),
        ),
        "notes": [text(get("description") or get("introduction")), *notes],
        "image": next(iter(listed(get("image") or get("images") or get("picture"))), None),
        "credit": get("author") or source.get("name") or (None if is_address else origin),
        "key": title_key(file.stem),
        "aliases": [f"./{file.parent / file.stem}", f"{file.stem}.cook"],
    }


def _front_matter(written: str) -> tuple[Node, str]:
    if not (match := _FRONT_MATTER.match(written)):
        return {}, written
    import yaml  # noqa: PLC0415

    try:
        # This loader makes nothing but text, lists and mappings.
        about = yaml.load(match[1], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        raise SourceError("the part between its --- lines is not valid YAML") from error
    # Otherwise the lines were rules, and what is between them belongs to the recipe.
    is_metadata = about is None or isinstance(about, dict)
    return (node(about), written[match.end() :]) if is_metadata else ({}, written)


def _blocks(body: str) -> Iterator[tuple[str, str]]:
    """Metadata (>>), notes (>), sections (=) and steps, without their signs."""

    def kind_of(line: str) -> str:
        return next((sign for sign in (">>", ">", "=") if line.startswith(sign)), line and "step")

    for kind, lines in groupby(map(str.strip, body.splitlines()), kind_of):
        if kind == "step":
            yield kind, " ".join(" ".join(line.removesuffix("\\") for line in lines).split())
        elif kind:
            yield from ((kind, line.strip(f"{kind} ")) for line in lines)


def _name(mark: re.Match[str]) -> str:
    return (mark["name"] or mark["word"] or "").partition("|")[0].strip()


def _amount(mark: re.Match[str]) -> str:
    quantity, _, unit = (mark["amount"] or "").partition("%")
    quantity = re.sub(r" ?/ ?", "/", quantity.split("|")[0].strip("=* "))
    return f"{quantity} {unit.strip()}".strip()


def _is_link(mark: re.Match[str]) -> bool:
    return _name(mark).startswith(("./", "../")) or "@" in mark["modifiers"]


def _in_words(mark: re.Match[str]) -> str:
    if mark["escaped"]:
        return mark["escaped"]
    if mark["sign"] != "@" and (mark["word"] or "")[:1].isdigit():
        return mark[0]  # "~5 minutes", "a #10 can"
    said = _name(mark).rpartition("/")[2] if _is_link(mark) else _name(mark)
    if mark["sign"] == "~":
        said = _amount(mark) or said
    return said + (f" ({mark['note']})" if mark["note"] else "")


def _ingredients(step: str, folder: str) -> Iterator[str | Link]:
    files = dict.fromkeys(_FILE_NAMED.findall(step), "")
    for mark in _MARK.finditer(step):
        if mark["sign"] != "@" or not (name := _name(mark)):
            continue
        amount = _amount(mark)
        if _is_link(mark):
            yield _link(name, amount, folder)
        elif file := next((file for file in files if _is_named(file, name)), None):
            files[file] = amount
        elif amount or "&" not in mark["modifiers"] or mark["note"]:
            remarks = filter(None, [mark["note"], "optional" * ("?" in mark["modifiers"])])
            if amount[:1].isalpha() and "%" not in mark["amount"]:
                amount, remarks = "", filter(None, [amount, *remarks])  # "{to taste}"
            yield ingredient_line(amount, "", name, ", ".join(remarks))
    yield from (_link(file, amount, folder) for file, amount in files.items())


def _is_named(file: str, ingredient: str) -> bool:
    return file.rpartition("/")[2].lower() in (ingredient.lower(), f"{ingredient.lower()} sauce")


def _link(target: str, amount: str, folder: str) -> Link:
    """Tools differ on whether a path starts at the recipe's folder or at the collection's."""
    target = target.removesuffix(".cook")
    name = target.rpartition("/")[2]
    paths = (posixpath.normpath(posixpath.join(start, target)) for start in (folder, ""))
    return Link((*(f"./{path}" for path in paths), f"{name}.cook"), name, amount)
