"""/remind: at most one message a day, and only when something has come due."""

import asyncio
import re
from datetime import datetime, timedelta

from bot import queries
from bot.actions import Card, Run
from bot.features import access, cook
from bot.limits import Refusal
from bot.state import Kitchen, Reminders, Search
from bot.stock import Due
from bot.text import day_name, in_rows, lines, listing, paragraphs, quoted
from bot.turn import Replies, Turn

TIMER = "remind"
_USUAL_MINUTE = 17 * 60
_CLOCK = re.compile(r"(?:at )?(\d{1,2})(?:[:.h]?([0-5]\d))? ?(?:([ap])\.?m\.?|h|o'?clock)?", re.I)
_NAMED_TIMES = {"on": _USUAL_MINUTE, "morning": 8 * 60, "noon": 12 * 60, "evening": 18 * 60}
_OFF = frozenset({"off", "stop", "no", "never", "none"})
_COMMON_ZONES = (
    "Europe/London", "Europe/Berlin", "Asia/Kolkata", "America/New_York", "America/Chicago",
    "America/Los_Angeles", "Australia/Sydney", "UTC",
)  # fmt: skip


def minute_of_day(words: str) -> int | None:
    match = _CLOCK.fullmatch(words.strip())
    if not match or int(match[1]) > (12 if match[3] else 23):
        return _NAMED_TIMES.get(words.strip().lower())
    hour = int(match[1]) % 12 + 12 * (match[3].lower() == "p") if match[3] else int(match[1])
    return hour * 60 + int(match[2] or 0)


def next_time(now: datetime, minute: int) -> datetime:
    today = now.replace(hour=minute // 60, minute=minute % 60, second=0, microsecond=0)
    return today if today > now else today + timedelta(days=1)


async def command(turn: Turn, argument: str) -> Replies:
    if turn.group:
        raise Refusal("Reminders are personal. Send me /remind in a private chat.")
    if argument.lower() in _OFF:
        await stop(turn)
        return [turn.reply("Reminders are off.")]
    if argument:
        minute = minute_of_day(argument)
        if minute is None:
            raise Refusal(f"I don't know the time {quoted([argument])}. Try “/remind 17:30”.")

        def turn_on(kitchen: Kitchen) -> None:
            kitchen.reminders = kitchen.reminders or Reminders(minute)
            kitchen.reminders.minute = minute

        await turn.ensure(turn.person.owner, turn_on)
    if turn.me.reminders and not turn.settings().timezone:
        zones = [
            Run("settings", zone).button(zone.rpartition("/")[2].replace("_", " "))
            for zone in _COMMON_ZONES
        ]
        words = "Which time zone are you in? Tap one, or send “/settings timezone Paris”."
        return [turn.reply(words, *in_rows(zones, 4))]
    words = (
        await schedule(turn) or "Reminders are off. Shall I tell you when food is about to go off?"
    )
    hours = [Run("remind", hour).button(hour) for hour in ("08:00", "12:00", "17:00")]
    return [
        turn.reply(
            words, [*hours, Run("remind", "off").button("Off") if turn.me.reminders else None]
        )
    ]


async def schedule(turn: Turn) -> str:
    """Sets the next timer and says so; says nothing if reminders are not fully set up."""
    reminders, zone = turn.me.reminders, turn.settings().timezone
    if not reminders or not zone:
        return ""
    when = next_time(turn.local_time, reminders.minute)
    await turn.documents.store.set_timer(turn.platform, _timer(turn), when.timestamp())
    return f"I'll write at {when:%H:%M} ({zone}) on days when something is due."


def _timer(turn: Turn) -> str:
    return f"{TIMER}:{turn.person.id}"


async def cancel_timer(turn: Turn) -> None:
    await turn.documents.store.set_timer(turn.platform, _timer(turn), None)


async def stop(turn: Turn) -> None:
    def turn_off(kitchen: Kitchen) -> None:
        kitchen.reminders = None

    await turn.ensure(turn.person.owner, turn_off)
    await cancel_timer(turn)


async def fire(turn: Turn) -> Replies:
    if not turn.me.reminders or not await access.admits(turn):
        return []
    ours = turn.has_home
    due = turn.stock(turn.kitchen(ours)).due_soon()
    query = await cook.query_for(turn, ours, Search(named=tuple(due)))
    found = await asyncio.to_thread(turn.index.search, query, cook.PAGE) if due else []
    hits = [hit for hit in found if not due.keys().isdisjoint(hit.uses)][:1]
    # Recorded before it is sent: a crash may lose a reminder, but never repeats one.
    is_claimed = await turn.ensure(turn.person.owner, lambda kitchen: _claim(turn, kitchen, due))
    await schedule(turn)
    if not is_claimed:
        return []
    dated = [
        f"{name} ({'est. ' * when.is_estimate}{day_name(when.day, turn.today)})"
        for name, when in due.items()
    ]
    words = paragraphs(
        f"Due soon in {turn.whose(ours)} pantry: {listing(dated)}.",
        lines(*(queries.describe(turn, 1, hit, 0) for hit in hits)),
    )
    buttons = [Card(ours, hit.id).button("1") for hit in hits]
    buttons += [Run("cook").button("More ideas"), Run("remind", "off").button("Stop reminders")]
    return [turn.reply(words, buttons, to=turn.person, recipes=queries.offers(hits))]


def _claim(turn: Turn, kitchen: Kitchen, due: dict[str, Due]) -> bool:
    reminders = kitchen.reminders
    if not reminders or reminders.last_sent == turn.today:
        return False
    if all(reminders.announced.get(name) == when.day for name, when in due.items()):
        return False
    reminders.last_sent = turn.today
    reminders.announced = {name: when.day for name, when in due.items()}
    return True
