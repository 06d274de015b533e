"""Reads foods that no cue claims by the sort of words around them: of illness, of waste ..."""

import re
from collections.abc import Iterator
from functools import cache

from bot.understand import phrasebook as words
from bot.understand.entries import Entry
from bot.understand.pieces import JOINTS, Piece
from bot.understand.statements import BARE, LOSING, OWNING, TALK, Statement

_UNCLAIMED = frozenset({BARE, TALK, "neutral", "remark"})
_LEFT_OUT = words.ADVERBS - {"all"}
_REACH = 14
_ENDS = ("stop", "question", "line")
# The roles from which each sense may take foods: "have" misleads in "I wheeze if I have nuts".
_TAKES_FROM = {
    "lifted": _UNCLAIMED | {"allergy"},
    "allergy": _UNCLAIMED | OWNING | LOSING | {"want", "without", "no", "dislike"},
    "dislike": _UNCLAIMED,
    "gone": _UNCLAIMED | {"no"},
    "bought": _UNCLAIMED,
    "have": _UNCLAIMED | {"ideas", "ask"},
    "swap": _UNCLAIMED | {"must_use", "want"},
    "neutral": OWNING | LOSING,
}
_ALL_SOURCES = frozenset().union(*_TAKES_FROM.values())


@cache
def _pattern(table: str, name: str) -> re.Pattern[str]:
    senses = words.load("senses")
    shared = senses["shared"] | {"name": f"({'|'.join(sorted(words.FIRST_NAMES))})"}
    return re.compile(words.any_line(senses[table][name], shared))


def speaks_of_allergy(said: list[str]) -> bool:
    """Whether it tells of someone's allergy or intolerance that may be to a food."""
    text = " ".join(said)
    if not _pattern("unclear", "allergy").search(text):
        return False
    is_to_no_food = any(words.OTHER_ALLERGENS & {word, word[:-1]} for word in said)
    return not (is_to_no_food or _pattern("unclear", "unless").search(text))


def read_senses(statements: list[Statement], pieces: list[Piece], said: list[str]) -> None:
    foods = {at for p in pieces if p.food or p.tags for at in range(p.start, p.end)}
    read: list[Statement] = []
    for statement in statements:
        read.append(statement)
        if statement.role not in _ALL_SOURCES:
            continue
        for listed in list(_lists(statement, said)):
            start, end = listed[0].span[0], listed[-1].span[1]
            before = _context(said, range(start - 1, max(start - _REACH, -1), -1), foods)[::-1]
            after = _context(said, range(end, min(end + _REACH, len(said))), foods)
            role = (before or after) and _sense(" ".join([*before, "@", *after]), statement)
            if role:
                read.append(_split_off(statement, listed, role))
    # The word "allergy" that is left behind must not look for other foods.
    lifted = {s.sentence for s in read if s.role == "lifted" and not s.cue}
    for statement in read:
        is_spent = all(entry.name.text.startswith("test") for entry in statement.entries)
        if statement.role == "allergy" and statement.sentence in lifted and is_spent:
            statement.role = "remark"
    statements[:] = read


def _lists(statement: Statement, said: list[str]) -> Iterator[list[Entry]]:
    """Its foods, in groups that only commas and "and" divide."""
    listed: list[Entry] = []
    for entry in statement.entries:
        is_a_thing = entry.is_thing and not _is_a_person(entry, said)
        is_a_thing |= entry.name.text in words.DOUBLE_MEANINGS and not entry.amount
        if is_a_thing or not (entry.food or entry.name.tags):
            continue
        if listed and (
            not words.GRAMMAR.isdisjoint(entry.lead) or (entry.lead and not entry.joint)
        ):
            yield listed
            listed = []
        listed.append(entry)
    if listed:
        yield listed


def _is_a_person(entry: Entry, said: list[str]) -> bool:
    """ "Not a fish person" is about fish."""
    return said[entry.name.end] in ("person", "people", "fan", "lover")


def _context(said: list[str], places: range, foods: set[int]) -> list[str]:
    """The rest of the clause, and of the sentence as far as a clause with foods of its own."""
    found: list[str] = []
    clause_start = None
    for at in places:
        joint = JOINTS.get(said[at])
        if joint in _ENDS:
            return [*found, "?"] if joint == "question" and places.step > 0 else found
        if at in foods and clause_start is not None:
            return found[:clause_start]
        if joint:
            clause_start = len(found)
        if said[at] not in _LEFT_OUT and said[at].isascii():
            found.append("," if joint in ("comma", "colon") else said[at])
    return found


def _sense(text: str, statement: Statement) -> str | None:
    for role, sources in _TAKES_FROM.items():
        fits = statement.role in sources and _pattern("senses", role).search(text)
        if fits and not _pattern("unless", role).search(text):
            return role
    return None


def _split_off(statement: Statement, listed: list[Entry], role: str) -> Statement:
    if role == "allergy" and statement.role in OWNING and statement.entries[0] is listed[0]:
        # "I have rice, eggs and milk gives me cramps."
        listed = listed[-1:]
    taken = set(map(id, listed))
    statement.entries = [entry for entry in statement.entries if id(entry) not in taken]
    if statement.role == BARE:
        statement.role = TALK
    for entry in listed:
        entry.is_aside = entry.is_thing = False
    start, end = listed[0].span[0], listed[-1].span[1]
    return Statement(role, statement.sentence, None, listed, statement.strays, start, end)
