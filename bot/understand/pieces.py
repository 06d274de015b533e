"""Labels a message's words: foods, amounts, cues, joints and the rest."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import partial
from itertools import pairwise
from typing import Literal

from bot.understand import phrasebook
from bot.understand.dates import read_dates
from bot.understand.phrasebook import Cue, cues
from bot.understand.tokens import Tokens
from search.foods.lexicon import Food
from search.foods.matcher import Mention
from search.foods.quantities import NUMBER, lost_fraction, read_quantity
from search.foods.units import UNIT_BY_NAME, Amount
from search.labels.diets import GROUPS
from search.labels.profile import Analyst

Kind = Literal["name", "amount", "cue", "wish", "joint", "word"]
JOINTS = {
    ",": "comma", "-": "comma", "/": "and", ":": "colon",
    "\n": "line", ".": "stop", "?": "question",
    **dict.fromkeys(("and", "n", "or", "nor", "plus"), "and"),
    **dict.fromkeys(("but", "so", "because", "however", "although", "then", "since"), "but"),
}  # fmt: skip
_NUMBER = re.compile(rf"{NUMBER}|an?$|dozen$")
_LIMIT = re.compile(
    rf"(?:(?P<count>{NUMBER})|an?)[ -]?(?:(?P<most_minutes>min(?:ute)?s?|(?P<hours>hours?|hrs?))"
    r"|(?P<most_calories>k?cal(?:orie)?s?)"
    r"|(?:(?:things?|items?|ingredients?) )?(?P<most_missing>missing|to buy|extra ingredients?))\b"
)
_LONGEST_AMOUNT = 60
_DATED = Cue(after="dated")


@dataclass(slots=True)
class Piece:
    kind: Kind
    start: int
    end: int
    # Its words; for a joint, which sort; for a wish, which field of Wishes.
    text: str
    # A name may be any of a food, an allergen group and a kind of dish.
    food: Food | None = None
    tags: tuple[str, ...] = ()
    category: str | None = None
    is_guess: bool = False
    amount: Amount | None = None
    cue: Cue | None = None
    # A wish's value; for a cue, words that look like a date and are no day of the calendar.
    value: int | str = 0
    dates: tuple[date, ...] = ()


class Labeller:
    def __init__(self, analyst: Analyst) -> None:
        self._matcher = analyst.matcher
        self._category_named = partial(analyst.labels.category_named, typos=False)

    def label(
        self, tokens: Tokens, mended: set[int], today: date, day_first: bool | None
    ) -> list[Piece]:
        words = tokens.words
        mentions = {mention.start: mention for mention in self._mentions(words)}
        inside = {at for start, end, _ in mentions.values() for at in range(start + 1, end)}
        fixed = inside.union(mentions, (at for at, word in enumerate(words) if word in JOINTS))
        pieces: list[Piece] = []
        at, has_dates = 0, False
        while at < len(words):
            name = self._name(words, at, mentions.get(at))
            options = (_limit(tokens, at), _cue(words, at, inside, fixed), name)
            piece = max(filter(None, options), key=lambda option: option.end, default=None)
            if not piece or (piece is name and piece.end == at + 1):
                piece = _amount(tokens, at, mentions) or piece
            if not piece:
                joint = JOINTS.get(words[at])
                piece = Piece("joint" if joint else "word", at, at + 1, joint or words[at])
            if piece.cue and piece.cue.after in ("dated", "expired", "until"):
                _take_dates(tokens, piece, today, day_first)
                has_dates |= bool(piece.dates)
            elif has_dates and piece.kind in ("word", "amount") and pieces[-1].food:
                # "Milk expires on Friday and eggs on Sunday."
                implied = Piece("cue", at, at, "expires", cue=_DATED)
                _take_dates(tokens, implied, today, day_first)
                piece = implied if implied.dates else piece
            piece.is_guess = not mended.isdisjoint(range(at, piece.end))
            if not (piece.cue and piece.cue.other == "filler"):
                pieces.append(piece)
            at = piece.end
        self._share_nouns(pieces)
        return pieces

    def _share_nouns(self, pieces: list[Piece]) -> None:
        """In "white and brown rice", "white" names a food too."""
        noun: list[str] = []
        for after, piece in pairwise([*pieces[-1:], *reversed(pieces)]):
            if piece.food:
                noun = piece.text.split()[1:]
            elif noun and piece.kind == "word" and after.text in ("and", "comma"):
                piece.food = self._matcher.lexicon.names.get((piece.text, *noun))
                piece.kind = "name" if piece.food else "word"
            elif piece.kind != "joint":
                noun = []

    def _mentions(self, words: list[str]) -> Iterator[Mention]:
        """In a list with no commas, "milk bread" is two foods."""
        found = self._matcher.find(words)
        starts, ends = {each.start for each in found}, {each.end for each in found}
        for start, end, food in found:
            is_in_a_row = start in ends or end in starts
            if is_in_a_row and " ".join(words[start:end]) in phrasebook.TWO_FOODS:
                for at in range(start, end):
                    yield Mention(at, at + 1, self._matcher.lexicon[words[at]])
            else:
                yield Mention(start, end, food)

    def _name(self, words: list[str], at: int, mention: Mention | None) -> Piece | None:
        if words[at] in JOINTS or (words[at] in phrasebook.PREPOSITIONS and not mention):
            return None
        shortest = mention.end if mention else at + 1
        for end in range(max(min(at + 2, len(words)), shortest), shortest - 1, -1):
            if words[end - 1] in JOINTS:
                continue
            text = " ".join(words[at:end])
            food = mention.food if mention and mention.end == end else None
            food = food or (self._matcher.lexicon.find(text) if " " in words[at] else None)
            tags = GROUPS.get(phrasebook.ALLERGEN_NAMES.get(text, text), ())
            category = self._category_named(text) if words[end - 1].isalpha() else None
            if food or tags or (category and text not in phrasebook.DESCRIPTIONS):
                return Piece("name", at, end, text, food, tags, category)
        return None


def _token_at(tokens: Tokens, offset: int) -> int:
    return bisect_left(tokens.spans, (offset, 0))


def _cue(words: list[str], at: int, inside_names: set[int], fixed: set[int]) -> Piece | None:
    for end, cue in cues().at(words, at, fixed):
        if end not in inside_names:
            text = " ".join(words[at:end])
            if cue.wish:
                field, _, value = cue.wish.partition(" ")
                return Piece("wish", at, end, field, value=int(value) if value.isdigit() else value)
            return Piece("cue", at, end, text, cue=cue)
    return None


def _limit(tokens: Tokens, at: int) -> Piece | None:
    """ "20 minutes", "500 calories", "2 missing"."""
    match = _LIMIT.match(tokens.folded, tokens.spans[at][0])
    if not match:
        return None
    quantity, _ = read_quantity(match["count"] or "1")
    count = (quantity.amount.quantity if quantity else 1) * (60 if match["hours"] else 1)
    field = next(name for name in ("most_minutes", "most_calories", "most_missing") if match[name])
    return Piece("wish", at, _token_at(tokens, match.end()), field, value=round(count))


def _amount(tokens: Tokens, at: int, mentions: dict[int, Mention]) -> Piece | None:
    words, offset = tokens.words, tokens.spans[at][0]
    is_measure = words[at] in UNIT_BY_NAME and words[at + 1 : at + 2] == ["of"]
    if not (is_measure or _NUMBER.match(words[at]) or words[at] == "couple"):
        return None
    text = tokens.folded[offset : offset + _LONGEST_AMOUNT].partition("\n")[0]
    if words[at] == "dozen":
        return Piece("amount", at, at + 1, "dozen", amount=Amount(12))
    quantity, length = read_quantity(text)
    end = _token_at(tokens, offset + len(text[:length].rstrip(". ")))
    # The unit may be the food, or begin its name: "3 cloves", "2 rib eye steaks".
    for start in range(at + 1, end):
        if (named := mentions.get(start)) and (
            named.end > end or (named.end == end and end not in mentions and at - 1 not in mentions)
        ):
            quantity, _ = read_quantity(text[: tokens.spans[start][0] - offset])
            end = start
            break
    if not quantity or end <= at:
        return None
    amount = quantity.total
    if words[at].isdecimal() and lost_fraction(float(words[at])) == amount.quantity:
        # People who type "12 lb" mean twelve; only recipe corpora lose slashes.
        amount = Amount(float(words[at]), amount.unit)
    return Piece("amount", at, end, " ".join(words[at:end]), amount=amount)


def _take_dates(tokens: Tokens, piece: Piece, today: date, day_first: bool | None) -> None:
    is_past = bool(piece.cue and piece.cue.after == "expired")
    offset = tokens.spans[piece.end - 1][1]
    piece.dates, end = read_dates(
        tokens.folded, offset, today, day_first=day_first, is_past=is_past
    )
    last = max(piece.end, _token_at(tokens, end))
    if not piece.dates:
        piece.value = tokens.typed(piece.end, last)
    piece.end = last
