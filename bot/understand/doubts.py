"""Decides, from the whole message, whether foods that may change a pantry really do."""

from collections import defaultdict
from itertools import pairwise

from bot.understand import phrasebook as words
from bot.understand.entries import Entry
from bot.understand.pieces import Piece
from bot.understand.statements import BARE, LOSING, OWNING, TALK, Statement

_CHANGING = OWNING | LOSING
_UNOWNED = words.NOT_OWNING | words.UNREAL | words.NEGATIONS | words.OTHERS


def settle(statements: list[Statement], pieces: list[Piece]) -> None:
    _drop_other_senses(statements, pieces)
    _drop_mere_talk(statements)
    _settle_bare_lists(statements)
    _settle_told_lists(statements)
    _keep_to_the_list(statements, pieces)
    _settle_lacks(statements)


def _drop_other_senses(statements: list[Statement], pieces: list[Piece]) -> None:
    """ "I have a game at 7", "got an olive green jacket": a doubtful food needs a sure one near."""
    entries = [entry for s in statements for entry in s.entries if entry.food]
    if not entries or any(s.role == "ideas" for s in statements):
        return
    if not all(_is_doubtful(entry, len(pieces)) for entry in entries):
        return
    for statement in statements:
        if statement.role in {*_CHANGING, BARE}:
            for entry in statement.entries:
                entry.is_aside = True


def _is_doubtful(entry: Entry, message_length: int) -> bool:
    if entry.dates or (entry.amount and entry.amount.unit):
        return False
    if entry.name.text in words.DOUBLE_MEANINGS:
        return message_length > 1 and entry.lead[-1:] != ("some",)
    is_a_long_shot = entry.name.is_guess and entry.has_article and len(entry.name.text) < 5
    return entry.is_modifier or is_a_long_shot


def _drop_mere_talk(statements: list[Statement]) -> None:
    """A question of fact or talk of another time or place changes nothing, whatever else its sentence seems to say."""
    remarks = defaultdict(set)
    for statement in statements:
        if statement.cue and statement.cue.cue:
            remarks[statement.sentence].add(statement.cue.cue.other)
    for statement in statements:
        said = remarks[statement.sentence]
        is_stated = statement.role in _CHANGING and statement.cue and not statement.ends_in_cue
        if "enquiry" in said and not is_stated and statement.role in {*_CHANGING, BARE, "want"}:
            statement.role = TALK
        if "elsewhere" in said and statement.role in {*_CHANGING, BARE, "want"}:
            statement.role = TALK


def _settle_bare_lists(statements: list[Statement]) -> None:
    """Foods with no cue are what someone has only if they are plainly a list."""
    bare = [s for s in statements if s.role == BARE and any(e.is_known for e in s.entries)]
    in_all = sum(entry.food is not None for s in bare for entry in s.entries)
    has_talk = any(s.role in (TALK, BARE, "neutral") and s.strays for s in statements)
    has_business = any(s.role in _CHANGING or s.role == "ideas" for s in statements)
    has_exclusion = any(s.role in ("no", "without") and s.entries for s in statements)
    for statement in bare:
        entries = [entry for entry in statement.entries if not entry.is_aside]
        foods = [entry for entry in entries if entry.food and not entry.is_dish]
        dishes = [entry for entry in entries if entry.is_dish]
        odd = sum(not entry.is_known and entry.is_rare for entry in entries)
        strays = statement.strays - odd
        is_dish = dishes and len(foods) < (2 if dishes[-1].joint else 3)
        is_an_order = has_exclusion and not has_business and in_all == 1
        if is_dish or is_an_order or (statement.is_question and foods):
            is_wish = strays <= 1 and (not has_talk or has_business)
            statement.role = "ask" if is_wish or (dishes and not statement.strays) else TALK
        elif len(foods) > 1:
            statement.role = "have" if strays < len(foods) else TALK
        elif foods and strays <= (foods[0].amount is not None or in_all > 2):
            is_alone = has_talk and not odd and not has_business and in_all < 2
            statement.role = TALK if is_alone and not foods[0].amount else "have"


def _settle_told_lists(statements: list[Statement]) -> None:
    """A sentence of no known form that ends in a list: "all I own is pasta, pesto and peas"."""
    asks_for_ideas = any(s.role == "ideas" for s in statements)
    remarked = {
        s.sentence for s in statements if s.role in ("neutral", "remark") and not _is_polite(s)
    }
    for statement in statements:
        foods = [entry for entry in statement.entries if entry.food]
        if statement.role != TALK or not foods or statement.is_question:
            continue
        lead = foods[0].lead
        if statement.sentence in remarked or not lead or lead[0] in words.QUESTION_OPENERS:
            continue
        if statement.end > foods[-1].span[1] + 1 or not _UNOWNED.isdisjoint(lead):
            continue
        is_in_the_kitchen = (
            not words.KITCHEN.isdisjoint(lead) and lead[-1] not in words.PREPOSITIONS
        )
        if is_in_the_kitchen or len(foods) >= (2 if asks_for_ideas else 3):
            statement.role, statement.entries = "have", foods
            for entry in foods:
                entry.is_aside = False


def _is_polite(statement: Statement) -> bool:
    cue = statement.cue and statement.cue.cue
    return bool(cue and cue.other in ("greeting", "thanks"))


def _keep_to_the_list(statements: list[Statement], pieces: list[Piece]) -> None:
    """Where the shopping list is named and the pantry is not, "add" and "remove" mean the list."""
    said = {word for piece in pieces for word in piece.text.split()}
    if "list" in said and said.isdisjoint(("pantry", "fridge", "have", "inventory", "ingredients")):
        for statement in statements:
            role = {"add": "list", "remove": "unlist"}.get(statement.role)
            statement.role = role or statement.role


def _settle_lacks(statements: list[Statement]) -> None:
    """ "I have pasta but no tomatoes" says what is in the kitchen."""
    for before, statement in pairwise(statements):
        is_stocktaking = before.role in ("have", "gone") and before.cue and before.entries
        if statement.role == "no" and is_stocktaking and statement.follows_but:
            statement.role = "gone"
