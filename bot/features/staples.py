"""/staples: what is assumed to be there."""

import re

from bot import limits
from bot.actions import Run
from bot.limits import Refusal
from bot.state import Kitchen
from bot.text import capitalized, lines, listing, quoted
from bot.turn import Replies, Turn
from search.foods.coverage import DEFAULT_STAPLES
from search.foods.text import words

_VERB = re.compile(
    r"(?:(add|\+)|(remove|delete|drop|no|not|-)|(reset|default))(?:\b|(?<=[+-]))\s*", re.I
)
# As staples, these words can mean only one thing.
_PLAIN = {("pepper",): "black pepper"}


async def command(turn: Turn, argument: str) -> Replies:
    ours, undo, unknown = turn.means_ours(False), None, []
    verb = _VERB.match(argument)
    if argument:
        meaning = await turn.understand(argument[verb.end() if verb else 0 :], "ask")
        foods = [item.name for item in meaning.asked if item.food]
        foods += [_PLAIN[key] for d in meaning.ambiguous if (key := words(d.word)) in _PLAIN]
        unknown = meaning.unknown
        if not foods and not (verb and verb[3]):
            raise Refusal(f"I found no food that I know in {quoted([argument])}.")

        def edit(kitchen: Kitchen) -> None:
            now = turn.stock(kitchen).staples
            wanted = dict.fromkeys(foods, not (verb and verb[2]))
            if verb and verb[3]:
                wanted = dict.fromkeys(now, False) | dict.fromkeys(DEFAULT_STAPLES, True)
            kitchen.staples |= {name: on for name, on in wanted.items() if on != (name in now)}
            limits.check_size(len(turn.stock(kitchen).staples), limits.STAPLES, "staples")

        _, undo = await turn.change(ours, edit)

    staples = turn.stock(turn.kitchen(ours)).staples
    subject = f"{turn.whose(ours)} always has" if ours else "you always have"
    said = lines(
        f"I assume {subject} {listing(staples)}." if staples else "I assume no staples.",
        f"I don't know {quoted(unknown, 'or')}." if unknown else "",
        "Change that with “/staples add flour” or “/staples remove oil”.",
    )
    usual = [name for name in ("flour", "sugar", "butter", "garlic") if name not in staples]
    buttons = [Run("staples", f"add {name}").button(f"+ {capitalized(name)}") for name in usual]
    return [(turn.reply if ours else turn.privately)(said, buttons, [undo])]
