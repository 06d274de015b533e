"""Reads the marks that people use in place of commas and colons, and adds those they leave out."""

from dataclasses import replace

from bot.understand.phrasebook import STORAGE, Cue
from bot.understand.pieces import Piece
from bot.understand.tokens import Tokens
from search.foods.lexicon import Food, Lexicon

_AUXILIARIES = frozenset({"can", "could", "would", "will", "should", "shall"})
_SIGNS = {"+": Cue(before="add"), "-": Cue(before="remove")}
# What a cue that usually follows its foods says when it heads them.
_HEADINGS = {"gone": "gone", "dislike": "dislike", "low": "list", "stored": "have", "left": "have"}
_FIRST_EMOJI = "\u2600"


def punctuate(pieces: list[Piece], tokens: Tokens, lexicon: Lexicon) -> list[Piece]:
    written = {piece.food for piece in pieces if piece.food and not _is_emoji(piece)}
    has_signs = _SIGNS.keys() <= {line.lstrip()[:1] for line in tokens.folded.splitlines()}
    kept: list[Piece] = []
    for piece in pieces:
        last = kept[-1] if kept else None
        is_waiting = bool(last and last.cue and last.cue.before and not last.cue.after)
        if is_waiting and tokens.words[piece.start] == "-" and not _is_neutral(last):
            # "Can't eat - sesame."
            kept.append(replace(piece, text="colon"))
        elif last and (heading := _as_heading(kept, tokens.words[piece.start])):
            kept[-1:] = [heading, replace(piece, text="colon")]
        elif has_signs and (sign := _sign(piece, last, tokens)):
            kept.append(replace(piece, kind="cue", cue=_SIGNS[sign]))
        elif _is_emoji(piece) and _is_decoration(piece, last, written):
            if last and last.kind != "joint" and not is_waiting:
                kept.append(_comma(piece.start))
        elif piece.kind == "name" and last and _is_an_adjective(kept):
            kept[-1:] = [Piece("word", last.start, last.end, "leftover"), piece]
        elif food := _in_brackets(kept, piece, tokens, lexicon):
            kept[-2:] = [replace(kept[-2], food=food, text=food.name.lower())]
        elif last and last.food and piece.kind == "word" and _opens_a_question(tokens, piece.start):
            kept += [_comma(piece.start), piece]
        else:
            kept.append(piece)
    return kept


def _comma(at: int) -> Piece:
    return Piece("joint", at, at, "comma")


def _is_an_adjective(kept: list[Piece]) -> bool:
    """ "Some left over rice", but not "eggs left over"."""
    return kept[-1].text == "left over" and not any(piece.food for piece in kept[-2:])


def _as_heading(kept: list[Piece], mark: str) -> Piece | None:
    """ "Out of stock: cumin, paprika"."""
    cue = kept[-1].cue
    is_first = len(kept) == 1 or kept[-2].text in ("line", "stop")
    if mark in (":", "-") and is_first and cue and cue.after in _HEADINGS:
        return replace(kept[-1], cue=Cue(before=_HEADINGS[cue.after]))
    return None


def _sign(piece: Piece, last: Piece | None, tokens: Tokens) -> str | None:
    """The "+" or "-" that begins a line."""
    typed = tokens.typed(piece.start, piece.end)
    return typed if typed in _SIGNS and (not last or last.text in ("line", "stop")) else None


def _is_neutral(piece: Piece | None) -> bool:
    return bool(piece and piece.cue and piece.cue.before == "neutral")


def _is_emoji(piece: Piece) -> bool:
    return piece.kind in ("word", "name") and len(piece.text) == 1 and piece.text >= _FIRST_EMOJI


def _is_decoration(emoji: Piece, last: Piece | None, written: set[Food]) -> bool:
    """Any that is no food; and a food's, if it repeats one in words or follows "is gone"."""
    if not (food := emoji.food):
        return emoji.kind == "word"
    follows_a_verb = bool(last and last.cue and not last.cue.before and last.cue.after)
    return bool(written) and (follows_a_verb or any(other.is_a(food) for other in written))


def _in_brackets(kept: list[Piece], piece: Piece, tokens: Tokens, lexicon: Lexicon) -> Food | None:
    """The kind that "dates (medjool)" and "rice (brown)" name."""
    if len(kept) < 2 or not (food := kept[-2].food) or kept[-1].kind != "joint":
        return None
    opening = tokens.typed(kept[-1].start, kept[-1].end)
    if opening != "(" or not tokens.folded.startswith(")", tokens.spans[piece.end - 1][1]):
        return None
    if piece.text in STORAGE:
        return None
    kind = lexicon.find(f"{piece.text} {kept[-2].text}") or piece.food
    return kind if kind and kind.is_a(food) else None


def _opens_a_question(tokens: Tokens, at: int) -> bool:
    """ "Got rice and peas can you find something"."""
    first, second, *_ = *tokens.words[at : at + 2], ""
    return first in _AUXILIARIES and second in ("i", "we", "you")
