"""What a message's statements add up to."""

from dataclasses import replace
from typing import cast

from bot.understand import leftovers
from bot.understand import phrasebook as words
from bot.understand.doubts import settle
from bot.understand.entries import Entry
from bot.understand.heat import name_the_heat
from bot.understand.meaning import Ambiguity, Assume, Item, Meaning, Storage
from bot.understand.pieces import Piece
from bot.understand.restrictions import Restrictions, find_allergens
from bot.understand.senses import read_senses, speaks_of_allergy
from bot.understand.statements import LOSING, OWNING, VERBATIM, Statement
from bot.understand.tokens import Tokens
from bot.understand.wishes import add_wish, read_wishes
from search.foods import vocabulary
from search.foods.lexicon import Food, Lexicon
from search.foods.text import singular
from search.foods.units import UNIT_BY_NAME, Amount

_COMMANDS = {
    "unlist": ("list", "remove "), "staple": ("staples", "add "), "bring": ("dinner", "bring "),
    "unstaple": ("staples", "remove "),
}  # fmt: skip
# Beside foods or wishes, these only ask for dishes: "I have leeks, surprise me".
_VAGUE_COMMANDS = frozenset({("help", ""), ("foryou", ""), ("pair", "surprise")})
_ASKING = frozenset({"ask", "ideas", "want", "must_use"})
_PORTIONS = frozenset({"clove", "slice", "rasher", "stick", "stalk", "head", "bulb", "sprig"})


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
        if not self._is_argument:
            read_senses(statements, pieces, self._tokens.words)
        find_allergens(statements)
        if not self._is_argument:
            settle(statements, self._tokens.words)
        name_the_heat(statements, pieces, self._tokens.words, self._lexicon["chili pepper"])
        self._restrictions.read(statements)
        for statement in statements:
            if statement.role == "want" and _names_a_recipe(statement):
                statement.role = "find"
            if statement.role in OWNING | LOSING | {"urgent"}:
                self._change_pantry(statement)
            elif statement.role in _ASKING:
                self._ask(statement)
            elif statement.role in VERBATIM or statement.role == "query":
                self._command(statement)
        if meaning.asked or meaning.must_use or meaning.without:
            meaning.wants_ideas = True
        read_wishes(meaning, statements, pieces, self._restrictions.wished_diets)
        if meaning.have or meaning.bought:
            meaning.unknown += [str(piece.value) for piece in pieces if piece.cue and piece.value]
        if not (meaning.allergies or meaning.lifted or meaning.command or self._is_argument):
            meaning.has_unclear_allergy = speaks_of_allergy(self._tokens.words)
        is_vague = (meaning.command, meaning.argument) in _VAGUE_COMMANDS
        if is_vague and (meaning.wants_ideas or meaning.have or meaning.bought):
            meaning.command, meaning.argument, meaning.wants_ideas = None, "", True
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
        said, found = self._tokens.words, []
        entries = leftovers.join_dishes(entries, said, statement.role in LOSING)
        has_food = any(entry.food for entry in entries)
        for entry in entries:
            typed = self._tokens.typed(entry.name.start, entry.name.end).lower()
            storage = cast("Storage | None", entry.storage)
            is_leftover = leftovers.is_leftover(entry, said)
            # "Bought cooked prawns."
            is_leftover &= not statement.cue_text.endswith("bought")
            if is_leftover and storage != "frozen":
                storage = "leftover"
            if is_leftover and leftovers.is_a_dish(entry):
                # Under its bare name, the pantry would take a curry for curry powder.
                name = f"leftover {typed.removeprefix('leftover ')}"
                item = Item(name, None, entry.amount, "", storage, entry.dates)
            elif food := self._food(entry):
                guess = typed if entry.name.is_guess else ""
                item = Item(food.name, food, _amount(entry, said), guess, storage, entry.dates)
            elif self._is_argument or _could_be_food(entry, has_food):
                item = Item(typed, None, entry.amount, "", storage, entry.dates)
                self._meaning.unknown.append(typed)
            else:
                if has_food and entry.foreign_test and (entry.has_article or entry.amount):
                    self._meaning.unknown.append(typed)
                continue
            if leftovers.may_be_a_dish(entry):
                item = replace(item, dish=typed.removeprefix("leftover "))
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
            is_zero = item.amount and not item.amount.quantity
            if role in LOSING or is_zero:
                is_all = is_zero or (role == "gone" and not (entry.amount and not statement.cue))
                item = replace(item, amount=None) if is_all else item
                _put(meaning.gone, item)
                for owned in (meaning.have, meaning.bought):
                    owned[-20:] = [o for o in owned[-20:] if item.amount or o.name != item.name]
            elif role in ("frozen", "thawed"):
                # "Some prawns" are news; "the prawns" are already in the pantry.
                listed = (
                    meaning.have if "some" in entry.lead or entry.has_article else meaning.moved
                )
                _put(listed, replace(item, storage=cast("Storage", role)))
            else:
                self._own(statement, entry, item)
        meaning.is_everything |= role == "only" and bool(items)

    def _own(self, statement: Statement, entry: Entry, item: Item) -> None:
        meaning, word = self._meaning, entry.name.text
        if word in words.AMBIGUOUS:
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
        options = tuple(self._lexicon[name] for name in words.AMBIGUOUS[word])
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
        dishes = [e for e in statement.entries if e.is_dish and not (e.is_aside and e.food)]
        statement.entries = [entry for entry in statement.entries if not entry.is_dish]
        for entry in dishes:
            add_wish(meaning, "categories", entry.name.category)
        for entry in statement.entries:
            if entry.food and (statement.role == "ideas" or "with" in entry.lead):
                entry.is_aside = False
        if statement.role == "want" and not any(entry.is_known for entry in statement.entries):
            return
        items = [item for _, item in self._items(statement)]
        for item in items:
            _put(meaning.must_use if statement.role == "must_use" else meaning.asked, item)
        meaning.wants_ideas |= statement.role == "ideas" or self._is_argument

    def _command(self, statement: Statement) -> None:
        meaning, role = self._meaning, statement.role
        entries = statement.entries
        is_about_food = any((e.is_known or e.is_foreign) and not e.is_aside for e in entries)
        cue = statement.cue_text
        is_ours = not {"i", "we"}.isdisjoint(cue.split()) or "left" in self._tokens.words
        is_explicit = "list" in cue or "recipe" in cue or "staple" in cue
        is_explicit |= role == "find" and any(e.foreign_test for e in entries) and "how" in cue
        if role == "list" and "list" not in cue and any(_is_a_meal(e) for e in entries):
            return
        if role == "query" and any(entry.is_dish for entry in entries) and not is_ours:
            # "Is there a salad I could make?"
            self._ask(statement)
            return
        if role == "query" and cue.startswith("how") and not _is_about_us(self._tokens.words):
            return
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


def _put(items: list[Item], item: Item) -> None:
    """A food named twice is listed once, unless each time has its own amount or date."""
    for at in range(max(len(items) - 50, 0), len(items)):
        other = items[at]
        is_distinct = (other.amount and item.amount) or (other.dates and item.dates)
        if other.name == item.name and not is_distinct:
            amount, dates = item.amount or other.amount, item.dates or other.dates
            items[at] = replace(other, amount=amount, dates=dates)
            return
    items.append(item)


def _amount(entry: Entry, said: list[str]) -> Amount | None:
    """The unit may be in the name as typed, or after it: "3 cloves of garlic", "4 ham slices"."""
    if entry.amount and not entry.amount.unit and entry.food:
        own = set(map(singular, entry.food.name.split()))
        end = entry.name.end
        end += said[end + 1 : end + 2] != ["of"]
        for word in map(singular, said[entry.name.start : end]):
            if word in _PORTIONS and word not in own:
                return Amount(entry.amount.quantity, UNIT_BY_NAME[word])
    return entry.amount


def _could_be_food(entry: Entry, is_among_foods: bool) -> bool:
    if entry.name.tags:
        return False
    is_measured = bool(entry.amount and entry.amount.unit not in (None, "inch", "piece"))
    if entry.name.category:
        return (
            bool(entry.joint or not is_among_foods)
            and singular(entry.name.text) not in words.THINGS
        )
    return entry.is_foreign or (entry.is_rare and (is_among_foods or is_measured))


def _is_only_a_wish(statement: Statement) -> bool:
    """ "Chicken recipes" and "a soup recipe" name no dish in particular."""
    cue, entries = statement.cue_text, statement.entries
    if "recipes" in cue or not entries:
        return True
    if len(entries) != 1 or statement.strays or "how" in cue or "the recipe" in cue:
        return False
    name, food = entries[0].name, entries[0].food
    if name.category or not food:
        return singular(name.text) in (name.category, *words.MEALS)
    is_raw = food.role in ("protein", "vegetable", "fruit") and not food.entry.made_from
    return is_raw and name.end - name.start == 1


def _names_a_recipe(statement: Statement) -> bool:
    """ "I want to make tiramisu", but not "... a curry"."""
    if not statement.cue_text.endswith(("to make", "to bake")) or not statement.entries:
        return False
    last = statement.entries[-1]
    if last.is_aside or any(entry.joint or "with" in entry.lead for entry in statement.entries):
        return False
    is_a_kind = last.name.text in words.DISHES_FIRST or singular(last.name.text) in words.MEALS
    if last.name.category:
        return len(statement.entries) > 1 or not (is_a_kind or statement.entries[0].has_article)
    return bool(last.food.entry.made_from) if last.food else last.is_rare


def _trimmed(tokens: Tokens, statement: Statement) -> tuple[int, int]:
    start, end = statement.start, statement.end
    while start < end - 1 and tokens.words[start] in words.CHATTER:
        start += 1
    while start < end - 1 and tokens.words[end - 1] in words.CHATTER:
        end -= 1
    return start, end


def _is_a_meal(entry: Entry) -> bool:
    return not entry.food and not entry.is_aside and singular(entry.name.text) in words.MEALS


def _is_about_us(said: list[str]) -> bool:
    return not {"have", "got", "left", "there"}.isdisjoint(said)


def _is_ours(said: list[str]) -> bool:
    first = next((word for word in said if word in words.OURS or word == "i"), "i")
    return first != "i"
