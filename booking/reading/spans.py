"""Rules for days that are counted ("in 3 days") and for stretches of days ("next week")."""

from datetime import date, timedelta

from booking.reading import dates, days
from booking.reading.mention import Mention
from booking.reading.message import Cursor
from booking.reading.result import Period

_A_FEW, _COMING = 4, {"attend", "book", "available"}


def counted_in_month(c: Cursor) -> Mention | None:
    """As in "the first Friday of July", "the last day of the month"."""
    count = c.take("ordinal")
    backwards = c.take_after("last", "to")
    number = c.take("weekday")
    unit = None if number else c.take("unit")
    if not (number or unit in ("day", "week")):
        return None
    if (month := _month(c.skip("of", "in_month", until=c.i + 1))) is None:
        return None
    every = [month[0] + n * days.DAY for n in range(month[1].day)]
    fitting = [day for day in every if number in (None, day.isoweekday())]
    length = 7 if unit == "week" else 1
    found = tuple(fitting[:: -1 if backwards else 1][((count or 1) - 1) * length :][:length])
    if found and unit == "week":
        return Mention("period", c.start, c.i, period=(min(found), max(found)))
    return Mention("date" if found else "idiom", c.start, c.i, dates=found)


def offset(c: Cursor) -> Mention | None:
    """As in "in 3 days", "a week on Friday", "two weeks from tomorrow", "in an hour"."""
    message = c.message
    definite = c.sees("article")  # "the day after Tuesday", but not "in the week"
    count = _count(c) or (1 if c.start == 0 else None)  # "week tomorrow"
    unit = c.take("unit")
    if count is None or unit is None:
        return None
    is_back = definite and unit == "day" and c.take("before")  # "the day before Christmas"
    base = _named_day(c, c.fork().skip("article")) if is_back else _base_day(c, unit)
    if definite and not base:
        return None
    if unit in ("minute", "hour"):
        return _from_now(c, timedelta(**{f"{unit}s": count}))
    if is_back or c.take("ago") or message.follows(c.start, "ago"):
        count = -count
    elif not (c.take("hence") or base or message.follows(c.start, "within", ["near"])):
        return None
    day = days.add(base or message.today, count, unit)
    week = days.week_of(day) if unit in ("week", "fortnight") and not base else None
    return Mention("date", c.start, c.i, dates=(day,), period=week)


def coming_days(c: Cursor) -> Mention | None:
    """As in "the next two weeks", "los próximos días"."""
    c.take("coming")
    count = c.take("number") or (_A_FEW if c.take("few") else None)
    is_plural = c.message.tokens[c.i].text.endswith("s")
    unit = c.take("unit")
    if unit in (None, "minute", "hour") or not (count or is_plural):
        return None
    today = c.message.today
    return Mention("period", c.start, c.i, period=(today, days.add(today, count or _A_FEW, unit)))


def counted_weekday(c: Cursor) -> Mention | None:
    """As in "two Fridays from now"."""
    count, number = c.take("number"), c.take("weekday")
    if not (count and number and c.take("hence")):
        return None
    first = days.named_weekday(c.message.today, number, None)
    return Mention("date", c.start, c.i, dates=(first + (count - 1) * days.WEEK,))


def _count(c: Cursor) -> int | None:
    if (count := c.take("number")) is not None:
        return int(count)
    if c.take("one") or c.take("article"):
        return 1
    digits = c.take("digits") or ""
    return int(digits) if len(digits) == 3 and digits.isdecimal() else None


def _from_now(c: Cursor, wait: timedelta) -> Mention | None:
    if not (c.take("hence") or c.message.follows(c.start, "within", ["near"])):
        return None
    # Elsewhere it is more often "I'll tell you in 5 minutes" than a time to book.
    start, roles = c.message.start_of(c.start, "within", ["near"]) or 0, c.message.roles
    if not c.message.is_all(start, c.i) and not ("propose" in roles and roles & _COMING):
        return Mention("idiom", c.start, c.i)
    then = (c.message.now + wait).replace(second=0, microsecond=0)
    return Mention("time", c.start, c.i, dates=(then.date(),), times=(then.time(),), settled=True)


def _base_day(c: Cursor, unit: str) -> date | None:
    ahead = c.fork()
    if not ahead.take("counted_from") and unit not in ("week", "fortnight"):
        return None
    return _named_day(c, ahead.skip("on", "article", until=ahead.i + 2))


def _named_day(c: Cursor, ahead: Cursor) -> date | None:
    """The day that is named at `ahead`. If there is one, `c` moves past it."""
    by_name = dates.relative_day, dates.holiday, dates.weekday
    for rule in (*by_name, dates.day_then_month, dates.month_then_day, dates.day_of_month):
        if (found := rule(ahead.fork())) and found.dates:
            c.i = found.end
            return found.dates[0]
    return None


def period(c: Cursor) -> Mention | None:
    """As in "next week", "this weekend", "in March", "the end of the month"."""
    message, stretch = c.message, c.take("stretch")
    c.skip("of", until=c.i + bool(stretch))
    if (weeks := c.take("relative_week")) is not None:
        named = c.sees("of") and _named_day(c, c.fork().skip("of", "article", until=c.i + 2))
        found: Period | None = days.week_of(named or message.today + weeks * days.WEEK)
    elif (weeks := c.take("relative_weekend")) is not None:
        sunday = days.week_of(message.today + weeks * days.WEEK)[1]
        found, stretch = (sunday - days.DAY, sunday), None
    else:
        needs_cue = c.sees("month") and c.sees("given_name", "ambiguous") and not stretch
        found = _month(c)
        cued = message.follows(c.start, "in_month|after|before")
        if needs_cue and not (cued or (message.asked == "date" and message.is_all(c.start, c.i))):
            return None
    found = days.stretch_of(found, stretch) if found and stretch else found
    return found and Mention("period", c.start, c.i, period=found)


def _month(c: Cursor) -> Period | None:
    if (months := c.take("relative_month")) is not None:
        return days.month_of(days.add(c.message.today, months, "month"))
    if (month := c.take("month")) is None:
        return None
    year = dates.year_after(c) or c.message.today.year + (month < c.message.today.month)
    return days.month_of(date(year, month, 1))
