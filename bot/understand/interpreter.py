"""What a message's statements add up to."""

from dataclasses import replace
from typing import Any, cast

import msgspec

from bot.understand import phrasebook as words
from bot.understand.entries import Entry
from bot.understand.meaning import Ambiguity, Assume, Avoided, Item, Meaning, Storage
from bot.understand.pieces import Piece
from bot.understand.restrictions import Restrictions
from bot.understand.statements import BARE, LOSING, OWNING, TALK, VERBATIM, Statement
from bot.understand.tokens import Tokens
from search.foods import vocabulary
from search.foods.lexicon import Food, Lexicon
from search.foods.units import Amount

_COMMANDS = {
    "unlist": ("list", "remove "), "staple": ("staples", "add "), "bring": ("dinner", "bring "),
    "unstaple": ("staples", "remove "),
}  # fmt: skip
_ASKING = frozenset({"ask", "ideas", "want", "must_use"})


class Interpreter:
    def __init__(
        self, lexicon: Lexicon, tokens: Tokens, meaning: Meaning, assume: Assume | None
    ) -> None:
        self._lexicon = lexicon
        self._tokens = tokens
        self._meaning = meaning
        self._is_argument = assume is not None
        self._restrictions = Restrictions(tokens, meaning, self._is_argument)

    def read(self, statements: list[Statement], pieces: list[Piece]) -> None:
        meaning = self._meaning
        self._restrictions.read(statements)
        _settle_bare_lists(statements, meaning)
        for statement in statements:
            if statement.role in OWNING | LOSING | {"urgent"}:
                self._change_pantry(statement)
            elif statement.role in _ASKING:
                self._ask(statement)
            elif statement.role in VERBATIM or statement.role == "query":
                self._command(statement)
        self._wish(statements, pieces)
        if meaning.asked or meaning.must_use or meaning.without:
            meaning.wants_ideas = True
        if meaning != Meaning():
            meaning.is_ours = _is_ours(self._tokens.words)
            meaning.unknown = list(dict.fromkeys(meaning.unknown))
        elif not self._is_argument:
            said = {piece.cue.other for piece in pieces if piece.cue}
            meaning.pleasantry = (
                "thanks" if "thanks" in said else "greeting" if "greeting" in said else None
            )

    def _items(self, statement: Statement) -> list[tuple[Entry, Item]]:
        """Its foods, and the unknown things that could be foods."""
        entries = [entry for entry in statement.entries if self._is_argument or not entry.is_aside]
        has_food = any(entry.food for entry in entries)
        found = []
        for entry in entries:
            typed = self._tokens.typed(entry.name.start, entry.name.end).lower()
            storage = cast("Storage | None", entry.storage)
            if food := self._food(entry):
                guess = typed if entry.name.is_guess else ""
                item = Item(food.name, food, _amount(entry), guess, storage, entry.dates)
            elif self._is_argument or _could_be_food(entry, has_food):
                item = Item(typed, None, entry.amount, "", storage, entry.dates)
                self._meaning.unknown.append(typed)
            else:
                continue
            found.append((entry, item))
        return found

    def _food(self, entry: Entry) -> Food | None:
        """The lexicon may have a closer name: "a tin of tomatoes", "dried sage"."""
        food = entry.food
        if not food:
            return None
        is_canned = entry.amount and entry.amount.unit == "can"
        for kind in (*entry.lead[-1:], "canned" if is_canned else entry.storage):
            is_a_kind = kind and (kind in ("canned", "dried") or kind.endswith("-free"))
            if is_a_kind and (closer := self._lexicon.find(f"{kind} {entry.name.text}")):
                return closer
        return food

    def _change_pantry(self, statement: Statement) -> None:
        meaning, role = self._meaning, statement.role
        items = self._items(statement)
        for entry, item in items:
            if role in LOSING:
                is_all = role == "gone" and not (entry.amount and statement.cue is None)
                item = replace(item, amount=None) if is_all else item
                _put(meaning.gone, item)
                for owned in (meaning.have, meaning.bought):
                    owned[-20:] = [o for o in owned[-20:] if item.amount or o.name != item.name]
            elif role in ("frozen", "thawed"):
                _put(meaning.moved, replace(item, storage=role))
            else:
                self._own(statement, entry, item)
        meaning.is_everything |= role == "only" and bool(items)

    def _own(self, statement: Statement, entry: Entry, item: Item) -> None:
        meaning, word = self._meaning, entry.name.text
        if word in vocabulary.AMBIGUOUS:
            options = self._options(statement, entry)
            if len(options) > 1:
                meaning.ambiguous.append(Ambiguity(word, options, item.amount))
                return
            item = replace(item, name=options[0].name, food=options[0])
        if statement.role == "in_freezer":
            item = replace(item, storage="frozen")
        is_more = statement.role in ("bought", "add") or not words.MORE.isdisjoint(entry.lead)
        _put(meaning.bought if is_more else meaning.have, item)
        if statement.role == "urgent":
            _put(meaning.must_use, item)

    def _options(self, statement: Statement, entry: Entry) -> tuple[Food, ...]:
        word, amount = entry.name.text, entry.amount
        options = tuple(self._lexicon[name] for name in vocabulary.AMBIGUOUS[word])
        nearby = self._tokens.words[max(entry.name.start - 2, 0) : entry.name.end + 2]
        if word == "pepper" and "salt" in nearby:
            return options[:1]
        if amount and amount.unit in ("tsp", "tbsp", "pinch", "jar"):
            settled = vocabulary.BY_THE_TEASPOON.get(word) or word
        elif (amount and amount.unit in (None, "can", "bottle")) or entry.has_article:
            settled = vocabulary.BY_THE_CUP.get(word, "")
        elif (amount and amount.unit in ("bunch", "sprig", "handful")) or "fresh" in entry.lead:
            settled = options[0].name
        else:
            settled = ""
        food = self._lexicon.find(settled)
        return (food,) if food in options and food else options

    def _ask(self, statement: Statement) -> None:
        meaning = self._meaning
        dishes = [e for e in statement.entries if _is_a_dish(e) and not (e.is_aside and e.food)]
        statement.entries = [entry for entry in statement.entries if not _is_a_dish(entry)]
        for entry in dishes:
            self._add_wish("categories", entry.name.category)
        if statement.role == "ideas":
            for entry in statement.entries:
                entry.is_aside &= not entry.food
        items = [item for _, item in self._items(statement)]
        for item in items:
            _put(meaning.must_use if statement.role == "must_use" else meaning.asked, item)
        meaning.wants_ideas |= statement.role == "ideas" or self._is_argument

    def _command(self, statement: Statement) -> None:
        meaning, role = self._meaning, statement.role
        entries = statement.entries
        is_about_food = any((e.is_known or e.is_foreign) and not e.is_aside for e in entries)
        cue = statement.cue.text if statement.cue else ""
        is_explicit = "list" in cue or "recipe" in cue or "staple" in cue
        if meaning.command or not (is_about_food or (is_explicit and entries)):
            if not meaning.command and "list" in cue:
                meaning.command = "list"
            return
        if role == "find" and _is_only_a_wish(statement):
            statement.role = "ideas"
            self._ask(statement)
            return
        if role == "swap":
            entries = [entry for entry in entries if entry.is_known][:1] or entries
        meaning.command, prefix = _COMMANDS.get(role, ("pantry" if role == "query" else role, ""))
        if role == "find":
            meaning.argument = self._tokens.typed(*_trimmed(self._tokens, statement))
        else:
            listed = [e for e in entries if not e.is_aside] or entries
            meaning.argument = prefix + ", ".join(self._as_listed(e, role) for e in listed)

    def _as_listed(self, entry: Entry, role: str) -> str:
        name = self._tokens.typed(entry.name.start, entry.name.end)
        if role not in ("list", "bring") or not entry.amount:
            return name
        return self._tokens.typed(*entry.span)

    def _add_wish(self, field: str, value: Any) -> None:
        wishes = self._meaning.wishes
        if field in ("categories", "diets"):
            value = tuple(dict.fromkeys((*getattr(wishes, field), value)))
        if field != "other":
            self._meaning.wishes = msgspec.structs.replace(wishes, **{field: value})
        self._meaning.wants_ideas = True

    def _wish(self, statements: list[Statement], pieces: list[Piece]) -> None:
        """Wishes count in a message that is about food, or has nothing else in it."""
        meaning = self._meaning
        is_plain = not any(s.strays for s in statements)
        is_about_food = meaning.wants_ideas or meaning.have or meaning.bought or meaning.asked
        if not (is_about_food or meaning.without or (is_plain and not meaning.command)):
            return
        for diet in self._restrictions.wished_diets:
            self._add_wish("diets", diet)
        # A stated time beats "quick".
        for piece in sorted(pieces, key=lambda piece: piece.end - piece.start):
            if piece.kind == "wish" and (piece.text != "other" or is_about_food):
                self._add_wish(piece.text, piece.text == "high_protein" or piece.value)


def _put(items: list[Item], item: Item) -> None:
    """A food named twice is listed once, unless each time has its own amount or date."""
    for at in range(max(len(items) - 50, 0), len(items)):
        other = items[at]
        if other.name == item.name and not (other.amount and item.amount):
            if not (other.dates and item.dates):
                amount, dates = item.amount or other.amount, item.dates or other.dates
                items[at] = replace(other, amount=amount, dates=dates)
                return
    items.append(item)


def _amount(entry: Entry) -> Amount | None:
    if entry.amount and not entry.amount.unit and entry.name.text.endswith(" cloves"):
        return Amount(entry.amount.quantity, "clove")
    return entry.amount


def _could_be_food(entry: Entry, is_among_foods: bool) -> bool:
    if entry.name.tags:
        return False
    is_measured = bool(entry.amount and entry.amount.unit not in (None, "inch", "piece"))
    if entry.name.category:
        return entry.name.text not in words.THINGS
    return entry.is_foreign or (entry.is_rare and (is_among_foods or is_measured))


def _is_a_dish(entry: Entry) -> bool:
    name = entry.name
    return bool(name.category) and (not name.food or name.text in words.DISHES_FIRST)


def _is_only_a_wish(statement: Statement) -> bool:
    """ "Chicken recipes" and "a soup recipe" name no dish in particular."""
    cue, entries = statement.cue.text if statement.cue else "", statement.entries
    if "recipes" in cue:
        return True
    if len(entries) != 1 or statement.strays or "how" in cue:
        return False
    name = entries[0].name
    is_a_kind = name.category == name.text or name.text in words.THINGS
    return is_a_kind or bool(name.food and not name.category and name.food.role != "starch" and name.end - name.start == 1 and name.food.role in ("protein", "vegetable", "fruit") and not name.food.entry.made_from)


def _trimmed(tokens: Tokens, statement: Statement) -> tuple[int, int]:
    start, end = statement.start, statement.end
    while start < end - 1 and tokens.words[start] in words.CHATTER:
        start += 1
    while start < end - 1 and tokens.words[end - 1] in words.CHATTER:
        end -= 1
    return start, end


def _is_ours(said: list[str]) -> bool:
    first = next((word for word in said if word in words.OURS or word == "i"), "i")
    return first != "i"


def _settle_bare_lists(statements: list[Statement], meaning: Meaning) -> None:
    """Foods with no cue are what someone has only if they are plainly a list."""
    bare = [s for s in statements if s.role == BARE and any(e.is_known for e in s.entries)]
    in_all = sum(entry.food is not None for s in bare for entry in s.entries)
    has_talk = any(s.role in (TALK, BARE, "neutral") and s.strays for s in statements)
    has_business = any(s.role in OWNING | LOSING | {"ideas"} for s in statements)
    for statement in bare:
        entries = [entry for entry in statement.entries if not entry.is_aside]
        foods = [entry for entry in entries if entry.food and not _is_a_dish(entry)]
        dishes = [entry for entry in entries if _is_a_dish(entry)]
        odd = sum(not entry.is_known and entry.is_rare for entry in entries)
        strays = statement.strays - odd
        is_dish = dishes and (len(foods) < 2 or dishes[-1].joint == "") and len(foods) < 3
        if is_dish or (statement.is_question and foods):
            is_wish = strays <= 1 and (not has_talk or has_business or strays == statement.strays == 1 and False)
            statement.role = "ask" if is_wish or not statement.strays and dishes else TALK
        elif len(foods) > 1:
            statement.role = "have" if strays < len(foods) else TALK
        elif foods and strays <= (foods[0].amount is not None or in_all > 2):
            is_alone = has_talk and not odd and not has_business and in_all < 2
            statement.role = TALK if is_alone and not foods[0].amount else "have"
