"""A new bot is private: its owner claims it with a code, and invites the rest."""

import secrets

from bot import limits
from bot.actions import Revoke
from bot.documents import Documents
from bot.features import talk
from bot.limits import Refusal
from bot.messages import Group, Reply, StartCode, User
from bot.state import Access, access_key
from bot.text import clipped, in_rows, lines, paragraphs, text
from bot.turn import STALE, Replies, Turn, on_press

LOCAL = "local"
_STRANGER = "This is a private bot. Ask its owner for an invitation."
_MOST_BUTTONS = 20


def _new_code() -> str:
    return secrets.token_hex(10)


def _is_open(turn: Turn) -> bool:
    return turn.is_public or turn.platform == LOCAL


async def claim_code(documents: Documents, platform: str) -> str | None:
    code = _new_code()

    def offer(access: Access) -> None:
        if not access.owner:
            access.claim_code = access.claim_code or code

    access, _ = await documents.update(access_key(platform), Access, offer)
    return access.claim_code or None


async def admits(turn: Turn) -> bool:
    if _is_open(turn):
        return True
    access = await turn.documents.read(access_key(turn.platform), Access)
    if turn.sender and (turn.sender.id == access.owner or turn.sender.id in access.people):
        return True
    if turn.group:
        return turn.group.id in access.groups
    return any(Group(turn.platform, id).owner in turn.me.groups for id in access.groups)


async def check(turn: Turn, command: str | None, argument: str) -> Replies:
    """Refuses a stranger. Returns a welcome for someone whose code has just let them in."""
    if command == "start" and argument and turn.sender and not _is_open(turn):
        sender, code = turn.sender, argument.lower()
        _, greeting = await turn.documents.update(
            access_key(turn.platform),
            Access,
            lambda access: _redeem(access, sender, code, turn.now),
        )
        if greeting:
            return [talk.welcome(turn, greeting)]
    if not await admits(turn):
        raise Refusal(_STRANGER)
    return []


def _redeem(access: Access, sender: User, code: str, now: float) -> str:
    if access.claim_code and secrets.compare_digest(access.claim_code.encode(), code.encode()):
        access.owner, access.claim_code = sender.id, ""
        return "This bot is now yours. /invite lets other people and groups in."
    # An owner who tries the link must not use it up.
    is_new = sender.id != access.owner and sender.id not in access.people
    if is_new and access.invitations.get(code, 0) > now:
        del access.invitations[code]
        access.people[sender.id] = clipped(sender.name, limits.NAME_CHARACTERS)
        return "You're in."
    return ""


def _check_owner(turn: Turn, access: Access) -> None:
    if turn.person.id != access.owner:
        raise Refusal("Only the bot's owner can invite people or take an invitation back.")


async def invite(turn: Turn, _argument: str) -> Replies:
    if _is_open(turn):
        return [turn.reply("No invitation is needed here.")]
    code, group = _new_code(), turn.group

    def admit(access: Access) -> None:
        _check_owner(turn, access)
        if group:
            access.groups[group.id] = clipped(group.title, limits.NAME_CHARACTERS)
        else:
            valid = [item for item in access.invitations.items() if item[1] > turn.now]
            valid.append((code, turn.now + limits.INVITATION_SECONDS))
            access.invitations = dict(valid[-limits.OPEN_INVITATIONS :])

    access, _ = await turn.documents.update(access_key(turn.platform), Access, admit)
    if group:
        words = "Everyone in this group can use me now. Try /cook, /list or /dinner."
        return [turn.reply(words, [Revoke(True, group.id).button("Take it back")])]
    invitation = lines("Pass this on. It lets one person in, within a week:", text(StartCode(code)))
    hint = "To admit a whole group, add me to it and send /invite there."
    return [turn.reply(paragraphs(invitation, hint)), *_guest_lists(turn, access)]


def _guest_lists(turn: Turn, access: Access) -> list[Reply]:
    buttons = [
        Revoke(is_group, id).button(f"Remove {name or id}")
        for is_group, guests in ((False, access.people), (True, access.groups))
        for id, name in guests.items()
    ]
    return [
        turn.reply("These can use me now. Tap to take an invitation back.", *in_rows(page, 4))
        for page in in_rows(buttons, _MOST_BUTTONS)
    ]


@on_press(Revoke)
async def _revoke(turn: Turn, action: Revoke) -> Replies:
    def revoke(access: Access) -> str:
        _check_owner(turn, access)
        guests = access.groups if action.is_group else access.people
        if action.id not in guests:
            raise Refusal(STALE)
        return guests.pop(action.id) or action.id

    access, name = await turn.documents.update(access_key(turn.platform), Access, revoke)
    words = f"I took back the invitation of {name}."
    if not action.is_group:
        [theirs] = await turn.read([User(turn.platform, action.id).owner])
        if any(Group(turn.platform, id).owner in theirs.groups for id in access.groups):
            words += " They can still use me as a member of an invited group."
    return [turn.reply(words)]
