"""/household: a group's shared kitchen, and who uses it from their private chat."""

import secrets

from bot import limits, restrictions
from bot.actions import Dismiss, Run, ref
from bot.features import membership
from bot.limits import Refusal
from bot.messages import Group, User
from bot.state import Kitchen, Member
from bot.text import bold, clipped, counted, in_rows, lines, listing
from bot.turn import Replies, Turn, on_press, referred

_MOST_BUTTONS = 12


async def note_member(turn: Turn) -> None:
    """Whoever uses the bot in a group belongs to its household, and their restrictions bind it."""
    group, sender, home = turn.group, turn.sender, turn.home_owner
    if not (group and sender and home):
        return
    name = clipped(sender.name, limits.NAME_CHARACTERS)
    member = turn.kitchen(True).members.get(sender.id)
    owners = list(dict.fromkeys([group.owner, home]))
    if member and name in ("", member.name) and all(owner in turn.me.groups for owner in owners):
        return

    def belong(kitchen: Kitchen) -> None:
        kitchen.groups += [owner for owner in owners if owner not in kitchen.groups]
        limits.check_size(len(kitchen.groups), limits.GROUPS_PER_PERSON, "groups for one person")

    def enrol(kitchen: Kitchen) -> None:
        if sender.id in kitchen.members or len(kitchen.members) < limits.PEOPLE_PER_GROUP:
            kitchen.members.setdefault(sender.id, Member()).name = name
        if home == group.owner:
            kitchen.title = clipped(group.title, limits.NAME_CHARACTERS)
            kitchen.community = group.community

    # The person first: /forget finds the groups through them.
    await turn.ensure(sender.owner, belong)
    await turn.ensure(home, enrol)


async def command(turn: Turn, argument: str) -> Replies:
    verb, _, code = argument.strip().partition(" ")
    verb = verb.lower()
    if verb == "leave":
        return await _leave(turn)
    if not turn.has_home:
        raise Refusal("Send /household in a group to share its pantry, list and plan.")
    if turn.group and verb == "join":
        return await (_link(turn, turn.group, code.strip()) if code else _join(turn))
    if turn.group and verb == "share":
        return await _share(turn, turn.group)
    if turn.group and verb == "unshare":
        await turn.ensure(turn.group.owner, lambda room: setattr(room, "shares", None))
        return [turn.reply("This channel has its own household again.")]

    home = turn.kitchen(True)
    names = [member.name or "someone" for member in home.members.values()]
    own = restrictions.describe(turn.index.lexicon, home)
    words = lines(
        bold(f"The {home.title} household" if home.title else "The household"),
        f"{counted(len(home.pantry), 'food')} in the pantry, {len(home.shopping)} on the list.",
        f"Members, whose diets and allergies it follows: {listing(names)}." if names else "",
        f"Its own restrictions: {'; '.join(own)}." if own else "",
        "For children and guests: “/allergy household kiwi” or “/diet household vegetarian”.",
        "“/household share” lets another channel use it."
        if turn.group and turn.group.community
        else "",
    )
    join = Run("household", "join").button("Use it in my private chat") if turn.group else None
    removals = [
        Dismiss(ref(id)).button(f"Remove {member.name or 'someone'}")
        for id, member in home.members.items()
    ]
    rows = in_rows(removals[:_MOST_BUTTONS], 3) if turn.group else []
    return [
        turn.reply(words, [join, Run("household", "leave").button("Back to my own pantry")], *rows)
    ]


async def _join(turn: Turn) -> Replies:
    person, home = turn.person, turn.owner(True)

    def join(kitchen: Kitchen) -> None:
        if person.id not in kitchen.members:
            raise Refusal(f"A household has at most {limits.PEOPLE_PER_GROUP} members.")
        kitchen.members[person.id].joined = True

    await turn.ensure(home, join)
    await turn.ensure(person.owner, lambda kitchen: setattr(kitchen, "household", home))
    who = person.name or "You"
    return [
        turn.reply(
            f"{who}: in your private chat I now use this household's pantry, list and plan. "
            "Your own are kept, and “/household leave” brings them back."
        )
    ]


async def _leave(turn: Turn) -> Replies:
    person = turn.person

    def leave(kitchen: Kitchen) -> None:
        if member := kitchen.members.get(person.id):
            member.joined = False

    if home := turn.me.household:
        await turn.ensure(home, leave)
        await turn.ensure(person.owner, lambda kitchen: setattr(kitchen, "household", None))
    return [turn.notice("In your private chat I use your own pantry.")]


async def _share(turn: Turn, group: Group) -> Replies:
    if not group.community and turn.platform != "local":
        raise Refusal("Only the channels of one Discord server can share a household.")
    home, secret = turn.owner(True), secrets.token_hex(4)
    await turn.ensure(home, lambda kitchen: setattr(kitchen, "share_code", secret))
    code = f"{Group.owning(home).id}-{secret}"
    return [turn.reply(f"Send this in the other channel. It works once:\n/household join {code}")]


async def _link(turn: Turn, group: Group, code: str) -> Replies:
    id, _, secret = code.rpartition("-")
    home = Group(turn.platform, id).owner

    def use_up(kitchen: Kitchen) -> None:
        is_right = bool(secret) and secret == kitchen.share_code
        if not is_right or kitchen.community != group.community or home == group.owner:
            raise Refusal("That code doesn't work here. Get a new one with “/household share”.")
        kitchen.share_code = ""

    await turn.ensure(home, use_up)
    await turn.ensure(group.owner, lambda room: setattr(room, "shares", home))
    return [turn.reply("This channel now shares that household. “/household unshare” ends that.")]


@on_press(Dismiss)
async def _dismiss(turn: Turn, action: Dismiss) -> Replies:
    if not turn.group:
        raise Refusal("Members are removed in the group, where everyone can see it.")
    members = turn.kitchen(True).members
    id = referred(action.member, members)
    name = members[id].name or "them"
    updates = await membership.part(turn, turn.owner(True), User(turn.platform, id))
    return [
        turn.reply(f"{turn.person.name or 'Someone'} took {name} out of the household."),
        *updates,
    ]
