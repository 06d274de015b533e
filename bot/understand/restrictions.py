"""Allergies, dislikes, diets and what one search leaves out. A doubt goes to the safer reading."""

from bot.understand import phrasebook as words
from bot.understand.entries import Entry
from bot.understand.meaning import Avoided, Meaning
from bot.understand.statements import BARE, LOSING, OWNING, TALK, Statement
from bot.understand.tokens import Tokens
from search.foods.text import singular
from search.labels.diets import ALLERGENS, DIETS, GROUPS

_PASSING = frozenset({"without", "no", "free", "dislike"})
_UNCLAIMED = frozenset({BARE, TALK, "neutral"})
_FREE_DIETS = {("gluten",): "gluten-free", ("milk",): "dairy-free"}


class Restrictions:
    def __init__(self, tokens: Tokens, meaning: Meaning, is_argument: bool) -> None:
        self._tokens = tokens
        self._meaning = meaning
        self._is_argument = is_argument
        self.wished_diets: list[str] = []

    def read(self, statements: list[Statement]) -> None:
        meaning = self._meaning
        lists = {"allergy": meaning.allergies, "dislike": meaning.dislikes}
        lists |= {"without": meaning.without, "no": meaning.without, "lifted": meaning.lifted}
        for statement in statements:
            cue = statement.cue and statement.cue.cue
            if statement.role in lists:
                lists[statement.role] += self._avoided(statement)
            elif statement.role == "free":
                self._free_from(statement)
            elif cue and cue.diet and statement.cue:
                # "I don't eat meat" has its own verb.
                is_stated = statement.cue_text.endswith((" meat", " products", " veg", " veggie"))
                is_stated &= not statement.cue_text.startswith(("something", "pure"))
                self._diet(cue.diet, statement.cue.start, is_stated)
            elif cue and cue.condition and statement.cue:
                self._condition(cue.condition, statement, statement.cue.start)
        # The strongest word on a food is the one that counts.
        seen: set[object] = set()
        for listed in (meaning.allergies, meaning.dislikes, meaning.without, meaning.lifted):
            unique = {each.tags or each.name: each for each in reversed(listed)}
            listed[:] = [each for key, each in reversed(unique.items()) if key not in seen]
            seen.update(unique)

    def _condition(self, group: str, statement: Statement, at: int) -> None:
        meaning, tags = self._meaning, GROUPS[group]
        if statement.cue_text.endswith("drink") and statement.end:
            # "I don't drink" is about alcohol, unless it goes on to something else.
            following = self._tokens.words[statement.start]
            if following not in ("anymore", "at") and not any(
                entry.name.tags == tags for entry in statement.entries
            ):
                return
        kept = meaning.allergies if group in ALLERGENS else meaning.dislikes
        (meaning.lifted if self._standing(at) == "lifted" else kept).append(Avoided(group, tags))

    def _avoided(self, statement: Statement) -> list[Avoided]:
        is_allergy = statement.role == "allergy"
        entries = [e for e in statement.entries if is_allergy or not _is_aside(e)]
        # "Crab gives me a swollen tongue."
        entries = [e for e in entries if not (is_allergy and e.name.text == "tongue" and e.lead)]
        has_food = any(entry.is_known for entry in entries)
        found = []
        for entry in entries:
            name = entry.name
            typed = self._tokens.typed(name.start, name.end).lower()
            guess = typed if name.is_guess else ""
            if name.tags:
                group = words.ALLERGEN_NAMES.get(name.text, name.text)
                found.append(Avoided(group, name.tags, None, guess))
            elif name.food:
                found.append(Avoided(name.food.name, (), name.food, guess))
            elif is_allergy and name.text in words.FIRST_NAMES:
                # "/allergy Tom is allergic" names who, and not to what.
                self._meaning.has_unclear_allergy |= not has_food
            elif self._is_argument or _could_be_avoided(entry, statement, has_food):
                found.append(Avoided(typed))
                self._meaning.unknown.append(typed)
        return found

    def _standing(self, at: int, is_stated: bool = False) -> str:
        """Whether the diet named here is "kept" for good, "lifted", or only "wished"."""
        said = self._tokens.words
        before: list[str] = []
        for word in reversed(said[max(at - 7, 0) : at]):
            if word in (",", "-", ".", "?", "\n", "but"):
                break
            before.append(word)
        is_for_good = "from now on" in " ".join(said[at : at + 8])
        is_for_good |= "be" in before[:2] and before[-1] in ("i", "we")
        if not words.DIET_WISHES.isdisjoint(before) and not is_for_good:
            return "wished"
        if not words.DIET_ENDINGS.isdisjoint(before[:4]):
            return "lifted"
        is_a_guest = not (words.GUESTS | words.FIRST_NAMES).isdisjoint(before)
        is_said = (
            is_stated
            or is_for_good
            or not words.DIET_KEEPING.isdisjoint(before)
            or not words.DIET_AFTER.isdisjoint(said[at + 1 : at + 4])
        )
        is_asked = before and before[-1] in words.QUESTION_OPENERS
        return "kept" if is_said and not is_a_guest and not is_asked else "wished"

    def _diet(self, diet: str, at: int, is_stated: bool = False) -> None:
        meaning, standing = self._meaning, self._standing(at, is_stated)
        if diet not in DIETS:
            if standing == "kept" and not meaning.command:
                meaning.command, meaning.argument = "diet", diet
        elif standing == "wished":
            self.wished_diets.append(diet)
        else:
            diets = meaning.diets if standing == "kept" else meaning.lifted_diets
            diets += [] if diet in diets else [diet]

    def _free_from(self, statement: Statement) -> None:
        """ "A nut-free cake" is one search, but "we're nut-free" is for good."""
        at = statement.entries[0].name.start if statement.entries else 0
        standing = self._standing(at)
        for avoided in self._avoided(statement):
            if standing == "wished":
                self._meaning.without.append(avoided)
            elif avoided.tags in _FREE_DIETS:
                self._diet(_FREE_DIETS[avoided.tags], at)
            else:
                kept = self._meaning.allergies if standing == "kept" else self._meaning.lifted
                kept.append(avoided)


def _is_aside(entry: Entry) -> bool:
    """ "Things with coconut" and "coconut" are the same refusal."""
    is_carried = not words.CARRIERS.isdisjoint(entry.lead[:3]) and "with" in entry.lead[-2:]
    # "The only thing I don't like is okra."
    is_named = entry.lead in (("is",), ("are",))
    return entry.is_aside and (entry.is_thing or not (is_carried or is_named))


def _could_be_avoided(entry: Entry, statement: Statement, is_among_foods: bool) -> bool:
    said = entry.name.text.split()
    if any(singular(word) in words.OTHER_ALLERGENS for word in said):
        return False
    if statement.role == "allergy":
        is_first = entry is statement.entries[0] or entry.joint == "and"
        is_vague = not {"those", "these", "some"}.isdisjoint(entry.lead)
        if "allerg" in statement.cue_text and is_first and entry.foreign_test and not is_vague:
            return True
        return entry.is_rare
    return entry.is_foreign or (entry.is_rare and is_among_foods)


def _names_food(statement: Statement) -> bool:
    return any(entry.food or entry.name.tags for entry in statement.entries)


def _names_allergen(statement: Statement) -> bool:
    return any(entry.is_known or not entry.is_aside for entry in statement.entries)


def find_allergens(statements: list[Statement]) -> None:
    """Gives a word of allergy that has no foods beside it those that it must be about."""
    alarms = {
        s.sentence for s in statements if s.role == "allergy" and s.cue and not _names_allergen(s)
    } | {s.sentence for s in statements if s.role == "alarm"}
    if not alarms:
        return
    foods = [s for s in statements if _names_food(s)]
    near = [s for s in foods if s.sentence in alarms]
    for candidates in (
        [s for s in foods if s.role in _PASSING and s.sentence in alarms]
        + [s for s in near if s.role in _UNCLAIMED - {BARE} or s.role == "alarm"],
        [s for s in foods if s.role in _PASSING],
        [s for s in foods if s.role == "allergy"],
        [s for s in near if s.role == BARE],
        [s for s in foods if s.role in _UNCLAIMED],
        [s for s in near if s.role in LOSING],
    ):
        for statement in candidates:
            statement.role = "allergy"
        if candidates:
            return
    if all(s.cue_text.endswith("ies") for s in statements if s.role in ("allergy", "alarm")):
        return
    # "We have peanuts but my son is allergic", though not "... has allergies".
    for statement in [s for s in near if s.role in OWNING][-1:]:
        groups = [entry for entry in statement.entries if entry.name.tags]
        entries = groups or statement.entries[-1:]
        statements.append(Statement("allergy", statement.sentence, entries=entries))
