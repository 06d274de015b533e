"""/export and /forget."""

import secrets
from typing import Any

import msgspec

from bot.actions import Cancel, Forget
from bot.documents import FORMAT
from bot.features import membership, own_recipes, remind
from bot.limits import Refusal
from bot.messages import File
from bot.state import Access, Kitchen, OwnRecipes, access_key, cookbook_key
from bot.turn import STALE, Replies, Turn, on_press


async def export(turn: Turn, _argument: str) -> Replies:
    person = turn.person
    access = await turn.documents.read(access_key(turn.platform), Access)
    groups = await turn.read(turn.me.groups)
    everything: dict[str, Any] = {
        "format": FORMAT,
        "platform": person.platform,
        "user": person.id,
        "owns_this_bot": access.owner == person.id,
        "invited_as": access.people.get(person.id),
        "kitchen": turn.me,
        "in_groups": [
            {
                "group": owner,
                "title": group.title,
                "member": group.members.get(person.id),
                "dinner": group.ballot and group.ballot.diners.get(person.id),
                "changes": [change for change in group.history if change.by == person.id],
            }
            for owner, group in zip(turn.me.groups, groups, strict=True)
        ],
    }
    file = File("pantrybot-export.json", msgspec.json.format(msgspec.json.encode(everything)))
    return [
        turn.privately("Here is everything I store about you.", file=file),
        *await own_recipes.export(turn, ours=False),
    ]


async def forget(turn: Turn, _argument: str) -> Replies:
    confirmation = secrets.token_hex(4)

    def ask(kitchen: Kitchen) -> None:
        kitchen.confirmation = confirmation

    await turn.ensure(turn.person.owner, ask)
    words = (
        "Delete your pantry, recipes, diet, allergies and all else I store about you, and take you "
        "out of households and ballots? This can't be undone. /export sends you a copy first."
    )
    return [
        turn.privately(
            words, [Forget(confirmation).button("Yes, delete it all"), Cancel().button("Cancel")]
        )
    ]


@on_press(Forget)
async def _forget(turn: Turn, action: Forget) -> Replies:
    """The person's own document goes last, so that a retry finds what is left to do."""
    person = turn.person
    if not action.confirmation or action.confirmation != turn.me.confirmation:
        raise Refusal(STALE)
    updates = [
        reply
        for owner in turn.me.groups
        for reply in await membership.take_out(turn, owner, person.id)
    ]

    def drop_name(access: Access) -> bool:
        if person.id in access.people:
            access.people[person.id] = ""
        return person.id in access.people or person.id == access.owner

    _, is_invited = await turn.documents.update(access_key(turn.platform), Access, drop_name)
    await remind.cancel_timer(turn)
    await turn.documents.update(cookbook_key(person.owner), OwnRecipes, OwnRecipes.reset)
    # Before, in case this process dies; after, in case a refit began in between.
    await turn.taste.refitter.note_change()
    await turn.ensure(person.owner, Kitchen.reset)
    await turn.taste.refitter.note_change()
    kept = " Only your account's number remains, so that you can still use me." * is_invited
    return [turn.privately(f"Done. I've forgotten you.{kept}", kind="update"), *updates]


@on_press(Cancel)
async def _cancel(turn: Turn, _action: Cancel) -> Replies:
    def withdraw(kitchen: Kitchen) -> None:
        kitchen.confirmation = ""

    for ours in {False, turn.has_home}:
        await turn.ensure(turn.owner(ours), withdraw)
    return [turn.notice("OK, nothing changed.")]
