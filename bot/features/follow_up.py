"""Words that refer to what was just shown: "2", "more", "I cooked it", "is there egg in this?".

Remembering that in the store would cost every reply a write. It is only a shortcut for a button,
so each process remembers for itself, and one that does not asks for the tap.
"""

import re
from dataclasses import dataclass

from cachetools import TTLCache
from msgspec import structs

from bot import actions
from bot.actions import Action, Card, Cooked, Shop
from bot.features import card
from bot.limits import Refusal
from bot.text import bold, lines, listing, quoted
from bot.turn import PRESS_HANDLERS, Replies, Turn
from search.foods.text import fold

_MOST_PEOPLE, _SECONDS = 10_000, 1800
_LONGEST = 100
_LABELS = re.compile(r"\d+|More")
_DISH = r"(?:this|that|it)(?: (?:one|dish|recipe))?"
_PADDING = re.compile(
    r"^(?:(?:ok|okay|right|so|well|great|cool|and|now|please)[,.!]? )+"
    r"|(?:,? (?:please|pls|thanks|now|then|instead|tonight))+$"
)
_REQUEST = r"(?:(?:can|could) (?:i|we|you) )?"
_NUMBER = re.compile(r"(?:(?:show |open |number |no\.? |#)+)?(\d{1,3})")
_MORE = re.compile(r"(?:show (?:me )?|any )?(?:more|next)(?: ideas)?")
_CONFIRMS = re.compile(r"y|yes|yep|yeah|confirm")
_COOKED = re.compile(rf"(?:(?:i|we)(?:'?ve| have)? )?(?:just )?(?:cooked|made) {_DISH}")
_SERVINGS = re.compile(
    rf"{_REQUEST}(?:(?:make|scale|do|cook|have) {_DISH} (?:for|to)|for|serves?) "
    r"(\d{1,3})(?: people| servings| portions| of us)?"
)
_SHOP = re.compile(rf"{_REQUEST}add (?:{_DISH} )?to (?:the |my |our )?(?:shopping )?list")
_QUESTION = re.compile(
    rf"(?:(?:is|does|has) {_DISH} (?:contain|have|got|use|\S+[ -]free|safe|ok for|suitable|veg)"
    rf"|(?:is|are|any|what|whats|what's|how many)\b.* in {_DISH}$|can (?:i|we|\w+) eat {_DISH}).*"
)


@dataclass(slots=True)
class _Seen:
    # By label, the buttons of the last list of dishes.
    results: dict[str, str]
    card: Cooked | None = None


class Recent:
    def __init__(self) -> None:
        self._seen: TTLCache[tuple[object, ...], _Seen] = TTLCache(_MOST_PEOPLE, _SECONDS)

    def note(self, turn: Turn, replies: Replies) -> None:
        for reply in replies:
            if reply.recipes and not reply.to:
                buttons = {button.label: button.id for row in reply.buttons for button in row}
                seen = self._seen.get(_key(turn)) or _Seen({})
                cooked = actions.decode(buttons.get("Cooked it", ""))
                seen.card = cooked if isinstance(cooked, Cooked) else None
                if not seen.card:
                    seen.results = {k: v for k, v in buttons.items() if _LABELS.fullmatch(k)}
                self._seen[_key(turn)] = seen

    async def answer(self, turn: Turn, message: str) -> Replies:
        """Nothing, if the message is no follow-up."""
        if len(message) > _LONGEST:
            return []
        words = _PADDING.sub("", " ".join(fold(message).split()).strip("?!. "))
        seen = self._seen.get(_key(turn)) or _Seen({})
        if _CONFIRMS.fullmatch(words):
            raise Refusal("Please tap the button, so that I know what you're saying yes to.")
        if _QUESTION.fullmatch(words):
            return await _describe(turn, _open(seen))
        action: Action | None = None
        if (number := _NUMBER.fullmatch(words)) or _MORE.fullmatch(words):
            action = actions.decode(seen.results.get(number[1] if number else "More", ""))
            if not action:
                raise Refusal("Tap the button under the list that you mean, or /cook for ideas.")
        elif _COOKED.fullmatch(words):
            action = _open(seen)
        elif seen.card and (count := _SERVINGS.fullmatch(words)):
            action = Card(seen.card.ours, seen.card.recipe, int(count[1]))
        elif seen.card and _SHOP.fullmatch(words):
            action = Shop(*structs.astuple(seen.card))
        return await PRESS_HANDLERS[type(action)](turn, action) if action else []


def _key(turn: Turn) -> tuple[object, ...]:
    return turn.platform, turn.sender and turn.sender.id, turn.group and turn.group.id


def _open(seen: _Seen) -> Cooked:
    if not seen.card:
        raise Refusal("Which dish? Open its recipe first, then tell me again.")
    return seen.card


async def _describe(turn: Turn, opened: Cooked) -> Replies:
    profile = await turn.profile(opened.recipe)
    unread = quoted(profile.unresolved[:3], "or")
    words = lines(
        bold(profile.recipe.title),
        f"Made with {listing(sorted(food.name for food in profile.mentioned))}.",
        card.allergens(profile) or ("" if unread else "I found none of the 14 common allergens."),
        f"⚠️ I don't understand {unread}, so there may be more." if unread else "",
        f"Suits: {', '.join(profile.diets)}." if profile.diets else "",
        card.nutrition(profile),
        "Brands differ, so check labels. /allergy keeps a food out of my suggestions.",
    )
    return [turn.reply(words)]
