"""Filters in words, and requests for dishes that use no set phrase."""

import re

import msgspec

from bot.understand import phrasebook as words
from bot.understand.meaning import Meaning
from bot.understand.pieces import Piece
from bot.understand.statements import BARE, LOSING, OWNING, RESTRICTING, TALK, VERBATIM, Statement
from search.foods.text import singular
from search.labels.diets import DIETS

_USUAL = (
    words.CHATTER | words.DESCRIPTIONS | words.PREPOSITIONS | words.MEALS | words.REQUESTS
    | {"food", "cuisine", "style", "less", "max", "most", "within", "tops", "me", "us", "be", "not"}
)  # fmt: skip
_UNDECIDED = frozenset({BARE, TALK, "remark", "want", "list", "must_use", "query"})
_SWEET = re.compile(
    r"(?<!not )\b(?:(?:something|anything|that is)(?: \w+ and)? sweet|sweet (?:treat|thing)s?)\b"
    r"(?! (?:and|or) (?:sour|spicy|savou?ry|salty|sticky))"
)


def add_wish(meaning: Meaning, field: str, value: object) -> None:
    if field in ("categories", "diets", "cuisines"):
        value = tuple(dict.fromkeys((*getattr(meaning.wishes, field), value)))
    if field != "other":
        meaning.wishes = msgspec.structs.replace(meaning.wishes, **{field: value})
    meaning.wants_ideas = True


def read_wishes(
    meaning: Meaning, statements: list[Statement], pieces: list[Piece], diets: list[str]
) -> None:
    """Wishes count in a message that is about food, or has nothing else in it."""
    wishes = _wishes(statements, pieces)
    if _is_a_request(statements, pieces, bool(wishes or diets)) and meaning.command in (
        None,
        "help",
    ):
        meaning.wants_ideas = True
        for piece in pieces:
            if piece.category and singular(piece.text) in words.MEALS:
                add_wish(meaning, "categories", piece.category)
    if not (meaning.wants_ideas or meaning.have or meaning.bought):
        return
    is_refused = any(s.role in RESTRICTING and not s.entries for s in statements)
    if meaning.wants_ideas and not is_refused and _asks_for_sweets(pieces):
        add_wish(meaning, "categories", "dessert")
    for diet in diets:
        add_wish(meaning, "diets", diet)
    # A stated time beats "quick", which is the shorter piece.
    for piece in sorted(wishes, key=lambda piece: piece.end - piece.start):
        add_wish(meaning, piece.text, piece.text == "high_protein" or piece.value)


def _asks_for_sweets(pieces: list[Piece]) -> bool:
    """ "Something sweet", but not "something sweet potato"."""
    return bool(_SWEET.search(" ".join("_" if piece.food else piece.text for piece in pieces)))


def _wishes(statements: list[Statement], pieces: list[Piece]) -> list[Piece]:
    """All but the cuisines that describe a food ("Spanish onions") or are refused."""
    places: dict[int, str] = {}
    for statement in statements:
        places.update(dict.fromkeys(range(statement.start, statement.end), statement.role))
    wishes = []
    for at, piece in enumerate(pieces):
        if piece.kind != "wish":
            continue
        role = places.get(piece.start)
        is_before_a_food = any(after.food for after in pieces[at + 1 : at + 2])
        describes = is_before_a_food and role in OWNING | LOSING | VERBATIM
        is_refused = role in RESTRICTING or (at and _refuses(pieces[at - 1]))
        if piece.text not in ("cuisines", "other") or not (describes or is_refused):
            wishes.append(piece)
    return wishes


def _refuses(piece: Piece) -> bool:
    return piece.text in ("not", "nothing") or bool(piece.cue and piece.cue.before in RESTRICTING)


def _is_beside_the_point(statement: Statement) -> bool:
    """ "I've got a cold and want comfort food"."""
    return statement.role in ("no", "have", "only", "find") and not any(
        entry.is_known for entry in statement.entries
    )


def _is_a_request(statements: list[Statement], pieces: list[Piece], has_wishes: bool) -> bool:
    """Whether a message that says nothing else asks for dishes: "options for dinner?"."""
    is_open = all(s.role in _UNDECIDED or _is_beside_the_point(s) for s in statements)
    if not (pieces and is_open):
        return False
    if any(piece.cue and piece.cue.other in ("enquiry", "idiom") for piece in pieces):
        return False
    worded = [piece for piece in pieces if piece.kind in ("word", "name", "cue")]
    said = {word for piece in worded for word in piece.text.split()}
    wanting = {statement.cue_text for statement in statements if statement.role == "want"}
    odd = {p.text for p in worded if p.kind == "word" and p.text.isalpha()} - _USUAL
    if odd <= ({"i", "am"} if wanting else set()):
        is_described = "anything" in wanting and not said.isdisjoint(words.DESCRIPTIONS)
        if has_wishes or is_described:
            return True
    if not said.isdisjoint(words.NOT_REQUESTS):
        return False
    if wanting and has_wishes and (pieces[-1].kind == "wish" or pieces[-1].text in DIETS):
        return True
    if wanting & {"something", "fancy", "craving"} and said.isdisjoint(words.VERBS - {"am"}):
        return True
    # "Late night snack."
    if singular(pieces[-1].text) in words.MEALS and said.isdisjoint(words.GRAMMAR):
        return True
    is_asked = not said.isdisjoint(words.REQUESTS) or pieces[-1].text == "question"
    return (is_asked or has_wishes) and not words.MEALS.isdisjoint(map(singular, said))
