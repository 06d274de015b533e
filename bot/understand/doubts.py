"""Decides, from the whole message, whether foods that may change a pantry really do."""

from collections import defaultdict
from itertools import pairwise

from bot.understand import phrasebook as words
from bot.understand.entries import Entry
from bot.understand.leftovers import is_leftover
from bot.understand.statements import BARE, LOSING, OWNING, TALK, Statement
from search.foods.text import singular

_CHANGING = OWNING | LOSING
_FOR_GOOD = frozenset({"ever", "religious", "reasons", "forever", "permanently"})
_BEFORE_A_LIST = frozenset({"on", "in", "up", "with", "is", "are", "his", "her", "their"})
_UNOWNED = words.NOT_OWNING | words.UNREAL | words.NEGATIONS | words.OTHERS


def settle(statements: list[Statement], said: list[str]) -> None:
    _drop_other_senses(statements)
    _drop_mere_talk(statements)
    _keep_lists_whole(statements)
    _drop_accompaniments(statements)
    _settle_leftovers(statements, said)
    _settle_bare_lists(statements, said)
    _settle_told_lists(statements)
    _keep_to_the_list(statements, said)
    _drop_class_names(statements, said)
    _settle_lacks(statements, said)
    _settle_tastes(statements, said)


def _drop_other_senses(statements: list[Statement]) -> None:
    """ "I have a game at 7", "got an olive green jacket": a doubtful food needs a sure one near."""
    entries = [entry for s in statements for entry in s.entries if entry.food]
    if not entries or any(s.role == "ideas" for s in statements):
        return
    if not all(_is_doubtful(entry, s) for s in statements for entry in s.entries if entry.food):
        return
    for statement in statements:
        if statement.role in {*_CHANGING, BARE}:
            for entry in statement.entries:
                entry.is_aside = True


def _is_doubtful(entry: Entry, statement: Statement) -> bool:
    if entry.dates or (entry.amount and entry.amount.unit):
        return False
    if entry.name.text in words.DOUBLE_MEANINGS:
        is_seldom_food = singular(entry.name.text) in ("game", "name")
        return bool(is_seldom_food or statement.strays or entry.has_article)
    is_a_long_shot = entry.name.is_guess and entry.has_article and len(entry.name.text) < 5
    return entry.is_modifier or is_a_long_shot


def _drop_mere_talk(statements: list[Statement]) -> None:
    """A question of fact, or talk of another time or place, changes nothing."""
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


def _keep_lists_whole(statements: list[Statement]) -> None:
    """All of "restocked on rice and oats" counts, and none of "a recipe for rice and beans"."""
    for statement in statements:
        first = next((entry for entry in statement.entries if entry.food), None)
        if statement.role not in _CHANGING or not first or not first.is_aside or first.is_thing:
            continue
        between = words.GRAMMAR.intersection(first.lead)
        if first is statement.entries[0] and between and between <= _BEFORE_A_LIST:
            first.is_aside = first.is_modifier or first.name.text in words.DOUBLE_MEANINGS
        elif between & {"for", "about"}:
            statement.role = TALK


def _drop_accompaniments(statements: list[Statement]) -> None:
    """ "Finished the rice with a curry" says nothing of curry."""
    for statement in statements:
        if statement.role in LOSING:
            for entry in statement.entries[1:]:
                entry.is_aside |= "with" in entry.lead and "along" not in entry.lead


def _settle_leftovers(statements: list[Statement], said: list[str]) -> None:
    """ "Leftover soup" is no wish for soup, and "rice from yesterday" no small talk."""
    for statement in statements:
        first = statement.entries[0] if statement.entries else None
        is_plain = statement.role == BARE and statement.strays <= 1 and not statement.is_question
        if is_plain and first and first.is_known and is_leftover(first, said):
            statement.role = "have"


def _settle_bare_lists(statements: list[Statement], said: list[str]) -> None:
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
        odd = sum(not e.is_known and e.is_rare and "this" not in e.lead for e in entries)
        strays = statement.strays - odd
        is_dish = dishes and len(foods) < (2 if dishes[-1].joint else 3)
        is_an_order = has_exclusion and not has_business and in_all == 1
        if said[0] in ("is", "are", "does") and not statement.sentence and len(foods) == 1:
            statement.role = TALK
        elif (
            foods and foods[0].lead[-2:] in (("the", "last"), ("my", "last")) and foods[0].lead[:-2]
        ):
            # "Cracked the last egg."
            statement.role = "gone"
        elif is_dish and _is_for_an_occasion(dishes[0], said):
            statement.role = "ask"
        elif is_dish or is_an_order or (statement.is_question and foods):
            is_wish = strays <= 1 and (not has_talk or has_business)
            statement.role = "ask" if is_wish or (dishes and not statement.strays) else TALK
        elif len(foods) > 1:
            # Words before each food are mostly brands: "Aashirvaad atta, Tata salt".
            is_tidy = statement.end == foods[-1].span[1] and all(e.joint for e in foods[1:])
            is_tidy &= not any(word.endswith("ing") for word in foods[0].lead)
            statement.role = "have" if strays < len(foods) + 2 * is_tidy else TALK
        elif foods and strays <= (foods[0].amount is not None or in_all > 2):
            is_alone = has_talk and not odd and not has_business and in_all < 2
            statement.role = TALK if is_alone and not foods[0].amount else "have"


def _is_for_an_occasion(dish: Entry, said: list[str]) -> bool:
    """ "A cake for my mum's birthday"."""
    is_first = dish.name.start == len(dish.lead) and set(dish.lead) <= {"a", "an", "some"}
    return is_first and said[dish.name.end : dish.name.end + 1] == ["for"]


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


def _keep_to_the_list(statements: list[Statement], said: list[str]) -> None:
    """Where the shopping list is named and the pantry is not, "add" and "remove" mean the list."""
    is_stocktaking = any(statement.role == "have" for statement in statements)
    if "list" in said and words.KITCHEN.isdisjoint(said) and not is_stocktaking:
        for statement in statements:
            role = {"add": "list", "remove": "unlist"}.get(statement.role)
            statement.role = role or statement.role


def _drop_class_names(statements: list[Statement], said: list[str]) -> None:
    """ "Herbs like basil and mint" is two foods, not three."""
    for statement in statements:
        if statement.role not in OWNING:
            continue
        entries = statement.entries
        for entry, *examples in zip(entries, entries[1:], entries[2:], strict=False):
            if entry.food and entry.name.text in words.HEADINGS:
                entry.is_aside |= all(e.food and e.food.is_a(entry.food) for e in examples)
                # "Bought vegetables today - carrots, beans."
                is_heading = said[entry.name.end : examples[0].span[0]][-1:] == ["-"]
                entry.is_aside |= is_heading and examples[1].joint != "line" and "," in said


def _settle_lacks(statements: list[Statement], said: list[str]) -> None:
    """ "No tomatoes" and "not tomatoes" may be about the kitchen, or about one search."""
    is_a_request = not {"please", "recipe", "recipes", "tonight", "today"}.isdisjoint(said)
    # Someone who says "have ..., out of ..., no ..." means three things.
    is_third = any(s.role in OWNING and s.entries for s in statements)
    for before, statement in pairwise([Statement("remark", 0), *statements]):
        first = statement.entries[0] if statement.entries else None
        is_not = statement.role == TALK and first and first.lead == ("not",) and first.is_known
        if not (is_not or statement.role == "no"):
            continue
        is_stocktaking = before.sentence == statement.sentence and (
            (before.role == "gone" and not (before.cue_text.endswith("out of") and is_third))
            or (before.role == "have" and before.cue and _is_a_contrast(statement, said))
        )
        if is_stocktaking and before.entries and not is_a_request:
            statement.role = "gone"
        elif is_not and before.role not in ("allergy", "dislike", "neutral", TALK):
            statement.role = "without"
        if first and statement.role != TALK:
            first.is_aside &= not is_not


def _is_a_contrast(statement: Statement, said: list[str]) -> bool:
    """ "I have rice but no eggs", and not "I have a cold so no dairy"."""
    start = statement.cue.start if statement.cue else statement.start
    return statement.follows_but and "so" not in said[max(start - 2, 0) : start]


def _settle_tastes(statements: list[Statement], said: list[str]) -> None:
    """ "No olives, ever" is for good, and "I like olives now" ends that."""
    is_asked = "when" in said[:1]
    for statement in statements:
        ending = said[max(statement.end - 2, 0) : statement.end + 2]
        if statement.role in ("no", "without") and not _FOR_GOOD.isdisjoint(ending):
            statement.role = "dislike"
        if statement.role == "no" and ending[1:2] == ["anymore"]:
            statement.role = "gone"
        if statement.cue_text == "leave" and ending[1:2] in (["out"], ["off"]):
            statement.role = "without"
        if statement.cue_text == "take" and ending[1:2] in (["out"], ["off"]) and not is_asked:
            statement.role = "remove"
        is_welcome = statement.cue_text.endswith(("like", "love", "enjoy", "can eat", "can have"))
        if statement.role == "neutral" and is_welcome and ending[1:2] in (["now"], ["again"]):
            statement.role = "lifted"
