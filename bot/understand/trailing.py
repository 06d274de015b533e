"""Cues that follow their foods: which foods they reach, and what they make of them."""

from bot.understand import phrasebook as words
from bot.understand.pieces import Piece
from bot.understand.statements import BARE, OWNING, TALK, Statement

DATED = frozenset({"dated", "expired", "until"})
# These take a whole list from the cue before it: "add milk to the list", "no milk left".
_CLOSING = frozenset({"list", "unlist", "staple", "unstaple", "remove", "left", "away", "stored"})
_SINGULAR_VERBS = ("is", "has", "was", "expires", "needs", "goes", "makes", "gives", "tastes")


def is_denied(source: Statement) -> bool:
    """ "I don't have a nut allergy". "No nuts allergy" may lack a comma, so it is not."""
    return "have" in source.cue_text and source.role == "gone" and len(source.entries) == 1


def is_asked(source: Statement, role: str) -> bool:
    lead = source.entries[0].lead
    if source.cue and (role in _CLOSING or source.cue_text in ("put", "took", "take")):
        return False
    if not words.OTHERS.isdisjoint(lead) and role in ("left", "stored", "in_freezer"):
        return True
    return source.role in ("neutral", "query") or (
        source.role == TALK
        and bool(lead)
        and (lead[0] in words.QUESTION_OPENERS | {"has"} or not words.UNREAL.isdisjoint(lead))
    )


def after_cue(role: str, source: Statement, piece: Piece) -> str:
    """What a cue after its foods makes of them, given the cue before."""
    if role in ("left", "stored", "in_freezer"):
        if source.role in ("no", "without"):
            return "gone"
        if source.role == "neutral" and source.cue and source.cue.text == "put":
            return "frozen" if role == "in_freezer" else "have"
        is_plain = source.role == TALK and not source.entries[0].is_aside
        return "have" if source.role == BARE or is_plain else source.role
    if role in DATED:
        if role == "expired" and not piece.dates:
            return "gone"
        if source.role == TALK and not piece.dates:
            return TALK
        return source.role if source.role in OWNING else "have"
    if role == "low":
        return "list"
    if role == "away":
        return "gone" if source.cue_text in ("gave", "given", "took", "take") else source.role
    if role in ("find", "swap"):
        is_open = source.role in (BARE, TALK, "find", "ask", "want", "list", "query", "ideas")
        is_open |= role == "swap" and source.role in ("gone", "no")
        is_open |= role == "find" and source.role == "have" and not source.entries[-1].joint
        return role if is_open else source.role
    return role


def reach(source: Statement, piece: Piece, role: str) -> int:
    """Where the entries begin that a cue after them is about."""
    entries = source.entries
    if role == "find":
        return 0
    if role in _CLOSING and (source.cue or role in ("left", "stored", "list")):
        return 0
    at = len(entries) - 1
    if role in ("allergy", "lifted", "free"):
        is_a_series = entries[at].joint == "and" and role != "free"
        while at and not entries[at].has_determiner:
            if entries[at].joint != "and" and not is_a_series and not entries[at - 1].name.tags:
                break
            # "I have eggs, sesame allergy", but not "egg, sesame allergies".
            is_plural = entries[at - 1].name.text.endswith("s") and entries[at].joint == "comma"
            if source.role in OWNING and is_plural and not is_a_series and piece.text[-1] != "s":
                break
            if source.role in OWNING and role == "free" and not entries[at - 1].name.tags:
                break
            at -= 1
        return at
    if piece.text.startswith(_SINGULAR_VERBS) and source.role != BARE:
        return at
    is_a_series = entries[at].joint == "and" and (not source.cue or entries[0].joint == "and")
    # "I have eggs and the milk is gone": the cue before keeps its first food.
    least = int(
        bool(source.cue)
        and len(entries) > 1
        and source.role != "neutral"
        and entries[0].joint != "and"
    )
    while at > least and (is_a_series or entries[at].joint in ("and", "")):
        at -= 1
    return at
