"""/undo and the Undo buttons."""

from dataclasses import replace

from bot import history
from bot.actions import Undo
from bot.features import diet, shopping
from bot.limits import Refusal
from bot.state import Change, Kitchen
from bot.text import listing
from bot.turn import Replies, Turn, on_press
from bot.understand.meaning import Avoided, Meaning

_MOST_NAMED = 8


async def command(turn: Turn, _argument: str) -> Replies:
    by = turn.sender.id if turn.sender else ""
    kitchens = [False] * bool(turn.sender) + [True] * turn.has_home
    for ours in kitchens:
        if turn.event_id in turn.kitchen(ours).events:
            return [turn.reply("Already done.")]
    own = [
        (change.at, step, ours, change.id)
        for ours in kitchens
        for step, change in enumerate(turn.kitchen(ours).history)
        if change.by == by
    ]
    if not own:
        return [turn.reply("There's nothing of yours to undo.")]
    return await _undo(turn, Undo(*max(own)[2:]))


@on_press(Undo)
async def _undo(turn: Turn, action: Undo) -> Replies:
    def reverse(kitchen: Kitchen) -> Change:
        for change in kitchen.history:
            # An anonymous admin cannot press as the same nobody, so anyone may undo for them.
            if change.id == action.change and change.by in ("", turn.sender and turn.sender.id):
                history.reverse(kitchen, change)
                return change
        raise Refusal("That's already undone, too old, or not yours to undo. Nothing changed.")

    change = await turn.once(turn.owner(action.ours), reverse)
    if change.restrictions:
        added, _ = change.restrictions.get("allergies", ([], []))
        asking = Meaning(lifted=[*map(Avoided, added)], is_ours=action.ours)
        return await diet.respond(replace(turn, event_id=f"{turn.event_id}!"), asking)
    whose, said = turn.whose(action.ours), []
    may_name = action.ours or not turn.group
    for what, names in (
        ("pantry", change.pantry),
        ("shopping list", change.shopping),
        ("staples", change.staples),
    ):
        if names:
            named = f" ({listing(names)})" if may_name and len(names) <= _MOST_NAMED else ""
            said.append(f"the change to {whose} {what}{named}")
    said += ["the record of that meal"] * bool(change.meals) + ["“Never again”"] * bool(
        change.never
    )
    updates = await shopping.updates(turn) if change.shopping and action.ours else []
    return [turn.reply(f"Undid {listing(said)}."), *updates]
