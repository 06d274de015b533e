"""Free text to a Meaning: tokens, then pieces, then statements, then what they add up to."""

from bisect import bisect_left
from datetime import date

from bot.understand.commands import Command, find_commands
from bot.understand.grouper import Grouper
from bot.understand.interpreter import Interpreter
from bot.understand.meaning import Assume, Meaning
from bot.understand.phrasebook import Cue
from bot.understand.pieces import Labeller, Piece
from bot.understand.punctuation import punctuate
from bot.understand.slips import Mender
from bot.understand.tokens import Tokens, tokenize
from search.labels.profile import Analyst

_COMMAND = Cue(other="command")
_EXCEPTING = frozenset({"except", "but", "apart", "bar", "besides", "minus", "other"})


class Reader:
    def __init__(self, analyst: Analyst) -> None:
        self._lexicon = analyst.lexicon
        self._mender = Mender(analyst)
        self._labeller = Labeller(analyst)

    def warm_up(self) -> None:
        """Loads all that is otherwise loaded on first use."""
        self.read("2 x 400 g chickken expires 3 March", date(2000, 1, 1))
        self.read("rice is a grass", date(2000, 1, 1))

    def read(
        self, text: str, today: date, *, assume: Assume | None = None, day_first: bool | None = None
    ) -> Meaning:
        """With `assume` the text is a command's argument, and foods with no cue take that role."""
        tokens = tokenize(text)
        mended = self._mender.correct(tokens)
        pieces = self._labeller.label(tokens, mended, today, day_first)
        pieces = punctuate(pieces, tokens, self._lexicon)
        commands = [] if assume else find_commands(tokens)
        commands = [command for command in commands if not _heads_a_list(command, pieces)]
        commands = [command for command in commands if not _has_exceptions(command, tokens)]
        pieces = _without_commands(pieces, commands)
        statements = Grouper(self._mender.is_foreign, assume).read(pieces)
        meaning = Meaning()
        if commands:
            meaning.command, meaning.argument = commands[-1].name, commands[-1].argument
        Interpreter(self._lexicon, tokens, meaning, assume).read(statements, pieces)
        if not (assume or any(piece.cue and piece.cue.other == "enquiry" for piece in pieces)):
            _take_hint(meaning, tokens)
        return meaning


def _take_hint(meaning: Meaning, tokens: Tokens) -> None:
    """Loose wordings count only where nothing else was understood, and only show things."""
    if meaning != Meaning(pleasantry=meaning.pleasantry):
        return
    for hint in find_commands(tokens, "hints")[:1]:
        meaning.pleasantry = None
        if hint.name == "cook":
            meaning.wants_ideas = True
        else:
            meaning.command, meaning.argument = hint.name, hint.argument


def _heads_a_list(command: Command, pieces: list[Piece]) -> bool:
    """ "Allergies - peanuts" states an allergy, though "allergies" alone asks to see them."""
    if command.name not in ("allergy", "dislike", "pantry"):
        return False
    at = bisect_left(pieces, command.end, key=lambda piece: piece.start)
    following = [piece for piece in pieces[at : at + 4] if piece.kind != "joint"]
    return bool(following) and following[0].kind in ("name", "amount")


def _has_exceptions(command: Command, tokens: Tokens) -> bool:
    """ "Got everything, except milk" must not tick off the milk."""
    following = tokens.words[command.end : command.end + 3]
    return command.argument == "bought" and not _EXCEPTING.isdisjoint(following)


def _without_commands(pieces: list[Piece], commands: list[Command]) -> list[Piece]:
    """A command's words say nothing else, unless of an allergy."""
    taken = {at for command in commands for at in range(command.start, command.end)}
    inside = [piece for piece in pieces if piece.start in taken]
    has_allergy = any(p.cue and "allergy" in (p.cue.before, p.cue.after) for p in inside)
    if has_allergy and any(piece.food or piece.tags for piece in inside):
        return pieces
    kept: list[Piece] = []
    for piece in pieces:
        if piece.start not in taken:
            kept.append(piece)
        elif not kept or kept[-1].cue is not _COMMAND:
            kept.append(Piece("cue", piece.start, piece.end, "", cue=_COMMAND))
    return kept
