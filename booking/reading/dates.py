"""Rules for days and for stretches of days. Each reads from a cursor, or gives None."""

import re
from datetime import date, timedelta

from booking.reading import days
from booking.reading.mention import Mention, Period
from booking.reading.message import Cursor

_JOINTS = ("of", "article", "dot", "slash", "dash")
_CLOCK_SUFFIXES = ("meridiem", "oclock")


def relative_day(c: Cursor) -> Mention | None:
    """As in "tomorrow", "tonight", "tomorrow week"."""
    window = c.fork().take("part_of_day")
    offset = c.take("relative_day")
    if offset is None:
        return None
    day = c.message.today + offset * days.DAY + _weeks_on(c)
    return Mention("date", c.start, c.i, dates=(day,), window=window)


def weekday(c: Cursor) -> Mention | None:
    """As in "Friday", "next Friday", "el viernes que viene", "Friday week"."""
    which = None
    while c.i < c.start + 3 and (word := c.take("which")):
        which = word
    doubtful = c.sees("ambiguous") and not which
    number = c.take("weekday")
    if number is None or (doubtful and not _is_in_known_company(c)):
        return None
    which = c.take("which_after") or which
    later = _weeks_on(c)
    day = days.named_weekday(c.message.today, number, which) + later
    return Mention("date", c.start, c.i, dates=(day,), weekday=None if later else number)


def _is_in_known_company(c: Cursor) -> bool:
    before = c.start == 0 or bool(c.message.ending[c.start])
    return before and (c.sees("digits", "month", "ordinal") or c.message.stands_free(c.start, c.i))


def _weeks_on(c: Cursor) -> timedelta:
    ahead = c.fork()
    weeks: int | None = ahead.take("weeks_on")
    if weeks is None or not c.message.stands_free(c.i, ahead.i) or ahead.sees("of"):
        return timedelta()
    c.i = ahead.i
    return weeks * days.WEEK


def day_then_month(c: Cursor) -> Mention | None:
    """As in "5 January", "the fifth of Jan 2027", "el 21 del 3"."""
    message, day = c.message, _day_number(c)
    if day is None or message.follows(c.start, "label"):
        return None
    if c.fork().take("unit") == "day":
        c.take("unit")
    doubtful = c.sees("ambiguous")
    month = c.take_after("month", *_JOINTS) or _month_in_digits(c)
    if month is None:
        return None
    if message.follows(c.start, "at") and (doubtful or c.sees("number", "ordinal")):
        return None  # "at 5 may work", "at 10 March 3rd"
    return _calendar_date(c, month, day)


def _month_in_digits(c: Cursor) -> int | None:
    if not (c.message.follows(c.start, "article") and c.take("of") and c.sees("digits")):
        return None
    month: int | None = c.take("number")
    return month if month and month <= 12 and c.message.stands_free(c.start, c.i) else None


def month_then_day(c: Cursor) -> Mention | None:
    """As in "January 5", "Jan the fifth, 2027"."""
    month = c.take("month")
    if month is None:
        return None
    c.skip("article", "dot", "slash", "dash", until=c.i + 2)
    if not c.take("comma") or c.sees("ordinal"):
        day = _day_number(c)
        if day is None or c.sees(*_CLOCK_SUFFIXES, "counted"):
            return None
        # In "mar 29 dic" the first word is a weekday.
        if not (c.message.has(c.start, "weekday") and c.fork().take_after("month", "of")):
            return _calendar_date(c, month, day)
    return None


def _day_number(c: Cursor) -> int | None:
    day: int | None = c.take("ordinal") or c.take("number")
    return day


def _calendar_date(c: Cursor, month: int, day: int) -> Mention:
    year = _year(c)
    found = days.existing(year, month, day) if year else days.next_date(c.message.today, month, day)
    return Mention("date" if found else "idiom", c.start, c.i, dates=found)


def _year(c: Cursor) -> int | None:
    ahead = c.fork()
    digits = ahead.take_after("digits", "comma", *_JOINTS) or ""
    if len(digits) != 4 or not digits.isdecimal() or ahead.sees(*_CLOCK_SUFFIXES):
        return None
    if abs(int(digits) - c.message.today.year) > 20:
        return None
    c.i = ahead.i
    return int(digits)


def numeric_date(c: Cursor) -> Mention | None:
    """As in "2027-01-05", "5/1", "5.1.27"; and "5.1" or "5-1" where a date is expected."""
    message, digits = c.message, c.take("digits")
    if digits is None:
        return None
    parts = re.split("[/.-]", digits)
    if len(parts) == 1 and (second := c.take("dash") and c.take("digits")):
        parts.append(second)
    if len(parts) not in (2, 3) or not all(p.isdecimal() and len(p) <= 4 for p in parts):
        return None
    if len(parts) == 2:
        expected = message.asked == "date" or message.follows(c.start, "on")
        if not ("/" in digits or expected) or message.is_counting(c.start, c.i):
            return None
        if c.sees(*_CLOCK_SUFFIXES) or ("/" not in digits and _is_after_time_cue(c)):
            return None
    found = _from_parts(parts, message.today, message.month_first)
    if not found and len(parts) == 2 and "/" not in digits:
        return None
    return Mention("date" if found else "idiom", c.start, c.i, dates=found)


def _is_after_time_cue(c: Cursor) -> bool:
    return any(c.message.follows(c.start, role) for role in ("at", "weekday", "relative_day"))


def _from_parts(parts: list[str], today: date, month_first: bool) -> tuple[date, ...]:
    first, second, *rest = map(int, parts)
    if len(parts[0]) == 4:
        return days.existing(first, second, rest[0]) if rest and 1900 < first < 2200 else ()
    month, day = (first, second) if month_first else (second, first)
    if month > 12:  # Only the other order can have been meant.
        month, day = day, month
    if not rest:
        return days.next_date(today, month, day)
    year = rest[0] + 2000 if len(parts[2]) == 2 else rest[0]
    return days.existing(year, month, day) if 1900 < year < 2200 else ()


def day_of_month(c: Cursor) -> Mention | None:
    """As in "the 5th", "el 5", "on the fifth". The month may come from another mention."""
    message, ordinal, in_digits = c.message, c.sees("ordinal"), c.sees("digits")
    day = _day_number(c)
    if day is None or c.sees(*_CLOCK_SUFFIXES) or message.is_counting(c.start, c.i):
        return None
    cued = message.follows(c.start, "article") or message.follows(c.start, "on")
    if ordinal:
        cued = cued or message.asked == "date" or message.follows(c.start, "weekday", ["comma"])
    of_month = c.fork().take_after("relative_month", "of") is not None
    free = message.stands_free(c.start, c.i) or c.sees("digits")
    if not ((ordinal and in_digits) or of_month or (cued and free)):
        return None
    found = days.next_day_of_month(message.today, day)
    return Mention("date" if found else "idiom", c.start, c.i, dates=found, day=day)


def counted_in_month(c: Cursor) -> Mention | None:
    """As in "the first Friday of July", "the last day of the month"."""
    count = c.take("ordinal")
    backwards = c.take("last")
    if not (count or backwards):
        return None
    number = c.take("weekday")
    if not (number or c.take("unit") == "day"):
        return None
    month = _month(c.skip("of", "in_month", until=c.i + 1))
    if month is None:
        return None
    every = [month[0] + n * days.DAY for n in range(month[1].day)]
    fitting = [day for day in every if number in (None, day.isoweekday())]
    found = tuple(fitting[:: -1 if backwards else 1][(count or 1) - 1 :][:1])
    return Mention("date" if found else "idiom", c.start, c.i, dates=found)


def offset(c: Cursor) -> Mention | None:
    """As in "in 3 days", "a week on Friday", "two weeks from tomorrow", "in an hour"."""
    message = c.message
    count = c.take("number")
    count = 1 if count is None and c.take("one") else count
    unit = c.take("unit")
    if count is None or unit is None:
        return None
    if unit in ("minute", "hour"):
        return _from_now(c, timedelta(**{f"{unit}s": count}))
    base = _base_day(c, unit)
    if c.take("ago") or message.follows(c.start, "ago"):
        count = -count
    elif not (c.take("hence") or base or message.follows(c.start, "within", ["near"])):
        return None
    day = days.add(base or message.today, count, unit)
    week = days.week_of(day) if unit in ("week", "fortnight") and not base else None
    return Mention("date", c.start, c.i, dates=(day,), period=week)


def _from_now(c: Cursor, wait: timedelta) -> Mention | None:
    if not (c.take("hence") or c.message.follows(c.start, "within", ["near"])):
        return None
    # Elsewhere it is more often "I'll tell you in 5 minutes" than a time to book.
    if not c.message.is_all(c.message.start_of(c.start, "within", ["near"]) or 0, c.i):
        return Mention("idiom", c.start, c.i)
    then = (c.message.now + wait).replace(second=0, microsecond=0)
    return Mention("time", c.start, c.i, dates=(then.date(),), times=(then.time(),), settled=True)


def _base_day(c: Cursor, unit: str) -> date | None:
    ahead = c.fork()
    if not ahead.take("counted_from") and unit not in ("week", "fortnight"):
        return None
    ahead.skip("on", "article", until=ahead.i + 2)
    for rule in (relative_day, weekday, day_then_month, month_then_day):
        if (found := rule(ahead.fork())) and found.dates:
            c.i = found.end
            return found.dates[0]
    return None


def period(c: Cursor) -> Mention | None:
    """As in "next week", "this weekend", "in March", "the end of the month"."""
    message, stretch = c.message, c.take("stretch")
    c.skip("of", until=c.i + bool(stretch))
    if (weeks := c.take("relative_week")) is not None:
        found: Period | None = days.week_of(message.today + weeks * days.WEEK)
    elif (weeks := c.take("relative_weekend")) is not None:
        sunday = days.week_of(message.today + weeks * days.WEEK)[1]
        found, stretch = (sunday - days.DAY, sunday), None
    else:
        needs_cue = c.sees("month") and c.sees("given_name", "ambiguous") and not stretch
        found = _month(c)
        cued = any(message.follows(c.start, role) for role in ("in_month", "after", "before"))
        if needs_cue and not (cued or (message.asked == "date" and message.is_all(c.start, c.i))):
            return None
    if found is None:
        return None
    return Mention(
        "period", c.start, c.i, period=days.stretch_of(found, stretch) if stretch else found
    )


def _month(c: Cursor) -> Period | None:
    if (months := c.take("relative_month")) is not None:
        return days.month_of(days.add_months(c.message.today, months))
    if (month := c.take("month")) is None:
        return None
    year = _year(c)
    return (
        days.month_of(date(year, month, 1))
        if year
        else days.next_month_named(c.message.today, month)
    )
