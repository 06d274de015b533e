"""A store cannot list its timers, so a restore sets them again from the documents."""

from datetime import datetime
from zoneinfo import ZoneInfo

from bot import limits, taste_refit
from bot.documents import decode
from bot.features import dinner, remind
from bot.state import Kitchen, kitchen_key
from bot.store import Key, Store


async def set_timers(store: Store, documents: list[tuple[Key, bytes]], now: float) -> None:
    """Once every document is in the store, as a time zone may be the household's."""
    has_tastes = False
    for key, raw in documents:
        if key != kitchen_key(key.owner):
            continue
        kitchen, (_, platform, id) = decode(raw, Kitchen), key.owner.split(":", 2)
        has_tastes |= bool(kitchen.ratings or kitchen.saved or kitchen.meals or kitchen.never)
        if kitchen.reminders and (zone := await _zone(store, id, kitchen)):
            when = remind.next_time(datetime.fromtimestamp(now, zone), kitchen.reminders.minute)
            await store.set_timer(platform, f"{remind.TIMER}:{id}", when.timestamp())
        ballot = kitchen.ballot
        if ballot and not ballot.is_closed and now - ballot.opened < limits.BALLOT_SECONDS:
            await store.set_timer(platform, f"{dinner.TIMER}:{id}", ballot.deadline)
    if has_tastes:
        await store.set_timer(taste_refit.QUEUE, taste_refit.TIMER, now)


async def _zone(store: Store, id: str, kitchen: Kitchen) -> ZoneInfo | None:
    name = kitchen.settings and kitchen.settings.timezone
    if not name and kitchen.household:
        [raw] = await store.read([kitchen_key(kitchen.household)])
        home = decode(raw, Kitchen)
        if home.settings and id in home.members and home.members[id].joined:
            name = home.settings.timezone
    return ZoneInfo(name) if name else None
