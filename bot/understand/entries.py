"""Takes apart the words between two cues or joints: which foods they list, and how plainly."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date

from bot.understand import phrasebook as words
from bot.understand.pieces import Piece
from search.foods import vocabulary
from search.foods.lexicon import Food
from search.foods.spelling import is_english, is_everyday
from search.foods.text import singular
from search.foods.units import UNIT_BY_NAME, Amount

_LONGEST_UNKNOWN = 4
_ARTICLES = frozenset({"a", "an"})
_RELATIVES = frozenset({"that", "which", "i", "we"})
_DETERMINERS = _ARTICLES | {"the", "my", "our", "some", "that"}
_OF_THE_FOOD = vocabulary.FORMS | vocabulary.PARTS | set(UNIT_BY_NAME)
_NO_CONTENT = words.CHATTER | words.DESCRIPTIONS | words.PRONOUNS | words.MORE | {*words.STORAGE}
_NO_FOODS = words.THINGS | words.HOUSEHOLD | words.OTHERS | words.REQUESTS
_BRAND_WORDS = frozenset(word for brand in vocabulary.BRANDS for word in brand)


@dataclass(slots=True)
class Entry:
    """One thing in a list. With no food, tags or category it is unknown."""

    name: Piece
    amount: Amount | None = None
    # Where its amount was typed.
    amount_span: tuple[int, int] | None = None
    # The words between it and the entry before.
    lead: tuple[str, ...] = ()
    # The sort of joint before it; none when it follows another entry directly.
    joint: str = ""
    dates: tuple[date, ...] = ()
    storage: str | None = None
    # It stands in a remark ("lamb for a curry") or describes a thing ("rice cooker").
    is_aside: bool = False
    is_thing: bool = False
    # A word that has nothing to do with food follows it: "olive green jacket".
    is_modifier: bool = False
    # For an unknown one that may be a food, the test of a word. Put off, as it needs a dictionary.
    foreign_test: Callable[[str], bool] | None = None

    @property
    def is_foreign(self) -> bool:
        last = self.name.text.rpartition(" ")[2]
        return bool(self.foreign_test and len(last) > 2 and self.foreign_test(last))

    @property
    def is_rare(self) -> bool:
        """Whether it is at least no everyday English."""
        said, test = self.name.text.split(), self.foreign_test
        if not test:
            return False
        return not (all(map(is_english, said)) and is_everyday(singular(said[-1])))

    @property
    def food(self) -> Food | None:
        return self.name.food

    @property
    def span(self) -> tuple[int, int]:
        start, end = self.amount_span or (self.name.start, self.name.end)
        return min(start, self.name.start), max(end, self.name.end)

    @property
    def is_known(self) -> bool:
        return bool(self.name.food or self.name.tags or self.name.category)

    @property
    def is_dish(self) -> bool:
        return bool(self.name.category) and (not self.food or self.name.text in words.DISHES_FIRST)

    @property
    def has_article(self) -> bool:
        return not _ARTICLES.isdisjoint(self.lead)

    @property
    def follows_a_verb(self) -> bool:
        """ "Opened a jar of pesto", but not "chopped tomatoes"."""
        verb, following, *_ = *self.lead, "", ""
        return verb.endswith("ed") and following in _DETERMINERS | {"fresh", "more"}

    @property
    def has_determiner(self) -> bool:
        return not _DETERMINERS.isdisjoint(self.lead)


@dataclass(slots=True)
class Run:
    entries: list[Entry] = field(default_factory=list)
    # Words that are neither foods nor the usual company of foods.
    strays: int = 0
    # It has a subject or verb of its own, so it is no item of a list.
    is_clause: bool = False
    # Its clause only describes the food that it begins with: "peas we grew".
    is_relative: bool = False
    # "It", "them", "a full bag": it stands for foods named earlier.
    refers_back: bool = False
    spare_amount: Amount | None = None

    @property
    def is_empty(self) -> bool:
        return not (self.entries or self.strays or self.is_clause)


def read_run(pieces: list[Piece], is_foreign: Callable[[str], bool]) -> Run:
    run = Run()
    lead: list[Piece] = []
    in_remark = False
    for at, piece in enumerate(pieces):
        if piece.kind == "name":
            _add_name(run, pieces, at, lead, in_remark)
            lead = []
            continue
        lead.append(piece)
        word = piece.text
        if piece.kind != "word" or not word.isalpha():
            continue
        if word == "that" and _is_a_determiner(pieces, at):
            continue
        if word in words.GRAMMAR and not (word == "with" and run.entries):
            is_first = not in_remark and word not in words.PREPOSITIONS
            if not run.entries and not in_remark:
                _add_unknown(run, lead[:-1], is_foreign)
            run.is_clause |= is_first
            run.is_relative |= is_first and word in words.PEOPLE and _ends_in_food(run, lead)
            # "Chips on the beach was great", but not "rice that was cooked".
            run.is_clause |= word in ("was", "were") and _RELATIVES.isdisjoint(
                p.text for p in lead[-3:]
            )
            run.strays += not in_remark
            in_remark = True
        elif _is_stray(word) and not (in_remark and run.entries and not run.is_clause):
            run.strays += 1
            # A word between a food and "the" is a verb: "rice and corn feed the world".
            is_before_the = any(after.text == "the" for after in pieces[at + 1 : at + 2])
            run.is_clause |= (
                is_before_the and len(lead) == 1 and bool(run.entries) and word[-3:] != "ing"
            )
    if not run.entries and not in_remark:
        _add_unknown(run, lead, is_foreign)
    _give_amounts(run, pieces)
    if not run.entries and not run.is_clause:
        said = {piece.text for piece in pieces[:4]}
        run.refers_back = bool(run.spare_amount or said & words.PRONOUNS)
    return run


def _is_a_determiner(pieces: list[Piece], at: int) -> bool:
    """ "That ham", "more of that ham", but not "a dish that ham goes in"."""
    is_first = at == 0 or pieces[at - 1].text == "of"
    return is_first and any(piece.food for piece in pieces[at + 1 : at + 2])


def _ends_in_food(run: Run, lead: list[Piece]) -> bool:
    is_close = len(lead) == 1 or (len(lead) == 2 and lead[0].text == "with")
    return is_close and bool(run.entries and run.entries[-1].food)


def _is_stray(word: str) -> bool:
    usual = (_NO_CONTENT, vocabulary.PLAIN_WORDS, _OF_THE_FOOD, _BRAND_WORDS)
    return not any(word in listed for listed in usual)


def _add_name(run: Run, pieces: list[Piece], at: int, lead: list[Piece], in_remark: bool) -> None:
    name = pieces[at]
    said = tuple(piece.text for piece in lead)
    if run.entries and not lead and _merge(run.entries[-1], name):
        return
    entry = Entry(name, lead=said, is_aside=in_remark)
    stored = (words.STORAGE.get(word) for word in (*said, *name.text.split()))
    entry.storage = next(filter(None, stored), None)
    entry.is_modifier = entry.has_determiner and _describes(name, pieces[at + 1 : at + 4])
    following = pieces[at + 1].text if at + 1 < len(pieces) else ""
    if _is_a_thing(following) or _is_a_shade(pieces[at + 1 : at + 3]):
        entry.is_aside = entry.is_thing = True
        run.strays += 1
    run.entries.append(entry)


def _describes(name: Piece, following: list[Piece]) -> bool:
    if name.text != singular(name.text):
        return False
    for piece in following:
        word = piece.text
        if word in words.COLOURS:
            continue
        if piece.kind != "word" or word in words.GRAMMAR or word.endswith(("ing", "ed", "ly")):
            break
        if word in words.THINGS and word not in _NO_CONTENT:
            return True
        if word.isalpha() and _is_stray(word):
            return is_everyday(singular(word))
        if word in words.CHATTER and word not in ("of", "a"):
            break
    return False


def _merge(entry: Entry, name: Piece) -> bool:
    """Takes in a name that only classes or shapes the one before: "cheddar cheese", "cod steak"."""
    first, second = entry.food, name.food
    if not first or not second:
        return False
    is_a_cut = name.text in vocabulary.FORMS and (
        first.entry.aisle in ("meat", "seafood") or "meat" not in second.tags
    )
    if first.is_a(second) or is_a_cut:
        return True
    if second.is_a(first):
        entry.name = name
        return True
    return False


def _is_a_thing(following: str) -> bool:
    """Whether the word after a food makes it something else: "apple watch"."""
    if following in _OF_THE_FOOD or following in _NO_CONTENT or following in words.GRAMMAR:
        return False
    return singular(following) in words.THINGS or following in vocabulary.EQUIPMENT


def _is_a_shade(following: list[Piece]) -> bool:
    """ "Salmon pink curtains", but not "salmon green beans"."""
    if len(following) < 2 or following[0].text not in words.COLOURS or following[1].kind != "word":
        return False
    noun = following[1].text
    return _is_a_thing(noun) or (_is_stray(noun) and is_everyday(singular(noun)))


def _add_unknown(run: Run, pieces: list[Piece], is_foreign: Callable[[str], bool]) -> None:
    content = [
        piece
        for piece in pieces
        if piece.kind == "word"
        and piece.text.isalpha()
        and len(piece.text) > 1
        and piece.text not in _NO_CONTENT
        and piece.text not in UNIT_BY_NAME
        and piece.text not in words.GRAMMAR
    ]
    if not content or content[-1].end - content[0].start > _LONGEST_UNKNOWN:
        return
    said = [piece.text for piece in content]
    entry = Entry(Piece("name", content[0].start, content[-1].end, " ".join(said)))
    entry.lead = tuple(piece.text for piece in pieces if piece.start < content[0].start)
    if _NO_FOODS.isdisjoint((said[-1], singular(said[-1]))):
        entry.foreign_test = is_foreign
    run.entries.append(entry)


def _give_amounts(run: Run, pieces: list[Piece]) -> None:
    """An amount is the next food's, unless the run ends in one: "eggs 6 milk 2l"."""
    amounts = [piece for piece in pieces if piece.amount]
    if not amounts:
        return
    if not run.entries:
        run.spare_amount = amounts[0].amount
        return
    entries = run.entries
    trails = amounts[0].start > entries[0].name.start and amounts[-1].start > entries[-1].name.start
    next_entry = 0
    for piece in amounts:
        while next_entry < len(entries) and entries[next_entry].name.start < piece.start:
            next_entry += 1
        is_trailing = trails or next_entry == len(entries)
        entry = entries[next_entry - is_trailing]
        if not entry.amount and (not is_trailing or piece.start - entry.name.end <= 2):
            entry.amount, entry.amount_span = piece.amount, (piece.start, piece.end)
