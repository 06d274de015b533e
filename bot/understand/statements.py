"""A list of foods with the cue that governs it, and the roles that it can have."""

from dataclasses import dataclass, field

from bot.understand.entries import Entry
from bot.understand.pieces import Piece

# Roles are the keys of cues.toml, and two that no cue has.
BARE, TALK = "bare", "talk"
OWNING = frozenset({"have", "only", "bought", "add", "frozen", "thawed", "in_freezer"})
LOSING = frozenset({"gone", "used", "remove"})
RESTRICTING = frozenset({"allergy", "dislike", "without", "no"})
# Their argument is whatever was typed.
VERBATIM = frozenset({"list", "unlist", "find", "swap", "pair", "staple", "unstaple", "bring"})


@dataclass(slots=True)
class Statement:
    role: str
    sentence: int
    cue: Piece | None = None
    entries: list[Entry] = field(default_factory=list)
    strays: int = 0
    # The words that follow the cue.
    start: int = 0
    end: int = 0
    is_question: bool = False
    # Its cue follows its foods; and "I have" stood before them.
    ends_in_cue: bool = False
    was_owned: bool = False
    follows_but: bool = False

    @property
    def is_waiting(self) -> bool:
        """Whether it has a cue and nothing after it yet."""
        return bool(self.cue and not self.end)

    @property
    def cue_text(self) -> str:
        return self.cue.text if self.cue else ""
