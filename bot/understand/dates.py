"""The date that follows "expires", "use by" or "till"."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from search.foods.quantities import NUMBER, number

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DAYS_AWAY = {
    "today": 0, "tonight": 0, "tomorrow": 1, "tomorow": 1, "tommorow": 1, "tommorrow": 1, "tmrw": 1,
    "tmr": 1, "tomoz": 1, "day after tomorrow": 2, "yesterday": -1, "last night": -1,
    "day before yesterday": -2, "next week": 7, "last week": -7, "next month": 30,
    "a fortnight": 14, "couple of days": 2, "a couple of days": 2, "a couple days": 2,
}  # fmt: skip
_DATE = re.compile(
    r"[ :]{0,3}(?:(?:is|was|on|by|in|the|this|at|of|end of|until|till|about|for|another) ){0,3}(?:"
    rf"(?P<named>{'|'.join(_DAYS_AWAY)})"
    rf"|(?P<count>{NUMBER}|a few|an?) ?(?P<unit>day|week|month|year)s?(?P<ago> ago)?"
    r"|(?P<iso>\d{4}-\d\d-\d\d)"
    r"|(?P<digits>\d{1,2}[/.-]\d{1,2}(?:[/.-](?:\d{4}|\d\d))?)"
    r"|(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day,? (?:the )?)?"
    rf"(?P<written>(?:{_DAY} ?(?:of )?{_MONTH}|{_MONTH}\.? (?:the )?{_DAY}|{_MONTH})(?:,? 20\d\d)?)"
    r"|(?P<which>next |last )?(?P<weekday>weekend|week"
    r"|(?:mon|tues?|wed(?:nes|s)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?)"
    r"|(?P<month>month)"
    r"|(?P<ordinal>\d{1,2})(?:st|nd|rd|th)"
    r")\b"
)
# A date with no year that passed longer ago than this is next year's.
_RECENT = timedelta(days=60)


def read_dates(
    folded: str, at: int, today: date, *, day_first: bool | None, is_past: bool
) -> tuple[tuple[date, ...], int]:
    """The dates that the text at `at` could be, and where it ends. Day-first comes first."""
    match = _DATE.match(folded, at)
    if not match:
        return (), at
    found = []
    # "25/3" is a day in one order only, whichever the person prefers.
    for order in (False, True) if day_first is False else (True, False):
        with suppress(ValueError, OverflowError):
            found.append(_date(match, today, order, is_past))
    return tuple(dict.fromkeys(found if day_first is None else found[:1])), match.end()


def _date(match: re.Match[str], today: date, day_first: bool, is_past: bool) -> date:
    # Imported late to keep start-up short.
    from dateutil import parser  # noqa: PLC0415
    from dateutil.relativedelta import relativedelta, weekday  # noqa: PLC0415

    if match["named"]:
        return today + timedelta(_DAYS_AWAY[match["named"]])
    if unit := match["unit"]:
        count = {"a": 1, "an": 1, "a few": 3}.get(match["count"]) or number(match["count"])
        days = round(count * {"day": 1, "week": 7, "month": 30, "year": 365}[unit])
        return today + timedelta(-days if match["ago"] else days)
    if match["month"]:
        return today + relativedelta(day=31)
    if match["iso"]:
        return date.fromisoformat(match["iso"])
    if name := match["weekday"]:
        day = parser.parserinfo().weekday("sun" if name.startswith("week") else name[:3]) or 0
        step = -1 if is_past or match["which"] == "last " else 1
        start = today + timedelta(step if match["which"] else 0)
        return start + relativedelta(weekday=weekday(day, step))
    if match["ordinal"]:
        day = int(match["ordinal"])
        if not 1 <= day <= 31:
            raise ValueError(day)
        # The nearest month that has such a day.
        step = -1 if is_past else 1
        near = (today + relativedelta(months=step * months, day=day) for months in range(4))
        return next(each for each in near if each.day == day and (each - today).days * step >= 0)
    text = match["written"] or re.sub("[.-]", "/", match["digits"])
    # A month with no day lasts to its end.
    last_day = datetime.combine(date(today.year, 12, 31), time())
    parsed = parser.parse(text.replace("the ", ""), default=last_day, dayfirst=day_first).date()
    if re.search(r"\d{4}|/\d+/", text) or parsed.year != today.year:
        return parsed
    years = [parsed + relativedelta(years=shift) for shift in (-1, 0, 1)]
    if is_past:
        return max(day for day in years if day <= today)
    return min(day for day in years if day >= today - _RECENT)
