"""Pantries drift, so food past its date is asked about: at most once a day."""

from bot.actions import Run, StillHave, ref
from bot.state import Kitchen
from bot.text import lines, listing
from bot.turn import Replies, Turn, on_press, referred

_MOST_ASKED = 5


async def ask(turn: Turn, ours: bool) -> Replies:
    kitchen = turn.kitchen(ours)
    stock = turn.stock(kitchen)
    if kitchen.asked_about_dates == turn.today or not (expired := stock.expired()):
        return []

    def claim(kitchen: Kitchen) -> bool:
        was, kitchen.asked_about_dates = kitchen.asked_about_dates, turn.today
        return was != turn.today

    if not await turn.ensure(turn.owner(ours), claim):
        return []
    names = sorted(expired, key=lambda name: not stock.is_risky(name))[:_MOST_ASKED]
    risky = [name for name in names if stock.is_risky(name)]
    words = lines(
        f"Still have the {listing(names)}? I don't count food that is past its date.",
        f"⚠️ Old {listing(risky, 'or')} can make you ill. If in doubt, throw it out."
        if risky
        else "",
    )
    rows = [
        [
            StillHave(ours, ref(name), True).button(f"Still have {name}"),
            StillHave(ours, ref(name), False).button(
                "It's gone" if len(names) == 1 else f"No {name}"
            ),
        ]
        for name in names
    ]
    return [(turn.reply if ours else turn.privately)(words, *rows)]


@on_press(StillHave)
async def _answer(turn: Turn, action: StillHave) -> Replies:
    def settle(kitchen: Kitchen) -> str:
        stock = turn.stock(kitchen)
        name = referred(action.food, stock.expired())
        stock.settle_expired(name, action.has)
        return name

    name, undo = await turn.change(action.ours, settle)
    place = f"{turn.whose(action.ours)} pantry"
    words = f"The {name} in {place} counts again. Use it soon." if action.has else ""
    send = turn.reply if action.ours else turn.privately
    buttons = [Run("cook").button("What can I cook?"), undo]
    return [send(words or f"Removed the old {name} from {place}.", buttons)]
