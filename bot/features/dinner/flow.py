"""A ballot's life. Each press is one small atomic change; the dishes are settled after it."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import replace

from bot import limits, queries
from bot.actions import Dine, ref
from bot.features import category, cook, remind, shopping
from bot.features.dinner import view
from bot.features.dinner.table import DISHES, Table
from bot.limits import Refusal
from bot.messages import Group, Reply
from bot.state import Ballot, Diner, Dish, Kitchen, Search
from bot.text import capitalized, clipped, duration, in_rows, listing
from bot.turn import STALE, Replies, Turn, on_press
from bot.understand.meaning import Wishes

TIMER = "dinner"
_CLOSED = "That dinner is settled. /dinner starts a new one."
_IN_MINUTES = re.compile(r"(?:in )?(\d{1,3}) ?(?:(m|mins?|minutes?)|h|hrs?|hours?)\b", re.I)
_AT_TIME = re.compile(r"(?:by |at |until )?(\d{1,2}(?:[:.]\d\d ?(?:[ap]m)?| ?[ap]m))", re.I)
_CATEGORIES = ("soup", "salad", "pasta", "curry", "stir-fry", "casserole", "fish", "meat", "pizza")
_MOST_REMEMBERED = 60
_MOST_BROUGHT = 40


def _group(turn: Turn) -> Group:
    if not turn.group:
        raise Refusal(STALE)
    return turn.group


def _open_ballot(turn: Turn, room: Kitchen) -> Ballot | None:
    ballot = room.ballot
    is_open = ballot and not ballot.is_closed and turn.now - ballot.opened < limits.BALLOT_SECONDS
    return ballot if is_open else None


async def _edit[T](turn: Turn, ballot_id: str, change: Callable[[Ballot], T]) -> T:
    """Every such change is harmless to repeat, so a double tap loses nothing."""

    def edit(room: Kitchen) -> T:
        ballot = _open_ballot(turn, room)
        if not ballot or ballot.id != ballot_id:
            raise Refusal(_CLOSED)
        return change(ballot)

    return await turn.once(_group(turn).owner, edit)


async def _table(turn: Turn) -> Table:
    assert turn.room.ballot
    return await Table.lay(turn, turn.room.ballot)


async def _settle(turn: Turn, afresh: bool = False) -> Reply:
    """Brings the dishes in line with the table, and draws it."""
    while True:
        table = await _table(turn)
        seen = table.ballot
        dishes = seen.dishes if seen.is_closed else await asyncio.to_thread(table.proposals, afresh)
        if dishes == seen.dishes:
            return await asyncio.to_thread(view.draw, table)

        def propose(room: Kitchen, seen: Ballot = seen, dishes: list[Dish] = dishes) -> None:
            # If anything happened meanwhile, the next round looks again.
            if room.ballot == seen and room.ballot:
                earlier = dict.fromkeys([*seen.earlier, *seen.dishes])
                room.ballot.earlier = [d for d in earlier if d not in dishes][-_MOST_REMEMBERED:]
                room.ballot.dishes = dishes

        await turn.ensure(_group(turn).owner, propose)


async def command(turn: Turn, argument: str) -> Replies:
    if not turn.group:
        lead = "In a group, /dinner starts a vote. Just for you:"
        search = Search(wishes=Wishes(categories=queries.DINNER_CATEGORIES))
        await cook.remember(turn, turn.has_home, search)
        return await cook.show(turn, turn.has_home, search, lead)
    verb, _, rest = argument.partition(" ")
    verb, running = verb.lower(), _open_ballot(turn, turn.room)
    if argument.lower() in ("in", "out", "decide") or verb == "bring":
        if not running:
            raise Refusal("No dinner is being decided. /dinner starts one.")
        return await _press(turn, Dine(running.id, verb, rest))

    deadline, rest = _read_deadline(turn, argument)
    categories = category.read(turn, rest) if rest else ()
    topic = turn.group.topic

    def start(room: Kitchen) -> None:
        # A second /dinner brings the running ballot to the bottom of the chat.
        room.ballot = _open_ballot(turn, room) or Ballot(ref(turn.event_id), turn.now)
        room.ballot.topic, room.ballot.deadline = topic, deadline or room.ballot.deadline
        if categories:
            _narrow(room.ballot, categories)

    await turn.ensure(turn.group.owner, start)
    await _set_timer(turn)
    return [replace(await _settle(turn), kind="message")]


def _read_deadline(turn: Turn, argument: str) -> tuple[float | None, str]:
    deadline = None
    if match := _IN_MINUTES.search(argument):
        deadline = turn.now + int(match[1]) * (60 if match[2] else 3600)
    elif (match := _AT_TIME.search(argument)) and (
        minute := remind.minute_of_day(match[1])
    ) is not None:
        if not turn.settings().timezone:
            raise Refusal(
                "Tell me the time zone first (“/settings timezone Paris”), or say “/dinner 30 min”."
            )
        # "6:30" is the next half past six, morning or evening.
        minutes = (
            [minute]
            if "m" in match[1].lower()
            else [minute, (minute + 720) % 1440 if minute < 720 else minute]
        )
        deadline = min(remind.next_time(turn.local_time, m) for m in minutes).timestamp()
    if deadline and deadline - turn.now >= limits.BALLOT_SECONDS:
        raise Refusal(f"A vote can stay open for up to {limits.BALLOT_SECONDS // 3600} hours.")
    return deadline, (argument.replace(match[0], "") if match else argument).strip(" ,")


def _narrow(ballot: Ballot, categories: tuple[str, ...]) -> None:
    if categories != ballot.categories:
        ballot.categories, ballot.earlier = categories, []
        ballot.dishes = [dish for dish in ballot.dishes if _has_votes(ballot, dish)]


def _has_votes(ballot: Ballot, dish: Dish) -> bool:
    return any(dish.id in diner.votes for diner in ballot.diners.values())


def _seat(turn: Turn, ballot: Ballot) -> Diner:
    person = turn.person
    diner = ballot.diners.setdefault(person.id, Diner(clipped(person.name, limits.NAME_CHARACTERS)))
    limits.check_size(len(ballot.diners), limits.DINERS, "diners")
    return diner


def _join(turn: Turn, ballot: Ballot, _argument: str) -> str:
    _seat(turn, ballot).shares_pantry = True
    return "You're in."


def _leave(turn: Turn, ballot: Ballot, _argument: str) -> str:
    return "You're out." if ballot.diners.pop(turn.person.id, None) else "You weren't in."


def _vote(turn: Turn, ballot: Ballot, recipe: str) -> str:
    dish = next((d for d in (*ballot.dishes, *ballot.earlier) if d.id == recipe), None)
    spare = [other for other in ballot.dishes if not _has_votes(ballot, other)]
    has_room = dish in ballot.dishes or len(ballot.dishes) < DISHES or spare
    if not dish or recipe in ballot.rejected or not has_room:
        raise Refusal("That dish is no longer on the ballot.")
    if dish not in ballot.dishes:
        if len(ballot.dishes) == DISHES:
            ballot.dishes.remove(spare[-1])
            ballot.earlier.append(spare[-1])
        ballot.dishes.append(dish)
    diner = _seat(turn, ballot)
    diner.votes = [*dict.fromkeys([*diner.votes, recipe])][-_MOST_REMEMBERED:]
    return f"Your vote for {dish.title} is in."


def _unvote(turn: Turn, ballot: Ballot, _argument: str) -> str:
    if diner := ballot.diners.get(turn.person.id):
        diner.votes = []
    return "You have no votes now."


def _reject(ballot: Ballot, recipes: list[str]) -> None:
    ballot.rejected = [*dict.fromkeys([*ballot.rejected, *recipes])][-_MOST_REMEMBERED:]


def _veto(turn: Turn, ballot: Ballot, recipe: str) -> str:
    if turn.person.id not in ballot.diners:
        raise Refusal("Only those who are in can veto. Tap “I'm in” first.")
    _reject(ballot, [dish.id for dish in ballot.dishes if dish.id == recipe])
    return "That dish is off the ballot."


def _others(_turn: Turn, ballot: Ballot, first: str) -> str:
    spare = [dish.id for dish in ballot.dishes if not _has_votes(ballot, dish)]
    if not ballot.dishes:
        ballot.rejected = []
    elif not spare:
        raise Refusal("Every dish has votes. A veto makes room for another.")
    # The button names the first dish that its presser saw, so a double tap skips no page.
    elif first not in ballot.rejected:
        _reject(ballot, spare)
    return "Here are other ideas. Dishes with votes stay."


def _choose_category(_turn: Turn, ballot: Ballot, name: str) -> str:
    _narrow(ballot, (name,) if name in _CATEGORIES else ())
    return "Done. Dishes with votes stay."


def _set_deadline(turn: Turn, ballot: Ballot, minutes: str) -> str:
    if minutes not in ("10", "30", "60"):
        raise Refusal(STALE)
    ballot.deadline = turn.now + 60 * int(minutes)
    return f"The vote closes in {duration(int(minutes))}."


_CHANGES: dict[str, Callable[[Turn, Ballot, str], str]] = {
    "in": _join,
    "out": _leave,
    "vote": _vote,
    "unvote": _unvote,
    "veto": _veto,
    "others": _others,
    "category": _choose_category,
    "deadline": _set_deadline,
}


@on_press(Dine)
async def _press(turn: Turn, action: Dine) -> Replies:
    ballot, verb, argument = turn.room.ballot, action.verb, action.argument
    if not ballot or ballot.id != action.ballot:
        raise Refusal(_CLOSED)
    if verb in ("cook", "shop"):
        return await _follow_up(turn, ballot, verb)
    if not _open_ballot(turn, turn.room):
        raise Refusal(_CLOSED)
    if verb == "decide":
        return await _decide(turn, ballot.id)
    if verb in ("bring", "category", "deadline") and not argument:
        return [_question(turn, ballot, verb)]
    if verb == "bring":
        said = await _bring(turn, ballot, argument)
    elif verb in _CHANGES:
        said = await _edit(turn, ballot.id, lambda ballot: _CHANGES[verb](turn, ballot, argument))
    else:
        raise Refusal(STALE)
    if verb == "deadline":
        await _set_timer(turn)
    drawn = await _settle(turn, afresh=verb in ("in", "out", "bring"))
    if verb == "vote" and all(offer.id != argument for offer in drawn.recipes or ()):
        said = "That dish is no longer on the ballot."
    return [turn.notice(said), drawn]


def _question(turn: Turn, ballot: Ballot, verb: str) -> Reply:
    if verb == "bring":
        return turn.reply(
            "What can you bring? Say, for example: I can bring rice and eggs", asks=True
        )
    if verb == "deadline":
        times = [Dine(ballot.id, verb, str(n)).button(f"In {duration(n)}") for n in (10, 30, 60)]
        return turn.reply("When should the vote close?", times)
    kinds = [
        Dine(ballot.id, verb, name).button(capitalized(name)) for name in (*_CATEGORIES, "any")
    ]
    return turn.reply("Which kind of dish?", *in_rows(kinds))


async def _bring(turn: Turn, ballot: Ballot, foods: str) -> str:
    meaning = await turn.understand(foods, "ask")
    names = [item.name for item in (*meaning.asked, *meaning.have)]
    if not names:
        raise Refusal("I found no food in that. Try “I can bring rice and eggs”.")

    def promise(ballot: Ballot) -> None:
        diner = _seat(turn, ballot)
        diner.brings = list(dict.fromkeys([*diner.brings, *names]))
        limits.check_size(len(diner.brings), _MOST_BROUGHT, "foods for one person to bring")

    await _edit(turn, ballot.id, promise)
    return f"You're in, and can bring {listing(names)}."


async def _decide(turn: Turn, ballot_id: str) -> Replies:
    """Closes exactly the ballot that was counted; a vote or a join in between is counted too."""
    owner = _group(turn).owner
    while (seen := turn.room.ballot) and seen.id == ballot_id and not seen.is_closed:
        await _settle(turn)
        table = await _table(turn)
        winner = await asyncio.to_thread(table.winner)

        def close(
            room: Kitchen, counted: Ballot = table.ballot, dish: Dish | None = winner
        ) -> bool:
            if room.ballot != counted or not room.ballot or counted.is_closed:
                return False
            room.ballot.is_closed, room.ballot.winner = True, dish
            return True

        if await turn.ensure(owner, close):
            await cancel_timer(turn)
            # An edit alerts nobody.
            news = f"Decided: {winner.title}." if winner else "The vote has closed with no dish."
            return [await _settle(turn), turn.reply(news)]
    raise Refusal(_CLOSED)


async def _follow_up(turn: Turn, ballot: Ballot, verb: str) -> Replies:
    table = await _table(turn)
    if not ballot.winner or not await asyncio.to_thread(table.suits, ballot.winner):
        raise Refusal(STALE)
    if verb == "shop":
        wanted = await asyncio.to_thread(table.to_buy, ballot.winner)
        return await shopping.add(turn, wanted, ballot.winner.id)
    person = turn.person

    def volunteer(room: Kitchen) -> None:
        if room.ballot and room.ballot.id == ballot.id:
            room.ballot.cook = person.id

    await turn.ensure(_group(turn).owner, volunteer)
    return [
        turn.notice("You're the cook. Anyone can take over with the same button."),
        await _settle(turn),
    ]


def _timer(turn: Turn) -> str:
    return f"{TIMER}:{_group(turn).id}"


async def _set_timer(turn: Turn) -> None:
    ballot = _open_ballot(turn, turn.room)
    await turn.documents.store.set_timer(
        turn.platform, _timer(turn), ballot.deadline if ballot else None
    )


async def cancel_timer(turn: Turn) -> None:
    await turn.documents.store.set_timer(turn.platform, _timer(turn), None)


def _addressed(turn: Turn, replies: Replies) -> Replies:
    assert turn.room.ballot
    group = replace(_group(turn), topic=turn.room.ballot.topic)
    return [replace(reply, to=group) for reply in replies]


async def fire(turn: Turn) -> Replies:
    ballot = turn.room.ballot
    if not ballot or ballot.is_closed or not ballot.deadline or ballot.deadline > turn.now:
        return []
    return _addressed(turn, await _decide(turn, ballot.id))


async def redraw(turn: Turn, live: str) -> Reply | None:
    ballot = turn.room.ballot
    if not ballot or view.live_name(ballot) != live:
        return None
    return await asyncio.to_thread(view.draw, await _table(turn))


async def refresh_in(turn: Turn, group: Group) -> Replies:
    """Updates another group's ballot after something changed outside it."""
    there = replace(turn, sender=None, group=group, is_press=False, kitchens={})
    await there.load()
    ballot = there.room.ballot
    if not ballot or turn.now - ballot.opened >= limits.BALLOT_SECONDS:
        return []
    await there.open_cookbooks()
    await _set_timer(there)
    return _addressed(there, [await _settle(there)])


async def recheck(turn: Turn) -> Replies:
    """A restriction added in the middle of a vote removes dishes at once."""
    owners = list(dict.fromkeys([*turn.me.groups, *([turn.group.owner] if turn.group else [])]))
    replies = []
    for owner, room in zip(owners, await turn.read(owners), strict=True):
        if room.ballot:
            before = room.ballot
            drawn = await refresh_in(turn, Group.owning(owner))
            shown = {offer.id for reply in drawn for offer in reply.recipes or ()}
            was_shown = [before.winner] if before.is_closed else before.dishes
            # An edit that changes nothing would still give away who just spoke.
            replies += drawn if any(d and d.id not in shown for d in was_shown) else []
    return replies
