"""To refuse "spicy food" is to refuse chillies, but to refuse "spicy sausage" is not."""

import re
from dataclasses import replace

from bot.understand.entries import Entry
from bot.understand.pieces import Piece
from bot.understand.statements import Statement
from search.foods.lexicon import Food

_FOR_GOOD = ("dislike", "allergy", "lifted")
_NOT_NOW = re.compile(
    r"\b(nothing|no|non|less|without|avoid|(?<!was )(?<!were )not( want| fancy)?)"
    r"( -| too| very| that| anything| something| it)* spicy$"
)
_MILD = re.compile(r"\b(something|anything|keep it|make it) mild$")


def name_the_heat(
    statements: list[Statement], pieces: list[Piece], said: list[str], chili: Food
) -> None:
    named = {piece.start for piece in pieces if piece.food}
    heats = [
        piece
        for piece in pieces
        if said[piece.end - 1] in ("spicy", "mild") and {piece.start, piece.end}.isdisjoint(named)
    ]
    for piece in heats[:3]:
        entry = Entry(replace(piece, kind="name", food=chili))
        lasting = [s for s in statements if s.role in _FOR_GOOD and _governs(s, piece, said)]
        phrase = " ".join(said[max(piece.end - 6, 0) : piece.end])
        if lasting and phrase.endswith("spicy"):
            for statement in lasting:
                statement.entries.append(entry)
        elif _NOT_NOW.search(phrase) or _MILD.search(phrase):
            statements.append(Statement("without", len(said), entries=[entry]))


def _governs(statement: Statement, piece: Piece, said: list[str]) -> bool:
    if statement.cue and statement.is_waiting:
        between = said[statement.cue.end : piece.start]
        return statement.cue.end <= piece.start and between in ([], ["anything"])
    return statement.start <= piece.start < statement.end
