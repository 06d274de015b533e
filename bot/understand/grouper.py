"""Gives each list of foods to the cue that governs it."""

from collections.abc import Callable
from itertools import groupby

from bot.understand import phrasebook as words
from bot.understand.entries import Run, read_run
from bot.understand.phrasebook import Cue
from bot.understand.pieces import Piece
from bot.understand.statements import BARE, LOSING, OWNING, RESTRICTING, TALK, VERBATIM, Statement
from bot.understand.subjects import is_its_subject, is_unreal
from bot.understand.trailing import DATED, after_cue, is_asked, is_denied, reach

_LINKS = frozenset({"is", "are", "was", "were", "that", "which"})
_TAKE_RELATIVES = OWNING | {"ideas", "must_use"}
_CONTINUING = frozenset({"also", "too", "well", "same", "ditto"})


class Grouper:
    """Walks one message's pieces."""

    def __init__(self, is_foreign: Callable[[str], bool], role: str | None) -> None:
        self._is_foreign = is_foreign
        self._default = role or BARE
        self.statements: list[Statement] = []
        self._open: Statement | None = None
        # The latest statement that names anything, for "it" and "them".
        self._named: Statement | None = None
        self._sentence = 0
        self._joint = "stop"
        # The words since the last joint or cue, and whether they named anything.
        self._words: list[str] = []
        self._has_subject = False

    def read(self, pieces: list[Piece]) -> list[Statement]:
        parts = [
            part
            for is_run, group in groupby(pieces, lambda piece: piece.kind not in ("cue", "joint"))
            for part in ([list(group)] if is_run else [[piece] for piece in group])
        ]
        runs = [
            None if part[0].kind in ("cue", "joint") else read_run(part, self._is_foreign)
            for part in parts
        ]
        for at, (part, run) in enumerate(zip(parts, runs, strict=True)):
            following = runs[at + 1] if at + 1 < len(parts) else None
            if run and _is_a_heading(run, parts[at + 1 : at + 2], runs[at + 2 : at + 5]):
                continue
            if run:
                self._take_run(part, run, parts[at + 1][0] if at + 1 < len(parts) else None)
            elif part[0].cue:
                self._take_cue(part[0], part[0].cue, following or Run())
            else:
                self._take_joint(part[0].text)
        return self.statements

    def _begin(self, role: str, cue: Piece | None = None) -> Statement:
        self._open = Statement(role, self._sentence, cue, follows_but=self._joint == "but")
        self.statements.append(self._open)
        return self._open

    def _take_joint(self, joint: str) -> None:
        current = self._open
        if joint == "question" and current:
            current.is_question = True
        if joint in ("stop", "question"):
            self._sentence += 1
        is_waiting = current and current.is_waiting
        if (
            joint in ("stop", "question", "but")
            or (joint == "colon" and not is_waiting)
            or (joint == "line" and current and not is_waiting and not _runs_down_the_page(current))
        ):
            self._open = None
        if not self._joint or joint != "comma":
            self._joint = joint
        self._words, self._has_subject = [], False

    def _take_run(self, pieces: list[Piece], run: Run, after: Piece | None) -> None:
        self._words = [piece.text for piece in pieces]
        current = self._open
        if run.is_empty:
            if run.spare_amount and self._named and not self._named.entries[-1].amount:
                self._named.entries[-1].amount = run.spare_amount
            return
        is_first = (
            current
            and current.is_waiting
            and (
                self._joint in ("", "colon", "line")
                or (self._joint == "comma" and current.role in LOSING)
            )
        )
        if not is_first and (turn := self._change_of_subject(run, after)):
            current = self._begin(turn)
        elif not current or not (is_first or self._continues(current, run)):
            current = self._begin(self._role_without_cue(run))
        if run.entries:
            run.entries[0].joint = self._joint
            current.entries += run.entries
            if any(entry.is_known for entry in run.entries):
                self._named = current
        current.strays += run.strays
        current.start = current.start if current.end else pieces[0].start
        current.end = pieces[-1].end
        self._has_subject, self._joint = bool(run.entries), ""

    def _change_of_subject(self, run: Run, after: Piece | None) -> str | None:
        """The role of words that look like more of a list and are not: "..., any soups?"."""
        last = self.statements[-1] if self.statements else None
        if not last or not run.entries or run.is_clause or self._default != BARE:
            return None
        first = run.entries[0]
        if last.role in LOSING and first.lead[:1] in (("only",), ("just",)) and first.food:
            return "have"
        if last.role == "allergy" and last.ends_in_cue and last.was_owned and first.has_determiner:
            return "have"
        if last.role not in OWNING | LOSING | {BARE} or self._joint == "and":
            return None
        is_a_question = after and after.text == "question" and self._joint == "comma"
        cue = after and after.cue
        is_wanted = cue and (cue.after == "ideas" or cue.before == "without") and self._joint
        is_a_dish = run.entries[-1].name.category
        if is_a_dish and (
            is_a_question or is_wanted or self._words[0] == "any" or "maybe" in self._words
        ):
            return "ideas"
        return None

    def _continues(self, current: Statement, run: Run) -> bool:
        if run.is_relative and current.cue and current.role in _TAKE_RELATIVES and current.entries:
            return True
        if run.is_clause or not run.entries or run.entries[0].is_aside:
            if current.role == BARE and self._joint == "and" and run.is_clause and run.entries:
                # "Apples and oranges are different."
                current.role = TALK if not run.entries[0].is_aside else BARE
                return current.role == TALK
            return False
        if current.role in LOSING and current.end and run.entries[0].follows_a_verb:
            return False
        if current.role == TALK or not current.end:
            return self._joint == "and" or any(entry.is_known for entry in current.entries)
        if current.role == BARE and self._joint != "and":
            return any(entry.is_known for entry in current.entries)
        return True

    def _role_without_cue(self, run: Run) -> str:
        if self._default != BARE:
            return self._default
        if run.is_clause or not run.entries or run.entries[0].is_aside:
            return TALK
        # "Allergic to nuts. And eggs." goes on with the same list.
        goes_on = self._joint == "and" or not _CONTINUING.isdisjoint(self._words)
        if goes_on and self.statements and (last := self.statements[-1]).entries:
            return last.role if last.role in OWNING | LOSING | RESTRICTING else BARE
        return BARE

    def _take_cue(self, piece: Piece, cue: Cue, following: Run) -> None:
        leads = any(entry.is_known and not entry.is_aside for entry in following.entries)
        if cue.after == "free" and leads and self._describes_a_product(following):
            return
        current = self._open
        if (
            current
            and current.is_waiting
            and not self._joint
            and _is_filler(current, cue, piece.text)
        ):
            return
        is_listing = current and current.role == BARE and self._has_subject
        if current and is_listing and is_its_subject(current, piece, leads):
            current.role = BARE if cue.before in ("ideas", "want") else TALK
        if cue.other == "likewise":
            self._begin(self._named.role if self._named else TALK, piece)
        elif cue.after == "until" and not piece.dates:
            self._begin(TALK)
        elif cue.after == "ideas":
            if current and self._has_subject and current.role in (BARE, "want", "list"):
                current.role = "ideas"
            elif current and self._has_subject and current.cue_text == "no more":
                current.role = "dislike"
            self._lead(piece, "ideas", following)
        elif cue.after and self._looks_back(cue, leads):
            self._close(piece, cue.after)
        elif cue.before == "allergy" and not leads and self._names_the_allergy(piece):
            self._close(piece, "allergy")
        elif cue.before:
            self._lead(piece, cue.before, following)
        elif cue.diet and leads and self._open and self._open.role in OWNING | LOSING:
            return
        else:
            self._begin("remark", piece)
            self._open = None
        self._words, self._has_subject, self._joint = [], False, ""

    def _looks_back(self, cue: Cue, leads: bool) -> bool:
        if not cue.before:
            return True
        current = self._open
        if self._has_subject and current and current.entries[-1].is_known:
            return not leads or cue.after == "allergy"
        if not leads and self._words[-1:] in (["they"], ["it"]):
            return True
        if leads or cue.after != "allergy" or not (self._has_subject and current):
            return False
        # "A quorn allergy", but not "my son is allergic".
        return current.entries[-1].foreign_test is not None and self._words[-1] not in words.VERBS

    def _names_the_allergy(self, cue: Piece) -> bool:
        """ "An egg allergy for our youngest"."""
        last = self._open.entries[-1] if self._open and self._has_subject else None
        is_a_noun = cue.text.startswith(("allerg", "intoleran", "sensitivit"))
        return bool(is_a_noun and last and last.is_known and last.name.end == cue.start)

    def _describes_a_product(self, following: Run) -> bool:
        """Drops "gluten free" from "got gluten free bagels"."""
        current, product = self._open, following.entries[0]
        if not (current and self._has_subject and product.food and not product.lead):
            return False
        if current.role not in OWNING | LOSING | {BARE} or product.name.category:
            return False
        product.lead = (f"{current.entries.pop().name.text}-free",)
        if not current.entries:
            current.end = 0
            self._named = None
        return True

    def _lead(self, piece: Piece, role: str, following: Run) -> None:
        current = self._open
        is_negated = words.NEGATIONS.intersection(self._words[-1:])
        is_governed = current and current.role == "neutral" and current.is_waiting
        is_untrue = is_unreal(role, self._words, piece.text.split(), self._has_subject)
        if (
            (role in OWNING | LOSING and (is_untrue or (is_governed and not self._joint)))
            or (role == "list" and is_negated)
            or (role == "allergy" and not words.PETS.isdisjoint(self._words[-2:]))
        ):
            role = "neutral"
        elif role in ("allergy", "dislike") and words.NEGATIONS.intersection(self._words[-1:]):
            role = "lifted"
        elif role == "with":
            role = current.role if current and not self._joint else TALK
            role = "ask" if role in (BARE, "remark") else role
            piece = current.cue if current and current.cue else piece
        named = self._named
        # "Karela nobody likes."
        is_after_foods = self._has_subject and current and current.role == BARE
        statement = self._begin(role, piece)
        is_fronted = role == "dislike" and is_after_foods and following.is_empty
        if role in RESTRICTING and self._words[:1] == ["which"] and following.is_empty and named:
            # "Got mushrooms, which my wife hates, and steak."
            statement.entries, self._open = named.entries[-1:], named
            return
        refers_back = (
            is_fronted
            or following.refers_back
            or (
                piece.text.endswith(("list", " it", " them", " them all", " it all"))
                and not following.entries
            )
        )
        if refers_back and named and role in OWNING | LOSING | RESTRICTING | VERBATIM:
            self._refer_back(named, statement, following)

    def _refer_back(self, named: Statement, statement: Statement, following: Run) -> None:
        if named.role in RESTRICTING and statement.role not in RESTRICTING:
            return
        if statement.role == "without" and named.role in LOSING:
            return
        if statement.role in OWNING and named.role == TALK and self._has_subject:
            # "The rabbit got them."
            return
        if named.role == "allergy" or self._sentence - named.sentence > 1:
            return
        if following.spare_amount and statement.role not in OWNING | LOSING:
            return
        statement.entries = [entry for entry in named.entries if entry.is_known]
        for entry in statement.entries:
            entry.is_aside = False
        is_a_new_fact = (named.role in OWNING | LOSING) != (statement.role in OWNING | LOSING)
        if not is_a_new_fact or named.role in (BARE, TALK):
            named.entries = []
        self._named = statement if statement.entries else None

    def _close(self, piece: Piece, role: str) -> None:
        """A cue that follows its foods."""
        source = self._open if self._has_subject else self._named
        if not self._has_subject and (not source or not self._stands_for_foods(role, source)):
            self._begin(role if role in ("allergy", "list") else "remark", piece)
            if role != "allergy":
                self._open = None
            return
        assert source
        if role == "allergy" and is_denied(source):
            role = "lifted"
        new_role = after_cue(role, source, piece)
        if role in ("left", "stored") and not source.cue and "any" in source.entries[0].lead:
            new_role = "query"
        elif new_role in OWNING | LOSING and self._has_subject and is_asked(source, role):
            new_role = "neutral"
        if role in DATED:
            for entry in source.entries[reach(source, piece, "dated") :]:
                entry.dates = piece.dates
        if role == "in_freezer":
            for entry in source.entries[reach(source, piece, role) :]:
                entry.storage = "frozen"
        if new_role == source.role:
            self._open = source
            return
        cut = reach(source, piece, role) if self._has_subject else 0
        statement = self._begin(new_role, piece)
        statement.entries = [e for e in source.entries[cut:] if self._has_subject or e.is_known]
        statement.start, statement.end = source.start, source.end
        statement.ends_in_cue, statement.was_owned = True, source.role == "have" and not cut
        is_a_new_fact = not self._has_subject and source.role in OWNING | LOSING
        if not is_a_new_fact or new_role in OWNING | LOSING:
            del source.entries[cut:]
            source.role = source.role if cut else "remark"
        if statement.entries and (new_role not in OWNING or role in DATED):
            statement.entries[-1].is_aside = False
        self._named, self._open = statement, None

    def _stands_for_foods(self, role: str, named: Statement) -> bool:
        """Whether a cue with no foods before it is about those named last: "it's all gone"."""
        if role in ("allergy", "free", "find", "away") or named.role == "allergy":
            return False
        if named.role in RESTRICTING and role not in ("dislike", "swap"):
            return False
        is_plain = all(
            word in words.CHATTER or word in words.PRONOUNS or word in _LINKS
            for word in self._words
        )
        return is_plain and self._sentence - named.sentence <= 1 and bool(named.entries)


def _is_a_heading(run: Run, after: list[list[Piece]], later: list[Run | None]) -> bool:
    """ "Veg: carrots, leeks"."""
    if not (after and after[0][0].text == "colon" and len(run.entries) == 1 and not run.is_clause):
        return False
    heading = run.entries[0]
    is_broad = heading.name.text in words.HEADINGS or (heading.food and heading.food.entry.broad)
    first = next(filter(None, later), None)
    return bool(is_broad and first and first.entries and first.entries[0].food)


def _is_filler(waiting: Statement, cue: Cue, text: str) -> bool:
    """ "Allergic to anything with soy" is about soy, and asks for nothing."""
    if cue.after == "left" and waiting.role in LOSING | {"must_use"}:
        # "Used the remaining paneer."
        return text == "remaining"
    if waiting.role == "bought":
        # "Picked the last of the beans."
        return cue.before == "gone" and "last" in text
    return waiting.role in ("allergy", "dislike", "without") and cue.before in ("ideas", "want")


def _runs_down_the_page(statement: Statement) -> bool:
    """Whether the next line goes on with its list. A line with commas of its own was complete."""
    return (
        statement.role == BARE
        or not any(entry.joint in ("comma", "and") for entry in statement.entries[1:2])
        or statement.entries[0].joint == "line"
    )
