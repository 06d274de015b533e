"""/diet, /allergy and /dislike, and the same in words. A person's are never shown to a group."""

import re
import secrets
from dataclasses import replace

from rapidfuzz import fuzz, process

from bot import limits, restrictions
from bot.actions import Cancel, Lift, Run, ref
from bot.features import dinner
from bot.limits import Refusal
from bot.messages import Button, Reply
from bot.state import Kitchen
from bot.text import capitalized, in_rows, lines, listing, quoted
from bot.turn import STALE, Replies, Turn, on_press, referred
from bot.understand.meaning import Assume, Avoided, Meaning
from search.labels.diets import DIETS

_OURS = re.compile(r"(?:household|ours?|we(?:'re| are)?)\b[:, ]*", re.I)
_REMOVE = re.compile(r"(?:remove|delete|lift|drop|no longer|not)\b\s*|-\s*", re.I)
_OFF = frozenset({"off", "none", "clear", "reset"})
_DIET_WORDS = {diet.replace("-", " "): diet for diet in DIETS} | {
    "veggie": "vegetarian",
    "veg": "vegetarian",
    "plant based": "vegan",
    "pescetarian": "pescatarian",
    "gf": "gluten-free",
    "coeliac": "gluten-free",
    "celiac": "gluten-free",
    "lactose free": "dairy-free",
}
_COMMON_ALLERGIES = ("nuts", "milk", "egg", "gluten", "shellfish", "sesame")
_MOST_BUTTONS = 12


def is_about_restrictions(meaning: Meaning) -> bool:
    stated = meaning.allergies or meaning.dislikes or meaning.diets
    return bool(stated or meaning.lifted or meaning.lifted_diets)


def _is_ours(turn: Turn, said_we: bool) -> bool:
    """Unlike a pantry, a restriction is one's own unless one says otherwise."""
    return turn.has_home and (said_we or not turn.sender)


def _split(argument: str) -> tuple[bool, bool, str]:
    """Whether it is the household's, whether it lifts something, and the rest."""
    ours = _OURS.match(argument)
    rest = argument[ours.end() :] if ours else argument
    remove = _REMOVE.match(rest)
    return bool(ours), bool(remove), rest[remove.end() :] if remove else rest


async def diet(turn: Turn, argument: str) -> Replies:
    is_ours, lifts, rest = _split(argument)
    if not rest:
        return [_overview(turn, _is_ours(turn, is_ours), "diet")]
    if rest.lower() in _OFF:
        return await respond(turn, Meaning(lifted_diets=list(DIETS), is_ours=is_ours))
    diets = []
    spaced = re.sub(r"(gluten|dairy|lactose|plant)[ -]?(free|based)", r"\1_\2", rest.lower())
    for word in re.findall(r"\w+", re.sub(r"\b(?:and|diet|add)\b", "", spaced)):
        near = process.extractOne(
            word.replace("_", " "), list(_DIET_WORDS), scorer=fuzz.ratio, score_cutoff=80
        )
        if not near:
            raise Refusal(
                f"I don't know the diet {quoted([word])}, so nothing changed. "
                f"I know {listing(DIETS)}. /dislike leaves out any food."
            )
        diets.append(_DIET_WORDS[near[0]])
    meaning = Meaning(lifted_diets=diets) if lifts else Meaning(diets=diets)
    return await respond(turn, replace(meaning, is_ours=is_ours))


async def allergy(turn: Turn, argument: str) -> Replies:
    return await _avoid(turn, argument, "allergy")


async def dislike(turn: Turn, argument: str) -> Replies:
    return await _avoid(turn, argument, "dislike")


async def _avoid(turn: Turn, argument: str, kind: Assume) -> Replies:
    is_ours, lifts, rest = _split(argument)
    if not rest:
        return [_overview(turn, _is_ours(turn, is_ours), kind)]
    if rest.lower() in _OFF:
        kitchen = turn.kitchen(_is_ours(turn, is_ours))
        every = [
            Avoided(name) for name in (kitchen.allergies if kind == "allergy" else kitchen.dislikes)
        ]
        return await respond(turn, Meaning(lifted=every, is_ours=is_ours))
    meaning = await turn.understand(rest, kind)
    named = [*meaning.allergies, *meaning.dislikes, *meaning.without]
    if lifts:
        meaning = Meaning(lifted=named)
    elif not named and meaning.has_unclear_allergy:
        return [ask_which_allergy(turn, meaning)]
    elif not named and not is_about_restrictions(meaning):
        raise Refusal(f"I found no food or allergen in {quoted([rest])}, so nothing is stored.")
    elif kind == "allergy":
        meaning = replace(meaning, allergies=named, dislikes=[])
    else:
        meaning = replace(meaning, dislikes=[*meaning.dislikes, *meaning.without])
    return await respond(turn, replace(meaning, is_ours=is_ours or meaning.is_ours))


async def respond(turn: Turn, meaning: Meaning) -> Replies:
    ours = _is_ours(turn, meaning.is_ours)
    allergies, dislikes = map(restrictions.names_of, (meaning.allergies, meaning.dislikes))
    lifted = restrictions.names_of(meaning.lifted)
    confirmation = secrets.token_hex(4)

    def apply(kitchen: Kitchen) -> list[str]:
        diets = [name for name in kitchen.diets if name not in meaning.lifted_diets]
        kitchen.diets = list(dict.fromkeys(diets + meaning.diets))
        kitchen.allergies = list(dict.fromkeys(kitchen.allergies + allergies))
        kept = dict.fromkeys(kitchen.dislikes + dislikes)
        kitchen.dislikes = [name for name in kept if name not in lifted + kitchen.allergies]
        size = len(kitchen.allergies) + len(kitchen.dislikes)
        limits.check_size(size, limits.RESTRICTIONS, "allergies and dislikes")
        to_confirm = [name for name in lifted if name in kitchen.allergies]
        kitchen.confirmation = confirmation if to_confirm else ""
        return to_confirm

    to_confirm, _ = await turn.change(ours, apply)
    if to_confirm and not (allergies or dislikes or meaning.diets):
        return [_confirm(turn, ours, to_confirm, confirmation)]
    said = ["Noted." if allergies or dislikes or meaning.diets else "Done."]
    for item in (*meaning.allergies, *meaning.dislikes):
        if item.guessed_from:
            said.append(f"I took “{item.guessed_from}” for {item.name}.")
        elif not item.tags and not item.food:
            said.append(
                f"⚠️ I don't know {quoted([item.name])}. I'll leave out recipes that use that word, "
                "but I can't spot it under another name or inside other foods. Check each recipe."
            )
    replies = [_overview(turn, ours, lead=" ".join(said)), *await dinner.recheck(turn)]
    return replies + [_confirm(turn, ours, to_confirm, confirmation)] * bool(to_confirm)


def ask_which_allergy(turn: Turn, meaning: Meaning) -> Reply:
    lead = "⚠️ I couldn't tell what that allergy is to, so I have not stored it."
    return _overview(turn, _is_ours(turn, meaning.is_ours), "allergy", lead)


def _overview(turn: Turn, ours: bool, offering: str = "", lead: str = "") -> Reply:
    kitchen = turn.kitchen(ours)
    rows = (
        ("Diet", kitchen.diets),
        ("Allergies", kitchen.allergies),
        ("Dislikes", kitchen.dislikes),
    )
    held = [f"{label}: {listing(names)}" for label, names in rows if names]
    who = turn.whose(True) if ours else "you"
    start = (
        f"Everything I suggest to {who} follows these:"
        if held
        else f"I have no diet, allergy or dislike for {who}."
    )
    hints = {
        "allergy": "Tap one, or name any food: “/allergy kiwi”.",
        "dislike": "For example: “/dislike olives”.",
    }
    prefix = "our " if ours else ""
    buttons: list[Button] = []
    if offering == "diet":
        new = [name for name in DIETS if name not in kitchen.diets]
        buttons = [Run("diet", prefix + name).button(capitalized(name)) for name in new]
    elif offering == "allergy":
        buttons = [Run("allergy", prefix + n).button(capitalized(n)) for n in _COMMON_ALLERGIES]
    if offering:
        own = {"diet": kitchen.diets, "allergy": kitchen.allergies, "dislike": kitchen.dislikes}
        buttons += [Lift(ours, ref(name)).button(f"✕ {name}") for name in own[offering]]
    ideas = Run("cook").button("What can I cook?")
    words = lines(f"{lead} {start}".strip(), *held, hints.get(offering, ""))
    return (turn.reply if ours else turn.privately)(
        words, *in_rows(buttons[:_MOST_BUTTONS], 3), [ideas]
    )


def _confirm(turn: Turn, ours: bool, names: list[str], confirmation: str) -> Reply:
    buttons = [Lift(ours, ref(name), confirmation).button(f"Yes, lift {name}") for name in names]
    words = f"Lift the allergy to {listing(names)}? I would suggest dishes with it again."
    rows = [*in_rows(buttons[:_MOST_BUTTONS], 3), [Cancel().button("Keep it")]]
    return (turn.reply if ours else turn.privately)(words, *rows)


@on_press(Lift)
async def _lift(turn: Turn, action: Lift) -> Replies:
    kitchen = turn.kitchen(action.ours)
    name = referred(action.name, [*kitchen.diets, *kitchen.allergies, *kitchen.dislikes])
    if not action.confirmation:
        meaning = Meaning(lifted_diets=[name]) if name in DIETS else Meaning(lifted=[Avoided(name)])
        return await respond(turn, replace(meaning, is_ours=action.ours))

    def lift(kitchen: Kitchen) -> None:
        if action.confirmation != kitchen.confirmation or name not in kitchen.allergies:
            raise Refusal(STALE)
        kitchen.allergies.remove(name)

    await turn.once(turn.owner(action.ours), lift)
    return [_overview(turn, action.ours, lead=f"Lifted {name}.")]
