"""/settings: units, servings and time zone. In a group they are the household's."""

import asyncio
import re
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from msgspec import structs

from bot import limits
from bot.actions import Run
from bot.features import remind
from bot.limits import Refusal
from bot.state import Kitchen, Settings
from bot.text import bold, capitalized, lines, quoted
from bot.turn import Replies, Turn
from search.foods.text import fold

_LABEL = re.compile(r"^(?:set )?(?:units?|servings?|serves|time ?zone|tz|zone)\b[ :=]*(?:to )?")
_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-])0?(\d{1,2})(?::?00)?")
_UNITS = {"metric": "metric", "us": "us", "imperial": "us", "cups": "us", "as written": None}
_EVERYDAY_ZONES = {
    "uk": "Europe/London", "bst": "Europe/London", "india": "Asia/Kolkata", "ist": "Asia/Kolkata",
    "delhi": "Asia/Kolkata", "mumbai": "Asia/Kolkata", "eastern": "America/New_York",
    "est": "America/New_York", "edt": "America/New_York", "central": "America/Chicago",
    "cst": "America/Chicago", "mountain": "America/Denver", "pacific": "America/Los_Angeles",
    "pst": "America/Los_Angeles", "pdt": "America/Los_Angeles", "cest": "Europe/Berlin",
    "san francisco": "America/Los_Angeles", "aest": "Australia/Sydney", "utc": "UTC",
}  # fmt: skip


@cache
def _zones() -> dict[str, str]:
    names = sorted(available_timezones() - {"localtime", "Factory"}, reverse=True)
    # In "Etc/GMT+2" the sign is the wrong way round, so no short name may lead there.
    cities = {name.rpartition("/")[2]: name for name in names if not name.startswith("Etc/")}
    every = cities | {name: name for name in names}
    return {key.lower().replace("_", " "): name for key, name in every.items()} | _EVERYDAY_ZONES


async def zone_named(words: str) -> str | None:
    folded = fold(words).strip().replace("_", " ")
    if offset := _OFFSET.fullmatch(folded):
        folded = f"etc/gmt{'-' if offset[1] == '+' else '+'}{int(offset[2])}"
    return (await asyncio.to_thread(_zones)).get(folded)


async def _read(argument: str) -> dict[str, Any]:
    value = _LABEL.sub("", fold(argument).strip())
    if value in _UNITS:
        return {"units": _UNITS[value]}
    if count := re.fullmatch(r"(\d{1,6})(?: servings?| people)?", value):
        limits.check_size(int(count[1]), limits.SERVINGS, "servings")
        return {"servings": int(count[1]) or None}
    if zone := await zone_named(value):
        return {"timezone": zone, "day_first": None}
    raise Refusal(
        f"I don't know the setting {quoted([argument])}. Try “/settings metric”, "
        "“/settings servings 4” or “/settings timezone Europe/Paris”."
    )


async def store(turn: Turn, ours: bool, changes: dict[str, Any]) -> None:
    def apply(kitchen: Kitchen) -> None:
        kitchen.settings = structs.replace(kitchen.settings or Settings(), **changes)

    await turn.ensure(turn.owner(ours), apply)


async def command(turn: Turn, argument: str) -> Replies:
    ours = bool(turn.group)
    if argument:
        await store(turn, ours, await _read(argument))
    now = turn.kitchen(ours).settings or Settings()
    units = {"metric": "metric", "us": "US", None: "as the recipe has them"}[now.units]
    words = lines(
        bold(f"{capitalized(turn.whose(ours))} settings"),
        f"Units: {units}",
        f"Servings: {now.servings or 'as the recipe has them'}",
        f"Time zone: {now.timezone or 'not set'}. Change it with “/settings timezone Paris”.",
        await remind.schedule(turn) if argument and not ours else "",
    )
    systems = (("metric", "Metric"), ("us", "US units"), ("as written", "As written"))
    return [
        turn.reply(
            words,
            [Run("settings", name).button(label) for name, label in systems],
            [Run("settings", f"servings {n}").button(f"Serves {n}") for n in (1, 2, 4, 6)],
        )
    ]
