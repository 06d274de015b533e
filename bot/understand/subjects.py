"""Whether the words before a verb let it change this kitchen."""

from bot.understand import phrasebook as words
from bot.understand.pieces import Piece
from bot.understand.statements import LOSING, OWNING, Statement

_ORDERS = frozenset({"add", "remove"})
_ASKING_NICELY = frozenset({"can", "could", "would", "will", "you", "to", "forgot", "go", "ahead"})
_DEEDS = frozenset({"got", "laid", "used", "threw", "bought", "brought", "found", "ate", "took"})
_OUTSIDERS = words.OTHERS | words.FIRST_NAMES


def is_unreal(role: str, said: list[str], cue: list[str], has_foods: bool) -> bool:
    """Whether the words before a cue take its force: "if I had", "did you buy"."""
    if role in _ORDERS:
        return not has_foods and any(
            word not in words.CHATTER and word not in _ASKING_NICELY for word in said
        )
    if _is_someone_else(role, said, cue):
        return True
    return bool(said) and (
        said[0] in words.QUESTION_OPENERS
        or not words.UNREAL.isdisjoint(said[-4:])
        or not words.NEGATIONS.isdisjoint(said[-2:])
    )


def _is_someone_else(role: str, said: list[str], cue: list[str]) -> bool:
    """ "They were out of eggs", "John bought prawns". Anyone may eat ours, or give."""
    subject = [word for word in said[-4:] if word not in words.ADVERBS]
    if not subject or role not in ("have", "only", "bought", "gone"):
        return False
    if not {"i", "we"}.isdisjoint(subject[-2:]):
        return False
    if subject[-1] == "has" and (role == "bought" or cue[0] == "got"):
        # "Mum has given me ...", "the fridge has got ...".
        return _is_someone_else(role, subject[:-1], cue)
    if cue[-1] in (":", "-", "haul", "done", "came", "arrived", "delivered", "sent"):
        return False
    if role == "gone" and not {"of", "no", "not"}.intersection(cue):
        return False
    if role == "bought" and {"me", "us", "dropped", "over", "round", "home", "behind"} & {*cue}:
        return False
    if subject[-1] in ("was", "were", "has", "had") and role != "bought":
        return subject[-1] != "were" or len(subject) > 1
    return not _OUTSIDERS.isdisjoint(subject) or (role == "have" and subject[-1] in words.PETS)


def is_its_subject(listed: Statement, verb: Piece, has_food_after: bool) -> bool:
    """Whether the foods before a verb do it, and so are no list: "our hens laid 9 eggs"."""
    if not verb.cue or verb.cue.after:
        return False
    if verb.text.startswith(("have", "is ", "are ", "had")) and not has_food_after:
        return True
    if verb.cue.before not in OWNING | LOSING or len(listed.entries) > 1:
        return False
    only = listed.entries[0]
    is_next_to_it = verb.start - only.name.end <= 1 and verb.text.split()[0] in _DEEDS
    return is_next_to_it and (only.has_determiner or not has_food_after)
