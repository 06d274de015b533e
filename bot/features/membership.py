"""People leave, and groups change their ids. Each is a series of steps that are safe to repeat."""

from dataclasses import replace

from bot.features import dinner, own_recipes, remind
from bot.messages import Group, User
from bot.state import Access, Kitchen, access_key
from bot.turn import Replies, Turn


async def left(turn: Turn) -> Replies:
    if not turn.group:
        await remind.stop(turn)
        return []
    if turn.sender:
        owners = dict.fromkeys([turn.group.owner, turn.owner(True)])
        return [reply for owner in owners for reply in await part(turn, owner, turn.sender)]
    # The bot was removed. What the group stored stays, in case it is added again.
    await dinner.cancel_timer(turn)
    return []


async def take_out(turn: Turn, owner: str, user_id: str) -> Replies:
    """Removes every trace of a person from a group's document."""

    def remove(group: Kitchen) -> bool:
        group.members.pop(user_id, None)
        group.history = [change for change in group.history if change.by != user_id]
        if not (ballot := group.ballot):
            return False
        ballot.cook = None if ballot.cook == user_id else ballot.cook
        return ballot.diners.pop(user_id, None) is not None

    was_dining = await turn.ensure(owner, remove)
    return await dinner.refresh_in(turn, Group.owning(owner)) if was_dining else []


async def part(turn: Turn, owner: str, person: User) -> Replies:
    updates = await take_out(turn, owner, person.id)

    def forget_group(kitchen: Kitchen) -> None:
        kitchen.groups = [group for group in kitchen.groups if group != owner]
        kitchen.household = None if kitchen.household == owner else kitchen.household

    await turn.ensure(person.owner, forget_group)
    return updates


async def migrate(turn: Turn, new_id: str) -> Replies:
    assert turn.group
    old_group, old = turn.group, turn.room
    new_group = replace(old_group, id=new_id)
    if new_id == old_group.id:
        return []

    def readmit(access: Access) -> None:
        if old_group.id in access.groups:
            access.groups[new_id] = access.groups.pop(old_group.id)

    def absorb(new: Kitchen) -> None:
        if old_group.id not in new.former_ids:
            _merge(new, old)
            new.former_ids.append(old_group.id)

    def repoint(kitchen: Kitchen) -> None:
        moved = {old_group.owner: new_group.owner}
        kitchen.groups = list(dict.fromkeys(moved.get(group, group) for group in kitchen.groups))
        kitchen.household = kitchen.household and moved.get(kitchen.household, kitchen.household)

    def vacate(kitchen: Kitchen) -> None:
        kitchen.reset()
        # A late event for the old id still reaches the household.
        kitchen.shares = new_group.owner

    await turn.documents.update(access_key(turn.platform), Access, readmit)
    if old == Kitchen() or old.shares == new_group.owner:
        return []
    await turn.ensure(new_group.owner, absorb)
    await own_recipes.move(turn, old_group.owner, new_group.owner)
    for id in old.members:
        await turn.ensure(User(turn.platform, id).owner, repoint)
    updates = await dinner.refresh_in(turn, new_group)
    await turn.ensure(old_group.owner, vacate)
    return updates


def _merge(new: Kitchen, old: Kitchen) -> None:
    """People may have written to the new id before its news arrived."""
    for name in Kitchen.__struct_fields__:
        earlier, later = getattr(old, name), getattr(new, name)
        if isinstance(earlier, dict):
            setattr(new, name, later | earlier)
        elif isinstance(earlier, list):
            setattr(new, name, earlier + [item for item in later if item not in earlier])
        else:
            setattr(new, name, earlier or later)
